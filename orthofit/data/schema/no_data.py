"""Numbers that stand for a missing value: no-data codes, and repeated points at the origin."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .model import FROM_FORMAT, NO_EVIDENCE, Evidence

Floats = NDArray[np.float64]
Rows = NDArray[np.intp]

MIN_HUGE_CODE = 1e20
NEIGHBOUR_SAMPLE_SIZE = 400
MIN_ORIGIN_DISTANCE = 3  # in multiples of the sample's nearest-neighbour distance
MIN_ORIGIN_MAHALANOBIS = 6

_NINES = [
    float("9" * digits + tail) for digits in range(3, 11) for tail in ("", ".9", ".99", ".999")
]
# Each code's minimum distance from the other values, in multiples of their spread.
_GAP_BY_CODE = {
    **dict.fromkeys([-code for code in _NINES], 0.75),
    **dict.fromkeys([-999.25, -9999.25, -9999.9999, -32768.0, -32767.0, -2147483648.0], 0.75),
    **dict.fromkeys([*_NINES, 32767.0, 65535.0, 2147483647.0, 4294967295.0], 3.0),
    **dict.fromkeys([-99.0, -99.9, -99.99, -99.999, -888.0, -8888.0, -7777.0, -6999.0], 3.0),
}
_FLOAT32_CODES = {float(np.float32(code)): gap for code, gap in _GAP_BY_CODE.items()}
_GAP_BY_CODE = _FLOAT32_CODES | _GAP_BY_CODE
# Leading digits of the limits of float32 and float64, and of netCDF's and Surfer's fill values.
_HUGE_MANTISSAS = ("3.40", "1.70", "1.80", "9.97", "1.00", "9.99", "9.90")
_INTERIOR_CODES = (-999.0, -9999.0)


class NoData(NamedTuple):
    """The `codes` that mean a missing value in one column."""

    codes: tuple[float, ...] = ()
    evidence: Evidence = NO_EVIDENCE


_NO_CODES = NoData()


def detect_no_data(
    values: Floats, bounds: tuple[float, float], declared: Sequence[float] = ()
) -> NoData:
    """Return the codes in `values` that are `declared`, or conventional and far from the rest.

    Parameters
    ----------
    values : ndarray of shape (n,)
    bounds : (float, float)
        The minimum and maximum of `values`, ignoring NaN. A column without a code among its
        bounds or between them is not read.
    declared : sequence of float
        The file's own null values.
    """
    low, high = bounds
    if not declared and low > -99 and high < 999:
        return _NO_CODES
    stated = [code for code in declared if low <= code <= high and (values == code).any()]
    interior = [code for code in _INTERIOR_CODES if low < code < high and (values == code).any()]
    if not (stated or interior or _get_minimum_gap(low) or _get_minimum_gap(high)):
        return _NO_CODES
    rest = values[np.isfinite(values) & ~np.isin(values, stated + interior)]
    candidates = [code for code in interior if code not in stated]
    while rest.size:
        extremes = [
            code for code in {float(rest.min()), float(rest.max())} if _get_minimum_gap(code)
        ]
        if not extremes:
            break
        candidates += extremes
        rest = rest[~np.isin(rest, extremes)]
    detected = [code for code in candidates if _is_far(code, rest, len(candidates))]
    if not detected:
        return NoData(tuple(stated), FROM_FORMAT) if stated else _NO_CODES
    evidence = Evidence("values", "a conventional code, far from the other values")
    return NoData(tuple(sorted(stated + detected)), evidence)


def find_origin_rows(coordinates: Sequence[Floats], is_position: bool = True) -> Rows:
    """Return the rows in which all `coordinates` are 0, if they repeat and are off the cloud.

    The origin is off the cloud if it is much farther from it than points are from each other,
    in the first three coordinates. Unless `is_position`, zeros can be a blank or a dry day, so
    the origin must also be off the cloud's trend.
    """
    is_origin = coordinates[0] == 0
    for values in coordinates[1:]:
        if np.count_nonzero(is_origin) < 2:
            break
        is_origin &= values == 0
    if np.count_nonzero(is_origin) < 2:
        return np.zeros(0, np.intp)
    others = np.flatnonzero(~is_origin)
    if len(others) > NEIGHBOUR_SAMPLE_SIZE:
        others = np.random.default_rng(0).choice(others, NEIGHBOUR_SAMPLE_SIZE)
    points = np.column_stack([values[others] for values in coordinates[:3]])
    points = np.unique(points[(np.abs(points) < MIN_HUGE_CODE).all(axis=1)], axis=0)
    if len(points) < 3:
        return np.zeros(0, np.intp)
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    np.fill_diagonal(distances, np.inf)
    spacing = np.quantile(distances.min(axis=1), 0.75)
    is_far = np.linalg.norm(points, axis=1).min() > MIN_ORIGIN_DISTANCE * spacing
    if is_far and not is_position:
        is_far = _compute_origin_mahalanobis(points) > MIN_ORIGIN_MAHALANOBIS
    return np.flatnonzero(is_origin) if is_far else np.zeros(0, np.intp)


def _compute_origin_mahalanobis(points: Floats) -> float:
    """Return the Mahalanobis distance of the origin from (n, p) `points`."""
    scaled = points / np.maximum(np.abs(points).max(axis=0), np.finfo(float).tiny)
    mean = scaled.mean(axis=0)
    covariance = np.cov(scaled.T) + 1e-9 * np.eye(len(mean))  # Exact data are singular.
    return float(np.sqrt(mean @ np.linalg.solve(covariance, mean)))


def _get_minimum_gap(value: float) -> float:
    """Return how far `value` must be from the rest to be a code, or 0 if it is never one."""
    if abs(value) >= MIN_HUGE_CODE:
        return 1e4 if f"{abs(value):.2e}".startswith(_HUGE_MANTISSAS) else 0.0
    return _GAP_BY_CODE.get(value, 0.0)


def _is_far(code: float, rest: Floats, candidate_count: int) -> bool:
    if not rest.size:
        return candidate_count == 1 and (code <= -999 or code >= MIN_HUGE_CODE)
    if abs(code) >= MIN_HUGE_CODE:
        return bool(np.abs(rest).max() < abs(code) / _get_minimum_gap(code))
    gap = float(np.abs(rest - code).min())
    low, high = np.quantile(rest[:: len(rest) // 10_000 + 1], [0.05, 0.95], method="nearest")
    # The spread of a few values understates that of their population.
    spread = (float(high) - float(low)) * (1 + 3 / len(rest))
    if code < 0 <= rest.min() and len(rest) >= 5:  # the only negative value
        return code <= -999 or gap > spread
    return gap > abs(code) / 4 and gap > _get_minimum_gap(code) * spread
