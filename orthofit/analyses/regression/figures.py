"""Pictures of regression on components."""

import numpy as np

from orthofit.components.blocks import Figure
from orthofit.components.figures.base import (
    Trace,
    build_axis,
    build_figure,
    draw_curve,
    draw_markers,
    draw_path,
    draw_reference_line,
    encode_array,
    get_colour,
    get_group_colour,
)
from orthofit.core.point_layers import (
    Layer,
    build_plain_layers,
    draw_layer,
    get_marker_size,
    select_drawn_points,
)
from orthofit.fitting.arrays import Vector

from .compute import RegressionResult

MAX_DRAWN_PATHS = 20


def _draw_clickable_curve(x: Vector, y: Vector, colour: str, name: str, is_selected: bool) -> Trace:
    """A curve over M whose points set M when clicked."""
    marker = {"size": 7 if is_selected and len(x) <= 60 else 4, "color": get_colour(colour)}
    click = {"customdata": encode_array(x[:, None]), "meta": {"click": "m"}}
    return draw_curve(
        x,
        y,
        colour,
        name,
        2.5 if is_selected else 1.5,
        mode="lines+markers",
        marker=marker,
        **click,
    )


def _build_component_figure(
    result: RegressionResult,
    traces: list[Trace],
    title: str,
    *shapes: dict[str, object],
    **y: object,
) -> Figure:
    steps = {"dtick": 1} if result.path.count <= 12 else {}
    return build_figure(
        traces,
        xaxis=build_axis("Number of components, M", showgrid=False, **steps),
        yaxis=build_axis(title, **y),
        shapes=[draw_reference_line(result.m, "x", "ink", "dot"), *shapes],
        hovermode="x",
        hoverdistance=-1,
    )


def draw_validation_curves(result: RegressionResult) -> Figure:
    models, validation = result.models, result.validation
    m = np.arange(len(validation.rmse), dtype=float)
    traces = []
    for name, each in models.validation.items():
        is_selected = name == result.method
        errors = {
            "array": encode_array(each.se),
            "color": get_colour(name),
            "thickness": 1,
            "width": 2,
        }
        traces.append(
            _draw_clickable_curve(m, each.rmse, name, name.upper(), is_selected)
            | {"error_y": errors | {"visible": is_selected}}
        )
    for choice, symbol in ((validation.best, "circle-open"), (validation.one_se, "square-open")):
        ring = draw_markers(np.array([[choice, validation.rmse[choice]]]), "ink", 17, symbol)
        ring["marker"]["line"] = {"width": 2}
        traces.append(ring)
    # Errors can explode at large M; the choice is made near the bottom.
    all_errors = np.concatenate(
        [v.rmse for v in models.validation.values()] + [validation.rmse + validation.se]
    )
    top = min(all_errors.max(), 1.6 * validation.rmse[0])
    bottom = max(min(all_errors.min(), (validation.rmse - validation.se).min()), 0)
    pad = 0.08 * (top - bottom)
    reference = draw_reference_line(models.ordinary.cv_rmse, "y")
    return _build_component_figure(
        result,
        traces,
        "Cross-validated RMS error",
        reference,
        range=[float(bottom - pad), float(top + pad)],
    )


def draw_explained_curves(result: RegressionResult) -> Figure:
    traces = []
    for name, fitted in result.models.paths.items():
        m, is_selected = np.arange(fitted.count + 1.0), name == result.method
        traces.append(
            _draw_clickable_curve(
                m, 100 * fitted.y_explained, name, f"{name.upper()}, response %", is_selected
            )
        )
        traces.append(
            draw_curve(m, 100 * fitted.x_explained, name, f"{name.upper()}, predictors %")
        )
        traces[-1]["line"]["dash"] = "dot"
    return _build_component_figure(result, traces, "Percent explained", range=[0, 104])


def rank_predictors(result: RegressionResult) -> list[int]:
    """The predictors with the largest effect, per SD, in the chosen model."""
    effects = np.abs(result.path.coefficients[max(result.m, 1)]) * result.path.sd
    return np.argsort(-effects, kind="stable")[:MAX_DRAWN_PATHS].tolist()


def draw_coefficient_paths(result: RegressionResult) -> Figure:
    fitted = result.path
    m = np.arange(fitted.count + 1)
    traces = [
        draw_curve(
            m,
            fitted.coefficients[:, j] * fitted.sd[j],
            get_group_colour(i) if i < 5 else "faint",
            result.design.names[j],
            2 if i < 5 else 1,
        )
        for i, j in enumerate(rank_predictors(result))
    ]
    chart = _build_component_figure(result, traces[::-1], "Coefficient × SD of its predictor")
    chart["layout"]["hovermode"] = "closest"
    return chart


def draw_held_out_predictions(result: RegressionResult, residuals: bool) -> Figure:
    """Cross-validated predictions against the observations, or their residuals."""
    sample = result.sample
    predicted = np.empty(len(result.y))
    predicted[~sample.excluded_mask] = result.validation.get_predictions(result.m)
    if sample.excluded_mask.any():
        predicted[sample.excluded_mask] = result.path.predict(
            result.predictors[sample.excluded_mask], result.m
        )
    drawn_indices = select_drawn_points(sample, result.y - predicted)

    def draw_points(layer: Layer) -> Trace:
        observed, estimated = result.y[layer.members], predicted[layer.members]
        positions = np.column_stack(
            [estimated, observed - estimated] if residuals else [observed, estimated]
        )
        hover_values = {"observed": observed, "predicted": estimated}
        return draw_layer(
            sample, layer, positions, get_marker_size(len(drawn_indices)) - 1, hover_values
        )

    traces = [
        draw_points(layer) for layer in build_plain_layers(sample, drawn_indices, result.method)
    ]
    if residuals:
        return build_figure(
            traces,
            xaxis=build_axis("Predicted"),
            yaxis=build_axis("Observed − predicted"),
            shapes=[draw_reference_line(0, "y")],
        )
    ends = np.array([result.y[drawn_indices].min(), result.y[drawn_indices].max()])
    perfect = draw_path(np.column_stack([ends, ends]), "muted", 1.5, "dash")
    return build_figure(
        [perfect, *traces],
        xaxis=build_axis(f"Observed {result.response}"),
        yaxis=build_axis("Predicted"),
    )
