"""Regression: on principal components, by PLS and by least squares, side by side."""

from functools import partial

from orthofit.components.blocks import (
    Action,
    Buttons,
    Chart,
    Fold,
    Group,
    Legend,
    LegendKey,
    Text,
    View,
    build_card,
)
from orthofit.components.controls import build_options
from orthofit.components.figures.base import get_group_colour
from orthofit.components.formatting import format_count, format_number, format_percent
from orthofit.core.analysis import Controls
from orthofit.core.menus import (
    get_or_default,
    list_numeric_columns,
)
from orthofit.core.point_layers import MAX_DRAWN_POINTS
from orthofit.data.table import Table

from .blocks import build_summary, describe_validation, tabulate_coefficients, tabulate_components
from .compute import RegressionResult, resolve_model
from .figures import (
    MAX_DRAWN_PATHS,
    draw_coefficient_paths,
    draw_explained_curves,
    draw_held_out_predictions,
    draw_validation_curves,
    rank_predictors,
)
from .settings import NO_REPLICATES, RegressionSettings

MAX_REPLICATE_OPTIONS = 25
METHOD_KEYS = [LegendKey("line", "pcr", "PCR"), LegendKey("line", "pls", "PLS")]


def configure_controls(table: Table | None, settings: RegressionSettings) -> Controls:
    """Fill the menus of columns."""
    if table is None:
        return {}
    response, predictors = get_or_default(lambda: resolve_model(table, settings), (None, []))
    others = [column.name for column in table.columns if column.name != response]
    # In a spectrum, only a column at either end can be the sample's name.
    identifiers = dict.fromkeys([*others[:MAX_REPLICATE_OPTIONS], *others[-MAX_REPLICATE_OPTIONS:]])
    replicate_labels = {NO_REPLICATES: "Nothing: every row is a sample"} | {
        name: name
        for name in [*identifiers, settings.replicates]
        if name not in ("", NO_REPLICATES)
    }
    return {
        "response": {"options": list_numeric_columns(table), "value": response},
        "predictors": {"options": others, "value": predictors},
        "replicates": {
            "options": build_options(replicate_labels),
            "value": settings.replicates or None,
        },
    }


def build_view(result: RegressionResult, settings: RegressionSettings) -> View:
    validation, path, m = result.validation, result.path, result.m
    choices = [
        Action(f"Minimum: M = {validation.best}", {"m": None}, pressed=m == validation.best),
        Action(
            f"One-SE choice: M = {validation.one_se}",
            {"m": validation.one_se},
            pressed=m == validation.one_se,
        ),
    ]
    reference_keys = [
        LegendKey("line dashed", "muted", "least squares"),
        LegendKey("circle-open", "ink", "minimum"),
        LegendKey("square-open", "ink", "one-SE choice"),
    ]
    explained = (
        f"With {format_count(m, 'component')}, {result.method.upper()} explains "
        f"{format_percent(path.x_explained[m])} "
        f"of the predictors (dotted) and {format_percent(path.y_explained[m])} of the response "
        "(solid)."
    )
    rmse = format_number(validation.rmse[m])
    error = f"Each row is predicted without its own fold. The RMS error is {rmse}."
    if len(result.y) > MAX_DRAWN_POINTS:
        error += " A sample of the rows is drawn, with the worst among them."
    strongest = [result.design.names[j] for j in rank_predictors(result)[:5]]
    paths = f"How each coefficient grows with M. {strongest[0]} has the largest effect."
    if len(result.design.names) > MAX_DRAWN_PATHS:
        paths += f" The {MAX_DRAWN_PATHS} strongest are drawn."
    cards = [
        build_card(
            "Cross-validated error: click to choose M",
            Buttons(choices),
            Chart(
                "validation", describe_validation(result), partial(draw_validation_curves, result)
            ),
            Legend([*METHOD_KEYS, *reference_keys]),
            wide=True,
        ),
        build_card(
            "Predicted against observed",
            Chart("predicted", error, partial(draw_held_out_predictions, result, False)),
            Text(error, "aside"),
        ),
        build_card(
            "Residuals",
            Chart(
                "residuals",
                f"Residuals against predictions. {error}",
                partial(draw_held_out_predictions, result, True),
            ),
        ),
        build_card(
            "Variance explained",
            Chart("explained", explained, partial(draw_explained_curves, result)),
            Legend(METHOD_KEYS),
            Text(explained, "aside"),
        ),
        build_card(
            "Coefficient paths",
            Chart("paths", paths, partial(draw_coefficient_paths, result)),
            Legend(
                [LegendKey("line", get_group_colour(i), name) for i, name in enumerate(strongest)]
            ),
            Text(paths, "aside"),
        ),
        Group(
            "card wide",
            [
                Fold(
                    "coefficients",
                    "Coefficients of the three methods",
                    lambda: tabulate_coefficients(result),
                ),
                Fold(
                    "each-m",
                    "Error and variance explained for each M",
                    lambda: [tabulate_components(result)],
                ),
            ],
        ),
    ]
    summary = [
        *build_summary(result, settings),
        Buttons([Action("Predict for another file…", do="predict")]),
    ]
    controls: Controls = {"m": {"max": path.count, "value": m}}
    return View([Group("cards", cards)], summary, lambda: _collect_facts(result), controls)


def _collect_facts(result: RegressionResult) -> dict[str, str]:
    facts = {
        "verdict": describe_validation(result),
        "response": result.response,
        "p": f"{len(result.design.names):,}",
    }
    for name, validation in result.models.validation.items():
        facts |= {
            f"{name}_best": str(validation.best),
            f"{name}_one_se": str(validation.one_se),
            f"{name}_error": format_number(validation.rmse[validation.best]),
        }
    return facts | {"ols_error": format_number(result.models.ordinary.cv_rmse)}
