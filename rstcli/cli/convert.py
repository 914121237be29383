"""`rst convert`"""

from rstcli.cli import options as o
from rstcli.cli.report import reporting
from rstcli.corpus.output import choose_format, writing


def convert(
    input: o.Input,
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
        inputs = input.open(report, output, trees_only=True)
        with writing(output, format, inputs, heads, relations) as out:
            report.each(inputs, out.write)
