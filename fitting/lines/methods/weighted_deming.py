"""Linnet's weighted Deming line, for errors with a constant coefficient of variation."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...arrays import Matrix, Vector
from ...progress import report_iteration
from ..band import Band, summarise_replicates
from ..moment_fit import REPLICATE_NOTE
from ..moments import compute_deming_direction, normalize_direction
from ..pairs import Pairs
from ..result import Line
from .definition import LineMethod

KEY = "weighted_deming"
MAX_ITERATIONS = 200
TOLERANCE = 1e-12
MAX_REFITTED_ROWS = 300  # above this, each replicate is one Newton step from the full fit
MAX_MEAN_RATIO = 2


def fit_weighted_deming(pairs: Pairs) -> Line:
    """Return the line whose weights are the inverse squares of the estimated true values."""
    x, y, n = pairs.x, pairs.y, len(pairs.x)
    if min(x.min(), y.min()) <= 0:
        note = "Errors in percent need values above 0. Leave out the other rows, or give SDs."
        return pairs.create_undetermined_line(KEY, note)
    errors = pairs.errors / np.hypot(*pairs.errors[:2])
    mean_x, mean_y = pairs.moments.mean
    slope, centre_x, centre_y = _iterate_weights(
        x, y, errors, np.ones((1, n)), np.array([[mean_y / mean_x], [0.0], [0.0]])
    )[:, 0].tolist()
    direction = normalize_direction(1.0, slope) if np.isfinite(slope) else None
    if direction is None:
        return pairs.create_undetermined_line(KEY, "The weighted fit does not converge.")
    line = pairs.create_line(KEY, np.array([centre_x, centre_y]), direction, errors)
    if not 1 / MAX_MEAN_RATIO < mean_y / mean_x < MAX_MEAN_RATIO and errors[0] and errors[1]:
        line = line.with_caution(
            "Weighted Deming assumes that x and y share a unit, but their means differ by a "
            f"factor of over {MAX_MEAN_RATIO}. Convert them to one unit, or use log axes."
        )
    if n < 3:
        return line
    line = replace(line, interval_method="Jackknife")
    estimate = np.array([[slope], [centre_x], [centre_y]])
    if n <= MAX_REFITTED_ROWS:
        slopes, xs, ys = _iterate_weights(x, y, errors, 1 - np.eye(n), estimate.repeat(n, axis=1))
        heights = ys + slopes * (centre_x - xs)
    else:
        slopes, heights = _approximate_replicates(x, y, errors, estimate)
    if not np.isfinite(slopes).all():
        return line.with_unbounded_intervals(REPLICATE_NOTE)
    slope_se, pivot_se, pivot = summarise_replicates(slopes, heights, (n - 1) / n)
    return line.with_band(Band(slope, slope_se, pivot_se, pairs.level, n - 2, pivot))


def _compute_weights(
    x: Vector, y: Vector, errors: Vector, estimates: Matrix
) -> tuple[Matrix, Matrix, Matrix]:
    """Return the (m, n) weights, residuals and fitted x for (3, m) slopes and centres."""
    slope, centre_x, centre_y = estimates[..., None]
    x_variance, y_variance = errors[:2] ** 2
    residuals = y - centre_y - slope * (x - centre_x)
    steps = residuals / (y_variance + slope**2 * x_variance)
    fitted_x = x + x_variance * slope * steps
    true_values = y_variance * fitted_x + x_variance * (y - y_variance * steps)
    return 1 / np.square(true_values), residuals, fitted_x


def _iterate_weights(x: Vector, y: Vector, errors: Vector, masks: Matrix, start: Matrix) -> Matrix:
    """Return the (3, m) slope and centre for each of (m, n) row masks; NaN without convergence."""
    estimates = start
    with np.errstate(all="ignore"):
        for iteration in range(MAX_ITERATIONS):
            report_iteration(iteration, typical_count=8)
            weights = masks * _compute_weights(x, y, errors, estimates)[0]
            weights /= weights.sum(axis=1, keepdims=True)
            centre_x, centre_y = weights @ x, weights @ y
            u, v = x - centre_x[:, None], y - centre_y[:, None]
            weighted_u = weights * u
            sums = np.vecdot(weighted_u, u), np.vecdot(weights * v, v), np.vecdot(weighted_u, v)
            dx, dy = compute_deming_direction(*sums, errors[0], errors[1])
            previous, estimates = estimates, np.array([dy / dx, centre_x, centre_y])
            is_changing = (np.abs(estimates - previous) > TOLERANCE * np.abs(estimates)).any(axis=0)
            if not is_changing.any():
                break
    return np.where(is_changing, np.nan, estimates)


def _approximate_replicates(
    x: Vector, y: Vector, errors: Vector, estimate: Matrix
) -> tuple[Vector, Vector]:
    """Return the change in slope and height without each row, with the weights held fixed."""
    weights, residuals, fitted_x = (a[0] for a in _compute_weights(x, y, errors, estimate))
    weights /= weights.sum()
    offsets, scores = x - estimate[1], fitted_x - estimate[1]
    # The derivative of Σw·r·score with respect to the slope; its second term is the fitted x's.
    x_variance, y_variance = errors[:2] ** 2
    variance = y_variance + estimate[0] ** 2 * x_variance
    information = weights @ scores**2
    information -= x_variance * y_variance / variance**2 * (weights @ residuals**2)
    steps = -weights * residuals / (1 - weights * (1 + offsets * scores / information))
    return steps * scores / information, steps


METHOD = LineMethod(
    key=KEY,
    title="Weighted Deming",
    short_title="Weighted Deming",
    advice="Use it when the errors are a fixed percentage of the value, as in most assays.",
    description="Linnet's weighted Deming regression",
    colour="deming",
    dash="longdash",
    fit=fit_weighted_deming,
    script=f"""
# Refit without each row in turn, and last with all rows. Weights are 1 / (true value)^2.
x_share = max(error_x) ** 2 / (max(error_x) ** 2 + max(error_y) ** 2)
y_share = 1 - x_share
slopes = zeros(0)
intercepts = zeros(0)
for omitted in sequence(n + 1):
    slope = mean(y) / mean(x)
    intercept = 0
    for iteration in sequence({MAX_ITERATIONS}):
        steps = (y - intercept - slope * x) / (y_share + slope**2 * x_share)
        true_values = y_share * (x + x_share * slope * steps) + x_share * (y - y_share * steps)
        w = (sequence(n) != omitted) / true_values**2
        centre_x = sum(w * x) / sum(w)
        centre_y = sum(w * y) / sum(w)
        product = sum(w * (x - centre_x) * (y - centre_y))
        gap = x_share * sum(w * (y - centre_y) ** 2) - y_share * sum(w * (x - centre_x) ** 2)
        root = sqrt(gap**2 + 4 * x_share * y_share * product**2)
        previous = slope
        if gap > 0:
            slope = (gap + root) / (2 * x_share * product)
        else:
            slope = 2 * y_share * product / (root - gap)
        intercept = centre_y - slope * centre_x
        if abs(slope - previous) <= {TOLERANCE} * abs(slope):
            break
    slopes = join(slopes, slope)
    intercepts = join(intercepts, intercept)
heights = (intercepts + slopes * centre_x)[sequence(n + 1) <= n]
slopes = slopes[sequence(n + 1) <= n]
replicate_factor = (n - 1) / n
""",
    error_model="proportional",
    seconds_per_row=5e-7,
)
