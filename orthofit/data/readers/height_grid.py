"""Read a matrix of heights, with its axes in the first row and column, as a list of points."""

import re
from dataclasses import replace

import numpy as np

from orthofit.data.column import Column, Floats
from orthofit.data.limits import check_shape
from orthofit.data.metadata import ColumnMetadata
from orthofit.data.options import ReadOptionError, ReadOptions
from orthofit.data.table import Table
from orthofit.errors import AmbiguousError

from .names import format_row_count
from .numerals import NUMBER, classify_cell, parse_texts
from .numeric_header import is_evenly_spaced, is_monotonic

_AXIS_NAME = r"(?:x|y|e|n|east|north|easting|northing|lat|lon|latitude|longitude|rows?|col\w*)"
_ONE_AXIS = rf"(?i){_AXIS_NAME}(\W.*)?|[(\[]?(mm|cm|m|in|ft)[)\]]?"
_BOTH_AXES = rf"(?i){_AXIS_NAME}(\W[^\\/]*)?[\\/]\s*{_AXIS_NAME}\b.*"
_ROWS_ARE_EAST = re.compile(r"(?i)(x|e|east|easting|lon|longitude)\b")


def apply_grid_layout(table: Table, options: ReadOptions) -> Table:
    """Return `table` as points x, y, z if it is a grid of heights, and else as it is.

    Raises
    ------
    AmbiguousError
        If it may equally be a plain table, such as spectra at several concentrations.
    ReadOptionError
        If `options.layout` is "grid" and the first row or column is not an axis.
    """
    first, *others = table.columns
    is_matrix = len(others) >= 2 and table.row_count >= 2 and all(c.numeric for c in table.columns)
    if is_matrix and classify_cell(others[0].name) == NUMBER and not options.expected_columns:
        column_axis = parse_texts([c.name for c in others], table.options.decimal == "comma")
        is_matrix = bool(is_monotonic(column_axis) and is_monotonic(first.values))
    else:
        is_matrix = False
    if not is_matrix:
        if options.layout == "grid":
            requirement = "table, since the first row and column are not two ordered axes"
            raise ReadOptionError.from_value("layout", "grid", requirement)
        return table
    sample = np.column_stack([column.values[:200] for column in others[:200]])
    layout = options.layout or _detect_layout(first, column_axis, sample, options)
    if layout == "grid":
        heights = np.column_stack([column.values for column in others])
        return _convert_to_points(table, column_axis, heights)
    return replace(table, options=replace(table.options, layout=layout))


def _detect_layout(
    first: Column, column_axis: Floats, heights: Floats, options: ReadOptions
) -> str:
    """Return "grid", "table" if a grid is only conceivable, or "" if it is not."""
    corner = "" if first.metadata.is_name_generated else first.name
    if re.fullmatch(_BOTH_AXES, corner):
        return "grid"
    is_unnamed = not corner or classify_cell(corner) == NUMBER
    if min(heights.shape) < 3 or not (is_unnamed or re.fullmatch(_ONE_AXIS, corner)):
        return ""
    if ((column_axis >= 1900) & (column_axis <= 2100)).all() and column_axis[1] - column_axis[
        0
    ] <= 10:
        return "table"  # years
    counts_rows, counts_columns = (
        bool((np.diff(axis) == 1).all()) and axis[0] % 1 == 0
        for axis in (first.values, column_axis)
    )
    if counts_rows:  # Row numbers are an axis only if the values vary as a surface does.
        if not counts_columns or heights.shape[1] < 4:
            return ""
        if not _is_smooth(heights):
            return "table"
    is_regular = is_evenly_spaced(column_axis) and is_evenly_spaced(first.values)
    is_index = (counts_rows and first.values[0] in (0, 1)) or (
        counts_columns and column_axis[0] in (0, 1)
    )
    if is_index and not is_unnamed and not counts_rows:  # replicates 1, 2, 3 at each x
        return "table"
    if is_regular and not is_index:
        return "grid"
    raise AmbiguousError(
        "The first row and the first column are both ordered numbers. This may be a grid of "
        "heights with those axes, or a plain table with numbered columns. Choose the layout.",
        (
            ("A grid of heights", replace(options, layout="grid")),
            ("A plain table", replace(options, layout="table")),
        ),
        parameter="layout",
    )


def _is_smooth(heights: Floats) -> bool:
    """Return whether neighbours, along both axes, differ far less than random pairs do."""
    values = heights.clip(-1e100, 1e100)
    differences = [np.diff(values, axis=axis).ravel() for axis in (0, 1)]
    squares = [np.nansum(d**2) / max(np.isfinite(d).sum(), 1) for d in differences]
    return bool(max(squares) < 0.7 * values[np.isfinite(values)].var())


def _convert_to_points(table: Table, column_axis: Floats, heights: Floats) -> Table:
    first, (row_count, column_count) = table.columns[0], heights.shape
    check_shape(heights.size, 3)
    along_row, along_column = np.tile(column_axis, row_count), np.repeat(first.values, column_count)
    is_transposed = bool(_ROWS_ARE_EAST.match(first.name))
    x, y = (along_column, along_row) if is_transposed else (along_row, along_column)
    is_geographic = re.match(r"(?i)(lat|lon)", first.name)
    axes = ("longitude", "latitude", "up") if is_geographic else ("east", "north", "up")
    columns = tuple(
        Column(name, True, values, metadata=ColumnMetadata(axis=axis))
        for name, values, axis in zip("xyz", (x, y, heights.ravel()), axes, strict=True)
    )
    across, down = ("y", "x") if is_transposed else ("x", "y")
    note = (
        f"The table is read as a grid of heights z, with {across} in its first row and {down} in "
        "its first column."
    )
    source = table.description.partition(", ")[2]
    return replace(
        table,
        columns=columns,
        line_numbers=np.arange(1, heights.size + 1, dtype=np.int32),
        description=f"{format_row_count(heights.size)} from a {row_count:,} × {column_count:,} "
        f"grid, {source} (listed by point number)",
        notes=(
            *(n for n in table.notes if not n.startswith(f"Line {table.options.header} ")),
            note,
        ),
        options=replace(table.options, layout="grid"),
        rejected_rows=(),
        skipped_lines=tuple(sorted(table.skipped_lines + table.rejected_rows)),
    )
