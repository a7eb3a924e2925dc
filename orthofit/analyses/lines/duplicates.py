"""Finding duplicate readings: in two columns for each method, or in two rows for each sample."""

import re

import numpy as np

from orthofit.core.sample import Rows
from orthofit.data.table import Table

# A stem, then the number of the reading: "old_1", "Method A rep 2", "new (1)".
READING_PATTERN = re.compile(r"(.*?[^\d\s_.-])[\s_.(-]*([12])\)?(\s*[(\[].*[)\]])?")
MIN_PAIRED_SHARE = 0.9
# Two rows of a sample that differ by more than this share of the data's SD are not one true value.
MAX_ERROR_SHARE = 0.25


def find_duplicate_columns(table: Table) -> tuple[str, ...]:
    """Return x, x2, y and y2 if exactly two measurements each have a reading 1 and a reading 2."""
    readings: dict[tuple[str, str], dict[str, str]] = {}
    for name in table.schema.measurements:
        if match := READING_PATTERN.fullmatch(name):
            readings.setdefault((match[1], match[3] or ""), {})[match[2]] = name
    pairs = [each for each in readings.values() if len(each) == 2]
    return tuple(each[number] for each in pairs for number in "12") if len(pairs) == 2 else ()


def find_sample_column(table: Table, names: tuple[str, str]) -> str:
    """Return the identifier under which the columns `names` were read twice, or ""."""
    identifier = table.schema.replicate_identifier
    if not identifier:
        return ""
    rows = np.flatnonzero(table.find_complete_rows(names))
    first, second = match_duplicate_rows(table, identifier, rows)
    if 2 * len(first) < max(MIN_PAIRED_SHARE * len(rows), 6):
        return ""
    for values in (table.get_column(name).values[rows] for name in names):
        if not np.std(values[first] - values[second]) / 2**0.5 < MAX_ERROR_SHARE * values.std():
            return ""
    return identifier


def match_duplicate_rows(table: Table, identifier: str, rows: Rows) -> tuple[Rows, Rows]:
    """Return the indices in `rows` of the first and second row of each sample that has two."""
    codes = table.get_column(identifier).get_categories()[0][rows]
    indices = np.flatnonzero((np.bincount(codes + 1)[codes + 1] == 2) & (codes >= 0))
    first, second = indices[np.argsort(codes[indices], kind="stable")].reshape(-1, 2).T
    order = np.argsort(first)
    return first[order], second[order]
