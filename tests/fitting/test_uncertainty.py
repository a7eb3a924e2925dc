import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from benchmarks.coverage.cones import CASES, define_trace, measure_coverage
from orthofit.fitting import (
    UndeterminedError,
    angle_between,
    compute_direction,
    compute_normal,
    confidence_cone,
    dip,
    fit_flat,
    plunge,
)
from orthofit.fitting.errors import ParameterError, ShapeError
from orthofit.fitting.uncertainty import label_block_rows


def simulate_cloud(axis, dim, n=40, noise=0.1):
    """Return points whose fitted normal or direction is exactly the axis."""
    raw = np.random.default_rng(0).normal(size=(n, 3))
    whitened = np.linalg.qr(raw - raw.mean(axis=0))[0]
    frame = np.linalg.svd(np.array([axis], dtype=float))[2]
    return whitened * ([noise, 1, 3] if dim == 2 else [1, noise, noise / 3]) @ frame


def compute_p_value(points, vector):
    """Regress the coordinate along the vector on the two across it, and test that by F."""
    rotated = (points - points.mean(axis=0)) @ np.linalg.svd([vector])[2].T
    sse = np.linalg.lstsq(rotated[:, 1:], rotated[:, 0], rcond=None)[1][0]
    df = len(points) - 3
    return stats.f.sf((rotated[:, 0] @ rotated[:, 0] - sse) / 2 / (sse / df), 2, df)


@pytest.mark.parametrize(
    ("name", "n", "minimum"),
    [
        ("Plane, independent", 20, 0.92),
        ("Plane, heavy tails (t, 3 df)", 20, 0.92),
        ("Plane, errors grow with range", 100, 0.9),
        ("Line, standardised", 20, 0.92),
        ("Trace, ρ = 0.9, rows shuffled", 500, 0.87),
        ("Scan, ρ = 0.9", 500, 0.87),
    ],
)
def test_default_coverage(name, n, minimum):
    coverages = measure_coverage(CASES[name], n, 200 if n == 20 else 120)[:3]
    assert coverages.min() >= minimum
    assert coverages.mean() <= 0.99


@pytest.mark.parametrize("name", ["Plane, standardised", "Line, standardised"])
def test_classical_coverage_of_a_standardised_fit(name):
    assert 0.92 <= measure_coverage(CASES[name], 500, 300, "classical")[0] <= 0.98


@pytest.mark.parametrize("n", [40, 600, 20_000])
def test_the_cone_matches_refits_without_each_block(n):
    points = define_trace(0.9 if n > 40 else 0)(np.random.default_rng(1), n) * [1, 1, 0.01]
    fit = fit_flat(points, 2)
    cone = confidence_cone(fit)
    labels = label_block_rows(cone)
    count = labels.max() + 1
    tilts = [fit.basis @ fit_flat(points[labels != k], 2).normal for k in range(count)]
    covariance = np.cov(np.transpose(tilts)) * (count - 1) ** 2 / count * cone.blocks.inflation
    df = min(count - 1, n - 3)
    limit = 2 * df / (df - 1) * stats.f.ppf(0.95, 2, df - 1)
    expected = np.degrees(np.sqrt(limit * np.linalg.eigvalsh(covariance)))[::-1]
    assert_allclose(cone.half_angles, expected, rtol=1e-3)
    assert cone.is_correlated == (n > 40)


@pytest.mark.parametrize("n", [500, 20_000])
def test_blocks_come_from_position_and_not_from_row_order(n):
    rng = np.random.default_rng(2)
    points = define_trace(0.9)(rng, n)
    ordered, shuffled = (confidence_cone(fit_flat(p, 2)) for p in (points, rng.permutation(points)))
    assert_allclose(shuffled.half_angles, ordered.half_angles, rtol=1e-6)


def test_a_smooth_residual_leaves_the_cone_undetermined():
    t = np.linspace(0, 1, 500)
    points = np.column_stack([100 * t, 10 * np.sin(20 * t), np.cos(2 * np.pi * t)])
    cone = confidence_cone(fit_flat(points, 2))
    assert (cone.bounded, cone.is_correlated, cone.dip_interval) == (False, True, None)
    assert cone.contains([1, 0, 0])


def test_independent_rows_cost_little_width():
    fit = fit_flat(simulate_cloud([1, 2, 3], 2, 5_000), 2)
    classical = confidence_cone(fit, intervals="classical")
    assert_allclose(confidence_cone(fit).half_angles, classical.half_angles, rtol=0.15)
    assert classical.interval_method == "F test"


