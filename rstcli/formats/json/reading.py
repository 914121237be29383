"""One JSON object as a document, checked so that later steps can trust it."""

import json
import re
from dataclasses import replace
from typing import Any

from rstcli.core.document import Document, Edu, SecondaryEdge, Signal, Token, join_edus
from rstcli.core.errors import RstError, warn
from rstcli.core.nary import roots
from rstcli.core.tree import Node, Tree
from rstcli.formats.base import ReadOptions
from rstcli.formats.json.fields import Fields, whole
from rstcli.formats.json.writing import VERSION
from rstcli.formats.plain import line_at, listed, quoted

_KEYS = {"rstcli", "id", "edus", "nodes", "secondary_edges", "signals", "tokens", "meta", "parser"}
_DEEPEST = 100
_SURROGATE = re.compile("[\ud800-\udfff]")
_SPACE = re.compile(r"\s*")


def read(source: str, options: ReadOptions) -> Document:
    fields = Fields(_parse(source), "the document")
    _check_depth(
        {key: value for key, value in fields.values.items() if key not in _KEYS - {"meta", "parser"}}
    )
    version = fields.number("rstcli", 1)
    if version and version > VERSION:
        raise RstError(
            f"it is in version {version} of the JSON format, and this rst reads {VERSION}; upgrade rst"
        )
    key = "text" if version else options.text_field
    if version is None and "edus" not in fields.values:
        return Document(_text(fields, key), _id(fields), meta=_others(fields, {key, "id"}))
    text, edus = _text_and_edus(fields, key)
    return Document(
        text,
        _id(fields),
        edus,
        _tree(fields, len(edus)),
        _tokens(fields, text),
        tuple(_edge(edge, len(edus)) for edge in fields.each("secondary_edges", "secondary edge")),
        tuple(_signal(signal, len(edus)) for signal in fields.each("signals", "signal")),
        _others(fields, {key, *_KEYS}) | (fields.optional("meta", dict) or {}),
        fields.optional("parser", dict) or {},
    )


def _parse(source: str) -> Any:
    try:
        # Python and pandas write NaN for a missing value, and hand-made files have tabs in their strings.
        return json.loads(source, parse_constant=lambda name: None, strict=False)
    except json.JSONDecodeError as error:
        cause = error.msg.lower().removesuffix(" at").removesuffix(" starting")
        line = line_at(source.rstrip(), error.pos)
        raise RstError(f"it is not valid JSON: {cause} at column {error.colno}", line) from None
    except (ValueError, RecursionError):
        raise RstError("its JSON has a number too long or nesting too deep to read") from None


def _check_depth(passed_through: Any) -> None:
    """Writing and pickling recurse, so what is only carried along must be shallow."""
    level = [passed_through]
    for _ in range(_DEEPEST):
        parts = (each.values() if type(each) is dict else each for each in level)
        if not (level := [inner for part in parts for inner in part if type(inner) in (dict, list)]):
            return
    raise RstError(f"its JSON is nested more than {_DEEPEST} deep; flatten it")


def _others(fields: Fields, known: set[str]) -> dict[str, Any]:
    return {key: value for key, value in fields.values.items() if key not in known}


def _id(fields: Fields) -> str:
    if type(id := whole(fields.values.get("id"))) is int:
        return str(id)
    return str(fields.optional("id", str) or "")


def _text(fields: Fields, key: str) -> str:
    if key not in fields.values:
        keys = f", only {listed([quoted(key) for key in fields.values])}" if fields.values else ""
        raise RstError(f"it has no key {key!r}{keys}; name the one with the text with `text_field=`")
    if not (text := fields.optional(key, str) or "").strip():
        raise RstError(f"its {key!r} is empty: there is no text to work on")
    return _whole_characters(text)


def _whole_characters(text: str) -> str:
    text, halves = _SURROGATE.subn("\ufffd", text)
    if halves:
        warn("half of a surrogate pair in its text was read as U+FFFD")
    return text


def _text_and_edus(fields: Fields, key: str) -> tuple[str, tuple[Edu, ...]]:
    """EDUs without offsets are looked for in the text; without a text, they make one."""
    given = fields.optional("edus", list) or []
    units = [Fields({"text": edu} if type(edu) is str else edu, f"EDU {n}") for n, edu in enumerate(given, 1)]
    if units and key not in fields.values:
        paragraphs = [unit.number("paragraph", 1) or 0 for unit in units]
        text = join_edus([_edu_text(unit) for unit in units], paragraphs).text
    else:
        text = _text(fields, key)
    edus: list[Edu] = []
    before = Edu(0, 0, "")
    for number, unit in enumerate(units, 1):
        if unit.optional("id", int) not in (number, None):
            raise unit.wrong("id", str(number))
        edu = _placed(unit, text, before.end) if "start" in unit.values else _found(unit, text, before.end)
        _check_blank(text[before.end : edu.start], f"before EDU {number}")
        sentence = unit.number("sentence", before.sentence or 1)
        before = replace(edu, sentence=sentence, paragraph=unit.number("paragraph", before.paragraph or 1))
        edus.append(before)
    if edus:
        _check_blank(text[before.end :], "after the last EDU")
    return text, tuple(edus)


