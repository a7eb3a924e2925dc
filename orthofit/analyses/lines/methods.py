"""The methods paragraph."""

from collections.abc import Iterator

from orthofit.components.formatting import format_series
from orthofit.data.options import quote_text
from orthofit.fitting.lines import LINE_METHODS

from .blocks import describe_interval_methods, format_level
from .columns import ErrorSource
from .compute import LinesResult
from .settings import LinesSettings


def describe_methods(result: LinesResult, settings: LinesSettings) -> Iterator[str]:
    """Yield the sentences of the methods paragraph."""
    comparison, columns = result.comparison, result.inputs.columns
    x, y = (
        f"the base-10 logarithm of {quote_text(name)}" if is_log else quote_text(name)
        for name, is_log in zip(columns.names, columns.log_axes, strict=True)
    )
    descriptions = format_series([LINE_METHODS[key].description for key in comparison.lines])
    yield f"Straight lines relating {y} (y) to {x} (x) were fitted by {descriptions}."
    if columns.has_errors:
        sx, sy, rho = map(_describe_source, columns.errors)
        dependence = f"their correlation by {rho}" if rho else "the errors were independent"
        yield (
            f"The standard deviations of the measurement errors were given by {sx} for x and {sy} "
            f"for y, and {dependence}."
        )
    if methods := describe_interval_methods(comparison):
        yield f"The {format_level(result)} confidence intervals were: {methods}."
    if result.settings.at:
        yield (
            "The bias at each decision level is the line's y minus x, with the interval of the "
            "line's confidence band."
        )
    if any(line.cusum is not None for line in comparison.lines.values()):
        yield (
            "Linearity was tested by Passing and Bablok's cusum, and their line's band came from "
            "the standard errors of a seeded bootstrap."
        )
    if agreement := result.agreement:
        unit = ", in percent of each pair's mean" if agreement.is_percent else ""
        unit += ", for the first of the duplicate readings" if columns.has_duplicates else ""
        yield (
            f"Limits of agreement are the mean ± 1.96 SD of the differences y − x{unit}, with "
            f"intervals by {agreement.interval_method}."
        )
    if result.groups:
        yield f"The lines were also fitted to each group of {quote_text(result.settings.group)}."
    if common := next(iter(comparison.common_slopes.values()), None):
        yield (
            "For the two major axes, a common slope was tested by a Bartlett-corrected likelihood "
            "ratio, and equal elevation and a shift along the common axis by Wald tests (Warton "
            f"et al. 2006). The common slope's interval was: {common.interval_method}."
        )
    for key, corrected in comparison.common_slopes.items():
        if corrected.variance_inflation > 1:
            yield (
                f"For the {'SMA' if key == 'sma' else 'major axis'}, the jackknife variances of "
                "the slopes exceeded those of equal, normal errors, so the likelihood ratio was "
                f"divided by {corrected.variance_inflation:.3g} (Rao and Scott's correction)."
            )
    if result.tested_slope is not None:
        test = (
            "the correlation between residuals and axis scores"
            if comparison.pairs.is_classical
            else "a t test on the jackknife standard error"
        )
        slope = result.settings.test_slope
        yield f"The major axes were tested against a slope of {slope} by {test}."


def _describe_source(source: ErrorSource) -> str:
    if source.column:
        return f"the column {quote_text(source.column)}"
    return "the differences between duplicate readings" if source.duplicate else source.text
