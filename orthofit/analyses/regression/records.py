"""The keys of `--json`. Infinite and undetermined values are null."""

from orthofit.core.analysis import Record

from .blocks import describe_validation
from .compute import RegressionResult


def to_record(result: RegressionResult) -> Record:
    """Return the keys of `--json`."""
    path, validation, ols = result.path, result.validation, result.models.ordinary
    return {
        "response": result.response,
        "columns": list(result.design.levels),
        "method": result.method,
        "components": result.m,
        "intercept": path.intercepts[result.m],
        "coefficients": dict(zip(result.design.names, path.coefficients[result.m], strict=True)),
        "folds": result.fold_count,
        "samples": result.models.sample_count,
        "replicates": result.replicate_column or None,
        "cv_rmse": validation.rmse,
        "cv_se": validation.se,
        "best": validation.best,
        "one_se": validation.one_se,
        "x_explained": path.x_explained,
        "y_explained": path.y_explained,
        "ols": {
            "intercept": ols.intercept,
            "coefficients": dict(zip(result.design.names, ols.coefficients, strict=True)),
            "cv_rmse": ols.cv_rmse,
            "unique": ols.unique,
        },
        "notes": [*result.list_notes(), describe_validation(result)],
    }
