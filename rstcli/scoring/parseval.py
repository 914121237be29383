"""The items that the two Parsevals count, and how predicted ones meet gold ones."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from rstcli.core.relations import normal_name
from rstcli.core.tree import Span, Tree
from rstcli.scoring.pairing import Pair

CRITERIA = ("span", "nuclearity", "relation", "full", "full_fine")


class Item(NamedTuple):
    span: Span  # in its own tree's EDUs
    nuclearity: str
    relation: str  # the class
    fine: str


class Match(NamedTuple):
    """The items that the two trees have over one stretch of text. At most one is None."""

    pred: Item | None
    gold: Item | None

    def verdicts(self) -> tuple[bool, ...]:
        """Whether each of `CRITERIA` is met."""
        pred, gold = self
        if pred is None or gold is None:
            return (False,) * len(CRITERIA)
        nuclearity, relation = pred.nuclearity == gold.nuclearity, pred.relation == gold.relation
        return True, nuclearity, relation, nuclearity and relation, nuclearity and pred.fine == gold.fine


Items = Callable[[Tree, Mapping[str, str]], Iterator[Item]]


def node_items(tree: Tree, classes: Mapping[str, str]) -> Iterator[Item]:
    """Original Parseval: the inner nodes, with the root and without the leaves."""
    for node in tree.nodes:
        if not node.artificial:
            yield Item(node.span, node.nuclearity, classes[node.relation], normal_name(node.relation))


def child_items(tree: Tree, classes: Mapping[str, str]) -> Iterator[Item]:
    """RST-Parseval: each node's two children, so with the leaves and without the root."""
    for node in tree.nodes:
        if node.artificial:
            continue
        for span, role in zip((node.left, node.right), node.nuclearity, strict=True):
            if role == "N" and node.nuclearity != "NN":
                yield Item(span, role, "span", "span")
            else:
                yield Item(span, role, classes[node.relation], normal_name(node.relation))


PARSEVALS: dict[str, Items] = {"parseval": node_items, "rst_parseval": child_items}


def matches(pair: Pair, items: Items, classes: Mapping[str, str]) -> Iterator[Match]:
    """Every predicted item in its tree's order, and then the gold items that were missed."""
    if pair.gold.tree is None:
        return
    gold = {item.span: item for item in items(pair.gold.tree, classes)}
    for item in items(pair.pred.tree or Tree(), classes):
        start, end = item.span
        yield Match(item, gold.pop((pair.boundaries[start], pair.boundaries[end]), None))
    for item in gold.values():
        yield Match(None, item)
