import pytest
from browsing import in_sight, listed, status
from drawn import chain, document, ferry, ferry_gold, pipe, random_document

TOKENISED = ["I 'm sure it is on ,", "so do n’t ask ( twice ) .", "主流 媒体 的 传播", "می\u200cرسد"]


def highlighted(page, name="found"):
    return page.evaluate("name => [...CSS.highlights.get(name)].map(String)", name)


def test_the_search_ignores_tokenisation_and_case(show):
    page = show(document(TOKENISED, chain(4, "left").tree.nodes))
    expected = {
        "i'm": ["I 'm"],
        "don't": ["do n’t"],
        "on, so d": ["on , so d"],
        "(twice)": ["( twice )"],
        "so": ["so"],
        "流媒": ["流 媒"],
        "مي رسد": ["می\u200cرسد"],
        ".*[\\": [],
        "\u200c": [],
    }
    for query, found in expected.items():
        page.get_by_role("searchbox").fill(query)
        assert highlighted(page) == found


def test_enter_goes_from_result_to_result(show):
    page = show(random_document(400, 0))
    page.get_by_role("searchbox").fill("unit 39")
    assert page.locator("#position").text_content() == "11 results"
    for key in ("Enter", "Enter", "Enter", "Shift+Enter"):
        page.keyboard.press(key)
    assert highlighted(page, "current") == ["unit 39"]
    assert in_sight(page.locator(".leaf").get_by_text("unit 390", exact=True))
    assert in_sight(page.locator(".edu").nth(389))


@pytest.mark.parametrize(
    ("documents", "query", "expected"),
    [
        ([ferry()], "Causal cause", {"Relations (1)": ["2–3: causal-cause"]}),
        ([pipe()], "cause", {"Relations (1)": ["1 → 2–3: cause"]}),
        ([ferry(), ferry_gold()], "joint-l", {"Relations: Gold (1)": ["4–6: joint-list"]}),
    ],
)
def test_relations_are_found_by_name(show, documents, query, expected):
    page = show(*documents)
    page.get_by_role("searchbox").fill(query)
    assert listed(page) == expected
    page.keyboard.press("Enter")
    assert in_sight(page.locator(".label[aria-pressed=true]"))
    assert "Pinned" in status(page)


def test_an_empty_search_brings_the_differences_back(show):
    page = show(ferry(), ferry_gold())
    differences = listed(page)
    page.get_by_role("searchbox").fill("ferry")
    assert list(listed(page)) == ["In the text (1)"]
    page.get_by_role("searchbox").fill("")
    assert listed(page) == differences
