"""Scores of predicted documents against gold ones."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from statistics import stdev
from typing import Any

from rstcli import __version__
from rstcli.core.dependencies import Heads
from rstcli.core.document import Document
from rstcli.core.errors import located, warn
from rstcli.core.markers import binarised
from rstcli.core.nary import Binarisation
from rstcli.core.options import check_choice
from rstcli.core.relations import Scheme
from rstcli.scoring import bootstrap
from rstcli.scoring.bootstrap import Interval, PairedTest
from rstcli.scoring.counts import (
    EDGE_CRITERIA,
    KAPPA,
    Tally,
    Values,
    count_attachments,
    count_segmentation,
    count_trees,
    values_of,
)
from rstcli.scoring.labels import Labels, choose_labels, names_in
from rstcli.scoring.pairing import Pair, Side, pair_up
from rstcli.scoring.parseval import CRITERIA
from rstcli.scoring.signals import count_signals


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
class Boundaries:
    """Segmentation by two other measures."""

    disrpt: float | None  # F1 as the DISRPT shared task counts it, with each document's start
    kappa: float | None  # Cohen's, over the gaps between tokens; 1 at best, and 0 by chance


@dataclass(frozen=True, slots=True)
class Markers:
    """F1 of the words of discourse markers, alone and with the class of the relation that they signal."""

    words: float | None = None
    relation: float | None = None


@dataclass(frozen=True, slots=True)
class Edges:
    """F1 of the secondary edges whose two ends are right, and with them direction, relation, or both."""

    span: float | None = None
    direction: float | None = None
    relation: float | None = None
    full: float | None = None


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
    boundaries: Boundaries = Boundaries(None, None)
    markers: Markers = Markers()
    secondary_edges: Edges = Edges()
    # Only on request, and by names such as "parseval.full":
    intervals: Mapping[str, Interval | None] = field(default_factory=dict, hash=False, repr=False)
    tests: Mapping[str, PairedTest] = field(default_factory=dict, hash=False, repr=False)
    spread: Mapping[str, float | None] = field(default_factory=dict, hash=False, repr=False)  # of runs

    def to_dict(self) -> dict[str, Any]:
        """The scores as `rst eval --json` writes them."""
        found = asdict(self)
        extras = {key: found.pop(key) for key in ("intervals", "tests", "spread")}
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
    binarise: Binarisation = "left-first",
    common: bool = False,
    intervals: bool = False,
    against: Iterable[Document] | None = None,
    reruns: Iterable[Iterable[Document]] = (),
) -> Scores:
    """Score predictions against gold analyses of the same texts, paired by id.

    An unpaired document is an `RstError`, unless `common` asks to leave such documents out. `against` is
    another system's predictions, for the paired tests. With `reruns`, further runs of the system that made
    `pred`, the scores are the mean of all runs.
    """
    check_choice("relations", relations, Scheme)
    check_choice("heads", heads, Heads)
    check_choice("binarise", binarise, Binarisation)
    runs = [Side("pred", list(pred)), *(Side(f"rerun {n}", list(run)) for n, run in enumerate(reruns, 1))]
    sides = runs if against is None else [*runs, Side("against", list(against))]
    systems = evaluate_systems(pair_up(sides, Side("gold", list(gold)), common), relations, heads, binarise)
    scores = mean_scores(systems[: len(runs)])
    if not intervals and against is None:
        return scores
    tallies = [system.tallies for system in systems]
    samples = bootstrap.resample(tallies)
    tests = {} if against is None else bootstrap.paired_tests(tallies, samples, len(runs))[0]
    ranges = bootstrap.intervals(bootstrap.mean(samples[: len(runs)]), scores.documents)
    return replace(scores, intervals=ranges, tests=tests)


def evaluate_systems(
    systems: Sequence[Sequence[Pair]], relations: Scheme, heads: Heads, binarise: Binarisation = "left-first"
) -> list[Evaluation]:
    """Count each system's pairs under the same rules."""
    names = [names_in(pair.pred for pair in pairs) for pairs in systems]
    labels = choose_labels([*names, names_in(pair.gold for pair in systems[0])], relations)
    _warn_of_poorer_gold(systems[0])
    return [_evaluate(pairs, labels, heads, binarise, labels.alike(i, -1)) for i, pairs in enumerate(systems)]


def _has_arcs(document: Document) -> bool:
    return bool(document.tree or document.dependencies)


