"""Pictures of principal components."""

from collections.abc import Sequence

import numpy as np

from orthofit.components.blocks import Figure
from orthofit.components.figures.base import (
    Trace,
    build_axis,
    build_figure,
    draw_bars,
    draw_curve,
    draw_reference_line,
    encode_array,
    escape_label,
    get_colour,
    get_group_colour,
    select_evenly,
)
from orthofit.fitting.arrays import Matrix

from .compute import PcaResult

MAX_HEAT_MAP_SIZE = 150  # along each side of the heat map
MAX_SCREE_BARS = 20
MAX_PANELS = 12
MAX_CURVES = 4


def _build_named_ticks(names: Sequence[str], limit: int) -> Trace:
    indices = select_evenly(len(names), limit)
    return {"tickvals": indices, "ticktext": [escape_label(names[i], 18) for i in indices]}


def draw_heat_map(result: PcaResult) -> Figure:
    decomposition = result.pca
    columns = select_evenly(decomposition.p, MAX_HEAT_MAP_SIZE)
    matrix = (
        decomposition.compute_correlation
        if decomposition.standardised
        else decomposition.compute_covariance
    )(columns)
    names = [result.sample.names[i] for i in columns]
    max_magnitude = float(np.nanmax(np.abs(matrix)))
    trace: Trace = {
        "type": "heatmap",
        "z": encode_array(matrix),
        "zmin": -max_magnitude,
        "zmax": max_magnitude,
        "colorscale": [
            [0, get_colour("negative")],
            [0.5, get_colour("panel")],
            [1, get_colour("positive")],
        ],
        "colorbar": {"thickness": 10, "outlinewidth": 0},
        "hovertemplate": "%{z:.4~g}<extra></extra>",
    }
    if len(names) <= 25:
        trace["text"] = [[escape_label(f"{a} and {b}") for b in names] for a in names]
        trace |= {"hovertemplate": "%{text}: %{z:.4~g}<extra></extra>", "xgap": 1, "ygap": 1}
    if len(names) <= 7:
        style = "%{z:.2f}" if decomposition.standardised else "%{z:.3~g}"
        trace |= {"texttemplate": style, "textfont": {"color": get_colour("ink")}}
    ticks: Trace = _build_named_ticks(names, 20 if len(names) <= 20 else 8) | {"showgrid": False}
    ticks["tickfont"] = {"size": 9 if 12 < len(names) <= 20 else 12}
    return build_figure(
        [trace], xaxis=build_axis(**ticks), yaxis=build_axis(autorange="reversed", **ticks)
    )


def draw_scree_chart(result: PcaResult) -> Figure:
    """Bars that set r when clicked, with the cumulative line and what chance would give."""
    decomposition, keep = result.pca, result.flat.method.dim
    shares = 100 * decomposition.explained[:MAX_SCREE_BARS]
    k = np.arange(1, len(shares) + 1)
    thresholds = (
        100 * result.retention.thresholds[:MAX_SCREE_BARS] / decomposition.eigenvalues.sum()
    )
    clickable: Trace = {"customdata": encode_array(k[:, None]), "meta": {"click": "keep"}}
    traces = [
        draw_bars(k, shares, ["accent" if i <= keep else "left" for i in k], **clickable)
        | {"hovertemplate": "PC%{x}: %{y:.2f}%<extra></extra>"},
        draw_curve(k, np.cumsum(shares), "ink", "Cumulative %", mode="lines+markers", **clickable),
        draw_curve(
            k,
            thresholds,
            "below",
            "Chance %",
            line={"color": get_colour("below"), "dash": "dash", "width": 2},
        ),
    ]
    return build_figure(
        traces,
        xaxis=build_axis("Component", showgrid=False, dtick=1 if len(k) <= 12 else 2),
        yaxis=build_axis("Percent of the variance", range=[0, 104]),
    )


def draw_weight_curves(result: PcaResult, values: Matrix, title: str) -> Figure:
    """Return the first few columns of a (p, k) table as curves along the variables."""
    indices = select_evenly(len(values), 2000)
    traces = [
        draw_curve(indices, values[indices, k], get_group_colour(k), f"PC{k + 1}")
        for k in range(min(result.pca.rank, MAX_CURVES))
    ]
    ticks = _build_named_ticks(result.sample.names, 6)
    return build_figure(
        traces,
        xaxis=build_axis(**ticks),
        yaxis=build_axis(title),
        shapes=[draw_reference_line(0, "y", dash="solid")],
    )
