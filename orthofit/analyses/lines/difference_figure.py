"""The Bland-Altman plot."""

import numpy as np

from orthofit.components.blocks import Figure
from orthofit.components.figures.base import (
    build_axis,
    build_figure,
    draw_reference_line,
    get_colour,
)
from orthofit.components.formatting import format_number
from orthofit.core.point_layers import get_marker_size
from orthofit.fitting.lines.agreement import compute_differences

from .figures import LinePlot


def build_difference_figure(plot: LinePlot) -> Figure:
    """Return the Bland-Altman plot, with the mean, the limits and their intervals."""
    agreement, (x_name, y_name) = plot.result.agreement, plot.result.sample.names
    assert agreement is not None
    x, y = plot.result.inputs.readings[plot.drawn].T
    positions = np.column_stack([(x + y) / 2, compute_differences(x, y, agreement.is_percent)])
    shapes, annotations = [], []
    for label, value, (low, high) in (
        ("mean", agreement.mean_difference, agreement.mean_ci),
        ("−1.96 SD", agreement.limits[0], agreement.lower_limit_ci),
        ("+1.96 SD", agreement.limits[1], agreement.upper_limit_ci),
    ):
        line = draw_reference_line(value, "y", "accent", "solid" if label == "mean" else "dash")
        stripe = {"type": "rect", "y0": low, "y1": high, "line": {"width": 0}, "layer": "below"}
        shapes += [line | stripe | {"fillcolor": get_colour("accent"), "opacity": 0.1}, line]
        annotations.append(
            {"text": f"{label}: {format_number(value, 3)}", "y": value, "x": 1, "xref": "paper"}
            | {"showarrow": False, "xanchor": "right", "yanchor": "bottom"}
        )
    unit = ", % of their mean" if agreement.is_percent else ""
    return build_figure(
        plot.draw_points(positions, get_marker_size(len(plot.drawn)) - 2),
        xaxis=build_axis(f"Mean of {x_name} and {y_name}"),
        yaxis=build_axis(f"{y_name} − {x_name}{unit}"),
        shapes=[*shapes, draw_reference_line(0, "y", "muted", "dot")],
        annotations=annotations,
    )
