"""The search for planes, shared by their page and by a fit to the points of one of them."""

from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field

from orthofit.components.blocks import Action, Block, Text
from orthofit.components.controls import Section, define_text_box
from orthofit.data.table import Table
from orthofit.errors import SettingsError

from .analysis import Progress
from .analysis_settings import AnalysisSettings
from .cache import get_or_compute
from .fields import Flag, Setting
from .sample import Sample, select_sample

if TYPE_CHECKING:
    from orthofit.fitting.planes import Segmentation

SEARCH = Section("Search", order=45)
SEARCH_SECONDS = 0.2
SECONDS_PER_POINT = 3e-7


class PlaneSearchSettings(AnalysisSettings):
    """The overrides of `find_planes`. Only the page of planes shows their controls."""

    tolerance: Annotated[
        Annotated[float, Field(gt=0, le=1e12)] | None,
        Setting(
            define_text_box("Tolerance", SEARCH, "automatic", visible=False),
            Flag("the largest distance of a point from its plane (default: from the noise)", "D"),
            resets_with_table=True,
        ),
    ] = None
    min_points: Annotated[
        Annotated[int, Field(ge=3, le=10**9)] | None,
        Setting(
            define_text_box("Fewest points in a plane", SEARCH, "automatic", visible=False),
            Flag("the fewest points that a found plane may have (default: about 0.25%)", "N"),
            resets_with_table=True,
        ),
    ] = None


class PlaneSelectionSettings(PlaneSearchSettings):
    """The settings of an analysis that can be restricted to one found plane."""

    plane: Annotated[
        Annotated[int, Field(ge=1, le=10_000)] | None,
        Setting(
            flag=Flag("use only the points of this plane, as the planes command numbers them", "N"),
            resets_with_table=True,
            reset_by=("tolerance", "min_points", "columns"),
        ),
    ] = None


class MissingPlaneError(SettingsError):
    """`plane` is above `plane_count`, or the columns cannot be searched for planes."""

    parameter = "plane"
    plane_count: int = 0


def segment_sample(
    sample: Sample, settings: PlaneSearchSettings, progress: Progress = None
) -> "Segmentation":
    """Return the planes of all points of a sample of three columns, from the cache if possible.

    Excluded rows take part, so that excluding one cannot renumber the planes.
    """
    from orthofit.fitting.planes import find_planes

    tolerance, min_points = settings.tolerance, settings.min_points
    return get_or_compute(
        (find_planes, sample.table, sample.names, sample.required_columns, tolerance, min_points),
        5 * len(sample.points),
        lambda: find_planes(
            sample.points, tolerance=tolerance, min_points=min_points, progress=progress
        ),
    )


def select_plane(
    sample: Sample, settings: PlaneSelectionSettings, progress: Progress = None
) -> Sample:
    """Return the points of `sample` on the plane `settings.plane`, or `sample` if that is None.

    Raises
    ------
    MissingPlaneError
    """
    if settings.plane is None:
        return sample
    remedy = {"value": settings.plane, "suggestion": {"plane": None}}
    if len(sample.names) != 3:
        raise MissingPlaneError(f"plane needs 3 columns, not {len(sample.names)}.", **remedy)
    # Columns of errors or weights must not change the search, which would renumber the planes.
    is_plain = set(sample.required_columns) == set(sample.names)
    scan = sample if is_plain else select_sample(sample.table, sample.names)
    planes = segment_sample(scan, settings, progress).planes
    if settings.plane > len(planes):
        message = f"There is no plane {settings.plane}: the search found {len(planes)}."
        raise MissingPlaneError(message, plane_count=len(planes), **remedy)
    is_member = np.zeros(sample.table.row_count, bool)
    is_member[scan.rows[planes[settings.plane - 1].indices]] = True
    is_selected = is_member[sample.rows]
    reason = (
        f"Only plane {settings.plane} of the {len(planes)} found in the cloud is used: "
        f"{np.count_nonzero(is_selected):,} of {len(is_selected):,} points."
    )
    return sample.with_subset(is_selected, reason)


def describe_plane_selection(settings: PlaneSelectionSettings) -> list[Block]:
    """Return the note that says that only one plane is shown, with the ways back."""
    if settings.plane is None:
        return []
    actions = [
        Action("Back to the planes", {"page": "planes", "plane": None}),
        Action("Use all points", {"plane": None}),
    ]
    return [Text(f"Only the points of plane {settings.plane}.", "note", actions)]


def estimate_search_seconds(table: Table, settings: PlaneSearchSettings) -> float:
    """Return the approximate run time of `segment_sample`."""
    sampled_fraction = min(table.row_count / 12_000, 1)
    if settings.min_points:
        sampled_fraction *= min(max(table.row_count / settings.min_points / 400, 1), 20)
    return SEARCH_SECONDS * sampled_fraction + SECONDS_PER_POINT * table.row_count
