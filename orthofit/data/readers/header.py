"""Decide which line names the columns, and what the other lines above the data are."""

import re
from dataclasses import dataclass, field, replace

from orthofit.data.options import ReadOptionError, ReadOptions, quote_text
from orthofit.data.table import DroppedLine
from orthofit.errors import AmbiguousError

from .column_list import find_column_list
from .header_rows import (
    extract_annotations,
    extract_names,
    find_names_row,
    merge_names,
)
from .layout import Layout, Row
from .numerals import NUMBER, WORD, classify_cell
from .numeric_header import find_expected_header, is_numeric_header


@dataclass
class TableHeader:
    """The lines above the data. The lists of names, units and descriptions may be short."""

    first_data_line: int
    width: int
    line: int = 0  # of the names; 0 if there are none
    names: list[str] = field(default_factory=list)
    units: list[str] = field(default_factory=list)
    descriptions: list[str] = field(default_factory=list)
    skipped_lines: list[DroppedLine] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    follows_numbers: bool = False  # rows of numbers precede the table


def find_header(layout: Layout, options: ReadOptions) -> TableHeader:
    """Return the names and the first line of data, and list the other lines above it.

    Raises
    ------
    ReadOptionError
        If `options.header` is a blank line.
    AmbiguousError
        If the names suggest that commas are both separator and decimal mark.
    """
    rows = layout.rows
    first = layout.find_first_data_row(options.header or 0)
    top = first  # Rows with missing cells or words may precede the first complete row.
    while top and _can_be_data(rows[top - 1], layout):
        top -= 1
    names_row, notes = _choose_names_row(layout, options, first, top)
    column_list = find_column_list(rows[:top], layout) if options.header != 0 else None
    if column_list and names_row:
        is_inside = column_list.first_line <= names_row.line <= column_list.last_line
        is_inside |= (
            names_row.line < column_list.first_line and rows[top - 1].line == column_list.last_line
        )
        if options.header:
            is_inside = names_row.line == column_list.first_line
        is_prose = names_row.line > column_list.last_line and " " in "".join(column_list.names)
        if is_inside or (names_row.is_comment and not options.header and not is_prose):
            names_row, notes = None, []
        else:
            column_list = None
    if names_row:
        below = [index for index, row in enumerate(rows) if row.line > names_row.line]
        top = next((i for i in below if not _is_annotation(rows[i], layout)), below[0])
    header = TableHeader(rows[top].line, layout.width, notes=notes)
    if column_list:
        header.line, _, header.names, header.units, header.descriptions = column_list
    elif names_row:
        _set_names(header, names_row, rows[:top], layout)
    else:
        header.width = _measure_width(header.first_data_line, layout)
        if options.header is None and top:
            _check_unmatched_names(rows[top - 1], layout, options, header)
    above = [row for row in rows[:top] if row is not names_row]
    header.skipped_lines = [DroppedLine(r.line, _describe_row(r, header)) for r in above]
    numeric_count = sum(row.kinds.count(NUMBER) >= 2 and not row.is_comment for row in above)
    header.follows_numbers = numeric_count > 0
    if numeric_count >= 3:
        header.notes.append(
            f"The numbers above line {header.first_data_line} are not part of the table."
        )
    return header


def _choose_names_row(
    layout: Layout, options: ReadOptions, first: int, top: int
) -> tuple[Row | None, list[str]]:
    """Return the row of names, if any, and notes. `top` and `first` index the first data rows."""
    rows = layout.rows
    if options.header:
        for row in rows:
            if row.line == options.header:
                return row, []
        raise ReadOptionError.from_value("header", options.header, "a line that is not blank")
    if options.header == 0:
        return None, []
    if expected := find_expected_header(
        rows[: min(first + 1, len(rows) - 1)], options.expected_columns
    ):
        return expected, []
    names_row = find_names_row(rows[:first], layout)
    if names_row is None or names_row.is_comment:
        is_short = top and rows[top - 1].kinds == [NUMBER] * (layout.width - 1) and layout.width > 3
        row = rows[top - 1] if is_short else rows[top]
        is_comma = (options.decimal or layout.decimal) == "comma"
        is_grid = options.layout == "grid" and row is not rows[-1]
        if is_grid or is_numeric_header(row, layout, is_comma):
            note = (
                f"Line {row.line} is read as the column names. If it is data, set the header to 0."
            )
            return row, [note]
    return names_row, []


