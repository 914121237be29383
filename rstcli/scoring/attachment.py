"""Attachment scores: the trees as dependencies between EDUs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from rstcli.core.dependencies import Heads, to_dependencies
from rstcli.core.tree import Span, Tree, flatten_chains

Arc = tuple[Span, Span | None]  # an EDU and its head, which a root lacks


def arcs(tree: Tree, boundaries: Sequence[int], classes: Mapping[str, str], heads: Heads) -> dict[Arc, str]:
    """Each EDU's arc and its label, with EDUs named by their `boundaries`.

    Some formats tell the nuclei A B C from A (B C) and some do not, so every such chain counts as flat. The
    classes come first, or a tree would differ from its own copy written with `--relations coarse`.
    """
    nodes = (
        replace(node, relation=classes.get(node.relation, node.relation), added=False) for node in tree.nodes
    )
    labelled: dict[Arc, str] = {}
    for edu, dependency in enumerate(to_dependencies(flatten_chains(Tree(nodes)), heads)):
        span, head = (boundaries[edu], boundaries[edu + 1]), dependency.head
        if head is None:
            labelled[span, None] = "root"
        else:
            labelled[span, (boundaries[head], boundaries[head + 1])] = dependency.relation
    return labelled
