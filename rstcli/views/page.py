"""A tree, or two compared, as one HTML page that needs no other file. The scripts in browser/ draw it."""

from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from html import escape
from pathlib import Path
from string import Template

import msgspec

from rstcli.core.document import Document
from rstcli.views.comparison import compare, tally
from rstcli.views.diagram import Diagram, diagram_of
from rstcli.views.printable import one_line
from rstcli.views.svg import draw_strips
from rstcli.views.wording import DOUBTFUL, edu_count, percent

# The files of each kind are joined in this order. The scripts then share one scope.
_STYLES = ("colours", "frame", "tree", "text", "print")
_SCRIPTS = (
    "elements", "diagrams", "folding", "drawing", "lighting", "moving", "text",
    "places", "differences", "search", "saving", "start",
)  # fmt: skip


def draw_page(document: Document, gold: Document | None = None) -> str:
    diagrams = compare(document, gold) if gold else [diagram_of(document)]
    facts = f"<span>{edu_count(len(document.edus))}</span>"
    if gold:
        marks = [f'<span class="{kind}">{phrase}</span>' for kind, phrase in tally(diagrams)]
        facts = " ".join(["<span>Differences</span>", *marks])
    style = "\n".join(_asset(f"{name}.css") for name in _STYLES)
    script = "\n".join(['"use strict";', *(_asset(f"{name}.js") for name in _SCRIPTS)])
    return Template(_asset("page.html")).substitute(
        title=escape(one_line(document.id) or "RST tree"),
        facts=facts,
        diagrams=_as_json(diagrams),
        strips="".join(draw_strips(document, gold)),
        doubtful=percent(DOUBTFUL),
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
    )


def _asset(name: str) -> str:
    return (Path(__file__).parent / "browser" / name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    """The page's policy lets the browser run this source and no other, and fetch nothing."""
    return "sha256-" + b64encode(sha256(source.encode()).digest()).decode()


def _as_json(diagrams: Sequence[Diagram]) -> str:
    """Without a `<`, nothing in it can end its script element."""
    data = [
        {"title": each.title, "units": list(each.units.values()), "texts": each.texts, "edges": each.edges}
        for each in diagrams
    ]
    return msgspec.json.encode(data).decode().replace("<", "\\u003c")
