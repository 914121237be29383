"""CoNLL-U: words with their tags, sentences and paragraphs, and GUM's EDUs and tree."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from rstcli.core.dependencies import ROOT, Dependency, from_dependencies
from rstcli.core.document import Document, Edu, Token
from rstcli.core.errors import RstError, warn
from rstcli.core.tree import Tree
from rstcli.formats.base import Format, ReadOptions, Record
from rstcli.formats.plain import quoted, split_lines

_START = re.compile(r"\s*(#.*\n\s*)*1(-\d+)?(\t[^\t\n]+){5}\t(\d+|_)(\t[^\t\n]+){3}$", re.MULTILINE)
_NEW_DOCUMENT = re.compile(r"\ufeff?#\s*newdoc\b")
_DISCOURSE = re.compile(
    r"(?P<name>[^:]+?)(?P<kind>_[mr])?:(?P<edu>\d{1,9})(->(?P<head>\d{1,9}))?(:(?P<order>\d{1,9}))?\b"
)
_FIELDS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
# Fields that stay strings: the library would spend most of its time on ones that are never used here.
_AS_WRITTEN = dict.fromkeys(("xpos", "feats", "head", "deps", "misc"), list.__getitem__)


@dataclass(slots=True)
class _Word:
    line: int
    form: str
    upos: str | None
    xpos: str | None
    discourse: str | None
    space_after: bool


def split(lines: Iterable[str]) -> Iterator[Record]:
    first, pending, has_words = 1, [""], False
    for number, line in enumerate(lines, 1):
        if has_words and _NEW_DOCUMENT.match(line):
            yield Record(first, "".join(pending))
            first, pending, has_words = number, [], False
        pending.append(line)
        has_words = has_words or line[:1].isdigit()
    yield Record(first, "".join(pending))


def read(text: str, options: ReadOptions) -> Document:
    sentences = list(_sentences(text))
    if not sentences:
        raise RstError("it has comments but no words", 1)
    has_paragraphs = any(_opens_paragraph(comments) for comments, _ in sentences)
    pieces: list[str] = []
    tokens: list[Token] = []
    end = paragraph = 0
    for number, (comments, words) in enumerate(sentences, 1):
        opens = number == 1 or _opens_paragraph(comments)
        gap = "" if number == 1 else "\n\n" if opens else " "
        sentence, offsets = _as_stated(words, comments.get("text") or "") or _as_spaced(words)
        paragraph, start = paragraph + opens, end + len(gap)
        known = paragraph if has_paragraphs else None
        tokens += [
            Token(start + offset, start + offset + len(word.form), number, known, word.upos, word.xpos)
            for word, offset in zip(words, offsets, strict=True)
        ]
        pieces += gap, sentence
        end = start + len(sentence)
    whole, header = "".join(pieces), sentences[0][0]
    edus, tree = _discourse([word for _, words in sentences for word in words], tokens, whole)
    meta = {key.removeprefix("meta::"): value for key, value in header.items() if key.startswith("meta::")}
    id = header.get("newdoc id") or header.get("newdoc_id") or ""
    return Document(whole, id, edus, tree, tuple(tokens), meta=meta)


def _opens_paragraph(comments: dict[str, Any]) -> bool:
    return "newpar" in comments or "newpar id" in comments


def _sentences(text: str) -> Iterator[tuple[dict[str, Any], list[_Word]]]:
    """Each sentence's comments and words."""
    from conllu.exceptions import ParseException
    from conllu.parser import DEFAULT_FIELD_PARSERS, parse_comment_line, parse_line

    parsers: dict[str, Any] = DEFAULT_FIELD_PARSERS | _AS_WRITTEN
    comments: dict[str, Any] = {}
    lines = enumerate((line.strip() for line in split_lines(text.removeprefix("\ufeff"))), 1)
    for _, block in groupby(lines, lambda numbered: bool(numbered[1])):
        rows: list[tuple[int, dict[str, Any]]] = []
        for number, line in block:
            if line.startswith("#"):
                comments.update(parse_comment_line(line))
            elif line:
                try:
                    row = parse_line(line, _FIELDS, parsers)
                except (ParseException, ValueError):
                    row = None
                if not row or len(row) < len(_FIELDS) or row["id"] is None or not row["form"].strip():
                    raise RstError(f"{quoted(line)} is not a word's ten columns with tabs between", number)
                rows.append((number, row))
        if words := _words(rows):
            yield comments, words
            comments = {}


