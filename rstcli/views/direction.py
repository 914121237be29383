"""Which EDUs read from right to left."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from unicodedata import bidirectional

from rstcli.core.document import Edu


def right_to_left(edus: Sequence[Edu]) -> Iterator[bool]:
    """An EDU with letters of both directions, or none, goes the way that most of its paragraph goes.

    Browsers go by the first letter, which turns a Persian clause around if it begins with a Latin name.
    """
    for _, paragraph in groupby(edus, lambda edu: edu.paragraph):
        counts = [_letters(edu.text) for edu in paragraph]
        mostly = sum(leftward - rightward for leftward, rightward in counts) > 0
        yield from (
            mostly if bool(leftward) == bool(rightward) else bool(leftward) for leftward, rightward in counts
        )


def _letters(text: str) -> tuple[int, int]:
    """How many run leftward, and how many rightward."""
    classes = Counter(map(bidirectional, text))
    return classes["R"] + classes["AL"], classes["L"]
