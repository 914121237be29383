"""Writing a file whole or not at all, and keeping a folder to one run."""

import os
import secrets
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import TracebackType
from typing import BinaryIO, Self

from rstcli.core.errors import UsageError


class WholeFile:
    """Collects bytes out of sight, and puts them at `path` in one step on `commit` or at the end of `with`.

    Where the system allows, they gather in a file with no name, so that even `kill -9` leaves nothing behind.
    """

    def __init__(self, path: Path) -> None:
        with suppress(FileNotFoundError):
            os.close(os.open(path, os.O_WRONLY))  # a read-only file is refused, though it could be replaced
        self.path = path.resolve()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self._temporary = self.path.with_name(f".rst-{secrets.token_hex(6)}.tmp")
        nameless = _open_nameless(self.path.parent)
        self._nameless = nameless is not None
        self._file = nameless or self._temporary.open("xb")

    def write(self, data: bytes) -> None:
        self._file.write(data)

    def commit(self) -> None:
        try:
            self._file.flush()
            if self._nameless:
                _give_name(self._file, self._temporary)
            self._file.close()
            if self.path.exists():
                self._temporary.chmod(self.path.stat().st_mode)
            self._temporary.replace(self.path)
        finally:
            self.discard()

    def discard(self) -> None:
        try:
            self._file.close()
        except OSError:  # closing flushes, which fails again on a full disk
            pass
        finally:
            self._temporary.unlink(missing_ok=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        self.discard() if error else self.commit()


def open_output(path: Path) -> WholeFile | BinaryIO:
    """An open stream such as /dev/stdout, a device or a FIFO is written to. Anything else is replaced."""
    try:
        regular = stat.S_ISREG(path.stat().st_mode)
    except FileNotFoundError:
        return WholeFile(path)
    if (descriptor := _descriptor_named(path)) is not None:
        return os.fdopen(os.dup(descriptor), "wb")  # opening it anew would lose its position
    return WholeFile(path) if regular else path.open("wb")


def write_whole(path: Path, data: bytes) -> None:
    with open_output(path) as file:
        file.write(data)


@contextmanager
def locked(folder: Path, refusal: str) -> Iterator[None]:
    """Keep other runs out of the folder. The system releases the lock however the process ends."""
    if sys.platform == "win32":  # a folder cannot be locked there
        from filelock import FileLock, Timeout

        try:
            lock = FileLock(folder / ".rst-lock").acquire(blocking=False)
        except Timeout:
            raise UsageError(refusal) from None
        with lock:
            yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UsageError(refusal) from None
        except OSError:  # not every file system has locks
            pass
        yield
    finally:
        os.close(descriptor)


def _descriptor_named(path: Path) -> int | None:
    """The number of the open file that a name like /dev/stdout or /dev/fd/3 leads to."""
    while not (path.name.isdigit() and path.parent.resolve() == Path("/dev/fd").resolve()):
        if not path.is_symlink():
            return None
        path = path.parent / path.readlink()
    return int(path.name)


def _open_nameless(folder: Path) -> BinaryIO | None:
    if not hasattr(os, "O_TMPFILE") or not Path("/proc/self/fd").is_dir():
        return None
    try:
        return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb")
    except OSError:  # not every file system has them
        return None


def _give_name(file: BinaryIO, path: Path) -> None:
    # Only when given a folder's descriptor does Python call linkat, which can follow the link in /proc.
    descriptors = os.open("/proc/self/fd", os.O_RDONLY)
    try:
        os.link(str(file.fileno()), path, src_dir_fd=descriptors)
    finally:
        os.close(descriptors)
