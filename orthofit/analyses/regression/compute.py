"""Regression of one column on others: by principal components, by PLS and by least squares."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from orthofit.core.analysis import Progress
from orthofit.core.cache import cache_result
from orthofit.core.sample import Sample, expand_columns, select_sample
from orthofit.data.options import quote_text
from orthofit.data.table import Table
from orthofit.errors import ColumnSelectionError, SettingsError
from orthofit.fitting.arrays import Vector
from orthofit.fitting.factor_matrix import Predictors
from orthofit.fitting.regression import RegressionPath
from orthofit.fitting.regression_cost import estimate_seconds
from orthofit.fitting.validation import Regressions, Validation, compare_regressions

from .design import Design
from .settings import NO_REPLICATES, RegressionSettings, ValidationSettings

METHODS = {"pcr": "Principal-component regression", "pls": "Partial least squares"}


@dataclass(frozen=True, eq=False)
class RegressionResult:
    """Every cross-validated model, and the one that is selected by `method` and `m`."""

    sample: Sample  # the response, then the numeric predictors
    design: Design
    predictors: Predictors  # (n, len(design.names)) for every row of the sample
    models: Regressions
    replicate_column: str  # the column that identifies samples, if one does
    method: str = "pcr"
    m: int = 0

    @property
    def response(self) -> str:
        """The name of the response."""
        return self.sample.names[0]

    @property
    def y(self) -> Vector:
        """The (n,) response for every row of the sample, excluded ones too."""
        return self.sample.points[:, 0]

    @property
    def path(self) -> RegressionPath:
        """The selected method's fits."""
        return self.models.paths[self.method]

    @property
    def validation(self) -> Validation:
        """The selected method's cross-validated errors."""
        return self.models.validation[self.method]

    @property
    def fold_count(self) -> int:
        """The number of folds."""
        return int(self.models.fold_of.max()) + 1

    @property
    def has_replicates(self) -> bool:
        """Whether any rows were kept together in the folds."""
        return self.models.sample_count < len(self.models.fold_of)

    def list_notes(self) -> list[str]:
        """Return what is unusual about the data or the validation."""
        notes = list(self.models.notes)
        if self.replicate_column and self.has_replicates:
            notes.append(
                f"Rows with the same {quote_text(self.replicate_column)} are replicates: "
                f"{len(self.models.fold_of):,} rows are {self.models.sample_count:,} samples, and "
                "each sample stays within one fold."
            )
        return notes


def resolve_model(table: Table, settings: ValidationSettings) -> tuple[str, list[str]]:
    """Return the response and its predictors. The defaults are the schema's."""
    if not (reference := settings.response or table.schema.default_response):
        raise ColumnSelectionError(f'"{table.name}" has no numeric column to predict.')
    response = table.get_column(reference).name
    if settings.predictors:
        names, others = expand_columns(table, settings.predictors), {response}
    else:
        names = table.schema.list_predictors(response)
        others = {response, resolve_replicate_column(table, settings)}
    return response, [name for name in dict.fromkeys(names) if name not in others]


def compute_regression(
    table: Table, settings: RegressionSettings, progress: Progress
) -> RegressionResult:
    """Cross-validate every method, and select the model that `settings` name."""
    result, method = _cross_validate(table, settings, progress), settings.method
    best, max_count = result.models.validation[method].best, result.models.paths[method].count
    return replace(
        result, method=method, m=best if settings.m is None else min(settings.m, max_count)
    )


def validate_options(result: RegressionResult, settings: RegressionSettings) -> None:
    """Refuse more components than the data have."""
    if settings.m is not None and settings.m > result.m:
        raise SettingsError.from_value("m", settings.m, f"from 0 to {result.m} for these data")


def estimate_regression_seconds(table: Table, settings: RegressionSettings) -> float:
    """Return the approximate time of the cross-validation."""
    row_count = max(table.row_count, 2)
    fold_count = row_count if settings.folds == "loo" else min(settings.folds, row_count)
    return estimate_seconds(row_count, len(table.columns), fold_count, settings.scale)


@cache_result(ValidationSettings)
def _cross_validate(
    table: Table, settings: ValidationSettings, progress: Progress
) -> RegressionResult:
    response, predictors = resolve_model(table, settings)
    if not table.get_column(response).numeric:
        message = f'response must be a numeric column, and "{response}" holds labels.'
        raise ColumnSelectionError(message, parameter="response", columns=(response,))
    if not predictors:
        message = f'There must be at least one predictor other than "{response}".'
        raise ColumnSelectionError(message, parameter="predictors")
    columns = list(map(table.get_column, predictors))
    numeric_names = [column.name for column in columns if column.numeric]
    replicate_column = resolve_replicate_column(table, settings)
    sample = select_sample(
        table, (response, *numeric_names), settings.exclude, required=predictors, convert=False
    ).with_auxiliary(replicate_column)
    rows, excluded_mask = sample.rows, sample.excluded_mask
    design = Design.from_columns(columns, rows)
    codes = {
        name: design.encode_factor(name, table.get_column(name))[rows] for name in design.factors
    }
    matrix = design.build_matrix(sample.points[:, 1:], codes)
    replicates: Any = None if settings.replicates else "auto"
    if replicate_column:
        labels = table.get_column(replicate_column).get_categories()[0][rows[~excluded_mask]]
        replicates = np.where(labels < 0, np.nan, labels)
    models = compare_regressions(
        matrix[~excluded_mask] if excluded_mask.any() else matrix,
        sample.used_points[:, 0],
        scale=settings.scale,
        folds=settings.folds,
        seed=settings.fold_seed,
        replicates=replicates,
        consecutive=settings.consecutive,
        names=design.names,
        progress=progress,
    )
    return RegressionResult(sample, design, matrix, models, replicate_column)


def resolve_replicate_column(table: Table, settings: ValidationSettings) -> str:
    """Return the column whose values identify samples, or "" if there is none."""
    is_column_name = any(column.name == settings.replicates for column in table.columns)
    if settings.replicates == NO_REPLICATES and not is_column_name:
        return ""
    return (
        table.get_column(settings.replicates).name
        if settings.replicates
        else table.schema.replicate_identifier
    )
