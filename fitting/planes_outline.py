"""The extent and the outline of a plane's points."""

import numpy as np

from .arrays import Matrix, Vector
from .flat import FlatFit

MAX_OUTLINE_POINTS = 1_500
MAX_EXTENT_POINTS = 20_000
TRIMMED_FRACTION = 0.002  # at each end, for the clutter that lies in a plane by chance
MAX_EDGE_RADII = 2.5  # a triangle with a longer edge, in neighbourhood radii, spans a void
MIN_CONVEX_FILL = 0.88  # a patch that fills this much of its convex hull is outlined by it


def measure_extent(fit: FlatFit) -> tuple[float, float]:
    """Return the length and the width of the least rectangle round the points of a plane.

    The outermost 0.2% on each side are left out, and allowed for as if the density were even.
    """
    scores = _sample_scores(fit, MAX_EXTENT_POINTS)
    width, length = sorted(_measure_sides(scores, _find_sides(scores)).tolist())
    return length, width


def compute_outline(fit: FlatFit) -> Matrix:
    """Return the (m, 2, 3) segments that bound each separate patch of a plane in three variables.

    A patch is a connected set of short Delaunay triangles of a sample of the points.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial import ConvexHull, Delaunay, KDTree, QhullError

    scores = _sample_scores(fit, MAX_EXTENT_POINTS)
    positions = _project_scores(scores, _find_sides(scores))
    low, high = np.quantile(
        positions, [TRIMMED_FRACTION, 1 - TRIMMED_FRACTION], 1, method="nearest"
    )
    is_inside = ((low <= positions.T) & (high >= positions.T)).all(axis=1)
    scores = np.unique(scores[is_inside][:MAX_OUTLINE_POINTS], axis=0)
    points = scores / fit.pca.spreads[0]
    try:
        triangles = Delaunay(points).simplices
    except QhullError:  # The sample is collinear.
        return np.zeros((0, 2, 3))
    radii = KDTree(points).query(points, [min(9, len(points))])[0][:, 0]
    sides = points[triangles] - points[np.roll(triangles, 1, axis=1)]
    limits = MAX_EDGE_RADII * radii[triangles].min(axis=1)
    is_short = np.linalg.norm(sides, axis=2).max(axis=1) <= limits
    triangles, sides = triangles[is_short], sides[is_short]
    areas = np.abs(np.linalg.det(sides[:, :2])) / 2
    edges = np.sort(np.stack([triangles, np.roll(triangles, 1, axis=1)], 2).reshape(-1, 2), axis=1)
    graph = coo_array((np.ones(len(edges)), tuple(edges.T)), shape=(len(points),) * 2)
    patches = connected_components(graph, directed=False)[1]
    # An edge is on the boundary if only one triangle has it.
    _, first, counts = np.unique(edges @ [len(points), 1], return_index=True, return_counts=True)
    boundary, segments = edges[first[counts == 1]], [edges[:0]]
    patch_areas = np.bincount(patches[triangles[:, 0]], areas)
    for patch in np.flatnonzero(patch_areas > 0.01 * patch_areas.sum()):
        members = np.flatnonzero(patches == patch)
        hull = ConvexHull(points[members], qhull_options="QJ")
        is_convex = patch_areas[patch] >= MIN_CONVEX_FILL * hull.volume
        own_boundary = boundary[patches[boundary[:, 0]] == patch]
        segments.append(members[hull.simplices] if is_convex else own_boundary)
    return fit.mean + scores[np.vstack(segments)] @ fit.basis


def _sample_scores(fit: FlatFit, limit: int) -> Matrix:
    """Return the (m, 2) coordinates in the plane of at most `limit` points, in random order."""
    indices = np.random.default_rng(0).choice(fit.n, min(fit.n, limit), replace=False)
    return (fit.points[indices] - fit.mean) @ fit.basis.T


def _find_sides(scores: Matrix) -> Vector:
    """Return the (2,) directions in degrees of the sides of the least rectangle round points."""
    coarse, angle = scores[:MAX_OUTLINE_POINTS], 45.0
    # Principal axes would not do: those of a square are arbitrary.
    for step in (6.0, 0.75, 0.1):
        angles = angle + step * np.arange(-8, 9)
        areas = _measure_sides(coarse, angles) * _measure_sides(coarse, angles + 90)
        angle = angles[areas.argmin()]
    return np.array([angle, angle + 90])


def _project_scores(scores: Matrix, degrees: Vector) -> Matrix:
    angles = np.radians(degrees)
    return np.column_stack([np.cos(angles), np.sin(angles)]) @ scores.T


def _measure_sides(scores: Matrix, degrees: Vector) -> Vector:
    """Return the trimmed range of (m, 2) points in each direction."""
    positions, count = np.sort(_project_scores(scores, degrees), axis=1), len(scores)
    trimmed = int(TRIMMED_FRACTION * count)
    return (positions[:, -1 - trimmed] - positions[:, trimmed]) * count / (count - 2 * trimmed)
