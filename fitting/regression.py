"""PCR or PLS fitted to all the rows, for every number of components."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Matrix, Vector
from .errors import ParameterError, UndeterminedError
from .factor_matrix import FactorMatrix, compute_centred_product
from .labels import ColumnLabels
from .regression_basis import Basis, decompose_statistics
from .regression_components import compute_components, project_response, require_method
from .regression_cost import require_affordable
from .regression_data import RegressionData, as_predictors, reduce_rows, validate_regression_data


@dataclass(frozen=True, eq=False)
class RegressionPath:
    """The fits with M = 0, 1, … `count` components, in the original units."""

    method: str
    coefficients: Matrix  # (count + 1, p)
    origin: Vector  # (p,) a point among the data
    levels: Vector  # (count + 1,) the prediction there
    sd: Vector  # (p,) of each predictor
    x_explained: Vector  # (count + 1,) cumulative fraction of the predictors' variance, as scaled
    y_explained: Vector  # (count + 1,) R²
    basis: Basis = field(repr=False)
    components: Matrix = field(repr=False)  # (count, rank) in the coordinates of `basis`
    column_labels: ColumnLabels = None

    @property
    def count(self) -> int:
        """The largest number of components."""
        return len(self.levels) - 1

    @property
    def is_scaled(self) -> bool:
        """Whether scaling changed any predictor."""
        return bool((self.basis.divisors != 1).any())

    @property
    def intercepts(self) -> Vector:
        """The (count + 1,) predictions where every predictor is 0."""
        return self.levels - self.coefficients @ self.origin

    def predict(self, x: ArrayLike | FactorMatrix, m: int) -> Vector:
        """Predict with m components.

        Parameters
        ----------
        x : array_like or DataFrame of shape (n, p)
            If the path was fitted to a DataFrame, columns are matched by label.
        m : int

        Returns
        -------
        ndarray of shape (n,)
        """
        require_components(m, self.count)
        predictors = as_predictors(x, self.column_labels, len(self.origin))
        return self.levels[m] + compute_centred_product(
            predictors, self.origin, self.coefficients[m]
        )


def fit_path(
    x: ArrayLike,
    y: ArrayLike,
    method: str,
    *,
    scale: bool = False,
    limit: int | None = None,
    names: Sequence[str] | None = None,
) -> RegressionPath:
    """Regress the (n,) response on 0, 1, … components of the (n, p) predictors.

    Parameters
    ----------
    x : array_like or DataFrame of shape (n, p)
    y : array_like or Series of shape (n,)
        A Series is matched to a DataFrame by its index.
    method : {"pcr", "pls"}
    scale : bool
        Whether to divide each predictor by its SD.
    limit : int, optional
        The largest number of components. The default is the rank of `x`.
    names : sequence of str, optional
        The predictors' names in messages.

    Raises
    ------
    FitError
        If the input is invalid, or `y` or all of `x` is constant.

    Examples
    --------
    >>> path = fit_path([[-2, 0], [2, 0], [0, -1], [0, 1]], [-2, 2, -3, 3], "pcr")
    >>> (path.coefficients.round(6) + 0).tolist()
    [[0.0, 0.0], [1.0, 0.0], [1.0, 3.0]]
    """
    require_method(method)
    data = validate_regression_data(x, y, names)
    return compute_path(data, *compute_full_basis(data, scale, limit, folds=0), method)


def compute_full_basis(
    data: RegressionData, scale: bool, limit: int | None, folds: int
) -> tuple[Basis, int]:
    """Return the basis of all the rows and the largest M, if that and `folds` more are feasible."""
    if limit is not None and (not isinstance(limit, Integral) or limit < 0):
        message = f"limit must be a whole number, 0 or more, not {limit!r}."
        raise ParameterError(message, parameter="limit", value=limit)
    n, p = data.x.shape
    require_affordable(n, p, folds, scale, limit)
    basis = decompose_statistics(reduce_rows(data, slice(None)), data.size, scale)
    if basis.rank == 0:
        raise UndeterminedError(
            "Every predictor is the same in all rows, so none can predict. Choose some that vary."
        )
    if folds:
        require_affordable(n, p, folds, scale, limit, basis.effort)
    return basis, basis.rank if limit is None else min(int(limit), basis.rank)


def compute_path(data: RegressionData, basis: Basis, count: int, method: str) -> RegressionPath:
    """Return one method's path from the basis of all the data's rows."""
    (components,) = compute_components([basis], method, count)
    fitted = project_response(basis, components)
    coefficients, levels = compute_coefficients(data, basis, fitted)
    shares = basis.values**2 / (basis.values @ basis.values)
    x_explained = np.minimum(np.append(0.0, np.cumsum(components**2 @ shares)), 1.0)
    y_explained = compute_explained_variance(basis, fitted)
    origin, sd = data.origin[:-1], basis.sd[:-1]
    return RegressionPath(
        method,
        coefficients,
        origin,
        levels,
        sd,
        x_explained,
        y_explained,
        basis,
        components,
        data.column_labels,
    )


def compute_coefficients(
    data: RegressionData, basis: Basis, fitted: Matrix
) -> tuple[Matrix, Vector]:
    """Return (m, p) coefficients, and (m,) predictions at the origin, for (m, r) fits."""
    coefficients = fitted / basis.values @ basis.axes
    return coefficients, data.origin[-1] + (basis.mean[-1] - coefficients @ basis.mean[:-1])


def compute_explained_variance(basis: Basis, fitted: Matrix) -> Vector:
    """Return the (m,) values of R² for (m, r) fits."""
    return np.minimum((fitted**2).sum(axis=1) / basis.total, 1.0)


def require_components(m: int, count: int) -> None:
    """Check a number of components."""
    if not isinstance(m, Integral) or not 0 <= m <= count:
        message = f"m must be a whole number from 0 to {count}, not {m!r}."
        raise ParameterError(message, parameter="m", value=m)
