"""A predictor matrix whose 0/1 indicator columns are stored as one code for each factor."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from .arrays import Matrix, Vector

Indices = NDArray[np.integer]


@dataclass(frozen=True, eq=False)
class FactorMatrix:
    """An (n, p) matrix of k numeric columns and the indicators of f factors.

    It needs n·(k + f) numbers however many levels the factors have. Indexing selects rows, and
    `to_dense` expands them.

    Attributes
    ----------
    numeric : ndarray of shape (n, k)
    numeric_columns : ndarray of shape (k,)
        The index in the matrix of each numeric column.
    indicator_columns : ndarray of shape (n, f)
        For each factor, the index of the column that holds the row's 1. The base level is p.
    column_count : int
        p.
    """

    numeric: Matrix
    numeric_columns: Indices
    indicator_columns: Indices
    column_count: int

    @property
    def shape(self) -> tuple[int, int]:
        """The shape of the dense matrix."""
        return len(self.numeric), self.column_count

    def __len__(self) -> int:
        return len(self.numeric)

    def __getitem__(self, rows: NDArray[np.integer | np.bool_] | slice) -> FactorMatrix:
        return replace(
            self, numeric=self.numeric[rows], indicator_columns=self.indicator_columns[rows]
        )

    def to_dense(self) -> Matrix:
        """Return the (n, p) matrix."""
        dense = np.zeros((len(self), self.column_count + 1))
        dense[:, self.numeric_columns] = self.numeric
        np.put_along_axis(dense, self.indicator_columns, 1.0, axis=1)
        return dense[:, :-1]

    def encode_cells(self) -> tuple[Indices, Indices]:
        """Return the first row of each distinct combination of levels, and each row's index."""
        first_rows, cells = np.zeros(1, np.intp), np.zeros(len(self), np.intp)
        for factor in self.indicator_columns.T:
            keys = cells * (self.column_count + 1) + factor
            keys = keys.astype(np.min_scalar_type(keys.max()))  # small integers sort by radix
            _, first_rows, cells = np.unique(keys, return_index=True, return_inverse=True)
        return first_rows, cells


Predictors = Matrix | FactorMatrix


def to_dense(x: Predictors) -> Matrix:
    """Return the (n, p) predictors as an array."""
    return x.to_dense() if isinstance(x, FactorMatrix) else x


def compute_centred_product(x: Predictors, origin: Vector, coefficients: Vector) -> Vector:
    """Return (x − origin) @ coefficients, of shape (n,), without expanding indicators."""
    if not isinstance(x, FactorMatrix):
        return (x - origin) @ coefficients
    numeric = x.numeric_columns
    effects = np.append(coefficients, 0.0)[x.indicator_columns].sum(axis=1)
    offset = np.delete(origin, numeric) @ np.delete(coefficients, numeric)
    return (x.numeric - origin[numeric]) @ coefficients[numeric] + (effects - offset)
