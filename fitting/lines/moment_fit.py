"""The lines that follow from second moments alone: Deming's line and its special cases."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from .band import Band, compute_critical_value
from .jackknife import LineFrame, compute_jackknife_band
from .pairs import Pairs
from .result import Line

VERTICAL_NOTE = "The line is vertical, so its slope and intercept are unbounded."
REPLICATE_NOTE = (
    "Leaving out one point makes the line vertical or undetermined, "
    "so the jackknife interval is unbounded."
)
ADJUSTED_JACKKNIFE = "Jackknife with leverage-adjusted t"


def create_moment_line(
    method: str, pairs: Pairs, sx: float, sy: float, is_standardised: bool = False
) -> Line:
    """Return the Deming line for the error SDs `sx` and `sy`, without intervals."""
    moments, norm = pairs.moments, math.hypot(sx, sy)
    errors = np.array([sx / norm, sy / norm, 0.0])
    direction = moments.compute_direction(sx, sy)
    if direction is not None:
        return pairs.create_line(method, moments.mean, direction, errors)
    if moments.r is None:
        constant, other = pairs.names if moments.sxx == 0 else pairs.names[::-1]
        note = f'"{constant}" is the same in every row, so it cannot predict "{other}".'
    elif is_standardised:
        note = "The correlation is zero, so the slope could be positive or negative."
    else:
        units = "" if sx == sy else " in units of the errors"
        note = f"The cloud is round{units}, so every direction fits equally well."
    return Line(method, moments.mean, None, errors, note=note)


def fit_moment_line(
    method: str,
    pairs: Pairs,
    sx: float,
    sy: float,
    classical_name: str,
    is_standardised: bool = False,
) -> Line:
    """Return the line with its jackknife intervals, or the classical ones if `pairs` asks.

    `is_standardised` says that `sx` and `sy` are the SDs of the data, not known errors.
    """
    line = create_moment_line(method, pairs, sx, sy, is_standardised)
    if line.direction is None or len(pairs.x) < 3:
        return line
    name = classical_name if pairs.is_classical else ADJUSTED_JACKKNIFE
    line = replace(line, interval_method=name)
    if line.slope is None:
        return line.with_unbounded_intervals(VERTICAL_NOTE)
    frame = LineFrame.from_errors(pairs.moments, line.slope, sx, sy, is_standardised)
    band = _compute_classical_band(pairs, frame)
    if band is None:
        note = "The cloud is so nearly round that no direction can be ruled out."
        return line.with_unbounded_intervals(note)
    if not pairs.is_classical and (band := compute_jackknife_band(pairs, frame)) is None:
        return line.with_unbounded_intervals(REPLICATE_NOTE)
    line = line.with_band(band)
    return check_slope_sign(line, pairs) if is_standardised else line


def check_slope_sign(line: Line, pairs: Pairs) -> Line:
    """Return the line with a caution if the correlation is not significant."""
    moments = pairs.moments
    if moments.r is None:
        return line
    critical = float(compute_critical_value(pairs.level, moments.n - 2))
    if moments.r**2 * (moments.n - 2) >= critical**2 * moments.residual / moments.syy:
        return line
    return line.with_caution("The correlation is not significant, so the slope's sign is in doubt.")


def _compute_classical_band(pairs: Pairs, frame: LineFrame) -> Band | None:
    """Return the band for normal errors of equal variance, or None if it excludes no direction.

    Its slope limits are Student's for least squares (variance_ratio = 0), Jolicoeur's for the
    major axis (above 0) and those of the F interval for the standardised major axis (below 0).
    """
    moments = pairs.moments
    degrees, ratio = moments.n - 2, frame.variance_ratio
    critical = float(compute_critical_value(pairs.level, degrees))
    sum_ratio = frame.residual_sum / frame.score_sum
    if ratio * sum_ratio >= 1:
        return None
    se = math.sqrt(sum_ratio / degrees) / (1 - ratio * sum_ratio)
    jolicoeur_h = ratio * se * se * critical**2
    if jolicoeur_h >= 1:
        return None
    se /= math.sqrt(1 - jolicoeur_h) if ratio >= 0 else (1 + math.sqrt(1 - 4 * jolicoeur_h)) / 2
    mean_se = math.sqrt(frame.residual_sum / degrees / moments.n)
    return Band(frame.slope, se, mean_se, pairs.level, degrees, shear=frame.shear)
