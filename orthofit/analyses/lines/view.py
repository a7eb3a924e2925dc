"""The page: the picture of the lines, its buttons and its notes."""

import math
from functools import partial

from orthofit.analyses.game.blocks import build_play_button, build_trial_key, describe_score
from orthofit.analyses.game.compute import score_attempt
from orthofit.components.blocks import (
    Action,
    Block,
    Buttons,
    Chart,
    Figure,
    Group,
    Heading,
    Legend,
    LegendKey,
    Text,
    View,
    build_card,
)
from orthofit.components.formatting import format_count, format_fixed, format_number
from orthofit.core.point_layers import describe_thinning, draw_segments
from orthofit.core.scene_blocks import describe_stretch
from orthofit.fitting.flat import fit_line
from orthofit.fitting.lines import LINE_METHODS, Line

from .blocks import (
    MINIMISED_SUMS,
    describe_comparison,
    format_equation,
    format_slope,
    tabulate_sums,
)
from .compute import LinesResult, compute_lines
from .difference_figure import build_difference_figure
from .duplicates import find_duplicate_columns
from .figures import LinePlot
from .settings import LinesSettings
from .sketch import build_sketch_buttons, describe_sketch
from .summary import build_summary, build_tables, get_focused_line

LEGEND_SHAPES = {"solid": "line", "dot": "line dotted"}


def build_view(result: LinesResult, settings: LinesSettings) -> View:
    """Return the picture and the summary."""
    is_sketch = settings.data == "sketch" and not (settings.swap or settings.panels or settings.log)
    focus = get_focused_line(result, settings)
    plot = LinePlot(result, settings.equal, is_sketch, focus)
    summary = build_summary(result, settings)
    # A lesson has no use for intervals, and a sketch must not change size during a drag.
    tables = [] if settings.page == "lessons" or is_sketch else build_tables(result, settings)
    if settings.play:
        picture, score = _build_game(plot, settings)
        summary, tables = (score + summary, tables) if settings.reveal else (score, [])
    elif settings.panels:
        picture = _build_panels(plot)
        if settings.page == "lessons" and settings.guess:
            tables = tabulate_sums(result)
    else:
        picture = _build_overlay(plot, settings, focus)
        summary = _describe_sweep(result, settings) + summary
    stage = [
        Group("tools", _build_tools(result, settings)),
        Group("notes", _build_notes(plot, settings)),
        *picture,
        *([Group("tray", tables)] if tables else []),
    ]
    return View(stage, summary, lambda: _collect_facts(result))


def _build_tools(result: LinesResult, settings: LinesSettings) -> list[Block]:
    swap = {"swap": not settings.swap, "log": {"x": "y", "y": "x"}.get(settings.log, settings.log)}
    swap_button = Action("Swap axes", swap, pressed=settings.swap)
    is_exploring = settings.panels or settings.play or settings.data == "sketch"
    if settings.effective_purpose != "compare" and not is_exploring:
        return [Buttons([swap_button])]
    panels = {"panels": not settings.panels, "play": False}
    return [
        Buttons([Action("Three panels", panels, pressed=settings.panels), swap_button]),
        Buttons([*build_sketch_buttons(result, settings), build_play_button(settings)]),
    ]


def _build_notes(plot: LinePlot, settings: LinesSettings) -> list[Block]:
    result, columns = plot.result, plot.result.inputs.columns
    notes: list[Block] = []
    if settings.effective_purpose == "compare":
        notes += describe_stretch(plot.frame.stretched, settings.equal, False)
    notes += describe_thinning(result.sample, plot.drawn)
    notes += describe_sketch(result, settings, plot.is_sketch)
    if result.sample.selection_notes and settings.page != "report":
        style = "note" if result.inputs.censoring else "aside"
        notes.append(Text(" ".join(result.sample.selection_notes), style))
    if not columns.has_errors and any(source.is_known for source in columns.errors):
        text = "Give an error SD for both x and y to add a Deming or York line."
        notes.append(Text(text, "note"))
    offers_duplicates = settings.has_agreement and not columns.has_duplicates
    if offers_duplicates and (readings := find_duplicate_columns(result.sample.table)):
        change = dict(zip(("x", "x2", "y", "y2"), readings, strict=True))
        notes.append(
            Text("The file has duplicate readings.", "aside", [Action("Use them", change)])
        )
    if _has_mirrored_lines(settings) and not (settings.play or settings.panels):
        x, y = result.sample.names
        text = (
            f"Now {x} runs across and {y} runs up. Each pale stripe is a line from before the "
            "swap, mirrored. The orthogonal line stays on its stripe; y on x and x on y have "
            "changed places."
        )
        notes.append(Text(text, "aside"))
    return notes


def _has_mirrored_lines(settings: LinesSettings) -> bool:
    """Return whether the lines from before a swap are drawn."""
    return settings.swap and settings.effective_purpose == "compare" and not settings.log


