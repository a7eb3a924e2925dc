"""The global minimum of York's weighted sum of squares over the direction of the line.

The sum can have several minima, and York's second iteration may cycle or stop in the wrong one.
Here a scan of directions finds each minimum, and a bracketed root of the derivative finishes each.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..arrays import Matrix, Vector
from ..errors import UndeterminedError
from ..progress import report_progress
from .result import resolve_errors

MAX_SCANNED_POINTS = 1500  # larger clouds are condensed for the scan
BLOCK_SIZE = 16_384  # elements processed at a time, so that temporaries stay in the cache
NARROW_CORRELATION = 0.9  # an error correlation beyond this gives the point's weight a narrow peak
MAX_RESOLVED_PEAKS = 100  # how many such peaks the scan resolves one by one
TIE_TOLERANCE = 1e-10  # relative difference below which two minima are equally good


@dataclass(frozen=True, eq=False)
class AngleFit:
    """The best line at one angle, or at each of several."""

    chi2: Vector
    gradient: Vector  # d chi2 / d angle
    weight: Vector  # total weight: 1 / variance of the line's normal offset
    information: Vector  # 1 / variance of its angle
    pivot: Matrix  # (2, ...) the point on it where those two are uncorrelated


@dataclass(frozen=True, eq=False)
class WeightedPoints:
    """Points with their second errors, in units where both axes have a similar spread."""

    points: Matrix  # (2, n)
    errors: Matrix  # (3, n) SD in x, SD in y, correlation

    def evaluate_angle(self, angle: Vector | float) -> AngleFit:
        """Fit the line's position at one angle, or at each of (g,) angles."""
        report_progress(0)  # the number of evaluations is unknown, but each can be cancelled
        dx, dy = np.cos(angle)[..., None], np.sin(angle)[..., None]
        x, y = self.points
        variance, covariance = resolve_errors(self.errors, dx, dy)
        weights = 1 / variance
        total = weights.sum(axis=-1)

        def centre_values(values: Matrix) -> Vector:
            # Measuring from the point of greatest weight keeps its residual exact.
            origin = np.take_along_axis(values, origin_index, axis=-1)
            values -= origin
            mean = np.vecdot(weights, values) / total
            values -= mean[..., None]
            return origin[..., 0] + mean

        origin_index = weights.argmax(axis=-1, keepdims=True)
        residuals = dx * y - dy * x
        offset = centre_values(residuals)
        weighted_residuals = weights * residuals
        scores = (
            dx * x + dy * y - weighted_residuals * covariance
        )  # where each fitted point lies on the line
        mean_score = centre_values(scores)
        dx, dy = dx[..., 0], dy[..., 0]
        return AngleFit(
            chi2=np.vecdot(weighted_residuals, residuals),
            gradient=-2 * np.vecdot(weighted_residuals, scores),
            weight=total,
            information=np.vecdot(weights * scores, scores),
            pivot=np.array([mean_score * dx - offset * dy, mean_score * dy + offset * dx]),
        )


