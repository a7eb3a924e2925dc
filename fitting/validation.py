"""Principal-component regression, partial least squares and least squares, cross-validated."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Vector, describe_column
from .factor_matrix import FactorMatrix, compute_centred_product
from .labels import ColumnLabels
from .regression import (
    RegressionPath,
    compute_coefficients,
    compute_explained_variance,
    compute_full_basis,
    compute_path,
)
from .regression_basis import Basis
from .regression_components import METHODS, require_method
from .regression_data import RegressionData, Rows, as_predictors, validate_regression_data
from .regression_folds import Progress, Validation, assign_folds, validate_methods
from .regression_intervals import Predictions, predict_with_intervals
from .replicates import resolve_replicates
from .thread_limits import limit_threads

__all__ = ["Ordinary", "Regressions", "Validation", "compare_regressions", "cross_validate"]


@dataclass(frozen=True, eq=False)
class Ordinary:
    """Least squares; of many equal solutions, the shortest in the units analysed."""

    coefficients: Vector  # (p,) in original units
    origin: Vector  # (p,) a point among the data
    level: float  # the prediction there
    y_explained: float
    unique: bool
    cv_rmse: float
    cv_se: float
    cv_predictions: Vector  # (n,)
    column_labels: ColumnLabels = None

    @property
    def intercept(self) -> float:
        """The prediction where every predictor is 0."""
        return self.level - float(self.coefficients @ self.origin)

    def predict(self, x: ArrayLike) -> Vector:
        """Return the (n,) predictions for the (n, p) predictors."""
        predictors = as_predictors(x, self.column_labels, len(self.origin))
        return self.level + compute_centred_product(predictors, self.origin, self.coefficients)


@dataclass(frozen=True, eq=False)
class Regressions:
    """The three methods, fitted to all the rows and validated on the same folds."""

    paths: dict[str, RegressionPath]  # "pcr" and "pls"
    validation: dict[str, Validation]
    ordinary: Ordinary
    rank: int
    fold_of: Rows  # (n,) the fold, from 0, in which each row is held out
    notes: tuple[str, ...]
    sample_of: Rows  # (n,) each row's sample, from 0; replicates share one
    data: RegressionData = field(repr=False)

    @property
    def sample_count(self) -> int:
        """The number of samples, counting a set of replicates once."""
        return int(self.sample_of.max()) + 1

    def predict(
        self, x: ArrayLike | FactorMatrix, method: str, m: int, level: float = 0.95
    ) -> Predictions:
        """Predict with intervals, and flag the rows that lie outside the training data.

        Parameters
        ----------
        x : array_like or DataFrame of shape (n, p)
            If the models were fitted to a DataFrame, columns are matched by label.
        method : {"pcr", "pls"}
        m : int
            The number of components.
        level : float
            The probability that an interval holds a new observation.
        """
        require_method(method)
        data = self.data
        errors = data.y - self.validation[method].get_predictions(m)
        predictors = as_predictors(x, data.column_labels, data.x.shape[1])
        return predict_with_intervals(
            self.paths[method], m, predictors, data.x, errors, self.sample_count, level
        )


def compare_regressions(
    x: ArrayLike | FactorMatrix,
    y: ArrayLike,
    *,
    scale: bool = False,
    folds: int | str = 10,
    seed: int = 0,
    replicates: ArrayLike | None = "auto",
    consecutive: bool = False,
    limit: int | None = None,
    names: Sequence[str] | None = None,
    progress: Progress | None = None,
) -> Regressions:
    """Fit and cross-validate every method on the (n, p) predictors and the (n,) response.

    Parameters
    ----------
    x : array_like or DataFrame of shape (n, p)
        The result reads it again for predictions, so leave it unchanged.
    y : array_like or Series of shape (n,)
        A Series is matched to a DataFrame by its index.
    scale : bool
        Whether to divide each predictor by its SD in the training set.
    folds : int or "loo"
        The number of folds, shuffled by `seed`, or leave-one-out.
    replicates : "auto", None or array_like of shape (n,)
        Labels of the samples, whose rows share a fold. "auto" groups the rows that have the same
        response and nearly the same predictors. None treats every row as a sample.
    consecutive : bool
        Whether folds are runs of neighbouring rows, which suits data ordered in time.
    limit : int, optional
        The largest number of components.
    names : sequence of str, optional
        The predictors' names in messages.
    progress : callable, optional
        Receives the fraction done after each fold, and may raise to cancel.

    Raises
    ------
    FitError
        If the input is invalid, `y` is constant, or the work would take over a minute.
    """
    data = validate_regression_data(x, y, names)
    n = len(data.y)
    sample_of = resolve_replicates(data, replicates)
    fold_of = assign_folds(sample_of, folds, seed, consecutive)
    with limit_threads(min(data.x.shape)):
        basis, count = compute_full_basis(data, scale, limit, int(fold_of.max()) + 1)
        validation, least_rank = validate_methods(
            data, basis, count, [*METHODS, "ordinary"], scale, fold_of, progress
        )
    ordinary = _fit_ordinary(data, basis, validation.pop("ordinary"))
    paths = {method: compute_path(data, basis, count, method) for method in METHODS}
    notes = list(_iterate_notes(basis, n, count, least_rank, names))
    sample_count = int(sample_of.max()) + 1
    noun = "row" if sample_count == n else "sample"
    if sample_count < n and isinstance(replicates, str):
        notes.append(
            f"Rows with the same response and nearly the same predictors are taken as replicates: "
            f"{n:,} rows are {sample_count:,} samples, and each sample stays within one fold."
        )
    if folds != "loo" and int(folds) > sample_count:
        notes.append(
            f"There are only {sample_count} {noun}s for {folds} folds, so each {noun} is left out "
            "in turn."
        )
    return Regressions(
        paths, validation, ordinary, basis.rank, fold_of, tuple(notes), sample_of, data
    )


def cross_validate(
    x: ArrayLike | FactorMatrix,
    y: ArrayLike,
    method: str,
    *,
    scale: bool = False,
    folds: int | str = 10,
    seed: int = 0,
    replicates: ArrayLike | None = "auto",
    consecutive: bool = False,
    limit: int | None = None,
    names: Sequence[str] | None = None,
    progress: Progress | None = None,
) -> Validation:
    """Cross-validate "pcr" or "pls". The arguments are those of `compare_regressions`.

    >>> cross_validate([[0], [1], [2]], [0, 2, 4], "pcr", folds="loo").get_predictions(0).tolist()
    [3.0, 2.0, 1.0]
    """
    require_method(method)
    data = validate_regression_data(x, y, names)
    fold_of = assign_folds(resolve_replicates(data, replicates), folds, seed, consecutive)
    with limit_threads(min(data.x.shape)):
        full_basis, count = compute_full_basis(data, scale, limit, int(fold_of.max()) + 1)
        return validate_methods(data, full_basis, count, [method], scale, fold_of, progress)[0][
            method
        ]


def _fit_ordinary(data: RegressionData, basis: Basis, validation: Validation) -> Ordinary:
    fitted = basis.response[None]
    coefficients, levels = compute_coefficients(data, basis, fitted)
    return Ordinary(
        coefficients=coefficients[0],
        origin=data.origin[:-1],
        level=float(levels[0]),
        y_explained=float(compute_explained_variance(basis, fitted)[0]),
        unique=basis.rank == data.x.shape[1],
        cv_rmse=float(validation.rmse[0]),
        cv_se=float(validation.se[0]),
        cv_predictions=validation.get_predictions(0),
        column_labels=data.column_labels,
    )


def _iterate_notes(
    basis: Basis, n: int, count: int, least_rank: int, names: Sequence[str] | None
) -> Iterator[str]:
    constant = np.flatnonzero(basis.sd[:-1] == 0).tolist()
    varying = len(basis.sd) - 1 - len(constant)
    if len(constant) == 1:
        yield f"{describe_column(constant[0], names)} is the same in every row, so it is not used."
    elif constant:
        listing = ", ".join(describe_column(column, names) for column in constant[:3])
        more = f" and {len(constant) - 3:,} more" if len(constant) > 3 else ""
        yield f"{listing}{more} are each the same in every row, so they are not used."
    if basis.rank < varying:
        cause = (
            f"There are {varying:,} predictors and only {n:,} rows"
            if varying >= n
            else f"The {varying:,} predictors are collinear, with rank {basis.rank:,}"
        )
        yield (
            f"{cause}, so least squares has many solutions. "
            "The one with the smallest coefficients is shown."
        )
    if least_rank < count:
        yield (
            f"A training fold has rank {least_rank:,}, because it has too few rows or a predictor "
            "varies only in the rows held out. For larger M it uses all the components it has."
        )
    tied = np.flatnonzero(basis.values[1:] >= (1 - 1e-10) * basis.values[:-1]) + 1
    if len(tied) and tied[0] <= count:
        yield (
            f"Principal components {tied[0]} and {tied[0] + 1} have equal variance. The data do "
            "not determine PCR at an M that splits equal components; PLS is unaffected."
        )
