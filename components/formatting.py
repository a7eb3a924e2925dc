"""Numbers and equations as people like to read them."""

import math
from collections.abc import Iterable, Sequence

UNDETERMINED = "undetermined"


def format_number(value: float | None, digits: int = 4) -> str:
    """Write a number to `digits` significant figures, but never round away whole units.

    >>> format_number(0.55703), format_number(-12345.678), format_number(2.5e-9), format_number(0.0)
    ('0.5570', '−12,346', '2.500e−09', '0')
    """
    if value is None or math.isnan(value):
        return UNDETERMINED
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    return format_fixed(value, digits - 1 - math.floor(math.log10(abs(value)))) if value else "0"


def format_fixed(value: float, decimals: int) -> str:
    """Write a number to a given decimal place, in scientific notation if it is extreme."""
    size = abs(value)
    if size < 0.5 * 10.0 ** -min(decimals, 320) or not size:
        return "0" if not 0 < decimals <= 8 else f"{0:.{decimals}f}"
    if not 1e-5 <= size < 1e12:
        text = f"{value:.{min(max(decimals + math.floor(math.log10(size)), 0), 15)}e}"
    else:
        text = f"{value:{',' if size >= 1e4 else ''}.{min(max(decimals, 0), 18)}f}"
    return text.replace("-", "−")


def count_decimals(step: float) -> int:
    """Return the decimal place at which a difference of `step` shows."""
    return -math.floor(math.log10(step) + 1e-9) if 0 < step < math.inf else 3


def format_percent(fraction: float, min_decimals: int = 1) -> str:
    """Write a share, with enough digits that nearly all is not taken for all.

    >>> format_percent(0.92018), format_percent(0.99996), format_percent(1), format_percent(0.00004)
    ('92.0%', '99.996%', '100%', '0.004%')
    """
    gap = min(fraction, 1 - fraction)
    if gap <= 1e-15:
        return "100%" if fraction > 0.5 else "0%"
    if gap < 1e-6:
        return ">99.9999%" if fraction > 0.5 else "<0.0001%"
    return f"{100 * fraction:.{max(count_decimals(100 * gap), min_decimals)}f}%"


def format_share(fraction: float) -> str:
    """Write a share of variance to at least two decimals, as published tables do.

    >>> format_share(0.62264), format_share(0.99996), format_share(1)
    ('62.26%', '99.996%', '100%')
    """
    return format_percent(fraction, 2)


def format_degrees(angle: float | None, decimals: int = 2) -> str:
    """Write an angle in degrees, or that it is undetermined."""
    return UNDETERMINED if angle is None else f"{format_fixed(angle, decimals)}°"


def format_interval(bounds: tuple[float, float] | None, decimals: int | None = None) -> str:
    """Write a confidence interval, with enough digits to tell its ends apart."""
    if bounds is None:
        return "none"
    low, high = bounds
    if math.isinf(low) or math.isinf(high):
        return "unbounded"
    if decimals is None:
        decimals = count_decimals(high - low) + 3
    return f"{format_fixed(low, decimals)} to {format_fixed(high, decimals)}"


def format_vector(
    values: Iterable[float], decimals: int | Sequence[int] = 4, limit: int = 8
) -> str:
    """Write the first `limit` values in brackets, each to its number of decimals."""
    items = list(values)
    decimal_counts = [decimals] * len(items) if isinstance(decimals, int) else decimals
    cells = [
        format_fixed(v, d).replace(",", "")
        for v, d in zip(items[:limit], decimal_counts, strict=False)
    ]
    return f"({', '.join(cells)}{', …' if len(items) > limit else ''})"


def format_count(count: int, noun: str) -> str:
    """Write a count with its noun, in the plural unless `count` is 1."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_sum(terms: Iterable[tuple[str, str]]) -> str:
    """Join (coefficient, name) terms with signs, leaving out those that round to nothing.

    >>> format_sum([("−1.5", "x"), ("0.00", "y"), ("−2", "z"), ("3", "")])
    '−1.5 x − 2 z + 3'
    """
    text = ""
    for value, name in terms:
        if value.strip("0.−"):
            sign = " − " if value.startswith("−") else " + "
            text += f"{sign}{value.lstrip('−')} {name}" if text else f"{value} {name}"
            text = text.rstrip()
    return text or "0"


def format_linear_terms(
    coefficients: Iterable[float], names: Sequence[str], extents: Iterable[float], tolerance: float
) -> list[tuple[str, str]]:
    """Return terms whose rounding moves the sum by under `tolerance` for values up to `extents`."""
    return [
        (format_fixed(value, count_decimals(tolerance / extent) if extent else 3), name)
        for value, name, extent in zip(coefficients, names, extents, strict=True)
    ]


def format_term(name: str) -> str:
    """Bracket a name that would be mistaken for part of the arithmetic around it."""
    return f"[{name}]" if name[:1].isdigit() or set(name) & set("+-−=") else name


def format_series(items: Sequence[str], limit: int = 12, conjunction: str = "and") -> str:
    """Join at most `limit` items as a sentence would.

    >>> format_series(["a"]), format_series(["a", "b", "c"]), format_series(["a", "b", "c"], 2)
    ('a', 'a, b and c', 'a, b and 1 more')
    """
    shown = [*items[:limit], f"{len(items) - limit:,} more"] if len(items) > limit else items
    return f" {conjunction} ".join(filter(None, (", ".join(shown[:-1]), shown[-1])))
