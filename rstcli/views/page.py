"""A tree, or two compared, as one HTML page that needs no other file. page.js does the drawing."""

import json
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import asdict
from hashlib import sha256
from html import escape
from pathlib import Path
from string import Template

from rstcli.core.document import Document
from rstcli.views.comparison import compare, tally
from rstcli.views.diagram import Diagram, diagram_of
from rstcli.views.printable import one_line
from rstcli.views.wording import edu_count


def draw_page(document: Document, gold: Document | None = None) -> str:
    diagrams = compare(document, gold) if gold else [diagram_of(document)]
    facts = f"<span>{edu_count(len(document.edus))}</span>"
    if gold:
        marks = [f'<span class="{kind}">{phrase}</span>' for kind, phrase in tally(diagrams)]
        facts = " ".join(["<span>Differences</span>", *marks])
    style, script = _asset("page.css"), _asset("page.js")
    return Template(_asset("page.html")).substitute(
        title=escape(one_line(document.id) or "RST tree"),
        facts=facts,
        diagrams=_as_json(diagrams),
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
    )


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    """The page's policy lets the browser run this source and no other, and fetch nothing."""
    return "sha256-" + b64encode(sha256(source.encode()).digest()).decode()


def _as_json(diagrams: Sequence[Diagram]) -> str:
    """Without a `<`, nothing in it can end its script element."""
    data = [
        {
            "title": diagram.title,
            "texts": diagram.texts,
            "paragraphs": diagram.paragraphs,
            "units": [asdict(unit) for unit in diagram.units.values()],
        }
        for diagram in diagrams
    ]
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
