"""Small documents written in a line, and random ones, for the tests of scoring and of the tree's uses."""

import re
from dataclasses import replace

from hypothesis import strategies as st

from rstcli.core.document import join_edus
from rstcli.core.tree import Node, Tree

RELATIONS = {
    "NN": ["joint-list", "joint-sequence", "same-unit"],
    "NS": ["causal-cause", "causal-result", "purpose-attribute"],
    "SN": ["causal-cause", "attribution-positive"],
}

# The worked example of docs/evaluation.md.
GOLD = "(NS:elaboration (SN:attribution [a] [b]) (NS:cause [c] (NN:contrast [d] [e])))"
PRED = "(NS:evaluation (NS:background (SN:attribution [a] [b]) [c]) (NS:contrast [d] [e]))"


def sketch(notation, id="doc", **fields):
    """From `(NS:cause [It fell] [as it rained.])`. `+` after a label marks it added, and `!` artificial."""
    texts, nodes, stack = [], [], []
    for label, text, close in re.findall(r"\((\S+)|\[(.*?)\]|(\))", notation, re.DOTALL):
        if label:
            stack.append(label)
        elif close:
            (_, end), (start, cut), label = stack.pop(), stack.pop(), stack.pop()
            nuclearity, relation = label.rstrip("+!").split(":")
            nodes.append(Node(start, cut, end, nuclearity, relation, "+" in label, "!" in label))
            stack.append((start, end))
        else:
            stack.append((len(texts), len(texts) + 1))
            texts.append(text)
    return replace(join_edus(texts), id=id, tree=Tree(nodes), **fields)


def chain(size, nuclearity="NN", relation="joint-list", id="chain"):
    """Branches to the right all the way."""
    nodes = (
        Node(i, i + 1, size, nuclearity, relation, added=nuclearity == "NN" and i > 0)
        for i in range(size - 1)
    )
    return replace(join_edus([f"item {i}" for i in range(size)]), id=id, tree=Tree(nodes))


@st.composite
def trees(draw, size):
    nodes, spans = [], [(0, size)]
    while spans:
        start, end = spans.pop()
        if end - start > 1:
            cut = draw(st.integers(start + 1, end - 1))
            nuclearity = draw(st.sampled_from(list(RELATIONS)))
            nodes.append(Node(start, cut, end, nuclearity, draw(st.sampled_from(RELATIONS[nuclearity]))))
            spans += (start, cut), (cut, end)
    return Tree(nodes)


@st.composite
def analyses(draw, words=30):
    """Some EDUs and some tree, always over the same text."""
    cuts = [0, *sorted(draw(st.sets(st.integers(1, words - 1), min_size=1, max_size=14))), words]
    texts = [" ".join(f"w{i}" for i in range(cuts[k], cuts[k + 1])) for k in range(len(cuts) - 1)]
    return replace(join_edus(texts), id="doc", tree=draw(trees(len(texts))))
