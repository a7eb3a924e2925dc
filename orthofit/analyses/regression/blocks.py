"""What the three regressions say."""

import numpy as np

from orthofit.analyses.pca.blocks import describe_dominance
from orthofit.components.blocks import Block, DataTable, Heading, Stats, Text
from orthofit.components.formatting import (
    count_decimals,
    format_count,
    format_fixed,
    format_linear_terms,
    format_number,
    format_percent,
    format_share,
    format_sum,
    format_term,
)
from orthofit.core.row_blocks import format_rows_used

from .compute import METHODS, RegressionResult
from .settings import RegressionSettings

MAX_EQUATION_TERMS = 5
MAX_LISTED_TERMS = 25
MAX_LISTED_ROWS = 500


def describe_validation(result: RegressionResult) -> str:
    """Say whether components beat least squares by more than the validation can resolve."""
    validation, ordinary, name = result.validation, result.models.ordinary, result.method.upper()
    best = validation.best
    error, margin = validation.rmse[best], validation.se[best]
    model = (
        f"{name} does best with {format_count(best, 'component')} (error {format_number(error)})"
    )
    baseline = f"least squares ({format_number(ordinary.cv_rmse)})"
    if best == 0:
        return f"These predictors do not help {name}: it does best by predicting the mean."
    if validation.one_se == 0:
        return f"{model}, but that is within one standard error of just predicting the mean."
    if error >= ordinary.cv_rmse - 1e-9 * validation.rmse[0]:
        return f"Components gain nothing here: {model}, no better than {baseline}."
    if ordinary.cv_rmse - error <= margin:
        return (
            f"Components gain nothing clear here: {model}, within one standard error of {baseline}."
        )
    gain = format_percent(1 - error / ordinary.cv_rmse)
    return f"Components help here: {model}, {gain} below {baseline}."


def describe_equation(result: RegressionResult) -> list[Block]:
    """Give the selected model in the original units, with digits enough to predict from.

    A long equation is set as a table of its coefficients.
    """
    path, m, names = result.path, result.m, result.design.names
    step = max(result.validation.rmse[m], 1e-5 * result.validation.rmse[0]) / 1000
    extents = (np.abs(path.origin) + 2 * path.sd)[:MAX_LISTED_TERMS]
    coefficients = path.coefficients[m, :MAX_LISTED_TERMS]
    terms = format_linear_terms(coefficients, names[:MAX_LISTED_TERMS], extents, step)
    intercept = format_fixed(path.intercepts[m], count_decimals(step))
    heading = Heading(f"Equation with {format_count(m, 'component')}, in the original units")
    if len(names) <= MAX_EQUATION_TERMS or not m:
        text = format_sum([(intercept, ""), *((value, format_term(name)) for value, name in terms)])
        return [heading, Text(f"{format_term(result.response)} = {text}", "code")]
    rows = [("(intercept)", intercept), *((name, value) for value, name in terms)]
    blocks = [heading, DataTable("Equation", ("Term", "Coefficient"), rows)]
    if len(names) > MAX_LISTED_TERMS:
        text = f"The first {MAX_LISTED_TERMS} of {len(names):,} terms. The export has them all."
        blocks.append(Text(text, "aside"))
    return blocks


def _get_component_counts(result: RegressionResult) -> dict[str, int]:
    """Each method's M: the chosen one, and the other method at its own best."""
    return {
        k: result.m if k == result.method else v.best for k, v in result.models.validation.items()
    }


def tabulate_methods(result: RegressionResult) -> DataTable:
    models, ols = result.models, result.models.ordinary
    columns = [
        (
            m,
            validation.rmse[m],
            validation.se[m],
            models.paths[name].y_explained[m],
            validation.best,
            validation.one_se,
        )
        for name, m in _get_component_counts(result).items()
        for validation in [models.validation[name]]
    ]
    columns.append((models.rank, ols.cv_rmse, ols.cv_se, ols.y_explained, -1, -1))
    cells = [
        [
            str(m),
            format_number(rmse),
            format_number(se, 2),
            format_percent(r2),
            *("–" if k < 0 else str(k) for k in choices),
        ]
        for m, rmse, se, r2, *choices in columns
    ]
    labels = ["Components", "CV error", "± SE", "R²", "Best M", "One-SE M"]
    return DataTable(
        "The three methods",
        ["Measure", "PCR", "PLS", "OLS"],
        list(zip(labels, *cells, strict=True)),
    )


def tabulate_coefficients(result: RegressionResult) -> list[Block]:
    models, sizes = result.models, _get_component_counts(result)
    columns = [
        np.append(models.paths[k].intercepts[m], models.paths[k].coefficients[m])
        for k, m in sizes.items()
    ]
    columns.append(np.append(models.ordinary.intercept, models.ordinary.coefficients))
    names = ["(intercept)", *result.design.names]
    rows = [
        [name, *(format_number(c[i], 6) for c in columns)]
        for i, name in enumerate(names[:MAX_LISTED_ROWS])
    ]
    header = ["Term", *(f"{k.upper()}, M = {m}" for k, m in sizes.items()), "Least squares"]
    blocks: list[Block] = [DataTable("Coefficients", header, rows)]
    if len(names) > MAX_LISTED_ROWS:
        blocks.append(Text(f"The first {MAX_LISTED_ROWS} terms. The export has them all.", "aside"))
    return blocks


def tabulate_components(result: RegressionResult) -> DataTable:
    path, validation = result.path, result.validation
    rows = [
        (
            str(m),
            format_number(validation.rmse[m]),
            format_number(validation.se[m], 2),
            format_share(path.x_explained[m]),
            format_share(path.y_explained[m]),
        )
        for m in range(min(path.count, MAX_LISTED_ROWS) + 1)
    ]
    header = ("M", "CV error", "± SE", "Predictors explained", "Response explained")
    return DataTable("Each number of components", header, rows, marked=[(result.m, 1)])


def describe_folds(result: RegressionResult, consecutive: bool) -> str:
    """Name the cross-validation scheme."""
    if result.fold_count == result.models.sample_count:
        return "leave-one-sample-out" if result.has_replicates else "leave-one-out"
    return f"{'consecutive ' if consecutive else ''}{result.fold_count}-fold"


def build_summary(result: RegressionResult, settings: RegressionSettings) -> list[Block]:
    sd = result.path.sd
    blocks: list[Block] = [Heading(METHODS[result.method]), Text(describe_validation(result))]
    relative = sd / sd.max()
    if not settings.scale and np.count_nonzero(sd) > 1 and 1 / (relative @ relative) > 0.8:
        blocks.append(describe_dominance(result.design.names[int(sd.argmax())], sd))
    stats = [
        ("Rows used", format_rows_used(result.sample)),
        ("Cross-validation", describe_folds(result, settings.consecutive)),
    ]
    return [
        *blocks,
        tabulate_methods(result),
        Stats(stats),
        *(Text(note, "aside") for note in result.list_notes()),
        *describe_equation(result),
    ]


def build_terminal_blocks(result: RegressionResult, settings: RegressionSettings) -> list[Block]:
    """Return the result as the command prints it."""
    return [
        *build_summary(result, settings),
        Heading("Coefficients"),
        *tabulate_coefficients(result),
        Heading("Each number of components"),
        tabulate_components(result),
    ]
