"""A document as a model reads it: words, their layout, and what is already known of their units."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import regex

from rstcli.core.arrays import Flags, Ints
from rstcli.core.document import Document, Edu, Token
from rstcli.core.options import ParagraphMode
from rstcli.layout.lines import item_starts, paragraph_starts, read_lines
from rstcli.layout.markup import Hidden, find_hidden

CAPITAL, GLUED, PARAGRAPH = 1, 2, 4  # a word's layout bits
INSIDE, EDU, SENTENCE = 0, 1, 2  # a word's mark: what it starts

# A run of letters and digits, or any other one grapheme. An EDU can start only at a word, and Chinese has no
# spaces, so each Han character is one. The first branch only saves time on ASCII.
_WORD = regex.compile(
    r"(?:[A-Za-z0-9_]+(?![^\x00-\x7f])|(?!\p{Han})(?=[\p{L}\p{N}_])\X)+|(?=[^\s\x1c-\x1f])\X"
)
_SURROGATE = re.compile("[\ud800-\udfff]")
_SHOWN_OF_EDU = 20  # characters, of a given EDU that would otherwise be all hidden


@dataclass(frozen=True)
class Passage:
    """All arrays have one entry for each word."""

    document: Document
    words: list[str]
    starts: Ints  # where in the document's text an EDU that opens with this word begins
    layout: Ints
    lowest_mark: Ints  # the input settles that a word's mark lies between these two
    highest_mark: Ints


def read_passage(document: Document, mode: ParagraphMode = "auto") -> Passage:
    """The document's own EDUs, tokens, sentences and paragraphs are kept, where it has them."""
    text = document.text
    lines = read_lines(text)
    hidden = list(find_hidden(text, lines))
    shown = _shown_characters(document, hidden)
    visible = _SURROGATE.sub("?", _characters(text)[shown].tobytes().decode("utf-32-le", "surrogatepass"))
    positions = np.flatnonzero(shown)

    at = np.array([match.start() for match in _WORD.finditer(visible)], dtype=np.int64)
    if document.edus:  # a given EDU may begin inside a word
        solid = np.flatnonzero(~_is_space(visible))
        at = np.union1d(at, solid[np.searchsorted(positions[solid], [edu.start for edu in document.edus])])
    words = [
        unicodedata.normalize("NFC", visible[a:b].strip()) for a, b in pairwise([*at.tolist(), len(visible)])
    ]
    offsets = positions[at]

    def first_word_at(places: Sequence[int]) -> Flags:
        flags = np.zeros(len(words) + 1, dtype=bool)
        flags[np.searchsorted(offsets, places)] = flags[0] = True
        return flags[:-1]

    units: Sequence[Edu | Token] = document.edus or document.tokens
    given_paragraphs = _changes(units, "paragraph") if mode != "none" else None
    opens_paragraph = first_word_at(
        paragraph_starts(lines, mode) if given_paragraphs is None else given_paragraphs
    )
    may_start = first_word_at([unit.start for unit in units]) if units else np.ones(len(words), dtype=bool)
    opens_paragraph &= may_start
    least, most = np.where(may_start, EDU if document.edus else INSIDE, INSIDE), may_start * SENTENCE
    if (given_sentences := _changes(units, "sentence")) is None:
        least[opens_paragraph | (first_word_at(item_starts(lines)) & may_start)] = SENTENCE
    else:
        opens_sentence = first_word_at(given_sentences)
        opens_paragraph &= opens_sentence
        least[opens_sentence], most[may_start & ~opens_sentence] = SENTENCE, EDU

    capital = np.array([word[0].isupper() for word in words])
    glued = np.array([a > 0 and not visible[a - 1].isspace() for a in at.tolist()])
    layout = CAPITAL * capital + GLUED * glued + PARAGRAPH * opens_paragraph
    return Passage(document, words, _with_openers(text, offsets, hidden), layout, least, most)


def _characters(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype="<U1")


def _is_space(text: str) -> Flags:
    return np.strings.isspace(_characters(text))


def _shown_characters(document: Document, hidden: list[Hidden]) -> Flags:
    """Whether the model sees each character. It must see something of the text, and of each given EDU."""
    shown = np.ones(len(document.text), dtype=bool)
    for start, end, _ in hidden:
        shown[start:end] = False
    solid = ~_is_space(document.text)
    for start, end in [(edu.start, edu.end) for edu in document.edus] or [(0, len(shown))]:
        if not (shown[start:end] & solid[start:end]).any():
            first = start + int(solid[start:end].argmax())
            shown[first : min(first + _SHOWN_OF_EDU, end)] = True
    return shown


def _changes(units: Sequence[Edu | Token], number: str) -> list[int] | None:
    """Where the units' sentence or paragraph number changes; None if the input does not give it."""
    numbers = [getattr(unit, number) for unit in units]
    if not numbers or None in numbers:
        return None
    return [
        unit.start for unit, (last, this) in zip(units[1:], pairwise(numbers), strict=True) if last != this
    ]


def _with_openers(text: str, offsets: Ints, hidden: list[Hidden]) -> Ints:
    """Move each word's start back over the markup that opens it, such as `- **[`."""
    opened_from = {end: start for start, end, opens in sorted(hidden, reverse=True) if opens}
    starts = offsets.copy()
    for word in np.flatnonzero(np.isin(offsets, list(opened_from))).tolist():
        start, floor = int(offsets[word]), offsets[word - 1] if word else -1
        while opened_from.get(start, floor) > floor:
            start = opened_from[start]
        starts[word] = start
    starts[0] = len(text) - len(text.lstrip())
    return starts
