"""Intervals for the coefficients and the intrinsic scatter of a maximum-likelihood flat."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from .arrays import Matrix, Vector
from .flat_likelihood import LocalChart
from .quantiles import compute_t_quantile
from .spatial_blocks import (
    SpatialBlocks,
)
from .weighted_flat import WeightedFlatFit

Interval = tuple[float, float]

_STEP = 1e-3  # of the central differences, in standard errors


@dataclass(frozen=True, eq=False)
class FlatIntervals:
    """The uncertainty of a `WeightedFlatFit`. Every interval is None if `reason` is set.

    Attributes
    ----------
    interval_method : str
    root : ndarray of shape (k, k)
        Its rows are independent errors, of one SD each, of the parameters of `fit.chart`.
    df : int
        The degrees of freedom of `root`.
    reason : str or None
        Why the intervals are undetermined.
    dispersion : float
        The factor on the inverse of the observed information.
    correction : ndarray of shape (k,), optional
        The step that removes the bias of a fit with scatter. The intervals extend to allow for it.
    """

    fit: WeightedFlatFit = field(repr=False)
    level: float
    interval_method: str
    root: Matrix = field(repr=False)
    df: int
    reason: str | None = None
    blocks: SpatialBlocks | None = field(default=None, repr=False)
    dispersion: float = 1.0
    correction: Vector | None = field(default=None, repr=False)

    @cached_property
    def coefficient_errors(self) -> Vector | None:
        """The (p,) standard errors of the slopes and the intercept, for the last variable."""
        if self.reason or self.fit.coefficients is None:
            return None
        errors = self._propagate_errors(lambda chart: chart.compute_coefficients(self.fit.pca.mean))
        return np.asarray(np.linalg.norm(errors, axis=0))

    @property
    def coefficient_intervals(self) -> Matrix | None:
        """The (p, 2) limits of the slopes and the intercept."""
        if self.fit.coefficients is None or self.coefficient_errors is None:
            return None
        margins = compute_t_quantile(self.level, self.df) * self.coefficient_errors
        estimates = corrected = self.fit.coefficients
        if self.correction is not None:
            chart = self.fit.chart.apply_step(self.correction)
            corrected = chart.compute_coefficients(self.fit.pca.mean)
        return np.sort([estimates, corrected], axis=0).T + np.outer(margins, [-1, 1])

    @property
    def axis_allowance(self) -> Vector:
        """A (k,) further row for `root`, which extends the cone by the length of `correction`."""
        if self.correction is None:
            return np.zeros(len(self.root))
        tilts = slice(self.fit.dim)
        length = np.linalg.norm(np.linalg.lstsq(self.root.T[tilts], self.correction[tilts])[0])
        t = compute_t_quantile(self.level, self.df)
        return self.correction * float(2 / (t * length + 1e-100) + 1 / t**2) ** 0.5

    @property
    def scatter_interval(self) -> Interval | None:
        """The limits of the intrinsic scatter across the flat."""
        return self._compute_scatter_interval(self.fit.pca.scale)

    @property
    def vertical_scatter_interval(self) -> Interval | None:
        """The limits of the intrinsic scatter along the last variable."""
        if self.fit.vertical_scatter is None:
            return None
        return self._compute_scatter_interval(np.eye(self.fit.pca.p)[-1])

    def compute_axis_covariance(self, frame: Matrix) -> Matrix:
        """Return the (2, 2) covariance of the axis `frame[0]` toward the other two rows."""
        units = self.fit.pca.scale

        def compute_tangents(chart: LocalChart) -> Vector:
            is_line = self.fit.dim == 1
            axis = (
                chart.tangents[0] * chart.scale**2 / units if is_line else chart.normals[0] * units
            )
            return np.asarray(frame[1:] @ axis / (frame[0] @ axis))

        extended = replace(self, root=np.vstack([self.root, self.axis_allowance]))
        errors = extended._propagate_errors(compute_tangents)
        return errors.T @ errors

    def _propagate_errors(
        self, function: Callable[[LocalChart], Vector], variance: float = 0
    ) -> Matrix:
        """Return the (k, m) changes of `function` along the rows of `root`: the delta method."""
        chart = replace(self.fit.chart, variance=self.fit.chart.variance + variance)
        changes = [
            function(chart.apply_step(_STEP * row)) - function(chart.apply_step(-_STEP * row))
            for row in self.root
        ]
        return np.array(changes) / (2 * _STEP)

    def _compute_scatter_interval(self, units: Vector) -> Interval | None:
        """The logarithm of the total variance, intrinsic plus measured, is nearly normal."""
        fit, chart = self.fit, self.fit.chart
        if self.reason or fit.scatter is None:
            return None
        if fit.exact:
            return 0.0, 0.0
        precisions, weights = (
            fit.likelihood.compute_residuals(chart)[1][0, 0],
            fit.likelihood.weights,
        )
        total = float(weights @ precisions / (weights @ precisions**2))
        measured = total - chart.variance

        def compute_variance(other: LocalChart) -> Vector:
            return np.array([(other.variance - total) / np.sum((other.normals * units) ** 2)])

        # Adding `total` keeps the differences clear of the bound at 0.
        squared_norm = float(np.sum((chart.normals * units) ** 2))
        error = (
            np.linalg.norm(self._propagate_errors(compute_variance, total)) * squared_norm / total
        )
        # At the bound of 0, the residuals' own variance is below `total`. Elsewhere they agree.
        ratio = float(weights @ (precisions * fit.squared_deviations) / (weights @ precisions))
        margin = compute_t_quantile(self.level, self.df) * error / ratio
        unbiased = ratio * total * (1 + (fit.pca.p + 1) / max(fit.degrees_of_freedom, 1))
        variances = unbiased * np.exp(np.array([-margin, margin]).clip(max=100)) - measured
        variances[0] = min(variances[0], chart.variance)
        low, high = np.sqrt(variances.clip(0) / squared_norm).tolist()
        return low, high
