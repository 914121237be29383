"""JSON, the one lossless format: a document a line."""

from rstcli.core.document import Document
from rstcli.formats.base import ANNOTATIONS, Format, ReadOptions
from rstcli.formats.json.records import recognise, split
from rstcli.formats.json.writing import write


def read(source: str, options: ReadOptions) -> Document:
    from rstcli.formats.json.reading import (
        read_json,
    )  # loads msgspec, which other formats should not wait for

    return read_json(source, options)


JSON = Format(
    "json", (".json", ".jsonl", ".ndjson"), read, write, split, recognise, holds_many=True, keeps=ANNOTATIONS
)
