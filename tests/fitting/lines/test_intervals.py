"""Intervals and bands, against statsmodels and brute force."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats

from orthofit.fitting.lines import compare_lines, jackknife

UNBOUNDED = (-np.inf, np.inf)
GRID = np.array([-5.0, 0, 3, 20])


def simulate_pairs(slope, n=20):
    rng = np.random.default_rng(1)
    x = rng.normal(3, 2, n)
    return x + rng.normal(0, 0.5, n), 1 + slope * x + rng.normal(0, 0.5, n)


def test_least_squares_matches_statsmodels():
    x, y = simulate_pairs(-2)
    line, oracle = (
        compare_lines(x, y, intervals="classical").lines["y_on_x"],
        sm.OLS(y, sm.add_constant(x)).fit(),
    )
    assert_allclose([line.intercept_ci, line.slope_ci], oracle.conf_int())
    assert_allclose([line.intercept_se, line.slope_se], oracle.bse)
    assert_allclose(
        line.compute_band(GRID), oracle.get_prediction(sm.add_constant(GRID)).conf_int().T
    )


@pytest.mark.parametrize("slope", [2, -0.7])
def test_x_on_y_band_is_the_ordinary_band_with_axes_exchanged(slope):
    x, y = simulate_pairs(slope)
    line, oracle = (
        compare_lines(x, y, intervals="classical").lines["x_on_y"],
        sm.OLS(x, sm.add_constant(y)).fit(),
    )
    assert_allclose(line.slope_ci, np.sort(1 / oracle.conf_int()[1]))
    for side, edge in zip([1, 0] if slope > 0 else [0, 1], line.compute_band(GRID), strict=True):
        limits = oracle.get_prediction(sm.add_constant(edge)).conf_int()
        assert_allclose(limits[:, side], GRID, atol=1e-10)
    assert_allclose(line.intercept_ci, line.compute_band(0))


@pytest.mark.parametrize("slope", [2, -0.7])
def test_sma_limits_are_where_residuals_and_axis_scores_just_correlate(slope):
    x, y = simulate_pairs(slope)
    for limit in compare_lines(x, y, intervals="classical").lines["sma"].slope_ci:
        assert stats.pearsonr(y - limit * x, y + limit * x).pvalue == pytest.approx(0.05)


@pytest.mark.parametrize("far", [0, 1e7])
@pytest.mark.parametrize("ratio", [0.5, 3])
def test_jackknife_matches_refitting(ratio, far):
    x, y = simulate_pairs(-2)
    x[0], y[0] = x[0] + far, y[0] - far
    n, heights, slopes = len(x), [], []
    for row in range(n):
        rest = np.delete(np.c_[x, y], row, axis=0)
        run, rise = np.linalg.svd((rest - rest.mean(axis=0)) / [1, ratio])[2][0]
        slopes.append(ratio * rise / run)
        heights.append(rest[:, 1].mean() + slopes[-1] * (GRID - rest[:, 0].mean()))
    line = compare_lines(x, y, sx=1, sy=ratio, intervals="classical").lines["deming"]
    assert line.slope_se == pytest.approx(np.std(slopes) * (n - 1) ** 0.5)
    low, high = line.compute_band(GRID)
    margin = stats.t.ppf(0.975, n - 2) * np.std(heights, axis=0) * (n - 1) ** 0.5
    assert_allclose((high - low) / 2, margin, rtol=1e-6)


def test_jackknife_that_depends_on_one_point_is_unbounded():
    line = compare_lines([0.1, 0.1, 0.1, 5], [1, 2, 3, 9], sx=1, sy=1).lines["deming"]
    assert line.slope_ci == UNBOUNDED and line.note


@pytest.mark.parametrize("method", ["orthogonal", "x_on_y"])
@pytest.mark.parametrize("sign", [1, -1])
def test_interval_through_the_vertical_is_unbounded(method, sign):
    line = compare_lines([0, 1, -1, 1, -1, 0.5], sign * np.arange(0, 60, 10)).lines[method]
    assert line.slope_ci == line.intercept_ci == UNBOUNDED
    assert line.note and line.compute_band(GRID) is None


def test_classical_intercept_includes_the_error_of_the_mean():
    x, y = simulate_pairs(2)
    line = compare_lines(x - x.mean(), y, intervals="classical").lines["orthogonal"]
    se = np.std(y - line.slope * x, ddof=2) / len(x) ** 0.5
    expected = stats.t.interval(0.95, len(x) - 2, y.mean(), se)
    assert_allclose(line.intercept_ci, expected, atol=0.03)
    assert compare_lines(*simulate_pairs(0)).lines["sma"].caution


@pytest.mark.parametrize(
    ("method", "transform"),
    [
        ("y_on_x", lambda slopes, slope: slopes),
        ("x_on_y", lambda slopes, slope: slope**2 / slopes),
        (
            "orthogonal",
            lambda slopes, slope: (1 + slope**2) * (slopes - slope) / (1 + slope * slopes),
        ),
        ("sma", lambda slopes, slope: 2 * slope * (slopes - slope) / (slopes + slope)),
    ],
)
def test_default_standard_error_is_that_of_refitting_on_the_method_scale(method, transform):
    x, y = simulate_pairs(-2)
    line = compare_lines(x, y).lines[method]
    refits = [compare_lines(np.delete(x, i), np.delete(y, i)).lines[method] for i in range(len(x))]
    replicates = transform(np.array([refit.slope for refit in refits]), line.slope)
    assert line.slope_se == pytest.approx(replicates.std() * (len(x) - 1) ** 0.5)


def test_jackknife_in_blocks_equals_one_block(monkeypatch):
    x, y = simulate_pairs(0.7, n=100)
    expected = compare_lines(x, y, sx=1, sy=2).lines
    monkeypatch.setattr(jackknife, "BLOCK_SIZE", 16)
    for key, line in compare_lines(x, y, sx=1, sy=2).lines.items():
        assert_allclose(line.slope_ci, expected[key].slope_ci)
        assert_allclose(line.compute_band(GRID), expected[key].compute_band(GRID))


@pytest.mark.parametrize("intervals", ["robust", "classical"])
def test_a_higher_level_widens_every_interval(intervals):
    x, y = simulate_pairs(1.1, n=40)
    options = {"sx": 1, "sy": 1, "agreement": True, "intervals": intervals}
    narrow, wide = (compare_lines(x, y, level=p, **options).lines for p in (0.8, 0.99))
    for key, line in wide.items():
        assert np.ptp(line.slope_ci) > 1.5 * np.ptp(narrow[key].slope_ci)
        assert np.ptp(line.intercept_ci) > 1.5 * np.ptp(narrow[key].intercept_ci)


@pytest.mark.parametrize("intervals", ["robust", "classical"])
def test_slope_test_rejects_exactly_at_the_limits_of_the_sma_interval(intervals):
    result = compare_lines(*simulate_pairs(2), intervals=intervals)
    for limit in result.lines["sma"].slope_ci:
        assert result.compute_slope_tests(limit)["sma"].p_value == pytest.approx(0.05)
    assert result.compute_slope_tests(-result.lines["sma"].slope)["sma"].p_value < 1e-4
