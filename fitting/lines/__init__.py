"""Straight lines through two variables, with their intervals."""

from .agreement import Agreement, compute_agreement, estimate_duplicate_sd
from .censoring import CensoringLimits
from .comparison import Comparison, GroupFit, compare_lines
from .methods import LINE_METHODS
from .result import Bias, Line
from .slope_tests import CommonSlope, Significance

__all__ = [
    "LINE_METHODS",
    "Agreement",
    "Bias",
    "CensoringLimits",
    "CommonSlope",
    "Comparison",
    "GroupFit",
    "Line",
    "Significance",
    "compare_lines",
    "compute_agreement",
    "estimate_duplicate_sd",
]
