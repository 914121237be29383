"""One panel in SVG: a line over each span, arcs from satellite to nucleus, and a fan over several nuclei.

Every style is an attribute, because a stylesheet would reach the rest of a notebook.
"""

from collections.abc import Iterator
from html import escape
from math import copysign

from rich.cells import cell_len

from rstcli.views.layout import COLUMN, Panel, Placed
from rstcli.views.wrapping import wrap

PAPER, PANEL, RULE, INK, SOFT = "#ffffff", "#f6f7f9", "#d9dee4", "#1c2530", "#5d6875"
ARC, FAN = "#17629e", "#7b3f9d"
SPAN, NUCLEARITY, RELATION = "#c73a12", "#0a5fd0", "#ffdf7e"  # the marks of differences
OTHER_SPAN = {"stroke": SPAN, "stroke_width": 2, "stroke_dasharray": "5 3"}
OTHER_NUCLEARITY = {"stroke": NUCLEARITY, "stroke_width": 2.6}

PILL, RISE, INSET = 9, 22, 6  # pixels: half the height of a number, an arc's height, the gap beside a line
TEXT_SIZE, LEADING, LABEL_SIZE = 12.5, 16, 11
FOLDED_LINES, FOLDED_CHARACTERS = 3, 2_000  # more than fill those lines; one long EDU may head many cards

# Helvetica's advance widths in ems, roughly. The reader's font is unknown, so no measure could be exact.
_ADVANCES = (
    dict.fromkeys("ijl'’‘", 0.23) | dict.fromkeys(" ftI.,:;!/[]", 0.28) | dict.fromkeys('r-()"“”', 0.34)
)
_ADVANCES |= dict.fromkeys("cksvxyzJ", 0.5) | {"w": 0.73} | dict.fromkeys("mMW@%—…", 0.92)


def text_width(text: str, size: float) -> float:
    return size * sum(_ADVANCES.get(c) or (0.72 if c.isupper() else 0.56) * cell_len(c) for c in text)


def tag(name: str, content: str = "", /, **attributes: object) -> str:
    """`content` is markup. Underscores in an attribute's name become hyphens."""
    values = {
        key: f"{v:.1f}".removesuffix(".0") if isinstance(v, float) else v for key, v in attributes.items()
    }
    start = "".join(f' {key.replace("_", "-")}="{value}"' for key, value in values.items())
    return f"<{name}{start}>{content}</{name}>" if content else f"<{name}{start}/>"


def text(words: str, x: float, y: float, size: float, fill: str, **attributes: object) -> str:
    """The only way in which users' text enters the picture."""
    return tag("text", escape(words, quote=False), x=x, y=y, font_size=size, fill=fill, **attributes)


def line(path: str, **attributes: object) -> str:
    return tag("path", d=path, fill="none", **{"stroke": SOFT, "stroke_width": 1.1, **attributes})


def box(x: float, y: float, width: float, height: float, **attributes: object) -> str:
    """A rectangle whose top edge has its middle at (x, y)."""
    return tag("rect", x=x - width / 2, y=y, width=width, height=height, **attributes)


def draw_panel(panel: Panel) -> tuple[list[str], float]:
    """The shapes and their height, with the top span's line at y = 0."""
    comparing = bool(panel.diagram.title)  # then colour means a difference and nothing else
    shapes: list[str] = []
    height = 0.0
    for placed in panel.placed:
        if placed.children:
            shapes += _links(placed, SOFT if comparing else ARC, SOFT if comparing else FAN)
        else:
            words = panel.diagram.texts[placed.unit.head]
            leaf, bottom = _folded(placed, words) if placed.unit.children else _edu(placed, words)
            shapes += leaf
            height = max(height, bottom)
        shapes += _span(placed)
    return shapes, height


def _span(placed: Placed) -> Iterator[str]:
    unit, differs = placed.unit, "span" in placed.unit.differences
    style = OTHER_SPAN if differs else {"stroke": INK, "stroke_width": 1.4}
    yield line(f"M{placed.left + INSET} {placed.y}H{placed.right - INSET}", **style)
    ink, folded = SPAN if differs else INK, unit.children and not placed.children
    width, rim = max(2 * PILL, text_width(unit.name, LABEL_SIZE) + 12), ink if differs or folded else SOFT
    yield box(placed.x, placed.y - PILL, width, 2 * PILL, rx=PILL, fill=ink if folded else PAPER, stroke=rim)
    yield text(unit.name, placed.x, placed.y + 4, LABEL_SIZE, PAPER if folded else ink)


