import unicodedata
from dataclasses import replace

import pytest
from documents import TREE_FORMATS, over, write

from rstcli.core.document import SecondaryEdge, Signal
from rstcli.core.tree import Node, Tree
from rstcli.views.page import draw_page
from rstcli.views.svg import draw_svg

CONTROLS = {chr(code) for code in range(256) if unicodedata.category(chr(code)) == "Cc"} - {"\t", "\n"}
WORD = "a" + "".join(sorted(control for control in CONTROLS if not control.isspace())) + "\ud800"
TEXT = WORD + "".join(sorted(CONTROLS)) + "z"
DOCUMENT = replace(
    over(Tree([Node(0, 1, 2, "NS", TEXT)]), [TEXT, TEXT]),
    id=TEXT,
    secondary_edges=(SecondaryEdge((0, 1), (1, 2), WORD),),
    signals=(Signal((1, 2), "dm", "dm", (1,)), Signal((1, 2), WORD, WORD, (), WORD)),
)


@pytest.mark.parametrize("format", [*TREE_FORMATS, "edus", "tree"])
def test_no_format_writes_one_raw(format):
    text, heard = write(format, DOCUMENT)
    assert not set(text) & {*CONTROLS, "\ud800"}
    assert any("U+FFFD" in message for message in heard) == (format not in ("json", "tree"))


@pytest.mark.parametrize("draw", [draw_page, draw_svg])
def test_a_view_shows_them_as_escapes(draw):
    drawn = draw(DOCUMENT)
    assert not set(drawn) & {*CONTROLS, "\ud800"} and "x9b" in drawn
