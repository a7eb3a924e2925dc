"""Measurement errors, weights and intrinsic scatter, validated once on entry."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Matrix, Vector, as_floats, as_vector, describe_column
from .errors import NonFiniteError, ParameterError, ShapeError
from .labels import align_columns, align_rows, align_variables, get_column_labels, get_row_index

_MIN_CORRELATION_EIGENVALUE = 1e-12


class InvalidErrorsError(ParameterError):
    """`errors` or `weights` have an impossible value in `row`, from 0, or None for all rows."""

    row: int | None
    cause: str

    @classmethod
    def from_row(cls, parameter: str, row: int | None, cause: str) -> "InvalidErrorsError":
        """Return the error with the standard message."""
        location = "" if row is None else f" in row {row + 1}"
        message = f"{parameter}{location}: {cause}."
        return cls(message, parameter=parameter, row=row, cause=cause, value=None)


@dataclass(frozen=True, eq=False)
class ErrorModel:
    """How far each of n points in p variables may lie from a flat. Rows are on the last axis.

    Attributes
    ----------
    variances : ndarray of shape (p, n) or (p, p, n), optional
        The variances or covariances of the measurement errors.
    weights : ndarray of shape (n,), optional
    has_scatter : bool
        Whether an intrinsic scatter is estimated.
    common_sds : ndarray of shape (p,), optional
        Positive SDs that all rows share. They are set only if they are the whole model.
    """

    variances: Matrix | None = None
    weights: Vector | None = None
    has_scatter: bool = False
    common_sds: Vector | None = None

    @property
    def is_weighted(self) -> bool:
        """Whether the fit needs an iterative search, rather than one decomposition."""
        return self.variances is not None or self.weights is not None or self.has_scatter

    @property
    def diagonal(self) -> Matrix | None:
        """The (p, n) variances."""
        if self.variances is None or self.variances.ndim == 2:
            return self.variances
        return np.asarray(np.einsum("iin->in", self.variances))

    def select_rows(self, index: Any) -> "ErrorModel":
        """Return the model of the rows that a slice, a mask or an array of indices selects."""
        return replace(
            self,
            variances=None if self.variances is None else self.variances[..., index],
            weights=None if self.weights is None else self.weights[index],
        )

    def transform_covariances(self, left: Matrix, right: Matrix) -> Matrix:
        """Return the (a, b, n) products left C rightᵀ, for (a, p) `left` and (b, p) `right`."""
        assert self.variances is not None
        if self.variances.ndim == 2:
            return np.tensordot(left[:, None] * right, self.variances, 1)
        return np.tensordot(left[:, None, :, None] * right[:, None], self.variances, 2)


def parse_error_model(
    points: Any,
    shape: tuple[int, ...],
    errors: ArrayLike | None,
    weights: ArrayLike | None,
    scatter: bool,
    names: Sequence[str] | None,
) -> ErrorModel:
    """Validate the arguments of `fit_flat`, and match them to the labels of `points`.

    Raises
    ------
    InvalidErrorsError, LabelMismatchError, NonFiniteError, ShapeError
    """
    (n, p), row_index = shape, get_row_index(points)
    row_weights = None
    if weights is not None:
        row_weights = as_vector(align_rows(weights, row_index, "weights"), "weights", n).copy()
        if row_weights.min() < 0:
            row = int((row_weights < 0).argmax())
            raise InvalidErrorsError.from_row("weights", row, f"{row_weights[row]:g} is negative")
    if errors is None:
        return ErrorModel(None, row_weights, scatter)

    labels = get_column_labels(points)
    if get_column_labels(errors) is None:
        errors = align_variables(errors, labels, "errors")
    else:
        errors = align_rows(align_columns(errors, labels, "errors"), row_index, "errors")
    array = as_floats(errors, "errors")
    if array.shape not in ((p,), (n, p), (n, p, p)):
        raise ShapeError(
            f"errors must be {p} SDs, one for each column, or have shape {(n, p)} as SDs or "
            f"{(n, p, p)} as covariances, not {array.shape}.",
            parameter="errors",
            shape=array.shape,
        )
    _require_valid_values(array, names)
    if array.ndim == 3:
        _require_positive_definite(array)
        return ErrorModel(array.transpose(1, 2, 0).copy(), row_weights, scatter)
    if array.ndim == 2:
        return ErrorModel(np.square(array.T, order="C"), row_weights, scatter)
    if array.min() > 0 and weights is None and not scatter:
        return ErrorModel(common_sds=array.copy())
    return ErrorModel(np.broadcast_to(array[:, None] ** 2, (p, n)), row_weights, scatter)


def _require_valid_values(errors: Matrix, names: Sequence[str] | None) -> None:
    if not (is_finite := np.isfinite(errors)).all():
        row = int(np.argwhere(~is_finite)[0, 0])
        location = f"row {row + 1}" if errors.ndim > 1 else f"value {row + 1}"
        message = f"errors must be finite, but {location} is missing or infinite."
        raise NonFiniteError(message, parameter="errors", row=row)
    sizes = np.einsum("nii->ni", errors) if errors.ndim == 3 else np.atleast_2d(errors)
    if sizes.min() < 0:
        row, column = np.argwhere(sizes < 0)[0].tolist()
        noun = "variance" if errors.ndim == 3 else "SD"
        cause = (
            f"the {noun} of {describe_column(column, names)} is negative ({sizes[row, column]:g})"
        )
        raise InvalidErrorsError.from_row("errors", row if errors.ndim > 1 else None, cause)


def _require_positive_definite(covariances: Matrix) -> None:
    """Check the (n, p, p) matrices. An exact variable has only zeros in its row and column."""
    sds = np.sqrt(np.einsum("nii->ni", covariances))
    with np.errstate(over="ignore"):
        divisors = np.where(sds > 0, sds, 1e-150)
        correlations = (covariances / divisors[:, :, None] / divisors[:, None, :]).clip(-2, 2)
    np.einsum("nii->ni", correlations)[:] = 1 - _MIN_CORRELATION_EIGENVALUE
    if (is_asymmetric := np.abs(correlations - correlations.transpose(0, 2, 1)) > 1e-6).any():
        row = int(np.argwhere(is_asymmetric)[0, 0])
        raise InvalidErrorsError.from_row("errors", row, "the covariance is not symmetric")
    try:
        np.linalg.cholesky(correlations)
    except np.linalg.LinAlgError:
        row = int((np.linalg.eigvalsh(correlations)[:, 0] <= _MIN_CORRELATION_EIGENVALUE).argmax())
        cause = "the covariance is not positive definite, so its correlations are impossible"
        raise InvalidErrorsError.from_row("errors", row, cause) from None
