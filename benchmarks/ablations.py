"""Test the two papers' claims with their own networks and layer sizes, on GUM dev with gold EDUs.

    python benchmarks/ablations.py --gum GUM --out DIR [EXPERIMENT ...]

The experiments, which by default are all run:

    label-loss   top-down with the margin loss and with cross-entropy for labels
    granularity  top-down as d2e, d2s2e and d2p2s2e
    ensemble     top-down with each of three seeds, and their ensemble
    sampling     easy-first with left and with random sampling
    oracle       easy-first with the static and the dynamic oracle
    method       top-down, and easy-first on top-down's shorter schedule

Each prints a table of scores and paired tests. Training never sees dev: the last step is kept. Experiments
share the models and predictions in DIR, and a second call resumes from the checkpoints there.
"""

import argparse
import sys
import time
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

from predictions import print_table

import rstcli
from rstcli import Document
from rstcli.core.errors import listening
from rstcli.core.files import write_whole
from rstcli.networks.registry import load_recipe, train
from rstcli.scoring.bootstrap import ALPHA, Interval, interval, paired_tests, resample
from rstcli.scoring.counts import total
from rstcli.scoring.evaluation import evaluate_systems
from rstcli.scoring.pairing import Side, pair_up
from rstcli.training.corpus import Corpus, load_corpus
from rstcli.training.task import Job, Watcher

EASY_FIRST, TOP_DOWN = "easy-first-paper", "top-down-paper"

# These overrides of the shipped recipes give small inputs and short schedules, which a CPU can afford.
SHARED_OVERRIDES = """
    features.encoder=sentence-transformers/all-MiniLM-L12-v2
    features.encoder_layers=[4,10] features.encoder_components=384
    network.dropout=0.3 run.keep=last run.patience=0
"""
SHORT_SCHEDULE = "run.epochs=6 optimiser.rate_decay=0.7"
OVERRIDES = {
    EASY_FIRST: """
        features.pos=false features.syntax=false oracle.states=32 oracle.static_epochs=20
        run.epochs=40 optimiser.rate=0.002 optimiser.rate_decay=0.94
        optimiser.documents=2 optimiser.accumulation=1
    """,
    TOP_DOWN: f"{SHORT_SCHEDULE} optimiser.rate=0.001 optimiser.batches=88",
}
TOY_DOCUMENTS = 4
TOY_OVERRIDES = {
    EASY_FIRST: """
        features.encoder_components=8 run.epochs=2 oracle.static_epochs=1 network.type_size=4
        network.word_size=8 network.edu_size=8 network.state_size=8 network.label_size=8
    """,
    TOP_DOWN: """
        features.encoder_components=8 run.epochs=2 optimiser.batches=2
        network.lstm_size=8 network.split_size=8 network.label_size=8
    """,
}

PARSEVAL = {"S": "span", "N": "nuclearity", "R": "relation", "Full": "full"}
# Each column's heading and metric. Top-down's tables add the metrics that its paper reports.
ORIGINAL_COLUMNS = {heading: f"parseval.{name}" for heading, name in PARSEVAL.items()}
COLUMNS = {
    EASY_FIRST: ORIGINAL_COLUMNS | {"Depth bias": "bias"},
    TOP_DOWN: ORIGINAL_COLUMNS
    | {f"RST-Parseval {heading}": f"rst_parseval.{name}" for heading, name in PARSEVAL.items()}
    | {"UAS": "dependencies.uas", "LAS": "dependencies.las"},
}


@dataclass(frozen=True)
class Variant:
    """One model to train."""

    name: str  # of its folder
    recipe: str
    overrides: tuple[str, ...]  # those that set it apart from the recipe's other variants


# The rows of a table. Each has a name, and one model or the members of an ensemble.
Experiment = Mapping[str, Sequence[Variant]]


def easy_first(sampling: str, oracle: str, seed: int) -> Variant:
    dynamic = "true" if oracle == "dynamic" else "false"
    overrides = f"oracle.sampling={sampling}", f"oracle.dynamic={dynamic}", f"seed={seed}"
    return Variant(f"easy-first-{sampling}-{oracle}-{seed}", EASY_FIRST, overrides)


def top_down(granularity: str, label_loss: str, seed: int) -> Variant:
    overrides = f'granularities=["{granularity}"]', f"label_loss={label_loss}", f"seed={seed}"
    return Variant(f"top-down-{granularity}-{label_loss}-{seed}", TOP_DOWN, overrides)


def shortened(variant: Variant) -> Variant:
    return Variant(f"{variant.name}-short", variant.recipe, (*variant.overrides, *SHORT_SCHEDULE.split()))


def experiments(label_loss: str, seed: int) -> dict[str, Experiment]:
    members = {f"seed {each}": top_down("d2s2e", label_loss, each) for each in range(seed, seed + 3)}
    return {
        "label-loss": {loss: [top_down("d2s2e", loss, seed)] for loss in ("margin", "cross-entropy")},
        "granularity": {each: [top_down(each, label_loss, seed)] for each in ("d2e", "d2s2e", "d2p2s2e")},
        "ensemble": {name: [member] for name, member in members.items()} | {"ensemble": [*members.values()]},
        "sampling": {each: [easy_first(each, "static", seed)] for each in ("left", "random")},
        "oracle": {each: [easy_first("random", each, seed)] for each in ("static", "dynamic")},
        "method": {
            "top-down": [top_down("d2s2e", label_loss, seed)],
            "easy-first": [shortened(easy_first("random", "static", seed))],
        },
    }


