"""Statistics of a bounded sample of each column, so that inference does not scale with rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from orthofit.data.column import Column, Floats, Indices

from .names import ParsedName, is_placeholder, parse_name
from .vocabulary import COMPOUNDS

MAX_SAMPLE_ROWS = 512
MIN_SAMPLE_ROWS = 48
MAX_SAMPLE_CELLS = 400_000
MAX_MAGNITUDE = 1e300  # so that differences do not overflow


class Statistics(NamedTuple):
    """A numeric column's sample. The step fractions are over consecutive leading rows."""

    finite_count: int = 0
    distinct_count: int = 0
    minimum: float = np.nan
    median: float = np.nan
    maximum: float = np.nan
    is_whole: bool = False
    increasing_fraction: float = 0.0
    unit_step_fraction: float = 0.0


class Profile(NamedTuple):
    """The evidence about one column."""

    column: Column
    position: int  # from 0
    name: ParsedName
    is_unnamed: bool
    statistics: Statistics
    rows: Indices  # the sampled rows

    @property
    def values(self) -> Floats:
        """The finite values of the sampled rows."""
        values = self.column.values[self.rows]
        return values[np.isfinite(values)]


def profile_columns(columns: Sequence[Column]) -> list[Profile]:
    """Return the profile of each column."""
    row_count = len(columns[0].values) if columns else 0
    size = min(max(MAX_SAMPLE_CELLS // max(len(columns), 1), MIN_SAMPLE_ROWS), MAX_SAMPLE_ROWS)
    rows = sample_rows(row_count, size)
    numeric = [column for column in columns if column.numeric and row_count]
    head_size = row_count if row_count <= size else size // 2
    statistics = dict(zip(numeric, _compute_statistics(numeric, rows, head_size), strict=True))
    no_statistics = Statistics()
    return [
        Profile(
            column,
            position,
            _split_compound(parse_name(column.name)),
            column.metadata.is_name_generated or is_placeholder(column.name, position),
            statistics.get(column, no_statistics),
            rows,
        )
        for position, column in enumerate(columns)
    ]


def sample_rows(row_count: int, size: int) -> Indices:
    """Return up to `size` ascending rows: the first `size // 2`, and the others spread out."""
    if row_count <= size:
        return np.arange(row_count)
    head_size = size // 2
    # Multiples of the golden ratio do not alias with the period of a grid or a design.
    fractions = np.arange(size - head_size) * 0.6180339887498949 % 1
    spread = head_size + np.sort(fractions * (row_count - head_size)).astype(np.intp)
    return np.concatenate([np.arange(head_size), spread[np.diff(spread, prepend=-1) > 0]])


def _split_compound(name: ParsedName) -> ParsedName:
    parts = COMPOUNDS.get(name.words[-1]) if name.words else None
    return ParsedName(name.words[:-1] + parts, name.unit) if parts else name


def _compute_statistics(
    columns: Sequence[Column], rows: Indices, head_size: int
) -> list[Statistics]:
    if not columns:
        return []
    matrix = np.array([column.values[rows] for column in columns])
    for values, column in zip(matrix, columns, strict=True):
        if column.metadata.null_values:
            values[np.isin(values, column.metadata.null_values)] = np.nan
    matrix[~(np.abs(matrix) < MAX_MAGNITUDE) | (matrix == -999) | (matrix == -9999)] = np.nan
    ordered = np.sort(matrix, axis=1)
    count = (ordered == ordered).sum(axis=1)
    steps = matrix[:, 1:head_size] - matrix[:, : head_size - 1]
    step_count = np.maximum((steps == steps).sum(axis=1), 2)
    indices = np.arange(len(columns))
    fields = (
        count,
        (ordered[:, 1:] > ordered[:, :-1]).sum(axis=1) + (count > 0),
        ordered[:, 0],
        ordered[indices, count // 2],
        ordered[indices, count - 1],
        ((np.rint(matrix) == matrix).sum(axis=1) == count) & (count > 0),
        (steps > 0).sum(axis=1) / step_count,
        (steps == 1).sum(axis=1) / step_count,
    )
    return list(map(Statistics._make, zip(*(field.tolist() for field in fields), strict=True)))
