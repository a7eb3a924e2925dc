from itertools import combinations, product

import numpy as np
import pytest
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from orthofit.fitting import fit_line, fit_plane


def search_exhaustively(points):
    """Return the least width over the normals of every pair of hull edges, which has each face."""
    hull = ConvexHull(points)
    pairs = {tuple(sorted(pair)) for face in hull.simplices for pair in combinations(face, 2)}
    edges = np.array([points[a] - points[b] for a, b in pairs])
    normals = np.cross(edges[:, None], edges).reshape(-1, 3)
    lengths = np.linalg.norm(normals, axis=1)
    normals = normals[lengths > 1e-12] / lengths[lengths > 1e-12, None]
    return np.ptp(points[hull.vertices] @ normals.T, axis=0).min()


@pytest.mark.parametrize("n", [4, 30, 20_000])
@pytest.mark.parametrize("thickness", [1e-5, 0.1, 2])
@pytest.mark.parametrize("seed", range(3))
def test_matches_an_exhaustive_search(n, thickness, seed):
    rng = np.random.default_rng(seed)
    points = Rotation.random(random_state=rng).apply(rng.normal(size=(n, 3)) * [3, 2, thickness])
    fit = fit_plane(points)
    assert fit.minimum_zone == pytest.approx(search_exhaustively(points), rel=1e-8)
    assert fit.minimum_zone <= fit.peak_to_valley * (1 + 1e-9)


def test_a_lattice_with_many_coplanar_points():
    lattice = np.array(list(product(range(9), range(7), range(3)))) * [1, 1, 0.01]
    points = Rotation.from_rotvec([0.3, 0.5, 0.7]).apply(lattice) + np.array([5e5, 5e6, 0])
    assert fit_plane(points).minimum_zone == pytest.approx(0.02, rel=1e-6)


def test_straightness_is_the_least_height_of_a_triangle():
    assert fit_line([[0, 0], [4, 0], [0, 3]]).minimum_zone == pytest.approx(2.4)


def test_other_flats_and_spheres_have_none():
    points = np.random.default_rng(0).normal(size=(3_000, 3))
    assert fit_line(points).minimum_zone is None
    assert fit_plane(points / np.linalg.norm(points, axis=1, keepdims=True)).minimum_zone is None
    assert fit_plane(points * [1, 2, 0]).minimum_zone == 0
