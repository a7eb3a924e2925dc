"""York's line: the maximum-likelihood fit when every point has its own errors."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from ...errors import UndeterminedError
from ..band import Band, compute_critical_value, summarise_replicates
from ..moment_fit import ADJUSTED_JACKKNIFE, VERTICAL_NOTE
from ..moments import Moments, normalize_direction
from ..pairs import Pairs
from ..result import Line
from ..york_search import AngleFit, WeightedPoints, find_best_angle
from .definition import LineMethod

KEY = "york"
DISPERSION_P_VALUE = 0.05
# √MSWD assumes that the excess scatter is proportional to each point's errors. It is kept unless
# the jackknife's standard error of the slope is this many times larger.
MAX_SE_RATIO = 1.1


def fit_york(pairs: Pairs) -> Line:
    """Return York's line, with its MSWD.

    The default interval is the wider of two: York's own, which takes the errors as exact, and
    Student's t times √MSWD, which takes them as known only up to a common factor. Over-dispersed
    points get the jackknife's if it contradicts that factor.
    """
    moments, degrees = pairs.moments, len(pairs.x) - 2
    sds = np.sqrt(np.array([moments.sxx, moments.syy]) / moments.n)
    units = np.where(sds > 0, sds, sds.max() or 1.0)
    cloud = WeightedPoints(
        pairs.centred / units[:, None], pairs.errors / np.append(units, 1.0)[:, None]
    )
    try:
        angle, fit, is_multimodal = _solve_angle(cloud, moments)
    except UndeterminedError as error:
        return pairs.create_undetermined_line(KEY, str(error))

    dx, dy = (v if abs(v) > moments.rounding else 0.0 for v in (math.cos(angle), math.sin(angle)))
    direction = normalize_direction(dx * units[0], dy * units[1])
    assert direction is not None
    line = pairs.create_line(KEY, moments.mean + fit.pivot * units, direction, pairs.errors)
    line = _add_goodness_of_fit(line, float(fit.chi2), degrees)
    line = replace(line, interval_method="York's standard errors")
    if is_multimodal:
        line = line.with_caution(
            "Nearly perfect error correlations give the fit many local minima. "
            "This is the best one found, and a better one may exist."
        )
    if line.slope is None:
        line = _add_dispersion_caution(line, pairs.is_classical)
        return line.with_unbounded_intervals(VERTICAL_NOTE)

    slope_se = float(units[1] / units[0] / dx**2 / np.sqrt(fit.information))
    height_se = float(units[1] / abs(dx) / np.sqrt(fit.weight))
    band = Band(line.slope, slope_se, height_se, pairs.level, math.inf)
    if line.mswd and not pairs.is_classical:
        factor = math.sqrt(line.mswd)
        scaled = Band(line.slope, factor * slope_se, factor * height_se, pairs.level, degrees)
        if scaled.slope_margin > band.slope_margin:
            band = scaled
            line = replace(line, interval_method="York's standard errors × √MSWD, with Student's t")
    if not pairs.is_classical and line.p_value is not None and line.p_value < DISPERSION_P_VALUE:
        jackknife = _compute_jackknife_band(pairs, line)
        if jackknife and jackknife.slope_se > MAX_SE_RATIO * band.slope_se:
            band = jackknife
            line = replace(line, interval_method=ADJUSTED_JACKKNIFE)
    line = _add_dispersion_caution(line.with_band(band), pairs.is_classical)
    if line.mswd is not None and line.mswd < 1:  # the SEs never claim more than the stated errors
        intercept_se = math.hypot(height_se, slope_se * line.centre[0])
        line = replace(line, slope_se=slope_se, intercept_se=intercept_se)
    critical = compute_critical_value(pairs.level, band.degrees_of_freedom) * band.slope_se
    if cloud.evaluate_angle(math.pi / 2).chi2 - fit.chi2 < (critical / slope_se) ** 2:
        caution = "A vertical line fits almost as well, so the intervals are too narrow."
        return line.with_caution(caution)
    return line


def _solve_angle(cloud: WeightedPoints, moments: Moments) -> tuple[float, AngleFit, bool]:
    """Return what `find_best_angle` does, for a cloud in which a variable may be constant."""
    if moments.r is not None:
        return find_best_angle(cloud, moments.r, math.sqrt(moments.residual / moments.syy))
    constant_axis = 0 if moments.sxx == 0 else 1
    if not cloud.errors[constant_axis].any() or moments.sxx == moments.syy:
        raise UndeterminedError("A variable that is constant and has no error cannot fix a line.")
    angle = math.pi / 2 if constant_axis == 0 else 0.0
    return angle, cloud.evaluate_angle(angle), False


def _compute_jackknife_band(pairs: Pairs, line: Line) -> Band | None:
    """Return the band whose replicates are one Gauss-Newton step from the full fit.

    It is None if one row alone determines the line.
    """
    assert line.slope is not None
    n, slope, (sx, sy, rho) = len(pairs.x), line.slope, pairs.errors
    offsets = pairs.x - line.centre[0]
    residuals = pairs.y - line.centre[1] - slope * offsets
    with np.errstate(all="ignore"):
        weights = 1 / (sy**2 - 2 * slope * rho * sx * sy + (slope * sx) ** 2)
        scores = offsets + weights * residuals * sx * (slope * sx - rho * sy)
        weights /= weights.sum()
        information = weights @ scores**2
        leverages = weights * scores**2 / information
        remainders = 1 - weights - leverages
    if not remainders.min() > 1e-9:
        return None
    heights = weights * residuals / remainders
    slope_se, pivot_se, pivot = summarise_replicates(
        heights * scores / information, heights, (n - 1) / n
    )
    degrees = min(1 / float(leverages @ leverages), n - 2)
    return Band(slope, slope_se, pivot_se, pairs.level, degrees, pivot)


def _add_goodness_of_fit(line: Line, chi2: float, degrees: int) -> Line:
    from scipy.special import chdtrc

    if degrees == 0:
        return line
    return replace(line, mswd=chi2 / degrees, p_value=float(chdtrc(degrees, chi2)))


def _add_dispersion_caution(line: Line, is_classical: bool) -> Line:
    if line.mswd is None or line.p_value is None or line.p_value >= DISPERSION_P_VALUE:
        return line
    if line.interval_method == ADJUSTED_JACKKNIFE:
        return line.with_caution(
            "The points scatter more than their errors allow, and not in proportion to them, "
            "so the intervals come from a jackknife."
        )
    effect = "are too narrow" if is_classical else "have been widened"
    return line.with_caution(
        "The points scatter more than their errors allow, "
        f"so the intervals {effect} by √MSWD = {math.sqrt(line.mswd):.3g}."
    )


METHOD = LineMethod(
    key=KEY,
    title="York",
    short_title="York",
    advice="Use it when every point has its own error bars.",
    description="York's weighted regression",
    colour="york",
    dash="longdash",
    fit=fit_york,
    script=f"""