def _lines(placed: Placed, words: str, padding: int) -> list[str]:
    return wrap(words, placed.right - placed.left - 2 * padding, lambda piece: text_width(piece, TEXT_SIZE))


def _edu(placed: Placed, words: str) -> tuple[list[str], float]:
    lines, top = _lines(placed, words, INSET + 2), placed.y + PILL + 4
    shapes = [text(row, placed.x, top + LEADING * n, TEXT_SIZE, INK) for n, row in enumerate(lines, 1)]
    return shapes, top + LEADING * len(lines) + 4


def _folded(placed: Placed, words: str) -> tuple[list[str], float]:
    """A card with the start of the span's head EDU."""
    lines, top = _lines(placed, words[:FOLDED_CHARACTERS], INSET + 10), placed.y + PILL + 4
    if len(lines) > FOLDED_LINES:
        lines[FOLDED_LINES - 1 :] = [lines[FOLDED_LINES - 1] + "…"]
    height = LEADING * (len(lines) + 1) + 10
    card = box(placed.x, top, placed.right - placed.left - 2 * INSET, height, rx=4, fill=PANEL, stroke=RULE)
    rows = [
        text(row, placed.x, top + LEADING * n, TEXT_SIZE, SOFT, font_style="italic")
        for n, row in enumerate(lines, 1)
    ]
    return [card, *rows, text("unfolded below", placed.x, top + height - 8, 10, SOFT)], top + height


def _links(parent: Placed, arc_colour: str, fan_colour: str) -> Iterator[str]:
    nuclei = [child for child in parent.children if not child.unit.satellite]
    if len(nuclei) > 1:
        yield from _fan(parent, nuclei, fan_colour)
    else:
        yield line(f"M{parent.x} {parent.y}V{nuclei[0].y}")
    for i, child in enumerate(parent.children):
        if child.unit.satellite:
            end, step = (nuclei[0], 1) if child.x < parent.x else (nuclei[-1], -1)
            yield from _arc(parent, child, end, (child.x + parent.children[i + step].x) / 2, arc_colour)


def _stroke(parent: Placed, colour: str) -> dict[str, object]:
    return OTHER_NUCLEARITY if "nuclearity" in parent.unit.differences else {"stroke": colour}


def _arc(parent: Placed, satellite: Placed, nucleus: Placed, label_x: float, colour: str) -> Iterator[str]:
    """Long arcs are flat on top, so that one height serves all and none runs into the level above."""
    x, y, side = satellite.x, satellite.y - PILL, copysign(1, nucleus.x - satellite.x)
    end = nucleus.x - side * 6
    bend = side * min(abs(end - x), COLUMN) / 2
    stroke = _stroke(parent, colour)
    yield line(
        f"M{x} {y}q{bend / 4} {-RISE} {bend} {-RISE}H{end - bend}q{bend * 0.75} 0 {bend} {RISE}", **stroke
    )
    yield tag("path", d=f"M{end} {y}l{-side * 8.5} -4l{side * 5.5} -5z", fill=stroke["stroke"])
    yield from _label(parent, satellite.unit.relation, label_x, y - RISE - 5, str(stroke["stroke"]))
    if satellite.unit.confidence:
        yield text(satellite.unit.confidence, label_x, y - RISE + 13, 10, SOFT)


def _fan(parent: Placed, nuclei: list[Placed], colour: str) -> Iterator[str]:
    first, stroke = nuclei[0].unit, _stroke(parent, colour)
    dots = {"stroke_dasharray": "2 4"} if parent.unit.artificial else {}
    rays = "".join(f"M{parent.x} {parent.y + 30}L{nucleus.x} {nucleus.y - PILL}" for nucleus in nuclei)
    yield line(rays, **stroke, **dots)
    yield from _label(parent, first.relation, parent.x, parent.y + 24, str(stroke["stroke"]))
    if first.confidence:
        x = parent.x + _label_width(first.relation) / 2 + 6
        yield text(first.confidence, x, parent.y + 24, 10, SOFT, text_anchor="start")


def _label_width(relation: str) -> float:
    return min(text_width(relation, LABEL_SIZE), COLUMN - INSET)


def _label(parent: Placed, relation: str, x: float, y: float, colour: str) -> Iterator[str]:
    width = _label_width(relation)
    if "relation" in parent.unit.differences:
        yield box(x, y - 11, width + 6, 14, rx=3, fill=RELATION)
        colour = INK
    too_long = width < text_width(relation, LABEL_SIZE)
    squeeze = {"textLength": width, "lengthAdjust": "spacingAndGlyphs"} if too_long else {}
    yield text(relation, x, y, LABEL_SIZE, colour, **squeeze)