def _edu_text(unit: Fields) -> str:
    if not (text := unit.required("text", str).strip()):
        raise RstError(f"{unit.name} is empty; remove it")
    return _SURROGATE.sub("\ufffd", text)


def _placed(unit: Fields, text: str, least: int) -> Edu:
    start, end = unit.offsets(least, len(text))
    piece, stated = text[start:end], unit.optional("text", str)
    if stated not in (piece, None) and _SURROGATE.sub("\ufffd", stated) != piece:
        raise RstError(
            f"{unit.name} is {quoted(stated)}, but the text at its offsets is {quoted(piece)}; "
            "offsets count Unicode characters from 0"
        )
    if piece.isspace():
        raise RstError(f"{unit.name} is empty; remove it")
    return Edu(start, end, piece)


def _found(unit: Fields, text: str, least: int) -> Edu:
    """The EDU where the text goes on with its characters, however either is spaced."""
    start = end = _after_space(text, least)
    for character in "".join(_edu_text(unit).split()):
        end = _after_space(text, end) + 1
        if text[end - 1 : end] != character:
            found = quoted(text[start : start + 31])
            raise RstError(f"{unit.name} is {quoted(_edu_text(unit))}, but the text goes on with {found}")
    return Edu(start, end, text[start:end])


def _after_space(text: str, offset: int) -> int:
    space = _SPACE.match(text, offset)
    return space.end() if space else offset


def _check_blank(gap: str, where: str) -> None:
    if gap.strip():
        raise RstError(f"the text {quoted(gap.strip())} {where} is in no EDU; add it to one")


def _tree(fields: Fields, size: int) -> Tree | None:
    if (given := fields.optional("nodes", list)) is None:
        return None
    if not size:
        raise RstError("it has 'nodes' but no 'edus'; add the EDUs")
    if len(given) != size - 1:
        raise RstError(f"a binary tree over its {size} EDUs has {size - 1} nodes, but it has {len(given)}")
    tree = Tree(_node(node, size) for node in fields.each("nodes", "node"))
    if sum(node.artificial for node in tree.nodes) != len(roots(tree)) - 1:
        raise RstError("an artificial node is below a real one, though it may only join roots")
    return tree


def _node(node: Fields, size: int) -> Node:
    (start, cut), (after, end) = node.span("left", size), node.span("right", size)
    if after != cut:
        raise node.wrong("right", f"a range that starts at EDU {cut + 1}")
    if (nuclearity := node.required("nuclearity", str)) not in ("NS", "SN", "NN"):
        raise node.wrong("nuclearity", "NS, SN or NN")
    if (confidence := node.optional("confidence", float)) is not None and not 0 <= confidence <= 1:
        raise node.wrong("confidence", "between 0 and 1")
    added, artificial = bool(node.optional("added", bool)), bool(node.optional("artificial", bool))
    return Node(start, cut, end, nuclearity, node.name_at("relation"), added, artificial, confidence)


def _tokens(fields: Fields, text: str) -> tuple[Token, ...]:
    tokens: list[Token] = []
    before = Token(0, 0, 1)
    for token in fields.each("tokens", "token"):
        before = Token(
            *token.offsets(before.end, len(text)),
            token.number("sentence", before.sentence) or token.required("sentence", int),
            token.number("paragraph", before.paragraph or 1),
            token.optional("upos", str),
            token.optional("xpos", str),
        )
        tokens.append(before)
    return tuple(tokens)


def _edge(edge: Fields, size: int) -> SecondaryEdge:
    return SecondaryEdge(edge.span("source", size), edge.span("target", size), edge.name_at("relation"))


def _signal(signal: Fields, size: int) -> Signal:
    tokens = [whole(token) for token in signal.optional("tokens", list) or ()]
    if not all(type(token) is int and token > 0 for token in tokens):
        raise signal.wrong("tokens", "a list of positions counted from 1")
    return Signal(
        signal.span("source", size),
        signal.required("type", str),
        signal.required("subtype", str),
        tuple(tokens),
        signal.optional("status", str),
        signal.span("target", size) if signal.optional("target", list) is not None else None,
    )
