"""The shape of a text's lines: where paragraphs start, and which lines open with a marker."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from rstcli.core.options import ParagraphMode

_LINE = re.compile(r"([^\n\r\v\f\x85\u2028\u2029]*)(\r\r?\n|.|\Z)", re.DOTALL)
_QUOTE = re.compile(r"[\s\u200b\ufeff]*(?:>{1,9}(?:\s+|$))*")
_HEADING = re.compile(r"#{1,6}\s+(?=\S)")
_ITEM = re.compile(
    r"(?:[-*+–]\s+(?:\[[ xX]\]\s+)?|[•◦▪▫‣⁃●○■·\uf0b7]\s*"
    r"|(?P<ordinal>\d{1,3}|[a-z]|[ivx]{2,4})[.)]\s+|\((?P<bracketed>\d{1,3}|[a-z])\)\s+)(?=\S)"
)
_RULE = re.compile(r"(?:[-=*_]\s*){3,}+$|(?:```|~~~)[\w+-]*$|\[[^\]]{1,99}\]:\s+(?:<|https?://|[./#])\S*$")
_SPEAKER = re.compile(
    r"(?:[\[(]?\d[\d:/.,\s-]{3,24}(?:[APap][Mm])?[\])]?\s*)?(?:<\S{1,30}>|(?:[\w.@'-]+ ?){1,3}+:)\s"
)
_SENTENCE_END = re.compile(r"[.!?:…][\"'”’)\]*_]{0,3}$")
_ROMAN = [
    tens + ones
    for tens in ("", "x")
    for ones in ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x")
]
_WRAP_WIDTHS = range(24, 201)


@dataclass(slots=True)
class Line:
    start: int  # of its first character that is not a space
    body: int  # where its markers end
    end: int
    text: str  # from `body` to `end`
    width: int  # with the indent
    after_blank: bool
    kind: Literal["prose", "heading", "item", "message", "rule"] = "prose"  # a rule is all marker


def read_lines(text: str) -> list[Line]:
    """The lines that are not blank."""
    blocks: list[list[Line]] = []
    for line in _bare_lines(text):
        if line.after_blank:
            blocks.append([])
        blocks[-1].append(line)
    for block in blocks:
        _classify(block)
    return [line for block in blocks for line in block]


def _bare_lines(text: str) -> Iterator[Line]:
    after_blank = True
    for match in _LINE.finditer(text):
        content, at = match[1].rstrip(), match.start()
        if content:
            quote = _QUOTE.match(content)
            body = quote.end() if quote else 0
            start = at + len(content) - len(content.lstrip())
            yield Line(start, at + body, at + len(content), content[body:], len(content), after_blank)
        if content or "\f" not in text[max(at - 1, 0) : at + 1]:  # a page may break in mid-sentence
            after_blank = not content or match[2] == "\u2029"


def _classify(block: list[Line]) -> None:
    items = _list_markers(block)
    speakers = [bool(_SPEAKER.match(line.text)) for line in block]
    is_chat = sum(speakers) > max(1, len(block) / 3)
    for line, item, speaker in zip(block, items, speakers, strict=True):
        if not line.text or _RULE.match(line.text):
            line.kind, line.body, line.text = "rule", line.end, ""
        elif marker := _HEADING.match(line.text) or item:
            line.kind = "item" if marker is item else "heading"
            line.body, line.text = line.body + marker.end(), line.text[marker.end() :]
        elif speaker and is_chat:
            line.kind = "message"


def _list_markers(block: list[Line]) -> Iterator[re.Match[str] | None]:
    """Wrapping can leave `- `, `12. ` or `v. ` at the start of a line, so a marker needs support."""
    markers = [_ITEM.match(line.text) for line in block]
    in_list = sum(map(bool, markers)) > max(1, len(block) / 4)
    expected: set[str] = set()
    opens, after_sentence = True, False
    for line, marker in zip(block, markers, strict=True):
        ordinal = (marker["ordinal"] or marker["bracketed"] or "") if marker else ""
        may_begin = ordinal in ("", "1", "a", "i") and (after_sentence or in_list)
        real = marker and (
            opens or may_begin or ordinal in expected or (ordinal.isdigit() and after_sentence)
        )
        if real:
            in_list = True
            expected.update(_successors(ordinal))
        opens = not line.text or bool(_HEADING.match(line.text) or _RULE.match(line.text))
        after_sentence = _ends_sentence(line)
        yield marker if real else None


def _successors(ordinal: str) -> Iterator[str]:
    if ordinal.isdigit():
        yield str(int(ordinal) + 1)
    elif len(ordinal) == 1:
        yield chr(ord(ordinal) + 1)
    if ordinal in _ROMAN[:-1]:
        yield _ROMAN[_ROMAN.index(ordinal) + 1]


def _ends_sentence(line: Line) -> bool:
    return bool(_SENTENCE_END.search(line.text[-4:]))


def item_starts(lines: list[Line]) -> list[int]:
    """Where headings, list items and messages begin, and the text after a heading or a rule."""
    return [
        line.body
        for previous, line in pairwise(lines)
        if line.kind != "rule" and (line.kind != "prose" or previous.kind in ("heading", "rule"))
    ]


def paragraph_starts(lines: list[Line], mode: ParagraphMode) -> list[int]:
    """Where each paragraph but the first begins."""
    if mode == "none":
        return []
    if mode == "blank" or (mode == "auto" and any(line.after_blank for line in lines[1:])):
        opening = [line for line in lines[1:] if line.after_blank]
    elif mode == "auto" and any(line.kind == "message" for line in lines):
        opening = []  # a line with no name goes on with the message before it
    elif mode == "auto" and (width := _wrap_width(lines)):
        opening = [
            line for last, line in pairwise(lines) if _ends_sentence(last) and _had_room(last, line, width)
        ]
    elif mode == "auto" and any(line.kind == "item" for line in lines):
        # An indented line goes on with the item before it.
        opening = [line for line in lines[1:] if line.width == line.end - line.start]
    else:
        opening = lines[1:]
    return sorted({line.body for line in opening if line.kind != "rule"}.union(item_starts(lines)))


def _wrap_width(lines: list[Line]) -> int | None:
    """The column at which the text was wrapped, if many lines stop in mid-sentence for lack of room."""
    breaks = [(last, line) for last, line in pairwise(lines) if line.kind == "prose" and last.text]
    if not breaks:
        return None
    width = sorted(line.width for line in lines)[len(lines) * 9 // 10]  # a long address may stick out
    open_ended = [(last, line) for last, line in breaks if not _ends_sentence(last)]
    forced = [line for last, line in open_ended if not _had_room(last, line, width)]
    often = len(forced) >= max(0.7 * len(open_ended), 0.2 * len(breaks))
    runs_on = len(forced) > 3 or any(not line.text[0].isupper() for line in forced) or width >= 60
    # Short lines with no punctuation at all are messages that happen to be of like length.
    is_prose = width >= 60 or any(mark in line.text for line in lines for mark in ".,")
    return width if width in _WRAP_WIDTHS and often and runs_on and is_prose else None


def _had_room(last: Line, line: Line, width: int) -> bool:
    """Whether the line's first word would easily have fitted on the line before."""
    return last.width + 1 + len(line.text.partition(" ")[0]) <= 0.85 * width
