"""Intervals and paired tests, by resampling whole documents (Koehn 2004)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rstcli.scoring.counts import METRICS, Ratio, Tally, total

RESAMPLES, SEED, ALPHA = 10_000, 1, 0.05
_DRAWS_AT_ONCE = 1_000_000

Interval = tuple[float, float]
Samples = dict[str, NDArray[np.float64]]  # each metric's value in each resample; NaN for 0/0


@dataclass(frozen=True, slots=True)
class PairedTest:
    difference: float
    interval: Interval | None
    p: float


def resample(systems: Sequence[Sequence[Tally]]) -> list[Samples]:
    """Each system's scores over the same draws of documents."""
    counts = np.array(  # (systems, documents, metrics, 2)
        [[[tally.get(metric, Ratio()) for metric in METRICS] for tally in tallies] for tallies in systems],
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
    with np.errstate(invalid="ignore"):
        values = sums[..., 0] / sums[..., 1]
    return [dict(zip(METRICS, values[:, system].T, strict=True)) for system in range(len(systems))]


def interval(values: NDArray[np.float64]) -> Interval | None:
    """The middle 95% of the resamples in which the score is defined."""
    defined = values[~np.isnan(values)]
    if not defined.size:
        return None
    low, high = np.quantile(defined, [ALPHA / 2, 1 - ALPHA / 2])
    return float(low), float(high)


def paired_tests(
    ours: Sequence[Tally], theirs: Sequence[Tally], our_samples: Samples, their_samples: Samples
) -> dict[str, PairedTest]:
    """A two-sided test of each percentage that both systems have. Bias has no better side, and gets none."""
    our_total, their_total = total(ours), total(theirs)
    tests = {}
    for metric in METRICS:
        a, b = our_total[metric].value, their_total[metric].value
        if a is None or b is None or metric == "bias":
            continue
        deltas = our_samples[metric] - their_samples[metric]
        # Ties and 0/0 count on both sides, so that identical systems get p = 1.
        rarer = RESAMPLES - max(int((deltas > 0).sum()), int((deltas < 0).sum()))
        tests[metric] = PairedTest(a - b, interval(deltas), min(1.0, 2 * (1 + rarer) / (RESAMPLES + 1)))
    return tests
