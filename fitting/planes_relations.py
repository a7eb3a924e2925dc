"""How planes relate: their angles, the gaps between parallel ones, and sets of one orientation."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from .arrays import Matrix, Vector
from .geometry import orient_upward

PARALLEL_DEGREES = 3.0
SET_DEGREES = 15.0  # the largest mean angle between the planes of two clusters that are joined


@dataclass(frozen=True)
class PlanePair:
    """Two planes by index, and the angle between them, from 0 to 90 degrees.

    `gap` is the distance between their centroids along their mean normal, or None unless they
    are parallel to within `PARALLEL_DEGREES`.
    """

    first: int
    second: int
    degrees: float
    gap: float | None


@dataclass(frozen=True, eq=False)
class PlaneSet:
    """Planes of similar orientation.

    Attributes
    ----------
    members : tuple of int
        Their indices, ascending.
    normal : ndarray of shape (3,)
        The principal axis of their normals, in which each plane counts once.
    spread : float or None
        The SD of their angles from `normal` in degrees, dividing by n - 1. None for one plane.
    spacing : float or None
        The mean distance between successive centroids along `normal`. None for one plane.
    """

    members: tuple[int, ...]
    normal: Vector
    spread: float | None
    spacing: float | None


def compute_angles(first: Matrix, second: Matrix) -> Matrix:
    """Return the (j, k) angles in degrees between axes given as (j, 3) and (k, 3) unit vectors."""
    # Unlike an arc cosine, this keeps tiny angles.
    sines = np.linalg.norm(np.cross(first[:, None], second), axis=2)
    return np.degrees(np.arctan2(sines, np.abs(first @ second.T)))


def compare_planes(normals: Matrix, centroids: Matrix) -> list[PlanePair]:
    """Return every pair of k planes.

    Parameters
    ----------
    normals, centroids : ndarray of shape (k, 3)

    Examples
    --------
    >>> compare_planes(np.array([[0, 0, 1.0], [0, 0, -1]]), np.array([[0, 0, 0], [5, 0, 2.5]]))
    [PlanePair(first=0, second=1, degrees=0.0, gap=2.5)]
    """
    angles, pairs = compute_angles(normals, normals).tolist(), []
    for i, j in combinations(range(len(normals)), 2):
        gap = None
        if angles[i][j] <= PARALLEL_DEGREES:
            bisector = normals[i] + np.sign(normals[i] @ normals[j]) * normals[j]
            gap = float(abs((centroids[j] - centroids[i]) @ bisector) / np.linalg.norm(bisector))
        pairs.append(PlanePair(i, j, angles[i][j], gap))
    return pairs


def group_planes(normals: Matrix, centroids: Matrix) -> list[PlaneSet]:
    """Cluster k planes by average linkage of their angles, cut at `SET_DEGREES`.

    Parameters
    ----------
    normals, centroids : ndarray of shape (k, 3)

    Returns
    -------
    list of PlaneSet
        In the order of their first members.
    """
    clusters = np.ones(len(normals), int)
    if len(normals) > 1:
        from scipy.cluster.hierarchy import fcluster, linkage

        angles = compute_angles(normals, normals)[np.triu_indices(len(normals), 1)]
        clusters = fcluster(linkage(angles, "average"), SET_DEGREES, "distance")
    return [
        _summarize_set(np.flatnonzero(clusters == cluster).tolist(), normals, centroids)
        for cluster in dict.fromkeys(clusters.tolist())
    ]


def _summarize_set(members: list[int], normals: Matrix, centroids: Matrix) -> PlaneSet:
    if len(members) == 1:
        return PlaneSet(tuple(members), normals[members[0]], None, None)
    normal = orient_upward(np.linalg.svd(normals[members], full_matrices=False)[2][0], 1e-12)
    angles = compute_angles(normal[None], normals[members])
    offsets = (centroids[members] - centroids[members[0]]) @ normal
    interval_count = len(members) - 1
    spread = float(np.sqrt(np.sum(angles**2) / interval_count))
    return PlaneSet(tuple(members), normal, spread, float(np.ptp(offsets)) / interval_count)
