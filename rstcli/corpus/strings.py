"""Reading documents from a string, which has no name to give them ids."""

import io
from collections.abc import Iterator

from rstcli.core.document import Document
from rstcli.core.errors import located
from rstcli.formats import registry
from rstcli.formats.base import ReadOptions, Record


def documents_in(text: str, options: ReadOptions) -> Iterator[Document]:
    """Stops at the first fault."""
    text = text.removeprefix("\ufeff")
    format = registry.readable(options.format) if options.format else registry.by_content(text)
    assert format.read
    for record in format.split(io.StringIO(text, newline="")) if format.split else [Record(1, text)]:
        with located("the text", record.line if format.split else None):
            document = format.read(record.text, options)
        yield document
