"""Trees as annotators draw them, with any number of children to a node, and their binary form."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from rstcli.core.tree import Node, Span, Tree

SPAN = "span"  # what files call the relation of a nucleus that has satellites
UNATTACHED = "unattached"  # the relation of the artificial nodes that join several roots


class Child(NamedTuple):
    span: Span
    nucleus: bool
    relation: str


@dataclass(frozen=True, slots=True)
class Branch:
    """Two or more nuclei, or one nucleus and its satellites, in text order."""

    children: tuple[Child, ...]
    artificial: bool = False  # the children are the document's several roots

    @property
    def span(self) -> Span:
        return self.children[0].span[0], self.children[-1].span[1]

    @property
    def multinuclear(self) -> bool:
        return self.children[0].nucleus and self.children[1].nucleus

    @property
    def nucleus(self) -> Child:
        """The first nucleus, on which the other children depend."""
        return next(child for child in self.children if child.nucleus)


def binarise(children: Sequence[Child], *, top: bool = False) -> list[Node]:
    """The nodes that join adjacent children, whose nuclei have no satellite between them.

    Nuclei branch to the right, each cut taking the relation of the nucleus after it. Satellites then attach
    nearest first, the left side before the right. At the `top` of a tree, unattached nuclei are its roots.
    """
    nuclei = [child for child in children if child.nucleus]
    start, end = nuclei[0].span[0], nuclei[-1].span[1]
    artificial = top and all(child.nucleus and child.relation == UNATTACHED for child in children)
    nodes = [
        Node(before.span[0], after.span[0], end, "NN", after.relation, before.span[0] > start, artificial)
        for before, after in pairwise(nuclei)
    ]
    whole = children[0].span[0], children[-1].span[1]
    for (first, last), _, relation in reversed(children):
        if last == start:
            nodes.append(Node(first, start, end, "SN", relation, added=(first, end) != whole))
            start = first
    for (first, last), _, relation in children:
        if first == end:
            nodes.append(Node(start, end, last, "NS", relation, added=(start, last) != whole))
            end = last
    return nodes


def join_roots(spans: Sequence[Span]) -> list[Node]:
    """The artificial nodes that make one tree of several."""
    return binarise([Child(span, True, UNATTACHED) for span in spans], top=True)


def roots(tree: Tree) -> list[Span]:
    """The spans of the real trees below the artificial nodes: for most documents, only the whole."""
    joined = {node.span: node for node in tree.nodes if node.artificial}
    found, pending = [], [(0, tree.size)]
    while pending:
        if node := joined.get(span := pending.pop()):
            pending += node.right, node.left
        else:
            found.append(span)
    return found


def branches(tree: Tree) -> list[Branch]:
    """The tree with binarising undone, in preorder."""
    nodes, tops = tree.by_span(), roots(tree)
    found = [Branch(tuple(Child(span, True, UNATTACHED) for span in tops), True)] if len(tops) > 1 else []
    pending = tops[::-1]
    while pending:
        if node := nodes.get(pending.pop()):
            children = _nuclei(node, nodes) if node.nuclearity == "NN" else _with_satellites(node, nodes)
            found.append(Branch(tuple(children)))
            pending += [child.span for child in reversed(children)]
    return found


def _nuclei(node: Node, nodes: dict[Span, Node]) -> list[Child]:
    children = [Child(node.left, True, node.relation)]
    while (rest := nodes.get(node.right)) and rest.added and rest.nuclearity == "NN":
        children.append(Child(rest.left, True, node.relation))
        node = rest
    return [*children, Child(node.right, True, node.relation)]


def _with_satellites(node: Node, nodes: dict[Span, Node]) -> list[Child]:
    children = []
    while True:
        nucleus, satellite = (node.left, node.right) if node.nuclearity == "NS" else (node.right, node.left)
        children.append(Child(satellite, False, node.relation))
        inner = nodes.get(nucleus)
        # Binarising never attaches a right satellite before a left one.
        if not (inner and inner.added and inner.nuclearity in ("SN", node.nuclearity)):
            return sorted([*children, Child(nucleus, True, SPAN)])
        node = inner
