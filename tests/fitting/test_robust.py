import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import subspace_angles

from orthofit.fitting import (
    UndeterminedError,
    angle_between,
    find_outliers,
    fit_plane,
    fit_robust,
)
from orthofit.fitting.errors import ConstantColumnError, NonFiniteError

AXES = np.array([[2, 2, 1], [-2, 1, 2], [1, -2, 2]]) / 3
MAP_OFFSET = np.array([5e5, 5e6, 300])
CLUTTER = {
    "all round": lambda rng, rows: rng.uniform(-10, 10, rows.shape),
    "one side": lambda rng, rows: rows + rng.uniform(0, [0, 0, 5], rows.shape),
    "cluster": lambda rng, rows: rng.normal(5, 0.3, rows.shape),
    "cluster nearby": lambda rng, rows: rng.normal([8, 0, 1], 0.01, rows.shape),
    "cluster beyond the edge": lambda rng, rows: rng.normal([25, 0, 1], 0.05, rows.shape),
    "parallel sheet": lambda rng, rows: rows + np.array([0, 0, 1]),
    "far leverage": lambda rng, rows: rng.normal([1000, 0, 20], 1, rows.shape),
    "one row repeated": lambda rng, rows: np.full(rows.shape, 3.0),
}


def simulate_flat(n, dim=2, noise=0.05, seed=0):
    """Return points along the first `dim` axes."""
    rng = np.random.default_rng(seed)
    return np.hstack([rng.uniform(-10, 10, (n, dim)), rng.normal(0, noise, (n, 3 - dim))])


def simulate_clutter(kind, n, dim=2, noise=0.05):
    """Return points along `AXES` whose first 30% are clutter."""
    points, count = simulate_flat(n, dim, noise), 3 * n // 10
    points[:count] = CLUTTER[kind](np.random.default_rng(1), points[:count])
    return points @ AXES + MAP_OFFSET


