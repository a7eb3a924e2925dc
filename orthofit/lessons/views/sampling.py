"""How sure is the fit: each member of a class fits their own sample from one hidden line."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from orthofit.classroom.limits import MAX_STUDENTS
from orthofit.components.blocks import (
    Action,
    Block,
    Buttons,
    Chart,
    Group,
    Heading,
    Legend,
    LegendKey,
    Stats,
    Text,
    View,
    build_card,
)
from orthofit.components.controls import EXPERIMENT, define_choice, define_slider
from orthofit.components.formatting import format_count, format_fixed, format_interval
from orthofit.core.analysis import Analysis, Progress
from orthofit.core.analysis_settings import AnalysisSettings, Reveal
from orthofit.core.fields import DisplaySetting, Setting
from orthofit.core.sheet import Sheet, create_sheet
from orthofit.core.source_settings import Seed
from orthofit.data.table import Table

from .sampling_figures import draw_fitted_lines, draw_intervals
from .sampling_model import MAX_SAMPLE_SIZE, MIN_SAMPLE_SIZE, Experiment, SamplingResult

SIMULATED_CLASS_SIZE = 40
METHOD_LABELS = {"orthogonal": "Orthogonal", "y_on_x": "y on x"}
# The settings that a live class fills in for each of its members.
CLASS_FIELDS = ("class_seed", "drawn_count", "own_sample")

SampleNumber = Annotated[int, Field(ge=0, le=MAX_STUDENTS)]


class SamplingSettings(AnalysisSettings):
    """The design of each sample, and whose samples are shown."""

    sample_size: Annotated[
        int,
        Field(ge=MIN_SAMPLE_SIZE, le=MAX_SAMPLE_SIZE),
        Setting(define_slider("Sample size", EXPERIMENT, 5)),
    ] = 20
    sample_noise: Annotated[
        float, Field(ge=0.1, le=1), Setting(define_slider("Noise SD", EXPERIMENT, 0.05))
    ] = 0.5
    sample_method: Annotated[
        Literal["orthogonal", "y_on_x"], Setting(define_choice("Line", EXPERIMENT, METHOD_LABELS))
    ] = "orthogonal"
    show_intervals: Annotated[bool, DisplaySetting()] = False
    reveal: Reveal = False
    class_seed: Annotated[Seed, Setting()] = 0
    # Samples 1 to `drawn_count` are shown. None means a simulated class, and 1 is the viewer's.
    drawn_count: Annotated[SampleNumber | None, Setting()] = None
    own_sample: Annotated[SampleNumber, Setting()] = 0


def simulate_class(table: Table, settings: SamplingSettings, progress: Progress) -> SamplingResult:
    """Fit the samples on screen. `table` is not used."""
    experiment = Experiment(
        (settings.class_seed, settings.seed),
        settings.sample_size,
        settings.sample_noise,
        settings.sample_method,
    )
    count, own_number = settings.drawn_count, settings.own_sample
    if count is None:
        count, own_number = SIMULATED_CLASS_SIZE, 1
    numbers = sorted({*range(1, count + 1), own_number} - {0})
    return SamplingResult(experiment, numbers, own_number)


def build_view(result: SamplingResult, settings: SamplingSettings) -> View:
    """Return the fitted lines, their intervals if shown, and the truth once revealed."""
    count, is_revealed = len(result.numbers), settings.reveal
    title = f"Lines from {format_count(count, 'sample')}"
    chart = Chart("sample-lines", title, partial(draw_fitted_lines, result, is_revealed), "large")
    cards = [build_card(title, chart)]
    facts = _collect_facts(result)
    if settings.show_intervals:
        description = format_count(count, "interval")
        if is_revealed:
            description += f", of which {facts['caught']} hold the true slope"
        draw = partial(draw_intervals, result, is_revealed)
        chart = Chart("sample-intervals", description, draw, "large")
        cards.append(build_card("95% intervals", chart))
    keys = [LegendKey("line", "player", "yours")] if result.own_number else []
    if is_revealed:
        keys += [
            LegendKey("line dashed", "ink", "the truth"),
            LegendKey("circle", "above", f"caught it: {facts['caught']}"),
            LegendKey("diamond", "below", f"missed it: {facts['missed']}"),
        ]
    elif count > bool(result.own_number):
        keys.append(LegendKey("line", "mesh", "one line for each sample"))
    tools = Group("tools", [Buttons([Action("New truth, new samples", {"resample": True})])])
    stage = [tools, Group("panels", cards), Legend(keys)]
    return View(stage, _build_summary(result, settings, facts), lambda: facts)


def _build_summary(
    result: SamplingResult, settings: SamplingSettings, facts: dict[str, str]
) -> list[Block]:
    rows = [("Your slope", facts["own_slope"])] if result.own_number else []
    if result.own_number and settings.show_intervals:
        rows.append(("Your interval", facts["own_interval"]))
    if settings.reveal:
        rows.append(("True slope", facts["slope"]))
        rows.append(("Intervals that caught it", f"{facts['caught']} of {facts['count']}"))
    blocks: list[Block] = [Heading("Slopes"), Stats(rows)] if rows else []
    if settings.drawn_count is None:
        blocks.append(Text(f"You and {SIMULATED_CLASS_SIZE - 1} simulated classmates.", "aside"))
    return blocks


def _collect_facts(result: SamplingResult) -> dict[str, str]:
    experiment, caught_count = result.experiment, int(result.caught_mask.sum())
    facts = {
        "n": str(experiment.size),
        "noise": f"{experiment.noise:g}",
        "slope": format_fixed(experiment.true_slope, 2),
        "count": str(len(result.numbers)),
        "caught": str(caught_count),
        "missed": str(len(result.numbers) - caught_count),
    }
    if result.numbers:
        facts["median"] = format_fixed(float(np.median(result.slopes)), 2)
        facts["width"] = _format_width(result.median_width)
    if result.own_number:
        fit = experiment.fit_sample(result.own_number)
        facts["own_slope"] = format_fixed(fit.slope, 2)
        facts["own_interval"] = format_interval((fit.low, fit.high), 2)
    return facts


def _format_width(width: float) -> str:
    return format_fixed(width, 2) if np.isfinite(width) else "infinitely"


def _has_halved_width(result: SamplingResult, settings: SamplingSettings) -> bool:
    """The intervals are about half as wide as those from the first quarter of each sample."""
    quarter = result.with_size(max(settings.sample_size // 4, MIN_SAMPLE_SIZE))
    return bool(result.numbers) and 0.35 <= result.median_width / quarter.median_width <= 0.65


CONDITIONS: dict[str, Callable[[SamplingResult, SamplingSettings], Any]] = {
    "has_samples": lambda result, settings: result.numbers,
    "has_own_sample": lambda result, settings: result.own_number,
    "has_misses": lambda result, settings: not result.caught_mask.all(),
    "has_halved_width": _has_halved_width,
    "has_mostly_misses": lambda result, settings: (
        2 * result.caught_mask.sum() < len(result.numbers)
        and np.median(result.slopes) < result.experiment.true_slope
    ),
}


def build_sheets(result: SamplingResult) -> list[Sheet]:
    """Return each sample's slope and interval."""
    low, high = result.intervals.T
    columns = {"sample": np.array(result.numbers), "slope": result.slopes, "low": low, "high": high}
    return [create_sheet("Slopes", columns)]


def describe_methods(result: SamplingResult, settings: SamplingSettings) -> Iterator[str]:
    """Yield the sentences of the methods paragraph."""
    experiment = result.experiment
    yield (
        f"{format_count(len(result.numbers), 'sample')} of {experiment.size} points were simulated "
        f"from a line through the origin with slope {experiment.true_slope:g}, with standard "
        f"normal true x and independent normal errors of SD {experiment.noise:g} in x and y. The "
        f"{METHOD_LABELS[experiment.method].lower()} line and the 95% interval of its slope were "
        "computed for each sample."
    )


ANALYSIS = Analysis(
    title="Intervals from repeated samples",
    report_title="Intervals from repeated samples",
    settings_model=SamplingSettings,
    compute=simulate_class,
    build_view=build_view,
    describe_methods=describe_methods,
    build_sheets=build_sheets,
    uses_table=False,
)
