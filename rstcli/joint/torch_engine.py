"""The joint network on torch: for a GPU, for encoders that have no ONNX graphs, and during training."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from rstcli.core.arrays import Floats, Ints
from rstcli.core.errors import is_out_of_memory
from rstcli.joint.building import load_joint
from rstcli.joint.hub_encoder import HubEncoder
from rstcli.joint.model import Head, Heads
from rstcli.joint.network import JointNetwork
from rstcli.parsing.windows import Window
from rstcli.store.folder import ModelFolder

_SUBWORDS_AT_ONCE = {"cuda": 131_072, "mps": 16_384, "cpu": 1_024}


def pad_windows(windows: Sequence[Window]) -> dict[str, Tensor]:
    """The arguments of `JointNetwork.words`."""
    length = max(len(window.ids) for window in windows)
    ids, bits, mask = grid = np.zeros((3, len(windows), length), dtype=np.int64)
    for row, window in enumerate(windows):
        grid[:2, row, : len(window.ids)] = window.ids, window.layout
        mask[row, : len(window.ids)] = 1
    read = np.concatenate([row * length + window.read for row, window in enumerate(windows)])
    arrays = {"ids": ids, "bits": bits, "read": read, "mask": mask.astype(bool)}
    return {name: torch.from_numpy(array) for name, array in arrays.items()}


class TorchEngine:
    """Runs a network where it lies. The caller puts it in evaluation mode."""

    def __init__(self, network: JointNetwork) -> None:
        self.network = network
        self.encoder_device, self.device = network.layout.device, network.biaffine.device
        self.subwords_at_once = _SUBWORDS_AT_ONCE[self.encoder_device.type]
        self.rows_at_once = 65_536 if self.device.type == "cuda" else 4_096

    @classmethod
    def load(cls, folder: ModelFolder, device: str) -> "TorchEngine":
        network = load_joint(folder)
        if isinstance(network.encoder, HubEncoder):
            network.encoder.merge_adapters()
        if device == "mps":  # it has no float64, which the heads' running totals need
            network.encoder.to(device)
            network.layout = torch.nn.Parameter(network.layout.to(device))
        else:
            network.to(device)
        if device == "cuda":
            torch.backends.cuda.enable_cudnn_sdp(
                False
            )  # it can give NaN for padded batches in half precision
        return cls(network)

    @torch.no_grad()
    def words(self, windows: Sequence[Window]) -> Tensor:
        """Windows of like length go together, whichever documents they are from."""
        waiting = sorted(range(len(windows)), key=lambda i: -len(windows[i].ids))
        vectors: dict[int, Tensor] = {}
        while waiting:
            batch = waiting[: max(1, self.subwords_at_once // len(windows[waiting[0]].ids))]
            try:
                encoded = self._encode([windows[i] for i in batch])
            except RuntimeError as error:
                if not is_out_of_memory(error):
                    raise
                if len(batch) == 1:
                    raise MemoryError from None
                self.subwords_at_once = len(batch) // 2 * len(windows[batch[0]].ids)
                continue
            vectors.update(zip(batch, encoded.split([len(windows[i].read) for i in batch]), strict=True))
            del waiting[: len(batch)]
        return torch.cat([vectors[i] for i in range(len(windows))])

    def _encode(self, windows: Sequence[Window]) -> Tensor:
        kind = self.encoder_device.type
        half = torch.bfloat16 if kind == "cuda" and torch.cuda.is_bf16_supported(False) else torch.float16
        inputs = {name: tensor.to(self.encoder_device) for name, tensor in pad_windows(windows).items()}
        with torch.autocast(kind, half, enabled=kind != "cpu"):
            return self.network.words(**inputs).to(self.device)

    @torch.no_grad()
    def mark_scores(self, previous: Tensor, words: Tensor) -> Floats:
        return self.network.mark_scores(previous, words).cpu().numpy()

    @torch.no_grad()
    def edus(self, words: Tensor, cuts: Ints, boundaries: Ints) -> Tensor:
        return self.network.edus(words, self._tensor(cuts), self._tensor(boundaries))

    @torch.no_grad()
    def heads(self, edus: Sequence[Tensor], sizes: Sequence[int], boundaries: Ints) -> Heads:
        network, marks = self.network, self._tensor(boundaries)
        tables = network.tables(network.states(torch.cat(list(edus)), sizes))
        methods = {
            "split": network.split_scores,
            "merge": network.merge_scores,
            "label": network.label_scores,
        }

        @torch.no_grad()
        def scores(head: Head, rows: Ints) -> Floats:
            return methods[head](tables, marks, self._tensor(rows)).cpu().numpy()

        return scores

    def _tensor(self, array: Ints) -> Tensor:
        return torch.as_tensor(array, device=self.device)
