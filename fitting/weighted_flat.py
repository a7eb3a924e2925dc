"""The maximum-likelihood flat for points with their own errors, weights or intrinsic scatter."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from .arrays import Matrix, Vector
from .error_model import ErrorModel, InvalidErrorsError
from .errors import CostLimitError, ParameterError, TooFewRowsError, UndeterminedError
from .flat_likelihood import FlatLikelihood, LocalChart
from .flat_result import FlatFit
from .flat_search import search_flat
from .geometry import Flat, orient_upward
from .pca import PCA, pca

MAX_PARAMETERS = 200
MAX_COST = 1e9  # rows × equations × parameters², about a minute


@dataclass(frozen=True, eq=False)
class WeightedFlatFit(FlatFit):
    """A flat whose rows count unequally.

    `pca` is the plain decomposition of the points. Distances are perpendicular and unweighted, in
    the data's units unless the fit is standardised.
    """

    likelihood: FlatLikelihood = field(repr=False)
    chart: LocalChart = field(repr=False)

    @property
    def mean(self) -> Vector:
        """The (p,) weighted centre, which lies on the flat."""
        return self.flat.point

    @cached_property
    def sse(self) -> float:
        """The unweighted sum of squared distances."""
        return float(self.distances @ self.distances)

    @property
    def rms(self) -> float:
        """The root mean square distance, sqrt(sse / n)."""
        return float((self.sse / self.n) ** 0.5)

    @property
    def kept(self) -> float:
        """The fraction of the total variance that lies along the flat."""
        return max(1 - self.sse / ((self.n - 1) * float(self.eigenvalues.sum())), 0.0)

    @property
    def degrees_of_freedom(self) -> int:
        """The number of equations of the rows with a weight, less the parameters of the flat."""
        row_count = int(np.count_nonzero(self.likelihood.weights))
        return (row_count - self.dim - 1) * (self.pca.p - self.dim)

    @cached_property
    def squared_deviations(self) -> Vector:
        """The (n,) squared distances in units of each row's own error and the scatter."""
        if self.exact:
            return np.zeros(self.n)
        return self.likelihood.compute_squared_deviations(self.chart)

    @property
    def chi_square(self) -> float | None:
        """The sum of `squared_deviations`, with weights scaled to mean 1; None without errors."""
        if self.likelihood.model.variances is None:
            return None
        weights = self.likelihood.weights
        return float(self.squared_deviations @ weights / weights[weights > 0].mean())

    @property
    def coefficients(self) -> Vector | None:
        """The (p,) slopes and intercept of a hyperplane that is not vertical, else None."""
        if self.normal is None or self.normal[-1] == 0:
            return None
        return self.chart.compute_coefficients(self.pca.mean)

    @property
    def scatter(self) -> float | None:
        """The maximum-likelihood SD of the intrinsic scatter across the flat, if estimated."""
        if not self.likelihood.model.has_scatter:
            return None
        return float(self.chart.variance**0.5 / np.linalg.norm(self.chart.normals * self.pca.scale))

    @property
    def vertical_scatter(self) -> float | None:
        """The same along the last variable, in its units; None if the flat is vertical."""
        if self.scatter is None or self.normal is None or self.normal[-1] == 0:
            return None
        return float(self.chart.variance**0.5 / abs(self.chart.normals[0, -1]))

    @cached_property
    def scores(self) -> Matrix:
        """The (n, r) coordinates of `fitted` along the basis."""
        return (self.fitted - self.mean) / self.pca.scale @ self.basis.T

    @cached_property
    def true_positions(self) -> Matrix:
        """The (n, p) most likely true positions. They lie off the flat by the intrinsic scatter."""
        if self.exact:
            return self.points
        multipliers = self.likelihood.compute_residuals(self.chart)[2]
        covariances = self.likelihood.compute_covariances(self.chart.normals, np.eye(self.pca.p))
        return self.points - np.einsum("apn,an->np", covariances, multipliers)

    @cached_property
    def fitted(self) -> Matrix:
        """The (n, p) most likely positions on the flat, in original units."""
        return self.project(self.true_positions) if self.scatter else self.true_positions

    @cached_property
    def residuals(self) -> Matrix:
        """The (n, p) points minus their fitted points, in original units."""
        return self.points - self.fitted


