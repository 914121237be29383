"""Parquet, through pyarrow. Messages give a row's number as its line."""

from collections.abc import Iterator
from typing import IO, Any

from rstcli.core.errors import RstError
from rstcli.formats.base import ReadOptions, Record, too_large
from rstcli.formats.tables.columns import Columns


def split(file: IO[bytes], options: ReadOptions) -> Iterator[Record | RstError]:
    if not file.seekable():
        raise RstError("Parquet cannot be read from a pipe, since its index is at its end; name the file")
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise RstError("Parquet needs pyarrow, which is not installed; run `pip install pyarrow`") from None
    try:
        # Unless it is told to buffer, the library reads a whole column of a group of rows at once.
        table = pyarrow.parquet.ParquetFile(file, buffer_size=2**20, pre_buffer=False)
        columns, first = Columns(table.schema_arrow.names, options), 1
        for group in range(table.num_row_groups):
            yield from _group(table, group, first, columns, options.max_bytes)
            first += table.metadata.row_group(group).num_rows
    except (pyarrow.ArrowException, OSError, UnicodeError):
        raise RstError("it is not Parquet, or it is damaged, cut short or inside a compressed file") from None


def _group(
    table: Any, group: int, first: int, columns: Columns, max_bytes: int
) -> Iterator[Record | RstError]:
    """The rows that the file stores together, of which the first has the number `first`."""
    stored, number = table.metadata.row_group(group), first
    if stored.total_byte_size > max_bytes * stored.num_rows + 2**20:  # then there is no need to unpack them
        yield from (too_large(max_bytes, first + row) for row in range(stored.num_rows))
        return
    try:
        # A row at a time, since a value that is stored once may fill every row.
        for row in table.iter_batches(1, [group], use_threads=False):
            yield too_large(max_bytes, number) if row.nbytes > max_bytes else _record(row, number, columns)
            number += 1
    except MemoryError:
        last = first + stored.num_rows - 1
        yield RstError(f"the rows from here to {last} are stored together, and do not fit in memory", number)


def _record(row: Any, number: int, columns: Columns) -> Record | RstError:
    try:
        return columns.record([column[0].as_py() for column in row.columns], number)
    except (ValueError, OverflowError) as error:
        return RstError(f"one of its values cannot be read: {type(error).__name__}", number)
