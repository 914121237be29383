"""Finding input files and reading the documents in them, each with its id."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path, PurePath
from typing import IO, NamedTuple

from rstcli.core.document import Document
from rstcli.core.errors import RstError, listening, located
from rstcli.corpus.streams import TextStream
from rstcli.formats import registry
from rstcli.formats.base import Format, ReadOptions, Record
from rstcli.formats.decoding import check_encoding, mend

_INNER_SUFFIXES = {".out"}  # RST-DT's trees are named like wsj_0600.out.dis


@dataclass(frozen=True, slots=True)
class Source:
    path: str  # "-" for standard input
    id: str  # for a document with none of its own

    @property
    def name(self) -> str:
        return "stdin" if self.path == "-" else self.path

    @property
    def can_be_read_twice(self) -> bool:
        return self.path != "-" and os.path.isfile(self.path)  # noqa: PTH113 - it never raises


class Item(NamedTuple):
    """A document, and where messages should say that it is."""

    place: str
    document: Document


def find_sources(
    inputs: Sequence[str | os.PathLike[str]],
    options: ReadOptions,
    *,
    trees_only: bool = False,
    leave_out: Path | None = None,
) -> Iterator[Source | RstError]:
    """The files that the inputs name, with folders searched in depth."""
    if options.encoding:
        check_encoding(options.encoding)
    formats = [format for format in registry.FORMATS.values() if format.read]
    formats = [format for format in formats if format.holds_tree or not trees_only]
    if options.format:
        formats = [registry.readable(options.format)]
    suffixes = {suffix for format in formats for suffix in format.suffixes}
    for name in (os.fspath(input) for input in inputs):
        path = Path(name)
        if name == "-":
            yield Source(name, "stdin")
        elif not os.path.isdir(name):  # noqa: PTH112 - unlike Path.is_dir, it never raises
            yield Source(name, _id_of(PurePath(path.name)))
        elif found := _search(path, suffixes, leave_out) or _search_misnamed(path, options, leave_out):
            for file in found:
                yield file if isinstance(file, RstError) else Source(str(path / file), _id_of(PurePath(file)))
        else:
            kind = "tree files" if trees_only else "files to read"
            yield RstError(f"the folder holds no {kind} ({', '.join(sorted(suffixes))})", source=name)


def _search_misnamed(folder: Path, options: ReadOptions, leave_out: Path | None) -> list[str | RstError]:
    """`--from edus` on a folder of .txt files means those files."""
    return _search(folder, set(registry.BY_SUFFIX), leave_out) if options.format else []


def _search(folder: Path, suffixes: set[str], leave_out: Path | None) -> list[str | RstError]:
    """Sorted paths below the folder, after an error for each part of it that cannot be listed."""
    files: list[str] = []
    errors: list[RstError] = []
    skipped, seen = leave_out and leave_out.resolve(), {folder.resolve()}
    walk = os.walk(folder, onerror=lambda error: errors.append(_unreadable(error)), followlinks=True)
    for parent, folders, names in walk:
        here, below = Path(parent).resolve(), Path(parent).relative_to(folder)
        targets = {name: (here / name).resolve() for name in sorted(folders) if not name.startswith(".")}
        folders[:] = [name for name, target in targets.items() if target != skipped and target not in seen]
        seen.update(targets.values())  # a link may lead back up
        files += [
            (below / name).as_posix()
            for name in names
            if not name.startswith(".") and PurePath(name).suffix.lower() in suffixes
        ]
    return [*errors, *sorted(files)]


def _id_of(path: PurePath) -> str:
    if path.suffix.lower() in registry.BY_SUFFIX:
        while path.suffix.lower() in registry.BY_SUFFIX or path.suffix.lower() in _INNER_SUFFIXES:
            path = path.with_suffix("")
    return os.fsencode(path.as_posix()).decode("utf-8", "backslashreplace")


def _unreadable(error: OSError) -> RstError:
    return RstError(f"cannot read it: {(error.strerror or str(error)).lower()}", source=error.filename)


def stated_format(source: Source, options: ReadOptions) -> Format | None:
    """The format that `--from` or the suffix gives; None if only the content can tell."""
    if options.format:
        return registry.readable(options.format)
    format = registry.by_suffix(PurePath(source.path))
    return format if format and format.read else None


def _open(source: Source) -> AbstractContextManager[IO[bytes]]:
    if source.path != "-":
        return Path(source.path).open("rb")
    # Unbuffered: Python aborts at exit if a thread that is waiting for input holds the buffer's lock.
    return nullcontext(getattr(sys.stdin.buffer, "raw", sys.stdin.buffer))


def read_source(source: Source, options: ReadOptions) -> Iterator[Item | RstError]:
    """Each document of a file as it is read, or the error that stands in its place."""
    try:
        with _open(source) as file:
            stream = TextStream(file, options.encoding)
            format = stated_format(source, options) or registry.by_content(stream.start)
            if format.read_bytes:
                with located(source.name):
                    document = format.read_bytes(stream.readall(), options)
                yield Item(source.name, replace(document, id=document.id or source.id))
            elif format.split:
                yield from _read_records(source, stream, format, options)
            else:
                yield _read_record(source, stream, format, options, Record(1, stream.lines().read()), None)
    except RstError as error:
        yield error.at(source.name)
    except OSError as error:
        yield _unreadable(error).at(source.name)
    except UnicodeError:
        yield RstError("it breaks its own encoding; name the right one with `encoding=`", source=source.name)


def _read_records(
    source: Source, stream: TextStream, format: Format, options: ReadOptions
) -> Iterator[Item | RstError]:
    assert format.split
    records = format.split(stream.lines())
    first = next(records, None)
    if first is None:
        raise RstError("it is empty: there is no document in it")
    # Whether the first document gets a number depends on whether a second follows, so it may have to wait.
    item = _read_record(replace(source, id=""), stream, format, options, first, None)
    following: list[Record] = []
    if isinstance(item, Item) and not item.document.id:
        try:
            following += islice(records, 1)
        except RstError:
            yield Item(item.place, replace(item.document, id=f"{source.id}-1"))
            raise
        item = Item(item.place, replace(item.document, id=f"{source.id}-1" if following else source.id))
    yield item
    for number, record in enumerate(chain(following, records), 2):
        yield _read_record(source, stream, format, options, record, number)


def _read_record(
    source: Source,
    stream: TextStream,
    format: Format,
    options: ReadOptions,
    record: Record,
    number: int | None,
) -> Item | RstError:
    assert format.read
    try:
        with located(source.name, record.line if format.split else None):
            if not record.text.strip():
                raise RstError("it is empty: there is no text to work on")
            document = format.read(mend(record.text, stream.stated), options)
    except RstError as error:
        return error
    if not document.id:
        document = replace(document, id=f"{source.id}-{number}" if number else source.id)
    return Item(f"{source.name}, line {record.line}" if number else source.name, document)


def ids_ahead(sources: Sequence[Source], options: ReadOptions) -> Iterator[tuple[str, str]]:
    """The place and id of each document that can be read twice. Its real reading will report any fault."""
    for source in (source for source in sources if source.can_be_read_twice):
        format = stated_format(source, options)
        if format and not format.split:
            yield source.name, source.id
            continue
        items = read_source(source, options)
        while True:
            with listening(lambda message: None):
                item = next(items, None)
            if item is None:
                break
            if isinstance(item, Item):
                yield item.place, item.document.id


def read_documents(
    path: str | os.PathLike[str], options: ReadOptions, *, trees_only: bool = False
) -> Iterator[Document]:
    """The documents of a file or folder, stopping at the first fault."""
    for source in find_sources([path], options, trees_only=trees_only):
        for item in [source] if isinstance(source, RstError) else read_source(source, options):
            if isinstance(item, RstError):
                raise item
            yield item.document