def _words(rows: list[tuple[int, dict[str, Any]]]) -> list[_Word]:
    """The words that the text shows: `don't` gives `do` and `n't`, but `du` (de le) stays one."""
    words: list[_Word] = []
    fused, first, last = None, 0, None
    for number, row in rows:
        if isinstance(row["id"], int):
            words.append(_word(number, row))
        elif row["id"][1] == "-":
            fused, first, last = _word(number, row), len(words), row["id"][2]
        if fused and row["id"] == last:
            parts = words[first:]
            if "".join(part.form for part in parts) != fused.form:
                parts[0].form = fused.form
                parts[0].discourse = next((part.discourse for part in parts if part.discourse), None)
                del words[first + 1 :]
            for part in words[first:]:
                part.space_after = part is words[-1] and fused.space_after
            fused = None
    return words


def _word(line: int, row: dict[str, Any]) -> _Word:
    misc = f"|{row['misc']}"
    discourse = misc.partition("|Discourse=")[2].partition("|")[0] or None
    upos, xpos = (None if row[tag] == "_" else row[tag] for tag in ("upos", "xpos"))
    return _Word(line, row["form"].strip(), upos, xpos, discourse, "|SpaceAfter=No" not in misc)


def _as_stated(words: list[_Word], text: str) -> tuple[str, list[int]] | None:
    """The sentence's `# text` and each word's offset in it, if the words spell it."""
    offsets, end = [], 0
    for word in words:
        start = text.find(word.form, end)
        if start < 0 or text[end:start].strip():
            return None
        offsets.append(start)
        end = start + len(word.form)
    return (text, offsets) if end == len(text) else None


def _as_spaced(words: list[_Word]) -> tuple[str, list[int]]:
    pieces, offsets, end = [], [], 0
    for word in words:
        pieces.append(word.form + " " * word.space_after)
        offsets.append(end)
        end += len(pieces[-1])
    return "".join(pieces).rstrip(), offsets


def _discourse(words: list[_Word], tokens: list[Token], text: str) -> tuple[tuple[Edu, ...], Tree | None]:
    """The EDUs and tree, from marks like `Discourse=joint-list_m:3->2:0` on each EDU's first word."""
    starts = [index for index, word in enumerate(words) if word.discourse]
    if not starts:
        return (), None
    if starts[0]:
        raise RstError("the first word has no Discourse=, so it is in no EDU; add one", words[0].line)
    edus = []
    for start, end in zip(starts, [*starts[1:], len(words)], strict=True):
        first, last = tokens[start], tokens[end - 1]
        edus.append(Edu(first.start, last.end, text[first.start : last.end], first.sentence, first.paragraph))
    marks = [_mark(words[start], number) for number, start in enumerate(starts, 1)]
    if any(mark.head is not None and not 0 <= mark.head < len(marks) for mark in marks):
        warn("its Discourse= marks point at EDUs that it lacks, so it was read without a tree")
        return tuple(edus), None
    return tuple(edus), from_dependencies(marks)


def _mark(word: _Word, number: int) -> Dependency:
    mark = _DISCOURSE.match(word.discourse or "")
    if not mark or (not mark["head"] and mark["name"].upper() != ROOT.relation):
        raise RstError("its Discourse= is neither like `causal-cause:2->1:0` nor like `ROOT:1:0`", word.line)
    if int(mark["edu"]) != number:
        raise RstError(f"EDU {number} begins here, but its Discourse= calls it {mark['edu']}", word.line)
    if not mark["head"]:
        return ROOT
    return Dependency(int(mark["head"]) - 1, mark["name"], mark["kind"] == "_m", int(mark["order"] or 0))


def recognise(start: str) -> bool:
    return bool(_START.match("\n".join(split_lines(start))))


CONLLU = Format("conllu", (".conllu",), read, split=split, recognise=recognise)
