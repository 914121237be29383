"""`rst chunk`"""

from typing import Annotated, Any

import typer

from rstcli.cli import options as o
from rstcli.cli.parsing import Parsing
from rstcli.cli.records import Out, json_line, meta_of
from rstcli.cli.report import reporting
from rstcli.core.document import Document
from rstcli.core.errors import warn
from rstcli.corpus.targets import Stream, on_terminal
from rstcli.uses import chunk as chunking

Words = Annotated[
    int, typer.Option(metavar="N", min=1, help="The most words that a chunk may have, unless it is one EDU.")
]


def chunk(
    words: Words,
    input: o.Input,
    parsing: Parsing,
    as_json: o.JsonLines = False,
    output: Out = None,
    quiet: o.Quiet = False,
) -> None:
    """Cut documents for retrieval, at the tree's highest boundaries. Input with no tree is parsed.

    Example: rst chunk corpus/ --words 200 -o chunks.jsonl
    """
    with reporting(quiet) as report:
        inputs = input.open(report, output)
        items = parsing.with_trees(inputs, report, output)
        readable = on_terminal(output) and not as_json
        with Stream(output, inputs.sources) as out:
            for place, document in items:
                pieces = chunking.chunk(document, words=words)
                if over := sum(piece.words > words for piece in pieces):
                    warn(f"{place}: {over} chunk(s) are over {words} words, since an EDU is never cut")
                for number, piece in enumerate(pieces, 1):
                    record = _record(document, number, piece)
                    out.write(_for_reader(record) if readable else json_line(record))


def _record(document: Document, number: int, piece: chunking.Chunk) -> dict[str, Any]:
    record = {
        "id": document.id,
        "chunk": number,
        "edus": [piece.edus[0] + 1, piece.edus[1]],
        "start": piece.start,
        "end": piece.end,
        "words": piece.words,
        "text": piece.text,
    }
    return record | meta_of(document)


def _for_reader(record: dict[str, Any]) -> str:
    return (
        f"── {record['id']}, chunk {record['chunk']}: {record['words']} words\n{record['text'].strip()}\n\n"
    )