def _build_overlay(plot: LinePlot, settings: LinesSettings, focus: Line) -> list[Block]:
    """Return the lines on one plot, with the segments and the band of the one in focus."""
    result, lines = plot.result, plot.result.comparison.lines
    shows_all = settings.effective_purpose == "compare" and not (settings.only or result.groups)
    methods = [
        method
        for method in map(LINE_METHODS.__getitem__, lines)
        if settings.flat and (method.key == focus.method or (shows_all and method.is_overlaid))
    ]
    keys = [
        LegendKey(
            "line dashed" if result.groups else LEGEND_SHAPES.get(method.dash, "line dashed"),
            "muted" if result.groups else method.colour,
            f"{'All rows' if result.groups else method.short_title}: "
            f"{format_slope(lines[method.key], 3)}",
        )
        for method in methods
    ]
    swept = None if settings.sweep is None else result.sweep_error_ratio(settings.sweep)[1]
    if swept:
        keys.append(LegendKey("line", "player", f"Swept: {format_slope(swept, 3)}"))
    has_identity = settings.has_agreement and result.log_axes[0] == result.log_axes[1]
    if has_identity:
        keys.append(LegendKey("line dotted", "muted", "y = x"))
    keys += [layer.key for layer in plot.layers if result.groups or layer.key.colour != "ink"]

    def build_figure() -> Figure:
        traces = plot.draw_identity() if has_identity else []
        if _has_mirrored_lines(settings):
            unswapped = compute_lines(result.sample.table, settings.with_updates(swap=False))
            for method in methods:
                traces += plot.draw_mirrored(unswapped.comparison.lines[method.key])
        traces += plot.draw_error_bars()
        if result.groups and settings.flat:
            for trace in plot.draw_line(focus, "muted", 1.5):
                traces.append(trace | {"line": trace["line"] | {"dash": "dash"}})
            traces += plot.draw_groups(focus.method, settings.band)
        elif settings.flat:
            if settings.band and not swept:
                traces = plot.draw_band(focus) + traces
            if settings.segments:
                traces += plot.draw_residuals(swept or focus, "player" if swept else "")
            for line in (lines[method.key] for method in methods):
                traces += plot.draw_line(line, width=3.5 if line is focus and not swept else 2)
        return plot.build_figure(traces + (plot.draw_line(swept, "player", 3.5) if swept else []))

    count = format_count(result.comparison.n, "point")
    description = f"{count} with their lines. {describe_comparison(result)}"
    if not result.agreement or plot.is_sketch:
        return [Chart("lines", description, build_figure, "fill"), Legend(keys)]
    low, high = (format_number(limit, 3) for limit in result.agreement.limits)
    differences = f"The differences of {count}, with limits of agreement from {low} to {high}."
    cards = [
        build_card("Regression", Chart("lines", description, build_figure)),
        build_card(
            "Bland-Altman",
            Chart("differences", differences, partial(build_difference_figure, plot)),
        ),
    ]
    return [Group("panels", cards), Legend(keys)]


def _describe_sweep(result: LinesResult, settings: LinesSettings) -> list[Block]:
    if settings.sweep is None:
        return []
    ratio, line = result.sweep_error_ratio(settings.sweep)
    limits = {math.inf: "x is exact", 0.0: "y is exact"}
    assumption = limits.get(ratio) or f"y's error SD is {format_number(ratio, 3)} times x's"
    return [
        Heading("Swept line"),
        Text(format_equation(result, line), "equation"),
        Text(f"The best line if {assumption}."),
    ]


def _build_panels(plot: LinePlot) -> list[Block]:
    def build_figure(line: Line) -> Figure:
        traces = plot.draw_residuals(line) + plot.draw_line(line, LINE_METHODS[line.method].colour)
        return plot.build_figure(traces, small=True)

    cards = []
    for index, (key, direction) in enumerate(MINIMISED_SUMS.items()):
        line = plot.result.comparison.lines[key]
        text = f"{direction} squares: {format_number(line.sums[index] if line.sums else None)}"
        chart = Chart(f"panel-{key}", text, partial(build_figure, line))
        cards.append(build_card(LINE_METHODS[key].title, chart, Text(text, "aside")))
    return [Group("panels three", cards)]


def _build_game(plot: LinePlot, settings: LinesSettings) -> tuple[list[Block], list[Block]]:
    result = plot.result
    attempt = score_attempt(
        fit_line(result.sample.used_points, names=result.sample.names), settings
    )
    flat = attempt.flat

    def build_figure() -> Figure:
        traces = [draw_segments(plot.points, flat.project(plot.points), "player")]
        if settings.reveal:
            traces += plot.draw_line(result.comparison.lines["orthogonal"], width=3.5)
        traces.append(plot.frame.draw_line(flat.point, flat.basis[0], "player", 3.5))
        return plot.build_figure(traces)

    keys = [build_trial_key(attempt, "line")]
    if settings.reveal:
        keys.append(LegendKey("line", "orthogonal", "the best line"))
    description = f"Your line, whose squared distances sum to {format_number(attempt.sse)}."
    picture = [Chart("lines", description, build_figure, "fill"), Legend(keys)]
    return picture, describe_score(attempt, "line", settings)


def _collect_facts(result: LinesResult) -> dict[str, str]:
    comparison = result.comparison
    facts = {key: format_slope(line, 3) for key, line in comparison.lines.items()}
    for index, key in enumerate(MINIMISED_SUMS):
        sums = comparison.lines[key].sums
        facts[f"{key}_sum"] = format_number(sums[index] if sums else None)
    if (r := comparison.r) is not None:
        facts |= {"r": format_fixed(r, 3), "r2": format_fixed(r * r, 3)}
    return facts | dict(zip("xy", result.sample.names, strict=True)) | {"n": f"{comparison.n:,}"}
