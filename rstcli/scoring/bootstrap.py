"""Intervals and paired tests, by resampling whole documents (Koehn 2004)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rstcli.core.errors import warn
from rstcli.scoring.counts import COUNTED, KAPPA, METRICS, Ratio, Tally, kappa, values_of

RESAMPLES, SEED, ALPHA = 10_000, 1, 0.05
FEW_DOCUMENTS = 10
_DRAWS_AT_ONCE = 1_000_000
# Bias has no better side, and a second test of the boundaries would only weaken the others.
_TESTED = [metric for metric in METRICS if metric not in ("bias", "boundaries.disrpt")]

Interval = tuple[float, float]
Samples = dict[str, NDArray[np.float64]]  # each metric's value in each resample; NaN for 0/0


@dataclass(frozen=True, slots=True)
class PairedTest:
    difference: float
    interval: Interval | None
    p: float
    p_corrected: float  # for the number of tests, by Bonferroni's rule
    significant: bool


def resample(systems: Sequence[Sequence[Tally]]) -> list[Samples]:
    """Each system's scores over the same draws of documents."""
    counts = np.array(  # (systems, documents, metrics, 2)
        [[[tally.get(metric, Ratio()) for metric in COUNTED] for tally in tallies] for tallies in systems],
        dtype=np.float64,
    )
    size = counts.shape[1]
    random = np.random.RandomState(SEED)  # unlike Generator's, its stream is the same in every numpy
    step = max(1, _DRAWS_AT_ONCE // size)
    parts = []
    for done in range(0, RESAMPLES, step):
        draws = random.randint(size, size=(min(step, RESAMPLES - done), size), dtype=np.int64)
        cells = draws + size * np.arange(len(draws))[:, None]
        weights = np.bincount(cells.ravel(), minlength=draws.size).reshape(draws.shape)
        parts.append(np.tensordot(weights, counts, axes=(1, 1)))
    sums = np.concatenate(parts)  # (resamples, systems, metrics, 2)
    with np.errstate(invalid="ignore", divide="ignore"):
        values = sums[..., 0] / sums[..., 1]
        counted = [dict(zip(COUNTED, values[:, system].T, strict=True)) for system in range(len(systems))]
        return [{metric: own[metric] for metric in METRICS} | {KAPPA: kappa(own)} for own in counted]


def mean(runs: Sequence[Samples]) -> Samples:
    """The mean of several runs in each resample."""
    return {metric: np.mean([run[metric] for run in runs], axis=0) for metric in runs[0]}


def interval(values: NDArray[np.float64]) -> Interval | None:
    """The middle 95% of the resamples in which the score is defined."""
    defined = values[~np.isnan(values)]
    if not defined.size:
        return None
    low, high = np.quantile(defined, [ALPHA / 2, 1 - ALPHA / 2])
    return float(low), float(high)


def intervals(samples: Samples, documents: int) -> dict[str, Interval | None]:
    """One document resamples only to itself, and so has none."""
    return {metric: interval(values) if documents > 1 else None for metric, values in samples.items()}


def paired_tests(
    systems: Sequence[Sequence[Tally]], samples: Sequence[Samples], runs: int = 1
) -> list[dict[str, PairedTest]]:
    """The first system against each other one, two-sided, in each percentage that both have.

    That system is the mean of the first `runs`.
    """
    if len(systems[0]) < FEW_DOCUMENTS:
        warn(
            f"the tests resample only {len(systems[0])} document(s); "
            f"with fewer than {FEW_DOCUMENTS}, differences look more significant than they are"
        )
    ours, others = values_of(*systems[:runs]), map(values_of, systems[runs:])
    our_samples = mean(samples[:runs])
    differences = [
        {
            metric: a - b
            for metric in _TESTED
            if (a := ours[metric]) is not None and (b := theirs[metric]) is not None
        }
        for theirs in others
    ]
    count = sum(map(len, differences))
    return [
        {
            metric: _test(each, our_samples[metric] - theirs[metric], count)
            for metric, each in by_metric.items()
        }
        for by_metric, theirs in zip(differences, samples[runs:], strict=True)
    ]


def _test(difference: float, resampled: NDArray[np.float64], tests: int) -> PairedTest:
    # Ties and 0/0 count on both sides, so that identical systems get p = 1.
    rarer = RESAMPLES - max(int((resampled > 0).sum()), int((resampled < 0).sum()))
    p = min(1.0, 2 * (1 + rarer) / (RESAMPLES + 1))
    return PairedTest(difference, interval(resampled), p, min(1.0, p * tests), p * tests < ALPHA)
