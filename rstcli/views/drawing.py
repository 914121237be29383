"""A tree as a picture or a page."""

from typing import Literal

from rstcli.core.document import Document
from rstcli.core.options import check_choice
from rstcli.core.relations import Scheme, relabel
from rstcli.views.page import draw_page
from rstcli.views.svg import draw_svg

Drawing = Literal["svg", "html"]


def draw(
    document: Document, format: Drawing = "svg", *, gold: Document | None = None, relations: Scheme = "fine"
) -> str:
    """The picture or the interactive page of `rst view`. With `gold`, both trees and their differences."""
    check_choice("format", format, Drawing)
    check_choice("relations", relations, Scheme)
    return (draw_svg if format == "svg" else draw_page)(
        relabel(document, relations), gold and relabel(gold, relations)
    )
