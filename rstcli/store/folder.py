"""A model on disk: a folder of JSON, safetensors and ONNX files. docs/models.md describes them."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from rstcli.core.errors import RstError
from rstcli.core.files import write_whole
from rstcli.core.options import Algorithm, Granularity, check_choice
from rstcli.store.architectures import ARCHITECTURES, Architecture, ArchitectureName

FORMAT_KEY, FORMAT_VERSION = "rstcli_model", 1
CONFIG, WEIGHTS, TOKENIZER, GRAPHS, CARD = (
    "config.json",
    "weights.safetensors",
    "tokenizer.json",
    "graphs",
    "README.md",
)
BUNDLED_NAMES = ("fast", "accurate")

_PACKAGE = Path(__file__).parents[1]
BUNDLED = (
    _PACKAGE / "models" if (_PACKAGE / "models").is_dir() else _PACKAGE.parent / "models"
)  # else a checkout
_LABEL = re.compile(r"(NS|SN|NN):.*")


@dataclass(frozen=True)
class ModelConfig:
    name: str
    architecture: ArchitectureName
    labels: tuple[str, ...]
    network: Mapping[str, Any]  # the architecture's own settings
    granularities: tuple[Granularity, ...] = (
        "d2s2e",
        "d2e",
        "d2p2s2e",
    )  # of top-down; the first is the default
    language: str | None = None  # "en" turns on the warning about text in other languages
    licence: str | None = None
    scores: Mapping[str, Any] = field(
        default_factory=dict
    )  # {"on": a description, "full": {algorithm: F1}, ...}
    calibrators: Mapping[str, Mapping[str, float]] = field(
        default_factory=dict
    )  # feature weights by algorithm

    @property
    def abilities(self) -> Architecture:
        return ARCHITECTURES[self.architecture]

    @property
    def algorithms(self) -> tuple[Algorithm, ...]:
        return self.abilities.algorithms


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    config: ModelConfig

    def file(self, name: str) -> Path:
        if not (self.path / name).exists():
            raise RstError(f"the model has no {name}; copy the whole folder", source=str(self.path))
        return self.path / name

    def fingerprint(self) -> str:
        """Changes whenever the model's answers could."""
        digest = hashlib.sha256(self.file(CONFIG).read_bytes())
        with self.file(WEIGHTS).open("rb") as weights:
            return hashlib.file_digest(weights, lambda: digest).hexdigest()


def open_folder(path: Path) -> ModelFolder:
    try:
        fields = json.loads((path / CONFIG).read_bytes())
        version = fields.pop(FORMAT_KEY)
        if version != FORMAT_VERSION:
            raise RstError(
                f"the model's format is version {version}, and this rst reads {FORMAT_VERSION}; upgrade rst"
            )
        fields |= {key: tuple(value) for key, value in fields.items() if isinstance(value, list)}
        config = ModelConfig(**fields)
        check_choice("architecture", config.architecture, ArchitectureName)
        if not config.labels or not all(map(_LABEL.fullmatch, config.labels)):
            raise RstError(f"the labels in {CONFIG} should read like NS:cause")
    except RstError as error:
        raise RstError(error.message, source=str(path)) from None
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        raise RstError(
            f"it is not a model of rst's: its {CONFIG} is missing or damaged", source=str(path)
        ) from None
    return ModelFolder(path.resolve(), config)


def write_config(path: Path, config: ModelConfig) -> None:
    text = json.dumps({FORMAT_KEY: FORMAT_VERSION} | asdict(config), indent=1, ensure_ascii=False)
    write_whole(path / CONFIG, f"{text}\n".encode())
