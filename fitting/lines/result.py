"""A fitted straight line in two variables, with its fitted points and its uncertainty."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Mask, Matrix, Vector, as_points
from ..errors import ShapeError
from .band import UNBOUNDED, Band, Interval
from .moments import Values


@dataclass(frozen=True)
class Bias:
    """The difference y - x that a line predicts at the decision level x = `at`."""

    at: float
    bias: float | None
    bias_ci: Interval | None

    @property
    def percent(self) -> float | None:
        """The bias as a percentage of `at`, or None at 0."""
        return 100 * self.bias / self.at if self.bias is not None and self.at else None

    @property
    def percent_ci(self) -> Interval | None:
        """The interval of `percent`."""
        if self.bias_ci is None or not self.at:
            return None
        low, high = sorted(100 * limit / self.at for limit in self.bias_ci)
        return low, high


@dataclass(frozen=True, eq=False)
class Line:
    """The line y = intercept + slope·x that one method fits.

    An undetermined line has `direction`, `slope`, `intercept` and `sums` None, and a `note`.
    """

    method: str
    centre: Vector  # (2,) a point on the line
    direction: Vector | None  # (2,) unit vector, pointing right or else up
    errors: Matrix  # (3,) or (3, n): SD in x, SD in y and correlation of the assumed errors
    sums: tuple[float, float, float] | None = None  # vertical, horizontal, perpendicular
    slope_ci: Interval | None = None
    intercept_ci: Interval | None = None
    slope_se: float | None = None
    intercept_se: float | None = None
    interval_method: str = ""
    note: str = ""  # why the line is undetermined or an interval unbounded
    caution: str = ""  # why the values may be unreliable
    mswd: float | None = None
    p_value: float | None = None  # of the MSWD
    cusum: float | None = None  # the statistic of the linearity test
    cusum_p_value: float | None = None
    envelope: Band | None = None
    row_mask: Mask | None = None  # (n,) the rows fitted, if censoring restricted the range

    @property
    def vertical(self) -> bool:
        """Whether the line is x = centre[0]."""
        return self.direction is not None and bool(self.direction[0] == 0)

    @property
    def slope(self) -> float | None:
        """The slope dy/dx, or None for a vertical or undetermined line."""
        if self.direction is None or self.vertical:
            return None
        return float(self.direction[1]) / float(self.direction[0])

    @property
    def intercept(self) -> float | None:
        """The height at x = 0, or None for a vertical or undetermined line."""
        slope = self.slope
        return None if slope is None else float(self.centre[1] - slope * self.centre[0])

    def with_caution(self, sentence: str) -> Line:
        """Return the line with `sentence` prepended to `caution`."""
        return replace(self, caution=f"{sentence} {self.caution}".strip())

    def with_unbounded_intervals(self, note: str) -> Line:
        """Return the line with unbounded intervals, and `note` as the reason."""
        return replace(self, slope_ci=UNBOUNDED, intercept_ci=UNBOUNDED, envelope=None, note=note)

    def with_band(self, band: Band) -> Line:
        """Return the line with the standard errors and the intervals of `band`."""
        if not band.is_bounded:
            low, high = sorted(band.slope_limits)
            return self.with_unbounded_intervals(
                "The interval passes through the vertical, so it is unbounded: "
                f"only slopes between {low:.4g} and {high:.4g} are ruled out."
            )
        x, y = self.centre.tolist()
        low, high = map(float, band.compute_limits(-x))
        return replace(
            self,
            slope_ci=band.slope_limits,
            intercept_ci=(y + low, y + high),
            slope_se=band.slope_se,
            intercept_se=float(band.compute_height_se(-x)),
            envelope=band,
        )

    def project_points(self, points: ArrayLike, rows: ArrayLike | slice | None = None) -> Matrix:
        """Return the most likely true position of each point under the line's assumed errors.

        Parameters
        ----------
        points : array_like of shape (m, 2)
        rows : array_like of shape (m,) or slice, optional
            For a line with per-point errors, the row whose errors each point has.

        Returns
        -------
        ndarray of shape (m, 2)
            NaN for an undetermined line.

        Raises
        ------
        ShapeError
            If the line has per-point errors for a different number of points.
        """
        points = as_points(points, 2)
        if self.direction is None:
            return np.full(points.shape, np.nan)
        errors = self.errors
        if errors.ndim == 2 and rows is not None:
            errors = errors[:, rows if isinstance(rows, slice) else np.asarray(rows)]
        if errors.ndim == 2 and errors.shape[1] != len(points):
            raise ShapeError(
                f"The line has errors for {errors.shape[1]:,} points, not {len(points):,}. "
                "Pass rows, the index of each point.",
                parameter="rows",
                shape=points.shape,
            )
        variance, covariance = resolve_errors(errors, *self.direction)
        normal = np.array([-self.direction[1], self.direction[0]])
        distance = (points - self.centre) @ normal
        shift = np.outer(distance * covariance / variance, self.direction)
        return points - np.outer(distance, normal) - shift

    def compute_band(self, x: ArrayLike) -> tuple[Vector, Vector] | None:
        """Return the pointwise confidence limits of the line at each x; None if unbounded."""
        if self.envelope is None:
            return None
        low, high = self.envelope.compute_limits(np.asarray(x, dtype=float) - self.centre[0])
        return self.centre[1] + low, self.centre[1] + high

    def compute_bias(self, at: float) -> Bias:
        """Return the bias of method y against method x at the decision level `at`."""
        if self.slope is None:
            return Bias(at, None, None)
        bias = float(self.centre[1] + self.slope * (at - self.centre[0])) - at
        limits = self.compute_band(at)
        if limits is None:
            return Bias(at, bias, UNBOUNDED if self.slope_ci else None)
        return Bias(at, bias, (float(limits[0]) - at, float(limits[1]) - at))


def resolve_errors(errors: Matrix, dx: Values, dy: Values) -> tuple[Vector, Vector]:
    """Return the errors' variance normal to a line, and their normal-tangential covariance.

    `errors` is (3, ...) as in `Line`, and (dx, dy) is the line's unit direction.
    """
    sx, sy, correlation = errors
    correlated, independent = correlation * sy, (1 - correlation**2) * sy**2
    normal, tangential = dx * correlated - dy * sx, dx * sx + dy * correlated
    # The floor keeps the weight finite when a point's error lies exactly along the line.
    variance = np.maximum(normal**2 + dx**2 * independent, 1e-150 * (sx + sy) ** 2)
    return variance, normal * tangential + dx * dy * independent
