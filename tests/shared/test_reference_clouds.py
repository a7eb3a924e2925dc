"""Real point clouds give their known points and planes."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from orthofit.data.readers.dispatch import read_file
from orthofit.fitting.orientation import angle_between
from orthofit.fitting.planes import find_planes

REFERENCE = Path(__file__).resolve().parents[3] / "shared" / "reference"
FORMATS, SCANS = (
    json.loads((REFERENCE / subject / "expected.json").read_text(encoding="utf-8"))["sets"]
    for subject in ("formats", "several_planes")
)
REAL_SCANS = ["room_scan1.pcd", "table_scene_mug_stereo_textured.pcd"]


@cache
def segment_scan(name):
    points = read_file(REFERENCE / "several_planes" / name, name).select("123").points
    return points, find_planes(points)


def find_nearest_plane(segmentation, expected, max_degrees):
    fits = [plane.fit for plane in segmentation.planes]
    fits = [fit for fit in fits if angle_between(fit.normal, expected["normal"]) <= max_degrees]
    distances = [abs(fit.compute_distances([expected["centroid"]])[0]) for fit in fits]
    return fits[np.argmin(distances)], min(distances)


@pytest.mark.parametrize("name", FORMATS)
def test_format_gives_its_known_points(name):
    expected, table = FORMATS[name], read_file(REFERENCE / "formats" / name, Path(name).name)
    points = table.select(table.get_default_columns()).points
    assert (table.row_count, len(points)) == (expected["points"], expected["finite"])
    actual = [points[0], points.min(axis=0), points.max(axis=0), points.mean(axis=0)]
    known = [expected[key] for key in ("first", "min", "max", "mean")]
    np.testing.assert_allclose(actual, known, rtol=1e-6 if name.endswith("pcd") else 1e-12)


@pytest.mark.parametrize("name", REAL_SCANS)
def test_real_scan_has_its_known_planes_as_its_largest(name):
    segmentation = segment_scan(name)[1]
    for expected, plane in zip(SCANS[name]["planes"].values(), segmentation.planes, strict=False):
        fit, distance = find_nearest_plane(segmentation, expected, expected["tolerance_deg"])
        assert fit is plane.fit and distance <= expected["tolerance_centroid_to_plane_m"]
        # The ceiling sags beyond the threshold of the reference, and is taken whole.
        assert 0.9 < fit.n / expected["points_within_threshold"] < 1.2


def test_clump_round_the_scanner_is_no_surface():
    points, segmentation = segment_scan("room_scan1.pcd")
    assert np.mean(segmentation.labels[np.linalg.norm(points, axis=1) < 0.5] >= 0) < 0.01


@pytest.mark.parametrize("name", REAL_SCANS)
def test_moved_and_rounded_scan_gives_the_same_large_planes(name):
    points, segmentation = segment_scan(name)
    rotation = Rotation.from_rotvec([0.4, -1.1, 0.7])
    order = np.random.default_rng(0).permutation(len(points))
    moved = find_planes((1000 * rotation.apply(points[order]) + [5e5, 5e6, 0]).round(4))
    for before, after in zip(segmentation.planes[:3], moved.planes, strict=False):
        assert angle_between(rotation.as_matrix() @ before.fit.normal, after.fit.normal) < 0.5
        assert after.fit.n == pytest.approx(before.fit.n, rel=0.02)


def test_exact_building_has_seven_planes_and_no_other_points():
    known, segmentation = SCANS["building.xyz"], segment_scan("building.xyz")[1]
    assert (len(segmentation.planes), segmentation.unassigned_count) == (7, 0)
    for expected in known["planes"]:
        fit, distance = find_nearest_plane(segmentation, expected, known["tolerance_deg"])
        assert distance < 3e-6 and fit.n >= expected["points"]


def test_levels_of_a_rounded_laz_are_one_plane():
    points = read_file(REFERENCE / "formats" / "plane.laz", "plane.laz").select("xyz").points
    (plane,) = find_planes(points).planes
    assert plane.fit.n > 0.99 * len(points)
