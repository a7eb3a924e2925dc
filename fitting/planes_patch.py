"""A candidate plane on the search sample, and the tests that tell a plane from other shapes."""

from dataclasses import dataclass

import numpy as np

from .arrays import Mask, Matrix, Vector
from .planes_sample import Indices

TOLERANCE_SDS = 3.5
MAX_ROUGHNESS = 3.0  # a plane's RMS may be this multiple of its local noise,
MAX_WARP = 0.025  # or this fraction of its SD across, if that is more
MAX_ROUGH_WARP = 0.08  # or this, if the plane then holds a whole surface
MAX_FILL = 0.32  # median distance over tolerance: 0.19 for normal noise, 0.5 for an even fill
MAX_THICKNESS = 0.2  # RMS over SD across, for a plane of many points
FALSE_ALARM_RATE = 1e-4
MAX_SHELL_RATIO = 0.3  # points between 1 and 3 tolerances from a plane, over those within 1
MIN_CURVED_DEGREES = 5.0  # the turn of the normal across a patch that may be part of a curve
MAX_PLANAR_DEGREES = 30.0  # the turn beyond which a smoothly bent patch is no plane


@dataclass(frozen=True, eq=False)
class Patch:
    """The orthogonal fit to some points of the sample, in working units."""

    members: Indices
    centre: Vector  # (3,)
    axes: Matrix  # (3, 3) rows: along, across, normal
    spreads: Vector  # (3,) RMS along each axis
    noise: float  # the SD about the local tangent planes
    tolerance: float
    max_warp: float

    @property
    def normal(self) -> Vector:
        """The (3,) unit normal."""
        return self.axes[2]

    @property
    def rms(self) -> float:
        """The root mean square distance of the members."""
        return float(self.spreads[2])

    def compute_distances(self, points: Matrix) -> Vector:
        """Return the signed distances of (m, 3) points."""
        return points @ self.normal - self.centre @ self.normal

    def transform_points(self, points: Matrix) -> Matrix:
        """Return the (3, m) coordinates of (m, 3) points along `axes`."""
        return self.axes @ points.T - (self.axes @ self.centre)[:, None]


@dataclass(frozen=True, eq=False)
class PatchFitter:
    """Fits patches to the (m, 3) `points`, and gives each its tolerance."""

    points: Matrix
    resolution: float
    tolerance: float | None  # the user's, in working units

    def fit_patch(self, members: Indices, noise: float, max_warp: float = MAX_WARP) -> Patch:
        """Return the plane through `members`, whose local noise is `noise`."""
        columns = np.ascontiguousarray(self.points.take(members, axis=0).T)
        centre = columns.mean(axis=1)
        columns -= centre[:, None]
        axes = np.linalg.eigh(columns @ columns.T)[1].T[::-1]
        # Measured, since the least eigenvalue of an exact plane is rounding error squared.
        scores = axes @ columns
        spreads = np.sqrt(np.einsum("ij,ij->i", scores, scores) / len(members))
        tolerance = self.choose_tolerance(noise, spreads[2], max_warp * spreads[1])
        return Patch(members, centre, axes, spreads, noise, tolerance, max_warp)

    def choose_tolerance(self, noise: float, rms: float = 0.0, max_rms: float = 0.0) -> float:
        """Return the distance within which the search takes points for a plane.

        It follows the plane's RMS up to a limit, without which it would grow round any curve.
        """
        if self.tolerance is not None:
            return max(self.tolerance, TOLERANCE_SDS * max(noise, self.resolution))
        limit = max(MAX_ROUGHNESS * noise, max_rms)
        return TOLERANCE_SDS * float(max(min(rms, limit), noise, self.resolution))


def is_thin(patch: Patch, sample_size: int) -> bool:
    """Return whether a patch is far wider than thick, and by more than chance would give."""
    degrees_of_freedom = len(patch.members) - 3
    if degrees_of_freedom < 1:
        return False
    chance = (FALSE_ALARM_RATE / sample_size) ** (1 / degrees_of_freedom)
    return bool(patch.rms < MAX_THICKNESS * chance * patch.spreads[1])


def is_truncated(patch: Patch, points: Matrix) -> bool:
    """Return whether a patch's tolerance, and not an edge, has cut it from its surface."""
    distances = np.abs(patch.compute_distances(points.take(patch.members, axis=0)))
    return bool(np.mean(distances > MAX_FILL * patch.tolerance) > 0.5)


