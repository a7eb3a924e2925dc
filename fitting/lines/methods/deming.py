"""Deming's line: one known error SD for x and one for y."""

import math
from dataclasses import replace

from ..jackknife import LineFrame, compute_jackknife_band
from ..moment_fit import (
    ADJUSTED_JACKKNIFE,
    REPLICATE_NOTE,
    VERTICAL_NOTE,
    check_slope_sign,
    create_moment_line,
)
from ..pairs import Pairs
from ..result import Line
from .definition import LineMethod

# Linnet's jackknife has n - 2 degrees of freedom. It undercovers when the effective number is
# below this one, which is then used instead.
MIN_EFFECTIVE_DEGREES = 10


def fit_deming(pairs: Pairs) -> Line:
    """Return Deming's line with symmetric jackknife intervals."""
    moments, (sx, sy, _) = pairs.moments, pairs.errors.tolist()
    line = create_moment_line("deming", pairs, sx, sy)
    if line.direction is None or moments.n < 3:
        return line
    line = replace(line, interval_method="Jackknife")
    if line.slope is None:
        return line.with_unbounded_intervals(VERTICAL_NOTE)
    frame = LineFrame.from_errors(moments, line.slope, sx, sy)
    band = compute_jackknife_band(pairs, frame, is_sheared=False)
    if band is None:
        return line.with_unbounded_intervals(REPLICATE_NOTE)
    if pairs.is_classical or band.degrees_of_freedom >= MIN_EFFECTIVE_DEGREES:
        band = replace(band, degrees_of_freedom=moments.n - 2, leverage=None)
    else:
        line = replace(line, interval_method=ADJUSTED_JACKKNIFE)
    line = line.with_band(band)
    # A line nearer to x on y than to y on x passes through the vertical if the sign changes.
    is_steep = sx * math.sqrt(moments.syy) >= 0.5 * sy * math.sqrt(moments.sxx)
    return check_slope_sign(line, pairs) if is_steep else line


METHOD = LineMethod(
    key="deming",
    title="Deming",
    short_title="Deming",
    advice="Use it when you know one error SD for x and one for y.",
    description="Deming regression",
    colour="deming",
    dash="longdash",
    fit=fit_deming,
    script=f"""
is_moment_line = True
is_symmetric = True
min_degrees = {MIN_EFFECTIVE_DEGREES}
sx = max(error_x)
sy = max(error_y)
""",
    error_model="constant",
)
