from browsing import in_sight, lit, number, status, style
from drawn import pipe


def test_a_marker_is_underlined_in_its_relations_colour(show):
    page = show(pipe())
    colours = [style(page.get_by_role("button", name=name), "color") for name in ("joint", "cause")]
    assert len(set(colours)) == 2
    for part in ("aside", "main"):
        markers = page.locator(f"{part} u")
        assert markers.all_text_contents() == ["and", "so"]
        assert [style(marker, "textDecorationColor") for marker in markers.all()] == colours


def test_a_relation_names_its_marker_and_the_marker_leads_to_it(show):
    page = show(pipe())
    page.get_by_role("button", name="joint").hover()
    assert lit(page, "marker") == ["and"]
    assert "marked by “and”" in status(page)
    number(page, "1–3").click()
    page.locator("aside u").last.click()
    assert in_sight(page.locator(".label.edge[aria-pressed=true]"))
    assert lit(page, "satellite") == ["The pipe froze"]
    assert lit(page, "nucleus") == ["and so it burst ,", "flooding the cellar ."]


def test_a_secondary_edge_lies_beneath_the_text_and_points_at_its_target(show):
    page = show(pipe())
    _, second, third = (leaf.bounding_box() for leaf in page.locator(".leaf").all())
    tip = page.locator("main .link.edge .tip").bounding_box()
    assert second["x"] + second["width"] / 2 < tip["x"] < third["x"] + third["width"] / 2
    assert tip["y"] > third["y"] + third["height"]
    number(page, "1–3").click()
    assert page.locator(".label").count() == 0
    assert page.locator(".leaf .edge").text_content() == "1 secondary edge"
