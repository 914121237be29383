"""CSV and TSV, as programs and spreadsheets save them."""

import csv
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice

from rstcli.core.errors import RstError, warn
from rstcli.formats.base import OVERLONG, ReadOptions, Record, too_large
from rstcli.formats.tables.columns import Columns, columns_named

_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 30  # lines; a title and notes may come before it


def split(usual: str, lines: Iterable[str], options: ReadOptions) -> Iterator[Record | RstError]:
    """A record for each row. Its separator is the `usual` one unless the header shows another."""
    csv.field_size_limit(2**31 - 1)  # `max_bytes` is the limit
    lines = (line.removeprefix("\ufeff") for line in lines)  # files joined with `cat` keep theirs
    if not (found := _header(lines, usual, options.text_field)):
        return
    header_line, separator, header = found
    columns, width = Columns(header, options), len(header)
    least = max(index for index, name in enumerate(header, 1) if name.strip())
    for number, row in _rows(lines, header_line + 1, separator, width):
        if row is None:
            yield RstError("its quotes do not pair up; quote the cell, and double each quote in it", number)
        elif any(OVERLONG in cell for cell in row):
            yield too_large(options.max_bytes, number)
        elif row == header or not "".join(row).strip():
            continue
        elif "".join(row[width:]).strip():
            yield RstError(
                f"it has more cells than the header; quote a cell that holds {separator!r}", number
            )
        elif len(row) < least:
            yield RstError("it has fewer cells than the header; quote a cell that holds a line break", number)
        else:
            yield columns.record(row + [""] * (width - len(row)), number)


split_csv, split_tsv = partial(split, ","), partial(split, "\t")


def _header(lines: Iterator[str], usual: str, text_field: str) -> tuple[int, str, list[str]] | None:
    """The number, separator and cells of the first line that names the text column, else of the first."""
    first = None
    for number, line in enumerate(islice(lines, _HEADER_WITHIN), 1):
        ways = {separator: _cells(line, separator) or [] for separator in usual + _SEPARATORS}
        for separator, cells in ways.items():
            if columns_named(text_field, cells):
                if first:
                    warn(f"its header is on line {number}, and what stands above that was passed over")
                return number, separator, cells
        if not first and line.strip():
            first = number, *max(ways.items(), key=lambda way: len(way[1]))
    return first


def _rows(
    lines: Iterator[str], number: int, separator: str, width: int
) -> Iterator[tuple[int, list[str] | None]]:
    """Each row after the number of its first line; None for one whose quotes are broken."""
    taken: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    reader = _reader(remembered(), separator)
    while True:
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error:  # a stray quote must not swallow the rows after it
            for offset, line in enumerate(taken):
                yield number + offset, _alone(line, separator, width)
        else:
            yield number, _alone(taken[0], separator, width) if len(row) > width and len(taken) == 1 else row
        number += len(taken)
        taken.clear()


def _reader(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)


def _cells(line: str, separator: str) -> list[str] | None:
    try:
        return next(_reader([line], separator)) or [""]
    except csv.Error:
        return None


def _alone(line: str, separator: str, width: int) -> list[str] | None:
    """One line as a row. Tab-separated files and lists of one column are often written with no quoting."""
    cells, line = _cells(line, separator), line.rstrip("\r\n")
    if cells and not "".join(cells[width:]):
        return cells
    if separator == "\t":
        return line.split("\t")
    return [line] if width == 1 else cells
