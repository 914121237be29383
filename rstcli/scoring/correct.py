"""Which predicted nodes are right: the event whose chance a node's confidence states."""

from rstcli.core.document import Document, tree_of
from rstcli.core.errors import RstError, located
from rstcli.scoring.labels import choose_labels, names_in
from rstcli.scoring.pairing import make_pair
from rstcli.scoring.parseval import CRITERIA, matches, node_items


def correct_nodes(pred: Document, gold: Document) -> list[bool]:
    """For each of `pred.tree.nodes`, whether its span, nuclearity and coarse relation are all in `gold`."""
    with located(gold.id):
        nodes, pair = tree_of(pred).nodes, make_pair(gold.id, pred, gold)
        if pair.gold.tree is None:
            raise RstError("the gold document has no tree; give annotated trees as gold")
    labels = choose_labels([names_in([pred]), names_in([gold])], "coarse")
    right = {
        match.pred.span
        for match in matches(pair, node_items, labels.classes)
        if match.pred and match.verdicts()[CRITERIA.index("full")]
    }
    return [node.span in right for node in nodes]
