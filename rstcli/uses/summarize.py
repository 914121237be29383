"""Extractive summaries by nuclearity."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from rstcli.core.document import Document, tree_of
from rstcli.core.options import check_count
from rstcli.core.relations import normal_name
from rstcli.core.tree import Node, Span, Tree


@dataclass(frozen=True, slots=True)
class Summary:
    text: str  # on one line
    edus: tuple[int, ...]
    words: int


def summarize(document: Document, *, words: int) -> Summary:
    """The most nuclear EDUs that fit in `words` words, in text order."""
    check_count("words", words)
    chosen = choose_edus(document, words)
    text = summary_text(document, chosen)
    return Summary(text, tuple(chosen), len(text.split()))


@dataclass(frozen=True, slots=True)
class Statement:
    """EDUs that are taken together or not at all: one, or the parts of a same-unit."""

    edus: list[int]
    needs: int | None  # the unit that holds its nucleus, as an index into the list of units
    depth: int  # the satellites that enclose it, itself among them


def choose_edus(document: Document, words: int) -> list[int]:
    """The EDUs of a summary of at most `words` words, in text order.

    The least embedded units go first, and of these the earliest. One that does not fit is passed over,
    and with it all that depends on it.
    """
    units = find_units(tree_of(document))
    taken: set[int | None] = {None}
    chosen: list[int] = []
    for number in sorted(range(len(units)), key=lambda number: (units[number].depth, units[number].edus[0])):
        unit = units[number]
        size = sum(len(document.edus[edu].text.split()) for edu in unit.edus)
        if unit.needs in taken and size <= words:
            taken.add(number)
            chosen += unit.edus
            words -= size
    return sorted(chosen)


def summary_text(document: Document, chosen: Sequence[int]) -> str:
    """On one line. Neighbours that touch in the text, as around a dash, still touch."""
    edus = [document.edus[number] for number in chosen]
    gaps = ["", *("" if before.end == after.start else " " for before, after in pairwise(edus))]
    return " ".join("".join(gap + edu.text for gap, edu in zip(gaps, edus, strict=False)).split())


def find_units(tree: Tree) -> list[Statement]:
    """Every EDU in one unit, each unit after the one that it needs."""
    heads = {(edu, edu + 1): edu for edu in range(tree.size)}
    for node in tree.bottom_up():
        heads[node.span] = heads[_main_and_other(node)[0]]
    root = 0, tree.size
    units = [Statement([heads[root]], None, 0)]
    # For each span still to visit: the unit of its head, and the unit that its other nuclei need.
    pending: dict[Span, tuple[int, int | None]] = {root: (0, None)}
    for node in tree.nodes:
        unit, needs = pending.pop(node.span)
        main, other = _main_and_other(node)
        if normal_name(node.relation) == "same-unit":
            units[unit].edus.append(heads[other])
            pending[main] = pending[other] = unit, unit
            continue
        is_satellite = node.nuclearity != "NN"
        other_needs = unit if is_satellite else needs
        pending[main], pending[other] = (unit, needs), (len(units), other_needs)
        units.append(Statement([heads[other]], other_needs, units[unit].depth + is_satellite))
    return units


def _main_and_other(node: Node) -> tuple[Span, Span]:
    return (node.right, node.left) if node.nuclearity == "SN" else (node.left, node.right)
