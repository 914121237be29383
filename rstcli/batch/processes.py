"""Worker processes on this machine, one core each.

`ProcessPoolExecutor` loses all work in flight when one worker dies, cannot say which document killed it, and
leaves workers behind when the parent is killed. Here each worker has a thread that tends it.
"""

import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from rstcli.batch.job import Job, Outcome
from rstcli.core.document import Document
from rstcli.core.errors import RstError

_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"], "1"
)
_AHEAD = 16  # documents for each worker, so that one long document does not leave the others idle


class _Worker:
    def __init__(self, job: Job) -> None:
        # In a session of its own, it does not hear the terminal's Ctrl-C.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "rstcli.batch.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            start_new_session=True,
        )
        self._unsent = pickle.dumps(job)

    def ask(self, documents: list[Document]) -> Outcome | None:
        """None if the worker died."""
        assert self.process.stdin and self.process.stdout
        message, self._unsent = self._unsent + pickle.dumps(documents), b""
        try:
            self.process.stdin.write(message)
            self.process.stdin.flush()
            answer: Outcome | RstError = pickle.load(self.process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            return None
        if isinstance(answer, RstError):
            raise answer
        return answer

    def end(self) -> None:
        self.process.kill()
        self.process.wait()
        for pipe in filter(None, (self.process.stdin, self.process.stdout)):
            with suppress(OSError):
                pipe.close()


class ProcessRunner:
    batch_words = 0

    def __init__(self, job: Job, jobs: int) -> None:
        self.capacity = _AHEAD * jobs
        self._job = job
        self._threads = ThreadPoolExecutor(jobs)
        self._workers: dict[int, _Worker] = {}  # by the thread that tends each
        self._lock = threading.Lock()
        self._closed = False

    def submit(self, documents: list[Document]) -> Future[Outcome]:
        return self._threads.submit(self._run, documents)

    def _run(self, documents: list[Document]) -> Outcome:
        """A worker may die through no fault of the document, so a new one gets a second try."""
        for notes in ([], ["a worker died, and a new one took over its document"]):
            with self._lock:
                if self._closed:
                    break
                if threading.get_ident() not in self._workers:
                    self._workers[threading.get_ident()] = _Worker(self._job)
                worker = self._workers[threading.get_ident()]
            if outcome := worker.ask(documents):
                return Outcome(outcome.results, [*notes, *outcome.warnings])
            with self._lock:
                self._workers.pop(threading.get_ident()).end()
        error = RstError("two workers died on it, perhaps for lack of memory; split it, or use fewer --jobs")
        return Outcome([error] * len(documents))

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for worker in self._workers.values():
                worker.process.kill()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers.values():
            worker.end()
