"""A document's tokens: the input's own, or else its words and punctuation marks."""

from collections.abc import Iterator

import regex

from rstcli.core.document import Document, Token

_UNICODE_WORD = regex.compile(r"(?V1w).+?(?:\b|\Z)")  # by the rules of Unicode's annex 29
_BETWEEN_SPACES = regex.compile(r"[^\s\x1c-\x1f]+")
_LOOSE_STOP, _JOINED_STOP = regex.compile(r"\s\p{Term}"), regex.compile(r"\w\p{Term}")


def tokens_of(document: Document) -> tuple[Token, ...]:
    """A treebank's text, whose stops and commas mostly stand apart, is cut at its spaces and no further."""
    return document.tokens or tuple(_cut(document))


def _cut(document: Document) -> Iterator[Token]:
    text = document.text
    is_tokenised = len(_LOOSE_STOP.findall(text)) > len(_JOINED_STOP.findall(text))
    for edu in document.edus:
        for word in _BETWEEN_SPACES.finditer(text, edu.start, edu.end):
            parts = (
                [(0, len(word[0]))] if is_tokenised else (m.span() for m in _UNICODE_WORD.finditer(word[0]))
            )
            for start, end in parts:
                yield Token(word.start() + start, word.start() + end, edu.sentence, edu.paragraph)
