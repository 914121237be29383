"""Two analyses of one text as diagrams on one axis, with their differences marked."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from rstcli.core.document import Document
from rstcli.core.relations import normal_name
from rstcli.scoring.alignment import align
from rstcli.views.diagram import Diagram, Difference, DiscourseUnit, diagram_of


def compare(pred: Document, gold: Document) -> list[Diagram]:
    """Both trees are drawn binary, because it is their binary nodes that `rst eval` counts."""
    pred_axis, gold_axis = _shared_axis(pred, gold)
    ours = diagram_of(pred, "Predicted", pred_axis, widest=2)
    theirs = diagram_of(gold, "Gold", gold_axis, widest=2)
    return [_marked(ours, theirs), _marked(theirs, ours)]


def tally(diagrams: Sequence[Diagram]) -> list[tuple[Difference, str]]:
    """Each kind of mark, with a phrase that says how often it occurs."""
    pred, gold = (
        Counter(kind if unit.children else "EDU" for unit in d.units.values() for kind in unit.differences)
        for d in diagrams
    )
    phrases: list[tuple[Difference, str]] = [
        ("span", f"{kind}: {pred[kind]} predicted, {gold[kind]} gold")
        for kind in ("EDU", "span")
        if kind == "span" or pred[kind] or gold[kind]
    ]
    return [
        *phrases,
        ("nuclearity", f"nuclearity: {pred['nuclearity']}"),
        ("relation", f"relation: {pred['relation']}"),
    ]


def _shared_axis(pred: Document, gold: Document) -> tuple[list[int], list[int]]:
    """Each document's EDU boundaries, numbered in the text's order so that matching ones share a number."""
    matched = [(0, 0)]
    for i, j in enumerate(align(pred, gold)):
        if j > matched[-1][1]:
            matched.append((i, j))
    axes: tuple[list[int], list[int]] = ([0], [0])
    for starts, ends in pairwise(matched):
        between = sorted(
            (characters, side)
            for side, document in enumerate((pred, gold))
            for characters in accumulate(
                len("".join(edu.text.split())) for edu in document.edus[starts[side] : ends[side] - 1]
            )
        )
        first = axes[0][-1] + 1
        for position, (_, side) in enumerate(between, first):
            axes[side].append(position)
        for axis in axes:
            axis.append(first + len(between))
    return axes


def _marked(diagram: Diagram, other: Diagram) -> Diagram:
    units = {
        extent: replace(unit, differences=_differences(unit, diagram, other))
        for extent, unit in diagram.units.items()
    }
    return replace(diagram, units=units)


def _differences(unit: DiscourseUnit, diagram: Diagram, other: Diagram) -> tuple[Difference, ...]:
    twin = other.units.get(unit.extent)
    if unit.artificial:
        return ()
    if not unit.children:
        return () if twin and not twin.children else ("span",)
    if twin is None or twin.artificial or not twin.children:
        return ("span",)
    ours, theirs = _labels(diagram.children(unit)), _labels(other.children(twin))
    return tuple(kind for kind in ours if ours[kind] != theirs[kind])


def _labels(children: Sequence[DiscourseUnit]) -> dict[Difference, object]:
    return {
        "nuclearity": [child.satellite for child in children],
        "relation": {normal_name(child.relation) for child in children if child.relation},
    }
