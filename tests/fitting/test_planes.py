"""`find_planes` on scenes whose true faces are known."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from orthofit.data.examples.scans import simulate_building
from orthofit.fitting.errors import (
    MagnitudeError,
    NonFiniteError,
    ParameterError,
    ShapeError,
    TooFewRowsError,
)
from orthofit.fitting.planes import find_planes

X, Y, Z = np.eye(3)
ORIGIN = np.zeros(3)
ROTATION = Rotation.from_rotvec([0.4, -1.1, 0.7]).as_matrix()


def sample_rectangle(generator, corner, first_side, second_side, count=3_000, noise=0.002):
    points = corner + generator.random((count, 2)) @ [first_side, second_side]
    return points + generator.normal(0, noise, points.shape)


def sample_sphere(generator, count, noise=0.0):
    points = generator.normal(size=(count, 3))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    return points + generator.normal(0, noise, points.shape)


def sample_cylinder(generator, count, noise, arc=2 * np.pi):
    angles = generator.uniform(0, arc, count)
    points = np.column_stack([np.cos(angles), np.sin(angles), generator.uniform(0, 3, count)])
    return points + generator.normal(0, noise, points.shape)


def sample_heights(generator, compute_heights, size, noise):
    x, y = generator.uniform(-size / 2, size / 2, (2, 6_000))
    return np.column_stack([x, y, compute_heights(x, y) + generator.normal(0, noise, len(x))])


def sample_rough_face(generator, amplitude=0.03, count=2_000):
    waves = generator.normal(0, 1.5, (20, 2)) * np.arange(1, 21)[:, None]

    def compute_heights(x, y):
        return sum(amplitude / k * np.sin(a * x + b * y + k) for k, (a, b) in enumerate(waves, 1))

    return sample_heights(generator, compute_heights, 3, 0.003)[:count]


def sample_grid_cube():
    u, v = np.mgrid[1:25, 1:25].reshape(2, -1) / 25
    return [np.roll(np.column_stack([u, v, 0 * u + k]), i, 1) for i in range(3) for k in (0, 1)]


def sample_scanned_interior(generator):
    """Return the faces that a scanner sees, ever more sparsely with distance."""
    beams = sample_sphere(generator, 30_000)
    ranges = np.where(beams > 0, [9, 6, 1.5], [-3, -2, -1.5]) / beams
    axes = ranges.argmin(axis=1)
    points = beams * (ranges.min(axis=1) + generator.normal(0, 0.004, len(beams)))[:, None]
    faces = 2 * axes + (beams[np.arange(len(beams)), axes] > 0)
    return [points[faces == face] for face in range(6)]


def compute_overlaps(labels, faces):
    """Return each true face's intersection over union with its best plane."""
    return [
        max(
            np.sum((faces == face) & (labels == label))
            / np.sum((faces == face) | (labels == label))
            for label in range(labels.max() + 1)
        )
        for face in range(faces.max() + 1)
    ]


SCENES = {
    "few points": lambda g: [sample_rectangle(g, ORIGIN, X, Y + Z, 10)],
    "thick plane": lambda g: [sample_rectangle(g, ORIGIN, X, Y, noise=0.03)],
    "long strip": lambda g: [sample_rectangle(g, ORIGIN, 100 * X, Y, noise=0.01)],
    "thin wall": lambda g: [sample_rectangle(g, z * Z, 9 * X, 9 * Y) for z in (0, 0.04)],
    "low step": lambda g: [sample_rectangle(g, k * (5 * X + Z / 40), 5 * X, 5 * Y) for k in (0, 1)],
    "crease": lambda g: [sample_rectangle(g, ORIGIN, s, 5 * Y) for s in (-5 * X, 5 * X + Z / 3)],
    "unequal noise": lambda g: [
        sample_rectangle(g, ORIGIN, 5 * X, 5 * Y, noise=0.001),
        sample_rectangle(g, ORIGIN, 5 * X, 5 * Z, noise=0.04),
    ],
    "stairs": lambda g: [
        sample_rectangle(g, step * np.array([0.3, 0, 0.17]), side, 1.2 * Y, 1_000)
        for step in range(4)
        for side in (-0.3 * X, 0.17 * Z)
    ],
    "coplanar patches": lambda g: [
        np.vstack([sample_rectangle(g, x * X, X, Y, 1_000) for x in (0, 2, 4)])
    ],
    "rounded heights": lambda g: [sample_rectangle(g, Z / 200, 2 * X, 2 * Y).round(2)],
    "slight warp": lambda g: [sample_heights(g, lambda x, y: (x * x + y * y) / 1e3, 10, 5e-4)],
    "exact mesh": lambda g: sample_grid_cube(),
    "exact mesh on a map": lambda g: [f @ ROTATION + [5e5, 5e6, 90] for f in sample_grid_cube()],
    "uneven density": sample_scanned_interior,
    "one rougher face": lambda g: [sample_rough_face(g, 0.05, 6_000)],
    "rough faces": lambda g: [
        sample_rough_face(g) @ np.linalg.matrix_power(ROTATION, k) + 5 * k * X for k in range(4)
    ],
}
SHAPES = {
    "small blob": lambda g: g.normal(size=(40, 3)),
    "blob": lambda g: g.normal(size=(5_000, 3)) * [3, 2, 1],
    "filled cube": lambda g: g.random((3_000, 3)),
    "duplicated blob": lambda g: np.tile(g.normal(size=(200, 3)), (100, 1)),
    "one point": lambda g: np.ones((100, 3)),
    "line": lambda g: np.outer(g.random(2_000), [9, 3, 1]) + g.normal(0, 0.01, (2_000, 3)),
    "exact line": lambda g: np.outer(g.random(500), [9, 3, 1]),
    "exact sphere": lambda g: sample_sphere(g, 3_000),
    "noisy sphere": lambda g: sample_sphere(g, 3_000, 0.01),
    "hills": lambda g: sample_heights(g, lambda x, y: np.sin(x) * np.cos(0.8 * y), 7, 0.003),
    "pipe": lambda g: sample_cylinder(g, 4_000, 0.005),
    "vault": lambda g: sample_cylinder(g, 4_000, 0.001, arc=1.2),
}


