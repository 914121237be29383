"""Breaking text into lines, in whatever unit the view measures width."""

from collections.abc import Callable, Iterator


def wrap(text: str, width: float, measure: Callable[[str], float]) -> list[str]:
    """At least one line. White space collapses, and a word wider than a line is cut."""
    lines: list[list[str]] = [[]]
    space, used = measure(" "), 0.0
    for word in text.split():
        for piece in [word] if measure(word) <= width else _cut(word, width, measure):
            size = measure(piece)
            if lines[-1] and used + size > width:
                lines.append([])
                used = 0
            lines[-1].append(piece)
            used += size + space
    return [" ".join(line) for line in lines]


def _cut(word: str, width: float, measure: Callable[[str], float]) -> Iterator[str]:
    piece, used = "", 0.0
    for character in _characters(word):
        size = measure(character)
        if piece and used + size > width:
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
