"""The methods paragraph."""

from collections.abc import Iterator

from orthofit.components.formatting import format_count, format_series
from orthofit.core.phrases import describe_scaling, format_quoted_names, format_were
from orthofit.data.options import quote_text

from .blocks import has_flatness
from .interval_blocks import format_level
from .notes import describe_dependence
from .result import FlatResult
from .settings import FlatSettings


def describe_methods(result: FlatResult, settings: FlatSettings) -> Iterator[str]:
    """Yield the sentences of the paragraph."""
    noun, fit, names = result.noun, result.whole.fit, format_quoted_names(result.sample.names)
    if fit is None:
        yield f"Principal components of {names} were computed."
        yield f"They did not determine a best {noun}."
        yield describe_scaling(result.pca.standardised, "variables")
    elif result.whole.is_weighted:
        yield from _describe_likelihood(result)
    else:
        yield from _describe_decomposition(result)
    if result.method.robust and fit:
        yield _describe_outliers(result)
    if result.groups:
        fitted_count = sum(part.fit is not None for part in result.groups)
        scaling = ", each standardised by its own SDs" if result.pca.standardised else ""
        yield (
            "The same method was applied separately to the "
            f"{format_count(len(result.groups), 'group')} of {quote_text(result.group)}{scaling}"
            + (
                f"; {fitted_count} determined a {noun}."
                if fitted_count < len(result.groups)
                else "."
            )
        )
    if fit is None:
        return
    if result.whole.is_weighted or (result.pca.p == 3 and (settings.cone or result.groups)):
        yield from _describe_intervals(result)
    if "strike" in result.whole.angles and settings.data != "generate":
        yield "Dip direction is clockwise from north, and strike follows the right-hand rule."
    if has_flatness(result) and (settings.deviation_map or settings.cone):
        yield "The minimum zone (ISO 1101) is the least gap between two enclosing parallel planes."
    if settings.ols and result.pca.p == 3 and result.ordinary:
        response = quote_text(result.sample.names[-1])
        yield f"For comparison, {response} was regressed on the others by ordinary least squares."
    yield "Variances divide by n − 1, and the RMS distance by n."


def _describe_decomposition(result: FlatResult) -> Iterator[str]:
    method = result.method
    leading = "component" if method.dim == 1 else f"{method.dim} components"
    yield (
        f"A {result.noun} was fitted to {format_quoted_names(result.sample.names)} by orthogonal "
        "regression (total least squares), which minimises the sum of squared perpendicular "
        f"distances. It passes through the mean along the first {leading} of a principal "
        "component analysis, computed by singular value decomposition of the centred data."
    )
    if sources := method.errors.inputs.sds:
        yield (
            "Each variable was first divided by the standard deviation of its measurement error "
            f"({format_series(list(map(str, sources)))}), which gives the maximum-likelihood fit "
            "for independent normal errors; distances are in those units."
        )
    else:
        yield describe_scaling(result.pca.standardised, "variables")


def _describe_likelihood(result: FlatResult) -> Iterator[str]:
    errors, inputs = result.method.errors, result.method.errors.inputs
    subject = f"A {result.noun} was fitted to {format_quoted_names(result.sample.names)}"
    if inputs.sds:
        correlations = format_series(list(map(str, inputs.correlations)) or ["0"])
        yield (
            f"{subject} by maximum likelihood, for normal measurement errors with standard "
            f"deviations {format_series(list(map(str, inputs.sds)))} and correlations "
            f"{correlations}."
        )
        yield from errors.notes
    else:
        yield f"{subject} by orthogonal regression."
        yield describe_scaling(result.pca.standardised, "variables")
    if inputs.has_scatter:
        yield (
            f"A normal intrinsic scatter across the {result.noun} was estimated with it, by the "
            "likelihood of Robotham and Obreschkow (2015), without a correction for bias."
        )
    if inputs.weights:
        yield f"Each row's log-likelihood was multiplied by {quote_text(inputs.weights)}."
    yield "Distances are perpendicular and unweighted."


def _describe_outliers(result: FlatResult) -> str:
    outcome = (
        f"{format_were(len(result.whole.outlier_indices))} set aside, and the {result.noun} was "
        f"fitted to the other {result.fit.n:,}."
    )
    if result.whole.is_dominant_plane:
        return (
            "No plane held a majority of the points, so a seeded search for planes selected the "
            f"largest; {outcome}"
        )
    return (
        f"Outliers were found{' within each group' if result.groups else ''} by a seeded "
        "random-sample search, refined by refitting, and tested by their distances with the "
        f"Benjamini–Hochberg rule at 1%; {outcome}"
    )


def _describe_intervals(result: FlatResult) -> Iterator[str]:
    part, level = result.whole, format_level(result.method.level)
    cone, method = part.cone, part.interval_method or ""
    axis = "direction" if result.method.dim == 1 else "normal"
    subject = f"The {level} confidence cone of the {axis}"
    if method.startswith("jackknife"):
        subject = f"The {level} intervals come" if part.is_weighted else f"{subject} comes"
        unit = "" if "blocks" in method else " over rows"
        sentence = f"{subject} from a {method}{unit}, which allows for unequal errors"
    elif part.is_weighted:
        sentence = f"The {level} intervals come from the {method}, assuming independent normal rows"
    else:
        sentence = (
            f"{subject} holds the directions that an F test accepts as an eigenvector of the "
            "covariance matrix, assuming independent normal rows"
        )
    if cone and cone.approximate and not part.is_weighted:
        sentence += ", with a first-order correction for the estimated scales"
    if part.intervals and part.intervals.correction is not None:
        sentence += ", extended by the estimated bias of the slopes"
    if result.method.robust:
        sentence += ", taking the kept rows as given"
    yield sentence + ("; these data did not bound the cone." if cone and not cone.bounded else ".")
    yield from describe_dependence(part)
    if result.groups and result.method.intervals == "robust":
        yield "Each group's blocks were chosen from the correlation of its own residuals."
