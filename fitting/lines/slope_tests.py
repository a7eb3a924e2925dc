"""Tests on the slopes of the major axis and the standardised major axis (Warton et al. 2006).

Under the true slope the residuals y - b·x are uncorrelated with the scores along the axis: y + b·x
for the standardised major axis, and x + b·y for the major axis.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Matrix, Vector
from .band import UNBOUNDED, Interval, compute_critical_value
from .moments import Moments, Values
from .result import Line

TESTED_METHODS = ("sma", "orthogonal")
SCAN_STEPS = 90
# The likelihood ratio assumes equal, normal errors. It is corrected if the jackknife variances of
# the slopes significantly exceed that model's, under which their ratio has an SD of about 2/√n.
INFLATION_Z_LIMIT = 2.5


@dataclass(frozen=True)
class Significance:
    """A test statistic with its degrees of freedom and its p-value."""

    statistic: float
    degrees_of_freedom: float
    p_value: float


@dataclass(frozen=True)
class CommonSlope:
    """The slope that several groups share, and the tests of whether they differ."""

    slope: float
    slope_ci: Interval
    interval_method: str
    groups: tuple[int, ...]  # indices into `Comparison.groups` of those tested
    intercepts: tuple[float, ...]  # of each tested group, with the common slope
    slope_test: Significance  # likelihood ratio, of equal slopes
    elevation_test: Significance  # Wald, of equal intercepts
    shift_test: Significance  # Wald, of equal mean scores along the axis
    variance_inflation: float = 1.0  # the likelihood ratio was divided by it

    @property
    def p_value(self) -> float:
        """The p-value of the hypothesis that the groups have one slope."""
        return self.slope_test.p_value


def compute_slope_test(
    line: Line, moments: Moments, slope: float, is_classical: bool
) -> Significance | None:
    """Return the t test of `slope`, or None if the line has no bounded interval or no scatter."""
    from scipy.special import stdtr

    band = line.envelope
    if band is None or not band.slope_se:
        return None
    with np.errstate(divide="ignore"):
        if is_classical:
            sums = _stack_moments([moments])
            statistic = _compute_misfit(sums, np.float64(slope), line.method)[0]
            if slope * band.slope < 0:  # the misfit alone is also 0 at the conjugate axis
                statistic = max(statistic, moments.sxy**2 / moments.sxx / moments.residual)
            statistic = math.sqrt(statistic * (moments.n - 2))
        else:
            step = slope - band.slope
            statistic = abs(np.divide(step, 1 - band.shear * step)) / band.slope_se
    degrees = band.degrees_of_freedom
    return Significance(float(statistic), degrees, 2 * float(stdtr(degrees, -statistic)))


def fit_common_slope(
    groups: dict[int, tuple[Line, Moments]], level: float, is_classical: bool
) -> CommonSlope | None:
    """Return the common slope of lines of one method, or None if fewer than two can be tested.

    A group is tested if it has at least 3 rows, a slope, and scatter about its line.
    """
    groups = {
        index: (line, moments)
        for index, (line, moments) in groups.items()
        if line.slope is not None and moments.n > 2 and moments.residual > 1e-24 * moments.syy
    }
    if len(groups) < 2:
        return None
    lines, moments = zip(*groups.values(), strict=True)
    method, sums = lines[0].method, _stack_moments(moments)
    n, mean_x, mean_y, sxx, syy, sxy, _ = sums
    slopes = np.array([line.slope for line in lines])
    unit = math.copysign(math.sqrt(syy.sum() / sxx.sum()), sxy.sum())

    def compute_deviances(angle: Values) -> Matrix:
        slope = unit * np.tan(np.asarray(angle))[..., None]
        return np.log1p(_compute_misfit(sums, slope, method))

    # The standardised misfit is even in the slope, whose sign is that of the pooled covariance.
    low = 0.0 if method == "sma" else -math.pi / 2
    own_angles = np.arctan(np.abs(slopes / unit) if method == "sma" else slopes / unit)
    angle = _minimize_angle(lambda a: compute_deviances(a) @ n, low, own_angles)
    slope = unit * math.tan(angle)
    if method == "orthogonal" and _is_minor_axis(sums, slope):
        slope = -1 / slope
        angle = math.atan(slope / unit)

    x_weight, y_weight = (slope, 1.0) if method == "sma" else (1.0, slope)
    residual_sums = sxx * (sxy / sxx - slope) ** 2 + sums[6]
    score_sums = x_weight**2 * sxx + 2 * x_weight * y_weight * sxy + y_weight**2 * syy
    ratios = residual_sums / score_sums
    if method == "sma":
        precisions = (n - 2) * (ratios + 1 / ratios + 2) / (2 * slope) ** 2
    else:
        precisions = (n - 2) * (ratios + 1 / ratios - 2) / (1 + slope**2) ** 2
    intercepts = mean_y - slope * mean_x
    statistic = float(compute_deviances(angle) @ (n - 2.5))
    inflation = 1.0 if is_classical else _estimate_inflation(lines, sums, precisions)
    if is_classical:
        interval_method = "Likelihood ratio"
        threshold = statistic + float(compute_critical_value(level)) ** 2
        limits = _find_limits(lambda a: compute_deviances(a) @ (n - 2.5) - threshold, angle, low)
        first, last = sorted(unit * math.tan(limit) for limit in limits) if limits else UNBOUNDED
    else:
        interval_method = "Pooled jackknife with Satterthwaite's t"
        first, last = _combine_jackknives(lines, precisions, slope, level)
    weights = n * (n - 2)
    return CommonSlope(
        slope=slope,
        slope_ci=(first, last),
        interval_method=interval_method,
        groups=tuple(groups),
        intercepts=tuple(intercepts.tolist()),
        slope_test=_compute_chi2_test(statistic / inflation, len(n)),
        elevation_test=_compute_wald_test(
            intercepts, weights / residual_sums, mean_x, precisions.sum()
        ),
        shift_test=_compute_wald_test(
            x_weight * mean_x + y_weight * mean_y,
            weights / score_sums,
            mean_x if method == "sma" else mean_y,
            precisions.sum(),
        ),
        variance_inflation=inflation,
    )


def _estimate_inflation(lines: Sequence[Line], sums: Matrix, precisions: Vector) -> float:
    """Return Rao and Scott's first-order factor for the test of equal slopes, or 1 if not needed.

    It averages each slope's jackknife variance over its variance for equal, normal errors.
    """
    n, _, _, sxx, syy, sxy, residual = sums
    variances = residual / sxx / (n - 2)
    if lines[0].method == "orthogonal":
        slopes = np.array([line.slope for line in lines])
        variances *= (sxx * (1 + slopes**2) / np.hypot(sxx - syy, 2 * sxy)) ** 2
    ratios = [
        line.envelope.slope_se**2 / variance if line.envelope else 1.0
        for line, variance in zip(lines, variances, strict=True)
    ]
    inflation = float(np.average(ratios, weights=1 - precisions / precisions.sum()))
    return inflation if inflation > 1 + INFLATION_Z_LIMIT * 2 / math.sqrt(n.sum()) else 1.0


def _stack_moments(moments: Sequence[Moments]) -> Matrix:
    """Return the (7, g) rows n, mean x, mean y, sxx, syy, sxy and residual."""
    return np.array([(m.n, *m.mean, m.sxx, m.syy, m.sxy, m.residual) for m in moments]).T


def _compute_misfit(sums: Matrix, slope: Values, method: str) -> Matrix:
    """Return r²/(1 - r²) for each group, where r correlates the residuals with the scores."""
    sxx, syy, sxy, residual = sums[3:]
    if method == "sma":
        covariance = (syy / slope - slope * sxx) / 2
    else:
        covariance = ((1 - slope**2) * sxy + slope * (syy - sxx)) / (1 + slope**2)
    return (covariance / sxx) * (covariance / residual)


def _is_minor_axis(sums: Matrix, slope: float) -> bool:
    """Return whether the groups spread less along this slope than across it."""
    sxx, syy, sxy = sums[3:6].sum(axis=1)
    return bool((1 - slope**2) * (sxx - syy) + 4 * slope * sxy < 0)


def _minimize_angle(compute: Callable[[Vector], Vector], low: float, starts: Vector) -> float:
    """Return the angle from `low` to π/2 at which `compute` is least."""
    step = (math.pi / 2 - low) / SCAN_STEPS
    angles = np.append(low + step * (np.arange(SCAN_STEPS) + 0.5), starts)
    for _ in range(12):
        best = float(angles[compute(angles).argmin()])
        angles = best + step * np.linspace(-1, 1, 17)
        angles, step = angles[(angles > low) & (angles < math.pi / 2)], step / 8
    return best


def _find_limits(compute: Callable[[Vector], Vector], angle: float, low: float) -> list[float]:
    """Return the nearest root on each side of `angle`, or [] if one side has none."""
    limits = []
    for outer in (low, math.pi / 2):
        inner = angle
        for _ in range(6):
            angles = np.linspace(inner, outer, 257)
            with np.errstate(divide="ignore"):
                index = int((compute(angles) > 0).argmax())
            if not index:
                return []
            inner, outer = angles[index - 1 : index + 1].tolist()
        limits.append(inner)
    return limits


def _combine_jackknives(
    lines: Sequence[Line], precisions: Vector, slope: float, level: float
) -> Interval:
    """Return the interval of a precision-weighted mean of the lines' slopes, about `slope`."""
    bands = [line.envelope for line in lines]
    is_bounded = np.array([band is not None for band in bands])
    if not is_bounded.any():
        return UNBOUNDED
    ses, degrees = np.array([(b.slope_se, b.degrees_of_freedom) for b in bands if b]).T
    terms = (precisions[is_bounded] / precisions[is_bounded].sum() * ses) ** 2
    shares = terms / terms.sum()
    margin = compute_critical_value(level, 1 / np.sum(shares**2 / degrees)) * terms.sum() ** 0.5
    shear = -1 / (2 * slope) if lines[0].method == "sma" else -slope / (1 + slope**2)
    if abs(margin * shear) >= 1:
        return UNBOUNDED
    low, high = (float(slope + step / (1 + step * shear)) for step in (-margin, margin))
    return low, high


def _compute_wald_test(
    values: Vector, weights: Vector, sensitivities: Vector, slope_precision: float
) -> Significance:
    """Test that the (g,) `values` are equal, given their weights and their change with slope."""
    values = values - np.average(values, weights=weights)
    sensitivities = sensitivities - np.average(sensitivities, weights=weights)
    explained = (weights @ (values * sensitivities)) ** 2
    explained /= weights @ sensitivities**2 + slope_precision
    return _compute_chi2_test(float(weights @ values**2 - explained), len(values))


def _compute_chi2_test(statistic: float, group_count: int) -> Significance:
    from scipy.special import chdtrc

    statistic = max(statistic, 0.0)
    return Significance(statistic, group_count - 1, float(chdtrc(group_count - 1, statistic)))
