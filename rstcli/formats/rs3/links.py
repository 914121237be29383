"""From the `parent` links of segments and groups to a tree.

A link makes a unit the nucleus of a span group, a nucleus of a multinuc group, or else a satellite of its
parent, which is then its sister in the tree. So a unit has a core (its EDU or its nuclei) and, with its
satellites around that, a whole.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise

from rstcli.core.errors import RstError, warn
from rstcli.core.nary import SPAN, Child, binarise, join_roots
from rstcli.core.tree import Node, Span, Tree
from rstcli.formats.plain import listed

SEGMENT, MULTINUC, SATELLITE = "segment", "multinuc", "rst"


@dataclass(slots=True)
class Unit:
    id: str
    kind: str  # SEGMENT, SPAN or MULTINUC
    parent: str
    relation: str
    text: str
    line: int = field(compare=False)
    core: Span | None = field(default=None, compare=False)  # None for a unit with no text in it
    whole: Span | None = field(default=None, compare=False)

    def __str__(self) -> str:
        return f"{SEGMENT if self.kind == SEGMENT else 'group'} {self.id}"


class Linker:
    """Fills in each unit's spans. Segments come with their cores."""

    def __init__(self, units: Mapping[str, Unit], declared: Mapping[str, set[str]]) -> None:
        self.units, self.declared = units, declared
        self.nodes: list[Node] = []
        self.repairs: dict[str, list[str]] = defaultdict(list)  # the ids for each kind
        self.children: dict[str, list[Unit]] = defaultdict(list)
        for unit in units.values():
            self.children[unit.parent].append(unit)

    def tree(self) -> Tree | None:
        """None if there are several segments and nothing links them."""
        for unit in reversed(self._top_down()):
            self._build(unit)
        tops = sorted(unit.whole for unit in self.children[""] if unit.whole)
        for repair, ids in self.repairs.items():
            warn(f"{repair} ({'ids' if len(ids) > 1 else 'id'} {listed(ids[::-1])})")
        if len(tops) > 1 and not self.nodes:
            return None
        if len(tops) > 1:
            spans = listed([_numbered(span) for span in tops])
            warn(f"it has {len(tops)} roots (EDUs {spans}), which are kept side by side")
        return Tree(self.nodes + (join_roots(tops) if tops else []))

    def _top_down(self) -> list[Unit]:
        for unit in self.units.values():
            if unit.parent and unit.parent not in self.units:
                raise RstError(f"{unit} has the parent {unit.parent}, which is missing", unit.line)
            if unit.parent and not unit.relation:
                raise RstError(f"{unit} has a parent but no relname; add one", unit.line)
        order = list(self.children[""])
        for unit in order:
            order += self.children.get(unit.id, ())
        if len(order) < len(self.units):
            raise self._cycle({unit.id for unit in order})
        return order

    def _cycle(self, rooted: set[str]) -> RstError:
        id = next(id for id in self.units if id not in rooted)
        path: dict[str, int] = {}
        while id not in path:
            path[id] = len(path)
            id = self.units[id].parent
        ids = listed(list(path)[path[id] :])
        return RstError(f"the parent links of {ids} form a cycle; remove one of them", self.units[id].line)

    def _build(self, unit: Unit) -> None:
        children = [child for child in self.children.get(unit.id, ()) if child.whole]
        nuclei = self._nuclei(unit, children) if children else []
        if nuclei:
            unit.core = self._join(
                unit, [Child(child.whole, True, child.relation) for child in nuclei if child.whole]
            )
        unit.whole, inside = unit.core, {nucleus.id for nucleus in nuclei}
        satellites = [child for child in children if child.id not in inside]
        if unit.core is None:
            if satellites:
                lacks = "is empty" if unit.kind == SEGMENT else "has no nucleus"
                raise RstError(
                    f"{unit} {lacks}, but {satellites[0]} depends on it; attach that elsewhere", unit.line
                )
            self.repairs[f"empty {'segments' if unit.kind == SEGMENT else 'groups'} were dropped"].append(
                unit.id
            )
        elif satellites:
            for satellite in satellites:
                if satellite.relation == SPAN:
                    raise RstError(
                        f"{satellite} is the span of {unit}, but only a group has one", satellite.line
                    )
                if self._kinds(satellite.relation) == {MULTINUC}:
                    self.repairs["a multinuclear relation outside a multinuc was read as a satellite"].append(
                        satellite.id
                    )
            around = [Child(child.whole, False, child.relation) for child in satellites if child.whole]
            # To the annotator, a nucleus with its satellites is the span group above it.
            shown = self.units[unit.parent] if unit.parent and unit.relation == SPAN else unit
            unit.whole = self._join(shown, [Child(unit.core, True, SPAN), *around])

    def _nuclei(self, unit: Unit, children: list[Unit]) -> list[Unit]:
        if unit.kind == SEGMENT:
            return []
        if unit.kind == SPAN:
            nuclei = [child for child in children if child.relation == SPAN]
            if len(nuclei) > 1:
                self.repairs["a span group's several nuclei were kept with no relation"].append(unit.id)
            return nuclei
        names = self._multinuclear_names(Counter(child.relation.lower() for child in children))
        nuclei = [child for child in children if child.relation.lower() in names]
        if len(nuclei) == 1:
            self.repairs["a multinuc with one nucleus was collapsed"].append(unit.id)
        elif len(names) > 1:
            self.repairs["a multinuc's nuclei have different relations; all stay nuclei"].append(unit.id)
        return nuclei

    def _multinuclear_names(self, counts: Counter[str]) -> set[str]:
        """Which names under a multinuc mark nuclei. Where the header leaves it open, a shared name does."""
        certain = {name for name in counts if self._kinds(name) == {MULTINUC} or name == SPAN}
        if any(counts[name] > 1 for name in certain):
            return certain
        possible = {name for name in counts if self._kinds(name) != {SATELLITE}} or set(counts)
        most = max(counts[name] for name in possible)
        return (
            certain
            if most == 1 and len(certain) > 1
            else certain | {name for name in possible if counts[name] == most}
        )

    def _kinds(self, relation: str) -> set[str]:
        return self.declared.get(relation.lower(), set())

    def _join(self, unit: Unit, children: list[Child]) -> Span:
        children.sort()
        for before, after in pairwise(child.span for child in children):
            if before[1] != after[0]:
                raise RstError(
                    f"{unit} covers EDUs {_numbered(before)} and {_numbered(after)} but not "
                    f"{_numbered((before[1], after[0]))}, so no span tree exists; attach only neighbours",
                    unit.line,
                )
        if len(children) > 1:
            self.nodes += binarise(children)
        return children[0].span[0], children[-1].span[1]


def _numbered(span: Span) -> str:
    return str(span[1]) if span[1] - span[0] == 1 else f"{span[0] + 1}-{span[1]}"
