"""Orthogonal regression: the r-dimensional flat nearest to points in p dimensions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Matrix, Vector, as_points, copy_read_only
from .error_model import ErrorModel, parse_error_model
from .errors import ParameterError, ShapeError, TooFewRowsError, UndeterminedError
from .flat_result import FlatFit
from .geometry import Flat, orient_upward
from .labels import get_column_labels
from .pca import PCA, pca
from .weighted_flat import fit_weighted_flat

__all__ = [
    "FitOptions",
    "FlatFit",
    "fit_error_model",
    "fit_flat",
    "fit_line",
    "fit_plane",
    "parse_fit_arguments",
    "require_dimensions",
]

_MAX_ROUNDING_RATIO = 8  # the largest rounding error of a row, over the typical one


class FitOptions(TypedDict, total=False):
    """The keyword arguments of `fit_flat`."""

    scale: bool
    errors: ArrayLike | None
    weights: ArrayLike | None
    scatter: bool
    names: Sequence[str] | None
    copy: bool


def fit_flat(
    points: ArrayLike,
    dim: int,
    *,
    scale: bool = False,
    errors: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    scatter: bool = False,
    names: Sequence[str] | None = None,
    copy: bool = True,
) -> FlatFit:
    """Fit the flat of `dim` dimensions with the least sum of squared distances.

    Parameters
    ----------
    points : array_like or DataFrame of shape (n, p)
    dim : int
        From 1 to p - 1.
    scale : bool
        Whether to standardise the variables first. `errors` override it.
    errors : array_like, Series or DataFrame, optional
        Measurement errors, for the maximum-likelihood flat: SDs of shape (p,) or (n, p), or
        covariances of shape (n, p, p). An SD of 0 means that the value is exact.
    weights : array_like or Series of shape (n,), optional
        Multiply each row's squared distance, or its log-likelihood.
    scatter : bool
        Whether to estimate an intrinsic scatter across a hyperplane as well.
    names : sequence of str, optional
        The names of the columns in error messages.
    copy : bool
        Results for each row are computed when first read, from a copy of `points`. Pass False
        to skip the copy if `points` will not be modified.

    Returns
    -------
    FlatFit
        A WeightedFlatFit if there are weights, scatter, an exact variable or errors for each row.

    Raises
    ------
    UndeterminedError
        If no flat is best.
    LabelMismatchError
        If the labels of `errors` or `weights` differ from those of `points`.
    FitError
        Other subclasses name the invalid parameter or row.
    """
    options = FitOptions(errors=errors, weights=weights, scatter=scatter, names=names)
    array, model, names = parse_fit_arguments(points, dim, options)
    labels = get_column_labels(points)
    fit = fit_error_model(copy_read_only(array) if copy else array, dim, model, scale, names)
    return replace(fit, pca=replace(fit.pca, labels=labels)) if labels else fit


def parse_fit_arguments(
    points: ArrayLike, dim: int, options: FitOptions
) -> tuple[Matrix, ErrorModel, Sequence[str] | None]:
    """Validate the arguments of `fit_flat`. Return the points, their errors and the names."""
    if unknown := options.keys() - FitOptions.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    array, names = as_points(points), options.get("names")
    require_dimensions(array, dim)
    if names is None and (labels := get_column_labels(points)):
        names = list(map(str, labels))
    errors, weights = options.get("errors"), options.get("weights")
    scatter = bool(options.get("scatter"))
    return array, parse_error_model(points, array.shape, errors, weights, scatter, names), names


def fit_error_model(
    points: Matrix, dim: int, model: ErrorModel, scale: bool, names: Sequence[str] | None
) -> FlatFit:
    """Fit validated (n, p) `points`, which the result keeps without a copy."""
    if model.is_weighted:
        decomposition = pca(points, scale=scale and model.variances is None, names=names)
        _require_rank(decomposition, dim)
        return fit_weighted_flat(decomposition, points, dim, model)
    divisors = scale if model.common_sds is None else model.common_sds
    decomposition = pca(points, scale=divisors, names=names)
    _require_rank(decomposition, dim)
    is_exact = decomposition.rank == dim
    if not is_exact and decomposition.ties[dim - 1]:
        raise UndeterminedError(
            f"The cloud is round: components {dim} and {dim + 1} have the same variance, so no "
            f"{_get_noun(dim)} is best. Try another kind of fit or other columns."
        )
    rounding = float(decomposition.rounding[dim:].max())
    flat = Flat(
        decomposition.mean,
        decomposition.components[:dim],
        decomposition.scale,
        _compute_normal(decomposition) if dim == decomposition.p - 1 else None,
        rounding * _MAX_ROUNDING_RATIO if is_exact else rounding / _MAX_ROUNDING_RATIO,
    )
    return FlatFit(decomposition, flat, points)


def fit_plane(points: ArrayLike, **options: Unpack[FitOptions]) -> FlatFit:
    """Return the best plane through the (n, p) points. The options are those of `fit_flat`.

    >>> fit = fit_plane([[0, 0, 1], [4, 0, -1], [4, 4, 1], [0, 4, -1]])
    >>> fit.normal.tolist(), round(fit.sse, 9)
    ([0.0, 0.0, 1.0], 4.0)
    """
    return fit_flat(points, 2, **options)


def fit_line(points: ArrayLike, **options: Unpack[FitOptions]) -> FlatFit:
    """Return the best line through the (n, p) points. The options are those of `fit_flat`.

    >>> fit_line([[0, 0], [3, 4], [6, 8]]).direction.round(9).tolist()
    [0.6, 0.8]
    """
    return fit_flat(points, 1, **options)


def require_dimensions(points: Matrix, dim: int) -> None:
    """Check that the (n, p) points have enough rows and columns for a flat of `dim` dimensions.

    Raises
    ------
    ShapeError, ParameterError, TooFewRowsError
    """
    n, p = points.shape
    if p < 2:
        message = "points must have at least 2 columns, not 1."
        raise ShapeError(message, parameter="points", shape=points.shape)
    if not isinstance(dim, int | np.integer) or not 1 <= dim < p:
        allowed = "1" if p == 2 else f"a whole number from 1 to {p - 1}"
        message = f"dim must be {allowed} for {p} columns, not {dim}."
        raise ParameterError(message, parameter="dim", value=dim)
    if n <= dim:
        raise TooFewRowsError(
            f"A {_get_noun(dim)} needs at least {dim + 1} points, not {n}. Add rows with numbers "
            "in every chosen column.",
            row_count=n,
            minimum=dim + 1,
        )


def _require_rank(decomposition: PCA, dim: int) -> None:
    if decomposition.rank < dim:
        lower = _get_noun(decomposition.rank)
        raise UndeterminedError(
            f"The points lie on one {lower}, and every {_get_noun(dim)} through it fits equally "
            f"well. Fit a {lower} instead.",
            rank=decomposition.rank,
        )


def _compute_normal(decomposition: PCA) -> Vector:
    """Return the last component, pointing up, with entries that are only rounding set to 0."""
    normal, rounding = decomposition.components[-1], decomposition.rounding[-1]
    # Rounding tilts the normal toward each other component by up to rounding / gap.
    tilts = rounding / (decomposition.spreads[:-1] - decomposition.spreads[-1])
    noise = np.minimum(tilts @ np.abs(decomposition.components[:-1]), 1e-3)
    size = np.abs(normal)
    is_rounding = (size <= noise) & (size * (decomposition.sd / decomposition.scale) <= rounding)
    cleaned = np.where(is_rounding, 0.0, normal)
    return orient_upward(cleaned / np.sqrt(cleaned @ cleaned), noise)


def _get_noun(dim: int) -> str:
    return {1: "line", 2: "plane"}.get(dim, f"{dim}-dimensional flat")
