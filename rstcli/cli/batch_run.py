"""The body of `rst parse` and `rst segment`: input files through a runner to the output."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from rstcli import __version__
from rstcli.batch.feed import Feed
from rstcli.batch.job import Job, Runner
from rstcli.batch.stream import Task, choose_runner, results_in_order
from rstcli.cli.inputs import InputFiles
from rstcli.cli.output import Output
from rstcli.cli.progress import progress_bar
from rstcli.core.document import Document
from rstcli.core.errors import RstError, UsageError, located
from rstcli.core.options import MAX_WORDS
from rstcli.corpus.journal import Journal, State, digest
from rstcli.corpus.sources import ids_ahead
from rstcli.corpus.targets import Folder, Stream, encode, on_terminal
from rstcli.formats import registry
from rstcli.formats.base import WriteOptions
from rstcli.parser.pipeline import admit, count_words, settle
from rstcli.store.devices import choose_device
from rstcli.store.finding import find_model
from rstcli.store.folder import BUNDLED_NAMES

_REDONE: dict[State, str] = {
    "other options": "made with another model or other options",
    "changed input": "made from input that has changed since",
    "changed output": "changed after they were made",
}


class BatchRun:
    def __init__(self, job: Job, files: InputFiles, output: Output, *, resume: bool) -> None:
        self.files, self.output, self.report, self.resume = files, output, files.report, resume
        self.folders = [find_model(name) for name in job.models]
        # Workers may start in another folder.
        models = tuple(
            str(Path(n).resolve()) if n not in BUNDLED_NAMES and Path(n).is_dir() else n for n in job.models
        )
        self.job = replace(job, models=models, settings=settle(self.folders, job.settings))
        self.folder = output.target if isinstance(output.target, Folder) else None
        if resume and not self.folder:
            raise UsageError("--resume needs a folder to look in; add -o DIR/")
        self.journal = self.folder and Journal(self.folder.path, self._options_digest())
        if self.journal and resume:
            self.journal.load()
        self.states: Counter[State] = Counter()

    def run(self, jobs: int | None, cluster: str | None) -> None:
        if self.job.device != "auto" and not cluster:
            choose_device(self.job.device)  # a missing device is an error before any input is awaited
        with closing(Feed(self._tasks(), lambda task: task.words)) as feed:
            runner: Runner | None
            if cluster:
                from rstcli.batch.cluster import ClusterRunner

                runner = ClusterRunner(self.job, cluster)
            else:
                runner = choose_runner(self.job, self.folders, feed, jobs)
            if runner:
                with closing(runner):
                    self._write_all(feed, runner)
            else:
                feed.take(0, wait=True)  # raises what stopped the reading, if anything did
        if self.resume:
            redone = [f"{self.states[state]} {why}" for state, why in _REDONE.items() if self.states[state]]
            counts = [f"{self.states['done']} done already", f"{self.states['missing']} missing", *redone]
            self.report.note(f"resumed: {'; '.join(counts)}")

    def _tasks(self) -> Iterator[Task]:
        """The documents that can and should be worked on."""
        for place, document in self.files:
            try:
                with located(place):
                    path = self.folder.claim(document.id) if self.folder else None
                    input_digest = _input_digest(document) if path else ""
                    if self.resume and self.journal and path:
                        state = self.journal.state(path, input_digest)
                        self.states[state] += 1
                        if state == "done":
                            continue
                    admit(document, self.folders, self.job.settings)
            except RstError as error:
                self.report.error(error)
            else:
                yield Task(place, document, count_words(document), path, input_digest)

    def _write_all(self, feed: Feed[Task], runner: Runner) -> None:
        target = self.output.target
        to_terminal = isinstance(target, Stream) and target.path is None and on_terminal(None)
        written = 0
        with progress_bar(not (self.report.quiet or to_terminal), self._count_documents) as advance:
            for task, result in results_in_order(feed, runner):
                with self.report.going_on(task.place):
                    if isinstance(result, RstError):
                        raise result
                    self._write(task, result)
                    written += 1
                advance(written + self.states["done"] + self.report.errors, task.words)

    def _write(self, task: Task, document: Document) -> None:
        if self.folder and self.journal and task.path:
            content = encode(self.output.render(document))
            self.journal.record(task.path, task.input_digest, content)
            self.folder.write(task.path, content)
        else:
            self.output.write(document)

    def _count_documents(self) -> int | None:
        sources = self.files.sources
        if all(source.can_be_read_twice for source in sources):
            return sum(1 for _ in ids_ahead(sources, self.files.options))
        return None

    def _options_digest(self) -> str:
        settings, output = replace(self.job.settings, max_words=MAX_WORDS), self.output
        models = [folder.fingerprint() for folder in self.folders]
        options = (
            __version__,
            models,
            settings,
            self.job.segment_only,
            output.format.name,
            output.options if output.format.name == "tree" else output.options.heads,
            output.relations,
        )
        return digest(repr(options).encode())


def _input_digest(document: Document) -> str:
    return digest(encode(registry.render(document, registry.writable("json"), WriteOptions())))
