"""JSON, the one lossless format: a document a line."""

from rstcli.formats.base import ANNOTATIONS, Format
from rstcli.formats.json.reading import read
from rstcli.formats.json.records import recognise, split
from rstcli.formats.json.writing import write

JSON = Format(
    "json", (".json", ".jsonl", ".ndjson"), read, write, split, recognise, holds_many=True, keeps=ANNOTATIONS
)
