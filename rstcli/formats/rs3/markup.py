"""Parsing XML as editors leave it, with entities and external references off."""

import re
from html.entities import html5
from typing import Any

from lxml import etree

from rstcli.core.errors import RstError, warn
from rstcli.formats.plain import line_at

Element = Any  # lxml has no types

_DECLARATION = re.compile(r"\A\s*<\?xml\s[^>]*>")
_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#[0-9]+|#x[0-9a-fA-F]+);)(?P<name>\w+;)?")
_OUTSIDE_CDATA = re.compile(rf"<!\[CDATA\[.*?(?:\]\]>|\Z)|{_BARE_AMPERSAND.pattern}", re.DOTALL)
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_POSITION = re.compile(r", line \d+, column \d+$")


def parse_xml(text: str) -> Element:
    if "<!ENTITY" in text:
        line = line_at(text, text.index("<!ENTITY"))
        raise RstError("it declares an entity, and those are never expanded; write its text in place", line)
    # The text is already decoded, whatever the declaration says.
    text = _DECLARATION.sub(lambda match: "\n" * match[0].count("\n"), text)
    if _BARE_AMPERSAND.search(text) and (repaired := _OUTSIDE_CDATA.sub(_escaped, text)) != text:
        warn("an & that starts no XML entity was read as text")
        text = repaired
    try:
        root = _parse(text)
    except RstError:  # searching every file for these would cost more than parsing a rare one twice
        if not _CONTROL.search(text):
            raise
        warn("control characters, which XML forbids, were read as spaces or U+FFFD")
        root = _parse(_CONTROL.sub(lambda match: " " if match[0].isspace() else "\ufffd", text))
    if root.tag != "rst" or root.find("body") is None:
        raise RstError("this is not rs3 or rs4, which has a <body> inside <rst>", root.sourceline)
    return root


def _parse(text: str) -> Element:
    parser = etree.XMLParser(
        resolve_entities=False, load_dtd=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        return etree.fromstring(text.encode("utf-8", "replace"), parser)
    except etree.XMLSyntaxError as error:
        cause = " ".join(_POSITION.sub("", error.msg).split())
        raise RstError(f"it is not well-formed XML: {cause}", error.lineno) from None


def _escaped(match: re.Match[str]) -> str:
    if match[0].startswith("<"):
        return match[0]
    if characters := html5.get(match["name"]):  # such as &nbsp; from a web page
        return "".join(f"&#{ord(character)};" for character in characters)
    return "&amp;" + match[0][1:]
