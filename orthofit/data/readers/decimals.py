"""Decide whether the marks in 1,234 and 1.234 are decimal marks or group thousands."""

from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow.compute as pc

from orthofit.data import arrow
from orthofit.data.column import Mask
from orthofit.data.options import ReadOptions, quote_text
from orthofit.errors import AmbiguousError

from .cell_matrix import CellMatrix
from .layout import Layout
from .numerals import COMMA_PATTERN, POINT_PATTERN, parse_texts

# A cell that needs one mark, among more ambiguous cells than this, may be a typing error.
_MAX_AMBIGUOUS_PER_PROOF = 20
_MAX_INSPECTED_BYTES = 4 << 20


@dataclass(frozen=True)
class Ambiguity:
    """Columns whose decimal mark the file does not settle. They are read as decimals.

    Attributes
    ----------
    error : AmbiguousError
        The question that offers both readings.
    scaled_columns : set of int
        The columns in which the other reading multiplies every value by 1,000.
    note : str
        What to say if the question is not asked.
    """

    error: AmbiguousError
    scaled_columns: set[int] = field(default_factory=set)
    note: str = ""


def is_mark_proven(layout: Layout) -> bool:
    """Return whether enough sampled numbers need the layout's decimal mark."""
    counts = layout.mark_counts
    return _MAX_AMBIGUOUS_PER_PROOF * counts[layout.decimal] >= max(1, counts["either"])


def get_plain_mark(layout: Layout, options: ReadOptions, byte_count: int, is_typed: bool) -> str:
    """Return the decimal mark that holds if every number is plain, or "" if the text must tell."""
    if is_typed:  # Its numbers are written with a point, and never with three decimals.
        is_point = (options.decimal or layout.decimal) == "point"
        return "point" if is_point and not layout.mark_counts["either"] else ""
    if options.decimal or is_mark_proven(layout):
        return options.decimal or layout.decimal
    if layout.decimal == "comma" or layout.separator == "semicolon":
        return ""
    is_inspected = byte_count < _MAX_INSPECTED_BYTES or layout.has_integers_among_decimals
    return "" if layout.mark_counts["either"] and is_inspected else "point"


def choose_marks(
    matrix: CellMatrix,
    positions: list[int],
    separator: str,
    options: ReadOptions,
    other_proofs: tuple[int, int],
    is_typed: bool,
) -> tuple[Mask, str, Ambiguity | None]:
    """Choose the decimal mark of each column, by its own cells or else by the other columns.

    Parameters
    ----------
    positions : list of int
        The numeric columns that are held as text.
    other_proofs : tuple of int
        The numbers of cells outside those columns that need a point, and a comma.
    is_typed : bool
        Whether the source has numeric cells, which say nothing about the mark in its text cells.

    Returns
    -------
    is_comma : ndarray of shape (len(positions),)
    decimal : str
        "point", "comma", or "" if both occur.
    ambiguity : Ambiguity or None
    """
    cells, row_count = pc.utf8_trim_whitespace(matrix.join_columns(positions)), len(matrix.lines)

    def match_pattern(pattern: str) -> Mask:
        return arrow.match_cells(cells, pattern).reshape(-1, row_count)

    fits_point, fits_comma = (
        match_pattern(f"^{POINT_PATTERN}$"),
        match_pattern(f"^{COMMA_PATTERN}$"),
    )
    has_comma, has_point = match_pattern(","), match_pattern("[.]")
    is_ambiguous = fits_point & fits_comma & (has_point | has_comma)
    if is_typed:
        fits_comma = fits_comma | (fits_point & ~has_comma)
    point_proofs = (fits_point & ~fits_comma).sum(axis=1)
    comma_proofs = (fits_comma & ~fits_point).sum(axis=1)
    file_proofs = (point_proofs.sum() + other_proofs[0], comma_proofs.sum() + other_proofs[1])
    # 850 beside 1.200: a writer of fixed decimals would have written 850.000.
    has_integers = (match_pattern(r"^-?[1-9][0-9]{1,2}$").any(axis=1)) & is_ambiguous.any(axis=1)
    can_group = separator == "semicolon" or bool(file_proofs[1]) or bool(has_integers.any())
    is_comma = comma_proofs > point_proofs
    unsettled = []
    for column in np.flatnonzero(is_ambiguous.any(axis=1)).tolist():
        count = int(is_ambiguous[column].sum())
        is_dotted = not (is_ambiguous[column] & has_comma[column]).any()
        mark = _choose_mark(point_proofs[column], comma_proofs[column], count)
        if (
            not mark
            and is_dotted
            and (point_proofs[column] > comma_proofs[column] or not can_group)
        ):
            mark = "point"
        # Between commas, a quoted "1,2" in another column says little about a bare 1.234.
        if not mark and not (
            is_dotted and separator == "comma" and file_proofs[1] > file_proofs[0]
        ):
            mark = _choose_mark(*file_proofs, count)
        if not mark:
            unsettled.append(column)
        is_comma[column] = mark == "comma" if mark else not is_dotted
    decimal = "" if all(file_proofs) else "comma" if file_proofs[1] else "point"
    if not unsettled:
        return is_comma, decimal, None

    decimal = "comma" if is_comma[unsettled[0]] else "point"
    pattern = rf"^[^.,]*[{',' if decimal == 'comma' else '.'}][0-9]{{3}}[^0-9.,]*$|^0$"
    is_scaled = np.asarray((match_pattern(pattern) | ~(fits_point | fits_comma)).all(axis=1))
    column = next((column for column in unsettled if not is_scaled[column]), unsettled[0])
    row = int(np.argmax(is_ambiguous[column]))
    cell = cells[column * row_count + row].as_py()
    scaled_columns = {positions[column] for column in np.flatnonzero(is_scaled).tolist()}
    ambiguity = _build_ambiguity(cell, int(matrix.lines[row]), decimal, options, scaled_columns)
    return is_comma, decimal, ambiguity


def _choose_mark(point_proofs: int, comma_proofs: int, ambiguous_count: int) -> str:
    """Return the mark that enough cells need and few contradict, or ""."""
    if _MAX_AMBIGUOUS_PER_PROOF * max(point_proofs, comma_proofs) < ambiguous_count:
        return ""
    if point_proofs > 4 * comma_proofs:
        return "point"
    return "comma" if comma_proofs > 4 * point_proofs else ""


def _build_ambiguity(
    cell: str, line: int, decimal: str, options: ReadOptions, scaled_columns: set[int]
) -> Ambiguity:
    point, comma = (f"{parse_texts([cell], is_comma)[0]:.10g}" for is_comma in (False, True))
    error = AmbiguousError(
        f"{quote_text(cell)} on line {line:,} is {point} with a decimal point but {comma} with a "
        "decimal comma, and the file does not show which. Choose the decimal mark.",
        (
            (f"Decimal point: {cell} is {point}", replace(options, decimal="point")),
            (f"Decimal comma: {cell} is {comma}", replace(options, decimal="comma")),
        ),
        parameter="decimal",
        line=line,
        cell=cell,
    )
    note = (
        f"{quote_text(cell)} is read with a decimal {decimal}. If the {decimal} groups thousands, "
        "every measurement is 1,000 times larger: choose the other decimal mark."
    )
    return Ambiguity(error, scaled_columns, note)