def find_best_angle(
    cloud: WeightedPoints, slope: float, scatter: float
) -> tuple[float, AngleFit, bool]:
    """Return the angle of least chi², the line there, and whether the scan may have missed one.

    `slope` and `scatter` are the least-squares slope and residual SD, which centre the scan.
    """
    n = cloud.points.shape[1]
    condensed = cloud if n <= MAX_SCANNED_POINTS else _aggregate_points(cloud)
    minima = _find_minima(condensed, _list_scan_angles(condensed.errors, slope, scatter))
    if condensed is not cloud:
        minima = _filter_minima([_refine_minimum(cloud, angle) for angle, _ in minima])
    is_multimodal = False
    narrow = np.count_nonzero(np.abs(cloud.errors[2]) > NARROW_CORRELATION)
    if narrow > (MAX_RESOLVED_PEAKS if condensed is cloud else 0):
        # The scan did not see every narrow peak, so rescan near its result, on all points.
        angle, best = minima[0]
        width = min(math.sqrt(max(best.chi2 / n, 1.0) / best.information), 0.1)
        steps = np.linspace(-1, 1, 2 * min(max(2_000_000 // n, 4), 200))
        nearby = _find_minima(cloud, angle + width * np.sinh(steps * math.asinh(1.5 / width)))
        minima, is_multimodal = _filter_minima(minima + nearby), len(nearby) > 1
    (angle, best), *others = minima
    for other, fit in others:
        if fit.chi2 <= best.chi2 * (1 + TIE_TOLERANCE) and abs(math.sin(other - angle)) > 1e-6:
            raise UndeterminedError("With these errors two different lines fit equally well.")
    return angle, best, is_multimodal


def _find_minima(cloud: WeightedPoints, angles: Vector) -> list[tuple[float, AngleFit]]:
    """Return the lowest of the minima between sorted angles that span less than a half turn."""
    block_count = min(math.ceil(len(angles) * cloud.points.shape[1] / BLOCK_SIZE), len(angles))
    scan = [cloud.evaluate_angle(block) for block in np.array_split(angles, block_count)]
    chi2 = np.concatenate([block.chi2 for block in scan])
    if np.ptp(chi2) <= TIE_TOLERANCE * chi2.max():
        raise UndeterminedError("With these errors every direction fits equally well.")
    is_decreasing = np.concatenate([block.gradient for block in scan]) < 0
    brackets = np.flatnonzero(is_decreasing & ~np.roll(is_decreasing, -1))
    steps = np.diff(angles, append=angles[0] + math.pi)
    minima = [_refine_minimum(cloud, angles[index], steps[index]) for index in brackets]
    if chi2.min() * (1 + TIE_TOLERANCE) < min((fit.chi2 for _, fit in minima), default=math.inf):
        minima.append(_refine_minimum(cloud, angles[chi2.argmin()]))  # the step also has a maximum
    return _filter_minima(minima)


def _filter_minima(minima: list[tuple[float, AngleFit]]) -> list[tuple[float, AngleFit]]:
    """Return, best first, the minima within a factor of 1.5 of the least."""
    minima = sorted(minima, key=lambda minimum: float(minimum[1].chi2))
    return [(angle, fit) for angle, fit in minima if fit.chi2 <= 1.5 * minima[0][1].chi2]


def _refine_minimum(
    cloud: WeightedPoints, angle: float, step: float | None = None
) -> tuple[float, AngleFit]:
    """Step against the gradient from `angle` until it changes sign, then find its root."""
    from scipy.optimize import brentq

    evaluate = cache(cloud.evaluate_angle)
    start = evaluate(angle)
    if step is None:
        # Twice the Gauss–Newton step.
        step = min(0.01, abs(float(start.gradient)) / max(float(start.information), 1e-300))
    step = -math.copysign(max(step, 1e-15), start.gradient)
    while evaluate(angle + step).gradient * step < 0:
        if abs(step) > math.pi:
            raise UndeterminedError("York's fit does not converge with these errors.")
        angle, step = angle + step, 2 * step
    root = brentq(lambda a: evaluate(a).gradient, angle, angle + step, xtol=1e-15, maxiter=500)
    return root, evaluate(root)


def _list_scan_angles(errors: Matrix, slope: float, scatter: float) -> Vector:
    """Return sorted angles that resolve the shape of the cloud and the shapes of the errors."""
    sx, sy, correlation = errors
    uniform = np.tan((np.arange(32) + 0.37) * math.pi / 32)
    slopes = [uniform, slope + max(scatter, 1e-9) * uniform]
    # A point's weight changes over slopes near ±sy/sx, which may be any order of magnitude.
    log_range = np.abs(_compute_log_ratio(sx, sy)).max() + 3
    steps = np.exp(np.linspace(-log_range, log_range, 2 * math.ceil(2 * log_range)))
    slopes += [steps, -steps]
    # Strongly correlated errors give it a narrow peak at the slope correlation·sy/sx.
    narrow = np.flatnonzero((np.abs(correlation) > NARROW_CORRELATION) & (sx > 0))
    narrow = narrow[np.argsort(-np.abs(correlation[narrow]))[:MAX_RESOLVED_PEAKS]]
    widths = np.sqrt(1 - correlation[narrow] ** 2) + 1e-9
    peaks = correlation[narrow] + np.outer([-8, -2, -0.5, 0.5, 2, 8], widths)
    slopes.append((peaks * sy[narrow] / sx[narrow]).ravel())
    return np.unique(np.arctan(np.concatenate(slopes)))


def _compute_log_ratio(sx: Vector, sy: Vector) -> Vector:
    """Return log(sy/sx), held within about ±18 where one of them is zero."""
    floor = 1e-8 * (sx + sy)
    return np.log((sy + floor) / (sx + floor))


def _aggregate_points(cloud: WeightedPoints) -> WeightedPoints:
    """Substitute four points for all the points whose error ellipses have about the same shape.

    The four have the weighted mean and scatter of their group, so every point counts and
    the sum of squares is exact when the shapes in a group are equal.
    """
    sx, sy, correlation = cloud.errors
    group = 8 * _assign_bins(_compute_log_ratio(sx, sy), 64) + _assign_bins(
        np.arctanh(0.999999 * correlation), 8
    )
    size = sx * sx + sy * sy
    weights = 1 / size
    total = np.bincount(group, weights)
    used = total > 0
    group, total = (np.cumsum(used) - 1)[group], total[used]

    def average_groups(values: Vector) -> Vector:
        return np.bincount(group, weights * values) / total

    def compute_cholesky(xx: Vector, yy: Vector, xy: Vector) -> tuple[Vector, Vector, Vector]:
        first = np.sqrt(xx)
        lower = xy / np.where(first > 0, first, 1.0)
        return first, lower, np.sqrt(np.maximum(yy - lower**2, 0.0))

    mean = np.array([average_groups(values) for values in cloud.points])
    x, y = cloud.points - mean[:, group]
    first, lower, second = compute_cholesky(*map(average_groups, (x * x, y * y, x * y)))
    offsets = math.sqrt(2) * np.array([[first, lower], [0 * second, second]])
    first, lower, second = compute_cholesky(
        average_groups(sx * sx * weights),
        average_groups(sy * sy * weights),
        average_groups(correlation * sx * sy / size),
    )
    y_sd, unit = np.hypot(lower, second), 2 / np.sqrt(total)
    errors = np.array([first * unit, y_sd * unit, lower / np.where(y_sd > 0, y_sd, 1.0)])
    return WeightedPoints(np.hstack([*(mean + offsets), *(mean - offsets)]), np.tile(errors, 4))


def _assign_bins(values: Vector, count: int) -> np.ndarray:
    """Return which of `count` equal bins each of the (n,) values falls in."""
    low = values.min()
    return ((values - low) * ((count - 0.5) / max(values.max() - low, 0.01))).astype(np.intp)
