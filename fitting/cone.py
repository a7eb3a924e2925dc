"""A cone of directions around a fitted normal or direction, and its angles."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from .arrays import EPSILON, Matrix, Vector, compute_row_norms, normalize_vector
from .errors import UndeterminedError
from .flat_result import FlatFit
from .labels import align_variables
from .orientation import compute_direction, compute_normal, dip, plunge
from .spatial_blocks import SpatialBlocks

_RIM_POINTS = 1440  # finds the extremes of the rim to about five digits


@dataclass(frozen=True, eq=False)
class Region:
    """A region of the plane that is tangent to the unit sphere at the cone's axis.

    Attributes
    ----------
    stretch : ndarray of shape (2, 2)
        Maps the base region, as row vectors, onto this one.
    variance_ratios : ndarray of shape (2,), optional
        With them, the base region is where the statistic of the F test is at most `limit`.
        Without them it is the unit disc.
    """

    stretch: Matrix
    variance_ratios: Vector | None = None
    limit: float = 0.0

    def compute_radii(self, directions: Matrix) -> Vector:
        """Return the (m,) radii of a bounded base region toward (m, 2) unit `directions`."""
        if self.variance_ratios is None:
            return np.ones(len(directions))
        linear, quadratic = self.compute_coefficients(directions)
        root = np.sqrt(np.maximum(linear**2 - 4 * quadratic * self.limit, 0))
        sin2 = 2 * self.limit / (linear + root)
        return np.sqrt(sin2 / np.maximum(1 - sin2, EPSILON))

    def compute_coefficients(self, directions: Matrix) -> tuple[Vector, Vector]:
        """Return a and b, where the statistic is a t - b t² at t = sin²(angle from the axis)."""
        assert self.variance_ratios is not None
        ratios, squares = self.variance_ratios, directions**2
        first, second = squares @ (ratios - 1), squares @ (1 - 1 / ratios)
        return first - second, first * second


@dataclass(frozen=True, eq=False)
class Cone:
    """The directions that the data allow. Vectors are in original units, angles in degrees.

    Attributes
    ----------
    level : float
    interval_method : str
        The name of the method that was applied.
    reason : str or None
        Why there is no bounded cone.
    compass : ndarray of shape (3, 3)
        Turns a vector into east, north and up.
    frame : ndarray of shape (3, 3)
        The axis and the two coordinate axes of the regions, in working units.
    joint_region, marginal_region : Region or None
        For the cone, and for one angle at a time. None allows every direction.
    blocks : SpatialBlocks or None
        Those of the jackknife.
    """

    fit: FlatFit = field(repr=False)
    level: float
    interval_method: str
    reason: str | None
    compass: Matrix = field(repr=False)
    frame: Matrix = field(repr=False)
    joint_region: Region | None = field(default=None, repr=False)
    marginal_region: Region | None = field(default=None, repr=False)
    blocks: SpatialBlocks | None = field(default=None, repr=False)

    @property
    def bounded(self) -> bool:
        """Whether the allowed directions form a cone, rather than a band or the whole sphere."""
        return self.reason is None

    @property
    def approximate(self) -> bool:
        """Whether the level holds only to first order, as it does for a standardised fit."""
        return self.fit.pca.standardised

    @property
    def is_correlated(self) -> bool:
        """Whether the residuals of neighbouring points were found not to be independent."""
        return self.blocks is not None and self.blocks.is_correlated

    @cached_property
    def axis(self) -> Vector:
        """The (3,) fitted normal or direction."""
        return normalize_vector(self._to_original_units(self.frame[0]))

    @cached_property
    def angles(self) -> tuple[float, float | None]:
        """The dip and dip direction of a plane, or the plunge and trend of a line."""
        return (plunge if self._is_line else dip)(self.compass @ self.axis)

    @cached_property
    def half_angles(self) -> tuple[float, float] | None:
        """The largest and smallest angle from the axis to the rim; None if unbounded."""
        if not self.bounded:
            return None
        if self.fit.exact:
            return 0.0, 0.0
        rim = self.compute_rim(_RIM_POINTS)
        sines = compute_row_norms(np.cross(rim, self.axis))
        angles = np.degrees(np.arctan2(sines, rim @ self.axis))
        return float(angles.max()), float(angles.min())

    @cached_property
    def dip_interval(self) -> tuple[float, float] | None:
        """The lowest and highest dip, or plunge for a line; None if unbounded.

        Where the cone crosses the horizontal, the interval continues: a dip over 90 or a plunge
        under 0 leans the opposite way.
        """
        if not self.bounded:
            return None
        east, north, up = self._compass_rim.T
        tilts = np.degrees(np.arctan2(np.hypot(east, north), up))
        low, high = 0.0 if self._contains_vertical else float(tilts.min()), float(tilts.max())
        return (90 - high, 90 - low) if self._is_line else (low, high)

    @cached_property
    def dip_direction_interval(self) -> tuple[float, float] | None:
        """The dip directions, or trends for a line, clockwise from the first to the second.

        Through north that is, say, (350, 10). None if the cone is unbounded or holds the vertical.
        """
        bearing = self.angles[1]
        if not self.bounded or bearing is None or self._contains_vertical:
            return None
        east, north, _ = self._compass_rim.T
        offsets = (np.degrees(np.arctan2(east, north)) - bearing + 180) % 360 - 180
        return float(bearing + offsets.min() + 360) % 360, float(bearing + offsets.max()) % 360

    def compute_rim(self, count: int = 72) -> Matrix:
        """Return (count, 3) unit vectors, in order round the edge of the cone.

        Raises
        ------
        UndeterminedError
            If the cone is not bounded.
        """
        return self._sample_boundary(self.joint_region, count)

    def contains(self, vector: ArrayLike) -> bool:
        """Return whether the data allow ±vector, of shape (3,), as the normal or direction."""
        unit = normalize_vector(align_variables(vector, self.fit.pca.labels, "vector"), 3)
        if (region := self.joint_region) is None:
            return True
        scale = self.fit.pca.scale
        working = self.frame @ normalize_vector(unit / scale if self._is_line else unit * scale)
        along, across = abs(working[0]), np.linalg.solve(region.stretch.T, working[1:])
        if (length := np.hypot(*across)) == 0:
            return True
        if self.bounded:
            return bool(length <= along * region.compute_radii(across[None] / length)[0])
        linear, quadratic = region.compute_coefficients(across / length)
        sin2 = length**2 / (length**2 + along**2)
        return bool(sin2 * (linear - quadratic * sin2) <= region.limit)

    @property
    def _is_line(self) -> bool:
        return self.fit.dim == 1

    def _sample_boundary(self, region: Region | None, count: int) -> Matrix:
        if region is None or self.reason is not None:
            raise UndeterminedError(self.reason or "")
        # Step evenly round the ellipse as it lies in original units, from an end of its long axis.
        radii = region.compute_radii(np.eye(2))
        across = region.stretch @ self.frame[1:]
        semi_axes = self._to_original_units(radii[:, None] * across)
        rotation = np.linalg.svd(np.cross(semi_axes, self.axis))[0].T
        phase = np.linspace(0, 2 * np.pi, count, endpoint=False)
        directions = np.column_stack([np.cos(phase), np.sin(phase)]) @ rotation * radii
        directions /= compute_row_norms(directions)[:, None]
        offsets = region.compute_radii(directions)[:, None] * directions @ across
        rim = self._to_original_units(self.frame[0] + offsets)
        return rim / compute_row_norms(rim)[:, None]

    def _to_original_units(self, vectors: Matrix) -> Matrix:
        """Directions scale with the axes, and normals inversely."""
        scale = self.fit.pca.scale
        return vectors * (scale / scale.max() if self._is_line else scale.min() / scale)

    @cached_property
    def _compass_rim(self) -> Matrix:
        """The marginal rim at the end whose bearing is reported, with z down for a line."""
        angle, bearing = self.angles
        end = (compute_direction if self._is_line else compute_normal)(angle, bearing or 0.0)
        if self.fit.exact:
            rim = self.axis[None]
        else:
            rim = self._sample_boundary(self.marginal_region, _RIM_POINTS)
        rim = rim @ self.compass.T * np.sign(end @ self.compass @ self.axis)
        return rim * [1, 1, -1 if self._is_line else 1]

    @cached_property
    def _contains_vertical(self) -> bool:
        return self.contains(self.compass[2])