def _can_be_data(row: Row, layout: Layout) -> bool:
    if _is_annotation(row, layout):
        return False
    number_count, word_count = row.count(NUMBER, layout.numeric), row.count(WORD, layout.numeric)
    return number_count == len(layout.numeric) or (
        row.extent <= layout.width <= len(row.cells)
        and word_count <= number_count
        and (row.extent > 1 or row.kinds[0] != WORD)
        and (word_count == 0 or 2 * row.extent > layout.width)
    )


def _is_annotation(row: Row, layout: Layout) -> bool:
    """Return whether a row between the names and the data is a comment, a count or units."""
    if layout.is_comment(row) or len(row.cells) == 1 < layout.width:
        return True
    if row.count(NUMBER, layout.numeric):
        is_subheading = layout.separator == "space" and len(row.cells) <= layout.numeric[-1]
        return (is_subheading and row.kinds[0] == WORD and 0 in layout.numeric) or all(
            re.fullmatch(r"\([0-9]\)|", cell) for cell in row.cells
        )
    has_words = row.count(WORD, layout.numeric) > 0
    return has_words or all(re.fullmatch("[-–=_:+]*", cell) for cell in row.cells)


def _set_names(header: TableHeader, row: Row, top_rows: list[Row], layout: Layout) -> None:
    """Set the names from `row`, and the units and descriptions from the `top_rows` below it."""
    names = extract_names(row, layout)
    is_short = len(names) == layout.width - 1 and all(other.cells[-1] for other in layout.body)
    if is_short and (len(row.cells) < layout.width or row.is_comment):
        # R writes no name over its row names, which are labels or distinct integers.
        labels = [other.cells[0] for other in layout.body]
        is_index = len(set(labels)) == len(labels) and all(map(str.isdigit, labels))
        is_axis = all(classify_cell(name) == NUMBER for name in names)
        if is_index or is_axis or 0 not in layout.numeric:
            names = ["", *names]
        header.notes.append(
            f"Line {row.line} has one name too few, so the "
            f"{'last' if names[0] else 'first'} column is left unnamed."
        )
    if layout.separator != "space":
        by_line = {other.line: other for other in top_rows}
        names = merge_names(names, by_line.get(row.line - 1), by_line.get(row.line + 1))
    header.line, header.names, header.width = row.line, names, max(layout.width, len(names))
    annotations = [other for other in top_rows if other.line > row.line]
    header.units, header.descriptions = extract_annotations(annotations[:10], layout)


def _measure_width(first_data_line: int, layout: Layout) -> int:
    """Return the width of a table without names, with any label that only some rows end in."""
    widths = [
        row.extent
        for row in layout.rows
        if row.line >= first_data_line and row.count(NUMBER, layout.numeric) == len(layout.numeric)
        if NUMBER not in row.kinds[layout.width :]
    ]
    return max([layout.width, *widths])


def _check_unmatched_names(
    row: Row, layout: Layout, options: ReadOptions, header: TableHeader
) -> None:
    """Add a note, or raise, if `row` looks like names but does not match the columns."""
    if row.is_comment or row.extent < 2 or NUMBER in row.kinds:
        return
    has_no_point = all("." not in cell for other in layout.body for cell in other.cells)
    if layout.separator == "comma" and has_no_point and row.extent < layout.width <= 2 * row.extent:
        raise AmbiguousError(
            f"Line {row.line} has {row.extent} names but the rows have {layout.width} cells, as "
            "when commas are both separator and decimal mark. Save the file with semicolons, or "
            "set the header to 0 if the cells are right.",
            (("Read without column names", replace(options, header=0)),),
            parameter="header",
            line=row.line,
        )
    header.notes.append(
        f"Line {row.line} does not match the {layout.width} columns, so they are numbered instead."
    )


def _describe_row(row: Row, header: TableHeader) -> str:
    if row.is_comment:
        category = "comment"
    elif len(row.cells) == 1 and row.cells[0].isdigit():
        category = "count of points"
    else:
        category = "units or notes" if 0 < header.line < row.line else "above the table"
    return f"{category}: {quote_text(' '.join(row.cells[:40]))}"
