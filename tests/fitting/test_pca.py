from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import PCA as Oracle

from orthofit.fitting import UndeterminedError, pca
from orthofit.fitting.errors import (
    ConstantColumnError,
    MagnitudeError,
    NonFiniteError,
    ParameterError,
    ShapeError,
    TooFewRowsError,
)

OCTAHEDRON = np.vstack([np.eye(3), -np.eye(3)])


def simulate_points(n, p, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, p)) @ rng.normal(size=(p, p)) + rng.normal(size=p) * 10


@pytest.mark.parametrize(
    "shape", [(2, 2), (50, 3), (8, 8), (6, 40), (25_001, 3), (7000, 12), (60_001, 3), (50_000, 9)]
)
@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("order", ["C", "F"])
def test_matches_a_full_svd(shape, scale, order):
    points = np.array(simulate_points(*shape), order=order)
    working = points / points.std(axis=0, ddof=1) if scale else points
    oracle = Oracle(svd_solver="full").fit(working)
    result = pca(points, scale=scale)
    rank = result.rank
    assert rank == min(shape[0] - 1, shape[1])
    assert_allclose(result.mean, points.mean(axis=0), rtol=1e-12)
    assert_allclose(result.eigenvalues, oracle.explained_variance_, rtol=1e-10, atol=1e-20)
    assert_allclose(result.explained, oracle.explained_variance_ratio_, atol=1e-13)
    scores = result.scores(points, rank)
    assert_allclose(np.abs(scores), np.abs(oracle.transform(working)[:, :rank]), atol=1e-9)
    assert_allclose(result.components.max(axis=1), np.abs(result.components).max(axis=1))


