"""The fits to a sample and to its groups. Everything derived from them is computed when read."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Literal

import numpy as np

from orthofit.core.sample import Rows, Sample
from orthofit.fitting.arrays import Mask, Matrix, Vector
from orthofit.fitting.errors import UndeterminedError
from orthofit.fitting.flat import FlatFit
from orthofit.fitting.flat_intervals import FlatIntervals, compute_flat_intervals
from orthofit.fitting.mixed_planes import count_mixed_planes
from orthofit.fitting.ordinary import OrdinaryPlane, ordinary_plane
from orthofit.fitting.orientation import angle_between, compute_strike, dip, plunge
from orthofit.fitting.pca import PCA
from orthofit.fitting.uncertainty import Cone, build_likelihood_cone, confidence_cone
from orthofit.fitting.weighted_flat import WeightedFlatFit

from .error_inputs import RowErrors


@dataclass(frozen=True, eq=False)
class FlatMethod:
    """How a flat and its intervals are computed."""

    dim: int
    scale: bool = False
    robust: bool = False
    errors: RowErrors = field(default_factory=RowErrors)
    intervals: Literal["robust", "classical"] = "robust"
    level: float = 0.95


@dataclass(frozen=True, eq=False)
class SubsetFit:
    """One fit: to all of a sample, or to one group. Without a `fit`, `problem` says why.

    Attributes
    ----------
    members : ndarray of int, optional
        The indices in the sample of the fitted points. None means all of them.
    outlier_indices : ndarray of int
        Those of the points that a robust fit set aside.
    """

    sample: Sample
    method: FlatMethod
    label: str
    fit: FlatFit | None
    members: Rows | None = None
    outlier_indices: Rows = field(default_factory=lambda: np.zeros(0, np.intp))
    problem: str = ""
    is_dominant_plane: bool = False

    @property
    def index(self) -> Rows | slice:
        """Selects the fitted points from an array with a row for each point of the sample."""
        return slice(None) if self.members is None else self.members

    @property
    def is_weighted(self) -> bool:
        """Whether the rows count unequally, or an intrinsic scatter was estimated."""
        return isinstance(self.fit, WeightedFlatFit)

    @property
    def axis(self) -> Vector | None:
        """The vector that orients the fit, in the data's units: a normal or a direction."""
        if self.fit is None:
            return None
        return self.fit.original_direction if self.fit.dim == 1 else self.fit.original_normal

    @cached_property
    def angles(self) -> dict[str, float | None]:
        """Dip, dip direction and strike, or plunge and trend. Empty without coordinates."""
        if self.axis is None or self.sample.frame is None:
            return {}
        if self.method.dim == 1:
            return dict(
                zip(("plunge", "trend"), plunge(self.sample.frame @ self.axis), strict=True)
            )
        angle, bearing = dip(self.sample.frame @ self.axis)
        return {"dip": angle, "dip_direction": bearing, "strike": compute_strike(bearing)}

    @cached_property
    def intervals(self) -> FlatIntervals | None:
        """The intervals of a fit with errors for each row, weights or scatter."""
        if not isinstance(self.fit, WeightedFlatFit):
            return None
        is_spatial = self.sample.frame is not None
        return compute_flat_intervals(
            self.fit, self.method.level, self.method.intervals, is_spatial
        )

    @cached_property
    def cone(self) -> Cone | None:
        """The confidence cone of a fit to three columns."""
        if self.fit is None or self.fit.pca.p != 3:
            return None
        if self.intervals:
            return build_likelihood_cone(self.intervals, self.sample.frame)
        return confidence_cone(
            self.fit, self.method.level, self.sample.frame, self.method.intervals
        )

    @property
    def interval_method(self) -> str | None:
        """The name of the method behind the intervals, if there are any."""
        source = self.intervals or self.cone
        return source.interval_method if source else None

    @property
    def chi_square(self) -> tuple[float, int] | None:
        """χ² and its degrees of freedom, if errors were given."""
        fit = self.fit
        if fit is None or self.method.errors.sds is None:
            return None
        if isinstance(fit, WeightedFlatFit):
            return fit.chi_square or 0.0, fit.degrees_of_freedom
        return fit.sse, (fit.n - fit.dim - 1) * (fit.pca.p - fit.dim)

    def compute_fitted_points(self, indices: Rows, is_true_position: bool = False) -> Matrix:
        """Return the (m, p) most likely positions on the flat, of the sample's points `indices`.

        With `is_true_position` they keep their intrinsic scatter. A point that took no part in a
        weighted fit is projected orthogonally.
        """
        fit = self.fit
        assert fit is not None
        fitted = fit.flat.project(self.sample.points[indices])
        if isinstance(fit, WeightedFlatFit):
            members = np.arange(fit.n) if self.members is None else self.members
            positions = np.searchsorted(members, indices).clip(max=fit.n - 1)
            is_member = members[positions] == indices
            likeliest = fit.true_positions if is_true_position and fit.chi_square else fit.fitted
            fitted[is_member] = likeliest[positions[is_member]]
        return fitted


