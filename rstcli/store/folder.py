"""A model on disk: a folder of JSON, safetensors and ONNX files. docs/models.md describes them."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec

from rstcli.core.errors import RstError
from rstcli.core.files import write_whole
from rstcli.core.options import Algorithm, Granularity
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
BUNDLED = (_PACKAGE if (_PACKAGE / "models").is_dir() else _PACKAGE.parent) / "models"  # or in a checkout

T = TypeVar("T")
_LabelName = Annotated[str, msgspec.Meta(pattern="^(NS|SN|NN):.*$")]
_NOT_EMPTY = msgspec.Meta(min_length=1)


@dataclass(frozen=True)
class ModelConfig:
    """A model's config.json."""

    name: str
    architecture: ArchitectureName
    labels: Annotated[tuple[_LabelName, ...], _NOT_EMPTY]
    network: Mapping[str, Any]  # the architecture's own settings
    # Those that top-down was trained for. The first is the default.
    granularities: Annotated[tuple[Granularity, ...], _NOT_EMPTY] = ("d2s2e", "d2e", "d2p2s2e")
    language: str | None = None  # "en" turns on the warning about text in other languages
    licence: str | None = None
    scores: Mapping[str, Any] = field(default_factory=dict)  # {"on": a description, "full": {algorithm: F1}}
    calibrators: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # weights, by algorithm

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

    def settings(self, kind: type[T]) -> T:
        """The config's `network`, as the architecture's own dataclass."""
        return _checked(self.config.network, kind, self.path, "network.")

    def fingerprint(self) -> str:
        """Changes whenever the model's answers could."""
        digest = hashlib.sha256(self.file(CONFIG).read_bytes())
        with self.file(WEIGHTS).open("rb") as weights:
            return hashlib.file_digest(weights, lambda: digest).hexdigest()


def open_folder(path: Path) -> ModelFolder:
    try:
        stored = json.loads((path / CONFIG).read_bytes())
        version = stored.pop(FORMAT_KEY)
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        raise RstError(
            f"it is not a model of rst's: its {CONFIG} is missing or damaged", source=str(path)
        ) from None
    if version != FORMAT_VERSION:
        raise RstError(
            f"the model's format is version {version}, and this rst reads {FORMAT_VERSION}; upgrade rst",
            source=str(path),
        )
    if unknown := stored.keys() - {each.name for each in fields(ModelConfig)}:
        raise RstError(f"{CONFIG} has the unknown key {min(unknown)}; remove it", source=str(path))
    return ModelFolder(path.resolve(), _checked(stored, ModelConfig, path))


def _checked(value: Any, kind: type[T], path: Path, prefix: str = "") -> T:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        cause, _, key = str(error).replace("`", "").partition(" - at $.")
        place = f" at {prefix}{key}".rstrip(".") if prefix or key else ""
        raise RstError(f"{CONFIG} is damaged{place} ({cause}); copy it again", source=str(path)) from None


def write_config(path: Path, config: ModelConfig) -> None:
    text = json.dumps({FORMAT_KEY: FORMAT_VERSION} | asdict(config), indent=1, ensure_ascii=False)
    write_whole(path / CONFIG, f"{text}\n".encode())
