"""Input read ahead on a thread of its own, so that waiting for more of it never holds up a result."""

import contextvars
import queue
import threading
from collections import deque
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

T = TypeVar("T")

_READ_AHEAD = 8
_PATIENCE = 0.2  # seconds to wait for the next item, where there are some already


class Feed(Generic[T]):
    def __init__(self, items: Iterable[T], size_of: Callable[[T], int]) -> None:
        self._queue: queue.Queue[tuple[T, int] | BaseException | None] = queue.Queue(_READ_AHEAD)
        self._seen: deque[tuple[T, int]] = deque()
        self._failure: BaseException | None = None
        self._closed = False
        self.ended = False  # the last item has been seen, though perhaps not taken
        context = contextvars.copy_context()  # where warnings go
        threading.Thread(target=context.run, args=(self._read, items, size_of), daemon=True).start()

    def _read(self, items: Iterable[T], size_of: Callable[[T], int]) -> None:
        try:
            for item in items:
                self._queue.put((item, size_of(item)))
                if self._closed:
                    return
        except BaseException as error:
            self._queue.put(error)
        else:
            self._queue.put(None)

    def _see_one(self, timeout: float | None) -> bool:
        try:
            message = None if self.ended else self._queue.get(timeout=timeout)
        except queue.Empty:
            return False
        if isinstance(message, tuple):
            self._seen.append(message)
        elif not self.ended:
            self.ended, self._failure = True, message
        return not self.ended

    def preview(self, enough: int) -> list[int]:
        """The sizes of the first items to come promptly, until two or more add up to `enough`."""
        total = 0
        while (total < enough or len(self._seen) < 2) and self._see_one(_PATIENCE if self._seen else None):
            total += self._seen[-1][1]
        return [size for _, size in self._seen]

    def take(self, size: int, *, wait: bool) -> list[T]:
        """The next items, until their sizes add up to more than `size` or no more come promptly."""
        items: list[T] = []
        total = 0
        while not items or total <= size:
            if not self._seen and not self._see_one(_PATIENCE if items else None if wait else 0):
                break
            item, item_size = self._seen.popleft()
            items.append(item)
            total += item_size
        if self._failure and wait and not items:
            raise self._failure
        return items

    def close(self) -> None:
        self._closed = True
        while not self._queue.empty():
            self._queue.get()
