"""The page and the picture in headless Chromium."""

import shutil

import pytest
from drawn import HOSTILE, chain, document, ferry, ferry_gold, hostile, random_document

from rstcli.views.page import draw_page
from rstcli.views.svg import draw_svg

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH")


@pytest.fixture(scope="module")
def tab():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        yield browser.new_page(viewport={"width": 1440, "height": 900})
        browser.close()


@pytest.fixture
def show(tab, tmp_path):
    """Opens a drawing from a file. The test fails if it logs an error or asks for any other file."""
    trouble = []
    listeners = {
        "pageerror": lambda error: trouble.append(error),
        "console": lambda message: trouble.append(message.text),
        "request": lambda request: request.is_navigation_request() or trouble.append(request.url),
    }

    def open_drawing(*documents, draw=draw_page):
        path = tmp_path / ("tree.html" if draw is draw_page else "tree.svg")
        path.write_text(draw(*documents), encoding="utf-8")
        tab.mouse.move(0, 0)
        tab.goto(path.as_uri())
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield open_drawing
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert trouble == []


def number(page, name):
    return page.get_by_role("button", name=name, exact=True)


def leaves(page):
    return page.locator(".leaf").all_text_contents()


def lit(page, role):
    return page.locator(f"aside [data-lit={role}]").all_text_contents()


def test_a_span_folds_to_its_head_and_unfolds_again(show):
    page, texts = show(ferry()), [edu.text for edu in ferry().edus]
    assert leaves(page) == texts
    number(page, "1–3").click()
    assert leaves(page) == ["the ferry stayed3 EDUs", *texts[3:]]
    assert page.locator(".label b").all_text_contents() == ["causal-result", "joint-disjunction"]
    page.keyboard.press("Enter")
    assert leaves(page) == texts


def test_pointing_at_a_relation_lights_its_text(show):
    page = show(ferry())
    page.get_by_text("adversative-concession").hover()
    assert lit(page, "satellite") == ["Although the wind fell,"]
    assert lit(page, "nucleus") == ["the ferry stayed", "because its engine failed."]
    assert page.locator("footer").text_content().startswith("adversative-concession 93%")
    first, last = (
        leaf.evaluate("leaf => getComputedStyle(leaf).backgroundColor")
        for leaf in (page.locator(".leaf").first, page.locator(".leaf").last)
    )
    assert first != last
    page.mouse.move(0, 0)
    assert page.locator("[data-lit]").count() == 0


def test_a_long_document_opens_folded_to_fit_and_the_text_leads_into_it(show):
    page = show(random_document(200, 0))
    assert 5 <= len(leaves(page)) <= 8
    assert page.locator("main section").evaluate("tree => tree.scrollWidth <= tree.clientWidth")
    page.locator("aside").get_by_text("unit 150", exact=True).click()
    box = page.locator("main").get_by_text("unit 150", exact=True).last.bounding_box()
    assert 0 < box["x"] < 1000
    assert 0 < box["y"] < 900
    page.get_by_role("button", name="Unfold all").click()
    assert leaves(page) == [f"unit {i + 1}" for i in range(200)]
    page.get_by_role("button", name="Overview").click()
    assert len(leaves(page)) <= 8


def test_a_long_chain_unfolds_to_its_end(show):
    page = show(chain(2000, "right"))
    page.locator("#unfold").click()
    assert page.locator(".leaf").count() == 2000


def test_one_edu(show):
    assert leaves(show(document(["Stop."], []))) == ["Stop."]


def test_a_comparison_marks_lights_and_folds_both_trees(show):
    page = show(ferry(), ferry_gold())
    assert page.locator(".label.relation b").all_text_contents() == ["joint-disjunction", "joint-list"]
    assert page.locator(".label.nuclearity b").all_text_contents() == ["causal-result"] * 2
    assert page.locator(".number.span").all_text_contents() == ["5", "5–6", "5", "6"]
    ours, theirs = (leaf.bounding_box() for leaf in page.locator("main").get_by_text("People queued").all())
    assert ours["x"] == theirs["x"]
    page.get_by_text("joint-list").hover()
    assert lit(page, "other") == ["or walked, which took hours.", "or walked ,", "which took hours ."]
    number(page, "4–5").click()
    assert page.locator(".inside").all_text_contents() == ["2 differences", "4 differences"]


def test_two_long_trees_scroll_sideways_together(show):
    page = show(random_document(40, 1), random_document(40, 2))
    page.get_by_role("button", name="Unfold all").click()
    page.evaluate("main.lastChild.scrollLeft = 1234")
    page.wait_for_function("() => main.querySelector('section').scrollLeft === 1234")
    assert page.locator("main section").last.bounding_box()["y"] < 500


def test_users_text_stays_text(show):
    page = show(hostile(), hostile())
    page.locator(".label").first.hover()
    assert page.evaluate("window.ran") is None
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    assert leaves(page)[:2] == HOSTILE[:2]
    assert HOSTILE[0] in page.locator("footer").text_content()
    assert page.title().startswith(HOSTILE[0] + HOSTILE[1])


def test_no_two_texts_of_a_picture_overlap(show):
    words = "WHEN Mammoth MEMBERSHIP fees went up, little 渡し船の運賃が上がりました https://example.org/a/long/path"
    nodes = random_document(20, 3).tree.nodes
    page = show(document([words] * 20, nodes), draw=draw_svg)
    boxes = page.evaluate(
        "[...document.querySelectorAll('text')].map(t => t.getBoundingClientRect().toJSON())"
    )
    assert len(boxes) > 100
    for i, a in enumerate(boxes):
        for b in boxes[:i]:
            apart = a["right"] <= b["left"] or b["right"] <= a["left"]
            assert apart or a["bottom"] - 2 <= b["top"] or b["bottom"] - 2 <= a["top"]
