"""Orientations, intervals and the results of a maximum-likelihood fit, as blocks."""

from orthofit.components.blocks import Block, DataTable, Heading, Stats, Text
from orthofit.components.formatting import (
    UNDETERMINED,
    count_decimals,
    format_degrees,
    format_fixed,
    format_interval,
    format_number,
)

from .notes import describe_dependence
from .result import FlatResult, SubsetFit


def format_level(level: float) -> str:
    """Return a confidence level as a percentage."""
    return f"{100 * level:g}%"


def format_angle_name(key: str) -> str:
    """Return the title of one of `SubsetFit.angles`."""
    return key.replace("_", " ").capitalize()


def format_orientation(part: SubsetFit) -> list[tuple[str, str]]:
    """Return the dip or the plunge with its bearing as one row, or nothing without coordinates."""
    if not part.angles:
        return []
    (name, angle), (_, bearing), *_ = part.angles.items()
    suffix = "" if bearing is None else f" toward {round(bearing, 1) % 360:05.1f}°"
    return [(format_angle_name(name), format_degrees(angle, 1) + suffix)]


def format_half_angles(part: SubsetFit) -> str:
    """Return the size of the confidence cone."""
    if part.cone is None or part.cone.half_angles is None:
        return UNDETERMINED
    return " × ".join(format_degrees(a, _count_angle_decimals(part)) for a in part.cone.half_angles)


def describe_cone(result: FlatResult) -> list[Block]:
    """Return the cone's half-angles, and the intervals of the angles of a fit to coordinates."""
    part, cone = result.whole, result.whole.cone
    if cone is None:
        return []
    heading = Heading(f"{format_level(cone.level)} confidence cone")
    if not cone.bounded:
        return [heading, Text(cone.reason or "", "note")]
    rows, decimals = [("Half-angles", format_half_angles(part))], _count_angle_decimals(part)
    for key, limits in zip(
        part.angles, (cone.dip_interval, cone.dip_direction_interval), strict=False
    ):
        text = f"{format_interval(limits, decimals)}°" if limits else "any"
        rows.append((format_angle_name(key), text))
    blocks: list[Block] = [heading, Stats(rows)]
    if part.intervals is None:
        blocks += [Text(sentence, "note") for sentence in describe_dependence(part)]
    suffix = " Approximate, since the SDs are estimated too." if cone.approximate else ""
    return [*blocks, Text(f"Method: {cone.interval_method}.{suffix}", "aside")]


def format_chi_square(part: SubsetFit) -> list[tuple[str, str]]:
    """Return χ² for each degree of freedom as one row, or nothing without errors."""
    if part.chi_square is None or part.chi_square[1] < 1:
        return []
    chi_square, df = part.chi_square
    return [("χ² per degree of freedom", f"{format_number(chi_square / df, 3)} on {df:,}")]


def tabulate_estimates(result: FlatResult) -> list[Block]:
    """Return the coefficients and the scatter of a weighted fit, with their intervals."""
    part, labels = result.whole, result.sample.labels
    if (intervals := part.intervals) is None:
        return []
    fit, entries = intervals.fit, []
    if fit.coefficients is not None:
        names = [*(f"Slope on {label}" for label in labels[:-1]), "Intercept"]
        limits = intervals.coefficient_intervals
        for index, (name, value) in enumerate(zip(names, fit.coefficients, strict=True)):
            entries.append((name, value, None if limits is None else tuple(limits[index])))
    if fit.scatter is not None:
        entries.append(
            (f"Scatter across the {result.noun}", fit.scatter, intervals.scatter_interval)
        )
    if fit.vertical_scatter is not None:
        name = f"Scatter along {labels[-1]}"
        entries.append((name, fit.vertical_scatter, intervals.vertical_scatter_interval))
    notes = [Text(sentence, "note") for sentence in describe_dependence(part)]
    if not entries:
        return list(notes)
    suffix = "" if intervals.correction is None else ", extended by the estimated bias"
    header = ("Quantity", f"Estimate ({format_level(intervals.level)} interval)")
    return [
        Heading("Maximum-likelihood estimates"),
        DataTable("Estimates", header, [_format_estimate(*entry) for entry in entries]),
        *notes,
        Text(f"Method: {intervals.interval_method}{suffix}.", "aside"),
    ]


def _format_estimate(name: str, value: float, limits: tuple[float, float] | None) -> list[str]:
    if limits is None:
        return [name, f"{format_number(value)} ({UNDETERMINED})"]
    decimals = count_decimals(limits[1] - limits[0]) + 1
    return [name, f"{format_fixed(value, decimals)} ({format_interval(limits, decimals)})"]


def _count_angle_decimals(part: SubsetFit) -> int:
    assert part.cone is not None and part.cone.half_angles is not None
    largest, smallest = part.cone.half_angles
    return max(count_decimals(max(smallest, largest / 100)) + 1, 1)
