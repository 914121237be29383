"""Cutting a document into pieces for retrieval."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from itertools import pairwise

from rstcli.core.document import Document, tree_of
from rstcli.core.options import check_count
from rstcli.core.tree import Span, Tree, flatten_chains

_WORD = re.compile(r"\S+")


@dataclass(frozen=True, slots=True)
class Chunk:
    """A run of EDUs: `text` is the document's `text[start:end]`."""

    text: str
    edus: Span
    start: int
    end: int
    words: int


class Ruler:
    """Measures any run of EDUs in constant time. The white space after an EDU goes with it."""

    def __init__(self, document: Document) -> None:
        text = self._text = document.text
        inner = (b.start - len(text[a.end : b.start].lstrip()) for a, b in pairwise(document.edus))
        self._offsets = [0, *inner, len(text)]
        words = [word.span() for word in _WORD.finditer(text)]
        starts, ends = [start for start, _ in words], [end for _, end in words]
        # The two differ where a boundary lies inside a word, which then counts on both sides.
        self._begun = [bisect_left(starts, offset) for offset in self._offsets]
        self._ended = [bisect_right(ends, offset) for offset in self._offsets]

    def words(self, start: int, end: int) -> int:
        return self._begun[end] - self._ended[start]

    def chunk(self, start: int, end: int) -> Chunk:
        first, last = self._offsets[start], self._offsets[end]
        return Chunk(self._text[first:last], (start, end), first, last, self.words(start, end))


def boundary_spans(tree: Tree) -> dict[int, Span]:
    """For each cut, the span that it divides. All the cuts of a list divide the whole list."""
    spans: dict[int, Span] = {}
    continued: dict[Span, Span] = {}
    for node in flatten_chains(tree).nodes:
        whole = continued.get(node.span, node.span) if node.added else node.span
        spans[node.cut] = whole
        if node.nuclearity == "NN":
            continued[node.right] = whole
    return spans


def chunk(document: Document, *, words: int) -> list[Chunk]:
    """Pieces that join up to the whole text, each of at most `words` words unless it is one EDU.

    Every EDU starts as a chunk. Then each cut, from the lowest in the tree to the highest, is closed if the
    chunks on its two sides fit together. So a subtree that fits is never cut.
    """
    check_count("words", words)
    tree, ruler = tree_of(document), Ruler(document)
    spans = boundary_spans(tree)
    heights = {cut: (ruler.words(start, end), end - start, cut) for cut, (start, end) in spans.items()}
    # The open cuts, as a linked list.
    before, after = list(range(-1, tree.size)), list(range(1, tree.size + 2))
    kept = set(range(tree.size + 1))
    for cut in sorted(heights, key=heights.__getitem__):
        start, end = before[cut], after[cut]
        if ruler.words(start, end) <= words:
            after[start], before[end] = end, start
            kept.remove(cut)
    return [ruler.chunk(start, end) for start, end in pairwise(sorted(kept))]
