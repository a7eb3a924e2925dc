"""The sentences that describe a fit, and those that limit how to read it."""

from orthofit.components.formatting import format_count, format_percent
from orthofit.fitting.weighted_flat import WeightedFlatFit

from .result import FlatResult, SubsetFit


def describe_fit(result: FlatResult) -> str:
    """Return the one plain sentence of the result."""
    fit, noun = result.fit, result.noun
    if fit.exact:
        return f"Every point lies on the {noun}, so it keeps all of the variance."
    preposition = "around" if fit.normal is None else "across"
    kept = format_percent(fit.kept)
    return f"The {noun} keeps {kept} of the variance. The rest is the scatter {preposition} it."


def list_cautions(result: FlatResult) -> list[str]:
    """Return what limits the fit, or changes how to read it."""
    fit, notes = result.fit, list(result.method.errors.notes)
    if fit.poorly_determined:
        notes.append(
            f"The orientation is poorly determined: {fit.n:,} points cannot tell PC{fit.dim} from "
            f"PC{fit.dim + 1}. The cloud may be round in those two directions, so "
            f"other {result.noun}s fit about as well."
        )
    if fit.pca.standardised:
        notes.append("Standardised: distances and variances are in standard deviations.")
    elif result.method.errors.sds is not None and not isinstance(fit, WeightedFlatFit):
        notes.append(
            "Maximum-likelihood fit: distances and variances are in units of the error SDs."
        )
    if result.method.robust:
        notes.append(_describe_outliers(result))
    return notes


def describe_dependence(part: SubsetFit) -> list[str]:
    """Return one sentence if neighbouring points were not independent, or intervals are lacking."""
    source = part.intervals or part.cone
    if source is None:
        return []
    if source.blocks is None or not source.blocks.is_correlated:
        return [source.reason] if source is part.intervals and source.reason else []
    return [
        source.reason
        or "Neighbouring points are not independent, so the intervals come from "
        f"{source.blocks.count} separate stretches of the data."
    ]


def describe_mixed_planes(result: FlatResult) -> list[str]:
    """Return one sentence if a single plane was fitted through several surfaces."""
    if count := result.mixed_plane_count:
        return [f"These points lie on at least {count} separate planes, and this fit mixes them."]
    return []


def _describe_outliers(result: FlatResult) -> str:
    count = len(result.whole.outlier_indices)
    if result.whole.is_dominant_plane:
        return (
            f"No plane holds most of the points. This is the largest, and {count:,} are set aside."
        )
    if not count:
        return "No outliers found."
    suffix = f", each far from its own group's {result.noun}" if result.groups else ""
    return f"{format_count(count, 'outlier')} set aside{suffix}."
