"""A file or pipe whose start can be looked at before it is read."""

import io
import re
from typing import IO, Any

from rstcli.formats.decoding import HEAD_BYTES, encoding_of

_JSON_LINE = re.compile(rb"\s*\{.*\n")
_XML_ENCODING = re.compile(rb"\s*<\?xml[^>]*encoding\s*=\s*[\"'](?!utf|UTF)([\w.-]+)")


class TextStream(io.RawIOBase):
    def __init__(self, stream: IO[bytes], encoding: str | None) -> None:
        self.head, self.read_some = b"", getattr(stream, "read1", stream.read)
        # A first line of JSON is enough: the next may be a long time coming.
        while not _JSON_LINE.match(self.head) and (more := self.read_some(HEAD_BYTES - len(self.head))):
            self.head += more
        declared = _XML_ENCODING.match(self.head)
        self.stated = encoding or (declared[1].decode() if declared else None)
        self.encoding = self.stated or encoding_of(self.head)
        self.start = self.head.decode(self.encoding, "replace").removeprefix("\ufeff")

    def lines(self) -> io.TextIOWrapper:
        """Bytes that do not decode pass as surrogates, so that one bad record does not stop a stream."""
        if not "".encode(self.encoding):  # or else the codec drops the byte-order mark itself
            self.head = self.head.removeprefix("\ufeff".encode(self.encoding, "ignore"))
        return io.TextIOWrapper(io.BufferedReader(self), self.encoding, "surrogateescape", newline="")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data, self.head = self.head[: len(buffer)], self.head[len(buffer) :]
        data = data or self.read_some(len(buffer))
        buffer[: len(data)] = data
        return len(data)
