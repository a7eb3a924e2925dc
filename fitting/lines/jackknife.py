"""The delete-one jackknife of an unweighted line, in O(n) by downdating its sums."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Vector
from .band import Band, Leverage, summarise_replicates
from .moments import Moments, compute_moments
from .pairs import Pairs

BLOCK_SIZE = 16_384  # rows processed at a time, so that temporaries stay in the CPU cache
MIN_DOWNDATED_SHARE = 0.01  # a sum that falls below this share has lost digits, and is recomputed


@dataclass(frozen=True)
class LineFrame:
    """A line's scores and residuals (see `band`), which are uncorrelated over the fitted rows."""

    slope: float
    shear: float
    # The error variance of a score over that of a residual. For the standardised major axis it
    # is -shear², which accounts for the SDs being estimated too.
    variance_ratio: float
    score_sum: float  # of squares
    residual_sum: float  # of squares

    @classmethod
    def from_errors(
        cls, moments: Moments, slope: float, sx: float, sy: float, is_standardised: bool = False
    ) -> LineFrame:
        """Return the frame of the Deming line with this `slope` for the error SDs `sx` and `sy`."""
        residual_sd = math.hypot(sy, slope * sx)
        x_share, y_share = sx / residual_sd, sy / residual_sd
        shear = -slope * x_share * x_share
        ratio = -(shear**2) if is_standardised else (x_share * y_share) ** 2
        weight = y_share**2  # score = weight·x - shear·y
        score_sum = weight**2 * moments.sxx - 2 * weight * shear * moments.sxy
        score_sum += shear**2 * moments.syy
        residual_sum = moments.sxx * (moments.sxy / moments.sxx - slope) ** 2 + moments.residual
        return cls(slope, shear, ratio, score_sum, residual_sum)


def compute_jackknife_band(pairs: Pairs, frame: LineFrame, is_sheared: bool = True) -> Band | None:
    """Return the jackknife band, or None if a replicate is vertical or undetermined.

    If not `is_sheared`, the replicates are taken as dy/dx and y, which gives a symmetric band.
    """
    n = len(pairs.x)
    unit = math.sqrt(frame.score_sum)
    sums = np.zeros(7)
    with np.errstate(all="ignore"):
        for start in range(0, n, BLOCK_SIZE):
            x, y = pairs.centred[:, start : start + BLOCK_SIZE]
            residuals = y - frame.slope * x
            scores = x - frame.shear * residuals if frame.shear else x
            squares = np.square(scores / unit)
            slopes = _downdate_slopes(pairs, frame, start, scores, residuals, squares)
            if not is_sheared:
                divisors = 1 + frame.shear * slopes
                if np.abs(divisors).min() < 1e-12:
                    return None
                slopes /= divisors
            heights = slopes * (scores if is_sheared else x)
            heights -= residuals  # (n - 1) times the replicate's height at the centre
            sums += (
                *(slopes.sum(), heights.sum()),
                *(slopes @ slopes, heights @ heights, slopes @ heights),
                *(squares @ scores, squares @ squares),
            )
    if not np.isfinite(sums).all():
        return None
    if n <= BLOCK_SIZE:
        slope_se, pivot_se, pivot = summarise_replicates(slopes, heights / (n - 1), (n - 1) / n)
    else:
        slope_se, pivot_se, pivot = _summarise_sums(sums[:5], n)
    skewness, kurtosis = float(sums[5]) / unit * math.sqrt(n), float(sums[6]) * n
    leverage = Leverage(n, unit / math.sqrt(n), skewness, kurtosis)
    shear = frame.shear if is_sheared else 0.0
    degrees = leverage.slope_degrees
    return Band(frame.slope, slope_se, pivot_se, pairs.level, degrees, pivot, shear, leverage)


def _downdate_slopes(
    pairs: Pairs, frame: LineFrame, start: int, scores: Vector, residuals: Vector, squares: Vector
) -> Vector:
    """Return the slope in the frame without each row of the block that begins at `start`.

    Sums are in units of `frame.score_sum`, as `squares` is.
    """
    n, ratio = len(pairs.x), frame.variance_ratio
    factor = n / (n - 1) / frame.score_sum
    products = scores * residuals
    products *= -factor
    differences = 1 - n / (n - 1) * squares
    is_dominated = differences.min() < MIN_DOWNDATED_SHARE
    dominant_rows = np.flatnonzero(differences < MIN_DOWNDATED_SHARE) if is_dominated else ()
    if ratio:
        differences += ratio * factor * np.square(residuals)
        differences -= ratio * frame.residual_sum / frame.score_sum
    for row in dominant_rows:
        _, (x, y) = compute_moments(
            np.delete(pairs.x, start + row), np.delete(pairs.y, start + row)
        )
        r = y - frame.slope * x
        a = x - frame.shear * r
        products[row] = a @ r / frame.score_sum
        differences[row] = (a @ a - ratio * (r @ r)) / frame.score_sum
    if ratio:
        differences *= 0.5
        roots = np.square(differences)
        roots += ratio * np.square(products)
        differences += np.sqrt(np.abs(roots, out=roots), out=roots)
    products /= differences
    return products


def _summarise_sums(sums: Vector, n: int) -> tuple[float, float, float]:
    """Return what `summarise_replicates` does, from the replicates' sums and sums of products."""
    slope_total, height_total, slope_sum, height_sum, product_sum = sums.tolist()
    slope_sum = max(slope_sum - slope_total**2 / n, 0.0)
    product_sum -= slope_total * height_total / n
    pivot = -product_sum / slope_sum if slope_sum else 0.0
    height_sum = max(height_sum - height_total**2 / n + pivot * product_sum, 0.0)
    factor = (n - 1) / n
    return math.sqrt(factor * slope_sum), math.sqrt(factor * height_sum) / (n - 1), pivot / (n - 1)
