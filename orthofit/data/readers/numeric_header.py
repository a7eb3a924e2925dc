"""Tell a header of numbers, such as years or wavelengths, from a first row of data."""

import re
from collections.abc import Sequence

import numpy as np

from orthofit.data.column import Floats, Mask, normalize_header

from .cell_units import is_unit
from .layout import Layout, Row
from .numerals import EMPTY, NUMBER, WORD, parse_texts

_MAX_COMPARED = 50  # rows, and columns
_CORNER_NAME = re.compile(
    r"(?i)\D*(\b|_)(samples?|specimens?|id|names?|labels?|index|wave\D*|lambda|λ|freq\D*|time|year"
    r"|depth|dose|conc\D*|country|region|subject|x|y)(\b|_)\D*|\D+[\\/]\D+"
)


def find_expected_header(rows: list[Row], expected_columns: Sequence[str]) -> Row | None:
    """Return the first of `rows` that holds most of the names in `expected_columns`."""
    expected = {normalize_header(name) for name in expected_columns if name}
    for row in rows if expected else ():
        if len(expected.intersection(map(normalize_header, row.cells))) >= 0.8 * len(expected):
            return row
    return None


def is_numeric_header(row: Row, layout: Layout, is_comma: bool) -> bool:
    """Return whether `row`, which is mostly numbers, names the columns below it.

    Names differ from data in magnitude, precision or order. A distant first point differs in
    magnitude only, and stays data.
    """
    if len(row.cells) == layout.width - 1:  # Blanks cannot mark an empty corner.
        row = Row(row.line, ["", *row.cells], [EMPTY, *row.kinds])
    below = [other for other in layout.body if other.line > row.line][:_MAX_COMPARED]
    columns = [c for c in layout.numeric if c < len(row.kinds) and row.kinds[c] == NUMBER]
    columns = columns[:_MAX_COMPARED]
    if not below or not columns:
        return False
    cells = [other.cells[column] for other in [row, *below] for column in columns]
    values = parse_texts(cells, is_comma).reshape(-1, len(columns)).clip(-1e150, 1e150)
    names, data = values[0], values[1:]
    if _has_both_axes(names, data) and columns[0] == 0:
        return True

    low, high = np.fmin.reduce(data), np.fmax.reduce(data)
    is_distant = bool(((names < 2 * low - high) | (names > 2 * high - low)).all())
    is_integral = all(cell.isdigit() for cell in cells[: len(columns)])
    fraction_share = float((np.abs(data - np.rint(data)) > 0).mean())
    is_coarser = is_integral and fraction_share > 0.7
    word_count = row.count(WORD, layout.numeric)
    corner = row.cells[0][:100] if row.kinds[0] == WORD else ""
    is_named = word_count >= 2 or is_unit(corner) or bool(_CORNER_NAME.fullmatch(corner))
    is_named &= not any(
        other.cells[0] == corner or len(other.cells[0]) == 1 == len(corner)
        for other in below
        if other.kinds[0] == WORD
    )
    has_empty_corner = row.kinds[0] == EMPTY and all(other.cells[0] for other in below)
    if not is_monotonic(names):
        return is_named and (is_coarser or (is_distant and (is_integral or word_count >= 2)))
    if is_named or has_empty_corner:
        # Up to three distant numbers behind a name, or three behind a blank, are a point.
        is_point = len(columns) == 3 if has_empty_corner else len(columns) <= 3 and word_count < 2
        if is_integral or (is_distant and not is_point):
            return True
    elif len(columns) < 2:
        return False

    is_counter = is_integral and names[0] in (0, 1) and bool((np.diff(names) == 1).all())
    if is_counter and len(columns) == layout.width:
        return is_coarser and (names[0] == 0 or is_distant)
    if is_integral and _is_year(names).all() and _is_year(data).mean() <= 0.5:
        return True
    is_even = len(columns) >= 3 and bool(is_evenly_spaced(names))
    if is_distant or fraction_share > 0:  # Small integers are in order by chance.
        if is_even and len(columns) >= 5 and is_evenly_spaced(data).mean() < 0.5:
            return True
        if len(columns) >= (5 if word_count else 8) and is_monotonic(data).mean() < 0.2:
            return True
    has_many_rows = len(below) >= 5 and (is_distant or (len(columns) >= 6 and is_even))
    return (is_even or len(columns) >= 4) and is_distant + is_coarser + has_many_rows >= 2


def is_monotonic(values: Floats) -> Mask:
    """Return whether `values` rise or fall strictly along their last axis."""
    steps = np.diff(values)
    return np.asarray((steps > 0).all(axis=-1) | (steps < 0).all(axis=-1))


def is_evenly_spaced(values: Floats) -> Mask:
    """Return whether `values` have one nonzero step, up to rounding, along their last axis."""
    steps = np.diff(values)
    return is_monotonic(values) & (np.ptp(steps, axis=-1) <= 0.05 * np.abs(steps).max(axis=-1))


def _has_both_axes(names: Floats, data: Floats) -> bool:
    """Return whether the first row and column are axes, with some number in their corner."""
    return bool(
        min(data.shape[0], data.shape[1] - 1) >= 4
        and is_evenly_spaced(names[1:])
        and is_evenly_spaced(data[:, 0])
        and not is_evenly_spaced(np.append(names[0], data[:, 0]))
        and is_evenly_spaced(data[:, 1:]).mean() < 0.5
    )


def _is_year(values: Floats) -> Mask:
    return (values >= 1800) & (values <= 2100)
