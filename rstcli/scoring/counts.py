"""What is counted in one document. Every score, interval and test is computed from sums of these."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from rstcli.core.dependencies import Heads
from rstcli.core.tokens import tokens_of
from rstcli.core.tree import Tree
from rstcli.scoring.attachment import arcs
from rstcli.scoring.pairing import Pair
from rstcli.scoring.parseval import CRITERIA, PARSEVALS, Match, matches

EDGE_CRITERIA = ("span", "direction", "relation", "full")
# Each is also the metric's path in `Scores` and in the JSON output.
METRICS = (
    "segmentation",
    *(f"{parseval}.{criterion}" for parseval in PARSEVALS for criterion in CRITERIA),
    "dependencies.uas",
    "dependencies.las",
    "bias",
    "boundaries.disrpt",
    "markers.words",
    "markers.relation",
    *(f"secondary_edges.{criterion}" for criterion in EDGE_CRITERIA),
)
# The shares of the gaps between tokens at which each side has a boundary.
_RATES = ("predicted rate", "gold rate")
COUNTED = (*METRICS, *_RATES)
KAPPA = "boundaries.kappa"  # no ratio of sums, but a function of three


class Ratio(NamedTuple):
    """A score before its division, so that documents can be summed into a micro average."""

    numerator: int = 0
    denominator: int = 0

    @property
    def value(self) -> float | None:
        return self.numerator / self.denominator if self.denominator else None


Tally = Mapping[str, Ratio]  # by metric; one that is missing is 0/0
Values = dict[str, float | None]  # by metric


def f1(matched: int, predicted: int, gold: int) -> Ratio:
    """As a percentage."""
    return Ratio(200 * matched, predicted + gold)


def total(tallies: Iterable[Tally]) -> Tally:
    sums = dict.fromkeys(COUNTED, Ratio())
    for tally in tallies:
        for metric, (numerator, denominator) in tally.items():
            sums[metric] = Ratio(sums[metric].numerator + numerator, sums[metric].denominator + denominator)
    return sums


def values_of(*runs: Sequence[Tally]) -> Values:
    """Each metric over a run's documents; for several runs, the mean of these."""
    own = list(map(_values, runs))
    by_metric = {metric: [value for run in own if (value := run[metric]) is not None] for metric in own[0]}
    return {metric: fmean(found) if len(found) == len(own) else None for metric, found in by_metric.items()}


def _values(tallies: Sequence[Tally]) -> Values:
    values = {metric: ratio.value for metric, ratio in total(tallies).items()}
    try:
        agreement = None if values["segmentation"] is None else kappa(values)
    except ZeroDivisionError:  # both sides cut at every gap
        agreement = None
    return {metric: values[metric] for metric in METRICS} | {KAPPA: agreement}


def kappa(values: Mapping[str, Any]) -> Any:
    """Cohen's kappa of the gaps between tokens, from floats or from arrays of them.

    For two classes it equals F1 corrected by the F1 that boundaries placed at random would get.
    """
    predicted, gold = (values[rate] for rate in _RATES)
    chance = 2 * predicted * gold / (predicted + gold)
    return (values["segmentation"] / 100 - chance) / (1 - chance)


def count_segmentation(pair: Pair) -> dict[str, Ratio]:
    inner = pair.boundaries[1:-1]
    matched, predicted, gold = sum(number > 0 for number in inner), len(inner), len(pair.gold.edus) - 1
    tokens = pair.gold.tokens or pair.pred.tokens or tokens_of(pair.gold)
    gaps = max(len(tokens) - 1, predicted + gold - matched)  # a boundary may lie inside a token
    return {
        "segmentation": f1(matched, predicted, gold),
        "boundaries.disrpt": f1(matched + 1, predicted + 1, gold + 1),  # the first token counts there
        **dict(zip(_RATES, (Ratio(predicted, gaps), Ratio(gold, gaps)), strict=True)),
    }


def count_trees(pair: Pair, classes: Mapping[str, str]) -> dict[str, Ratio]:
    """A prediction with no tree misses every gold item."""
    tally: dict[str, Ratio] = {}
    for name, items in PARSEVALS.items():
        ratios = count_matches(matches(pair, items, classes))
        tally |= {f"{name}.{criterion}": ratio for criterion, ratio in ratios.items()}
    if pair.pred.tree and pair.gold.tree:
        tally["bias"] = Ratio(_lean(pair.pred.tree) - _lean(pair.gold.tree), 1)
    return tally


def count_matches(found: Iterable[Match]) -> dict[str, Ratio]:
    """F1 by each of Parseval's criteria."""
    found = list(found)
    predicted = sum(match.pred is not None for match in found)
    gold = sum(match.gold is not None for match in found)
    verdicts = [match.verdicts() for match in found]
    return {name: f1(sum(row[i] for row in verdicts), predicted, gold) for i, name in enumerate(CRITERIA)}


def count_attachments(pair: Pair, classes: Mapping[str, str], heads: Heads) -> dict[str, Ratio]:
    gold = arcs(pair.gold, range(len(pair.gold.edus) + 1), classes, heads)
    pred = arcs(pair.pred, pair.boundaries, classes, heads) if gold else {}
    return {
        "dependencies.uas": f1(len(pred.keys() & gold.keys()), len(pred), len(gold)),
        "dependencies.las": f1(len(pred.items() & gold.items()), len(pred), len(gold)),
    }


def _lean(tree: Tree) -> int:
    """How much deeper the last EDU lies than the first."""
    return sum((node.end == tree.size) - (node.start == 0) for node in tree.nodes if not node.artificial)
