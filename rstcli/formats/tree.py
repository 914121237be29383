"""The tree drawn for a terminal."""

from rstcli.core.document import Document
from rstcli.formats.base import ANNOTATIONS, Format, WriteOptions


def write(document: Document, options: WriteOptions) -> str:
    from rstcli.views.terminal import draw_terminal

    return draw_terminal(document, options.width, options.colour)


TREE = Format("tree", (".tree",), write=write, holds_many=True, keeps=ANNOTATIONS)
