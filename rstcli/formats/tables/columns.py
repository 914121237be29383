"""Which column of a table has the text, and which the id."""

import json
from collections.abc import Sequence
from typing import Any

from rstcli.core.errors import RstError
from rstcli.formats.base import ReadOptions, Record
from rstcli.formats.plain import listed, quoted


def columns_named(name: str, header: Sequence[str]) -> list[int]:
    """Letter case and the spaces around a name count only where they tell two columns apart."""
    loose = [index for index, own in enumerate(header) if own.strip().casefold() == name.strip().casefold()]
    return [index for index in loose if header[index] == name] or loose


class Columns:
    def __init__(self, header: Sequence[str], options: ReadOptions) -> None:
        self.header = header
        self.text = self._find(options.text_field, "text")
        has_id = options.id_field or columns_named("id", header)
        self.id = self._find(options.id_field or "id", "id") if has_id else None
        self.keys: dict[str, int] = {}  # in `meta`
        for index, name in enumerate(map(str.strip, header)):
            while not name or name in self.keys:
                name = f"{name or 'column'}_{index + 1}"
            self.keys[name] = index

    def _find(self, name: str, part: str) -> int:
        found = columns_named(name, self.header)
        if len(found) > 1:
            raise RstError(f"it has {len(found)} columns named {name!r}; rename all but one")
        if not found:
            names = listed([quoted(own) for own in self.header] or ["rows"])
            raise RstError(
                f"it has no column {name!r}, only {names}; name the one with the {part} with `{part}_field=`"
            )
        return found[0]

    def record(self, row: Sequence[Any], line: int) -> Record | RstError:
        text, id = row[self.text], None if self.id is None else row[self.id]
        if not isinstance(text, str) or not text.strip():
            fault = "empty" if text is None or isinstance(text, str) else "not a string"
            return RstError(f"its {self.header[self.text]!r} is {fault}: there is no text to work on", line)
        # A numeric id also stays in `meta`, so that results can be joined to their rows.
        taken = (self.text, None if isinstance(id, int | float) else self.id)
        meta = {
            key: row[index]
            for key, index in self.keys.items()
            if index not in taken and (self.header[index] or row[index])
        }
        document = {"rstcli": 1, "id": id.strip() if isinstance(id, str) else id, "text": text, "meta": meta}
        return Record(line, json.dumps(document, ensure_ascii=False, default=_spelled))


def _spelled(value: object) -> str:
    """A value that JSON has no type for, such as a date."""
    return value.hex() if isinstance(value, bytes) else str(value)
