"""Regression data, checked once, and their reduction to small factors that can be combined."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arrays import EPSILON, Matrix, Vector, as_points, as_vector, require_finite
from .errors import ShapeError, TooFewRowsError, UndeterminedError
from .factor_matrix import FactorMatrix, Predictors, to_dense
from .labels import (
    ColumnLabels,
    align_columns,
    align_rows,
    get_column_labels,
    get_row_index,
    to_numeric_values,
)
from .magnitude import require_moderate
from .scatter import compute_mean_and_root

Rows = NDArray[np.intp]

_BLOCK_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class RegressionData:
    """Predictors and response, with a typical row that all arithmetic is measured from."""

    x: Predictors  # (n, p)
    y: Vector  # (n,)
    origin: Vector  # (p + 1,) the response last
    size: Vector  # (p + 1,) the magnitude at which each column's values were rounded
    column_labels: ColumnLabels = None
    row_index: Any = None

    def get_rows(self, rows: Rows | slice) -> Matrix:
        """Return (m, p + 1) predictors and response, measured from the origin."""
        table = np.column_stack([to_dense(self.x[rows]), self.y[rows]])
        table -= self.origin
        return table


@dataclass(frozen=True, eq=False)
class SufficientStatistics:
    """All that least squares needs to know about some rows."""

    n: int
    mean: Vector  # (p + 1,) from the data's origin
    root: Matrix  # (k, p + 1) with rootᵀ·root the centred sums of squares and products


def as_predictors(x: Any, labels: ColumnLabels = None, count: int | None = None) -> Predictors:
    """Return (n, p) predictors, with the columns of a DataFrame in the order of `labels`."""
    if isinstance(x, FactorMatrix):
        return x
    return as_points(to_numeric_values(align_columns(x, labels, "x")), count)


def validate_regression_data(
    x: ArrayLike | FactorMatrix, y: ArrayLike, names: Sequence[str] | None
) -> RegressionData:
    """Check the (n, p) predictors and the (n,) response, and match their rows by label."""
    labels, row_index = get_column_labels(x), get_row_index(x)
    predictors = as_predictors(x)
    n, p = predictors.shape
    response = as_vector(to_numeric_values(align_rows(y, row_index, "y")), "y", n)
    if names is not None and len(names) != p:
        message = f"names must have one entry for each of {p} predictors, not {len(names)}."
        raise ShapeError(message, parameter="names", shape=(len(names),))
    if n < 2:
        message = f"A regression needs at least 2 rows, but there are {n}."
        raise TooFewRowsError(message, row_count=n, minimum=2)
    if isinstance(predictors, FactorMatrix):
        numeric = predictors.numeric
        names = names and [names[index] for index in predictors.numeric_columns]
    else:
        numeric = predictors
    require_finite(numeric, names)
    require_moderate(*([numeric] if numeric.size else []), response)
    if np.ptp(response) <= 4 * EPSILON * abs(response[0]):
        raise UndeterminedError(
            f"The response is {response[0]:.12g} in every row, so there is nothing to predict.",
            parameter="response",
        )
    # A median, unlike a mean, stays near every training set when one row is far out.
    step = max(n // 100, 1)
    sample = np.column_stack([to_dense(predictors[::step]), response[::step]])
    origin = np.partition(sample, len(sample) // 2, axis=0)[len(sample) // 2].copy()
    return RegressionData(predictors, response, origin, np.abs(origin), labels, row_index)


def reduce_rows(data: RegressionData, rows: Rows | slice) -> SufficientStatistics:
    """Return the statistics of the given rows."""
    if isinstance(data.x, FactorMatrix):
        return _reduce_factor_rows(data.x[rows], data.y[rows], data.origin)
    table = data.get_rows(rows)
    return SufficientStatistics(len(table), *compute_mean_and_root(table))


def _reduce_factor_rows(x: FactorMatrix, y: Vector, origin: Vector) -> SufficientStatistics:
    """Split the scatter into that within combinations of levels and that between them.

    Indicators are constant within a combination, so only its mean is ever expanded.
    """
    first_rows, cells = x.encode_cells()
    columns, counts = np.append(x.numeric_columns, x.column_count), np.bincount(cells)
    values = np.column_stack([x.numeric, y]) - origin[columns]
    # Differences from each cell's first row keep a constant column exactly zero.
    cell_means = values[first_rows]
    values -= cell_means[cells]
    shifts = np.column_stack([np.bincount(cells, column) for column in values.T]) / counts[:, None]
    cell_means += shifts
    within = compute_mean_and_root(values - shifts[cells])[1]
    root = np.zeros((len(within), len(origin)))
    root[:, columns] = within

    parts, step = [], max(_BLOCK_CELLS // len(origin), 1)
    for start in range(0, len(counts), step):
        block = slice(start, start + step)
        means = np.column_stack([x[first_rows[block]].to_dense(), cell_means[block, -1]]) - origin
        means[:, columns] = cell_means[block]
        parts.append(_combine_means(counts[block], means, [] if start else [root]))
    return parts[0] if len(parts) == 1 else combine_statistics(parts)


def combine_statistics(parts: Sequence[SufficientStatistics]) -> SufficientStatistics:
    """Return the statistics of all the parts' rows: the scatter within them and between them."""
    counts, means = np.array([part.n for part in parts]), np.array([part.mean for part in parts])
    return _combine_means(counts, means, [part.root for part in parts if part.n > 1])


def _combine_means(counts: Rows, means: Matrix, roots: Sequence[Matrix]) -> SufficientStatistics:
    # Differences from one part keep a constant column exactly zero.
    differences = means - means[0]
    mean = counts @ differences / counts.sum()
    root = np.concatenate([np.sqrt(counts)[:, None] * (differences - mean), *roots])
    if len(root) > root.shape[1]:
        root = np.asarray(np.linalg.qr(root, mode="r"))
    return SufficientStatistics(int(counts.sum()), means[0] + mean, root)


def iterate_training_statistics(
    data: RegressionData, folds: Sequence[Rows], held_out: Sequence[SufficientStatistics]
) -> Iterator[SufficientStatistics]:
    """Yield, for each fold in turn, the statistics of all the other rows.

    `held_out` has the statistics of each fold, or is empty if the rows are too few to reduce.
    """
    if held_out:
        yield from _iterate_complements(held_out, [])
    else:
        for rows in folds:
            yield reduce_rows(data, np.delete(np.arange(len(data.y)), rows))


def _iterate_complements(
    inside: Sequence[SufficientStatistics], outside: list[SufficientStatistics]
) -> Iterator[SufficientStatistics]:
    """Halve the folds repeatedly, so that k complements cost 2k small QRs and no subtraction."""
    if len(inside) == 1:
        yield outside[0]
        return
    first, second = inside[: len(inside) // 2], inside[len(inside) // 2 :]
    yield from _iterate_complements(first, [combine_statistics([*outside, *second])])
    yield from _iterate_complements(second, [combine_statistics([*outside, *first])])
