"""The sample on which planes are searched, and the local surface at each of its points."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .arrays import EPSILON, Mask, Matrix, Vector

Indices = NDArray[np.intp]

BLOCK_SIZE = 1 << 15  # points, so that a block's temporaries stay in the cache
NEIGHBOUR_COUNT = 12
MAX_LOCAL_THICKNESS = 0.3  # RMS distance from the tangent plane, over the SD across the surface
MIN_LOCAL_WIDTH = 0.15  # SD across the surface over SD along it; less is a line
_COARSENING_FACTOR = 5
# Higher would let rounding change the sample. Lower would leave gaps in it, since the points with
# one hash lie on concentric spheres.
_HASH_FREQUENCY = 997.0
_MIN_HASH_PERIODS = 1_000
_MAX_HASH_STEPS = 10
_PROJECTION = (0.5772156649015329, 0.3010299956639812, 0.7390851332151607)


@dataclass(frozen=True, eq=False)
class SearchSample:
    """Distinct points in a pseudo-random order, so that every prefix is a sample too.

    Attributes
    ----------
    points : ndarray of shape (m, 3)
        In working coordinates: (x - origin) / scale.
    fraction : float
        The probability with which each distinct point was drawn.
    resolution : float
        The distance below which rounding error dominates, in working units.
    lattice_step : float
        The least difference between two values of a coordinate, in working units.
    """

    points: Matrix
    origin: Vector
    scale: float
    fraction: float
    resolution: float
    lattice_step: float


@dataclass(frozen=True, eq=False)
class LocalSurfaces:
    """The tangent plane at each of m points, fitted at the finest scale at which there is one."""

    neighbours: NDArray[np.int32]  # (m, k) the nearest points
    radii: Vector  # (m,) the distance to the farthest of them
    centres: Matrix  # (m, 3)
    normals: Matrix  # (m, 3)
    noise: Vector  # (m,) the SD of the distances from the tangent plane
    supports: Vector  # (m,) the radius within which the tangent plane was fitted
    levels: Indices  # (m,) how often the sample was thinned for that
    is_planar: Mask  # (m,) whether there is a tangent plane, and the point lies on it


def draw_sample(points: Matrix, size: int, seed: int) -> SearchSample:
    """Draw about `size` distinct points, whatever their order, position, rotation and unit.

    A point is drawn if a hash of its relative distance from the centroid is small. Copies of a
    point have one hash, so they are drawn together and count once.
    """
    keys = _hash_points(points, seed)
    fraction = min(size / len(points), 1.0)
    while True:
        indices = np.flatnonzero(keys < fraction)
        indices = indices[np.unique(_compute_signatures(points[indices]), return_index=True)[1]]
        if fraction == 1 or len(indices) > 0.8 * size:
            break
        fraction = min(fraction * size / max(len(indices), size / 16), 1.0)
    if len(indices) > 2 * size:  # Equidistant points, as on a sphere, have equal hashes.
        fraction *= size / len(indices)
        indices = np.random.default_rng(seed).permutation(indices)[:size]
    sample = points[indices[np.argsort(keys[indices], kind="stable")]]
    columns = np.sort(sample.T, axis=1)
    origin = columns[:, len(sample) // 2]
    centred = sample - origin
    scale = float(np.median(np.abs(centred).max(axis=1))) or 1.0
    working = centred.clip(-1e50 * scale, 1e50 * scale) / scale  # so that squares are finite
    steps = np.diff(columns, axis=1)
    resolution = 1e-12 + 4 * EPSILON * float(np.abs(origin).max()) / scale
    lattice_step = float(steps.min(initial=np.inf, where=steps > resolution * scale)) / scale
    return SearchSample(working, origin, scale, fraction, resolution, lattice_step)


def _compute_signatures(points: Matrix) -> Vector:
    """Return one number for each point, equal only for copies of a point."""
    x, y, z = (points - points[:1]).T
    return x * _PROJECTION[0] + y * _PROJECTION[1] + z * _PROJECTION[2]


def _hash_points(points: Matrix, seed: int) -> Vector:
    """Return (n,) numbers in [0, 1) that do not change under a similarity transformation."""
    centroid = np.array([column.mean() for column in points.T])[:, None]
    unit = float(np.abs(points[:: max(len(points) // 64, 1)].T - centroid).max()) or 1.0
    keys = np.empty(len(points))
    for start in range(0, len(points), BLOCK_SIZE):
        block = np.subtract(points[start : start + BLOCK_SIZE].T, centroid, order="C")
        block /= unit
        np.einsum("ij,ij->j", block, block, out=keys[start : start + BLOCK_SIZE])
    keys += np.finfo(float).tiny
    keys /= keys.mean()
    np.log(keys, out=keys)
    keys *= _HASH_FREQUENCY
    # Far from the centroid, as when one stray point drags it away, a cloud spans few periods.
    for _ in range(_MAX_HASH_STEPS):
        counts = np.bincount(keys.astype(np.int64) & 0xFFFF)
        if np.count_nonzero(counts > len(keys) // 50_000) >= min(_MIN_HASH_PERIODS, len(keys) // 8):
            break
        keys *= 8
    keys += np.random.default_rng(seed).random()
    keys -= np.floor(keys)
    return keys


def estimate_local_surfaces(points: Matrix) -> LocalSurfaces:
    """Fit a tangent plane to the neighbours of each of the (m, 3) points of a `SearchSample`.

    Where the points are closer together than their noise, or lie along scan lines, the nearest
    ones show no plane. There the neighbours are taken from ever shorter prefixes of the sample.
    """
    from scipy.spatial import KDTree

    point_count = len(points)
    count = min(NEIGHBOUR_COUNT if point_count > 500 else 8, point_count)
    columns = np.ascontiguousarray(points.T)
    centres, normals = np.empty((2, point_count, 3))
    noise, supports = np.empty((2, point_count))
    is_planar, levels = np.zeros(point_count, bool), np.zeros(point_count, np.intp)
    prefix_size, pending = point_count, np.zeros(0, np.intp)
    while prefix_size == point_count or (len(pending) and prefix_size >= count):
        tree = KDTree(points[:prefix_size], 24, balanced_tree=False, compact_nodes=False)
        if prefix_size == point_count:
            pending = tree.indices  # Queries are faster in the order of the tree.
        distances, nearest = tree.query(points[pending], count)
        if prefix_size == point_count:
            neighbours, radii = np.empty((point_count, count), np.int32), np.empty(point_count)
            neighbours[pending], radii[pending] = nearest, distances[:, -1]
        centre, normal, rms, is_flat = _fit_tangent_planes(columns.take(nearest.T, axis=1))
        centres[pending], normals[pending], supports[pending] = centre, normal, distances[:, -1]
        noise[pending], is_planar[pending] = rms * np.sqrt(count / max(count - 3, 1)), is_flat
        pending, prefix_size = pending[~is_flat], prefix_size // _COARSENING_FACTOR
        levels[pending] += 1
    offsets = np.abs(np.einsum("ij,ij->i", points - centres, normals))
    is_planar &= offsets <= 3.5 * noise + 1e-9 * supports
    return LocalSurfaces(neighbours, radii, centres, normals, noise, supports, levels, is_planar)


def _fit_tangent_planes(groups: Matrix) -> tuple[Matrix, Matrix, Vector, Mask]:
    """Return the centre, normal, RMS and planarity of m groups of k points, given as (3, k, m).

    The 3 × 3 eigenproblems are solved in closed form, ten times faster than by LAPACK.
    """
    centres = groups.mean(axis=1)
    groups -= centres[:, None]
    pairs = ((0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2))
    moments = np.array([np.einsum("km,km->m", groups[i], groups[j]) for i, j in pairs])
    with np.errstate(all="ignore"):
        trace = moments[:3].sum(axis=0)
        xx, yy, zz, xy, xz, yz = moments / trace
        a, b, c = xx - 1 / 3, yy - 1 / 3, zz - 1 / 3
        radius = np.sqrt((a * a + b * b + c * c + 2 * (xy * xy + xz * xz + yz * yz)) / 6)
        determinant = a * (b * c - yz * yz) - xy * (xy * c - yz * xz) + xz * (xy * yz - b * xz)
        angle = np.arccos(np.clip(determinant / (2 * radius**3), -1, 1)) / 3
        largest = 1 / 3 + 2 * radius * np.cos(angle)
        smallest = 1 / 3 + 2 * radius * np.cos(angle + 2 * np.pi / 3)
        # Every row of the adjugate of (C - smallest I) is a multiple of the normal.
        a, b, c = xx - smallest, yy - smallest, zz - smallest
        ab, ac, bc = xz * yz - xy * c, xy * yz - xz * b, xy * xz - a * yz
        diagonal = np.array([b * c - yz * yz, a * c - xz * xz, a * b - xy * xy])
        adjugate = np.array([[diagonal[0], ab, ac], [ab, diagonal[1], bc], [ac, bc, diagonal[2]]])
        normals = adjugate[diagonal.argmax(axis=0), :, np.arange(len(trace))]
        normals /= np.sqrt(np.einsum("mi,mi->m", normals, normals))[:, None]
        residuals = np.einsum("ikm,im->km", groups, np.ascontiguousarray(normals.T))
        sse = np.einsum("km,km->m", residuals, residuals)
        middle = 1 - largest - smallest
        is_planar = sse < MAX_LOCAL_THICKNESS**2 * middle * trace
        is_planar &= middle > MIN_LOCAL_WIDTH**2 * largest
    return centres.T, np.nan_to_num(normals), np.sqrt(sse / groups.shape[1]), is_planar