@pytest.mark.parametrize("kind", CLUTTER)
@pytest.mark.parametrize("dim", [1, 2])
@pytest.mark.parametrize("n", [50, 500, 25_000])
def test_resists_30_percent_clutter(kind, dim, n):
    result = fit_robust(simulate_clutter(kind, n, dim), dim)
    actual, truth = (result.fit.direction, AXES[0]) if dim == 1 else (result.fit.normal, AXES[2])
    assert angle_between(actual, truth) < 0.5
    assert result.outliers[3 * n // 10 :].mean() < 0.03
    assert result.fit.n == n - result.outliers.sum()


@pytest.mark.parametrize("dim", [1, 2])
@pytest.mark.parametrize(("n", "samples"), [(10, 100), (50, 100), (50_000, 2)])
def test_a_clean_noisy_cloud_loses_almost_nothing(n, samples, dim):
    correlations = [[1, 0.2, 0.7], [0.2, 1, 0], [0.7, 0, 1]]
    clouds = np.random.default_rng(0).multivariate_normal([0, 0, 0], correlations, (samples, n))
    assert np.mean([find_outliers(cloud, dim).sum() for cloud in clouds]) < 0.2


@pytest.mark.parametrize("n", [200, 30_000])
def test_row_order_does_not_matter(n):
    points, order = simulate_clutter("one side", n), np.random.default_rng(2).permutation(n)
    assert_array_equal(find_outliers(points[order], 2), find_outliers(points, 2)[order])


@pytest.mark.parametrize(("n", "p", "dim"), [(100, 2, 1), (500, 10, 9), (300, 8, 3), (60, 200, 3)])
def test_any_dimension(n, p, dim):
    rng = np.random.default_rng(0)
    basis = np.linalg.qr(rng.normal(size=(p, dim)))[0]
    points = 10 * rng.normal(size=(n, dim)) @ basis.T + rng.normal(0, 0.01, (n, p))
    points[: 3 * n // 10] += rng.normal(2, 5, (3 * n // 10, p))
    assert np.degrees(subspace_angles(fit_robust(points, dim).fit.basis.T, basis).max()) < 0.5


@pytest.mark.parametrize("options", [{"scale": True}, {"errors": [1e-3, 1, 1e3]}])
def test_mixed_units(options):
    units = np.array([1e-3, 1, 1e3])
    points = simulate_clutter("cluster", 300) * units
    result = fit_robust(points, 2, **options)
    assert angle_between(result.fit.original_normal * units, AXES[2]) < 0.5
    assert_allclose(result.fit.normal, fit_plane(points[~result.outliers], **options).normal)


@pytest.mark.parametrize("kind", ["one side", "parallel sheet"])
@pytest.mark.parametrize("unit", [1, 1e-140, 1e140])
def test_an_exact_plane_rejects_exactly_its_clutter(kind, unit):
    outliers = find_outliers(simulate_clutter(kind, 100, noise=0) * unit, 2)
    assert_array_equal(outliers, np.arange(100) < 30)


@pytest.mark.parametrize("noise", [0.2, 0.4, 0.75])
def test_a_rounding_step_is_not_an_outlier(noise):
    points = (simulate_flat(1000, noise=noise) * [5, 5, 1]).round()
    assert not find_outliers(points, 2).any()
    points[:100, 2] = 9
    assert_array_equal(find_outliers(points, 2)[:100], True)
    assert find_outliers(points, 2)[100:].sum() < 10


def test_extreme_values_are_set_aside():
    points = simulate_flat(200) @ AXES
    points[:5], points[5:10, 0] = 1e38, -1e300
    result = fit_robust(points, 2)
    assert result.outliers[:10].all()
    assert angle_between(result.fit.normal, AXES[2]) < 0.5


def test_a_distant_patch_of_the_same_plane_is_kept():
    points = simulate_flat(500)
    points[:150, 0] += 300
    assert not find_outliers(points, 2).any()


def test_nothing_is_set_aside_without_a_majority_that_defines_the_flat():
    repeated, collinear = simulate_flat(100), simulate_flat(100)
    repeated[:60] = repeated[0]
    collinear[:60, 1:] = 0
    for points in (repeated, collinear, simulate_flat(3), simulate_flat(4)):
        assert not find_outliers(points, 2).any()


def test_errors_are_those_of_the_plain_fit():
    with pytest.raises(UndeterminedError):
        fit_robust(simulate_flat(30, 1, noise=0), 2)
    flat = simulate_flat(30, noise=0)
    flat[0, 2] = 5
    with pytest.raises(ConstantColumnError):
        fit_robust(flat, 2, scale=True)
    with pytest.raises(NonFiniteError):
        fit_robust([[0, 0], [1, np.nan], [2, 2]], 1, names=["a", "b"])


@pytest.mark.parametrize("n", [150, 5_000])
@pytest.mark.parametrize("share", [0.55, 0.62])
@pytest.mark.parametrize("seed", range(3))
def test_a_bare_dense_majority_beside_a_distant_wall(n, share, seed):
    rng, count = np.random.default_rng(seed), int(share * n)
    table = rng.normal(0, [0.1, 0.1, 0.001], (count, 3))
    wall = rng.uniform([-1, 1.5, -1], [1, 1.51, 0.5], (n - count, 3))
    result = fit_robust(np.vstack([table, wall]) @ AXES, 2)
    assert angle_between(result.fit.normal, AXES[2]) < 0.4
    assert result.outliers[count:].mean() > 0.95


def test_without_a_majority_the_largest_plane_is_returned():
    rng, faces = np.random.default_rng(0), []
    for axis, position, count in [(2, 0, 1500), (2, 3, 800), (0, 0, 900), (1, 0, 900), (0, 3, 700)]:
        faces.append(rng.uniform(0, 3, (count, 3)))
        faces[-1][:, axis] = rng.normal(position, 0.005, count)
    result = fit_robust(np.vstack(faces), 2)
    assert result.is_dominant_plane
    assert abs(result.fit.mean[2]) < 0.01
    assert (~result.outliers[:1500]).mean() > 0.95


def test_each_row_is_judged_against_its_own_errors():
    rng = np.random.default_rng(0)
    sds = np.where(np.arange(200) % 4 == 0, 1.0, 0.02)[:, None] * np.ones(3)
    points = simulate_flat(200, noise=0) + rng.normal(0, sds)
    points[[1, 2], 2] += 0.5
    assert np.flatnonzero(find_outliers(points, 2, errors=sds)).tolist() == [1, 2]
