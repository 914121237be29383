"""What is counted in one document. Every score, interval and test is computed from sums of these."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from rstcli.core.dependencies import Heads
from rstcli.core.document import tree_of
from rstcli.core.tree import Tree
from rstcli.scoring.attachment import arcs
from rstcli.scoring.pairing import Pair
from rstcli.scoring.parseval import CRITERIA, PARSEVALS, Match, matches

# Each is also the metric's path in `Scores` and in the JSON output.
METRICS = (
    "segmentation",
    *(f"{parseval}.{criterion}" for parseval in PARSEVALS for criterion in CRITERIA),
    "dependencies.uas",
    "dependencies.las",
    "bias",
)


class Ratio(NamedTuple):
    """A score before its division, so that documents can be summed into a micro average."""

    numerator: int = 0
    denominator: int = 0

    @property
    def value(self) -> float | None:
        return self.numerator / self.denominator if self.denominator else None


Tally = Mapping[str, Ratio]  # by metric; one that is missing is 0/0


def f1(matched: int, predicted: int, gold: int) -> Ratio:
    """As a percentage."""
    return Ratio(200 * matched, predicted + gold)


def total(tallies: Iterable[Tally]) -> Tally:
    sums = dict.fromkeys(METRICS, Ratio())
    for tally in tallies:
        for metric, (numerator, denominator) in tally.items():
            sums[metric] = Ratio(sums[metric].numerator + numerator, sums[metric].denominator + denominator)
    return sums


def count_segmentation(pair: Pair) -> dict[str, Ratio]:
    inner = pair.boundaries[1:-1]
    return {"segmentation": f1(sum(number > 0 for number in inner), len(inner), len(pair.gold.edus) - 1)}


def count_trees(pair: Pair, classes: Mapping[str, str], heads: Heads) -> dict[str, Ratio]:
    """A prediction with no tree misses every gold item."""
    tally = _count_attachments(pair, classes, heads)
    for name, items in PARSEVALS.items():
        ratios = count_matches(matches(pair, items, classes))
        tally |= {f"{name}.{criterion}": ratio for criterion, ratio in ratios.items()}
    if pair.pred.tree is not None:
        tally["bias"] = Ratio(_lean(pair.pred.tree) - _lean(tree_of(pair.gold)), 1)
    return tally


def count_matches(found: Iterable[Match]) -> dict[str, Ratio]:
    """F1 by each of Parseval's criteria."""
    found = list(found)
    predicted = sum(match.pred is not None for match in found)
    gold = sum(match.gold is not None for match in found)
    verdicts = [match.verdicts() for match in found]
    return {name: f1(sum(row[i] for row in verdicts), predicted, gold) for i, name in enumerate(CRITERIA)}


def _count_attachments(pair: Pair, classes: Mapping[str, str], heads: Heads) -> dict[str, Ratio]:
    gold = arcs(tree_of(pair.gold), range(len(pair.gold.edus) + 1), classes, heads)
    pred = arcs(pair.pred.tree, pair.boundaries, classes, heads) if pair.pred.tree else {}
    return {
        "dependencies.uas": f1(len(pred.keys() & gold.keys()), len(pred), len(gold)),
        "dependencies.las": f1(len(pred.items() & gold.items()), len(pred), len(gold)),
    }


def _lean(tree: Tree) -> int:
    """How much deeper the last EDU lies than the first."""
    return sum((node.end == tree.size) - (node.start == 0) for node in tree.nodes if not node.artificial)