def is_slice(patch: Patch, points: Matrix, neighbours: Indices, is_free: Mask) -> bool:
    """Return whether a patch is a slice of a volume: as dense beside its band as within it.

    `neighbours` are the points next to any member, and `is_free` those of no other plane.
    """
    distances = np.abs(patch.compute_distances(points[neighbours])) / patch.tolerance
    shell_count = np.count_nonzero((distances > 1) & (distances < 3) & is_free[neighbours])
    return bool(shell_count > MAX_SHELL_RATIO * np.count_nonzero(distances <= 1))


def find_curved_surface(patch: Patch, points: Matrix) -> Indices | None:
    """Return the points of the curved surface of which a patch is a part, if there is one.

    A quadric must fit the patch much better than the plane does, and either bend far within it,
    or go on to fit the points beyond its tolerance.
    """
    if len(patch.members) < 12:
        return None
    members = patch.members[:: len(patch.members) // 1000 + 1]
    along, across, heights = patch.transform_points(points[members])
    terms = _build_quadric_terms(along / patch.spreads[0], across / patch.spreads[1])
    coefficients = np.linalg.lstsq(terms.T, heights)[0]
    rms = float(np.sqrt(np.sum((heights - coefficients @ terms) ** 2) / (len(heights) - 6)))
    if rms > 0.7 * patch.rms:
        return None
    uu, uv, vv = coefficients[3:]
    # The change of slope between the ends of a uniform patch, which is √12 SDs long.
    slopes = np.array([[2 * uu, uv], [uv, 2 * vv]]) / patch.spreads[:2, None] * np.sqrt(12)
    turn = np.degrees(np.linalg.norm(slopes, 2))
    if turn < MIN_CURVED_DEGREES:
        return None
    along, across, heights = patch.transform_points(points)
    along, across = along / patch.spreads[0], across / patch.spreads[1]
    near = np.flatnonzero(np.maximum(np.abs(along), np.abs(across)) < 3.5)
    predicted = coefficients @ _build_quadric_terms(along[near], across[near])
    # The second term allows for the difference between a parabola and the true curve.
    is_on_quadric = np.abs(heights[near] - predicted) < 3 * rms + 0.15 * np.abs(predicted)
    beyond_count = np.count_nonzero(is_on_quadric & (np.abs(heights[near]) > patch.tolerance))
    is_curved = turn > MAX_PLANAR_DEGREES or beyond_count > 0.15 * len(patch.members)
    return near[is_on_quadric] if is_curved else None


def is_inflection(patch: Patch, points: Matrix, exit_count: int) -> bool:
    """Return whether a patch is the nearly flat flank of a smoothly undulating surface.

    There a quartic explains all but the noise, and the surface leaves the patch's band without an
    edge. `exit_count` is the number of adjacent points beyond the band with a similar normal.
    """
    if patch.rms < 2 * patch.noise or exit_count < max(2 * np.sqrt(len(patch.members)), 10):
        return False
    return measure_roughness(patch, points) < min(1.2 * patch.noise, 0.4 * patch.rms)


def measure_roughness(patch: Patch, points: Matrix) -> float:
    """Return the SD of a patch's points about a quartic surface."""
    along, across, heights = patch.transform_points(points[patch.members[:1000]])
    u, v = along / patch.spreads[0], across / patch.spreads[1]
    terms = np.array([u**i * v**j for i in range(5) for j in range(5 - i)])
    residuals = heights - np.linalg.lstsq(terms.T, heights)[0] @ terms
    return float(np.sqrt(residuals @ residuals / max(len(heights) - len(terms), 1)))


def _build_quadric_terms(u: Vector, v: Vector) -> Matrix:
    return np.array([np.ones(len(u)), u, v, u * u, u * v, v * v])


def find_layer_boundary(distances: Vector, min_gap: float, min_count: int) -> float | None:
    """Return the distance that separates two parallel layers, such as the faces of a thin wall.

    The split is Otsu's. It stands if the layers are over `min_gap` and over 5 SDs apart; the
    halves of one normal or uniform layer are 2.7 and 3.5 SDs apart.
    """
    count = len(distances)
    if count < 2 * min_count:
        return None
    ordered = np.sort(distances - distances.mean())
    sizes = np.arange(min_count, count - min_count + 1)
    sums = np.cumsum(ordered)[sizes - 1]
    size = sizes[np.argmax(sums**2 / (sizes * (count - sizes)))]
    lower, upper = ordered[:size], ordered[size:]
    gap, spread = upper.mean() - lower.mean(), np.sqrt((lower.var() + upper.var()) / 2)
    if gap <= max(min_gap, 5 * spread):
        return None
    return float(distances.mean() + (lower[-1] + upper[0]) / 2)
