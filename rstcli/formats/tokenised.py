"""A document with a space between every two tokens, as annotation tools need it to mark signals."""

from bisect import bisect_left, bisect_right
from dataclasses import replace
from itertools import pairwise
from typing import TypeVar

from rstcli.core.document import Document, Edu, Token
from rstcli.core.tokens import split_spans, tokens_of
from rstcli.formats.signal_tokens import TokenBudget, recounted

Unit = TypeVar("Unit", Edu, Token)


def tokenised(document: Document) -> Document:
    """Only spaces are added. EDUs, tokens and signals stay on their words."""
    text = document.text
    edges = {edge for token in tokens_of(document) for edge in (token.start, token.end)}
    cuts = sorted(
        at for at in edges if 0 < at < len(text) and not (text[at - 1].isspace() or text[at].isspace())
    )
    spaced = " ".join(text[start:end] for start, end in pairwise([0, *cuts, len(text)]))

    def moved(unit: Unit) -> Unit:
        start, end = unit.start + bisect_right(cuts, unit.start), unit.end + bisect_left(cuts, unit.end)
        return replace(unit, start=start, end=end)

    sizes = [1 + bisect_left(cuts, end) - bisect_left(cuts, start) for start, end in split_spans(text)]
    return replace(
        document,
        text=spaced,
        edus=tuple(replace(edu, text=spaced[edu.start : edu.end]) for edu in map(moved, document.edus)),
        tokens=tuple(map(moved, document.tokens)),
        signals=recounted(document.signals, sizes, TokenBudget([text])),
    )
