"""Read one table from delimited text: find it, split it, convert it and classify its rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from orthofit.data.options import ReadOptions
from orthofit.data.table import DroppedLine, Table

from .cell_matrix import read_cells
from .columns import build_columns
from .conversion import convert_cells
from .decimals import Ambiguity, get_plain_mark
from .declared_units import apply_declared_units
from .decoding import DecodedText, decode_text
from .dialect import (
    attach_units,
    check_commas,
    get_sample_start,
    is_single_comma_column,
    sample_layout,
    split_joined_numbers,
)
from .errors import NoTableError
from .header import TableHeader, find_header
from .height_grid import apply_grid_layout
from .layout import Layout
from .names import format_row_count
from .null_values import apply_declared_nulls
from .numerals import find_numeric_columns
from .plus_minus import append_error_columns
from .row_classifier import RowClassifier


@dataclass(frozen=True)
class TextOrigin:
    """What is known about a text that was written from another format.

    Attributes
    ----------
    description : str
        The format, such as `sheet "Data"`. In such a text a point is always a decimal point.
    names : sequence of str
        The column names, if the text has no header.
    hidden_lines : sequence of int
        The lines that a workbook hides.
    has_summaries : bool
        Whether rows can be totals or footnotes.
    """

    description: str = ""
    names: Sequence[str] = ()
    hidden_lines: Sequence[int] = ()
    has_summaries: bool = True


PLAIN_TEXT = TextOrigin()

MAX_PREAMBLE_LINES = 200  # searched for declarations of units and no-data codes


def read_delimited(
    text: DecodedText, name: str, options: ReadOptions, origin: TextOrigin = PLAIN_TEXT
) -> tuple[Table, bool]:
    """Read `text` as a single table.

    Returns
    -------
    table : Table
    has_breaks : bool
        Whether lines above or inside the data may start other sections.

    Raises
    ------
    NoTableError
        If there are too few numeric columns.
    AmbiguousError
        If two readings give different answers and the text does not settle which holds.
    LimitError
        If the table is too large.
    """
    text, layout, notes = _resolve_dialect(text, options)
    if origin.names:
        header = TableHeader(text.first_line, len(origin.names), names=list(origin.names))
        if layout.width > header.width:
            raise _create_no_table_error(options)
    else:
        header = find_header(layout, options)
    is_typed = bool(origin.description)
    mark = get_plain_mark(layout, options, len(text.data), is_typed)
    matrix = read_cells(text, layout, header, mark)
    if len(matrix.lines) == 0:
        raise _create_no_table_error(options)
    parsed = convert_cells(matrix, layout, header, options, mark, is_typed)
    numeric = {*layout.numeric, *np.flatnonzero(find_numeric_columns(parsed.kinds)).tolist()}
    classifier = RowClassifier(matrix, parsed, sorted(numeric), header.names)
    rows = classifier.classify(origin.has_summaries)
    hidden_mode = _apply_hidden_rows(classifier, origin.hidden_lines, options)
    columns = build_columns(matrix, parsed, rows.is_kept, layout, header)
    uncertainty_notes = append_error_columns(columns, parsed.errors, rows.is_kept)
    if (preamble_length := header.first_data_line - text.first_line) > bool(header.line):
        preamble = list(islice(text.iter_lines(), min(preamble_length, MAX_PREAMBLE_LINES)))
        columns = apply_declared_nulls(columns, preamble)
        columns = apply_declared_units(columns, preamble)
    if sum(column.numeric for column in columns) < options.min_numeric_columns:
        raise _create_no_table_error(options)

    lines = matrix.lines if rows.is_kept.all() else matrix.lines[rows.is_kept]
    parts = [format_row_count(len(lines)), origin.description or f"{layout.separator}s"]
    if parsed.decimal == "comma" and not is_typed:
        parts.append("decimal comma")
    if not header.names:
        parts.append("no header")
    notes += header.notes + rows.notes + uncertainty_notes[:10]
    unit_notes = [note for conversion in parsed.units.values() for note in conversion.notes]
    notes += unit_notes[:10]
    if len(unit_notes) > 10:
        notes.append(f"Units are converted likewise in {len(unit_notes) - 10:,} more columns.")
    if not parsed.decimal and not is_typed:
        notes.append("Some numbers have a decimal point and some a decimal comma. Both are read.")
    skipped_lines = header.skipped_lines + rows.skipped_lines
    if (start := get_sample_start(text, options)) > text.first_line:
        reason = f"above the table, down to line {start - 1:,}"
        skipped_lines.append(DroppedLine(text.first_line, reason))
    table = Table(
        name,
        tuple(columns),
        lines,
        ", ".join(parts),
        tuple(notes),
        replace(
            options,
            separator=layout.separator,
            decimal=parsed.decimal,
            header=header.line,
            hidden_rows=hidden_mode,
        ),
        rejected_rows=tuple(
            replace(row, cells=row.cells[: len(columns)]) for row in sorted(rows.rejected_rows)
        ),
        skipped_lines=tuple(sorted(skipped_lines)),
    )
    if parsed.ambiguity:
        table = _resolve_ambiguity(table, parsed.ambiguity)
    if header.line:
        table = apply_grid_layout(table, options)
    return table, rows.has_breaks or header.follows_numbers


def read_named_rows(
    text: bytes, name: str, names: Sequence[str], description: str, first_line: int = 1
) -> Table:
    """Read blank-separated rows of numbers under known column `names`.

    Parameters
    ----------
    text : bytes
        UTF-8 lines, numbered from `first_line`.
    description : str
        The format, such as "text PLY".

    Raises
    ------
    NoTableError
        If the rows hold no numbers, or more cells than there are names.
    """
    lines = replace(decode_text(text, "utf-8"), first_line=first_line)
    origin = TextOrigin(description, names, has_summaries=False)
    table, _ = read_delimited(lines, name, ReadOptions("space", "point"), origin)
    return replace(table, options=ReadOptions())


def _resolve_dialect(
    text: DecodedText, options: ReadOptions
) -> tuple[DecodedText, Layout, list[str]]:
    """Return the text as it is to be split, its layout, and notes."""
    layout, notes = sample_layout(text, options), []
    is_blank_separated = (
        layout.separator == "space" if layout else options.separator in ("", "space")
    )
    if is_blank_separated and (separated := split_joined_numbers(text)):
        text, layout = separated, sample_layout(separated, options)
        notes.append("Numbers that touch at a minus sign are read as separate columns.")
    if layout and is_blank_separated and (attached := attach_units(text, layout)):
        text, layout = attached, sample_layout(attached, replace(options, separator="space"))
    if (
        layout
        and options.expected_columns
        and not options.separator
        and is_single_comma_column(layout)
    ):
        layout = sample_layout(text, replace(options, separator="tab"))
    if layout is None:
        raise _create_no_table_error(options)
    check_commas(layout, options)
    return text, layout, notes


def _apply_hidden_rows(
    classifier: RowClassifier, hidden_lines: Sequence[int], options: ReadOptions
) -> str:
    """Name the hidden rows of data, and reject them if asked. Return the mode, or "" for none."""
    result = classifier.result
    if not hidden_lines:
        return ""
    rows = np.flatnonzero(np.isin(classifier.matrix.lines, hidden_lines) & result.is_kept)
    if not len(rows):
        return ""
    mode = options.hidden_rows or "keep"
    verb = "is" if len(rows) == 1 else "are"
    lines = ", ".join(map(str, classifier.matrix.lines[rows[:8]].tolist()))
    result.notes.append(
        f"{format_row_count(len(rows))} that the sheet hides or filters out {verb} "
        f"{'included' if mode == 'keep' else 'left out'}: {lines}{', …' if len(rows) > 8 else '.'}"
    )
    for row in rows.tolist() if mode == "skip" else ():
        classifier.reject(row, "hidden in the sheet")
    return mode


def _resolve_ambiguity(table: Table, ambiguity: Ambiguity) -> Table:
    """Keep the decimal reading if the other only scales every measurement. Otherwise ask."""
    schema = table.schema
    used_names = {*schema.measurements, *schema.default_axes}
    used_names |= {column.name for column in schema.columns if column.role == "uncertainty"}
    for position, column in enumerate(table.columns):
        if column.name in used_names and position not in ambiguity.scaled_columns:
            raise ambiguity.error
    return replace(table, notes=(*table.notes, ambiguity.note))


def _create_no_table_error(options: ReadOptions) -> NoTableError:
    location = f" below line {options.header:,}" if options.header else ""
    required = "a column" if options.min_numeric_columns == 1 else "at least two columns"
    return NoTableError(
        f"No table with {required} of numbers was found{location}. "
        "Put one point in each row, or check the separator, decimal mark, header and encoding."
    )
