"""`rst parse` and `rst segment`"""

from typing import Annotated

import typer

from rstcli.cli import options as o
from rstcli.cli.inputs import InputFiles
from rstcli.cli.output import choose_format, writing
from rstcli.cli.report import reporting
from rstcli.core.errors import UsageError
from rstcli.core.options import MAX_WORDS, Granularity, ParseOptions
from rstcli.formats.base import ReadOptions

MANY = "Many documents"

Levels = Annotated[
    Granularity | None,
    typer.Option(
        help="For top-down: split straight to EDUs, by way of sentences, or of paragraphs too.",
        show_default="d2s2e",
        rich_help_panel=o.PARSING,
    ),
]
Resegment = Annotated[
    bool, typer.Option("--resegment", help="Ignore the input's own EDUs.", rich_help_panel=o.PARSING)
]
MaxWords = Annotated[
    int, typer.Option(metavar="N", min=1, help="Refuse a document with more words.", rich_help_panel=o.INPUT)
]
Jobs = Annotated[
    int | None,
    typer.Option(
        "--jobs", "-j", metavar="N", min=1, help="Cores to use.", show_default="all", rich_help_panel=MANY
    ),
]
Cluster = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Work on this Dask scheduler's cluster.", rich_help_panel=MANY),
]
Resume = Annotated[
    bool,
    typer.Option(
        "--resume", help="With -o DIR/: do only what is missing or out of date.", rich_help_panel=MANY
    ),
]


def parse(
    context: typer.Context,
    inputs: o.Inputs = None,
    algo: o.Algo = None,
    granularity: Levels = None,
    resegment: Resegment = False,
    models: o.Models = None,
    device: o.Device = "auto",
    from_: o.From = None,
    encoding: o.Encoding = None,
    text_field: o.TextField = "text",
    paragraphs: o.Paragraphs = "auto",
    max_words: MaxWords = MAX_WORDS,
    to: o.To = None,
    output: o.Out = None,
    heads: o.Heads = "li",
    relations: o.Relations = "fine",
    quiet: o.Quiet = False,
    jobs: Jobs = None,
    cluster: Cluster = None,
    resume: Resume = False,
) -> None:
    """Build the discourse tree of each document. EDUs that the input already has are kept.

    Example: rst parse doc.txt --algo top-down
    """
    with reporting(quiet) as report:
        format = choose_format(to, output)
        if not format.holds_tree:
            report.warning(
                f"the {format.name} format leaves out the tree; --to names another, such as tree or json"
            )
        files = InputFiles(context, inputs, ReadOptions(from_, encoding, text_field), report, output=output)
        with writing(files, output, format, heads, relations) as out:
            from rstcli.batch.job import Job
            from rstcli.cli.batch_run import BatchRun

            settings = ParseOptions(algo, granularity, paragraphs, resegment, max_words)
            BatchRun(Job(tuple(models or ["fast"]), device, settings), files, out, resume=resume).run(
                jobs, cluster
            )


def segment(
    context: typer.Context,
    inputs: o.Inputs = None,
    resegment: Resegment = False,
    models: o.Models = None,
    device: o.Device = "auto",
    from_: o.From = None,
    encoding: o.Encoding = None,
    text_field: o.TextField = "text",
    paragraphs: o.Paragraphs = "auto",
    max_words: MaxWords = MAX_WORDS,
    to: o.To = None,
    output: o.Out = None,
    quiet: o.Quiet = False,
    jobs: Jobs = None,
    cluster: Cluster = None,
    resume: Resume = False,
) -> None:
    """Cut each document into sentences and elementary discourse units (EDUs).

    Example: rst segment doc.txt -o doc.edus
    """
    with reporting(quiet) as report:
        format = choose_format(to, output, readable="edus")
        if format.name in ("brackets", "dis", "rsd", "dep"):
            raise UsageError(
                f"the {format.name} format needs a tree; use `rst parse`, or --to edus, json or rs3"
            )
        files = InputFiles(context, inputs, ReadOptions(from_, encoding, text_field), report, output=output)
        with writing(files, output, format) as out:
            from rstcli.batch.job import Job
            from rstcli.cli.batch_run import BatchRun

            settings = ParseOptions(paragraphs=paragraphs, resegment=resegment, max_words=max_words)
            job = Job(tuple(models or ["fast"]), device, settings, segment_only=True)
            BatchRun(job, files, out, resume=resume).run(jobs, cluster)
