"""The minimum zone of ISO 1101: the least width of a set of points.

The width is the distance from the origin to the boundary of the set of differences between
points. The expanding polytope algorithm finds it exactly. It grows a polytope inside that set,
always at the facet nearest the origin, until that facet lies on the boundary.
"""

from collections import Counter
from itertools import combinations, product

import numpy as np

from .arrays import Matrix, Vector
from .pca import PCA

_TOLERANCE = 1e-10  # relative gap between the lower and the upper bound at convergence
_MAX_VERTICES = 600  # only a cloud of nearly constant width, such as a sphere, needs more
_MAX_CANDIDATES = 2_000  # extreme points taken from each pass over all the points


def compute_minimum_zone(decomposition: PCA, points: Matrix) -> float | None:
    """Return the least distance between two parallel hyperplanes that enclose `points`.

    Parameters
    ----------
    decomposition : PCA
        Of `points`, with full rank.
    points : ndarray of shape (n, p)
        With p equal to 2 or 3.

    Returns
    -------
    float or None
        In working units. None if the width is nearly the same in every direction.
    """
    # Whitening keeps the facets well conditioned. A facet a · y = 1 is 1 / |a / spreads| away.
    spreads, p = decomposition.spreads, decomposition.p
    whitening = decomposition.components / decomposition.scale / spreads[:, None]
    columns = whitening @ np.subtract(points.T, decomposition.mean[:, None], order="C")
    vertices = _find_initial_vertices(columns)
    facets = list(product(*((2 * axis, 2 * axis + 1) for axis in range(p))))
    normals = _compute_facet_normals(vertices, facets)
    candidates = columns[:, :1]
    while len(vertices) < _MAX_VERTICES:
        inverse_distances = np.linalg.norm(normals * (spreads[-1] / spreads), axis=1)
        normal = normals[inverse_distances.argmax()]
        vertex = _find_support(candidates, normal)
        if normal @ vertex <= 1 + _TOLERANCE:
            candidates = np.hstack([candidates, _select_extremes(columns, normal)])
            vertex = _find_support(candidates, normal)
            if normal @ vertex <= 1 + _TOLERANCE:
                return float(spreads[-1] / inverse_distances.max())
        is_visible = normals @ vertex > 1 + _TOLERANCE / 100
        visible = [facet for facet, flag in zip(facets, is_visible, strict=True) if flag]
        ridges = Counter(ridge for facet in visible for ridge in combinations(facet, p - 1))
        added = [(*ridge, len(vertices)) for ridge, count in ridges.items() if count == 1]
        vertices = np.vstack([vertices, vertex])
        facets = [facet for facet, flag in zip(facets, is_visible, strict=True) if not flag] + added
        normals = np.vstack([normals[~is_visible], _compute_facet_normals(vertices, added)])
    return None


def _find_support(columns: Matrix, direction: Vector) -> Vector:
    """Return the difference of two of the (p, n) points that is longest along `direction`."""
    heights = direction @ columns
    return columns[:, heights.argmax()] - columns[:, heights.argmin()]


def _select_extremes(columns: Matrix, direction: Vector) -> Matrix:
    """Return the (p, m) points within a tenth of the range of either extreme, or a sample."""
    heights = direction @ columns
    extremes = [heights.argmin(), heights.argmax()]
    low, high = heights[extremes]
    margin = (high - low) / 10
    indices = np.flatnonzero((heights < low + margin) | (heights > high - margin))
    return columns[:, np.append(indices[:: len(indices) // _MAX_CANDIDATES + 1], extremes)]


def _find_initial_vertices(columns: Matrix) -> Matrix:
    """Return the (2p, p) vertices of a cross-polytope, in opposite pairs."""
    p = len(columns)
    axes = [_find_support(columns, np.eye(p)[-1])]
    while len(axes) < p:
        axes.append(_find_support(columns, np.linalg.svd(np.array(axes))[2][-1]))
    return np.array([sign * axis for axis in axes for sign in (1, -1)])


def _compute_facet_normals(vertices: Matrix, facets: list[tuple[int, ...]]) -> Matrix:
    """Return the (f, p) vectors a for which a · y = 1 on each facet."""
    ones = np.ones((vertices.shape[1], 1))
    return np.asarray(np.linalg.solve(vertices[np.array(facets)], ones)[..., 0])