@pytest.mark.parametrize("options", [{"level": 95}, {"intervals": "exact"}])
def test_invalid_options(options):
    with pytest.raises(ParameterError) as caught:
        confidence_cone(fit_flat(simulate_cloud([1, 2, 3], 2), 2), **options)
    assert caught.value.parameter in options


@pytest.mark.parametrize("dim", [1, 2])
@pytest.mark.parametrize("level", [0.5, 0.95])
def test_the_rim_is_where_the_f_test_rejects(dim, level):
    points = simulate_cloud([1, 2, 3], dim, 12, 0.3)
    cone = confidence_cone(fit_flat(points, dim), level, intervals="classical")
    assert_allclose([compute_p_value(points, vector) for vector in cone.compute_rim(12)], 1 - level)
    assert not any(cone.contains(other) for other in np.linalg.svd([cone.axis])[2][1:])


@pytest.mark.parametrize("dim", [1, 2])
@pytest.mark.parametrize("options", [{}, {"scale": True}, {"errors": [1, 3, 40]}])
@pytest.mark.parametrize("intervals", ["robust", "classical"])
def test_rim_contains_and_angles_agree(dim, options, intervals):
    fit = fit_flat(simulate_cloud([1, 2, 3], dim) * [1, 3, 40], dim, **options)
    cone = confidence_cone(fit, intervals=intervals)
    for vector in cone.compute_rim(16):
        assert cone.contains(-(0.999 * vector + 0.001 * cone.axis))
        assert not cone.contains(1.001 * vector - 0.001 * cone.axis)
    rim = cone.compute_rim(500)
    assert_allclose(np.linalg.norm(rim, axis=1), 1)
    angles = [angle_between(vector, cone.axis) for vector in rim]
    assert_allclose(cone.half_angles, [max(angles), min(angles)], rtol=1e-3)
    if intervals == "robust":
        return
    tilts = [(dip if dim == 2 else plunge)(vector)[0] for vector in rim]
    assert_allclose(cone.dip_interval, [min(tilts), max(tilts)], atol=0.01)


@pytest.mark.parametrize(("dim", "vector_from"), [(2, compute_normal), (1, compute_direction)])
def test_a_bearing_interval_wraps_through_north(dim, vector_from):
    cone = confidence_cone(fit_flat(simulate_cloud(vector_from(40, 0.1), dim), dim))
    start, end = cone.dip_direction_interval
    assert 350 < start < 360
    assert 0 < end < 10
    assert cone.dip_interval[0] < 40 < cone.dip_interval[1]


@pytest.mark.parametrize(("dim", "limit"), [(2, 90), (1, 0)])
def test_a_cone_across_the_horizontal(dim, limit):
    cone = confidence_cone(fit_flat(simulate_cloud([1, 1, 0], dim), dim))
    low, high = cone.dip_interval
    assert limit - 5 < low < limit < high < limit + 5
    assert_allclose(np.mean(cone.dip_direction_interval), 45, atol=0.05)


@pytest.mark.parametrize(("dim", "end", "limit"), [(2, 0, 0), (1, 1, 90)])
def test_a_cone_that_holds_the_vertical_has_no_bearing(dim, end, limit):
    cone = confidence_cone(fit_flat(simulate_cloud([0.001, 0, 1], dim), dim))
    assert cone.dip_direction_interval is None
    assert cone.dip_interval[end] == limit


@pytest.mark.parametrize("dim", [1, 2])
def test_an_exact_fit_has_a_cone_of_no_width(dim):
    cone = confidence_cone(fit_flat(simulate_cloud([1, 0, 1], dim, noise=0), dim))
    assert cone.half_angles == (0, 0)
    assert_allclose(cone.dip_interval, 45)
    assert cone.contains([1, 0, 1])
    assert not cone.contains([1, 1e-6, 1])


def test_a_line_in_a_plane_has_a_flat_cone():
    points = np.random.default_rng(0).normal(size=(30, 3)) * [5, 1, 0]
    larger, smaller = confidence_cone(fit_flat(points, 1)).half_angles
    assert smaller < 1e-9 < 1 < larger


@pytest.mark.parametrize("n", [3, 30])
def test_unbounded_cones_have_a_reason_and_no_angles(n):
    cone = confidence_cone(fit_flat(simulate_cloud([1, 2, 3], 2, 30, 0.9)[:n], 2))
    assert not cone.bounded
    assert (cone.half_angles, cone.dip_interval, cone.dip_direction_interval) == (None,) * 3
    with pytest.raises(UndeterminedError):
        cone.compute_rim(10)


def test_needs_three_columns():
    with pytest.raises(ShapeError):
        confidence_cone(fit_flat([[0, 0], [1, 2], [3, 3]], 1))
