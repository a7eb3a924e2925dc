"""The names and numbers that a class types: parsing them, and detecting a wrong unit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .errors import MeasurementError
from .limits import MAX_MAGNITUDE, MAX_NAME_LENGTH, MAX_NUMBER_LENGTH

MIN_REFERENCE_COUNT = 4  # other values needed for a robust SD
MAX_ROBUST_DEVIATIONS = 5
MIN_RELATIVE_SPREAD = 0.1  # floor of the robust SD, as a fraction of the median
MAX_RATIO = 5  # to the median of fewer than MIN_REFERENCE_COUNT values
MAD_TO_SD = 1.4826
UNIT_FACTORS = (100, 0.01, 10, 0.1, 1000, 0.001)

_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)")
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")
_METRE_FRACTIONS = {
    100: re.compile(r"(?<![a-z])(cm|centimet(re|er)s?)(?![a-z])", re.IGNORECASE),
    1000: re.compile(r"(?<![a-z])(mm|millimet(re|er)s?)(?![a-z])", re.IGNORECASE),
}


@dataclass(frozen=True)
class Anomaly:
    """A value that may be in the wrong unit.

    `median` is that of the other values, if they are the reason. `correction` is the value times
    the power of ten that would make it plausible, if there is one.
    """

    value: float
    median: float | None
    correction: float | None


def validate_names(texts: Sequence[str]) -> list[str]:
    """Return the non-empty measurement names, or raise MeasurementError."""
    names = [name for text in texts if (name := " ".join(text.split()))]
    if not 2 <= len(names) <= 3:
        raise MeasurementError("Name two or three measurements, such as Height (cm).")
    for index, name in enumerate(names):
        if len(name) > MAX_NAME_LENGTH or not name.isprintable():
            message = f"A measurement's name can have at most {MAX_NAME_LENGTH} visible characters."
            raise MeasurementError(message, index=index)
        if name in names[:index]:
            raise MeasurementError(f"“{name}” is there twice. Give each its own name.", index=index)
    return names


def parse_row(names: Sequence[str], texts: Sequence[str]) -> list[float]:
    """Return one number for each of `names`, or raise MeasurementError.

    >>> parse_row(["a", "b"], ["1,75", " −3.5 "])
    [1.75, -3.5]
    """
    if len(texts) != len(names):
        raise MeasurementError(f"Type {len(names)} numbers, one for each measurement.")
    return [_parse_value(text, names[index], index) for index, text in enumerate(texts)]


def _parse_value(typed: str, name: str, index: int) -> float:
    text = typed.strip().replace("−", "-")
    if len(text) > MAX_NUMBER_LENGTH or not _NUMBER.fullmatch(text):
        message = f"{name}: type just a number, such as 172 or 1.72, with no unit."
        raise MeasurementError(message, index=index)
    if _THOUSANDS.fullmatch(text):
        decimal, whole = text.replace(",", "."), text.replace(",", "")
        message = f"{name}: {text} can be read in two ways. Type either {decimal} or {whole}."
        raise MeasurementError(message, index=index)
    value = float(text.replace(",", "."))
    if abs(value) > MAX_MAGNITUDE:
        raise MeasurementError(f"{name}: that number is too large.", index=index)
    return value


def detect_anomalies(name: str, values: Sequence[float]) -> list[Anomaly | None]:
    """Check each of one column's `values` against the rest of the column."""
    if len(values) > 4 * MIN_REFERENCE_COUNT:  # one value no longer moves the median or the MAD
        bounds = _compute_bounds(values)
        return [_compare_value(value, *bounds) for value in values]
    return [
        detect_anomaly(name, value, [*values[:index], *values[index + 1 :]])
        for index, value in enumerate(values)
    ]


def detect_anomaly(name: str, value: float, others: Sequence[float]) -> Anomaly | None:
    """Check `value` against the `others` in its column and, while they are few, its unit.

    >>> detect_anomaly("height", 1.75, [160, 171, 168, 182]).correction
    175.0
    """
    anomaly = _compare_value(value, *_compute_bounds(others)) if len(others) else None
    if anomaly or len(others) >= MIN_REFERENCE_COUNT:
        return anomaly
    for factor, pattern in _METRE_FRACTIONS.items():
        if pattern.search(name) and 0 < value < 3 and value != round(value):
            return Anomaly(value, None, _scale_value(value, factor))
    return None


def _compute_bounds(values: Sequence[float]) -> tuple[float, float, float]:
    """Return the median, and the lowest and highest plausible values."""
    median = float(np.median(values))
    if len(values) < MIN_REFERENCE_COUNT:
        low, high = sorted((median / MAX_RATIO, median * MAX_RATIO))
    else:
        deviation = MAD_TO_SD * float(np.median(np.abs(np.subtract(values, median))))
        margin = MAX_ROBUST_DEVIATIONS * max(deviation, MIN_RELATIVE_SPREAD * abs(median))
        low, high = median - margin, median + margin
    return (median, low, high) if low < high else (median, -np.inf, np.inf)


def _compare_value(value: float, median: float, low: float, high: float) -> Anomaly | None:
    if low <= value <= high:
        return None
    candidates = [_scale_value(value, factor) for factor in UNIT_FACTORS]
    nearest = min(candidates, key=lambda candidate: abs(candidate - median))
    return Anomaly(value, median, nearest if abs(nearest - median) <= 0.3 * abs(median) else None)


def _scale_value(value: float, factor: float) -> float:
    return float(f"{value * factor:.12g}")


def format_value(value: float) -> str:
    """Return text that `parse_row` reads back as `value`."""
    return np.format_float_positional(value, trim="-")
