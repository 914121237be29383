"""Taking values out of parsed JSON, with messages that say which one is wrong."""

import json
from collections.abc import Iterator
from typing import Any

from rstcli.core.errors import RstError
from rstcli.core.tree import Span

_KINDS = {
    str: "a string",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "a list",
    dict: "an object",
}


def whole(value: Any) -> Any:
    """3.0 as 3, since pandas writes a column of whole numbers so once it has a gap."""
    return int(value) if type(value) is float and value.is_integer() else value


class Fields:
    """A JSON object and its name in messages. A null counts as a missing key."""

    def __init__(self, values: Any, name: str) -> None:
        if type(values) is not dict:
            raise RstError(f"{name} must be an object, not {_shown(values)}")
        self.values: dict[str, Any] = values
        self.name = name

    def optional(self, key: str, kind: type) -> Any:
        value = whole(self.values.get(key)) if kind is int else self.values.get(key)
        if value is not None and type(value) is not kind and (type(value), kind) != (int, float):
            raise self.wrong(key, _KINDS[kind])
        return value

    def required(self, key: str, kind: type) -> Any:
        if (value := self.optional(key, kind)) is None:
            raise RstError(f"{self.name} has no {key!r}; add it as {_KINDS[kind]}")
        return value

    def name_at(self, key: str) -> str:
        if not (name := self.required(key, str)).strip():
            raise self.wrong(key, "a name")
        return str(name)

    def number(self, key: str, least: int) -> int | None:
        """An optional count that has reached `least`."""
        if (number := self.optional(key, int)) is not None and number < least:
            raise self.wrong(key, f"{least} or more")
        return None if number is None else int(number)

    def offsets(self, least: int, length: int) -> tuple[int, int]:
        """`start` and `end`, which lie in a text of this length and not before `least`."""
        start, end = self.required("start", int), self.required("end", int)
        if not least <= start < end <= length:
            raise RstError(
                f"{self.name} spans offsets {start} to {end}, which is no range within {least} to {length}"
            )
        return start, end

    def span(self, key: str, size: int) -> Span:
        """A range of EDUs, which the file counts from 1 and inclusively."""
        pair = [whole(number) for number in self.required(key, list)]
        if [type(number) for number in pair] != [int, int] or not 1 <= pair[0] <= pair[1] <= size:
            raise self.wrong(key, f"[first, last] within the EDUs 1 to {size}")
        return pair[0] - 1, pair[1]

    def each(self, key: str, name: str) -> Iterator["Fields"]:
        for number, values in enumerate(self.optional(key, list) or (), 1):
            yield Fields(values, f"{name} {number}")

    def wrong(self, key: str, expected: str) -> RstError:
        return RstError(f"the {key!r} of {self.name} must be {expected}, not {_shown(self.values[key])}")


def _shown(value: Any) -> str:
    try:
        text = json.dumps(value, ensure_ascii=False)
    except RecursionError:
        text = _KINDS[type(value)]
    return text if len(text) <= 30 else text[:30] + "…"
