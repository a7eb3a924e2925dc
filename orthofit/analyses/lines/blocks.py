"""The equations and tables of the lines."""

import math

from orthofit.components.blocks import Block, DataTable, Fold, Heading, Stats, Text
from orthofit.components.formatting import (
    count_decimals,
    format_fixed,
    format_interval,
    format_number,
    format_series,
    format_sum,
    format_term,
)
from orthofit.core.row_blocks import format_rows_used
from orthofit.fitting.lines import LINE_METHODS, Comparison, Line

from .compute import LinesResult

# Each of these lines minimises the sum of squares with its index in `Line.sums`.
MINIMISED_SUMS = {"y_on_x": "Vertical", "x_on_y": "Horizontal", "orthogonal": "Perpendicular"}


def format_level(result: LinesResult) -> str:
    """Return the confidence level as a percentage."""
    return f"{100 * result.settings.level:.6g}%"


def format_p_value(p_value: float | None) -> str:
    """Return a p-value to two significant figures."""
    return "< 0.0001" if p_value is not None and p_value < 1e-4 else format_number(p_value, 2)


def format_slope(line: Line, digits: int = 4) -> str:
    """Return the slope to `digits` significant figures."""
    return "vertical" if line.vertical else format_number(line.slope, digits)


def choose_decimals(comparison: Comparison, line: Line) -> tuple[int, int]:
    """Return the decimals for a slope and an intercept that rebuild the line at the data."""
    x_sd, y_sd = comparison.covariance.diagonal() ** 0.5
    noise = (line.sums[0] / comparison.n) ** 0.5 if line.sums else 0
    step = max(min(noise, y_sd), 1e-4 * y_sd) / 500 or 1e-4
    return count_decimals(step / (abs(line.centre[0]) + 2 * x_sd or 1)), count_decimals(step)


def format_coefficients(comparison: Comparison, line: Line) -> list[str]:
    """Return the slope, its interval, the intercept and its interval."""
    slope_decimals, intercept_decimals = choose_decimals(comparison, line)
    slope, intercept = format_slope(line), "none" if line.vertical else "undetermined"
    if line.slope is not None and line.intercept is not None:
        slope = format_fixed(line.slope, slope_decimals)
        intercept = format_fixed(line.intercept, intercept_decimals)
    return [
        slope,
        format_interval(line.slope_ci, slope_decimals),
        intercept,
        format_interval(line.intercept_ci, intercept_decimals),
    ]


def format_equation(result: LinesResult, line: Line) -> str:
    """Return the line's equation on the fitted scale."""
    x, y = (
        f"log₁₀({name})" if is_log else format_term(name)
        for name, is_log in zip(result.sample.names, result.log_axes, strict=True)
    )
    if line.vertical:
        return f"{x} = {format_number(line.centre[0], 8)}"
    if line.slope is None:
        return "undetermined"
    slope, _, intercept, _ = format_coefficients(result.comparison, line)
    return f"{y} = {format_sum([(intercept, ''), (slope, x)])}"


def format_power_law(result: LinesResult, line: Line) -> str:
    """Return the equation in the file's units if y is on a log axis, and otherwise ""."""
    if not result.log_axes[1] or line.intercept is None:
        return ""
    x, y = map(format_term, result.sample.names)
    slope, _, intercept, _ = format_coefficients(result.comparison, line)
    factor = format_number(10**line.intercept) if abs(line.intercept) < 300 else f"10^{intercept}"
    return f"{y} = {factor} × " + (f"{x}^{slope}" if result.log_axes[0] else f"10^({slope} {x})")


def describe_comparison(result: LinesResult) -> str:
    """Return one sentence on how much the choice of line matters."""
    lines, r = result.comparison.lines, result.comparison.r
    if r is None:
        return "One of the variables never changes, so there is no relation to measure."
    if 1 - abs(r) < 1e-12:
        return "The points lie on one line, so every method finds it."
    digits = max(count_decimals(1 - abs(r)) + 1, 3)  # The two slopes are in the ratio r².
    first, last = (format_slope(lines[key], digits) for key in ("y_on_x", "x_on_y"))
    return (
        f"With r = {format_fixed(r, digits)}, the slope runs from {first} (y on x) to {last} "
        "(x on y). The tighter the cloud, the less the choice matters."
    )


