"""Each EDU's text, cut where a discourse marker such as "although" begins or ends."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from rstcli.core.document import Document, Signal
from rstcli.core.tree import Node, Span
from rstcli.views.printable import printable

_MARKERS = ("dm", "orphan")  # types of signal; an orphan marks a secondary edge


class Link(NamedTuple):
    """One relation of a document: a satellite's arc, a fan over nuclei, or a secondary edge."""

    kind: Literal["arc", "fan", "edge"]
    number: int  # the node's cut, or the edge's position among the document's


class Run(NamedTuple):
    """A stretch of text, and the relation that it marks, if any."""

    text: str
    marks: Link | None = None


def link_of(node: Node) -> Link:
    return Link("fan" if node.nuclearity == "NN" else "arc", node.cut)


def runs_of(document: Document) -> list[list[Run]]:
    """For each EDU, runs that add up to its text as `one_line` gives it."""
    markers = list(_markers(document))
    ends = [end for _, end, _ in markers]
    texts = []
    for edu in document.edus:
        runs, rest, at = [], edu.text, edu.start
        for i in range(bisect_right(ends, edu.start), len(markers)):
            start, end, link = markers[i]
            if start >= edu.end:
                break
            before, after = max(start - at, 0), end - at
            runs += Run(rest[:before]), Run(rest[before:after], link)
            rest, at = rest[after:], end
        texts.append(_tidied([*runs, Run(rest)]))
    return texts


def _tidied(runs: list[Run]) -> list[Run]:
    runs = [run for run in runs if run.text] or runs[:1]
    runs[0] = runs[0]._replace(text=runs[0].text.lstrip())
    runs[-1] = runs[-1]._replace(text=runs[-1].text.rstrip())
    return [Run(printable(re.sub(r"\s+", " ", text)), marks) for text, marks in runs if text]


def _markers(document: Document) -> Iterator[tuple[int, int, Link]]:
    """Where each marker starts and ends in the text, in order. Of two signals on a word, the first wins."""
    marked = {word: link for signal, link in list(_signalled(document))[::-1] for word in signal.tokens}
    words = enumerate(re.finditer(r"\S+", document.text) if marked else (), 1)
    for link, group in groupby(words, lambda numbered: marked.get(numbered[0])):
        if link:
            matches = [match for _, match in group]
            yield *_without_punctuation(document.text, matches[0].start(), matches[-1].end()), link


def _signalled(document: Document) -> Iterator[tuple[Signal, Link]]:
    """The markers that belong to a relation, each with that relation."""
    links: dict[tuple[Span, Span | None], Link] = {}
    for node in document.tree.nodes if document.tree and document.signals else ():
        link = link_of(node)
        # A middle nucleus of a list is marked for the node that joins it to the nucleus before it.
        middle = node.added and link.kind == "fan"
        links[node.left, None] = links.get((node.span, None), link) if middle else link
        links[node.right, None] = link
    for number, edge in enumerate(document.secondary_edges):
        links.setdefault((edge.source, edge.target), Link("edge", number))
    for signal in document.signals:
        if signal.type in _MARKERS and (signal.source, signal.target) in links:
            yield signal, links[signal.source, signal.target]


def _without_punctuation(text: str, start: int, end: int) -> Span:
    """In text that was never tokenised, the word that holds a marker may be `However,`."""
    kept = [at for at in range(start, end) if not unicodedata.category(text[at]).startswith(("P", "Z"))]
    return (kept[0], kept[-1] + 1) if kept else (start, end)
