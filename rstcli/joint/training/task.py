"""The joint network as a `Task`."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import torch
from torch import Tensor

from rstcli.core.errors import warn
from rstcli.core.files import write_whole
from rstcli.joint.building import save_weights
from rstcli.joint.hub_encoder import Adapted
from rstcli.joint.model import JointModel
from rstcli.joint.network import JointNetwork
from rstcli.joint.torch_engine import TorchEngine
from rstcli.joint.training.encoding import UpperLayers, WholeEncoder
from rstcli.joint.training.examples import Example
from rstcli.joint.training.labelling import soft_targets
from rstcli.joint.training.losses import batch_losses
from rstcli.joint.training.pool import Pool
from rstcli.joint.training.settings import Batch, JointSections, Optimiser
from rstcli.joint.training.start import (
    StartingPoint,
    from_encoder,
    from_model,
    relabel_network,
    same_inventory,
)
from rstcli.layout.language import seems_foreign
from rstcli.parsing.protocols import Model
from rstcli.parsing.windows import Window, load_tokenizer, to_subwords, to_windows
from rstcli.store.folder import TOKENIZER, ModelConfig
from rstcli.store.loading import runs_on_onnx
from rstcli.training.task import Job, Moment, Task

_WORDS_AT_ONCE = {"cpu": 2_000, "cuda": 32_000}


def make_task(settings: JointSections, job: Job) -> Task:
    start = from_model(settings.init, settings.network) if settings.init else from_encoder(settings.network)
    return JointTask(settings, job, start)


class JointTask:
    def __init__(self, settings: JointSections, job: Job, start: StartingPoint) -> None:
        self.settings, self.job, self.start = settings, job, start
        self.tokenizer = load_tokenizer(start.tokenizer)
        own_labels = sorted({*job.corpus.labels, *self._kept_labels()})
        self.network = start.build(own_labels)
        frozen = settings.network.frozen_layers
        self.encoder = UpperLayers(self.network, frozen) if frozen else WholeEncoder(self.network)

        shards = soft_targets(job)  # it can take hours, so whatever else can fail comes first
        _check_mixture(settings.batch, bool(shards))
        self.teachers = sorted({name for shard in shards for name in shard.teachers})
        self.labels = tuple(sorted(set(own_labels).union(*(shard.labels for shard in shards))))
        relabel_network(self.network, own_labels, self.labels)
        self.pool = Pool(job.corpus.train, shards, self.labels, settings.batch, settings.variants)
        self.steps_per_epoch = math.ceil(len(self.pool) / settings.batch.documents)

        _place(self.network, job.device)
        self.optimisers = [_optimiser(self.network, settings.optimiser)]

    def _kept_labels(self) -> Sequence[str]:
        """A few dozen trees lack the rarer labels of their scheme, which the model should not forget."""
        old, keep = self.start.init.config.labels if self.start.init else (), self.settings.keep_labels
        return old if (same_inventory(self.job.corpus.labels, old) if keep is None else keep) else ()

    @property
    def config(self) -> ModelConfig:
        network = asdict(self.start.settings)
        if not self.start.init:
            return ModelConfig("", "joint", self.labels, network)
        old, trees = self.start.init.config, self.job.corpus.train
        foreign = 2 * sum(seems_foreign(document.text) for document in trees) > len(trees)
        language = None if foreign and old.language == "en" else old.language
        return ModelConfig("", "joint", self.labels, network, language=language, licence=old.licence)

    def rate(self, moment: Moment) -> float:
        """Up in a line, and then down in a line to nothing."""
        warmup = self.settings.optimiser.warmup
        falling = (1 - moment.step / moment.steps) / (1 - warmup)
        return min((moment.step + 1) / max(warmup * moment.steps, 1), falling, 1)

    def losses(self, moment: Moment) -> Iterable[Mapping[str, Tensor]]:
        generator = moment.generator()
        at_once = self.settings.batch.words_at_once or _WORDS_AT_ONCE[self.job.device]
        return batch_losses(self.network, self._words, self.pool.draw(moment, generator), generator, at_once)

    def _words(self, examples: Sequence[Example]) -> Tensor:
        windows: list[Window] = []
        for example in examples:
            subwords = to_subwords(self.tokenizer, example.words, example.layout)
            windows += to_windows(subwords, example.layout, self.start.settings.window_shape)
        return self.encoder.words(windows)

    def model(self) -> Model:
        return JointModel(
            self.labels, self.tokenizer, self.start.settings.window_shape, TorchEngine(self.network)
        )

    def save(self, path: Path) -> None:
        self.encoder.thaw()
        save_weights(self.network, path)
        if not self.start.settings.lora:
            write_whole(path / TOKENIZER, self.start.tokenizer.read_bytes())
        if self.settings.export:
            from rstcli.joint.export import can_export, export_graphs

            if can_export(self.network):
                self.job.watcher.note("Exporting ONNX graphs.")
                init = self.start.init
                export_graphs(self.network, path, init.path if init and runs_on_onnx(init) else None)

    def facts(self) -> Sequence[str]:
        network, init, frozen = self.start.settings, self.start.init, self.settings.network.frozen_layers
        pinned = f" at revision {network.revision}" if network.revision else ""
        facts = [
            "One encoder serves a segmenter, a top-down splitter, an easy-first merger and a labeller.",
            f"The encoder is {network.encoder}{pinned}.",
        ]
        if network.lora:
            facts.append(f"This folder holds its adapters (LoRA, rank {network.lora}), and not the encoder.")
        if init:
            facts.append(
                f"Training began from the model {init.config.name}, whose card credits its own data."
            )
        if frozen:
            facts.append(f"The encoder's embeddings and lowest {frozen} layers were frozen.")
        if self.pool.model_labelled:
            teachers = ", ".join(self.teachers)
            facts.append(
                f"It also learned from {len(self.pool.model_labelled):,} texts, model-labelled by {teachers}."
            )
        if any(edu.sentence is None for document in self.job.corpus.train for edu in document.edus):
            facts.append("Where the trees mark no sentences, those were guessed from punctuation.")
        return facts


def _check_mixture(batch: Batch, has_soft_targets: bool) -> None:
    wants_soft_targets = batch.gold < 1 or batch.late_gold not in (None, 1)
    if wants_soft_targets and not has_soft_targets:
        warn("the recipe expects --unlabelled text and a --teacher; it will learn from the trees alone")
    if has_soft_targets and not wants_soft_targets:
        warn("batch.gold is 1, so the soft targets go unused; lower it, as with --set batch.gold=0.1")


def _place(network: JointNetwork, device: str) -> None:
    if device == "cuda":
        torch.backends.cuda.enable_cudnn_sdp(False)  # it can give NaN for padded batches in half precision
        if torch.cuda.is_bf16_supported(False):
            for module in network.modules():
                if isinstance(module, Adapted):
                    module.base.bfloat16()  # frozen, so it needs no more precision than it is used in
    network.to(device)


def _optimiser(network: JointNetwork, settings: Optimiser) -> torch.optim.Optimizer:
    encoder = set(network.encoder.parameters())
    trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
    groups = [
        {"params": [parameter for parameter in trained if parameter in encoder], "lr": settings.encoder_rate},
        {"params": [parameter for parameter in trained if parameter not in encoder], "lr": settings.rate},
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=settings.weight_decay, fused=True)
