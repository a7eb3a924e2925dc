"""Array types, and the checks that input passes once, on entry."""

import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import NonFiniteError, ParameterError, ShapeError
from .labels import to_numeric_values

Vector: TypeAlias = NDArray[np.float64]
Matrix: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]

EPSILON = float(np.finfo(np.float64).eps)


def as_floats(values: ArrayLike, parameter: str) -> NDArray[np.float64]:
    """Return `values` as a float64 array, without a copy if they are one already.

    Raises
    ------
    ParameterError
        If `values` are ragged, or hold text, dates or complex numbers.
    """
    try:
        if isinstance(values, np.ndarray) and hasattr(values, "mask"):
            return np.ma.filled(np.ma.asarray(values, dtype=np.float64), np.nan)
        array = np.asarray(to_numeric_values(values))
        if array.dtype.kind not in "cmM":
            return array.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError):
        pass
    message = f"{parameter} must be real numbers, in rows of equal length, with no text."
    raise ParameterError(message, parameter=parameter, value=values)


def as_points(points: ArrayLike, column_count: int | None = None) -> Matrix:
    """Return an (n, p) float array. Its values are not scanned: see `require_finite`.

    Raises
    ------
    ShapeError
        If `points` is not two-dimensional, or p differs from `column_count`.
    """
    array = as_floats(points, "points")
    if array.ndim != 2 or array.shape[1] == 0 or column_count not in (None, array.shape[1]):
        raise ShapeError(
            f"points must have shape (n, {column_count or 'p'}), with a row for each point and a "
            f"column for each variable, not {array.shape}.",
            parameter="points",
            shape=array.shape,
        )
    return array


def as_vector(values: ArrayLike, parameter: str, size: int | None = None) -> Vector:
    """Return a finite (size,) float array.

    Raises
    ------
    ShapeError, NonFiniteError
    """
    array = as_floats(values, parameter)
    if array.ndim != 1 or size not in (None, len(array)):
        expected = "a list of numbers" if size is None else f"{size} numbers"
        message = f"{parameter} must be {expected}, not an array of shape {array.shape}."
        raise ShapeError(message, parameter=parameter, shape=array.shape)
    if not (is_finite := np.isfinite(array)).all():
        row = int(is_finite.argmin())
        message = f"{parameter} must be finite, but value {row + 1} is missing or infinite."
        raise NonFiniteError(message, parameter=parameter, row=row)
    return array


def as_positive(values: ArrayLike, parameter: str, size: int) -> Vector:
    """Return a (size,) copy of `values`, or raise ParameterError unless all are above zero."""
    array = as_vector(values, parameter, size)
    if (smallest := float(array.min())) <= 0:
        message = f"{parameter} must all be above 0, but one is {smallest:g}."
        raise ParameterError(message, parameter=parameter, value=smallest)
    return array.copy()


def require_finite(points: Matrix, names: Sequence[str] | None = None) -> None:
    """Raise NonFiniteError for the first missing or infinite cell of the (n, p) points."""
    finite = np.isfinite(points)
    if not finite.all():
        row, column = divmod(int(finite.argmin()), points.shape[1])
        raise NonFiniteError(
            f"{describe_column(column, names)} is missing or infinite in row {row + 1}. "
            "Remove such rows first.",
            row=row,
            column=column,
        )


def require_level(level: float) -> None:
    """Raise ParameterError unless the confidence or coverage `level` is a fraction."""
    if not 0 < level < 1:
        message = f"level must be a fraction between 0 and 1, such as 0.95, not {level:g}."
        raise ParameterError(message, parameter="level", value=level)


def describe_column(index: int, names: Sequence[str] | None) -> str:
    """Return the name or the number of a column, for an error message."""
    return f"Column {index + 1}" if names is None else f'"{names[index]}"'


def copy_read_only(points: Matrix) -> Matrix:
    """Return read-only points that later changes to the caller's array cannot reach.

    An array that is read-only down to the owner of its memory is shared, not copied.
    """
    owner = points
    while not owner.flags.writeable and isinstance(owner.base, np.ndarray):
        owner = owner.base
    if not owner.flags.writeable and owner.base is None:
        return points
    copy = points.copy(order="K")
    copy.flags.writeable = False
    return copy


def compute_row_norms(rows: Matrix) -> Vector:
    """Return the (n,) lengths of the (n, p) rows, even where their squares are out of range."""
    with np.errstate(over="ignore"):
        norms = np.sqrt(np.einsum("ij,ij->i", rows, rows))
        is_extreme = (norms < 1e-140) | (norms > 1e140)
        if is_extreme.any():
            norms[is_extreme] = np.hypot.reduce(rows[is_extreme], axis=1, initial=0.0)
    return norms


def normalize_vector(vector: ArrayLike, size: int | None = None) -> Vector:
    """Return the vector scaled to length 1.

    >>> normalize_vector([3, 4]).tolist()
    [0.6, 0.8]
    """
    array = as_vector(vector, "vector", size)
    length = math.hypot(*array.tolist())
    if length == 0:
        message = "vector is all zeros, so it has no direction."
        raise ParameterError(message, parameter="vector", value=vector)
    return array / length if length < math.inf else normalize_vector(array / np.abs(array).max())
