"""Columns of a table as a matrix of predictors, with labels coded as 0/1 indicators."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from orthofit.core.sample import Rows
from orthofit.data.table import Column
from orthofit.errors import LimitError
from orthofit.fitting.arrays import Matrix
from orthofit.fitting.factor_matrix import FactorMatrix, Predictors

MAX_LEVELS = 100
MAX_DENSE_CELLS = 500_000  # above this, indicators are stored as codes


@dataclass(frozen=True)
class Design:
    """Predictor columns, each with its sorted levels if it is a label. The first is the base."""

    levels: dict[str, tuple[str, ...] | None]

    @classmethod
    def from_columns(cls, columns: Sequence[Column], rows: Rows) -> "Design":
        """Return the design with the levels that occur in `rows`, or raise LimitError."""
        return cls({c.name: None if c.numeric else _list_levels(c, rows) for c in columns})

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The name of each column of the matrix."""
        return tuple(
            term
            for name, levels in self.levels.items()
            for term in ([name] if levels is None else [f"{name}={lv}" for lv in levels[1:]])
        )

    @property
    def numeric_names(self) -> list[str]:
        """The predictors that are numbers."""
        return [name for name, levels in self.levels.items() if levels is None]

    @property
    def factors(self) -> dict[str, tuple[str, ...]]:
        """The levels of each predictor that is a label."""
        return {name: levels for name, levels in self.levels.items() if levels is not None}

    def encode_factor(self, name: str, column: Column) -> Rows:
        """Return each row's index among the levels of `name`: −1 if it is missing or unknown."""
        codes, labels = column.get_categories()
        indices = {level: index for index, level in enumerate(self.factors[name])}
        return np.array([*(indices.get(label, -1) for label in labels), -1], np.int16)[codes]

    def build_matrix(self, numeric: Matrix, factor_codes: Mapping[str, Rows]) -> Predictors:
        """Return the (n, len(names)) predictors, from the numbers and from `encode_factor`."""
        if not factor_codes:
            return numeric
        column_count, start = len(self.names), 0
        numeric_columns, indicators = [], []
        for name, levels in self.levels.items():
            if levels is None:
                numeric_columns.append(start)
                start += 1
            else:
                lookup = np.array([column_count, *range(start, start + len(levels) - 1)], np.int32)
                indicators.append(lookup[factor_codes[name]])
                start += len(levels) - 1
        matrix = FactorMatrix(
            numeric, np.array(numeric_columns, int), np.column_stack(indicators), column_count
        )
        is_small = len(numeric) * column_count <= MAX_DENSE_CELLS
        return matrix.to_dense() if is_small or len(numeric) <= 2 * column_count else matrix


def _list_levels(column: Column, rows: Rows) -> tuple[str, ...]:
    codes, labels = column.get_categories()
    present = np.flatnonzero(np.bincount(codes[rows]))
    if len(present) > MAX_LEVELS:
        raise LimitError(
            f'"{column.name}" has {len(present):,} different labels, and a predictor may have at '
            f"most {MAX_LEVELS}. Take it out of the predictors.",
            parameter="predictors",
            size=len(present),
            limit=MAX_LEVELS,
        )
    return tuple(sorted(labels[code] for code in present))
