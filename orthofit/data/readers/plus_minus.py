"""Cells that hold a value and its uncertainty, as in `1.5 ± 0.1` or `1.5 ± 2%`."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from orthofit.data import arrow
from orthofit.data.arrow import Strings
from orthofit.data.column import Column, Floats, Mask
from orthofit.data.options import quote_text
from orthofit.data.schema.names import compile_pattern

from .numerals import parse_cells

_NUMBER_PATTERN = r"[0-9]*[.,]?[0-9]+(?:[eE][-+]?[0-9]+)?"
# Valid in Python and in RE2.
_PAIR_PATTERN = rf"^\s*([-+−]?{_NUMBER_PATTERN}) *(?:±|\+/?-) *({_NUMBER_PATTERN}) ?%?\s*$"


def has_uncertainty(cell: str) -> bool:
    """Return whether `cell` is a number, a plus-minus sign and another number."""
    has_sign = len(cell) < 60 and ("±" in cell or "+" in cell)
    return has_sign and compile_pattern(_PAIR_PATTERN).match(cell) is not None


def strip_uncertainties(cells: Strings) -> Strings | None:
    """Return `cells` with each `value ± error` reduced to its value, or None if there is none."""
    if not arrow.can_contain(cells, "±", "+") or not arrow.match_cells(cells, _PAIR_PATTERN).any():
        return None
    return pa.chunked_array([_select_group(cells, 1)])


def parse_uncertainties(cells: Strings, values: Floats, is_comma: bool) -> Floats:
    """Return the absolute error in each of `cells`, or NaN. Percentages refer to `values`."""
    errors = parse_cells(_select_group(cells, 2), is_comma)[0]
    errors = np.where(arrow.match_cells(cells, "%"), errors * np.abs(values) / 100, errors)
    return np.where(arrow.match_cells(cells, _PAIR_PATTERN), errors, np.nan)


def append_error_columns(
    columns: list[Column], errors: dict[int, Floats], is_kept: Mask
) -> list[str]:
    """Append a column for the `errors` of each position in `columns`, and return notes on them.

    They come last, so that every other column keeps its position in the file.
    """
    names, notes = {column.name for column in columns}, []
    for position, values in errors.items():
        if position < len(columns) and columns[position].numeric:
            name = f"{columns[position].name} ±"
            while name in names:
                name += "±"
            names.add(name)
            columns.append(Column(name, True, values[is_kept]))
            notes.append(
                f"In {quote_text(columns[position].name)}, the numbers after ± are read as the "
                f"column {quote_text(name)}."
            )
    return notes


def _select_group(cells: Strings, group: int) -> Strings:
    return arrow.combine_chunks(pc.replace_substring_regex(cells, _PAIR_PATTERN, rf"\{group}"))