def fit_weighted_flat(
    decomposition: PCA, points: Matrix, dim: int, model: ErrorModel
) -> WeightedFlatFit:
    """Fit a flat to the (n, p) `points` of `decomposition`, whose rank is at least `dim`.

    Raises
    ------
    ConvergenceError, CostLimitError, InvalidErrorsError, ParameterError, UndeterminedError
    """
    require_feasible(points, dim, model)
    columns = np.subtract(points.T, decomposition.mean[:, None], order="C")
    units, is_exact = decomposition.scale, decomposition.rank == dim
    likelihood = FlatLikelihood(columns, model, units)
    scale = _choose_search_scale(decomposition, dim, model)
    if is_exact:
        frame = np.linalg.svd(decomposition.components[:dim] * units / scale)[2] / scale
        chart = LocalChart(frame[dim:], frame[:dim], np.zeros(len(scale) - dim), 0.0, scale)
        centre = np.zeros(len(scale))
    else:
        chart = search_flat(likelihood, dim, scale)
        precisions = (
            np.einsum("aan->n", likelihood.compute_residuals(chart)[1]) * likelihood.weights
        )
        centre = columns @ precisions / precisions.sum()
        centre -= (chart.normals @ centre - chart.offsets) @ chart.normals * scale**2
    flat = _build_flat(decomposition, chart, decomposition.mean + centre)
    return WeightedFlatFit(decomposition, flat, points, likelihood, chart)


def _choose_search_scale(decomposition: PCA, dim: int, model: ErrorModel) -> Vector:
    """Return (p,) units in which neither the points nor their errors are very elongated."""
    scale = decomposition.sd
    if model.diagonal is not None:
        scale = np.hypot(scale, np.sqrt(np.median(model.diagonal[:, :1_000], axis=1)))
    elif dim < decomposition.p - 1:
        scale = decomposition.scale * decomposition.spreads[0]
    return np.where(scale > 0, scale, scale.max())


def _build_flat(decomposition: PCA, chart: LocalChart, point: Vector) -> Flat:
    """Return the flat of `chart`, with its basis along the principal axes of the points in it."""
    units, dim = decomposition.scale, len(chart.tangents)
    span = np.linalg.qr((chart.tangents * chart.scale**2 / units).T)[0].T
    basis = np.linalg.svd(decomposition.root / units @ span.T)[2] @ span
    basis *= np.sign(basis[np.arange(dim), np.abs(basis).argmax(axis=1)])[:, None]
    normal = None
    if len(chart.normals) == 1:
        normal = np.where(np.abs(chart.normals * chart.scale) > 1e-14, chart.normals * units, 0)[0]
        normal = orient_upward(normal / np.linalg.norm(normal))
    return Flat(point, basis, units, normal, float(decomposition.rounding[dim:].max(initial=0)))


def require_feasible(points: Matrix, dim: int, model: ErrorModel) -> None:
    """Raise a FitError unless `model` allows a flat of `dim` dimensions, at a bounded cost."""
    n, p = points.shape
    q = p - dim
    if model.has_scatter and q > 1:
        raise ParameterError(
            f"scatter needs a hyperplane, which is dim={p - 1} for {p} columns, not dim={dim}.",
            parameter="scatter",
            value=True,
            suggestion={"scatter": False},
        )
    parameter_count = q * (dim + 1)
    if parameter_count > MAX_PARAMETERS or n * q * parameter_count**2 > MAX_COST:
        raise CostLimitError(
            f"A fit with errors or weights for each row is too large with {n:,} rows, {p} columns "
            f"and dim={dim}. Use fewer columns, or one positive error SD for each column."
        )
    if model.weights is not None and not model.weights.all():
        count = int(np.count_nonzero(model.weights))
        if count <= dim:
            message = f"weights must be above 0 in at least {dim + 1} rows, not {count}."
            raise TooFewRowsError(message, parameter="weights", row_count=count, minimum=dim + 1)
        if pca(points[model.weights > 0]).rank < dim:
            raise UndeterminedError(f"The rows with a weight span fewer than {dim} dimensions.")
    if (variances := model.diagonal) is not None and not model.has_scatter:
        is_overconstrained = np.count_nonzero(variances, axis=0) < q
        if is_overconstrained.any():
            row = None if is_overconstrained.all() else int(is_overconstrained.argmax())
            cause = f"at least {q} of the {p} SDs must be above 0, since 0 means exact"
            raise InvalidErrorsError.from_row("errors", row, cause)