@dataclass(frozen=True, eq=False)
class FlatResult:
    """The fit to the whole sample, and those to its groups."""

    sample: Sample
    method: FlatMethod
    whole: SubsetFit
    pca: PCA
    group: str = ""
    levels: tuple[str, ...] = ()
    codes: Rows | None = None  # (n,) each point's index in `levels`
    groups: tuple[SubsetFit, ...] = ()  # one for each level, when groups are fitted on their own

    @property
    def noun(self) -> str:
        """What the flat is called."""
        dim, p = self.method.dim, len(self.sample.names)
        return {1: "line", 2: "plane"}.get(dim, "hyperplane" if dim == p - 1 else f"{dim}-D flat")

    @property
    def fit(self) -> FlatFit:
        """The fit to the whole sample. Raises UndeterminedError if there is none."""
        if self.whole.fit is None:
            raise UndeterminedError(self.whole.problem)
        return self.whole.fit

    @cached_property
    def outliers(self) -> Mask:
        """The (n,) points that a robust fit set aside: each group's own, if groups are fitted."""
        mask = np.zeros(len(self.sample.points), bool)
        mask[self.whole.outlier_indices] = True
        return mask

    @cached_property
    def distances(self) -> Vector:
        """The (n,) distances from the fit to the whole sample, of excluded points too."""
        if self.whole.members is None:
            return self.fit.distances
        return self.fit.compute_distances(self.sample.points)

    @cached_property
    def own_distances(self) -> Vector:
        """The (n,) distances from each point's group's fit, where it has one, else `distances`."""
        distances = self.distances.copy() if self.groups else self.distances
        for code, part in enumerate(self.groups):
            if part.fit:
                is_member = self.codes == code
                distances[is_member] = part.fit.compute_distances(self.sample.points[is_member])
        return distances

    @property
    def distance_unit(self) -> str:
        """The unit of distances, or "" if it is unknown or they are in working units."""
        return self.sample.unit if (self.pca.scale == 1).all() else ""

    @cached_property
    def ordinary(self) -> OrdinaryPlane | None:
        """Least squares of the last column on the others, where that exists beside a plane."""
        try:
            return ordinary_plane(self.fit) if self.fit.normal is not None else None
        except UndeterminedError:
            return None

    @cached_property
    def mixed_plane_count(self) -> int:
        """The number of large surfaces that a single plane through coordinates mixes, or 0."""
        if self.whole.fit is None or self.groups or self.sample.frame is None:
            return 0
        return count_mixed_planes(self.fit)

    def compute_group_angles(self) -> list[tuple[str, str, float]]:
        """Return the angle in degrees between the fits of each pair of groups."""
        axes = [(part.label, part.axis) for part in self.groups if part.axis is not None]
        return [(a, b, angle_between(u, v)) for (a, u), (b, v) in combinations(axes, 2)]
