"""Which method is right: each one's slopes over many samples from a known line."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Annotated

import numpy as np
from pydantic import Field

from orthofit.components.blocks import (
    Action,
    Block,
    Buttons,
    Chart,
    DataTable,
    Figure,
    Group,
    Heading,
    Legend,
    LegendKey,
    Text,
    View,
    build_card,
)
from orthofit.components.controls import EXPERIMENT, define_slider
from orthofit.components.figures.base import (
    build_axis,
    build_figure,
    draw_bars,
    draw_markers,
    draw_reference_line,
    get_colour,
)
from orthofit.components.figures.frame_2d import Frame2D
from orthofit.components.formatting import format_count, format_fixed
from orthofit.core.analysis import Analysis, Progress
from orthofit.core.analysis_settings import AnalysisSettings, Reveal
from orthofit.core.fields import Setting
from orthofit.core.sheet import Sheet, create_sheet
from orthofit.data.table import Table
from orthofit.fitting.arrays import Vector
from orthofit.fitting.lines import LINE_METHODS
from orthofit.fitting.simulation import SlopeSamples, slope_samples

ROW_COUNT = 60
BIN_COUNT = 70
SLOPE_TOLERANCE = 0.05


def _define_setting(label: str, step: float) -> Setting:
    return Setting(define_slider(label, EXPERIMENT, step))


class SlopesSettings(AnalysisSettings):
    """The true line, and the noise added to it."""

    slope: Annotated[float, Field(ge=-3, le=3), _define_setting("True slope", 0.1)] = 1.0
    noise_x: Annotated[float, Field(ge=0, le=2), _define_setting("Noise SD in x", 0.05)] = 0.5
    noise_y: Annotated[float, Field(ge=0, le=2), _define_setting("Noise SD in y", 0.05)] = 0.5
    samples: Annotated[int, Field(ge=1, le=2_000), _define_setting("Samples", 1)] = 500
    reveal: Reveal = False


@dataclass(frozen=True)
class SlopesResult:
    """Each method's slope in every simulated sample."""

    simulation: SlopeSamples
    sample: None = None

    @cached_property
    def finite_slopes(self) -> dict[str, Vector]:
        """The determined slopes of each method that has any."""
        slopes = self.simulation.slopes.items()
        return {name: each[np.isfinite(each)] for name, each in slopes if np.isfinite(each).any()}

    @cached_property
    def medians(self) -> dict[str, float]:
        """The median of each of `finite_slopes`."""
        return {name: float(np.median(values)) for name, values in self.finite_slopes.items()}


def simulate_slopes(table: Table, settings: SlopesSettings, progress: Progress) -> SlopesResult:
    """Fit every method to each simulated sample. `table` is not used."""
    simulation = slope_samples(
        slope=settings.slope,
        sx=settings.noise_x,
        sy=settings.noise_y,
        n=ROW_COUNT,
        samples=settings.samples,
        seed=settings.seed,
    )
    return SlopesResult(simulation)


def build_view(result: SlopesResult, settings: SlopesSettings) -> View:
    """Return one sample and, once revealed, the distribution of each method's slope."""
    medians = result.medians

    def draw_first_sample() -> Figure:
        sds = np.hypot([1, settings.slope], [settings.noise_x, settings.noise_y])
        limits = np.maximum(2.6 * sds, np.abs(result.simulation.first).max(axis=0))
        frame = Frame2D.from_bounds(-limits, limits, equal=True)
        truth = frame.draw_line(np.zeros(2), np.array([1, settings.slope]), "ink", 2, dash="dash")
        markers = draw_markers(result.simulation.first, "point", 8)
        return frame.build_figure([truth, markers], ["x as measured", "y as measured"])

    facts = {name: format_fixed(median, 2) for name, median in medians.items()} | {
        "slope": format_fixed(settings.slope, 2),
        "noise_x": f"{settings.noise_x:g}",
        "noise_y": f"{settings.noise_y:g}",
        "samples": f"{settings.samples:,}",
        "n": str(ROW_COUNT),
    }
    description = f"{ROW_COUNT} points around the true line."
    cards = [build_card("One sample", Chart("one-sample", description, draw_first_sample, "large"))]
    summary: list[Block] = []
    if settings.reveal:
        listing = ", ".join(f"{LINE_METHODS[name].short_title} {facts[name]}" for name in medians)
        draw = partial(_draw_histograms, result.finite_slopes, settings.slope)
        chart = Chart("histograms", f"Median slopes: {listing}", draw, "large")
        cards.append(build_card(f"Slopes from {format_count(settings.samples, 'sample')}", chart))
        rows = [
            (LINE_METHODS[name].short_title, facts[name], format_fixed(median - settings.slope, 2))
            for name, median in medians.items()
        ]
        summary = [
            Heading(f"The true slope is {facts['slope']}"),
            DataTable("Median slopes", ("Method", "Median slope", "Off by"), rows),
            Text("Simulated. Deming is told the true ratio of the two noises.", "aside"),
        ]
    stage = [
        Group("tools", [Buttons([Action("Draw again", {"resample": True})])]),
        Group("panels", cards),
        Legend([LegendKey("line dashed", "ink", "the truth")]),
    ]
    return View(stage, summary, lambda: facts)


