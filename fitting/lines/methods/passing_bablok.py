"""Passing and Bablok's (1983) line, and their cusum test of linearity.

Their rules drop identical pairs and slopes of -1, count vertical pairs as +∞, and shift the median
by the number of slopes below -1. That is the plain median of the slopes against x + y.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ...arrays import EPSILON, Matrix, Vector
from ..band import UNBOUNDED, Band, compute_critical_value, summarise_replicates
from ..moments import normalize_direction
from ..pairs import Pairs
from ..result import Line
from ..slope_selection import count_distinct_pairs, count_inversions, select_slopes
from .definition import LineMethod

KEY = "passing_bablok"
RESAMPLE_COUNT = 400
MAX_RESAMPLE_ROWS = 100  # larger samples use the m-out-of-n bootstrap
RESAMPLE_BLOCK_SIZE = 25
# Lehmer's generator, which the exported scripts can repeat exactly in floating point.
MODULUS, SEED_MULTIPLIER, MULTIPLIER = 2**31 - 1, 16_807, 48_271
LINEARITY_P_VALUE = 0.05
# The rank intervals assume equal errors, and the intercept's ignores the error of the median. They
# are kept if the bootstrap's width is within these ratios of theirs.
MIN_WIDTH_RATIO, MAX_WIDTH_RATIO = 0.85, 1.1


@dataclass(frozen=True, eq=False)
class _Projection:
    """The points as u = x + y and v, with y mirrored if the association is negative."""

    u: Vector  # (n,) values that are equal in the decimal data are exactly equal
    v: Vector  # (n,) y, or -x if y varies more, so that dv/du keeps the digits of dy/dx
    sign: float
    is_steep: bool

    def convert_slopes(self, ratios: Vector) -> Vector:
        """Return dy/dx for values of dv/du. Those at or beyond the vertical are infinite."""
        dx, dy = (-ratios, 1 + ratios) if self.is_steep else (1 - ratios, ratios)
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.sign * np.where(dx > (0 if self.is_steep else 1e-12), dy / dx, np.inf)


def fit_passing_bablok(pairs: Pairs) -> Line:
    """Return the line, with the rank interval of its slope and a bootstrap band."""
    order = np.lexsort((pairs.y, pairs.x))  # so that the result does not depend on the row order
    x, y, n = pairs.x[order], pairs.y[order], len(order)
    projection = _project_points(x, y)
    order = np.lexsort((projection.v, projection.u))
    u, v = projection.u[order], projection.v[order]
    count = count_distinct_pairs(u)
    if not count:
        return pairs.create_undetermined_line(KEY, "No two points give a slope.")
    critical = float(compute_critical_value(pairs.level))
    first = math.floor((count - critical * math.sqrt(n * (n - 1) * (2 * n + 5) / 18)) / 2 + 0.5)
    ranks = [(count - 1) // 2, count // 2, *((first - 1, count - first) if first > 0 else ())]
    slopes = projection.convert_slopes(np.array(select_slopes(u, v, ranks)))
    slopes = np.array([float(f"{slope:.13g}") for slope in slopes])  # so that a slope of 1 is 1.0
    slope = float(slopes[:2].mean())
    if math.isinf(slope):
        return pairs.create_undetermined_line(KEY, "Most pairs of points have the same x.")

    centre_x = float(np.median(x))
    residuals = y - slope * (x - centre_x)
    centre = np.array([centre_x, np.median(residuals)])
    direction = normalize_direction(1.0, slope)
    assert direction is not None
    errors = np.append(np.abs(direction) if slope else [0.0, 1.0], 0.0)
    line = _add_cusum_test(pairs.create_line(KEY, centre, direction, errors), x, y)
    if n < 3:
        return line
    line = replace(line, interval_method="Ranks")
    if first <= 0 or np.isinf(slopes).any():
        return line.with_unbounded_intervals("There are too few distinct slopes for an interval.")
    band = _bootstrap_band(projection, x - centre_x, y - centre[1], slope, pairs.level)
    low, high = sorted(slopes[2:].tolist())
    lowest, highest = sorted(float(np.median(y - limit * x)) for limit in (low, high))
    line = replace(line, slope_ci=(low, high), intercept_ci=(lowest, highest), envelope=band)
    if not pairs.is_classical:
        line = _check_rank_intervals(line, band)
    if low == high and pairs.moments.residual > 1e-20 * pairs.moments.syy:
        return line.with_caution(
            "The values are rounded so coarsely that most slopes are tied, and the intervals are "
            "too narrow. Use a Deming line."
        )
    return line


def _check_rank_intervals(line: Line, band: Band | None) -> Line:
    """Replace each rank interval whose width the bootstrap contradicts."""
    if band is None:
        note = "Some bootstrap resamples have no finite slope."
        return replace(line, intercept_ci=UNBOUNDED, note=note)
    resampled = line.with_band(band)
    intervals = [resampled.slope_ci, line.slope_ci, resampled.intercept_ci, line.intercept_ci]
    slope_width, rank_slope_width, width, rank_width = np.ptp(np.array(intervals), axis=1)
    if slope_width > MAX_WIDTH_RATIO * rank_slope_width:
        return replace(resampled, interval_method="Bootstrap")
    if MIN_WIDTH_RATIO * rank_width <= width <= MAX_WIDTH_RATIO * rank_width:
        return line
    method = "Ranks, with a bootstrap for the intercept"
    return replace(line, intercept_ci=resampled.intercept_ci, interval_method=method)


def _project_points(x: Vector, y: Vector) -> _Projection:
    """Return the projection of points that are sorted by x, then by y."""
    discordant, concordant = (
        count_inversions(np.argsort(keys[np.lexsort((keys, x))], kind="stable")) for keys in (y, -y)
    )
    sign = -1.0 if discordant > concordant else 1.0
    tolerance = 8 * EPSILON * float(np.max(np.abs(x) + np.abs(y)))
    x, y = x - x[len(x) // 2], sign * (y - y[len(y) // 2])
    u = x + y
    order = np.argsort(u)
    is_new = np.diff(u[order], prepend=-np.inf) > tolerance
    u[order] = u[order][is_new][np.cumsum(is_new) - 1]
    is_steep = bool(y.std() > x.std())
    return _Projection(u, -x if is_steep else y, sign, is_steep)


@cache
def _generate_uniforms() -> Matrix:
    """Return (RESAMPLE_COUNT, MAX_RESAMPLE_ROWS) seeded uniform numbers, a stream in each row."""
    seeds = [pow(SEED_MULTIPLIER, i + 1, MODULUS) for i in range(RESAMPLE_COUNT)]
    steps = [pow(MULTIPLIER, j + 1, MODULUS) for j in range(MAX_RESAMPLE_ROWS)]
    return np.outer(np.array(seeds, np.int64), np.array(steps, np.int64)) % MODULUS / MODULUS


def _bootstrap_band(
    projection: _Projection, x: Vector, y: Vector, slope: float, level: float
) -> Band | None:
    """Return the band of bootstrap standard errors, for coordinates from the line's centre."""
    n, size = len(x), min(len(x), MAX_RESAMPLE_ROWS)
    rows = (_generate_uniforms()[:, :size] * n).astype(np.intp)
    first, second = np.triu_indices(size, 1)
    medians = []
    for block in np.split(rows, RESAMPLE_COUNT // RESAMPLE_BLOCK_SIZE):
        u, v = projection.u[block.T], projection.v[block.T]
        du = u.take(first, axis=0) - u.take(second, axis=0)
        is_tied = du == 0
        du[is_tied] = np.nan
        ratios = ((v.take(first, axis=0) - v.take(second, axis=0)) / du).T.copy()
        ratios.sort(axis=1)
        counts, indices = len(first) - is_tied.sum(axis=0), np.arange(len(block))
        medians.append((ratios[indices, (counts - 1) // 2] + ratios[indices, counts // 2]) / 2)
    slopes = projection.convert_slopes(np.concatenate(medians))
    is_finite = np.isfinite(slopes)
    if is_finite.mean() < 0.5 + level / 2:
        return None
    slopes, rows = slopes[is_finite], rows[is_finite]
    heights = np.median(y[rows] - slopes[:, None] * x[rows], axis=1)
    slope_se, pivot_se, pivot = summarise_replicates(slopes, heights, size / n / (len(slopes) - 1))
    return Band(slope, slope_se, pivot_se, level, math.inf, pivot)


def _add_cusum_test(line: Line, x: Vector, y: Vector) -> Line:
    """Compare the positions along the line of the points above it and below it (Kolmogorov)."""
    from scipy.special import kolmogorov

    assert line.slope is not None
    residuals = y - line.centre[1] - line.slope * (x - line.centre[0])
    signs = np.sign(residuals) * (np.abs(residuals) > 1e-11 * np.abs(y).max())
    above, below = int((signs > 0).sum()), int((signs < 0).sum())
    if not above or not below:
        return line
    scores = np.where(signs > 0, math.sqrt(below / above), signs * math.sqrt(above / below))
    cusum = float(np.abs(scores[np.argsort(x + line.slope * y, kind="stable")].cumsum()).max())
    p_value = float(kolmogorov(cusum / math.sqrt(above + below)))
    line = replace(line, cusum=cusum, cusum_p_value=p_value)
    if p_value < LINEARITY_P_VALUE:
        return line.with_caution("The cusum test finds that the relation is not linear.")
    return line


METHOD = LineMethod(
    key=KEY,
    title="Passing-Bablok",
    short_title="Passing-Bablok",
    advice="Use it to compare two methods when there may be outliers or the errors are unknown.",
    description="Passing-Bablok regression (1983)",
    colour="outlier",
    dash="solid",
    fit=fit_passing_bablok,
    script=f"""
# The slopes against x + y are in the order of Passing and Bablok's shifted slopes.
y = reorder(reorder(y, y), reorder(x, y))
x = sort(x)
mirror = 1 - 2 * (sum(sign(differences(x) * differences(y))) < 0)
tolerance = {8 * EPSILON:.3g} * max(abs(x) + abs(y))
sums = differences(x + mirror * y)
ratios = sort((differences(mirror * y) / sums)[abs(sums) > tolerance])
slopes = mirror * ratios / (1 - ratios)
count = length(slopes)
slope = (nth(slopes, floor((count + 1) / 2)) + nth(slopes, floor(count / 2) + 1)) / 2
centre_x = median(x)
centre_y = median(y - slope * (x - centre_x))
r = y - centre_y - slope * (x - centre_x)
signs = reorder(sign(r) * (abs(r) > 1e-11 * max(abs(y))), x + slope * y)
if min(sum(signs > 0), sum(signs < 0)) > 0:
    balance = sqrt(sum(signs < 0) / sum(signs > 0))
    report(job, "cusum", max(abs(cumsum((signs > 0) * balance - (signs < 0) / balance))))
if has_interval:
    first = floor((count - normal_critical * sqrt(n * (n - 1) * (2 * n + 5) / 18)) / 2 + 0.5)
    slope_interval = sort(nth(slopes, join(first, count - first + 1)))
    lower = median(y - min(slope_interval) * x)
    intercept_interval = sort(join(lower, median(y - max(slope_interval) * x)))
    # A seeded bootstrap, with at most {MAX_RESAMPLE_ROWS} rows in each resample.
    resample_size = min(n, {MAX_RESAMPLE_ROWS})
    slopes = zeros(0)
    heights = zeros(0)
    seed = 1
    for resample in sequence({RESAMPLE_COUNT}):
        seed = modulo(seed * {SEED_MULTIPLIER}, {MODULUS})
        state = seed
        indices = zeros(0)
        for draw in sequence(resample_size):
            state = modulo(state * {MULTIPLIER}, {MODULUS})
            indices = join(indices, floor(state / {MODULUS} * n) + 1)
        sums = differences(nth(x + mirror * y, indices))
        ratios = (differences(nth(mirror * y, indices)) / sums)[abs(sums) > tolerance]
        if length(ratios) > 0 and median(ratios) < 1 - 1e-12:
            replicate = mirror * median(ratios) / (1 - median(ratios))
            slopes = join(slopes, replicate)
            heights = join(heights, median(nth(y - replicate * (x - centre_x), indices)))
    replicate_factor = resample_size / n / (length(slopes) - 1)
    critical = normal_critical + zeros(length(targets) + 1)
    if not is_classical:
        # Replace each rank interval whose width the bootstrap contradicts.
        multiplier = 2 * normal_critical * sqrt(replicate_factor)
        intercepts = heights - slopes * centre_x
        width = multiplier * sqrt(sum((intercepts - mean(intercepts)) ** 2))
        rank_width = max(intercept_interval) - min(intercept_interval)
        if width < {MIN_WIDTH_RATIO} * rank_width or width > {MAX_WIDTH_RATIO} * rank_width:
            intercept_interval = zeros(0)
        width = multiplier * sqrt(sum((slopes - mean(slopes)) ** 2))
        if width > {MAX_WIDTH_RATIO} * (max(slope_interval) - min(slope_interval)):
            slope_interval = zeros(0)
            intercept_interval = zeros(0)
""",
    needs_agreement=True,
    seconds_per_row=2e-5,
)
