"""Scores of predicted documents against gold ones."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from rstcli import __version__
from rstcli.core.dependencies import Heads
from rstcli.core.document import Document
from rstcli.core.errors import warn
from rstcli.core.options import check_choice
from rstcli.core.relations import Scheme
from rstcli.scoring import bootstrap
from rstcli.scoring.bootstrap import Interval, PairedTest
from rstcli.scoring.counts import Tally, count_segmentation, count_trees, total
from rstcli.scoring.labels import Labels, choose_labels, names_in
from rstcli.scoring.pairing import Pair, Side, pair_up
from rstcli.scoring.parseval import CRITERIA


@dataclass(frozen=True, slots=True)
class Parseval:
    """F1 of the items whose span is right, and with it their nuclearity, their relation, or both."""

    span: float | None
    nuclearity: float | None
    relation: float | None
    full: float | None
    full_fine: float | None  # `full` with relation names as written


@dataclass(frozen=True, slots=True)
class Attachment:
    uas: float | None
    las: float | None


@dataclass(frozen=True, slots=True)
class Scores:
    """Micro-averaged percentages, each None where there is nothing to count."""

    documents: int
    signature: str  # the rules in force; scores with different signatures are not comparable
    segmentation: float | None
    parseval: Parseval  # original Parseval: inner nodes, the root among them
    rst_parseval: Parseval  # RST-Parseval: every node but the root, EDUs among them
    dependencies: Attachment
    bias: float | None  # in tree levels; positive if predictions branch to the right more than gold
    # Only on request, and by names such as "parseval.full":
    intervals: Mapping[str, Interval | None] = field(default_factory=dict, hash=False, repr=False)
    tests: Mapping[str, PairedTest] = field(default_factory=dict, hash=False, repr=False)

    def to_dict(self) -> dict[str, Any]:
        """The scores as `rst eval --json` writes them."""
        found = asdict(self)
        extras = {key: found.pop(key) for key in ("intervals", "tests")}
        return found | {key: nested(by_metric) for key, by_metric in extras.items() if by_metric}


@dataclass(frozen=True, slots=True)
class Evaluation:
    """One system's documents, each with its counts."""

    pairs: Sequence[Pair]
    tallies: Sequence[Tally]
    labels: Labels
    signature: str
    has_trees: bool
    has_fine: bool  # whether its names and gold's can be compared as written

    def scores(self) -> Scores:
        return scores_of(self.tallies, self.signature)


def evaluate(
    pred: Iterable[Document],
    gold: Iterable[Document],
    *,
    relations: Scheme = "coarse",
    heads: Heads = "li",
    common: bool = False,
    intervals: bool = False,
    against: Iterable[Document] | None = None,
) -> Scores:
    """Score predictions against gold trees of the same texts, paired by id.

    An unpaired document is an `RstError`, unless `common` asks to leave such documents out. `against` is
    another system's predictions, for the paired tests.
    """
    check_choice("relations", relations, Scheme)
    check_choice("heads", heads, Heads)
    sides = [Side("pred", list(pred)), *([] if against is None else [Side("against", list(against))])]
    systems = evaluate_systems(pair_up(sides, Side("gold", list(gold)), common), relations, heads)
    scores = systems[0].scores()
    if not intervals and against is None:
        return scores
    tallies = [system.tallies for system in systems]
    samples = bootstrap.resample(tallies)
    tests = {} if against is None else bootstrap.paired_tests(tallies, samples)[0]
    return replace(scores, intervals=bootstrap.intervals(samples[0], scores.documents), tests=tests)


def evaluate_systems(systems: Sequence[Sequence[Pair]], relations: Scheme, heads: Heads) -> list[Evaluation]:
    """Count each system's pairs under the same rules."""
    names = [names_in(pair.pred for pair in pairs) for pairs in systems]
    labels = choose_labels([*names, names_in(pair.gold for pair in systems[0])], relations)
    return [_evaluate(pairs, labels, heads, labels.alike(i, -1)) for i, pairs in enumerate(systems)]


def _evaluate(pairs: Sequence[Pair], labels: Labels, heads: Heads, has_fine: bool) -> Evaluation:
    treeless = [pair.id for pair in pairs if pair.pred.tree is None]
    has_trees = len(treeless) < len(pairs)
    if has_trees:
        for id in treeless:
            warn(f"{id}: the prediction has no tree, so all its gold nodes count as missed")
    tallies = [
        count_segmentation(pair) | (count_trees(pair, labels.classes, heads) if has_trees else {})
        for pair in pairs
    ]
    if not has_fine:
        tallies = [{k: v for k, v in tally.items() if not k.endswith(".full_fine")} for tally in tallies]
    return Evaluation(pairs, tallies, labels, _signature(pairs, labels.scheme, heads), has_trees, has_fine)


def _signature(pairs: Sequence[Pair], scheme: Scheme, heads: Heads) -> str:
    same_edus = all(list(pair.boundaries) == list(range(len(pair.gold.edus) + 1)) for pair in pairs)
    rules = {
        "edus": "same" if same_edus else "differ",
        "relations": scheme,
        "average": "micro",
        "binarise": "right",
        "heads": heads,
        "chains": "flat",
        "version": __version__,
    }
    return "|".join(f"{key}:{value}" for key, value in rules.items())


def scores_of(tallies: Sequence[Tally], signature: str) -> Scores:
    values = {metric: ratio.value for metric, ratio in total(tallies).items()}
    return Scores(
        documents=len(tallies),
        signature=signature,
        segmentation=values["segmentation"],
        parseval=Parseval(*(values[f"parseval.{criterion}"] for criterion in CRITERIA)),
        rst_parseval=Parseval(*(values[f"rst_parseval.{criterion}"] for criterion in CRITERIA)),
        dependencies=Attachment(values["dependencies.uas"], values["dependencies.las"]),
        bias=values["bias"],
    )


def nested(by_metric: Mapping[str, Any]) -> dict[str, Any]:
    """Laid out like the scores: `parseval.full` becomes `["parseval"]["full"]`."""
    nested: dict[str, Any] = {}
    for metric, value in by_metric.items():
        group, _, name = metric.rpartition(".")
        (nested.setdefault(group, {}) if group else nested)[name] = value
    return nested
