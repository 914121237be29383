"""`rst summarize`"""

from typing import Annotated

import typer

from rstcli.cli import options as o
from rstcli.cli.inputs import InputFiles
from rstcli.cli.parsed import with_trees
from rstcli.cli.records import Out, json_line, names_json
from rstcli.cli.report import reporting
from rstcli.core.errors import warn
from rstcli.corpus.targets import Stream
from rstcli.formats.base import ReadOptions

Words = Annotated[int, typer.Option(metavar="N", min=1, help="The most words that a summary may have.")]
Json = Annotated[
    bool, typer.Option("--json", help="Write JSON Lines, with ids and offsets.", rich_help_panel=o.OUTPUT)
]


def summarize(
    context: typer.Context,
    words: Words,
    inputs: o.Inputs = None,
    from_: o.From = None,
    encoding: o.Encoding = None,
    text_field: o.TextField = "text",
    paragraphs: o.Paragraphs = "auto",
    algo: o.Algo = None,
    models: o.Models = None,
    device: o.Device = "auto",
    as_json: Json = False,
    output: Out = None,
    quiet: o.Quiet = False,
) -> None:
    """Write each document's most nuclear EDUs, on one line. Input with no tree is parsed.

    Example: rst summarize doc.txt --words 80
    """
    from rstcli.uses.summarize import choose_edus, summary_text

    with reporting(quiet) as report:
        files = InputFiles(context, inputs, ReadOptions(from_, encoding, text_field), report, output=output)
        items = with_trees(files, algo=algo, models=models, device=device, paragraphs=paragraphs)
        with Stream(output, files.sources) as out:
            for place, document in items:
                chosen = choose_edus(document, words)
                text = summary_text(document, chosen)
                if not chosen:
                    warn(f"{place}: no main nucleus fits, so the summary is empty; raise --words")
                if not (as_json or names_json(output)):
                    out.write(text + "\n")
                    continue
                edus = [
                    {"id": i + 1, "start": document.edus[i].start, "end": document.edus[i].end}
                    for i in chosen
                ]
                record = {"id": document.id, "words": len(text.split()), "text": text, "edus": edus}
                out.write(json_line(record | ({"meta": dict(document.meta)} if document.meta else {})))
