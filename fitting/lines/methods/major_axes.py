"""The major axis, and the major axis of the standardised variables."""

from ..moment_fit import fit_moment_line
from ..moments import compute_error_models
from ..pairs import Pairs
from ..result import Line
from .definition import LineMethod


def _fit_standardised_axis(pairs: Pairs) -> Line:
    sx, sy = compute_error_models(pairs.moments.sxx, pairs.moments.syy)["sma"]
    return fit_moment_line("sma", pairs, float(sx), float(sy), "F interval", is_standardised=True)


ORTHOGONAL = LineMethod(
    key="orthogonal",
    title="Orthogonal",
    short_title="Orthogonal",
    advice="Use it when x and y share a unit and are measured equally well.",
    description="orthogonal (major axis) regression",
    colour="orthogonal",
    dash="solid",
    fit=lambda pairs: fit_moment_line("orthogonal", pairs, 1.0, 1.0, "Jolicoeur"),
    script="is_moment_line = True\nsx = 1\nsy = 1",
)
STANDARDISED = LineMethod(
    key="sma",
    title="Standardised major axis",
    short_title="SMA",
    advice="Use it when the units differ and you know nothing of the errors.",
    description="the standardised major axis (SMA)",
    colour="sma",
    dash="dot",
    fit=_fit_standardised_axis,
    script="""
is_moment_line = True
is_standardised = True
sx = sqrt(sxx)
sy = sqrt(syy) + (syy == 0)
""",
    is_overlaid=False,
)
