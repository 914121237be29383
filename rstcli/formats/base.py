"""What a format is. Each format's module defines one `Format`, and the registry lists them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from rstcli.core.dependencies import Heads
from rstcli.core.document import Document

ANNOTATIONS = frozenset({"secondary edges", "signals"})  # what a document may have beside its tree
MAX_BYTES = 256 * 2**20  # of one document as it is stored, once decompressed


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None  # None: by suffix, else by content
    encoding: str | None = None
    text_field: str = "text"  # the key or column of a row's text
    id_field: str | None = None  # that of its id; None: "id", if the row has one
    max_bytes: int = MAX_BYTES


@dataclass(frozen=True)
class WriteOptions:
    heads: Heads = "li"
    width: int = 80  # of the terminal
    colour: bool = False


class Record(NamedTuple):
    """The text of one document within a file that holds several."""

    line: int  # where it begins, counted from 1
    text: str


@dataclass(frozen=True)
class Format:
    name: str
    suffixes: tuple[str, ...]  # the first is the one written
    read: Callable[[str, ReadOptions], Document] | None = None  # one document; lines count within its text
    write: Callable[[Document, WriteOptions], str] | None = None  # one document, ending in a newline
    split: Callable[[Iterable[str]], Iterator[Record]] | None = None  # cuts a stream of lines into documents
    recognise: Callable[[str], bool] | None = None  # whether the start of a file is in this format
    holds_tree: bool = True
    holds_many: bool = False  # whether written documents may follow each other in one file
    keeps: frozenset[str] = frozenset()  # of ANNOTATIONS; dropping one gets a warning
    # For a format that knows its own encoding: a file then comes here, undecoded, and not to `read`.
    read_bytes: Callable[[bytes, ReadOptions], Document] | None = None
