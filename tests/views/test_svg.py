import re
from collections import Counter
from dataclasses import replace

import pytest
from drawn import HOSTILE, chain, document, ferry, ferry_gold, hostile, numbered, pipe, random_document
from lxml import etree

from rstcli.core.document import SecondaryEdge
from rstcli.core.nary import join_roots
from rstcli.views.shapes import DOUBT, EDGE, FAN, NUCLEARITY, RELATION, SPAN
from rstcli.views.svg import draw_svg


def parsed(*documents):
    return etree.fromstring(draw_svg(*documents).encode())


def texts(picture):
    return [element.text for element in picture.iter("{*}text")]


def test_arrows_point_from_satellite_to_nucleus():
    picture = parsed(ferry())
    x = {element.text: float(element.get("x")) for element in picture.iter("{*}text")}
    paths = [path.get("d") for path in picture.iter("{*}path")]
    starts, tips = ([float(re.match(r"M(\S+)", d)[1]) for d in paths if part in d] for part in "qz")
    assert starts == [x["4–5"], x["1"], x["3"]]
    assert tips == pytest.approx([x["1–3"], x["2–3"], x["2"]], abs=8)
    assert x["4"] < x["joint-disjunction"] < x["5"]
    assert x["1"] < x["adversative-concession"] == x["93%"] < x["2"]


def test_a_notebook_gets_the_picture():
    assert ferry()._repr_svg_() == draw_svg(ferry())


def test_users_text_stays_text_and_nothing_reaches_the_page_around():
    picture = parsed(hostile())
    tags = {etree.QName(element).localname for element in picture.iter()}
    assert tags == {"svg", "title", "g", "rect", "path", "text", "tspan"}
    assert not {name for element in picture.iter() for name in element.attrib} & {"id", "class", "style"}
    assert set(HOSTILE[:2]) < set(texts(picture))


def test_one_edu_and_several_roots():
    assert texts(parsed(document(["Stop."], []))) == ["Stop.", "1"]
    assert "unattached" in texts(parsed(numbered(2, join_roots([(0, 1), (1, 2)]))))


@pytest.mark.parametrize(
    "make",
    [lambda: random_document(200, 0), lambda: chain(5000, "left"), lambda: chain(1500, "flat")],
    ids=["random", "chain", "list"],
)
def test_a_long_document_fits_a_sheet_with_each_edu_once(make):
    doc = make()
    picture = parsed(doc)
    assert int(picture.get("width")) < 1200
    edus = [e.text for e in picture.iter("{*}text") if e.text.startswith("unit") and not e.get("font-style")]
    assert Counter(edus) == Counter(edu.text for edu in doc.edus)


def test_a_long_comparison_fits_a_sheet_with_each_edu_twice():
    picture = parsed(random_document(200, 1), random_document(200, 2))
    assert int(picture.get("width")) < 1200
    edus = [e.text for e in picture.iter("{*}text") if e.text.startswith("unit") and not e.get("font-style")]
    assert Counter(Counter(edus).values()) == {2: 200}


def test_a_comparison_marks_each_difference_in_both_trees():
    def marks(*documents):
        picture = parsed(*documents)
        strokes = Counter(path.get("stroke") for path in picture.iter("{*}path"))
        return strokes[SPAN], strokes[NUCLEARITY], len(picture.findall(f".//*[@fill='{RELATION}']"))

    assert marks(ferry(), ferry()) == (1, 1, 1)  # the key's samples
    assert marks(ferry(), ferry_gold()) == (2 + 4, 1 + 2, 1 + 2)


def test_markers_are_underlined_in_their_relations_colour():
    picture = parsed(pipe())
    markers = {e.text: e.get("fill") for e in picture.iterfind(".//*[@text-decoration='underline']")}
    labels = {e.text: e.get("fill") for e in picture.iter("{*}text")}
    assert markers == {"and": labels["joint"], "so": labels["cause"]} == {"and": FAN, "so": EDGE}


def test_each_secondary_edge_is_drawn_once_whatever_panels_hold_its_ends():
    ends = [((i, i + 1), (j, j + 1)) for i in range(0, 60, 7) for j in (i, i + 1, 59 - i)]
    edges = [SecondaryEdge(*pair, f"edge {n}") for n, pair in enumerate([*ends, ((3, 40), (0, 60))])]
    picture = parsed(replace(random_document(60, 0), secondary_edges=tuple(edges)))
    assert sorted(text for text in texts(picture) if "edge" in text) == sorted(e.relation for e in edges)


def test_a_doubtful_relation_is_dashed():
    picture = parsed(ferry())
    assert len(picture.findall(".//*[@stroke-dasharray]")) == 1
    assert [element.text for element in picture.iterfind(f".//*[@fill='{DOUBT}']")] == ["42%"]
