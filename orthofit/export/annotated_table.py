"""A user's table with columns of results added."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from orthofit.core.sample import Rows
from orthofit.core.sheet import DROPPED, Labels, RowColumns, Sheet
from orthofit.data import arrow
from orthofit.data.table import Column, DroppedLine, Table
from orthofit.fitting.arrays import Mask

NOT_SELECTED = "not selected"


def get_text_array(column: Column) -> arrow.Strings | None:
    """Return a column's text as one Arrow array, or None if it has none."""
    if column.cells is None:
        return None
    cells = column.cells
    return arrow.build_strings(cells) if isinstance(cells, list) else arrow.combine_chunks(cells)


def annotate_table(
    table: Table, required_columns: Sequence[str], rows: Rows, results: RowColumns
) -> Sheet:
    """Return the whole table in the file's order, with `results` beside `rows`.

    The columns added are line, row, status, reason and then the other results. `status` is one
    of `results`. A row that lacks any of `required_columns` is dropped, and gets the reason.
    Any other row outside `rows` is not selected.
    """
    rejected = sorted(table.rejected_rows)
    rejected_lines = np.array([row.line for row in rejected], dtype=int)
    insertion_indices = np.searchsorted(table.line_numbers, rejected_lines)
    lines = np.insert(table.line_numbers, insertion_indices, rejected_lines)
    is_table_row = np.insert(np.ones(table.row_count, bool), insertion_indices, False)
    indices, size = np.flatnonzero(is_table_row), len(lines)
    dropped = table.list_dropped(required_columns)
    reasons = Labels(np.arange(len(dropped)), [_format_reason(row, table) for row in dropped])
    remaining, result_indices = dict(results), indices[rows]
    dropped_indices = np.searchsorted(lines, [row.line for row in dropped])
    status = remaining.pop("status")
    assert isinstance(status, Labels)
    codes = np.full(size, len(status.levels))
    codes[dropped_indices] += 1
    codes[result_indices] = status.codes
    status = Labels(codes, (*status.levels, NOT_SELECTED, DROPPED))
    added = [
        _expand_column("line", lines, np.arange(size), size),
        _expand_column("row", np.arange(1, table.row_count + 1), indices, size),
        _expand_column("status", status, np.arange(size), size),
        _expand_column("reason", reasons, dropped_indices, size),
        *(_expand_column(name, values, result_indices, size) for name, values in remaining.items()),
    ]
    columns = list(table.columns)
    for index, column in enumerate(columns if rejected else ()):
        cells = [row.cells[index] if index < len(row.cells) else "" for row in rejected]
        columns[index] = _insert_cells(column, cells, is_table_row, table.options.decimal)
    return Sheet("Rows", [*columns, *_deduplicate_names(added, table)])


def _expand_column(name: str, values: ArrayLike | Labels, indices: Rows, size: int) -> Column:
    if isinstance(values, Labels):
        codes = np.full(size, len(values.levels))
        codes[indices] = values.codes
        cells = arrow.select_cells(arrow.build_strings([*values.levels, ""]), codes)
        return Column.from_labels(name, cells, size)
    if len(indices) == size:
        return Column(name, True, np.asarray(values, dtype=float))
    numbers = np.full(size, np.nan)
    numbers[indices] = values
    return Column(name, True, numbers)


def _format_reason(row: DroppedLine, table: Table) -> str:
    """Return the reason, with any cells for which the table has no column."""
    surplus = [cell for cell in row.cells[len(table.columns) :] if cell]
    return f"{row.reason}. Further cells: {' | '.join(surplus)}" if surplus else row.reason


def _insert_cells(column: Column, cells: list[str], is_table_row: Mask, decimal: str) -> Column:
    """Return `column` with the `cells` of the rejected rows where `is_table_row` is false."""
    values = np.full(len(is_table_row), np.nan)
    values[is_table_row] = column.values
    if column.numeric:
        numbers = [_parse_number(cell, decimal) for cell in cells]
        values[~is_table_row] = numbers
        cells = ["" if np.isfinite(x) else cell for cell, x in zip(cells, numbers, strict=True)]
    texts = get_text_array(column)
    if texts is None and not any(cells):
        return replace(column, values=values)
    # Each row's index among the inserted cells, an empty cell and then the column's own cells.
    indices = np.full(len(values), len(cells))
    indices[~is_table_row] = np.arange(len(cells))
    parts = [arrow.build_strings([*cells, ""])]
    if texts is not None:
        indices[is_table_row] += 1 + np.arange(len(column.values))
        parts.append(texts.cast(parts[0].type))
    return replace(
        column, values=values, cells=arrow.select_cells(pa.concat_arrays(parts), indices)
    )


def _parse_number(cell: str, decimal: str) -> float:
    """Return a plain number's value. Any other cell gives NaN, and is exported as it was typed."""
    decimal_mark, other_mark = ",." if decimal == "comma" else ".,"
    if other_mark not in cell and "_" not in cell:
        with suppress(ValueError):
            return float(cell.replace(decimal_mark, "."))
    return np.nan


def _deduplicate_names(added: list[Column], table: Table) -> list[Column]:
    """Number any name that is taken. Spreadsheets ignore case, so this does too."""
    used_names, renamed = {column.name.casefold() for column in table.columns}, []
    for column in added:
        names = (f"{column.name}_{k}" if k > 1 else column.name for k in count(1))
        renamed.append(
            replace(column, name=next(n for n in names if n.casefold() not in used_names))
        )
        used_names.add(renamed[-1].name.casefold())
    return renamed
