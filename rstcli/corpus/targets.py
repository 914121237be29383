"""Where output goes: stdout, one file, or a folder with a file for each document."""

import errno
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote

from rstcli.core.errors import RstError, UsageError
from rstcli.core.files import WholeFile, write_whole
from rstcli.corpus.inputs import Inputs
from rstcli.corpus.sources import Source, ids_ahead
from rstcli.formats.base import ReadOptions
from rstcli.views.printable import printable

_WINDOWS_FORBIDS = set('<>:"|?*') if sys.platform == "win32" else set()


def is_folder(output: str | None) -> bool:
    return output is not None and (output.endswith(("/", os.sep)) or os.path.isdir(output))  # noqa: PTH112


def on_terminal(output: str | None) -> bool:
    return output in (None, "-") and sys.stdout.isatty()


def encode(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")


def _identity(path: str | Path) -> tuple[int, int] | None:
    """The same for all of a regular file's names. For `-`, that of the file redirected to stdin."""
    try:
        status = os.fstat(sys.stdin.fileno()) if path == "-" else Path(path).stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


class Stream:
    """Stdout, or one file that appears only when all is written, and only if anything was."""

    def __init__(self, output: str | None, sources: Sequence[Source]) -> None:
        self.path = None if output is None or output == "-" else Path(output)
        self._file: WholeFile | BinaryIO | None = None
        self._written = False
        if self.path is None:
            return
        if is_folder(output):
            raise UsageError(f"{output} is a folder; name a file to write")
        if self.path.is_file() and _identity(self.path) in {_identity(source.path) for source in sources}:
            raise UsageError(
                f"{output} is also an input, and an input is never overwritten; choose another name"
            )
        with self._naming_path():  # a pipe or a device cannot be replaced in one step
            special = self.path.exists() and not self.path.is_file()
            self._file = self.path.open("wb") if special else WholeFile(self.path)

    def write(self, text: str, *, styled: bool = False) -> None:
        """`styled` text is already safe for a terminal, and its own escape codes must get through."""
        self._written = True
        if self._file:
            with self._naming_path():
                self._file.write(encode(text))
        else:
            sys.stdout.buffer.write(encode(printable(text) if sys.stdout.isatty() and not styled else text))
            sys.stdout.buffer.flush()

    def __enter__(self) -> "Stream":
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        with self._naming_path():
            if isinstance(self._file, WholeFile):
                self._file.commit() if self._written and not error else self._file.discard()
            elif self._file:
                self._file.close()

    @contextmanager
    def _naming_path(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise OSError(error.errno, f"cannot write it: {error.strerror}", self.path) from None


class Folder:
    """Writes `FOLDER/ID.SUFFIX`, never outside the folder, over an input, or twice."""

    def __init__(self, output: str, suffix: str, inputs: Inputs | None) -> None:
        self.path, self.suffix = Path(output), suffix
        sources, options = (inputs.sources, inputs.options) if inputs else ([], ReadOptions())
        if self.path.exists() and not self.path.is_dir():
            raise UsageError(f"{self.path} is a file, not a folder")
        self._inputs = {_identity(source.path) for source in sources} - {None}
        self._claimed: set[str] = set()
        places: dict[str, str] = {}
        for place, id in ids_ahead(sources, options):
            key = self._key(id)
            if key in places:
                raise RstError(
                    f"{places[key]} and {place} would both be written to {self.file_for(id)}; rename one"
                )
            if _identity(self.file_for(id)) in self._inputs:
                raise UsageError(
                    f"{self.file_for(id)} is an input, and is never overwritten; choose another folder"
                )
            places[key] = place

    def __enter__(self) -> "Folder":
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def file_for(self, id: str) -> Path:
        """An id that is not a plain relative path, such as `../a` or a URL, is percent-encoded."""
        plain = all(part and not part.startswith(".") for part in id.split("/"))
        if not plain or not id.isprintable() or "\\" in id or _WINDOWS_FORBIDS & set(id):
            id = quote(id, safe=" ", errors="backslashreplace")
            id = "%2E" + id[1:] if id.startswith(".") else id
        return self.path / (id + self.suffix)

    def _key(self, id: str) -> str:
        name = str(self.file_for(id))
        return name.casefold() if sys.platform in ("darwin", "win32") else name

    def claim(self, id: str) -> Path:
        """The file for this id, once. Ids on stdin cannot be checked ahead, so they are checked here."""
        path = self.file_for(id)
        if self._key(id) in self._claimed:
            raise RstError(
                f"an earlier document already has the id {id!r}, and so the file {path}; rename one"
            )
        if _identity(path) in self._inputs:
            raise RstError(f"{path} is an input, and is never overwritten; choose another folder")
        if not Path(os.path.realpath(path)).is_relative_to(self.path.resolve()):
            raise RstError(f"{path} is a link that leads out of {self.path}; remove the link")
        self._claimed.add(self._key(id))
        return path

    def write(self, path: Path, data: bytes) -> None:
        try:
            write_whole(path, data)
        except OSError as error:
            if error.errno in (
                errno.ENAMETOOLONG,
                errno.EISDIR,
                errno.ENOTDIR,
                errno.EEXIST,
            ):  # this id's fault
                raise RstError(f"cannot write {path}: {str(error.strerror).lower()}") from None
            raise OSError(error.errno, f"cannot write it: {error.strerror}", path) from None
