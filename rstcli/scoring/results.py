"""All that `rst eval` reports, as its JSON object. The tables are drawn from the same object."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from rstcli.core.errors import warn
from rstcli.scoring.bootstrap import ALPHA, RESAMPLES, SEED, Samples, interval, paired_tests, resample
from rstcli.scoring.breakdown import BREAKDOWNS
from rstcli.scoring.scores import Evaluation

FEW_DOCUMENTS = 10


def results(
    system: Evaluation, others: Sequence[tuple[str, Evaluation]] = (), by: Sequence[str] = ()
) -> dict[str, Any]:
    """The scores with their intervals, the breakdowns named in `by`, and tests against each of `others`."""
    samples, *other_samples = resample([system.tallies, *(other.tallies for _, other in others)])
    found = _describe(system, samples, by)
    found["bootstrap"] = {"resamples": RESAMPLES, "seed": SEED, "alpha": ALPHA}
    if not others:
        return found
    if len(system.pairs) < FEW_DOCUMENTS:
        warn(
            f"the tests resample only {len(system.pairs)} document(s); "
            f"with fewer than {FEW_DOCUMENTS}, differences look more significant than they are"
        )
    tests = [
        paired_tests(system.tallies, other.tallies, samples, theirs)
        for (_, other), theirs in zip(others, other_samples, strict=True)
    ]
    count = found["bootstrap"]["tests"] = sum(map(len, tests))
    found["against"] = []
    for (name, other), theirs, by_metric in zip(others, other_samples, tests, strict=True):
        rows = {
            metric: asdict(test)
            | {"p_corrected": min(1.0, test.p * count), "significant": test.p * count < ALPHA}
            for metric, test in by_metric.items()
        }
        found["against"].append({"name": name, **_describe(other, theirs, by), "tests": _nested(rows)})
    return found


def _describe(system: Evaluation, samples: Samples, by: Sequence[str]) -> dict[str, Any]:
    found = system.scores().to_dict()
    several = len(system.pairs) > 1  # one document resamples only to itself
    found["intervals"] = _nested({k: interval(values) if several else None for k, values in samples.items()})
    if by:
        found["by"] = {name: BREAKDOWNS[name](system) for name in by}
    return found


def _nested(by_metric: Mapping[str, Any]) -> dict[str, Any]:
    """Laid out like the scores: `parseval.full` becomes `["parseval"]["full"]`."""
    nested: dict[str, Any] = {}
    for metric, value in by_metric.items():
        group, _, name = metric.rpartition(".")
        (nested.setdefault(group, {}) if group else nested)[name] = value
    return nested
