"""The planes of a table's points, with their measurements and their relations."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np

from orthofit.core.analysis import Progress
from orthofit.core.axis_columns import resolve_columns
from orthofit.core.cache import cache_result
from orthofit.core.plane_selection import segment_sample
from orthofit.core.sample import Rows, Sample, select_sample
from orthofit.data.table import Table
from orthofit.errors import ColumnSelectionError
from orthofit.fitting.arrays import Matrix, Vector
from orthofit.fitting.errors import FitError
from orthofit.fitting.flat import FlatFit, fit_flat
from orthofit.fitting.orientation import compute_strike, dip
from orthofit.fitting.planes_outline import compute_outline, measure_extent
from orthofit.fitting.planes_relations import PlanePair, PlaneSet, compare_planes, group_planes
from orthofit.fitting.uncertainty import Cone, confidence_cone

from .settings import PlanesSettings

if TYPE_CHECKING:
    from orthofit.fitting.planes import DetectedPlane, Segmentation

SEARCH_SHARE = 0.75  # of the progress bar


@dataclass(frozen=True, eq=False)
class PlaneReport:
    """One plane as it is reported. `indices` are its points in the sample."""

    number: int  # from 1
    fit: FlatFit
    indices: Rows
    tolerance: float
    noise: float
    cone: Cone

    @property
    def normal(self) -> Vector:
        """The (3,) unit normal, in the order of the columns."""
        assert self.fit.normal is not None
        return self.fit.normal

    @cached_property
    def extent(self) -> tuple[float, float]:
        """Its length and its width."""
        return measure_extent(self.fit)

    @cached_property
    def outline(self) -> Matrix:
        """The (m, 2, 3) segments round its patches."""
        return compute_outline(self.fit)


@dataclass(frozen=True, eq=False)
class PlanesResult:
    """The planes of a sample, largest first."""

    sample: Sample
    segmentation: "Segmentation"
    planes: tuple[PlaneReport, ...]
    is_tolerance_given: bool

    @cached_property
    def labels(self) -> Rows:
        """(n,) each point's index in `planes`, or -1 if it is on none or was excluded."""
        if not self.sample.excluded_mask.any():
            return self.segmentation.labels
        labels = np.full(len(self.sample.points), -1, np.int32)
        for label, plane in enumerate(self.planes):
            labels[plane.indices] = label
        return labels

    @property
    def used_count(self) -> int:
        """The number of points that were not excluded."""
        return len(self.sample.points) - int(np.count_nonzero(self.sample.excluded_mask))

    @property
    def unassigned_count(self) -> int:
        """The number of those that are on no plane."""
        return self.used_count - sum(plane.fit.n for plane in self.planes)

    @cached_property
    def pairs(self) -> list[PlanePair]:
        """The angle of each pair of planes, and its gap if they are parallel."""
        return compare_planes(*self._get_geometry())

    @cached_property
    def sets(self) -> list[PlaneSet]:
        """The sets of planes of similar orientation."""
        return group_planes(*self._get_geometry())

    @cached_property
    def set_indices(self) -> dict[int, int]:
        """The index in `sets` of each plane, by its index."""
        return {member: i for i, plane_set in enumerate(self.sets) for member in plane_set.members}

    def compute_attitude(self, normal: Vector) -> dict[str, float | None]:
        """Return the dip, dip direction and strike, which are None for columns with no compass."""
        frame = self.sample.frame
        angle, direction = (None, None) if frame is None else dip(frame @ normal)
        return {"dip": angle, "dip_direction": direction, "strike": compute_strike(direction)}

    def _get_geometry(self) -> tuple[Matrix, Matrix]:
        normals = np.reshape([plane.normal for plane in self.planes], (-1, 3))
        return normals, np.reshape([plane.fit.mean for plane in self.planes], (-1, 3))


@cache_result(PlanesSettings)
def compute_planes(table: Table, settings: PlanesSettings, progress: Progress) -> PlanesResult:
    """Find and measure the planes of the three columns that `settings` choose."""
    names = resolve_columns(table, settings.columns)
    if len(names) != 3:
        message = f"Finding planes needs 3 numeric columns, not {len(names)}."
        suggestion = {"columns": ()} if len(table.get_default_columns()) == 3 else {}
        raise ColumnSelectionError(
            message, parameter="columns", columns=tuple(names), suggestion=suggestion
        )
    report = progress or (lambda fraction: None)
    sample = select_sample(table, names, settings.exclude)
    segmentation = segment_sample(sample, settings, lambda done: report(SEARCH_SHARE * done))
    planes = []
    for number, plane in enumerate(segmentation.planes, 1):
        report(SEARCH_SHARE + (1 - SEARCH_SHARE) * (number - 1) / len(segmentation.planes))
        planes.append(_report_plane(number, plane, sample, settings.level, settings.intervals))
    return PlanesResult(sample, segmentation, tuple(planes), settings.tolerance is not None)


def _report_plane(
    number: int,
    plane: "DetectedPlane",
    sample: Sample,
    level: float,
    intervals: Literal["robust", "classical"],
) -> PlaneReport:
    fit, indices = plane.fit, plane.indices
    if (is_excluded := sample.excluded_mask[indices]).any():
        indices = indices[~is_excluded]
        try:
            fit = fit_flat(sample.points[indices], 2)
        except FitError as error:
            message = f"exclude leaves too few points to determine plane {number}."
            raise FitError(message, parameter="exclude", suggestion={"exclude": ()}) from error
    cone = confidence_cone(fit, level, sample.frame, intervals)
    return PlaneReport(number, fit, indices, plane.tolerance, plane.noise, cone)
