"""The work that every runner does, wherever it runs."""

from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from rstcli.core.document import Document
from rstcli.core.errors import RstError, listening
from rstcli.core.options import Device, ParseOptions
from rstcli.parser.pipeline import Pipeline
from rstcli.store.devices import choose_device
from rstcli.store.finding import find_model


@dataclass(frozen=True)
class Job:
    models: tuple[str, ...]
    device: Device
    settings: ParseOptions
    segment_only: bool = False

    def load(self, threads: int | None) -> Pipeline:
        return Pipeline([find_model(name) for name in self.models], choose_device(self.device), threads)


class Outcome(NamedTuple):
    results: Sequence[Document | RstError]  # one for each document
    warnings: Sequence[str] = ()


class Runner(Protocol):
    @property
    def batch_words(self) -> int:
        """Documents are submitted together until they have more words than this."""

    @property
    def capacity(self) -> int:
        """How many batches may be under way."""

    def submit(self, documents: list[Document]) -> Future[Outcome]:
        """A bad document is part of the outcome. The future fails only if no document could succeed."""

    def close(self) -> None: ...


def run_job(job: Job, pipeline: Pipeline, documents: list[Document]) -> Outcome:
    stage = pipeline.segment if job.segment_only else pipeline.parse

    def attempt(batch: list[Document]) -> Sequence[Document | RstError]:
        try:
            return stage(batch, job.settings)
        except Exception as error:  # even a fault of ours must not cost a night's other documents
            if len(batch) > 1:
                return [result for document in batch for result in attempt([document])]
            return [_explain(error)]

    warnings: list[str] = []
    with listening(warnings.append):
        return Outcome(attempt(documents), warnings)


def _explain(error: Exception) -> RstError:
    if isinstance(error, RstError):
        return error
    if isinstance(error, MemoryError):
        return RstError("it does not fit in memory; split it, or use fewer --jobs")
    return RstError(f"the parser failed on it ({type(error).__name__}: {error}); please report this")


class HereRunner:
    """Works in this process, on `threads` cores or on a GPU."""

    capacity = 1

    def __init__(self, job: Job, threads: int | None) -> None:
        self._job, self._pipeline = job, job.load(threads)

    @property
    def batch_words(self) -> int:
        return self._pipeline.batch_words

    def submit(self, documents: list[Document]) -> Future[Outcome]:
        future: Future[Outcome] = Future()
        future.set_result(run_job(self._job, self._pipeline, documents))
        return future

    def close(self) -> None:
        pass
