"""Bytes to text: UTF-8, UTF-16, UTF-32 and Windows-1252 need no naming."""

import codecs
import re

from rstcli.core.errors import RstError, UsageError, warn

HEAD_BYTES = 65_536  # enough to tell a file's encoding and format

_WIDE = ("utf-16", "utf-16-le", "utf-16-be", "utf-32")
_NOT_TEXT = {
    b"%PDF-": "a PDF; extract its text first, for example with pdftotext",
    b"PK\x03\x04": 'a ZIP archive; unpack it or, if it is a Word file, add `format="docx"`',
    b"\xd0\xcf\x11\xe0": "a Word or other Office file; save it as plain text",
    b"PAR1\x15": 'a Parquet file; add `format="parquet"`',
    b"{\\rtf": "an RTF file; save it as plain text",
}
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_UNDECODED = re.compile("[\udc80-\udcff]+")


def check_encoding(name: str) -> None:
    try:
        b"a".decode(name, "ignore")
    except (LookupError, ValueError):
        raise UsageError(f"unknown encoding {name!r}; try utf-8, utf-16 or cp1252") from None


def decode(data: bytes, encoding: str | None = None) -> str:
    """The text of a whole file, without its byte-order mark."""
    try:
        text = data.decode(encoding_of(data[:HEAD_BYTES], encoding), "surrogateescape")
    except UnicodeError:
        raise RstError("it breaks its own encoding; name the right one with `encoding=`") from None
    return mend(text.removeprefix("\ufeff"), encoding)


def encoding_of(head: bytes, stated: str | None) -> str:
    """The encoding of a file that begins so. Windows-1252 passes for UTF-8, and is left to `mend`."""
    for magic, what in _NOT_TEXT.items():
        if head.startswith(magic):
            raise RstError(f"it is {what}")
    if stated:
        return stated
    # chardet is kept from 8-bit text, since it takes "BMW said" for a bitmap and colour codes for binary.
    controls = len(_CONTROL.findall(head))
    is_narrow = controls <= len(head) / 50 or (controls <= 8 and b"\0" not in head)
    if is_narrow and not head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-8"
    import chardet

    found = chardet.detect(head, include_encodings=("utf-8", "cp1252", *_WIDE), compat_names=False)
    if found["encoding"] is None:
        kind = f"binary data ({found['mime_type']})".removesuffix(" (application/octet-stream)")
        raise RstError(f"it is {kind}, not text; if it is text, name its encoding with `encoding=`")
    return found["encoding"] if found["encoding"] in _WIDE else "utf-8"


def mend(text: str, stated: str | None) -> str:
    """Read as Windows-1252 the bytes that `surrogateescape` let through, unless an encoding was stated.

    A stream is mended a record at a time, since its records may come from different programs.
    """
    if text.isascii() or not (strays := _UNDECODED.findall(text)):
        return text
    if stated:
        line = text.count("\n", 0, text.index(strays[0])) + 1
        raise RstError(f"it is not valid {stated}; name its encoding with `encoding=`", line)
    warn("it is not valid UTF-8, so Windows-1252 was guessed; `encoding=` names another")
    if len(text) - len(text.encode("ascii", "ignore")) > 2 * sum(map(len, strays)):  # most of it is UTF-8
        return _UNDECODED.sub(lambda match: _as_windows(match[0]), text)
    return _as_windows(text)


def _as_windows(text: str) -> str:
    return text.encode("utf-8", "surrogateescape").decode("cp1252", "replace")
