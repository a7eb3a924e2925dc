"""Bland and Altman's limits of agreement, and error SDs from duplicate readings."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Vector
from ..errors import NonFiniteError, TooFewRowsError
from ..labels import align_rows, get_row_index
from .band import Interval, compute_critical_value
from .pairs import IntervalKind, validate_interval_options, validate_values

LIMIT_SDS = 1.96


@dataclass(frozen=True)
class Agreement:
    """The differences y - x: their mean, and the limits at ±1.96 SD, each with an interval."""

    n: int
    is_percent: bool
    mean_difference: float
    sd: float
    mean_ci: Interval
    limits: Interval
    lower_limit_ci: Interval
    upper_limit_ci: Interval
    interval_method: str


def compute_differences(x: Vector, y: Vector, percent: bool) -> Vector:
    """Return the (n,) differences y - x, or those as a percentage of each pair's mean."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return 200 * (y - x) / (x + y) if percent else y - x


def compute_agreement(
    x: ArrayLike,
    y: ArrayLike,
    *,
    percent: bool = False,
    intervals: IntervalKind = "robust",
    level: float = 0.95,
) -> Agreement:
    """Compute the limits of agreement between two methods.

    Parameters
    ----------
    x, y : array_like of shape (n,)
        Series are matched by label.
    percent : bool
        Whether each difference is a percentage of the mean of its pair.
    intervals : {"robust", "classical"}
        "classical" assumes normal differences. "robust" allows for their kurtosis.
    level : float
        The confidence level of the intervals. The limits are always at ±1.96 SD.

    Raises
    ------
    TooFewRowsError
        If there are fewer than 3 pairs.
    NonFiniteError
        If `percent` is true and the mean of a pair is 0.

    Examples
    --------
    >>> result = compute_agreement([1, 2, 3], [1, 3, 5])
    >>> result.mean_difference, result.limits
    (1.0, (-0.96, 2.96))
    """
    validate_interval_options(intervals, level)
    differences = compute_differences(*_validate_pair(x, y, ("x", "y"), 3), percent)
    if not (is_finite := np.isfinite(differences)).all():
        row = int(is_finite.argmin())
        raise NonFiniteError(
            f"The mean of pair {row + 1} is 0, so its difference in percent is undefined.",
            parameter="percent",
            suggestion={"percent": False},
            row=row,
        )
    n, mean, sd = len(differences), float(differences.mean()), float(differences.std(ddof=1))
    critical = float(compute_critical_value(level, n - 1))
    mean_margin, half_width = critical * sd / math.sqrt(n), LIMIT_SDS * sd
    if intervals == "classical":
        method = "Bland and Altman's approximation"
        inner = outer = critical * half_width / math.sqrt(2 * (n - 1))
    else:
        method = "MOVER with a kurtosis-adjusted interval for the SD"
        kurtosis = float(np.mean(np.square(np.square((differences - mean) / sd)))) if sd else 3.0
        # A small sample underestimates the kurtosis of heavy tails, so the normal's is the floor
        # and the excess over it is doubled at n = 20.
        kurtosis = 3 + max(kurtosis - 3, 0) * (1 + 20 / n)
        factor = math.exp(critical * math.sqrt((kurtosis - (n - 3) / (n - 1)) / n) / 2)
        inner, outer = half_width * (1 - 1 / factor), half_width * (factor - 1)
    inner, outer = math.hypot(mean_margin, inner), math.hypot(mean_margin, outer)
    lower, upper = mean - half_width, mean + half_width
    return Agreement(
        n=n,
        is_percent=percent,
        mean_difference=mean,
        sd=sd,
        mean_ci=(mean - mean_margin, mean + mean_margin),
        limits=(lower, upper),
        lower_limit_ci=(lower - outer, lower + inner),
        upper_limit_ci=(upper - inner, upper + outer),
        interval_method=method,
    )


def estimate_duplicate_sd(first: ArrayLike, second: ArrayLike) -> float:
    """Return the error SD of a single reading, √(Σd²/2n), from (n,) duplicate readings.

    >>> estimate_duplicate_sd([1, 5], [3, 5])
    1.0
    """
    differences = np.subtract(*_validate_pair(first, second, ("first", "second"), 1))
    return math.sqrt(np.mean(differences**2) / 2)


def _validate_pair(
    first: ArrayLike, second: ArrayLike, parameters: tuple[str, str], minimum: int
) -> tuple[Vector, Vector]:
    second = align_rows(second, get_row_index(first), parameters[1])
    values = validate_values(first, parameters[0])
    if len(values) < minimum:
        message = f"At least {minimum} pairs are needed, but there are {len(values)}."
        raise TooFewRowsError(message, row_count=len(values), minimum=minimum)
    return values, validate_values(second, parameters[1], len(values))
