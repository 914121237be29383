"""Attachment scores: the analyses as dependencies between EDUs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from rstcli.core.dependencies import Dependency, Heads, to_dependencies
from rstcli.core.document import Document, dependencies_of
from rstcli.core.tree import Span, Tree, flatten_chains

Arc = tuple[Span, Span | None]  # an EDU and its head, which a root lacks


def arcs(
    document: Document, boundaries: Sequence[int], classes: Mapping[str, str], heads: Heads
) -> dict[Arc, str]:
    """Each EDU's arc and its label, with EDUs named by their `boundaries`. EDUs alone have no arcs."""
    labelled: dict[Arc, str] = {}
    for edu, (head, relation, *_) in enumerate(_by_class(document, classes, heads)):
        span = boundaries[edu], boundaries[edu + 1]
        if head is None:
            labelled[span, None] = "root"
        else:
            labelled[span, (boundaries[head], boundaries[head + 1])] = relation
    return labelled


def _by_class(document: Document, classes: Mapping[str, str], heads: Heads) -> list[Dependency]:
    """Some formats tell the nuclei A B C from A (B C) and some do not, so in a tree every such chain is flat.

    The classes come first, or a tree would differ from its own copy written with `--relations coarse`.
    """
    if document.tree is None:
        given = dependencies_of(document, heads) if document.dependencies else ()
        return [arc._replace(relation=classes.get(arc.relation, arc.relation)) for arc in given]
    nodes = (
        replace(node, relation=classes.get(node.relation, node.relation), added=False)
        for node in document.tree.nodes
    )
    return to_dependencies(flatten_chains(Tree(nodes)), heads)