# Chi-squared can have several minima: scan 360 directions, then bisect beside the best.
least_chi2 = infinity
step = pi / 360
for iteration in sequence(420):
    if iteration <= 360:
        angle = (iteration - 180.5) * step
    else:
        angle = best_angle
    slope = tan(angle) * sqrt(syy / sxx)
    w = 1 / (error_y**2 - 2 * slope * error_rho * error_x * error_y + slope**2 * error_x**2)
    r = v - slope * u - sum(w * (v - slope * u)) / sum(w)
    fitted_u = u + w * r * (slope * error_x**2 - error_rho * error_x * error_y)
    chi2 = sum(w * r**2)
    if iteration > 360:
        best_angle = angle + step / 2 ** (iteration - 360) * sign(sum(w * r * fitted_u))
    elif chi2 < least_chi2:
        least_chi2 = chi2
        best_angle = angle
centre_u = sum(w * fitted_u) / sum(w)
centre_x = mean(x) + centre_u
centre_y = mean(y) + sum(w * (v - slope * u)) / sum(w) + slope * centre_u
slope_variance = 1 / sum(w * (fitted_u - centre_u) ** 2)
height_variance = 1 / sum(w)
critical = normal_critical + zeros(length(targets) + 1)
if n > 2:
    mswd = chi2 / (n - 2)
    report(job, "mswd", mswd)
    report(job, "p-value", chi2_tail(chi2, n - 2))
    if not is_classical:
        critical = max(normal_critical, t_critical(n - 2) * sqrt(mswd)) + 0 * critical
    if not is_classical and chi2_tail(chi2, n - 2) < {DISPERSION_P_VALUE}:
        # A one-step jackknife replaces the factor sqrt(MSWD) if it contradicts it.
        leverages = w * (fitted_u - centre_u) ** 2 * slope_variance
        remainders = 1 - w / sum(w) - leverages
        if min(remainders) > 1e-9:
            heights = w * r / remainders / sum(w)
            slopes = w * r / remainders * (fitted_u - centre_u) * slope_variance
            variance = (n - 1) / n * sum((slopes - mean(slopes)) ** 2)
            if variance > {MAX_SE_RATIO}**2 * mswd * slope_variance:
                replicate_factor = (n - 1) / n
                critical = t_critical(min(1 / sum(leverages**2), n - 2)) + 0 * critical
""",
    error_model="per_point",
    seconds_per_row=1e-6,
)