def _classify_bias(result: SlopesResult, settings: SlopesSettings, method: str) -> int:
    """Return -1, 0 or 1 as the median slope is flatter than, near or steeper than the truth."""
    excess = abs(result.medians.get(method, np.inf)) - abs(settings.slope)
    return 0 if abs(excess) <= SLOPE_TOLERANCE else int(np.sign(excess))


def _expect_biases(**expected: int) -> Callable[[SlopesResult, SlopesSettings], bool]:
    return lambda result, settings: all(
        _classify_bias(result, settings, method) == bias for method, bias in expected.items()
    )


CONDITIONS = {
    "is_orthogonal_right": _expect_biases(y_on_x=-1, orthogonal=0),
    "is_y_on_x_right": _expect_biases(y_on_x=0, orthogonal=1),
    "is_deming_right": _expect_biases(deming=0),
    "is_sma_too_steep": _expect_biases(sma=1),
}


def _draw_histograms(slopes: dict[str, Vector], truth: float) -> Figure:
    """Return one histogram above another, on a common scale of slope."""
    percentiles = np.array([np.percentile(values, [2, 98]) for values in slopes.values()])
    low = max(min(percentiles.min(), truth), truth - 4) - 0.1
    high = min(max(percentiles.max(), truth), truth + 4) + 0.1
    edges = np.linspace(low, high, BIN_COUNT + 1)
    traces, annotations = [], []
    for level, (name, values) in enumerate(reversed(slopes.items())):
        counts = np.histogram(values, edges)[0]
        if (clipped := 1 - counts.sum() / len(values)) > 0.05:
            position = {"xref": "paper", "x": 1, "y": level + 0.92, "showarrow": False}
            annotations.append(position | {"text": f"{clipped:.0%} are off the scale"})
        heights = 0.85 * counts / max(counts.max(), 1)
        traces.append(
            draw_bars((edges[1:] + edges[:-1]) / 2, heights, name, base=level, hoverinfo="skip")
        )
    ticks = {
        "tickvals": list(range(len(slopes))),
        "ticktext": [LINE_METHODS[name].short_title for name in reversed(slopes)],
        "tickfont": {"color": get_colour("ink")},
    }
    return build_figure(
        traces,
        xaxis=build_axis("Fitted slope", showgrid=False),
        yaxis=build_axis(range=[0, len(slopes)]) | ticks,
        shapes=[draw_reference_line(truth, "x", "ink")],
        annotations=annotations,
        barmode="overlay",
        bargap=0,
    )


def build_sheets(result: SlopesResult) -> list[Sheet]:
    """Return each method's slope in each sample."""
    slopes = {f"{name}_slope": values for name, values in result.simulation.slopes.items()}
    numbers = np.arange(1, len(slopes["y_on_x_slope"]) + 1)
    return [create_sheet("Slopes", {"sample": numbers, **slopes})]


def describe_methods(result: SlopesResult, settings: SlopesSettings) -> Iterator[str]:
    """Yield the sentences of the methods paragraph."""
    yield (
        f"{settings.samples:,} samples of {ROW_COUNT} points were simulated (seed {settings.seed}) "
        f"from a line through the origin with slope {settings.slope:g}, with independent normal "
        f"errors of SD {settings.noise_x:g} in x and {settings.noise_y:g} in y. Each method was "
        "fitted to each sample; Deming regression was given the true ratio of the errors."
    )


ANALYSIS = Analysis(
    title="Slopes from repeated samples",
    report_title="Slopes from repeated samples",
    settings_model=SlopesSettings,
    compute=simulate_slopes,
    build_view=build_view,
    describe_methods=describe_methods,
    build_sheets=build_sheets,
    uses_table=False,
)
