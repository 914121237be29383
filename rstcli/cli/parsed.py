"""Input for the commands that need a tree, whether or not the input has one."""

from collections.abc import Callable, Iterator

from rstcli.cli.inputs import InputFiles
from rstcli.core.document import Document
from rstcli.core.errors import located
from rstcli.core.options import Algorithm, Device, ParagraphMode, ParseOptions
from rstcli.corpus.sources import Item


def with_trees(
    files: InputFiles,
    *,
    algo: Algorithm | None,
    models: list[str] | None,
    device: Device,
    paragraphs: ParagraphMode,
) -> Iterator[Item]:
    """Each good document with its own tree, or else a parsed one. The model loads when it is first needed."""
    parse = None
    for place, document in files:
        if document.tree is None:
            parse = parse or _load(
                models or ["fast"], device, ParseOptions(algo, paragraphs=paragraphs), document, files
            )
            with files.report.going_on(place), located(place):
                document = parse(document)
        if document.tree is not None:
            yield Item(place, document)


def _load(
    models: list[str], device: Device, settings: ParseOptions, first: Document, files: InputFiles
) -> Callable[[Document], Document]:
    from rstcli.parser.pipeline import Pipeline, admit, count_words, settle, worth_a_gpu
    from rstcli.store.devices import choose_device
    from rstcli.store.finding import find_model

    folders = [find_model(name) for name in models]
    settings = settle(folders, settings)
    likely_words = count_words(first) * len(files.sources)
    pipeline = Pipeline(folders, choose_device(device, worth_a_gpu=worth_a_gpu(folders, likely_words)))

    def parse(document: Document) -> Document:
        admit(document, folders, settings)
        return pipeline.parse([document], settings)[0]

    return parse
