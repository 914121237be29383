"""`rst convert`"""

import typer

from rstcli.cli import options as o
from rstcli.cli.inputs import InputFiles
from rstcli.cli.output import choose_format, writing
from rstcli.cli.report import reporting
from rstcli.formats.base import ReadOptions


def convert(
    context: typer.Context,
    inputs: o.Inputs = None,
    from_: o.From = None,
    encoding: o.Encoding = None,
    text_field: o.TextField = "text",
    to: o.To = None,
    output: o.Out = None,
    heads: o.Heads = "li",
    relations: o.Relations = "fine",
    quiet: o.Quiet = False,
) -> None:
    """Write trees in another format, or as dependencies.

    Example: rst convert corpus/ --to dep -o dependencies/
    """
    with reporting(quiet) as report:
        format = choose_format(to, output)
        reading = ReadOptions(from_, encoding, text_field)
        files = InputFiles(context, inputs, reading, report, trees_only=True, output=output)
        with writing(files, output, format, heads, relations) as out:
            for place, document in files:
                with report.going_on(place):
                    out.write(document)