class StderrWatcher(Watcher):
    """Prints a run's notes, and its losses at every 50th step."""

    def note(self, message: str) -> None:
        print(message, file=sys.stderr)

    def progress(self, stage: str, done: int, total: int, detail: str = "") -> None:
        if detail and done % 50 == 0:
            self.note(f"{done}/{total} at {time.process_time():.0f} CPU-seconds: {detail}")


def train_variant(variant: Variant, corpus: Corpus, options: argparse.Namespace) -> None:
    """Train the model, or what remains of it."""
    overrides = [
        *SHARED_OVERRIDES.split(),
        *OVERRIDES[variant.recipe].split(),
        *(TOY_OVERRIDES[variant.recipe].split() if options.toy else []),
        f"features.cache={options.out.resolve() / 'cache'}",
        *options.set,
        *variant.overrides,
    ]
    job = Job(replace(corpus, dev=()), options.out / variant.name, options.device, watcher=StderrWatcher())
    began = time.process_time()
    with listening(job.watcher.note):
        train(load_recipe(variant.recipe, overrides), job, resume=True)
    job.watcher.note(f"{variant.name}: {(time.process_time() - began) / 60:.1f} CPU-minutes in this call")


def predict(
    members: Sequence[Variant], dev: Sequence[Document], options: argparse.Namespace
) -> list[Document]:
    """Parse dev with the model or ensemble, unless its predictions are already saved."""
    path = options.out / f"{'+'.join(member.name for member in members)}.jsonl"
    if not path.exists():
        parser = rstcli.Parser.load([options.out / member.name for member in members], options.device)
        parsed = parser.parse_many(replace(document, tree=None) for document in dev)
        write_whole(path, "".join(map(rstcli.dumps, parsed)).encode())
    return list(rstcli.read(path))


def print_comparison(
    systems: Mapping[str, list[Document]], gold: Sequence[Document], columns: Mapping[str, str]
) -> None:
    """Print each system's scores, and then its paired tests against each system before it."""
    pairs = pair_up([Side(*system) for system in systems.items()], Side("gold", list(gold)), False)
    tallies = [evaluation.tallies for evaluation in evaluate_systems(pairs, "coarse", "hirao")]
    samples, names, metrics = resample(tallies), list(systems), columns.values()
    rows = {
        name: [cell(total(tally)[metric].value, interval(sample[metric])) for metric in metrics]
        for name, tally, sample in zip(names, tallies, samples, strict=True)
    }
    test_count = 0
    for earlier, later in combinations(range(len(names)), 2):
        [by_metric] = paired_tests([tallies[later], tallies[earlier]], [samples[later], samples[earlier]])
        tests = [by_metric.get(metric) for metric in metrics]  # the depth bias has none
        test_count += sum(test is not None for test in tests)
        rows[f"{names[later]} minus {names[earlier]}"] = [
            f"{cell(test.difference, test.interval)}, p = {test.p:.4f}" if test else "" for test in tests
        ]
    print_table(["", *columns], rows)
    print(
        f"\nBrackets hold 95% intervals. With Bonferroni's correction for these {test_count} tests, "
        f"a difference is significant if p < {ALPHA / test_count:.4f}.",
        flush=True,
    )


def cell(value: float | None, bounds: Interval | None) -> str:
    return f"{value:.1f} ({bounds[0]:.1f} to {bounds[1]:.1f})" if bounds else ""


def shortest(documents: Sequence[Document]) -> list[Document]:
    return sorted(documents, key=lambda document: len(document.text))[:TOY_DOCUMENTS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("experiments", nargs="*", metavar="EXPERIMENT")
    parser.add_argument("--gum", required=True, metavar="DIR", help="a checkout of GUM v11")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="for models and predictions")
    parser.add_argument(
        "--label-loss",
        choices=["margin", "cross-entropy"],
        default="margin",
        help="for granularity, ensemble and method",
    )
    parser.add_argument("--seed", type=int, default=0, help="the ensemble also uses the next two")
    parser.add_argument("--device", default="cpu", help="such as cuda")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="for every run")
    parser.add_argument("--toy", action="store_true", help="check the script with tiny networks and data")
    options = parser.parse_args()
    available = experiments(options.label_loss, options.seed)
    if unknown := [name for name in options.experiments if name not in available]:
        parser.error(f"unknown experiment {unknown[0]}; choose from {', '.join(available)}")

    warnings.simplefilter("ignore", rstcli.RstWarning)
    corpus = load_corpus(options.gum, relations="coarse")
    if options.toy:
        corpus = replace(corpus, train=shortest(corpus.train), dev=shortest(corpus.dev))
    for name in options.experiments or available:
        rows = available[name]
        variants = list(dict.fromkeys(variant for members in rows.values() for variant in members))
        for variant in variants:
            train_variant(variant, corpus, options)
        systems = {row: predict(members, corpus.dev, options) for row, members in rows.items()}
        print(f"\n## {name}\n")
        print_comparison(systems, corpus.dev, COLUMNS[variants[0].recipe])


if __name__ == "__main__":
    main()
