"""Loaded models at work on documents."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from rstcli import __version__
from rstcli.core.document import Document
from rstcli.core.errors import RstError, warn
from rstcli.core.options import ParseOptions
from rstcli.layout.language import seems_foreign
from rstcli.layout.passage import read_passage
from rstcli.parsing.analysis import Analysis
from rstcli.parsing.confidence import Calibrator
from rstcli.store.finding import find_model
from rstcli.store.folder import ModelFolder
from rstcli.store.loading import load_model, runs_on_onnx
from rstcli.store.loading import settle as settle

GPU_BATCH_WORDS = 100_000
WORDS_WORTH_A_GPU = 10_000


def worth_a_gpu(folders: Sequence[ModelFolder], words: int) -> bool:
    """Starting torch and a GPU takes seconds, in which ONNX Runtime gets through thousands of words."""
    return words >= WORDS_WORTH_A_GPU or not all(map(runs_on_onnx, folders))


def count_words(document: Document) -> int:
    return len(document.text.split())


def admit(document: Document, folders: Sequence[ModelFolder], settings: ParseOptions) -> None:
    """Refuse a document that cannot be parsed, and warn of one that will be parsed badly."""
    if not document.text or document.text.isspace():
        raise RstError("it is empty: there is no text to work on")
    if blank := [number for number, edu in enumerate(document.edus, 1) if not edu.text.strip()]:
        raise RstError(f"EDU {blank[0]} is empty; remove it")
    if len(document.text) > 2 * settings.max_words and (words := count_words(document)) > settings.max_words:
        raise RstError(
            f"it has {words:,} words, over the limit of {settings.max_words:,}; "
            "split it, or raise `max_words=`"
        )
    if all(folder.config.language == "en" for folder in folders) and seems_foreign(document.text):
        warn("the text does not look like English, which is all that the model knows")


class Pipeline:
    """Give it documents that were admitted, and settings that were settled."""

    def __init__(self, folders: Sequence[ModelFolder], device: str, threads: int | None = None) -> None:
        self.folders, self.device, self._threads = folders, device, threads
        try:
            self.model = load_model(folders, device, threads)
        except RuntimeError as error:
            if device == "cpu":
                raise
            cause = str(error).partition("\n")[0]
            raise RstError(f'the model does not load on {device} ({cause}); use `device="cpu"`') from None
        # On a CPU batches gain nothing, and a document parsed alone cannot depend on its neighbours.
        self.batch_words = 0 if device == "cpu" else GPU_BATCH_WORDS

    def segment(self, documents: Sequence[Document], settings: ParseOptions) -> list[Document]:
        return self._analyse(documents, settings).segmented

    def parse(self, documents: Sequence[Document], settings: ParseOptions) -> list[Document]:
        try:
            return self._parse(documents, settings)
        except (RuntimeError, MemoryError) as error:
            if isinstance(error, RuntimeError) and "out of memory" not in str(error):
                raise
            if len(documents) == 1:
                remedy = "split it, or use fewer --jobs" if self.device == "cpu" else "try --device cpu"
                raise RstError(f"it does not fit in the memory of the {self.device}; {remedy}") from None
        self.batch_words = min(
            self.batch_words, max(sum(map(count_words, documents)) // 2, GPU_BATCH_WORDS // 16)
        )
        half = len(documents) // 2
        return self.parse(documents[:half], settings) + self.parse(documents[half:], settings)

    def _parse(self, documents: Sequence[Document], settings: ParseOptions) -> list[Document]:
        assert settings.algo
        analysis = self._analyse(documents, settings)
        # A calibrator knows its own model's probabilities, not an ensemble's.
        weights = self.folders[0].config.calibrators.get(settings.algo) if len(self.folders) == 1 else None
        parsed = analysis.documents(analysis.decode(settings.algo), Calibrator(weights) if weights else None)
        record = {
            "model": "+".join(folder.config.name for folder in self.folders),
            "version": __version__,
            "algo": settings.algo,
            **({"granularity": settings.granularity} if settings.granularity else {}),
            "paragraphs": settings.paragraphs,
        }
        return [replace(document, parser=record) for document in parsed]

    def _analyse(self, documents: Sequence[Document], settings: ParseOptions) -> Analysis:
        if settings.resegment:
            documents = [
                replace(document, edus=(), tree=None, secondary_edges=(), signals=(), parser={})
                for document in documents
            ]
        if any(not folder.config.abilities.segments for folder in self.folders):
            documents = [
                document if document.edus else self._borrow_edus(document, settings) for document in documents
            ]
        passages = [read_passage(document, settings.paragraphs) for document in documents]
        return Analysis(self.model, passages, settings.granularity or "d2s2e")

    def _borrow_edus(self, document: Document, settings: ParseOptions) -> Document:
        warn("the model cannot segment, so text without EDUs is cut by the bundled segmenter of `fast`")
        return self._segmenter.segment([document], settings)[0]

    @cached_property
    def _segmenter(self) -> "Pipeline":
        return Pipeline([find_model("fast")], self.device, self._threads)
