"""A tree, or two compared, as a picture with no script. It has its own paper, and so suits any background."""

from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

from rstcli.core.document import Document
from rstcli.views import shapes as s
from rstcli.views.comparison import compare, tally
from rstcli.views.diagram import Diagram, diagram_of
from rstcli.views.layout import COLUMN, COLUMNS, Panel, figures
from rstcli.views.printable import one_line

MARGIN, GAP = 16, 24  # pixels
FONTS = "Helvetica, Arial, 'Liberation Sans', sans-serif"


class Block(NamedTuple):
    """SVG elements that move together, and the room that they take."""

    shapes: list[str]
    width: float
    height: float

    def at(self, x: float, y: float) -> str:
        return s.tag("g", "\n".join(["", *self.shapes, ""]), transform=f"translate({x:.0f} {y:.0f})")


def draw_svg(document: Document, gold: Document | None = None) -> str:
    diagrams = compare(document, gold) if gold else [diagram_of(document, widest=COLUMNS)]
    rows = list(_rows([_figure(panels) for panels in figures(diagrams)]))
    sheet = _stack([_key(diagrams), *rows] if gold else rows, ruled=True)
    width, height = round(sheet.width) + 2 * MARGIN, round(sheet.height) + 2 * MARGIN
    title = s.tag("title", escape(one_line(f"RST tree {document.id}")))
    paper = s.tag("rect", width=width, height=height, rx=8, fill=s.PAPER)
    picture = s.tag(
        "svg",
        "\n".join(["", title, paper, sheet.at(MARGIN, MARGIN), ""]),
        xmlns="http://www.w3.org/2000/svg",
        width=width,
        height=height,
        viewBox=f"0 0 {width} {height}",
        font_family=FONTS,
        text_anchor="middle",
    )
    return picture + "\n"


def _figure(panels: Sequence[Panel]) -> Block:
    blocks = []
    for panel in panels:
        shapes, height = s.draw_panel(panel)
        tree, title = Block(shapes, panel.placed[0].right, height), panel.diagram.title
        top = s.PILL + (18 if title else 0)
        heading = [s.text(title, s.INSET, 11, 12.5, s.SOFT, text_anchor="start", font_weight="bold")]
        blocks.append(Block([*(heading if title else []), tree.at(0, top)], tree.width, top + height))
    return _stack(blocks, ruled=False)


def _rows(blocks: Sequence[Block]) -> Iterator[Block]:
    """The blocks in order, side by side where they fit."""
    row = blocks[0]
    for block in blocks[1:]:
        if (width := row.width + GAP + block.width) > COLUMNS * COLUMN + GAP:
            yield row
            row = block
        else:
            row = Block([*row.shapes, block.at(row.width + GAP, 0)], width, max(row.height, block.height))
    yield row


def _stack(blocks: Sequence[Block], ruled: bool) -> Block:
    shapes, width, y = [], max(block.width for block in blocks), 0.0
    for block in blocks:
        if y and ruled:
            shapes.append(s.line(f"M0 {y - GAP / 2:.0f}h{width}", stroke=s.RULE))
        shapes.append(block.at(0, y))
        y += block.height + GAP
    return Block(shapes, width, y - GAP)


def _key(diagrams: Sequence[Diagram]) -> Block:
    """A sample of each mark, and how often it occurs."""
    shapes, x = [], float(s.INSET)
    for kind, phrase in [(None, "Differences"), *tally(diagrams)]:
        if kind == "relation":
            shapes.append(s.box(x + 12, 1, 24, 13, rx=3, fill=s.RELATION))
        elif kind:
            shapes.append(
                s.line(f"M{x:.0f} 8h24", **(s.OTHER_SPAN if kind == "span" else s.OTHER_NUCLEARITY))
            )
        x += 30 if kind else 0
        shapes.append(s.text(phrase, x, 12, 12, s.INK, text_anchor="start"))
        x += s.text_width(phrase, 12) + 20
    return Block(shapes, x, 14)
