"""The sentences and tables of a method comparison."""

import math

from orthofit.components.blocks import Block, DataTable, Heading, Text
from orthofit.components.formatting import (
    count_decimals,
    format_fixed,
    format_interval,
    format_number,
)
from orthofit.fitting.lines import LINE_METHODS, Bias, Line

from .blocks import describe_comparison, format_level
from .compute import LinesResult

ROUNDING = 1e-9  # a limit this close to 0 or 1, relative to the data, includes it


def detect_bias(result: LinesResult, line: Line) -> tuple[bool, bool] | None:
    """Return whether the intervals show a constant and a proportional bias, if they can."""
    if any(result.log_axes) or not line.slope_ci or not line.intercept_ci:
        return None
    if not all(map(math.isfinite, (*line.slope_ci, *line.intercept_ci))):
        return None
    tolerance = ROUNDING * float(abs(result.comparison.mean).max())
    return (
        not line.intercept_ci[0] - tolerance <= 0 <= line.intercept_ci[1] + tolerance,
        not line.slope_ci[0] - ROUNDING <= 1 <= line.slope_ci[1] + ROUNDING,
    )


def describe_bias(result: LinesResult, line: Line) -> str:
    """Return one sentence on whether a constant or a proportional bias is shown."""
    biases = detect_bias(result, line)
    if biases is None:
        reason = "On log axes" if any(result.log_axes) else "Without bounded intervals"
        return (
            f"{reason}, no constant or proportional bias is tested. {describe_comparison(result)}"
        )
    verdict = {
        (False, False): "No constant or proportional bias is shown",
        (True, False): "A constant bias is shown, but no proportional one",
        (False, True): "A proportional bias is shown, but no constant one",
        (True, True): "Both a constant and a proportional bias are shown",
    }[biases]
    intercept, slope = ("excludes" if is_biased else "includes" for is_biased in biases)
    return (
        f"{verdict}: the intercept's {format_level(result)} interval {intercept} 0, "
        f"and the slope's {slope} 1."
    )


def tabulate_agreement(result: LinesResult) -> list[Block]:
    """Return the mean difference and the limits of agreement, with their intervals."""
    agreement = result.agreement
    if agreement is None:
        note = Text("Limits of agreement need at least 3 pairs.", "note")
        return [note] if result.settings.has_agreement else []
    decimals = count_decimals(agreement.sd) + 2
    rows = [
        [title, format_fixed(value, decimals), format_interval(interval, decimals)]
        for title, value, interval in (
            ("Upper limit", agreement.limits[1], agreement.upper_limit_ci),
            ("Mean", agreement.mean_difference, agreement.mean_ci),
            ("Lower limit", agreement.limits[0], agreement.lower_limit_ci),
        )
    ]
    header = ["y − x", "%" if agreement.is_percent else "Value", f"{format_level(result)} interval"]
    source = " between first readings" if result.inputs.columns.has_duplicates else ""
    unit = "%" if agreement.is_percent else ""
    return [
        Heading("Limits of agreement"),
        DataTable("Limits of agreement", header, rows),
        Text(
            f"The limits are the mean ± 1.96 SD of {agreement.n:,} differences{source}, "
            f"with SD = {format_number(agreement.sd, 3)}{unit}.",
            "aside",
        ),
    ]


def tabulate_biases(result: LinesResult, lines: list[Line]) -> list[Block]:
    """Return the bias of each of `lines` at each decision level."""
    rows = [
        [LINE_METHODS[line.method].short_title, *_format_bias(bias)]
        for line in lines
        for bias in result.compute_biases(line)
    ]
    interval = f"{format_level(result)} interval"
    header = ["Line", "At x", "Bias", interval, "Bias, %", interval]
    return (
        [Heading("Bias of y at decision levels"), DataTable("Bias", header, rows)] if rows else []
    )


def _format_bias(bias: Bias) -> list[str]:
    cells = [f"{bias.at:.15g}".replace("-", "−")]
    for value, interval in ((bias.bias, bias.bias_ci), (bias.percent, bias.percent_ci)):
        decimals = count_decimals(interval[1] - interval[0]) + 2 if interval else 3
        text = "none" if value is None else format_fixed(value, decimals)
        cells += [text, format_interval(interval, decimals)]
    return cells
