"""Fitting a line over the range in which no value is censored.

Dropping only the censored rows selects on the errors, and so does a cut-off in x when x has errors.
A fitted point is independent of its residual under the line's own error model, so the range is
defined on the fitted points, separately for each line.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Mask
from .pairs import Pairs
from .result import Line

MARGIN_SDS = 2.5  # a fitted point lies at least this many error SDs inside each limit
REFIT_COUNT = 2
MIN_NEIGHBOURS = 10
MIN_ROWS = 4


@dataclass(frozen=True)
class CensoringLimits:
    """The (lower, upper) limits of x and of y beyond which rows were censored and omitted."""

    x: tuple[float, float] = (-math.inf, math.inf)
    y: tuple[float, float] = (-math.inf, math.inf)


def fit_uncensored_range(
    fit: Callable[[Pairs], Line], pairs: Pairs, limits: CensoringLimits
) -> Line:
    """Return the line that `fit` gives on the rows that could not have been censored."""
    line, mask = fit(pairs), np.ones(len(pairs.x), bool)
    for _ in range(REFIT_COUNT):
        if line.direction is None:
            break
        previous, mask = mask, _select_range(line, pairs, limits, mask)
        if np.array_equal(previous, mask):
            break
        if (row_count := int(mask.sum())) < MIN_ROWS:
            note = (
                f"The range free of censoring holds {row_count} of the rows, "
                f"and a line needs {MIN_ROWS}."
            )
            return replace(pairs.create_undetermined_line(line.method, note), row_mask=mask)
        line = fit(pairs.select_rows(mask))
        if line.errors.ndim == 2:
            line = replace(line, errors=pairs.errors)
    return replace(line, row_mask=mask)


def _select_range(line: Line, pairs: Pairs, limits: CensoringLimits, fitted_mask: Mask) -> Mask:
    points = np.column_stack([pairs.x, pairs.y])
    fitted = line.project_points(points)
    mask = np.ones(len(points), bool)
    neighbour_count = max(MIN_NEIGHBOURS, len(points) // 10)
    for axis, bounds in enumerate((limits.x, limits.y)):
        for limit, sign in zip(bounds, (1, -1), strict=True):
            if math.isinf(limit):
                continue
            distances = sign * (fitted[:, axis] - limit)
            # Errors may grow with the value, so their SD is estimated next to the limit.
            nearest = np.argsort(distances[fitted_mask])[:neighbour_count]
            errors = (points[:, axis] - fitted[:, axis])[fitted_mask][nearest]
            rounding = 1e-12 * np.abs(points[:, axis]).max()
            mask &= distances >= MARGIN_SDS * math.sqrt(np.mean(errors**2)) - rounding
    return mask
