"""Breaking text into lines, in whatever unit the view measures width."""

import re
from collections.abc import Callable, Iterator, Sequence

from rstcli.views.markers import Run

Measure = Callable[[str], float]

# Chinese and Japanese may break between any two characters, but punctuation and numbers stay with their word.
_SPACELESS = "[\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff9f\U00020000-\U0003ffff]"
_OPENING, _CLOSING = "（［｛〈《「『【〔", "，。、；：？！．％）］｝〉》」』】〕"
_COMBINING = "\u0300-\u036f\u3099\u309a\ufe00-\ufe0f\U000e0100-\U000e01ef"
_AFTER_SPACE = f"(?<= )(?<![{_OPENING}] )(?![{_CLOSING}])"
_WITHOUT_SPACE = (
    f"(?:(?<={_SPACELESS})|(?={_SPACELESS}))"
    rf"(?<![ {_OPENING}“‘(\[0-9])(?![ {_CLOSING}{_COMBINING}”’…—·々ー,.;:?!%)\]])"
)


def wrap(text: str, width: float, measure: Measure) -> list[str]:
    """At least one line. White space collapses, and a word wider than a line is cut."""
    lines, used = [""], 0.0
    for word in _words(" ".join(text.split())):
        for piece in [word] if measure(word.rstrip()) <= width else _cut(word, width, measure):
            if lines[-1] and used + measure(piece.rstrip()) > width:
                lines.append("")
                used = 0
            lines[-1] += piece
            used += measure(piece)
    return [line.strip() for line in lines]


def wrap_runs(runs: Sequence[Run], width: float, measure: Measure) -> list[list[Run]]:
    """`wrap` for the text that the runs add up to. A run that is broken goes on in the next line."""
    text = "".join(run.text for run in runs)
    lines, start = [], 0
    pending, run_start = list(reversed(runs)), 0
    for line in wrap(text, width, measure):
        start = text.index(line, start)
        end, pieces = start + len(line), []
        while start < end:
            run_end = run_start + len(pending[-1].text)
            if start < run_end:
                pieces.append(Run(text[start : min(end, run_end)], pending[-1].marks))
                start = min(end, run_end)
            else:
                run_start += len(pending.pop().text)
        lines.append(pieces)
    return lines


def _words(text: str) -> list[str]:
    """The pieces between which a line may break, each with the space that follows it."""
    breaks = "(?<= )" if text.isascii() else f"{_AFTER_SPACE}|{_WITHOUT_SPACE}"  # slow to compile
    return [word for word in re.split(breaks, text) if word]


def _cut(word: str, width: float, measure: Measure) -> Iterator[str]:
    piece, used = "", 0.0
    for character in _characters(word):
        size = measure(character)
        if piece and used + size > width and character != " ":
            yield piece
            piece, used = "", 0
        piece += character
        used += size
    yield piece


def _characters(word: str) -> list[str]:
    """What a reader takes for single characters: a letter with its accents, or a joined emoji."""
    if word.isascii():
        return list(word)
    import regex

    characters: list[str] = regex.findall(r"\X", word)
    return characters
