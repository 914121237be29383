"""Rhetorical Structure Theory: parse English text into discourse trees, convert them and score them."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from rstcli.core.document import Document, Edu
from rstcli.core.errors import RstError, RstWarning
from rstcli.core.tree import Node, Tree

if TYPE_CHECKING:
    from rstcli.api import Parser, Scores, dumps, evaluate, parse, read

__version__ = "0.1.0"
__all__ = [
    "Document",
    "Edu",
    "Node",
    "Parser",
    "RstError",
    "RstWarning",
    "Scores",
    "Tree",
    "dumps",
    "evaluate",
    "parse",
    "read",
]

# Unless this is set before ONNX Runtime loads, it keeps a device id and a queue of events in the user's home.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def _draw_in_notebook(document: Document) -> str | None:
    from rstcli.views.svg import draw_svg

    return None if document.tree is None else draw_svg(document)


Document._repr_svg_ = _draw_in_notebook  # type: ignore[attr-defined]  # set here, since `core` draws nothing


def __getattr__(name: str) -> object:
    """Load the rest of the interface on first use, so that commands which need none of it start fast."""
    if name in __all__:
        return getattr(import_module("rstcli.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
