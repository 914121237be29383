import re
from dataclasses import replace
from itertools import pairwise

import pytest
from drawn import CHINESE, chain, document, ferry, hostile, numbered, pipe, random_document
from rich.cells import cell_len

from rstcli.core.document import Document
from rstcli.core.errors import RstError
from rstcli.core.nary import join_roots
from rstcli.core.tree import Node
from rstcli.views.terminal import draw_terminal


def body(doc, width=80):
    return draw_terminal(doc, width, False).split("\n")[2:-2]


def test_nuclei_run_straight_and_satellites_branch_off():
    assert draw_terminal(ferry(), 80, False).split("\n") == [
        "ferry  5 EDUs   ━━ nucleus  ── satellite",
        "",
        "    ╭──────────────────────────── 1 Although the wind fell,",
        "    ↓ adversative-concession 93%",
        "━┯━━┷━━┯━━━━━━━━━━━━━━━━━━━━━━━━━ 2 the ferry stayed",
        " │     ↑ causal-cause 88%",
        " │     ╰───────────────────────── 3 because its engine failed.",
        " ↑ causal-result 42%",
        " ╰──┲━━━━━━━━━━━━━━━━━━━━━━━━━━━━ 4 People queued",
        "    ┃ joint-disjunction 81%",
        "    ┗━━━━━━━━━━━━━━━━━━━━━━━━━━━━ 5 or walked, which took hours.",
        "",
        "",
    ]


def test_nuclei_of_a_flat_node_share_one_line():
    assert body(chain(3, "flat")) == [
        "━┳━━━━━━ 1 unit 1",
        " ┃ list",
        " ┣━━━━━━ 2 unit 2",
        " ┃ list",
        " ┗━━━━━━ 3 unit 3",
    ]


def test_several_roots_are_not_joined():
    lines = body(numbered(3, [*join_roots([(0, 1), (1, 3)]), Node(1, 2, 3, "NS", "cause")]))
    assert [line[:12] for line in lines[:3]] == ["━" * 12, "┆ unattached", "━┯" + "━" * 10]


def test_one_edu():
    assert draw_terminal(document(["Stop."], []), 80, False) == "doc  1 EDU\n\n━━━━━ 1 Stop.\n\n"


def test_edus_without_a_tree_are_listed():
    drawn = draw_terminal(replace(chain(2, "left"), tree=None), 80, False)
    assert drawn == "doc  2 EDUs, no tree\n\n 1 unit 1\n 2 unit 2\n\n"


def test_plain_text_asks_for_a_parse():
    with pytest.raises(RstError, match=r"rstcli\.parse"):
        draw_terminal(Document("Not yet cut."), 80, False)


@pytest.mark.parametrize("shape", ["left", "right", "flat"])
def test_a_long_chain_keeps_its_text_on_screen(shape):
    lines = body(chain(5000, shape))
    assert len(lines) == 2 * 5000 - 1
    assert max(map(len, lines)) <= 80
    assert {line.index("unit") for line in lines[::2]} <= set(range(41))


def test_a_node_too_tall_to_draw_names_its_spans():
    assert body(chain(100, "right"))[3] == "┆ list  2 ← 3–100"
    assert body(chain(100, "left"))[-2] == "┆ elaboration  1–99 ← 100"


@pytest.mark.parametrize("width", [30, 80, 200])
@pytest.mark.parametrize("seed", range(8))
def test_every_vertical_line_is_unbroken(width, seed):
    lines = [line.ljust(width) for line in ["", *body(random_document(60, seed), width), ""]]
    goes_down, goes_up = "│┃↑↓╭┣┮┲┯┳", "│┃↑↓╰┗┣┶┷"
    for upper, lower in pairwise(lines):
        assert len(upper) == width
        assert [c in goes_down for c in upper] == [c in goes_up for c in lower]


@pytest.mark.parametrize("word", ["語", "e\u0301", "👩\u200d🔬", "x"])
def test_text_wraps_by_cells_and_keeps_characters_whole(word):
    lines = body(document([word * 100], []), 40)
    assert {cell_len(line) for line in lines[:-1]} == {40}
    assert sum(line.count(word) for line in lines) == 100


def test_long_names_wrap_too():
    doc = document(["a", "b"], [Node(0, 1, 2, "NS", "Q" * 200)], id="Z" * 200)
    drawn = draw_terminal(doc, 40, False)
    assert max(map(len, drawn.split("\n"))) == 40
    assert (drawn.count("Q"), drawn.count("Z")) == (200, 200)


def test_colour_adds_only_styles():
    coloured = draw_terminal(ferry(), 80, True)
    assert "\x1b[36m" in coloured
    assert re.sub(r"\x1b\[\d+m", "", coloured) == draw_terminal(ferry(), 80, False)


def test_users_text_is_never_obeyed():
    drawn = draw_terminal(hostile(), 200, False)
    assert drawn.replace("\n", "").isprintable()
    assert r"\x1b[2J [bold]red[/bold] \x00" in drawn


def test_markers_are_underlined_in_their_relations_colour():
    coloured = draw_terminal(pipe(), 80, True)
    assert "\x1b[4;35mand\x1b[0m \x1b[4;32mso\x1b[0m it burst" in coloured
    assert "\x1b[35m┃ joint" in coloured
    assert "\x1b[32m↳ cause" in coloured


def test_a_secondary_edge_is_written_under_its_source():
    assert body(pipe())[:3] == [
        "━┳━━━━━━━━━━━━━━━━ 1 The pipe froze",
        " ┃                   ↳ cause 1 → 2–3",
        " ┃ joint",
    ]


def test_chinese_keeps_to_its_column():
    assert body(document([CHINESE[:43]], []), 32) == [
        "━━━━━ 1 虽然风停了，渡轮",
        "        （Harbour Queen）仍未开",
        "        航，因为发动机在2020年就",
        "        坏了。",
    ]
