"""A command's input documents."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

import typer

from rstcli.cli.report import BAD_USAGE, Report
from rstcli.core.errors import RstError, UsageError
from rstcli.corpus.sources import Item, Source, find_sources, read_source
from rstcli.formats.base import ReadOptions


class InputFiles:
    """Iterates over the good documents, and reports each bad one."""

    def __init__(
        self,
        context: typer.Context,
        inputs: list[str] | None,
        options: ReadOptions,
        report: Report,
        *,
        trees_only: bool = False,
        output: str | None = None,
    ) -> None:
        if not inputs and sys.stdin.isatty():
            typer.echo(context.get_help())
            raise typer.Exit(BAD_USAGE)
        self.options, self.report = options, report
        self.sources: list[Source] = []
        leave_out = Path(output) if output else None
        for found in find_sources(inputs or ["-"], options, trees_only=trees_only, leave_out=leave_out):
            if isinstance(found, RstError):
                report.error(found)
            elif not _is_stdout(found):
                self.sources.append(found)
            elif found.path in (inputs or ["-"]):
                raise UsageError(f"{found.name} is also where the output is redirected; choose another name")

    def __iter__(self) -> Iterator[Item]:
        for source in self.sources:
            for item in read_source(source, self.options):
                if isinstance(item, RstError):
                    self.report.error(item)
                else:
                    yield item


def _is_stdout(source: Source) -> bool:
    """After `rst parse . > trees.jsonl` the folder holds the output, and reading that would never end."""
    try:
        return source.can_be_read_twice and os.path.samestat(
            Path(source.path).stat(), os.fstat(sys.stdout.fileno())
        )
    except (OSError, ValueError):
        return False
