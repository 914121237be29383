"""Extractive summaries by nuclearity."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from operator import attrgetter
from typing import Literal

import regex

from rstcli.core.document import Document, Edu
from rstcli.core.options import check_choice, check_count
from rstcli.layout.blocks import OPAQUE
from rstcli.layout.outline import find_blocks
from rstcli.layout.sentences import starts_sentence
from rstcli.layout.words import count_words
from rstcli.uses.statements import find_statements

Unit = Literal["edu", "sentence"]

_WIDE_MARK = r"[、。《-】！（），：；？]"
_UNSPACED = rf"(?:[\p{{Han}}\p{{Hiragana}}\p{{Katakana}}ー]|{_WIDE_MARK})"
# Chinese and Japanese put no space where a line is wrapped, nor after their punctuation.
_STRAY_SPACE = regex.compile(rf"(?<={_UNSPACED})[ \t]*+[\r\n]\s*+(?={_UNSPACED})|(?<={_WIDE_MARK}[”’]?)\n")


@dataclass(frozen=True, slots=True)
class Summary:
    text: str  # on one line
    edus: tuple[int, ...]
    words: int


def summarize(document: Document, *, words: int, unit: Unit = "edu") -> Summary:
    """The most nuclear EDUs, or whole sentences, that fit in `words` words, in text order."""
    check_count("words", words)
    check_choice("unit", unit, Unit)
    units = _sentence_numbers(document.edus) if unit == "sentence" else range(len(document.edus))
    chosen = _choose_edus(document, units, words)
    text = _joined([document.edus[number] for number in chosen])
    return Summary(text, tuple(chosen), count_words(text))


def _choose_edus(document: Document, units: Sequence[int], words: int) -> list[int]:
    """`units` has each EDU's unit. The least embedded go first, each with all that it needs, if that fits."""
    statements = sorted(find_statements(document), key=lambda each: (each.depth, each.edus[0]))
    needs: dict[int, set[int]] = defaultdict(set)
    for statement in statements:
        head, *others = (units[edu] for edu in statement.edus)
        needs[head].update(others, [] if statement.needs is None else [units[statement.needs]])
        for other in others:
            needs[other].add(head)
    prose, sizes = _prose_edus(document), dict.fromkeys(units, 0)
    for edu in prose:
        sizes[units[edu]] += count_words(document.edus[edu].text)
    taken: set[int] = set()
    for unit in dict.fromkeys(units[statement.edus[0]] for statement in statements):
        if wanted := _with_needs(unit, needs, taken, sizes, words):
            taken |= wanted
            words -= sum(sizes[each] for each in wanted)
        elif unit not in taken:
            sizes[unit] = words + 1  # so that whatever needs it gives up at once
    return [edu for edu in prose if units[edu] in taken]


def _with_needs(
    unit: int, needs: Mapping[int, set[int]], taken: set[int], sizes: Mapping[int, int], words: int
) -> set[int]:
    """The unit and all that it needs, less what is taken; nothing if they come to more than `words`."""
    wanted, waiting = set(), [unit]
    while waiting:
        if (unit := waiting.pop()) not in taken and unit not in wanted:
            if (words := words - sizes[unit]) < 0:
                return set()
            wanted.add(unit)
            waiting += needs[unit]
    return wanted


def _sentence_numbers(edus: Sequence[Edu]) -> list[int]:
    """Where the document does not number its sentences, paragraphs and punctuation decide."""
    opens = (
        edu.sentence != before.sentence
        if edu.sentence
        else edu.paragraph != before.paragraph or starts_sentence(edu.text, before.text)
        for before, edu in pairwise(edus)
    )
    return list(accumulate(opens, initial=0))


def _prose_edus(document: Document) -> list[int]:
    """All but those of front matter, code, tables and HTML, which cannot be read on one line."""
    prose = set(range(len(document.edus)))
    for block in find_blocks(document.text):
        if block.kind in OPAQUE:
            edges = (
                bisect_left(document.edus, at, key=attrgetter("start")) for at in (block.start, block.end)
            )
            prose.difference_update(range(*edges))
    return sorted(prose)


def _joined(edus: Sequence[Edu]) -> str:
    """On one line. Neighbours that touch in the text, as around a dash, still touch."""
    gaps = ["", *("" if before.end == after.start else "\n" for before, after in pairwise(edus))]
    text = "".join(gap + edu.text for gap, edu in zip(gaps, edus, strict=False))
    return " ".join(_STRAY_SPACE.sub("", text).split())
