"""Rhetorical Structure Theory: parse English text into discourse trees, convert them and score them."""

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


def __getattr__(name: str) -> object:
    """Load the rest of the interface on first use, so that commands which need none of it start fast."""
    if name in __all__:
        return getattr(import_module("rstcli.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