def _warn_of_poorer_gold(pairs: Sequence[Pair]) -> None:
    has_trees, has_arcs = any(pair.gold.tree for pair in pairs), any(_has_arcs(pair.gold) for pair in pairs)
    for pair in pairs:
        if has_arcs and not _has_arcs(pair.gold):
            warn(f"{pair.id}: the gold document has no tree, so it counts only for segmentation")
        elif has_trees and not pair.gold.tree:
            warn(f"{pair.id}: the gold document has no span tree, so it does not count for Parseval")


def _evaluate(
    pairs: Sequence[Pair], labels: Labels, heads: Heads, binarise: Binarisation, has_fine: bool
) -> Evaluation:
    if binarise != "left-first":  # which is how trees are read
        pairs = [
            replace(p, pred=binarised(p.pred, binarise), gold=binarised(p.gold, binarise)) for p in pairs
        ]
    has_trees, has_arcs = any(pair.pred.tree for pair in pairs), any(_has_arcs(pair.pred) for pair in pairs)
    tallies = []
    for pair, tally in zip(pairs, count_signals(pairs, labels.classes), strict=True):
        tally |= count_segmentation(pair)
        with located(pair.id):
            if has_trees and pair.gold.tree and not pair.pred.tree:
                warn("the prediction has no tree, so all its gold nodes count as missed")
            elif has_arcs and _has_arcs(pair.gold) and not _has_arcs(pair.pred):
                warn("the prediction has no dependencies, so all its gold arcs count as missed")
            tally |= count_trees(pair, labels.classes) if has_trees else {}
            tally |= count_attachments(pair, labels.classes, heads) if has_arcs else {}
        tallies.append({k: v for k, v in tally.items() if has_fine or not k.endswith(".full_fine")})
    signature = _signature(pairs, labels.scheme, heads, binarise)
    return Evaluation(pairs, tallies, labels, signature, has_trees, has_fine)


def _signature(pairs: Sequence[Pair], scheme: Scheme, heads: Heads, binarise: Binarisation) -> str:
    same_edus = all(list(pair.boundaries) == list(range(len(pair.gold.edus) + 1)) for pair in pairs)
    rules = {
        "edus": "same" if same_edus else "differ",
        "relations": scheme,
        "average": "micro",
        "binarise": binarise,
        "heads": heads,
        "chains": "flat",
        "version": __version__,
    }
    return "|".join(f"{key}:{value}" for key, value in rules.items())


def mean_scores(runs: Sequence[Evaluation]) -> Scores:
    """The mean of a system's runs, with their sample standard deviation if there are several."""
    if len(runs) == 1:
        return runs[0].scores()
    means, own = values_of(*(run.tallies for run in runs)), [values_of(run.tallies) for run in runs]
    spread = {
        metric: None if mean is None else stdev(run[metric] or 0 for run in own)
        for metric, mean in means.items()
    }
    signature = next((run for run in runs if "edus:differ" in run.signature), runs[0]).signature
    return replace(_scores(means, len(runs[0].pairs), signature), spread=spread)


def scores_of(tallies: Sequence[Tally], signature: str) -> Scores:
    return _scores(values_of(tallies), len(tallies), signature)


def _scores(values: Values, documents: int, signature: str) -> Scores:
    return Scores(
        documents=documents,
        signature=signature,
        segmentation=values["segmentation"],
        parseval=Parseval(*(values[f"parseval.{criterion}"] for criterion in CRITERIA)),
        rst_parseval=Parseval(*(values[f"rst_parseval.{criterion}"] for criterion in CRITERIA)),
        dependencies=Attachment(values["dependencies.uas"], values["dependencies.las"]),
        bias=values["bias"],
        boundaries=Boundaries(values["boundaries.disrpt"], values[KAPPA]),
        markers=Markers(values["markers.words"], values["markers.relation"]),
        secondary_edges=Edges(*(values[f"secondary_edges.{criterion}"] for criterion in EDGE_CRITERIA)),
    )


def nested(by_metric: Mapping[str, Any]) -> dict[str, Any]:
    """Laid out like the scores: `parseval.full` becomes `["parseval"]["full"]`."""
    nested: dict[str, Any] = {}
    for metric, value in by_metric.items():
        group, _, name = metric.rpartition(".")
        (nested.setdefault(group, {}) if group else nested)[name] = value
    return nested
