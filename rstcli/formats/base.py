"""What a format is. Each format's module defines one `Format`, and the registry lists them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import IO, NamedTuple

from rstcli.core.dependencies import Heads
from rstcli.core.document import Document
from rstcli.core.errors import RstError
from rstcli.core.nary import Binarisation

ANNOTATIONS = frozenset({"secondary edges", "signals"})  # what a document may have beside its tree
MAX_BYTES = 256 * 2**20  # of one document as it is stored, once decompressed
OVERLONG = "\ud800over\ud800"  # stands in for a line past the limit; no file decodes to it


def too_large(max_bytes: int, line: int | None = None) -> RstError:
    return RstError(
        f"it is over the limit of {max_bytes:,} bytes for one document; split it, or raise `max_bytes=`", line
    )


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
    # Journals of earlier runs hold the repr.
    binarise: Binarisation | None = field(default=None, repr=False)  # None: as the annotator drew it
    tokenise: bool = field(default=False, repr=False)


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
    header: str = ""  # a line that opens what `write` gives, and that a file has only once
    refusal: str = ""  # for a format that is recognised but never read: why not
    keeps: frozenset[str] = frozenset()  # of ANNOTATIONS; dropping one gets a warning
    # For a suffix that another format also uses: that format, if the start of the file shows it.
    namesake: Callable[[str], "Format | None"] | None = None
    # For a format that knows its own encoding: a file then comes here, undecoded, and not to `read`.
    read_bytes: Callable[[bytes, ReadOptions], Document] | None = None
    # In place of `split`, for a table: in lines of text, or in a binary file. A bad row gives its error.
    split_rows: Callable[[Iterable[str], ReadOptions], Iterator[Record | RstError]] | None = None
    split_file: Callable[[IO[bytes], ReadOptions], Iterator[Record | RstError]] | None = None

    @property
    def is_table(self) -> bool:
        return bool(self.split_rows or self.split_file)

    @property
    def has_records(self) -> bool:
        """Whether a file that is read may hold several documents."""
        return bool(self.split or self.is_table)

    def records(self, lines: Iterable[str], options: ReadOptions) -> Iterator[Record | RstError]:
        if self.split_rows:
            return self.split_rows(lines, options)
        return self.split(lines) if self.split else iter([Record(1, "".join(lines))])
