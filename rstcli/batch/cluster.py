"""The workers of a Dask cluster."""

import logging
import threading
import time
import warnings
from concurrent.futures import Future
from functools import lru_cache, partial
from typing import Any

from rstcli import __version__
from rstcli.batch.job import Job, Outcome, run_job
from rstcli.core.document import Document
from rstcli.core.errors import RstError, UsageError, warn
from rstcli.parser.pipeline import GPU_BATCH_WORDS, Pipeline
from rstcli.store.finding import find_model

_AHEAD = 8  # batches for each of the cluster's threads
_RECOUNT_SECONDS = 5  # workers come and go

_loading = threading.Lock()


def _identify(job: Job) -> str:
    return " ".join([__version__, *(find_model(name).fingerprint() for name in job.models)])


@lru_cache(maxsize=1)
def _kept_pipeline(job: Job, identity: str) -> Pipeline:
    if _identify(job) != identity:
        raise RstError("it has another version of rst or of the model; install the same everywhere")
    return job.load(threads=1)


def _work(job: Job, identity: str, documents: list[Document]) -> Outcome:
    """Runs on a worker, whose threads share one copy of the model."""
    with _loading:
        pipeline = _kept_pipeline(job, identity)
    return run_job(job, pipeline, documents)


class ClusterRunner:
    def __init__(self, job: Job, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise UsageError(
                "--cluster needs Dask; install rstcli with its extra, `pip install '.[cluster]'`"
            ) from None
        # Dask sets a level on each, and tells of retries.
        for logger in ("distributed", "distributed.client"):
            logging.getLogger(logger).setLevel(logging.CRITICAL)
        try:
            with warnings.catch_warnings(action="ignore"):
                self._client: Any = distributed.Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError):
            raise RstError(
                f"no Dask scheduler answers at {address}; give its address as tcp://HOST:PORT"
            ) from None
        self.batch_words = GPU_BATCH_WORDS if job.device == "cuda" else 0
        self._work = partial(_work, job, _identify(job))
        self._executor = self._client.get_executor(pure=False)
        self._killed_worker = distributed.KilledWorker
        self._lost = RstError(f"the scheduler at {address} was lost; start it again and add --resume")
        self._threads, self._counted = 0, -_RECOUNT_SECONDS + time.monotonic()

    @property
    def capacity(self) -> int:
        if time.monotonic() - self._counted >= _RECOUNT_SECONDS:
            try:
                self._threads, self._counted = sum(self._client.nthreads().values()), time.monotonic()
            except Exception:  # Dask reports a broken connection in many ways
                raise self._lost from None
            if not self._threads:
                warn("the cluster has no workers; waiting for one")
        return _AHEAD * max(1, self._threads)

    def submit(self, documents: list[Document]) -> Future[Outcome]:
        future: Future[Outcome] = Future()
        try:
            with warnings.catch_warnings(action="ignore"):  # of the size of a long document
                sent = self._executor.submit(self._work, documents)
        except Exception:
            raise self._lost from None
        sent.add_done_callback(partial(self._pass_on, future, len(documents)))
        return future

    def _pass_on(self, future: Future[Outcome], count: int, sent: Future[Outcome]) -> None:
        if sent.cancelled():
            future.set_exception(self._lost)
        elif (error := sent.exception()) is None:
            future.set_result(sent.result())
        elif isinstance(error, self._killed_worker):
            future.set_result(
                Outcome(
                    [RstError("several workers died on it, perhaps for lack of memory; split it")] * count
                )
            )
        else:
            future.set_exception(RstError(f"a worker of the cluster cannot run the job: {error}"))

    def close(self) -> None:
        self._client.close(timeout=5)