@pytest.mark.parametrize("n", [100, 30_000, 100_004])
def test_thin_scatter_at_a_large_offset_matches_exact_arithmetic(n):
    # Every sign pattern of three orthogonal steps, all exactly representable.
    steps = np.array([[2, 2, 1], [-2, 1, 2], [1, -2, 2]]) * [[2.0**10], [1], [2.0**-20]]
    signs = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])
    points = np.tile(signs @ steps, (n // 4, 1)) + np.array([5e5, 5e6, 100])
    exact = [float(9 * Fraction(4) ** power * n / (n - 1)) for power in (10, 0, -20)]
    assert_allclose(pca(points).eigenvalues, exact, rtol=1e-6)


def test_drift_between_blocks_and_a_constant_column():
    points = np.column_stack(
        [np.arange(30_000.0), np.full(30_000, 0.1), simulate_points(30_000, 1)]
    )
    result = pca(points)
    assert_allclose(result.compute_covariance(), np.cov(points.T), rtol=1e-10, atol=1e-8)
    assert (result.rank, result.sd[1]) == (2, 0)
    assert np.isnan(result.loadings[1]).all()
    assert np.isnan(result.compute_correlation()[1]).all()


@pytest.mark.parametrize("shape", [(40, 5), (6, 20)])
@pytest.mark.parametrize("scale", [False, True])
def test_loadings_covariance_and_correlation(shape, scale):
    points = simulate_points(*shape) * np.logspace(-3, 3, shape[1])
    result = pca(points, scale=scale)
    both = np.corrcoef(points.T, result.scores(points, 3).T)
    assert_allclose(result.loadings[:, :3], both[: shape[1], shape[1] :], atol=1e-9)
    assert_allclose(result.compute_covariance([4, 0]), np.cov(points[:, [4, 0]].T), rtol=1e-10)
    assert_allclose(result.compute_correlation(), np.corrcoef(points.T), atol=1e-12)


@pytest.mark.parametrize("unit", [1e-150, 1e150])
@pytest.mark.parametrize("n", [50, 20_000, 60_000])
def test_extreme_units(unit, n):
    points = simulate_points(n, 3)
    assert_allclose(pca(points * unit).eigenvalues, pca(points).eigenvalues * unit**2, rtol=1e-11)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_squares_out_of_range_are_refused_unless_standardised(unit):
    points = simulate_points(50, 3)
    with pytest.raises(MagnitudeError):
        pca(points * unit)
    assert_allclose(pca(points * unit, scale=True).explained, pca(points, scale=True).explained)


def test_ties_are_undetermined():
    assert pca(OCTAHEDRON).undetermined.tolist() == [True, True, True]
    assert pca(OCTAHEDRON * [2, 1, 1]).undetermined.tolist() == [False, True, True]
    assert pca(OCTAHEDRON * [2, 1, 0]).undetermined.tolist() == [False, False, False]
    assert pca(simulate_points(3, 5)).undetermined.tolist() == [False, False, True]


def test_dominant_variable():
    points = np.random.default_rng(0).normal(size=(100, 3))
    assert pca(points).dominant() is None
    assert pca(points * [1, 100, 1]).dominant() == 1
    assert pca(points * [1, 100, 1], scale=True).dominant() is None


def test_given_divisors():
    points, divisors = simulate_points(30, 3), np.array([1, 10, 0.1])
    assert_allclose(pca(points, scale=divisors).eigenvalues, pca(points / divisors).eigenvalues)


@pytest.mark.parametrize("shape", [(5, 9), (9, 1), (20_000, 3)])
def test_input_is_not_modified(shape):
    points = np.asfortranarray(simulate_points(*shape))
    pca(points)
    assert_array_equal(points, simulate_points(*shape))


@pytest.mark.parametrize(
    ("points", "options", "error", "fields"),
    [
        ([1, 2, 3], {}, ShapeError, {}),
        ([[1, 2], [3]], {}, ParameterError, {"parameter": "points"}),
        ([["a", "b"], ["c", "d"]], {}, ParameterError, {"parameter": "points"}),
        ([[1j, 2], [3, 4]], {}, ParameterError, {"parameter": "points"}),
        ([[1, 2]], {}, TooFewRowsError, {"minimum": 2}),
        ([[1, 2], [3, np.nan]], {"names": ["a", "b"]}, NonFiniteError, {"row": 1, "column": 1}),
        ([[np.inf, 2], [3, 4]], {}, NonFiniteError, {"row": 0, "column": 0}),
        (np.ma.masked_equal([[1, 2], [3, 4]], 3), {}, NonFiniteError, {"row": 1}),
        (
            [[1, 4], [3, 4]],
            {"scale": True, "names": ["a", "Depth"]},
            ConstantColumnError,
            {"column": 1},
        ),
        ([[1, 2], [3, 4]], {"scale": [1, 0]}, ParameterError, {"parameter": "scale"}),
        ([[1, 2], [3, 4]], {"names": ["a"]}, ShapeError, {}),
    ],
)
def test_bad_input(points, options, error, fields):
    with pytest.raises(error) as caught:
        pca(points, **options)
    assert fields.items() <= vars(caught.value).items()


def test_identical_points():
    with pytest.raises(UndeterminedError):
        pca(np.full((7, 3), 0.1))


@pytest.mark.parametrize("defect", ["gross error", "mixed units", "exact plane", "constant"])
def test_a_tall_table_matches_a_full_svd_where_a_sample_misleads(defect):
    points = simulate_points(60_000, 3)
    if defect == "gross error":
        points[7] = [1e9, -1e9, 1e9]
    elif defect == "mixed units":
        points *= [1e-9, 1, 1e9]
    else:
        points[:, 2] = points[:, :2] @ [1, 2] if defect == "exact plane" else 0.1
    result = pca(points, scale=defect == "mixed units")
    centred = (points - points.mean(axis=0)) / result.scale
    expected = np.linalg.svd(centred, compute_uv=False) / 59_999**0.5
    assert result.rank == (3 if defect in ("gross error", "mixed units") else 2)
    assert_allclose(result.spreads[: result.rank], expected[: result.rank], rtol=1e-8)


def test_a_missing_value_in_a_tall_table_is_located():
    points = simulate_points(60_000, 3)
    points[7, 1] = np.nan
    with pytest.raises(NonFiniteError) as caught:
        pca(points)
    assert (caught.value.row, caught.value.column) == (7, 1)