def describe_line(result: LinesResult, line: Line, sentence: str, is_brief: bool) -> list[Block]:
    """Return one line's equation and statistics. If `is_brief`, its intervals are omitted."""
    stats = [("Slope", format_slope(line))]
    if not is_brief:
        stats.append((f"{format_level(result)} interval", format_interval(line.slope_ci)))
        stats += list_diagnostics(line)
    omitted_count = 0 if line.row_mask is None else int((~line.row_mask).sum())
    stats.append(("Points used", format_rows_used(result.sample, omitted_count)))
    title = LINE_METHODS[line.method].title
    equations = filter(None, (format_power_law(result, line), format_equation(result, line)))
    notes = [line.note, line.caution if list_diagnostics(line) else ""]
    return [
        Heading(title if title.endswith("axis") else f"{title} line"),
        *(Text(text, "aside" if i else "equation") for i, text in enumerate(equations)),
        Text(sentence),
        *(
            Text(note, "note")
            for note in notes
            if note and not (is_brief and line.direction is not None)
        ),
        Stats(stats),
    ]


def list_diagnostics(line: Line) -> list[tuple[str, str]]:
    """Return the goodness-of-fit statistics that the line's method gives."""
    rows = []
    if line.mswd is not None:
        rows += [
            ("SE of the slope", format_number(line.slope_se, 3)),
            ("SE of the intercept", format_number(line.intercept_se, 3)),
            ("MSWD", format_number(line.mswd)),
            ("p-value of the MSWD", format_p_value(line.p_value)),
        ]
    if line.cusum_p_value is not None:
        rows.append(("p-value of linearity (cusum)", format_p_value(line.cusum_p_value)))
    return rows


def tabulate_sums(result: LinesResult) -> list[Block]:
    """Return each line against each sum of squares, with the least of each marked."""
    if result.inputs.censoring:  # the lines have different rows, so their sums do not compare
        return []
    lines = result.comparison.lines
    rows = [
        [LINE_METHODS[key].short_title, *map(format_number, line.sums or (None, None, None))]
        for key, line in lines.items()
    ]
    minima = [(list(lines).index(k), i) for i, k in enumerate(MINIMISED_SUMS, 1) if lines[k].sums]
    return [
        Heading("Sums of squared distances"),
        DataTable("Sums of squares", ["Line", *MINIMISED_SUMS.values()], rows, marked=minima),
        Text("The first three lines each win the contest that they were made for.", "aside"),
    ]


def tabulate_estimates(result: LinesResult) -> list[Block]:
    """Return every line's coefficients and intervals, with its notes."""
    comparison, interval = result.comparison, f"{format_level(result)} interval"
    header = ["Line", "Slope", interval, "Intercept", interval]
    rows, notes = [], []
    for key, line in comparison.lines.items():
        rows.append([LINE_METHODS[key].short_title, *format_coefficients(comparison, line)])
        if line.row_mask is not None:
            rows[-1].append(f"{line.row_mask.sum():,}")
        diagnostics = "; ".join(" ".join(pair) for pair in list_diagnostics(line))
        texts = filter(None, (line.note, line.caution, diagnostics and f"{diagnostics}."))
        notes += [Text(f"{LINE_METHODS[key].short_title}: {text}", "aside") for text in texts]
    if result.inputs.censoring:
        header.append("Points")
    if methods := describe_interval_methods(comparison):
        notes.append(Text(f"Intervals: {methods}.", "aside"))
    x, y = (f"log₁₀ {a}" if is_log else a for a, is_log in zip("xy", result.log_axes, strict=True))
    return [
        Heading(f"Every line, as {y} = intercept + slope × {x}"),
        DataTable(
            "Lines", header, rows, colours=[LINE_METHODS[k].colour for k in comparison.lines]
        ),
        *notes,
    ]


def describe_interval_methods(comparison: Comparison) -> str:
    """Return each interval method, with the lines that use it."""
    titles: dict[str, list[str]] = {}
    for key, line in comparison.lines.items():
        if line.slope_ci and math.isfinite(line.slope_ci[0]):
            titles.setdefault(line.interval_method, []).append(LINE_METHODS[key].short_title)
    return "; ".join(f"{method} ({format_series(names)})" for method, names in titles.items())


def build_advice() -> Fold:
    """Return the advice on every method."""
    texts = [Text(f"{method.title}. {method.advice}") for method in LINE_METHODS.values()]
    return Fold("advice", "Which line suits which situation?", lambda: texts)
