"""Users' text made safe for a terminal."""

import re

# Control characters, what XML cannot hold, and the overrides that reverse the rest of a line.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff\u202d\u202e]")


def printable(text: str) -> str:
    """The text with whatever a terminal would obey shown as an escape. Tabs and newlines stay."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    """`printable`, with each run of white space as one space."""
    return printable(" ".join(text.split()))
