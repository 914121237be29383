"""Parsing XML as editors leave it, with entities and external references off."""

import codecs
import re
from contextlib import suppress
from html.entities import html5
from typing import Any

from lxml import etree

from rstcli.core.errors import RstError, UsageError, warn
from rstcli.formats.decoding import check_encoding, decode
from rstcli.formats.plain import line_at

Element = Any  # lxml has no types

_DECLARATION = re.compile(r"\A\s*<\?xml\s[^>]*>")
_DECLARED_ENCODING = re.compile(rb"<(?:\?xml[^<>]*encoding|encoding\s+name)\s*=\s*[\"']([\w.-]+)")
_CDATA_OR_BARE_AMPERSAND = re.compile(
    r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!(?:amp|lt|gt|quot|apos|#[0-9]+|#x[0-9a-fA-F]+);)(?P<name>\w+;)?",
    re.DOTALL,
)
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_POSITION = re.compile(r", line \d+, column \d+$")


def parse_bytes(data: bytes, encoding: str | None) -> Element:
    """lxml follows a byte-order mark or a declaration. What it refuses is decoded and repaired."""
    # Editors save as UTF-8 without updating the declaration, and other text is hardly ever valid UTF-8.
    is_utf8 = not data.isascii() and data.decode("utf-8", "ignore").encode() == data
    if not encoding:
        with suppress(RstError):
            root = _parse(data, "utf-8" if is_utf8 else None)
            if not root.getroottree().docinfo.doctype:  # which could declare entities, or excuse unknown ones
                return root
    return parse_text(decode(data, encoding or ("utf-8" if is_utf8 else _declared_encoding(data))))


def _declared_encoding(data: bytes) -> str | None:
    """What the XML declaration or RSTTool's `<encoding name=…/>` names, if that can be right."""
    if not (declared := _DECLARED_ENCODING.search(data)):
        return None
    try:
        check_encoding(name := declared[1].decode())
    except UsageError:
        return None
    return None if codecs.lookup(name).name.startswith("utf") else name


def parse_text(text: str) -> Element:
    if not text.strip():
        raise RstError("it is empty: there is no text to work on")
    if "<!ENTITY" in text:
        line = line_at(text, text.index("<!ENTITY"))
        raise RstError("it declares an entity, and those are never expanded; write its text in place", line)
    # The text is already decoded, whatever the declaration says.
    text = _DECLARATION.sub(lambda match: "\n" * match[0].count("\n"), text)
    if (repaired := _CDATA_OR_BARE_AMPERSAND.sub(_escaped, text)) != text:
        warn("an & that starts no XML entity was read as text")
    text, controls = _CONTROL.subn(lambda match: " " if match[0].isspace() else "\ufffd", repaired)
    if controls:
        warn("control characters, which XML forbids, were read as spaces or U+FFFD")
    return _parse(text.encode("utf-8", "replace"))


def _parse(data: bytes, encoding: str | None = None) -> Element:
    parser = etree.XMLParser(
        encoding=encoding,
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        cause = " ".join(_POSITION.sub("", error.msg).split())
        raise RstError(f"it is not well-formed XML: {cause}", error.lineno) from None
    if root.tag != "rst" or root.find("body") is None:
        raise RstError("this is not rs3 or rs4, which has a <body> inside <rst>", root.sourceline)
    return root


def _escaped(match: re.Match[str]) -> str:
    if match[0].startswith("<"):
        return match[0]
    if characters := html5.get(match["name"]):  # such as &nbsp; from a web page
        return "".join(f"&#{ord(character)};" for character in characters)
    return "&amp;" + match[0][1:]
