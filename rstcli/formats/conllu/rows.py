"""The lines of a CoNLL-U document as sentences of words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from rstcli.core.errors import RstError
from rstcli.formats.plain import quoted

# How DISRPT marks an EDU's first word, now and until 2023, and every other word.
BEGINS, INSIDE = "Seg=B-seg", "Seg=O"
ANY_BEGINS = re.compile(r"(?<![^\t|])(?:Seg=B-seg|BeginSeg=Yes)(?![^|\s])", re.IGNORECASE)


@dataclass(slots=True)
class Word:
    line: int
    form: str
    upos: str | None
    xpos: str | None
    discourse: str
    begins: bool
    space_after: bool


class Sentence(NamedTuple):
    comments: dict[str, Any]
    words: list[Word]

    @property
    def opens_paragraph(self) -> bool:
        return "newpar" in self.comments or "newpar id" in self.comments or "newpar_id" in self.comments


def sentences_in(lines: Sequence[str]) -> Iterator[Sentence]:
    from conllu.exceptions import ParseException
    from conllu.parser import parse_comment_line, parse_id_value

    comments: dict[str, Any] = {}
    rows: list[tuple[Any, Word]] = []
    for number, line in enumerate([*lines, ""], 1):
        if line.startswith("#"):
            comments.update(parse_comment_line(line))
        elif line:
            # The library's own `parse_line` also cuts at double spaces, which a word or its MISC may hold.
            columns = line.split("\t")
            try:
                id = parse_id_value(columns[0])
            except (ParseException, ValueError):
                id = None
            if id is None or len(columns) < 10 or not columns[1].strip():
                raise RstError(f"{quoted(line)} is not a word's ten columns with tabs between", number)
            rows.append((id, _word(number, columns)))
        elif rows:
            if words := _shown_words(rows):
                yield Sentence(comments, words)
            comments, rows = {}, []


def _word(line: int, columns: list[str]) -> Word:
    upos, xpos, misc = columns[3], columns[4], "|" + columns[9].strip()
    return Word(
        line,
        columns[1].strip(),
        None if upos == "_" else upos,
        None if xpos == "_" else xpos,
        misc.partition("|Discourse=")[2].partition("|")[0],
        bool(ANY_BEGINS.search(misc)),
        "|SpaceAfter=No" not in misc,
    )


def _shown_words(rows: list[tuple[Any, Word]]) -> list[Word]:
    """The words that the text shows: `don't` gives `do` and `n't`, but `du` (de le) stays one."""
    words: list[Word] = []
    fused, first, last = None, 0, None
    for id, word in rows:
        if isinstance(id, int):
            words.append(word)
        elif id[1] == "-":
            fused, first, last = word, len(words), id[2]
        if fused and id == last:
            parts = words[first:]
            if "".join(part.form for part in parts) != fused.form:
                parts[0].form = fused.form
                parts[0].discourse = next((part.discourse for part in parts if part.discourse), "")
                parts[0].begins = any(part.begins for part in parts)
                del words[first + 1 :]
            for part in words[first:]:
                part.space_after = part is words[-1] and fused.space_after
            fused = None
    return words