@pytest.fixture(scope="module")
def building():
    points, faces = simulate_building(np.random.default_rng(0), 40_000)
    return points, faces, find_planes(points)


def test_building_gives_its_faces_and_its_noise(building):
    _, faces, segmentation = building
    assert len(segmentation.planes) == 8
    assert min(compute_overlaps(segmentation.labels, faces)) > 0.97
    assert segmentation.noise == pytest.approx(0.01, rel=0.1)
    assert segmentation.tolerance == pytest.approx(0.035, rel=0.25)
    assert segmentation.unassigned_count == np.sum(segmentation.labels == -1)


def test_each_plane_is_the_orthogonal_fit_to_its_points(building):
    points, _, segmentation = building
    counts = [plane.fit.n for plane in segmentation.planes]
    assert counts == sorted(counts, reverse=True)
    for label, plane in enumerate(segmentation.planes):
        members = points[segmentation.labels == label]
        centred = members - members.mean(axis=0)
        distances = centred @ np.linalg.svd(centred, full_matrices=False)[2][2]
        np.testing.assert_allclose(np.abs(plane.fit.distances), np.abs(distances), atol=1e-11)
        assert np.abs(distances).max() <= plane.tolerance <= segmentation.tolerance


@pytest.mark.parametrize("scale", [1e-30, 1000])
def test_order_pose_and_unit_do_not_change_the_labels(building, scale):
    points, _, segmentation = building
    order = np.random.default_rng(1).permutation(len(points))
    moved = find_planes((points[order] @ ROTATION + [5e5, 5e6, 30]) * scale)
    assert np.mean(moved.labels == segmentation.labels[order]) > 0.999
    assert moved.tolerance == pytest.approx(scale * segmentation.tolerance, rel=1e-3, abs=0)


@pytest.mark.parametrize("name", SCENES)
def test_scene_gives_its_faces(name):
    parts = SCENES[name](np.random.default_rng(2))
    faces = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    segmentation = find_planes(np.vstack(parts))
    assert len(segmentation.planes) == len(parts)
    assert min(compute_overlaps(segmentation.labels, faces)) > 0.9


@pytest.mark.parametrize("name", SHAPES)
def test_other_shape_has_no_planes(name):
    segmentation = find_planes(SHAPES[name](np.random.default_rng(3)))
    assert segmentation.planes == () and (segmentation.labels == -1).all()
    assert segmentation.tolerance is None


def test_clump_duplicates_and_far_point_are_no_surface(building):
    points, faces, _ = building
    clump = np.random.default_rng(4).normal([6, 4, 1.5], [0.1, 0.1, 0.002], (10_000, 3))
    copies = np.tile([[6, 4, 2], [5, 4, 2], [6, 3, 2]], (20_000, 1))
    labels = find_planes(np.vstack([points, clump, copies, [[1e9, 0, 0]]])).labels
    assert labels.max() == 7 and (labels[len(points) :] == -1).all()
    assert min(compute_overlaps(labels[: len(points)], faces)) > 0.97


def test_tolerance_and_min_points_override(building):
    points, faces, _ = building
    narrow = find_planes(points, tolerance=0.01)
    assert narrow.tolerance == 0.01 and len(narrow.planes) == 8
    assert max(np.abs(plane.fit.distances).max() for plane in narrow.planes) <= 0.01
    assert np.mean(narrow.labels[faces >= 0] >= 0) == pytest.approx(0.683, abs=0.02)
    large = find_planes(points, min_points=5_000)
    assert len(large.planes) == np.sum(np.bincount(faces + 1)[1:] > 5_000)


def test_low_min_points_finds_a_small_plane(building):
    sign = sample_rectangle(np.random.default_rng(5), [3, -3, 1], X / 2, Z / 2, 50)
    points = np.vstack([building[0], sign])
    assert (find_planes(points).labels[-50:] == -1).all()
    assert np.mean(find_planes(points, min_points=40).labels[-50:] == 8) > 0.9


def test_progress_rises_and_can_cancel(building):
    fractions = []
    find_planes(building[0], progress=fractions.append)
    assert len(fractions) > 5 and fractions == sorted(fractions) and fractions[-1] <= 1
    with pytest.raises(ZeroDivisionError):
        find_planes(building[0], progress=lambda fraction: 1 // 0)


@pytest.mark.parametrize(
    ("points", "options", "error_type"),
    [
        (np.zeros((9, 2)), {}, ShapeError),
        (np.eye(3), {}, TooFewRowsError),
        (np.full((9, 3), np.nan), {}, NonFiniteError),
        (np.eye(9, 3) * 1e300, {}, MagnitudeError),
        (np.zeros((9, 3)), {"tolerance": 0}, ParameterError),
        (np.zeros((9, 3)), {"min_points": 2}, ParameterError),
    ],
)
def test_bad_input_raises_a_typed_error(points, options, error_type):
    with pytest.raises(error_type):
        find_planes(points, **options)
