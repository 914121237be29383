"""The weights file: safetensors, with each large matrix as int8 and a `.scale` for each of its rows."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from rstcli.core.errors import RstError
from rstcli.core.files import write_whole

SCALE = ".scale"
_LARGE = 4096  # numbers


class Weights:
    """Reads each tensor when it is asked for."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._file = safe_open(path, "numpy")
        except (OSError, SafetensorError):
            raise self.damaged("cannot be read") from None
        self._names = set(self._file.keys())

    def floats(self, name: str) -> np.ndarray:
        stored = self._stored(name)
        return stored * self._stored(name + SCALE) if name + SCALE in self._names else stored

    def integers(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """A matrix as int8, and its scales [rows, 1]."""
        stored = self._stored(name)
        return (stored, self._stored(name + SCALE)) if name + SCALE in self._names else quantise(stored)

    def damaged(self, how: str) -> RstError:
        return RstError(f"the weights {how}; install or copy the model again", source=str(self.path))

    def _stored(self, name: str) -> np.ndarray:
        if name not in self._names:
            raise self.damaged(f"lack {name}")
        return np.asarray(self._file.get_tensor(name))


def quantise(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    scale = np.abs(matrix).max(1, keepdims=True).clip(min=1e-12) / np.float32(127)
    return (matrix / scale).round().astype(np.int8), scale


def write_weights(path: Path, tensors: Mapping[str, np.ndarray]) -> None:
    stored = {}
    for name, tensor in tensors.items():
        if tensor.ndim == 2 and tensor.size > _LARGE and tensor.dtype == np.float32:
            tensor, stored[name + SCALE] = quantise(tensor)
        stored[name] = np.ascontiguousarray(tensor)
    write_whole(path, save(stored))
