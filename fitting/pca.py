"""Principal component analysis, the one decomposition behind every flat."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from .arrays import (
    EPSILON,
    Mask,
    Matrix,
    Vector,
    as_points,
    as_positive,
    compute_row_norms,
    describe_column,
    require_finite,
)
from .errors import (
    ConstantColumnError,
    MagnitudeError,
    ParameterError,
    ShapeError,
    TooFewRowsError,
    UndeterminedError,
)
from .labels import ColumnLabels, align_columns, align_variables, get_column_labels
from .scatter import compute_mean_and_root

_STORAGE_ERROR = 4 * EPSILON  # of a value, relative to its size
_SOLVER_ERROR = 64 * EPSILON  # of a spread, relative to the largest one
_TIE_TOLERANCE = 1e-10  # relative difference below which two numbers count as equal
_MIN_SQUARABLE, _MAX_SQUARABLE = 1e-158, 1.3e154  # the numbers whose squares float64 holds


@dataclass(frozen=True, eq=False)
class PCA:
    """The principal components of n points in p variables; there are k = min(n, p).

    Working units are (x - mean) / scale. Variances divide by n - 1.
    """

    n: int
    mean: Vector  # (p,)
    sd: Vector  # (p,) in original units
    scale: Vector  # (p,) ones, the SDs, or the divisors given
    standardised: bool  # whether `scale` is the sample's own SDs
    spreads: Vector  # (k,) SD along each component, largest first; 0 beyond the rank
    components: Matrix  # (k, p) orthonormal rows, each with its largest entry positive
    rank: int
    rounding: Vector  # (k,) the spread that rounding alone can give each component
    root: Matrix  # (k, p) covariance of each unit-variance score with each original variable
    labels: ColumnLabels = None  # of a DataFrame; later input is matched to them

    @property
    def p(self) -> int:
        """The number of variables."""
        return len(self.mean)

    @cached_property
    def eigenvalues(self) -> Vector:
        """The (k,) variances of the components, in working units."""
        return self.spreads**2

    @cached_property
    def explained(self) -> Vector:
        """The (k,) fractions of the total variance."""
        relative = (self.spreads / self.spreads[0]) ** 2
        return relative / relative.sum()

    @cached_property
    def loadings(self) -> Matrix:
        """The (p, k) correlations of variables with components; NaN for a constant variable."""
        return self._normalize_root(None).T

    @cached_property
    def undetermined(self) -> Mask:
        """The (k,) flags of components whose direction is arbitrary because of a tie."""
        ties = self.ties
        return np.append(ties, self.p > self.n) | np.append(False, ties)

    @cached_property
    def ties(self) -> Mask:
        """The (k - 1,) flags of components whose variance equals that of the next one."""
        larger, smaller = self.spreads[:-1], self.spreads[1:]
        tolerance = np.minimum(self.rounding[:-1], self.rounding[1:]) + _TIE_TOLERANCE * larger
        return larger - smaller <= tolerance

    def scores(self, points: ArrayLike, count: int | None = None) -> Matrix:
        """Return the coordinates of points on the first components.

        Parameters
        ----------
        points : array_like or DataFrame of shape (m, p)
        count : int, optional
            The number of components. The default is all k.

        Returns
        -------
        ndarray of shape (m, count)

        Raises
        ------
        LabelMismatchError
            If `points` lacks a column of the DataFrame that was analysed.
        """
        if count is not None and not 0 <= count <= len(self.spreads):
            message = f"count must be from 0 to {len(self.spreads)}, not {count}."
            raise ParameterError(message, parameter="count", value=count)
        return (self.align_points(points) - self.mean) @ (self.components[:count] / self.scale).T

    def align_points(self, points: ArrayLike) -> Matrix:
        """Return (m, p) `points` as an array, with labelled columns in the analysed order."""
        return as_points(align_columns(points, self.labels, "points"), self.p)

    def compute_covariance(self, columns: Sequence[int] | None = None) -> Matrix:
        """Return the covariance matrix, in original units, of all columns or those listed."""
        index = _to_column_index(columns)
        require_squarable(self.sd[index], 1)
        root = self.root[:, index]
        return root.T @ root

    def compute_correlation(self, columns: Sequence[int] | None = None) -> Matrix:
        """Return the correlation matrix of all columns or those listed; NaN if one is constant."""
        root = self._normalize_root(columns)
        matrix = np.clip(root.T @ root, -1, 1)
        np.fill_diagonal(matrix, np.sign(matrix.diagonal()))
        return matrix

    def dominant(self) -> int | None:
        """Return the variable that dominates an unscaled analysis through its units, if any.

        It holds at least 80% of all variance, with at least 3 times the SD of any other.
        """
        if np.count_nonzero(self.sd) < 2 or (self.scale != 1).any():
            return None
        relative = np.sort(self.sd / self.sd.max())
        dominates = relative @ relative <= 1 / 0.8 and relative[-2] <= 1 / 3
        return int(self.sd.argmax()) if dominates else None

    def _normalize_root(self, columns: Sequence[int] | None) -> Matrix:
        index = _to_column_index(columns)
        sd = self.sd[index]
        return np.clip(self.root[:, index] / np.where(sd > 0, sd, np.nan), -1, 1)


def pca(
    points: ArrayLike, *, scale: bool | ArrayLike = False, names: Sequence[str] | None = None
) -> PCA:
    """Compute the principal components of `points`.

    Parameters
    ----------
    points : array_like or DataFrame of shape (n, p)
    scale : bool, or array_like or Series of shape (p,)
        True standardises the variables. An array gives the divisors.
    names : sequence of str, optional
        The names of the columns in error messages.

    Returns
    -------
    PCA

    Raises
    ------
    FitError
        A subclass names the cause, such as NonFiniteError or ConstantColumnError.

    Examples
    --------
    >>> result = pca([[-2, 0], [2, 0], [0, -1], [0, 1]])
    >>> result.explained.round(6).tolist()
    [0.8, 0.2]
    """
    labels = get_column_labels(points)
    scale = align_variables(scale, labels, "scale")
    names = list(map(str, labels)) if names is None and labels else names
    points = as_points(points)
    n, p = points.shape
    if names is not None and len(names) != p:
        message = f"names has {len(names)} entries for {p} columns."
        raise ShapeError(message, parameter="names", shape=(len(names),))
    if n < 2:
        message = f"A fit needs at least 2 points, not {n}. Add more rows."
        raise TooFewRowsError(message, row_count=n, minimum=2)

    with np.errstate(all="ignore"):
        mean, root = compute_mean_and_root(points)
        root = root / np.sqrt(n - 1)
        sd = compute_row_norms(root.T)
        if not np.isfinite(sd).all():
            require_finite(points, names)
            raise _create_magnitude_error("large")
        constant = sd <= _STORAGE_ERROR * np.abs(mean)
        if constant.all():
            raise _create_identical_error(n)
        divisors = _resolve_divisors(scale, sd, constant, mean, names)
        working = root / divisors
        if not np.isfinite(working).all():
            raise _create_magnitude_error("large")

    left, spreads, components = _compute_signed_svd(working)
    rounding = estimate_rounding_spreads(
        components, spreads[0], np.where(sd > 0, mean, 0.0) / divisors
    )
    significant = np.flatnonzero(spreads[: n - 1] > rounding[: n - 1])
    if len(significant) == 0:
        raise _create_identical_error(n)
    rank = int(significant[-1]) + 1
    spreads[rank:] = 0
    require_squarable(spreads, n - 1)
    standardised = divisors is sd
    return PCA(
        n,
        mean,
        sd,
        divisors,
        standardised,
        spreads,
        components,
        rank,
        rounding,
        left.T @ root,
        labels,
    )


def estimate_rounding_spreads(directions: Matrix, largest: float, offsets: Vector) -> Vector:
    """Return the (k,) SDs that rounding alone can leave along the (k, p) unit directions.

    The cloud has the given largest spread, and is centred at the (p,) offsets.
    """
    return _SOLVER_ERROR * largest + np.abs(directions) @ (_STORAGE_ERROR * np.abs(offsets))


def _resolve_divisors(
    scale: bool | ArrayLike, sd: Vector, constant: Mask, mean: Vector, names: Sequence[str] | None
) -> Vector:
    if not isinstance(scale, bool | np.bool_):
        return as_positive(scale, "scale", len(sd))
    if not scale:
        return np.ones(len(sd))
    if constant.any():
        column = int(constant.argmax())
        raise ConstantColumnError(
            f"{describe_column(column, names)} is {mean[column]:.12g} in every row, so it cannot "
            "be standardised.",
            column=column,
            parameter="scale",
            suggestion={"scale": False},
        )
    return sd


def _compute_signed_svd(matrix: Matrix) -> tuple[Matrix, Vector, Matrix]:
    """Return the thin SVD, with the first of each right vector's largest entries positive."""
    # LAPACK is quicker on the tall orientation.
    right, values, left = np.linalg.svd(matrix.T, full_matrices=False)
    size = np.abs(right)
    leading = (size >= size.max(axis=0) * (1 - _TIE_TOLERANCE)).argmax(axis=0)
    signs = np.sign(right[leading, np.arange(len(values))])
    return left.T * signs, values, (right * signs).T + 0.0  # adding 0 clears negative zeros


def _to_column_index(columns: Sequence[int] | None) -> slice | list[int]:
    return slice(None) if columns is None else list(columns)


def require_squarable(spreads: Vector, count: int) -> None:
    """Raise MagnitudeError unless float64 holds each variance, and `count` times their sum."""
    if np.hypot.reduce(spreads) > _MAX_SQUARABLE / count**0.5:
        raise _create_magnitude_error("large")
    if spreads.min(initial=1.0, where=spreads > 0) < _MIN_SQUARABLE:
        raise _create_magnitude_error("small")


def _create_magnitude_error(size: str) -> MagnitudeError:
    message = f"The values are too {size} for their squares to be stored. Use other units."
    return MagnitudeError(message)


def _create_identical_error(n: int) -> UndeterminedError:
    return UndeterminedError(
        f"All {n:,} points are the same, so they have no direction. Choose columns that vary."
    )
