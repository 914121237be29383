"""Input for the commands that need a tree, whether or not the input has one."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rstcli.cli.inputs import InputFiles
from rstcli.core.errors import located
from rstcli.core.settings import Algorithm, Device, ParagraphMode, Settings
from rstcli.formats.sources import Item

if TYPE_CHECKING:
    from rstcli.runtime.pipeline import Pipeline


def with_trees(
    files: InputFiles,
    *,
    algo: Algorithm | None,
    models: list[str] | None,
    device: Device,
    paragraphs: ParagraphMode,
) -> Iterator[Item]:
    """Each good document with its own tree, or else a parsed one. The model loads when it is first needed."""
    pipeline: Pipeline | None = None
    for place, document in files:
        if document.tree is not None:
            yield Item(place, document)
            continue
        from rstcli.runtime.devices import choose_device
        from rstcli.runtime.folder import find_model
        from rstcli.runtime.pipeline import Pipeline, admit, count_words, settle, worth_a_gpu

        folders = pipeline.folders if pipeline else [find_model(name) for name in models or ["fast"]]
        settings = settle(folders, Settings(algo, paragraphs=paragraphs))
        pipeline = pipeline or Pipeline(
            folders, choose_device(device, worth_a_gpu=worth_a_gpu(folders, count_words(document)))
        )
        with files.report.going_on(place), located(place):
            admit(document, folders, settings)
            (document,) = pipeline.parse([document], settings)
        if document.tree is not None:
            yield Item(place, document)
