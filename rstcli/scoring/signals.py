"""Scoring what eRST adds to a tree: discourse markers and secondary edges."""

import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence, Set
from itertools import accumulate

from rstcli.core.document import Document
from rstcli.core.errors import warn
from rstcli.core.markers import MARKER_TYPES, markers_of, without_punctuation
from rstcli.core.tree import Span
from rstcli.scoring.counts import Ratio, f1
from rstcli.scoring.pairing import Pair


def count_signals(pairs: Sequence[Pair], classes: Mapping[str, str]) -> list[dict[str, Ratio]]:
    """For each pair. Markers count if both sides have any in some document, and so do edges."""
    sides = [pair.pred for pair in pairs], [pair.gold for pair in pairs]
    markers = [any(s.type in MARKER_TYPES for each in side for s in each.signals) for side in sides]
    edges = [any(each.secondary_edges for each in side) for side in sides]
    unscored = {
        "discourse markers (`signals=True` predicts them)": markers[1] and not markers[0],
        "signals that are not markers": any(s.type not in MARKER_TYPES for g in sides[1] for s in g.signals),
        "secondary edges": edges[1] and not edges[0],
    }
    if names := [name for name, present in unscored.items() if present]:
        warn(f"not scored, though gold has them: {', '.join(names)}")
    return [
        (_count_markers(pair, classes) if all(markers) else {})
        | (_count_edges(pair, classes) if all(edges) else {})
        for pair in pairs
    ]


def _f1(pred: Set[object], gold: Set[object]) -> Ratio:
    return f1(len(pred & gold), len(pred), len(gold))


def _count_markers(pair: Pair, classes: Mapping[str, str]) -> dict[str, Ratio]:
    gold_starts = [0, *accumulate(_size(edu.text) for edu in pair.gold.edus)]
    anchors = [gold_starts[number] if number >= 0 else None for number in pair.boundaries]
    pred, gold = _marker_words(pair.pred, anchors, classes), _marker_words(pair.gold, gold_starts, classes)
    return {
        "markers.words": _f1({span for span, _ in pred}, {span for span, _ in gold}),
        "markers.relation": _f1({*pred}, {*gold}),
    }


def _marker_words(
    document: Document, anchors: Sequence[int | None], classes: Mapping[str, str]
) -> list[tuple[Span, str]]:
    """Each word's offsets among gold's non-space characters, counted from the last EDU that has an anchor."""
    text, starts, end = document.text, [], 0
    for edu, anchor in zip(document.edus, anchors, strict=False):
        starts.append(end if anchor is None else anchor)
        end = starts[-1] + _size(edu.text)
    found, edu_starts = [], [edu.start for edu in document.edus]
    for marker, relation in markers_of(document):
        for word in re.finditer(r"\S+", marker.text):
            start, end = without_punctuation(text, marker.start + word.start(), marker.start + word.end())
            number = bisect_right(edu_starts, start) - 1
            at = starts[number] + _size(text[edu_starts[number] : start])
            found.append(((at, at + end - start), classes.get(relation.relation, "")))
    return found


def _count_edges(pair: Pair, classes: Mapping[str, str]) -> dict[str, Ratio]:
    """Parseval's criteria, with an edge's direction in the place of nuclearity."""

    def edges(document: Document, numbers: Sequence[int]) -> list[tuple[tuple[Span, ...], str]]:
        return [
            (tuple((numbers[a], numbers[b]) for a, b in (e.source, e.target)), classes.get(e.relation, ""))
            for e in document.secondary_edges
        ]

    sides = edges(pair.pred, pair.boundaries), edges(pair.gold, range(len(pair.gold.edus) + 1))
    return {
        "secondary_edges.span": _f1(*({frozenset(ends) for ends, _ in side} for side in sides)),
        "secondary_edges.direction": _f1(*({ends for ends, _ in side} for side in sides)),
        "secondary_edges.relation": _f1(
            *({(frozenset(ends), name) for ends, name in side} for side in sides)
        ),
        "secondary_edges.full": _f1(*({*side} for side in sides)),
    }


def _size(text: str) -> int:
    return len("".join(text.split()))
