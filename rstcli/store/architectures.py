"""The one list of architectures: what each can do, and where its code is."""

from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import Literal

from rstcli.core.options import Algorithm

ArchitectureName = Literal["joint", "easy-first", "top-down"]


@dataclass(frozen=True)
class Architecture:
    package: str  # imported only when it is used, since it may need torch
    algorithms: tuple[Algorithm, ...]
    segments: bool = False
    distils: bool = False  # it can teach, and can learn from text that teachers label
    finds_markers: bool = False  # if a model has the heads for it
    has_onnx_engine: bool = False
    has_tokenizer: bool = False

    @property
    def loading(self) -> ModuleType:
        """Has `load(folder, device, threads)`, and what store/loading.py calls for the abilities above."""
        return import_module(f"{self.package}.loading")

    @property
    def training(self) -> ModuleType:
        """Has `make_task(sections, job) -> Task`, and `SECTIONS`, the class of a recipe's own sections."""
        return import_module(f"{self.package}.training")


ARCHITECTURES: dict[ArchitectureName, Architecture] = {
    "joint": Architecture(
        "rstcli.joint",
        ("easy-first", "top-down"),
        segments=True,
        distils=True,
        finds_markers=True,
        has_onnx_engine=True,
        has_tokenizer=True,
    ),
    "easy-first": Architecture("rstcli.papers.easy_first", ("easy-first",)),
    "top-down": Architecture("rstcli.papers.top_down", ("top-down",)),
}
