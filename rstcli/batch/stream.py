"""Running a job over a stream of documents, with results in input order and bounded work in flight."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent import futures
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rstcli.batch.feed import Feed
from rstcli.batch.job import HereRunner, Job, Outcome, Runner
from rstcli.batch.processes import ProcessRunner
from rstcli.core.document import Document
from rstcli.core.errors import RstError, warn
from rstcli.parser.pipeline import WORDS_WORTH_A_GPU, worth_a_gpu
from rstcli.store.devices import choose_device, usable_cores
from rstcli.store.folder import ModelFolder
from rstcli.store.loading import prepare, runs_on_onnx

_WORDS_WORTH_WORKERS = 1_000
_POLL_SECONDS = 0.05


class Task(NamedTuple):
    place: str
    document: Document
    words: int
    path: Path | None = None  # of its own output file
    input_digest: str = ""  # for the journal, with a `path`


def choose_runner(
    job: Job, folders: Sequence[ModelFolder], feed: Feed[Task], jobs: int | None
) -> Runner | None:
    """What suits the input on this machine, judged by its start; None if there is no input."""
    sizes = feed.preview(WORDS_WORTH_A_GPU)
    if not sizes:
        return None
    words = sum(sizes)
    job = replace(job, device=choose_device(job.device, worth_a_gpu=worth_a_gpu(folders, words)))
    alone = feed.ended and (len(sizes) == 1 or (jobs is None and words < _WORDS_WORTH_WORKERS))
    # A model that needs torch may take gigabytes, so it is copied only on request.
    workers = jobs or (usable_cores() if all(map(runs_on_onnx, folders)) else 1)
    if job.device != "cpu" or alone or workers == 1:
        return HereRunner(job, threads=jobs)
    prepare(folders)
    return ProcessRunner(job, workers)


def results_in_order(feed: Feed[Task], runner: Runner) -> Iterator[tuple[Task, Document | RstError]]:
    under_way: deque[tuple[list[Task], futures.Future[Outcome]]] = deque()
    while True:
        while len(under_way) < runner.capacity and (
            tasks := feed.take(runner.batch_words, wait=not under_way)
        ):
            under_way.append((tasks, runner.submit([task.document for task in tasks])))
        if not under_way:
            return
        if futures.wait([under_way[0][1]], _POLL_SECONDS).done:
            tasks, future = under_way.popleft()
            outcome = future.result()
            for message in outcome.warnings:
                warn(message)
            yield from zip(tasks, outcome.results, strict=True)
