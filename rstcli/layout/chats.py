"""The messages of a chat, each of which opens with a name and perhaps a time."""

import re
from collections.abc import Sequence

from rstcli.layout.lines import Line, runs_of

_SPEAKER = re.compile(
    r"(?:[\[(]?\d[\d:/.,\s-]{3,24}(?:[APap][Mm])?[\])]?\s*(?:-\s)?)?"
    r"(?:<[@+ ]?\S{1,30}>(?:\s[\w-]{1,30}:(?=\s))?"  # <ann>, who may address `bob:`
    r"|(?:[\w.@'-]+ ?){1,3}+(?:[\[(][\d: APMapm]{4,11}[\])])?:)\s+"
)
_CLOCK = re.compile(r"\d:\d\d")


def speaker_width(line: Line) -> int:
    """How many of the line's first characters are a time and names."""
    speaker = _SPEAKER.match(line.text)
    return speaker.end() if speaker else 0


def mark_messages(lines: Sequence[Line]) -> None:
    """Prose has `Note: ` too, so a name needs a time, or many of its kind around it."""
    all_chat = sum(speaker_width(line) > 0 for line in lines) > max(2, len(lines) * 2 / 3)
    for run in runs_of(lines):
        named = [(line, width) for line in run if line.kind == "prose" and (width := speaker_width(line))]
        is_chat = all_chat or len(named) > max(1, len(run) / 3)
        for line, width in named:
            if is_chat or (line is run[0] and _CLOCK.search(line.text, 0, width)):
                line.kind = "message"
