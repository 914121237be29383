"""The Markdown that we make of HTML's elements."""

from collections import Counter
from textwrap import indent
from typing import Any

from markdownify import MarkdownConverter


class Converter(MarkdownConverter):
    def __init__(self) -> None:
        super().__init__(
            strip=["a", "img"],
            heading_style="atx",
            escape_asterisks=False,
            escape_underscores=False,
            table_infer_header=True,
            wrap=True,  # with no width, this only turns the source's line breaks into spaces
            wrap_width=None,
        )
        self._items: Counter[int] = Counter()  # seen so far, by the list that they are in

    def convert_li(self, el: Any, text: str, parent_tags: Any) -> str:
        """The library counts the items before each one, which takes minutes on a long list."""
        marker = "- "
        if el.parent.name == "ol":
            start = el.parent.get("start", "")
            marker = f"{(int(start[:9]) if start.isdecimal() else 1) + self._items[id(el.parent)]}. "
            self._items[id(el.parent)] += 1
        return f"{marker}{indent(text.strip(), ' ' * len(marker)).lstrip()}\n" if text.strip() else ""
