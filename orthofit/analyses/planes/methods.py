"""The methods paragraph."""

from collections.abc import Iterator

from orthofit.components.formatting import format_count
from orthofit.core.phrases import format_quoted_names
from orthofit.fitting.planes_patch import TOLERANCE_SDS
from orthofit.fitting.planes_relations import SET_DEGREES

from .blocks import format_length, list_cautions
from .compute import PlanesResult
from .settings import PlanesSettings


def describe_methods(result: PlanesResult, settings: PlanesSettings) -> Iterator[str]:
    """Yield the sentences that say how the planes were found and measured."""
    segmentation = result.segmentation
    yield (
        f"Planes of at least {segmentation.min_points:,} points were sought in "
        f"{format_quoted_names(result.sample.names)} by region growing from local tangent planes, "
        "on a seeded sample of the distinct points. Curved, thick and line-like patches were "
        "rejected, and coplanar ones were joined."
    )
    yield from list_cautions(result)
    if not result.planes:
        yield "None was found."
        return
    tolerance = format_length(result, segmentation.tolerance)
    if not result.is_tolerance_given:
        tolerance = (
            f"its tolerance (at most {tolerance}; {TOLERANCE_SDS:g} times its RMS distance in the "
            "sample, limited by the local noise)"
        )
    yield (
        f"The median local noise had an SD of {format_length(result, segmentation.noise)}. Each "
        f"point was assigned to the nearest plane that covered it and was within {tolerance}, "
        f"which gave {format_count(len(result.planes), 'plane')} and left "
        f"{format_count(result.unassigned_count, 'point')} unassigned."
    )
    if result.sample.excluded_mask.any():
        yield "The rows left out by the analyst took part in the search, but in no fit."
    assumption = (
        "allow for unequal errors and for correlation between neighbouring points"
        if settings.intervals == "robust"
        else "assume independent points with equal normal errors"
    )
    yield (
        "Each plane is the orthogonal regression (total least squares) of its points. The "
        f"{100 * settings.level:g}% confidence cones of the normals {assumption}, and take the "
        "assignment as given."
    )
    if len(result.planes) > 1:
        yield (
            f"Sets were formed by average linkage of the angles between planes, cut at "
            f"{SET_DEGREES:g}°; spacing is the mean distance between successive centroids along "
            "a set's mean normal."
        )
    if result.sample.frame is not None:
        yield "Strike follows the right-hand rule."
