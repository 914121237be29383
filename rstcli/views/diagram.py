"""What the picture and the page both draw: a tree's spans, each with the role that it has in its parent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from rstcli.core.document import Document, tree_of
from rstcli.core.nary import branches
from rstcli.core.tree import Span, Tree
from rstcli.views.direction import right_to_left
from rstcli.views.markers import Run, runs_of
from rstcli.views.printable import one_line
from rstcli.views.wording import edge_name, is_doubtful, percent, span_name

Difference = Literal["span", "nuclearity", "relation"]


@dataclass(frozen=True, slots=True)
class DiscourseUnit:
    """An EDU or a span. Its relation is a satellite's to its nucleus, or the one that nuclei share."""

    span: Span  # in its own document's EDUs
    extent: Span  # on an axis that two analyses of one text can share
    name: str
    head: int  # the EDU that is reached by following first nuclei down
    children: tuple[Span, ...]  # their extents
    satellite: bool
    relation: str
    cut: int  # of the node that has this relation; 0 without one
    confidence: str
    doubtful: bool
    artificial: bool
    differences: tuple[Difference, ...] = ()  # from the other analysis, of the node over `children`


@dataclass(frozen=True, slots=True)
class Edge:
    """A secondary edge between two extents."""

    source: Span
    target: Span
    extent: Span  # both, and all that lies between them
    relation: str
    name: str


@dataclass(frozen=True, slots=True)
class Text:
    """The words of an EDU."""

    runs: Sequence[Run]
    right_to_left: bool
    paragraph: int | None


@dataclass(frozen=True, slots=True)
class Diagram:
    """A tree ready to draw. Its strings are `one_line`, and so suit XML and HTML once escaped."""

    title: str
    units: Mapping[Span, DiscourseUnit]  # by extent, in preorder
    texts: Sequence[Text]
    edges: Sequence[Edge]

    @property
    def root(self) -> DiscourseUnit:
        return next(iter(self.units.values()))

    def children(self, unit: DiscourseUnit) -> list[DiscourseUnit]:
        return [self.units[extent] for extent in unit.children]


def diagram_of(
    document: Document, title: str = "", axis: Sequence[int] | None = None, widest: int | None = None
) -> Diagram:
    """`axis` gives the position of each EDU boundary. No span gets more than `widest` children."""
    tree = _narrowed(tree_of(document), widest or len(document.edus))
    positions = axis or range(tree.size + 1)
    confidence = {node.cut: node.confidence for node in tree.nodes}
    by_span = {branch.span: branch for branch in branches(tree)}
    heads: dict[Span, int] = {}
    for span, branch in reversed(by_span.items()):
        heads[span] = heads.get(branch.nucleus.span, branch.nucleus.span[0])

    def extent(span: Span) -> Span:
        return positions[span[0]], positions[span[1]]

    def unit(span: Span, satellite: bool = False, relation: str = "", cut: int = 0) -> DiscourseUnit:
        branch = by_span.get(span)
        return DiscourseUnit(
            span=span,
            extent=extent(span),
            name=span_name(span),
            head=heads.get(span, span[0]),
            children=tuple(extent(child.span) for child in branch.children) if branch else (),
            satellite=satellite,
            relation=one_line(relation),
            cut=cut,
            confidence=percent(confidence.get(cut)),
            doubtful=is_doubtful(confidence.get(cut)),
            artificial=bool(branch and branch.artificial),
        )

    units = [unit((0, tree.size))]
    for branch in by_span.values():
        first_nucleus = branch.nucleus.span
        for span, nucleus, relation in branch.children:
            if nucleus and not branch.multinuclear:
                units.append(unit(span))
            else:  # the node that attaches this child has its cut on the side towards the first nucleus
                cut = span[1] if span <= first_nucleus else span[0]
                units.append(unit(span, not nucleus, relation, cut))
    units.sort(key=lambda unit: (unit.span[0], -unit.span[1]))
    paragraphs = [edu.paragraph for edu in document.edus]
    texts = list(map(Text, runs_of(document), right_to_left(document.edus), paragraphs))
    edges = []
    for edge in document.secondary_edges:
        source, target = extent(edge.source), extent(edge.target)
        whole = min(source + target), max(source + target)
        edges.append(Edge(source, target, whole, one_line(edge.relation), edge_name(edge)))
    return Diagram(title, {unit.extent: unit for unit in units}, texts, edges)


def _narrowed(tree: Tree, widest: int) -> Tree:
    """Keep an added node apart from its parent where merging would pass `widest` or mix two relations."""
    nodes = tree.by_span()
    merged: dict[Span, int] = {}  # the number of children that an added node hands up
    for node in tree.bottom_up():
        inner = nodes.get(node.left if node.nuclearity == "NS" else node.right)
        count = 1 + merged.get(inner.span, 1) if inner else 2
        mixed = inner and node.nuclearity == "NN" and inner.relation != node.relation
        if inner and inner.added and (count > widest or mixed):
            nodes[inner.span], count = replace(inner, added=False), 2
        if node.added:
            merged[node.span] = count
    return Tree(nodes.values())
