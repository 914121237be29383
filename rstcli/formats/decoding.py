"""Bytes to text, for files as people save them."""

import codecs
import io
import re
from typing import IO, Any

from rstcli.core.errors import RstError, UsageError, warn

HEAD_BYTES = 65_536  # enough to tell a file's encoding and format
_SAMPLE = 8_192  # characters; enough to tell text from binary data

_BOMS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_NOT_TEXT = {
    b"%PDF-": "a PDF; extract its text first, for example with pdftotext",
    b"PK\x03\x04": "a Word file or another ZIP archive; save it as plain text, or unpack it",
    b"\xd0\xcf\x11\xe0": "a Word or other Office file; save it as plain text",
    b"{\\rtf": "an RTF file; save it as plain text",
    b"\x1f\x8b": "compressed with gzip; pipe it in through zcat",
    b"\xfd7zXZ": "compressed with xz; pipe it in through xzcat",
    b"\x28\xb5\x2f\xfd": "compressed with zstd; pipe it in through zstdcat",
    b"\x89PNG": "a PNG image, not text",
    b"\xff\xd8\xff": "a JPEG image, not text",
}
_XML_ENCODING = re.compile(rb"\s*<\?xml[^>]*encoding\s*=\s*[\"']([\w.-]+)")
_JSON_LINE = re.compile(rb"\s*\{.*\n")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_UNDECODED = re.compile("[\udc80-\udcff]")
_DECODED = re.compile("[^\x00-\x7f\udc80-\udcff]")


def check_encoding(name: str) -> None:
    try:
        b"a".decode(name, "ignore")
    except (LookupError, ValueError):
        raise UsageError(f"unknown encoding {name!r}; try utf-8, utf-16 or cp1252") from None


class TextStream:
    """Decodes a byte stream as it arrives, keeping line endings and dropping a BOM.

    Bytes that do not decode pass through as surrogates, so that one bad record does not stop a stream.
    Give each record to `mend` before reading it.
    """

    def __init__(self, stream: IO[bytes], encoding: str | None = None) -> None:
        head = _read_head(stream)
        for magic, what in _NOT_TEXT.items():
            if head.startswith(magic):
                raise RstError(f"it is {what}")
        self.stated = encoding or _stated_encoding(head)
        self.encoding = codecs.lookup(self.stated or "utf-8").name
        self.start = head.decode(self.encoding, "replace").removeprefix("\ufeff")
        sample = self.start[:_SAMPLE]
        controls = len(_CONTROL.findall(sample))
        if controls > len(sample) / 50 and (controls > 8 or "\0" in sample):
            raise RstError("it is binary data, not text; if it is text, name its encoding with `encoding=`")
        self.bytes = _Rejoined(head, stream)
        if self.encoding in ("utf-8", "utf-16-le", "utf-16-be"):
            head = head.removeprefix("\ufeff".encode(self.encoding))
        raw = io.BufferedReader(_Rejoined(head, stream))
        self.lines = io.TextIOWrapper(raw, self.encoding, "surrogateescape", newline="")

    def mend(self, text: str) -> str:
        """Read what was not UTF-8 as Windows-1252, unless the encoding was stated."""
        if (bad := _first_undecoded(text)) is None:
            return text
        if self.stated:
            line = text.count("\n", 0, bad) + 1
            raise RstError(f"it is not valid {self.encoding}; name its encoding with `encoding=`", line)
        warn("it is not valid UTF-8, so Windows-1252 was guessed; `encoding=` names another")
        if len(_DECODED.findall(text)) > len(_UNDECODED.findall(text)):  # UTF-8 with a few stray bytes
            return _UNDECODED.sub(lambda match: _as_windows(match[0]), text)
        return _as_windows(text)


def _first_undecoded(text: str) -> int | None:
    try:
        text.encode("utf-8")  # many times faster than a search
    except UnicodeEncodeError as error:
        return error.start
    return None


def _as_windows(text: str) -> str:
    return text.encode("utf-8", "surrogateescape").decode("cp1252", "replace")


def _read_head(stream: IO[bytes]) -> bytes:
    """The start of the stream. A first line of JSON is enough: the next may be a long time coming."""
    head = b""
    while len(head) < HEAD_BYTES and not _JSON_LINE.match(head):
        if not (more := _read_some(stream, HEAD_BYTES - len(head))):
            break
        head += more
    return head


def _read_some(stream: IO[bytes], size: int) -> bytes:
    return bytes(getattr(stream, "read1", stream.read)(size))


def _stated_encoding(head: bytes) -> str | None:
    """The encoding that a BOM, the zero bytes of UTF-16 or an XML declaration gives away."""
    for bom, encoding in _BOMS.items():
        if head.startswith(bom):
            return encoding
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 4 and min(even, odd) < len(head) / 40:
        return "utf-16-be" if even > odd else "utf-16-le"
    if declared := _XML_ENCODING.match(head):
        name = declared[1].decode()
        try:
            check_encoding(name)
        except UsageError:
            raise RstError(
                f"it declares the unknown encoding {name!r}; name one with `encoding=`", 1
            ) from None
        # Editors re-save files without updating the declaration; one that reads as ASCII is not in UTF-16.
        return None if codecs.lookup(name).name.startswith("utf") else name
    return None


class _Rejoined(io.RawIOBase):
    """A stream with its head, which was read to look at, put back."""

    def __init__(self, head: bytes, rest: IO[bytes]) -> None:
        self.head, self.rest = head, rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data, self.head = self.head[: len(buffer)], self.head[len(buffer) :]
        data = data or _read_some(self.rest, len(buffer))
        buffer[: len(data)] = data
        return len(data)
