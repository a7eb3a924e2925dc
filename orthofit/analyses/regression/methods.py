"""The methods paragraph."""

from collections.abc import Iterator

from orthofit.components.formatting import format_count
from orthofit.core.phrases import describe_scaling, format_quoted_names
from orthofit.data.options import quote_text

from .blocks import describe_folds
from .compute import METHODS, RegressionResult
from .settings import RegressionSettings


def describe_methods(result: RegressionResult, settings: RegressionSettings) -> Iterator[str]:
    """Yield the sentences of the methods paragraph."""
    validation, m, design = result.validation, result.m, result.design
    predictors = format_quoted_names(list(design.levels))
    yield (
        f"{quote_text(result.response)} was regressed on {predictors} by "
        f"{METHODS[result.method].lower()} with {format_count(m, 'component')}."
    )
    if design.factors:
        yield (
            f"Labels ({format_quoted_names(list(design.factors))}) were coded as 0/1 indicators "
            "against their first level in sorted order, giving "
            f"{format_count(len(design.names), 'predictor')} in all."
        )
    yield describe_scaling(settings.scale, "predictors")
    scheme = f"{describe_folds(result, settings.consecutive)} cross-validation"
    if result.fold_count < result.models.sample_count and not settings.consecutive:
        unit = "samples" if result.has_replicates else "rows"
        scheme += f" ({unit} shuffled with seed {settings.fold_seed})"
    yield (
        f"Prediction error was estimated by {scheme}, with the centring"
        f"{', scaling' if settings.scale else ''} and components learnt from each training set."
    )
    if result.has_replicates:
        criterion = "response and nearly the same predictors"
        if result.replicate_column:
            criterion = quote_text(result.replicate_column)
        yield (
            f"Rows with the same {criterion} were treated as replicates and kept in one fold, "
            f"giving {result.models.sample_count:,} samples."
        )
    if m == validation.best:
        yield "This number of components had the least error, which is thus a little optimistic."
    elif m == validation.one_se:
        yield "This is the fewest components whose error is within one standard error of the least."
    else:
        best = validation.best
        yield f"The analyst chose the number of components; the error was least with {best}."
    yield "Coefficients are in the original units."
