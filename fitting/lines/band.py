"""The confidence band of a line, from which its slope and intercept intervals follow.

A point at `offset` = x - centre[0] has the residual r = y - line(x) and the score
a = offset - shear·r, which is the offset of its fitted point. A method's slope dr/da and height are
nearly normal in its own (a, r) frame, so the band is symmetric there and is then solved for y.
With shear = 0 that is the ordinary band, and with shear = -1/slope it is Fieller's for x on y.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Vector
from .moments import Values, compute_moments

Interval = tuple[float, float]
UNBOUNDED: Interval = (-math.inf, math.inf)


def compute_critical_value(level: float, degrees_of_freedom: Values = math.inf) -> Vector:
    """Return the two-sided quantile of Student's t, or of the normal distribution by default.

    >>> round(float(compute_critical_value(0.95, 10)), 3)
    2.228
    """
    from scipy.special import ndtri, stdtrit

    if np.ndim(degrees_of_freedom) == 0 and degrees_of_freedom == math.inf:
        return ndtri(0.5 + level / 2)
    return stdtrit(degrees_of_freedom, 0.5 + level / 2)


@dataclass(frozen=True)
class Leverage:
    """Moments of the scores, which give the effective degrees of freedom of a jackknife variance.

    An estimate Σcᵢrᵢ has (Σc²)²/Σc⁴ of them by Satterthwaite's approximation, which is few when a
    few rows carry most of the weight.
    """

    row_count: int
    sd: float
    skewness: float
    kurtosis: float

    @property
    def slope_degrees(self) -> float:
        """The degrees of freedom of the slope."""
        return min(self.row_count / self.kurtosis, self.row_count - 2)

    def compute_height_degrees(self, offset: Values) -> Vector:
        """Return the degrees of freedom of the line's height at each offset."""
        z = np.clip(offset / self.sd, -1e30, 1e30)
        fourth_moment = 1 + 6 * z**2 + 4 * self.skewness * z**3 + self.kurtosis * z**4
        degrees = self.row_count * (1 + z**2) ** 2 / fourth_moment
        return np.clip(degrees, self.slope_degrees, self.row_count - 2)


@dataclass(frozen=True)
class Band:
    """Standard errors of a line in its own frame, and the distribution of their multiplier."""

    slope: float
    slope_se: float
    pivot_se: float  # standard error of the height at `pivot`
    level: float
    degrees_of_freedom: float
    pivot: float = 0.0  # the score at which height and slope are uncorrelated
    shear: float = 0.0
    leverage: Leverage | None = None  # if given, it sets the degrees of freedom of each height

    @property
    def slope_margin(self) -> float:
        """The half-width of the slope interval in the line's frame."""
        return float(compute_critical_value(self.level, self.degrees_of_freedom)) * self.slope_se

    @property
    def is_bounded(self) -> bool:
        """Whether the slope interval excludes the vertical."""
        return abs(self.slope_margin * self.shear) < 1

    @property
    def slope_limits(self) -> Interval:
        """The two limiting slopes. If the band is unbounded, those between them are excluded."""
        margin = self.slope_margin
        with np.errstate(divide="ignore"):
            low, high = (np.divide(step, 1 + step * self.shear) for step in (-margin, margin))
        return self.slope + float(low), self.slope + float(high)

    def compute_height_se(self, offset: Values) -> Vector:
        """Return the standard error of the height at each x - centre[0]."""
        return np.hypot(self.pivot_se, self.slope_se * (offset - self.pivot))

    def compute_limits(self, offset: Values) -> tuple[Vector, Vector]:
        """Return the lowest and highest y - centre[1] at each x - centre[0]."""
        degrees: Values = self.degrees_of_freedom
        if self.leverage:
            degrees = self.leverage.compute_height_degrees(offset)
        critical = compute_critical_value(self.level, degrees)
        # The roots in r of r² = critical²·(pivot_se² + slope_se²·(offset - shear·r - pivot)²).
        tilt = critical * self.slope_se * self.shear
        spread = critical * self.slope_se * (offset - self.pivot)
        divisor = 1 - tilt**2
        half_width = np.hypot(spread, critical * self.pivot_se * np.sqrt(divisor)) / divisor
        midpoint = self.slope * offset - tilt * spread / divisor
        return midpoint - half_width, midpoint + half_width


def summarise_replicates(slopes: Vector, heights: Vector, factor: float) -> tuple[float, ...]:
    """Return a band's `slope_se`, `pivot_se` and `pivot` from jackknife or bootstrap replicates.

    Parameters
    ----------
    slopes, heights : ndarray of shape (m,)
        Each replicate's slope, and its height at the line's centre.
    factor : float
        The ratio of the estimate's variance to the replicates' centred sum of squares.
    """
    sums, _ = compute_moments(slopes, heights)
    pivot = -sums.sxy / sums.sxx if sums.sxx else 0.0
    return math.sqrt(factor * sums.sxx), math.sqrt(factor * sums.residual), pivot
