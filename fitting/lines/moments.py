"""Second moments of two variables, and the slope formula that the unweighted lines share."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import EPSILON, Matrix, Vector

Values = float | Vector


@dataclass(frozen=True, eq=False)
class Moments:
    """Centred sums of squares and products of n points."""

    n: int
    mean: Vector  # (2,)
    sxx: float
    syy: float
    sxy: float
    residual: float  # syy - sxy²/sxx, summed from residuals so that near-perfect fits keep digits
    rounding: float  # a correlation this small is within the rounding of the stored values

    @property
    def r(self) -> float | None:
        """The correlation, or None when a variable is constant."""
        if self.sxx == 0 or self.syy == 0:
            return None
        return max(-1.0, min(1.0, self.sxy / math.sqrt(self.sxx) / math.sqrt(self.syy)))

    def compute_direction(self, sx: float, sy: float) -> Vector | None:
        """Return the (2,) unit direction of the best line for these error SDs, if there is one."""
        dx, dy = compute_deming_direction(self.sxx, self.syy, self.sxy, sx, sy, self.rounding)
        return normalize_direction(float(dx), float(dy))

    def compute_perpendicular_sum(self, direction: Vector) -> float:
        """Return the sum of squared distances to the line through the mean along (2,) direction."""
        dx, dy = direction
        slope = self.sxy / self.sxx if self.sxx else 0.0
        return float(self.sxx * (dx * slope - dy) ** 2 + self.residual * dx**2)


def compute_moments(x: Vector, y: Vector) -> tuple[Moments, Matrix]:
    """Return the moments of the (n,) coordinates, and the (2, n) centred coordinates."""
    centred = np.stack([x, y])
    mean = np.zeros(2)
    for _ in range(2):  # The second pass removes the rounding of a large first mean.
        step = centred.mean(axis=1)
        centred -= step[:, None]
        mean += step
    rounding = 16 * EPSILON
    for values, offset in zip(centred, mean, strict=True):
        norm = math.sqrt(values @ values)
        if norm <= EPSILON * abs(offset) * math.sqrt(len(x)):
            values[:] = 0.0
        else:
            rounding += 2 * EPSILON * abs(offset) / norm
    dx, dy = centred
    sxx, syy, sxy = float(dx @ dx), float(dy @ dy), float(dx @ dy)
    if abs(sxy) <= rounding * math.sqrt(sxx) * math.sqrt(syy):
        sxy = 0.0
    residuals = dy - sxy / sxx * dx if sxx else dy
    residual = float(residuals @ residuals)
    return Moments(len(x), mean, sxx, syy, sxy, residual, rounding), centred


def compute_error_models(sxx: Values, syy: Values) -> dict[str, tuple[Values, Values]]:
    """Return the error SDs (sx, sy), up to a common factor, that each classical line assumes."""
    # A constant variable cannot be standardised, but the limit is the line through the points.
    is_constant = (sxx == 0) | (syy == 0)
    return {
        "y_on_x": (0.0, 1.0),
        "x_on_y": (1.0, 0.0),
        "orthogonal": (1.0, 1.0),
        "sma": (np.where(is_constant, 1.0, np.sqrt(sxx)), np.where(is_constant, 1.0, np.sqrt(syy))),
    }


def compute_deming_direction(
    sxx: Values, syy: Values, sxy: Values, sx: Values, sy: Values, rounding: float = 16 * EPSILON
) -> tuple[Vector, Vector]:
    """Return (dx, dy) along the Deming line, elementwise; both are 0 where undetermined.

    The slope dy/dx is a root of a quadratic. Of its two equal forms, the one that adds
    like signs is used, so sx = 0 (y on x) and sy = 0 (x on y) need no special case.

    >>> dx, dy = compute_deming_direction(10.0, 26.0, 13.0, sx=0.0, sy=1.0)
    >>> float(dy / dx)
    1.3
    """
    norm = np.hypot(sx, sy)
    a, b = sx / norm, sy / norm
    sxy = np.where(np.abs(sxy) > rounding * np.sqrt(sxx) * np.sqrt(syy), sxy, 0.0)
    y_term, x_term = a * a * syy, b * b * sxx
    difference = y_term - x_term
    root = np.hypot(difference, 2 * a * b * sxy)
    is_determined = root > rounding * (y_term + x_term)
    dx = np.where(difference >= 0, 2 * a * a * sxy, root - difference)
    dy = np.where(difference >= 0, root + difference, 2 * b * b * sxy)
    return dx * is_determined, dy * is_determined


def normalize_direction(dx: float, dy: float) -> Vector | None:
    """Scale (dx, dy) to unit length, pointing right or else up; None for (0, 0)."""
    length = math.hypot(dx, dy)
    if length == 0:
        return None
    if (dx, dy) < (0, 0):
        length = -length
    return np.array([dx / length, dy / length]) + 0.0  # Adding zero turns -0.0 into 0.0.
