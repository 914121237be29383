"""Each EDU's text, cut where a discourse marker such as "although" begins or ends."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Literal, NamedTuple

from rstcli.core.document import Document
from rstcli.core.markers import markers_of
from rstcli.core.tree import Node
from rstcli.views.printable import printable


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
        runs: list[Run] = []
        rest, at = edu.text, edu.start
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
    """Where each marker starts and ends in the text, in order. Of two on a word, the first wins."""
    edges, end = {edge: number for number, edge in enumerate(document.secondary_edges)}, 0
    for marker, relation in markers_of(document):
        if marker.start >= end:
            end = marker.end
            link = link_of(relation) if isinstance(relation, Node) else Link("edge", edges[relation])
            yield marker.start, end, link
