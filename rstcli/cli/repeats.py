"""Keeping one cause from flooding stderr."""

import threading
from collections import Counter
from collections.abc import Callable

_SAID_IN_FULL = 3
_SECONDS_HELD = 1  # a program that feeds us line by line may be waiting for the message


class Repeats:
    """Says the first few messages of each cause at once, and of later ones the last, with a count."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self._counts: Counter[str] = Counter()
        self._held: dict[str, tuple[str, int]] = {}
        self._lock = threading.Lock()

    def say(self, message: str, cause: str) -> None:
        with self._lock:
            self._counts[cause] += 1
            if self._counts[cause] <= _SAID_IN_FULL:
                self._say(message)
                return
            if not self._held:
                timer = threading.Timer(_SECONDS_HELD, self.close)
                timer.daemon = True
                timer.start()
            self._held[cause] = message, self._held.get(cause, ("", 0))[1] + 1

    def close(self) -> None:
        """Say what is held back."""
        with self._lock:
            for cause, (message, count) in self._held.items():
                self._say(message if count == 1 else f"{message} ({self._counts[cause]:,} times so far)")
            self._held.clear()
