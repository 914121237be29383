"""CoNLL-U: words with their tags, sentences and paragraphs, and GUM's EDUs and tree."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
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


@dataclass(slots=True)
class _Word:
    line: int
    form: str
    upos: str | None
    xpos: str | None
    discourse: str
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
    from conllu.parser import parse_comment_line, parse_id_value

    comments: dict[str, Any] = {}
    rows: list[tuple[Any, _Word]] = []
    for number, line in enumerate([*map(str.strip, split_lines(text.removeprefix("\ufeff"))), ""], 1):
        if line.startswith("#"):
            comments.update(parse_comment_line(line))
        elif line:
            # The library's own `parse_line` also cuts at double spaces, which a word or its MISC may hold.
            columns = line.split("\t")
            try:
                id = parse_id_value(columns[0])
            except (ParseException, ValueError):
                id = None
            if id is None or len(columns) < 10 or not columns[1].strip():
                raise RstError(f"{quoted(line)} is not a word's ten columns with tabs between", number)
            rows.append((id, _word(number, columns)))
        elif rows:
            if words := _shown_words(rows):
                yield comments, words
            comments, rows = {}, []


def _word(line: int, columns: list[str]) -> _Word:
    upos, xpos, misc = columns[3], columns[4], "|" + columns[9]
    return _Word(
        line,
        columns[1].strip(),
        None if upos == "_" else upos,
        None if xpos == "_" else xpos,
        misc.partition("|Discourse=")[2].partition("|")[0],
        "|SpaceAfter=No" not in misc,
    )


def _shown_words(rows: list[tuple[Any, _Word]]) -> list[_Word]:
    """The words that the text shows: `don't` gives `do` and `n't`, but `du` (de le) stays one."""
    words: list[_Word] = []
    fused, first, last = None, 0, None
    for id, word in rows:
        if isinstance(id, int):
            words.append(word)
        elif id[1] == "-":
            fused, first, last = word, len(words), id[2]
        if fused and id == last:
            parts = words[first:]
            if "".join(part.form for part in parts) != fused.form:
                parts[0].form = fused.form
                parts[0].discourse = next((part.discourse for part in parts if part.discourse), "")
                del words[first + 1 :]
            for part in words[first:]:
                part.space_after = part is words[-1] and fused.space_after
            fused = None
    return words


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
    """The words spaced by their `SpaceAfter`, and each one's offset."""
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
    mark = _DISCOURSE.match(word.discourse)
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
