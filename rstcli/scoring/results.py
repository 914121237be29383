"""All that `rst eval` reports, as its JSON object. The tables are drawn from the same object."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from rstcli.scoring import bootstrap
from rstcli.scoring.breakdown import BREAKDOWNS
from rstcli.scoring.scores import Evaluation, mean_scores, nested


def results(
    system: Evaluation,
    others: Sequence[tuple[str, Evaluation]] = (),
    by: Sequence[str] = (),
    reruns: Sequence[Evaluation] = (),
) -> dict[str, Any]:
    """The scores with their intervals, the breakdowns named in `by`, and tests against each of `others`."""
    runs = [system, *reruns]
    tallies = [each.tallies for each in (*runs, *(other for _, other in others))]
    samples = bootstrap.resample(tallies)
    found = _describe(runs, samples[: len(runs)], by)
    found["bootstrap"] = {"resamples": bootstrap.RESAMPLES, "seed": bootstrap.SEED, "alpha": bootstrap.ALPHA}
    if others:
        tests = bootstrap.paired_tests(tallies, samples, len(runs))
        found["bootstrap"]["tests"] = sum(map(len, tests))
        found["against"] = [
            {
                "name": name,
                **_describe([other], [theirs], by),
                "tests": nested({k: asdict(v) for k, v in own.items()}),
            }
            for (name, other), theirs, own in zip(others, samples[len(runs) :], tests, strict=True)
        ]
    return found


def _describe(
    runs: Sequence[Evaluation], samples: Sequence[bootstrap.Samples], by: Sequence[str]
) -> dict[str, Any]:
    """One system. If it ran several times, the breakdowns are each run's own."""
    intervals = bootstrap.intervals(bootstrap.mean(samples), len(runs[0].pairs))
    found = replace(mean_scores(runs), intervals=intervals).to_dict()
    if len(runs) > 1:
        return found | {"runs": [_describe([run], [own], by) for run, own in zip(runs, samples, strict=True)]}
    return found | ({"by": {name: BREAKDOWNS[name](runs[0]) for name in by}} if by else {})
