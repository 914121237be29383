"""The `rst` command."""

import gc
import os
from typing import Annotated

import typer

from rstcli import __version__
from rstcli.cli.chunk import chunk
from rstcli.cli.convert import convert
from rstcli.cli.evaluate import evaluate
from rstcli.cli.find import find
from rstcli.cli.models import models
from rstcli.cli.parse import parse, segment
from rstcli.cli.summarize import summarize
from rstcli.cli.train import TrainCommand, train
from rstcli.cli.view import view

app = typer.Typer(
    name="rst",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)
app.command()(parse)
app.command()(segment)
app.command()(convert)
app.command("eval")(evaluate)
app.command(cls=TrainCommand)(train)
app.command()(view)
app.command()(find)
app.command()(summarize)
app.command()(chunk)
app.command()(models)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"rst {__version__}")
        raise typer.Exit


@app.callback()
def rst(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit."),
    ] = False,
) -> None:
    """Parse English text into Rhetorical Structure Theory trees; convert, score and view them.

    Example: rst parse doc.txt | rst convert --to dep
    """


def main() -> None:
    # numpy does no heavy work here, and its BLAS would start a spinning thread for every core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Documents are many small objects in no cycles, which the collector would keep searching in vain.
    gc.freeze()
    gc.set_threshold(50_000)
    app()
