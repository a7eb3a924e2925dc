"""The columns of the row export, and the variables of the scripts."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from orthofit.core.script_inputs import ScriptInputs
from orthofit.core.sheet import (
    RowColumns,
    Sheet,
    build_status_labels,
    create_sheet,
    pad_excluded_rows,
)

from .compute import RegressionResult


def build_row_columns(result: RegressionResult) -> RowColumns:
    sample = result.sample
    fitted = result.path.predict(result.predictors, result.m)
    held_out = pad_excluded_rows(sample, result.validation.get_predictions(result.m))
    return {
        "status": build_status_labels(sample),
        "fitted": fitted,
        "residual": result.y - fitted,
        "cross_validated": held_out,
        "cross_validated_residual": result.y - held_out,
        "fold": pad_excluded_rows(sample, result.models.fold_of + 1),
    }


def build_sheets(result: RegressionResult) -> list[Sheet]:
    path, m, ordinary = result.path, result.m, result.models.ordinary
    coefficients: dict[str, ArrayLike] = {
        "term": ["(intercept)", *result.design.names],
        f"{result.method.upper()}, M = {m}": np.append(path.intercepts[m], path.coefficients[m]),
        "least squares": np.append(ordinary.intercept, ordinary.coefficients),
    }
    errors = {
        "M": np.arange(path.count + 1),
        "cv_rmse": result.validation.rmse,
        "cv_se": result.validation.se,
        "x_explained": path.x_explained,
        "y_explained": path.y_explained,
    }
    return [create_sheet("Coefficients", coefficients), create_sheet("Cross-validation", errors)]


MAX_REFITTED_ROWS = 2_000_000  # rows in all the training sets of a script's cross-validation


def build_script_context(result: RegressionResult, inputs: ScriptInputs) -> dict[str, Any]:
    sample, design = result.sample, result.design.levels
    folds = result.fold_count
    validate = folds <= 10 or folds * len(sample.used_points) <= MAX_REFITTED_ROWS
    response, fold = inputs.add_variable(result.response), inputs.add_result("fold")
    terms = {name: [(inputs.add_variable(name), 0)] for name in design if design[name] is None}
    for name, levels in design.items():
        if levels is not None:
            codes, labels = sample.table.get_column(name).get_categories()
            index, recoded = inputs.add_labels(codes[sample.rows], name)
            # A level that only left-out rows have is a code that no row has.
            terms[name] = [(index, recoded[labels.index(level)] or -1) for level in levels[1:]]
    sources, level_codes = zip(*(term for name in design for term in terms[name]), strict=True)
    return {
        "names": result.design.names,
        "method": result.method,
        "m": result.m,
        "scale": result.path.is_scaled,
        "response": response,
        "fold": fold,
        "validate": validate,
        "sources": sources,
        "levels": level_codes,
    }
