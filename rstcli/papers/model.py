"""A paper's network with its features as a `Model`, and its folder. docs/papers.md describes the files."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.numpy import save
from torch import nn

from rstcli.core.arrays import Floats
from rstcli.core.errors import RstError, UsageError
from rstcli.core.files import write_whole
from rstcli.layout.passage import Passage
from rstcli.papers.features.encoder import FrozenEncoder
from rstcli.papers.features.extractor import Extractor
from rstcli.papers.features.glove import Glove
from rstcli.papers.features.syntax import FOLDER_VARIABLE, Stanza
from rstcli.papers.features.words import read_words
from rstcli.papers.inputs import Inputs, InputSizes
from rstcli.papers.shapes import Shape
from rstcli.parsing.given_edus import guess_marks
from rstcli.parsing.protocols import Scorers
from rstcli.parsing.units import Units
from rstcli.store.folder import CONFIG, WEIGHTS, ModelConfig, ModelFolder
from rstcli.store.weights import Weights

GLOVE_WORDS = "glove.json"
GLOVE_MATRIX, COMPONENTS = "glove", "components"  # among the weights

MakeScorers = Callable[[Any, Sequence[Inputs], Units], Scorers]  # from a network, and the batch that it reads


@dataclass(frozen=True)
class PaperModel:
    labels: Sequence[str]
    network: nn.Module
    extractor: Extractor
    scorers: MakeScorers

    def read(self, passages: Sequence[Passage]) -> "PaperReading":
        return PaperReading(self, passages)

    def save(self, path: Path) -> None:
        """All but the config. The weights stay in float32, so the folder scores exactly as the run did."""
        tensors = {name: value.cpu().numpy() for name, value in self.network.state_dict().items()}
        if glove := self.extractor.glove:
            tensors[GLOVE_MATRIX] = glove.matrix
            write_whole(path / GLOVE_WORDS, json.dumps(glove.words, ensure_ascii=False).encode())
        if self.extractor.components is not None:
            tensors[COMPONENTS] = self.extractor.components
        write_whole(path / WEIGHTS, save(tensors))


@dataclass(frozen=True)
class PaperReading:
    """The features depend on the sentences, so all the work waits for the units."""

    model: PaperModel
    passages: Sequence[Passage]

    def mark_probabilities(self) -> Floats:
        return np.eye(3)[np.concatenate([guess_marks(passage) for passage in self.passages])]

    def scorers(self, units: Units) -> Scorers:
        documents = [self.model.extractor.inputs(words) for words in read_words(self.passages, units)]
        return self.model.scorers(self.model.network, documents, units)


def describe_network(shape: Shape, sizes: InputSizes, extractor: Extractor) -> dict[str, Any]:
    """The `network` of a model's config."""
    encoder, stanza = extractor.encoder, extractor.stanza
    return {
        "shape": asdict(shape),
        "inputs": asdict(sizes),
        "glove": extractor.glove is not None,
        "encoder": encoder and {"name": encoder.name, "revision": encoder.revision, "layers": encoder.layers},
        "components": extractor.components is not None,
        "stanza": stanza
        and {"language": stanza.language, "package": stanza.package, "sha256": stanza.digest},
        "tags": extractor.tags,
    }


def load_paper_model(
    folder: ModelFolder,
    device: str,
    build: Callable[[ModelConfig, InputSizes], nn.Module],
    scorers: MakeScorers,
) -> PaperModel:
    weights = Weights(folder.file(WEIGHTS))
    try:
        network = build(folder.config, InputSizes(**folder.config.network["inputs"]))
        extractor = _load_extractor(folder, weights, device)
    except (KeyError, TypeError, ValueError, UsageError):
        raise RstError(f"the network's settings in {CONFIG} are damaged", source=str(folder.path)) from None
    except RstError as error:
        raise error.at(str(folder.path)) from None
    try:
        network.load_state_dict(
            {name: torch.from_numpy(weights.floats(name)) for name in network.state_dict()}
        )
    except RuntimeError:
        raise weights.damaged(f"do not fit the sizes in {CONFIG}") from None
    return PaperModel(folder.config.labels, network.to(device).eval(), extractor, scorers)


def _load_extractor(folder: ModelFolder, weights: Weights, device: str) -> Extractor:
    settings = folder.config.network
    encoder, stanza = settings["encoder"], settings["stanza"]
    return Extractor(
        FrozenEncoder(encoder["name"], encoder["revision"], encoder["layers"], device) if encoder else None,
        _load_glove(folder, weights) if settings["glove"] else None,
        _load_stanza(stanza, bool(settings["inputs"]["syntax"]), device) if stanza else None,
        settings["tags"],
        weights.floats(COMPONENTS) if settings["components"] else None,
    )


def _load_glove(folder: ModelFolder, weights: Weights) -> Glove:
    matrix, path = weights.floats(GLOVE_MATRIX), folder.file(GLOVE_WORDS)
    try:
        if len(words := json.loads(path.read_bytes())) == len(matrix):
            return Glove(words, matrix)
    except (OSError, ValueError, TypeError):
        pass
    raise RstError("it is damaged; copy the model again", source=str(path))


def _load_stanza(settings: dict[str, str], syntax: bool, device: str) -> Stanza:
    stanza = Stanza(settings["language"], settings["package"], syntax, device)
    if (
        stanza.digest != settings["sha256"]
    ):  # another parser's inner vectors would mean nothing to the network
        raise RstError(
            f"the model was trained with other stanza models for {stanza.language!r} than those installed; "
            f"point {FOLDER_VARIABLE} at the ones that trained it, or train it again"
        )
    return stanza
