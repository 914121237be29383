"""The Python interface. docs/python.md describes it."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from rstcli.core.dependencies import Heads
from rstcli.core.document import Document
from rstcli.core.errors import located
from rstcli.core.options import (
    MAX_WORDS,
    Algorithm,
    Device,
    Granularity,
    ParagraphMode,
    ParseOptions,
    check_choice,
)
from rstcli.core.relations import Scheme, relabel
from rstcli.corpus.sources import read_documents
from rstcli.formats import registry
from rstcli.formats.base import ReadOptions, WriteOptions
from rstcli.parser.pipeline import Pipeline, admit, count_words, settle, worth_a_gpu
from rstcli.scoring.scores import Scores, evaluate
from rstcli.store.devices import choose_device
from rstcli.store.finding import find_model

__all__ = ["Parser", "Scores", "dumps", "evaluate", "parse", "read"]

ModelNames = str | Path | Sequence[str | Path]


class Parser:
    """One model, or an ensemble, ready to use. Make one with `Parser.load`."""

    def __init__(self, _pipeline: Pipeline) -> None:
        self._pipeline = _pipeline

    @classmethod
    def load(cls, model: ModelNames = "fast", device: Device = "auto") -> "Parser":
        """`model` is "fast", "accurate", a folder or a hub id; or a list of them, for an ensemble."""
        folders = list(map(find_model, _names(model)))
        return cls(Pipeline(folders, choose_device(device)))

    def parse(
        self,
        text: str | Document,
        *,
        algo: Algorithm | None = None,
        granularity: Granularity | None = None,
        paragraphs: ParagraphMode = "auto",
        resegment: bool = False,
        max_words: int = MAX_WORDS,
    ) -> Document:
        """The text with its EDUs and tree. The options are those of `rst parse`."""
        settings = ParseOptions(algo, granularity, paragraphs, resegment, max_words)
        return next(self._run(self._pipeline.parse, [text], settings))

    def parse_many(
        self,
        texts: Iterable[str | Document],
        *,
        algo: Algorithm | None = None,
        granularity: Granularity | None = None,
        paragraphs: ParagraphMode = "auto",
        resegment: bool = False,
        max_words: int = MAX_WORDS,
    ) -> Iterator[Document]:
        """As `parse`, lazily and in order. On a GPU the texts are parsed in batches."""
        if isinstance(texts, str):
            raise TypeError("parse_many takes several texts; give one text to parse")
        return self._run(
            self._pipeline.parse, texts, ParseOptions(algo, granularity, paragraphs, resegment, max_words)
        )

    def segment(
        self, text: str | Document, *, paragraphs: ParagraphMode = "auto", max_words: int = MAX_WORDS
    ) -> Document:
        """The text with its sentences and EDUs, and no new tree."""
        return next(
            self._run(
                self._pipeline.segment, [text], ParseOptions(paragraphs=paragraphs, max_words=max_words)
            )
        )

    def _run(
        self,
        stage: Callable[[Sequence[Document], ParseOptions], list[Document]],
        texts: Iterable[str | Document],
        settings: ParseOptions,
    ) -> Iterator[Document]:
        settings = settle(self._pipeline.folders, settings)
        for batch in self._batches(texts, settings):
            yield from stage(batch, settings)

    def _batches(self, texts: Iterable[str | Document], settings: ParseOptions) -> Iterator[list[Document]]:
        """The admitted documents. Those before a bad one come out before its error does."""
        batch: list[Document] = []
        words = 0
        try:
            for number, document in enumerate(map(_as_document, texts), 1):
                with located(document.id or f"text {number}"):
                    admit(document, self._pipeline.folders, settings)
                batch.append(document)
                words += count_words(document)
                if words > self._pipeline.batch_words:
                    yield batch
                    batch, words = [], 0
        except Exception:
            if batch:
                yield batch
            raise
        if batch:
            yield batch


def parse(text: str | Document, *, algo: Algorithm | None = None, model: ModelNames = "fast") -> Document:
    """Parse one text, by default with easy-first. The model stays loaded for the next call."""
    names = _names(model)
    folders = list(map(find_model, names))
    device = choose_device("auto", worth_a_gpu=worth_a_gpu(folders, count_words(_as_document(text))))
    return _kept_parser(names, device).parse(text, algo=algo)


def read(
    path: str | os.PathLike[str],
    format: str | None = None,
    *,
    encoding: str | None = None,
    text_field: str = "text",
) -> Iterator[Document]:
    """The documents of a file or a folder. By default the suffix or the content tells the format."""
    return read_documents(path, ReadOptions(format, encoding, text_field))


def dumps(
    document: Document, format: str = "json", *, heads: Heads = "li", relations: Scheme = "fine"
) -> str:
    """The document as `rst convert` would write it."""
    check_choice("heads", heads, Heads)
    check_choice("relations", relations, Scheme)
    return registry.render(relabel(document, relations), registry.writable(format), WriteOptions(heads))


def _names(model: ModelNames) -> tuple[str | Path, ...]:
    names = (model,) if isinstance(model, str | Path) else tuple(model)
    if not names:
        raise ValueError("name at least one model")
    return names


def _as_document(text: str | Document) -> Document:
    if not isinstance(text, str | Document):
        raise TypeError(f"expected a str or a Document, not {type(text).__name__}; rstcli.read opens files")
    return Document(text) if isinstance(text, str) else text


@lru_cache(maxsize=2)
def _kept_parser(names: tuple[str | Path, ...], device: Device) -> Parser:
    return Parser.load(names, device)
