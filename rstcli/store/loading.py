"""From model folders to a `Model`, on the back end that suits the device."""

from collections.abc import Sequence
from dataclasses import replace

from rstcli.core.errors import UsageError
from rstcli.core.options import ParseOptions
from rstcli.parsing.ensemble import Ensemble
from rstcli.parsing.protocols import MarkerFinder, Model
from rstcli.store.devices import limit_torch, usable_cores
from rstcli.store.folder import ModelFolder

_PROCESS_BYTES = 120_000_000


def runs_on_onnx(folder: ModelFolder) -> bool:
    """Whether a CPU runs the model with ONNX Runtime, and so without torch."""
    architecture = folder.config.abilities
    return architecture.has_onnx_engine and bool(architecture.loading.runs_on_onnx(folder))


def memory_needed(folders: Sequence[ModelFolder]) -> int:
    """About how many bytes a process takes to parse a short text with these models, which run on ONNX."""
    return _PROCESS_BYTES + sum(folder.config.abilities.loading.memory_needed(folder) for folder in folders)


def settle(folders: Sequence[ModelFolder], options: ParseOptions) -> ParseOptions:
    """The options with the models' defaults filled in, if the models can work together under them."""
    first = folders[0].config
    single = [folder.config.algorithms[0] for folder in folders if len(folder.config.algorithms) == 1]
    algo = options.algo or (single[0] if single else "easy-first")
    if options.granularity and algo != "top-down":
        raise UsageError('`granularity=` applies only to `algo="top-down"`')
    granularity = (options.granularity or first.granularities[0]) if algo == "top-down" else None
    if options.signals and not (len(folders) == 1 and folders[0].finds_markers):
        name = first.name if len(folders) == 1 else "an ensemble"
        raise UsageError(
            f"{name} cannot find discourse markers, as `signals=True` asks; use fast, "
            "or a model from `rst train markers`"
        )
    for config in (folder.config for folder in folders):
        if config.labels != first.labels:
            raise UsageError(
                f"{first.name} and {config.name} have different labels, so they cannot be an ensemble"
            )
        if algo not in config.algorithms:
            raise UsageError(f'{config.name} was not trained for {algo}; use `algo="{config.algorithms[0]}"`')
        if granularity and granularity not in config.granularities:
            choices = " or ".join(config.granularities)
            raise UsageError(f"{config.name} was not trained for {granularity}; use `granularity=` {choices}")
    return replace(options, algo=algo, granularity=granularity)


def prepare(folders: Sequence[ModelFolder]) -> None:
    """Download and merge what the models lack, before several workers would each try to."""
    for folder in folders:
        if folder.config.abilities.has_onnx_engine:
            folder.config.abilities.loading.prepare(folder)


def load_model(folders: Sequence[ModelFolder], device: str, threads: int | None) -> Model:
    """One model, or the ensemble of several. No `threads` means all cores."""
    if device != "cpu" or not all(map(runs_on_onnx, folders)):
        limit_torch(threads)
    members: list[Model] = [
        folder.config.abilities.loading.load(folder, device, threads or usable_cores()) for folder in folders
    ]
    return members[0] if len(members) == 1 else Ensemble(members)


def load_markers(folder: ModelFolder) -> MarkerFinder:
    finder: MarkerFinder = folder.config.abilities.loading.load_markers(folder)
    return finder
