"""Extents, outlines, angles, gaps and sets of planes."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from orthofit.fitting.flat import fit_flat
from orthofit.fitting.orientation import compute_normal
from orthofit.fitting.planes_outline import compute_outline, measure_extent
from orthofit.fitting.planes_relations import compare_planes, group_planes

AXES = Rotation.from_rotvec([0.4, -1.1, 0.7]).as_matrix()[:2]
SQUARE = np.random.default_rng(0).random((20_000, 2))


@pytest.mark.parametrize("sides", [(3, 3), (12, 5), (100, 1)])
def test_extent_is_that_of_the_rectangle_despite_stray_points(sides):
    scores = np.vstack([SQUARE, [[1.3, 0.5], [-0.2, 1.4]]]) * sides
    assert measure_extent(fit_flat(scores @ AXES, 2)) == pytest.approx(sides, rel=0.015)


@pytest.mark.parametrize(
    ("is_kept", "void"),
    [(abs(SQUARE[:, 0] - 0.5) > 0.15, (0.5, 0)), ((SQUARE < 0.4).any(axis=1), (0.7, 0.7))],
    ids=["two patches", "L shape"],
)
def test_outline_is_closed_and_does_not_span_a_void(is_kept, void):
    segments = compute_outline(fit_flat(SQUARE[is_kept] @ AXES, 2)) @ AXES.T
    assert (np.unique(segments.reshape(-1, 2), axis=0, return_counts=True)[1] % 2 == 0).all()
    assert np.linalg.norm(segments.mean(axis=1) - void, axis=1).min() > 0.12
    assert np.ptp(segments, axis=(0, 1)) == pytest.approx([1, 1], abs=0.01)


def test_sets_join_planes_that_dip_either_side_of_the_vertical():
    normals = np.array([compute_normal(*a) for a in [(88, 90), (10, 0), (88, 270), (90, 90)]])
    centroids = np.array([[0, 5, 0], [0, 0, 0], [3, 9, 0], [1, 0, 0]])
    steep, level = group_planes(normals, centroids)
    assert (steep.members, level.members, level.spread) == ((0, 2, 3), (1,), None)
    assert steep.normal == pytest.approx([1, 0, 0])
    assert (steep.spread, steep.spacing) == pytest.approx((2, 1.5))
    pairs = {(pair.first, pair.second): pair for pair in compare_planes(normals, centroids)}
    assert (pairs[0, 2].degrees, pairs[0, 2].gap) == (pytest.approx(4), None)
    assert pairs[2, 3].gap == pytest.approx(2 * np.cos(np.radians(1)))
