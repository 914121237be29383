"""All that `rst eval` reports, as its JSON object. The tables are drawn from the same object."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from rstcli.scoring import bootstrap
from rstcli.scoring.breakdown import BREAKDOWNS
from rstcli.scoring.scores import Evaluation, nested


def results(
    system: Evaluation, others: Sequence[tuple[str, Evaluation]] = (), by: Sequence[str] = ()
) -> dict[str, Any]:
    """The scores with their intervals, the breakdowns named in `by`, and tests against each of `others`."""
    tallies = [system.tallies, *(other.tallies for _, other in others)]
    samples = bootstrap.resample(tallies)
    found = _describe(system, samples[0], by)
    found["bootstrap"] = {"resamples": bootstrap.RESAMPLES, "seed": bootstrap.SEED, "alpha": bootstrap.ALPHA}
    if others:
        tests = bootstrap.paired_tests(tallies, samples)
        found["bootstrap"]["tests"] = sum(map(len, tests))
        found["against"] = [
            {
                "name": name,
                **_describe(other, theirs, by),
                "tests": nested({k: asdict(v) for k, v in own.items()}),
            }
            for (name, other), theirs, own in zip(others, samples[1:], tests, strict=True)
        ]
    return found


def _describe(system: Evaluation, samples: bootstrap.Samples, by: Sequence[str]) -> dict[str, Any]:
    found = replace(system.scores(), intervals=bootstrap.intervals(samples, len(system.pairs))).to_dict()
    return found | ({"by": {name: BREAKDOWNS[name](system) for name in by}} if by else {})
