"""Units matter: the orthogonal line fitted in another unit of x, and drawn back in the first."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from pydantic import Field

from orthofit.analyses import lines
from orthofit.analyses.lines.blocks import format_slope
from orthofit.analyses.lines.compute import LinesResult, compute_lines
from orthofit.analyses.lines.controls import configure_pair_menus
from orthofit.analyses.lines.figures import LinePlot
from orthofit.analyses.lines.settings import LinesSettings, PairSettings
from orthofit.components.blocks import (
    Chart,
    DataTable,
    Figure,
    Group,
    Heading,
    Legend,
    LegendKey,
    Stats,
    Text,
    View,
    build_card,
)
from orthofit.components.controls import EXPERIMENT, define_slider
from orthofit.components.figures.base import draw_markers
from orthofit.components.figures.frame_2d import Frame2D
from orthofit.components.formatting import format_number, format_percent
from orthofit.core.analysis import Analysis, Controls
from orthofit.core.analysis_settings import Scale
from orthofit.core.fields import DisplaySetting
from orthofit.core.point_layers import draw_segments, get_marker_size
from orthofit.data.table import Table


class UnitsSettings(PairSettings):
    """The change of units: a power of ten for x, or standardisation."""

    unit: Annotated[
        float,
        Field(ge=-3, le=3),
        DisplaySetting(define_slider("Change the unit of x", EXPERIMENT, 0.05, has_box=False)),
    ] = 0.0
    scale: Scale = False


def _get_unit_factor(settings: UnitsSettings) -> float:
    return float(f"{10**settings.unit:.2g}")


def configure_controls(table: Table | None, settings: UnitsSettings) -> Controls:
    """Return the column menus, and the factor under the slider."""
    hint = {"hint": f"x is multiplied by {_get_unit_factor(settings):g}"}
    return {"unit": hint} | configure_pair_menus(table, settings)


def build_view(result: LinesResult, settings: UnitsSettings) -> View:
    """Return the fit in the new units, beside the same line in the original ones."""
    comparison, plot, factor = result.comparison, LinePlot(result), _get_unit_factor(settings)
    x, y = result.sample.names
    sds = np.sqrt(comparison.covariance.diagonal())
    if settings.scale:
        line, multipliers = comparison.lines["sma"], 1 / np.where(sds > 0, sds, 1)
        titles = [f"{x} (SDs)", f"{y} (SDs)"]
    else:
        # The orthogonal line of (k x, y) is the Deming line of (x, y) whose error ratio is k.
        line, multipliers = comparison.swept(factor), np.array([factor, 1])
        titles = [f"{x} × {factor:g}", y]

    def draw_rescaled() -> Figure:
        points = plot.points * multipliers
        frame = Frame2D.from_bounds(points.min(axis=0), points.max(axis=0), equal=True)
        traces = []
        if line.direction is not None:
            traces = [
                draw_segments(points, line.project_points(plot.points) * multipliers, "player"),
                frame.draw_line(line.centre * multipliers, line.direction * multipliers, "player"),
            ]
        markers = draw_markers(points, "ink", get_marker_size(len(points)) - 2)
        return frame.build_figure([*traces, markers], titles, small=True)

    def draw_restored() -> Figure:
        traces = [
            *plot.draw_residuals(line, "player"),
            *plot.draw_line(comparison.lines["orthogonal"]),
            *plot.draw_line(line, "player", 3.5),
        ]
        return plot.build_figure(traces, small=True)

    variances = (sds * multipliers) ** 2
    facts = {name: format_slope(each, 3) for name, each in comparison.lines.items()} | {
        "x": x,
        "y": y,
        "factor": f"{factor:g}",
        "slope": format_slope(line, 3),
        "x_share": format_percent(variances[0] / (variances.sum() or 1)),
    }
    sentence = f"In the original units its slope is {facts['slope']}; it was {facts['orthogonal']}."
    description = f"The orthogonal line of {titles[0]} and {titles[1]}."
    cards = [
        build_card("What the fit sees", Chart("rescaled", description, draw_rescaled, "large")),
        build_card("In the original units", Chart("restored", sentence, draw_restored, "large")),
    ]
    keys = [
        LegendKey("line", "player", "fitted in the new units"),
        LegendKey("line", "orthogonal", "fitted in the original units"),
    ]
    rows = [
        (title, format_number(variance, 3))
        for title, variance in zip(titles, variances, strict=True)
    ]
    summary = [
        Heading("The rescaled fit"),
        Text(sentence),
        DataTable("Variances", ("Variable", "Variance"), rows),
        Stats([(f"Share held by {x}", facts["x_share"])]),
    ]
    return View([Group("panels", cards), Legend(keys)], summary, lambda: facts)


def describe_methods(result: LinesResult, settings: UnitsSettings) -> Iterator[str]:
    """Yield the sentences of the methods paragraph."""
    yield from lines.ANALYSIS.describe_methods(result, LinesSettings.from_settings(settings))
    factor = _get_unit_factor(settings)
    change = "standardising" if settings.scale else f"multiplying x by {factor:g}"
    yield f"The figures show the orthogonal line fitted again after {change}."


ANALYSIS = Analysis(
    title="The effect of units",
    report_title="The effect of units",
    settings_model=UnitsSettings,
    compute=compute_lines,
    build_view=build_view,
    describe_methods=describe_methods,
    configure_controls=configure_controls,
    build_row_columns=lines.ANALYSIS.build_row_columns,
    script=lines.ANALYSIS.script,
)
