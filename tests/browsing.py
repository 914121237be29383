"""Looking at a page in the browser."""

# Whether an element's middle lies in the visible part of the section that scrolls it.
IN_SIGHT = """element => {
    const [box, frame] = [element, element.closest("section")].map(each => each.getBoundingClientRect());
    const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
    return frame.left < x && x < frame.right && frame.top < y && y < frame.bottom;
}"""


def number(page, name):
    return page.get_by_role("button", name=name, exact=True)


def leaves(page):
    return page.locator(".leaf").all_text_contents()


def lit(page, role):
    return page.locator(f"aside [data-lit={role}]").all_text_contents()


def in_sight(locator):
    return locator.evaluate(IN_SIGHT)


def status(page):
    return page.get_by_role("status").last.inner_text()


def style(locator, name):
    return locator.evaluate("(element, name) => getComputedStyle(element)[name]", name)


def listed(page):
    """The list of places, by heading."""
    groups = page.locator("optgroup").all()
    return {group.get_attribute("label"): group.locator("option").all_text_contents() for group in groups}
