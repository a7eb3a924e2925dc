"""York's line, against odrpack, weighted least squares and an exhaustive search."""

import numpy as np
import odrpack
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats

from orthofit.fitting.errors import ShapeError
from orthofit.fitting.lines import compare_lines

SLOPES = np.outer([-1, 1], np.logspace(-5, 5, 1000)).ravel()


def fit_york(x, y, sx, sy, correlation=None, intervals="classical"):
    errors = {"sx": sx, "sy": sy, "correlation": correlation}
    return compare_lines(x, y, methods=["york"], intervals=intervals, **errors).lines["york"]


def simulate_pairs(n=15):
    rng = np.random.default_rng(2)
    true, (sx, sy) = rng.normal(5, 3, n), rng.uniform(0.2, 1, (2, n))
    return rng.normal(true, sx), rng.normal(1 - 2 * true, sy), sx, sy


def compute_chi2(slope, x, y, sx, sy, correlation):
    slope = np.asarray(slope)[..., None]
    weights = 1 / (sy**2 - 2 * slope * correlation * sx * sy + slope**2 * sx**2)
    residuals = y - slope * x
    residuals -= np.average(residuals, weights=weights, axis=-1, keepdims=True)
    return np.sum(weights * residuals**2, axis=-1)


@pytest.mark.parametrize("n", [15, 3000])
def test_matches_odrpack(n):
    x, y, sx, sy = simulate_pairs(n)
    line = fit_york(x, y, sx, sy)
    oracle = odrpack.odr_fit(
        lambda x, b: b[0] + b[1] * x, x, y, [1.0, -2], weight_x=sx**-2, weight_y=sy**-2, sstol=1e-15
    )
    assert_allclose([line.intercept, line.slope], oracle.beta, atol=1e-5)
    assert_allclose(
        [line.intercept_se, line.slope_se], oracle.cov_beta.diagonal() ** 0.5, rtol=1e-4
    )
    assert line.mswd == pytest.approx(oracle.res_var)
    assert line.p_value == pytest.approx(stats.chi2.sf(oracle.sum_square, n - 2))
    fitted = np.c_[oracle.xplusd, oracle.yest]
    assert_allclose(line.project_points(np.c_[x, y]), fitted, atol=1e-4)
    assert_allclose(
        line.project_points(np.c_[x, y][[7, 2]], rows=[7, 2]), fitted[[7, 2]], atol=1e-4
    )
    assert line.sums[0] == pytest.approx(np.sum((y - line.intercept - line.slope * x) ** 2))


def test_an_exact_variable_gives_weighted_least_squares():
    x, y, _, sy = simulate_pairs()
    oracle = sm.WLS(y, sm.add_constant(x), weights=sy**-2).fit(cov_type="fixed scale")
    line = fit_york(x, y, 0, sy)
    assert_allclose([line.intercept_ci, line.slope_ci], oracle.conf_int())
    assert fit_york(y, x, sy, 0).slope == pytest.approx(1 / oracle.params[1])


def test_fitted_positions_of_some_points_need_their_rows():
    with pytest.raises(ShapeError):
        fit_york(*simulate_pairs()).project_points([[0, 0]])


def test_equal_errors_give_deming():
    x, y, _, _ = simulate_pairs()
    deming = compare_lines(x, y, sx=1, sy=3).lines["deming"]
    assert_allclose(fit_york(x, y, 1, 3, correlation=0).slope, deming.slope, rtol=1e-13)


@pytest.mark.parametrize("n", [15, 3000])
@pytest.mark.parametrize("shear", [0.5, 300])
def test_correlated_errors_are_sheared_independent_ones(shear, n):
    x, y, sx, sy = simulate_pairs(n)
    sheared_sy = np.hypot(sy, shear * sx)
    plain, sheared = (
        fit_york(x, y, sx, sy),
        fit_york(x, y + shear * x, sx, sheared_sy, shear * sx / sheared_sy),
    )
    assert sheared.slope - shear == pytest.approx(plain.slope)
    for name in ("intercept", "slope_se", "intercept_se", "mswd", "caution"):
        assert getattr(sheared, name) == pytest.approx(getattr(plain, name))


@pytest.mark.parametrize(("unit", "offset"), [(1e-12, 0), (1e12, 0), (1, 1e9)])
def test_steep_lines_and_large_offsets(unit, offset):
    x, y, sx, sy = simulate_pairs()
    plain, moved = fit_york(x, y, sx, sy), fit_york(x * unit + offset, y - offset, sx * unit, sy)
    assert moved.slope * unit == pytest.approx(plain.slope)
    assert moved.slope_se * unit == pytest.approx(plain.slope_se)


@pytest.mark.parametrize("seed", range(60))
def test_finds_the_global_minimum_of_random_data(seed):
    rng = np.random.default_rng(seed)
    n = 1600 if seed < 3 else rng.integers(3, 12)
    x, y = rng.normal(size=(2, n))
    sx, sy = np.exp(1.5 * rng.normal(size=(2, n)))
    (sx, sy)[seed % 2][rng.random(n) < 0.2] = 0
    correlation = np.tanh(seed % 3 * 1.5 * rng.normal(size=n))
    line, data = fit_york(x, y, sx, sy, correlation), (x, y, sx, sy, correlation)
    assert line.mswd * (n - 2) == pytest.approx(compute_chi2(line.slope, *data))
    assert line.mswd * (n - 2) <= compute_chi2(SLOPES[:: 1 + n // 400], *data).min() * (1 + 1e-9)


def test_caution_wording_for_many_minima():
    rng = np.random.default_rng(0)
    x, y, log_sx, log_sy = rng.normal(size=(4, 200))
    line = fit_york(x, y, np.exp(log_sx), np.exp(log_sy), rng.choice([-0.99999, 0.99999], 200))
    assert "many local minima" in line.caution


def test_caution_wording_for_overdispersion():
    x, y, sx, sy = simulate_pairs()
    assert fit_york(x, y, 2 * sx, 2 * sy).caution == ""
    assert "MSWD" in fit_york(x, y, sx / 5, sy / 5).caution


def test_vertical_horizontal_and_undetermined_lines():
    ones = np.ones(4)
    assert fit_york(ones, [1, 2, 3, 4], ones, 1).vertical
    assert fit_york([-1, 1, 0, 0], [0, 0, -3, 3], ones, 1).slope_ci == (-np.inf, np.inf)
    assert fit_york([1, 2, 3, 4], ones, ones, 1).slope == 0
    assert "constant" in fit_york(ones, [1, 2, 3, 4], 0, ones).note
    assert "every direction" in fit_york([-1, 1, 0, 0], [0, 0, -1, 1], ones, 1).note
    cross = fit_york([-1, 1, -1, 1], [-1, 1, 1, -1], ones, 1, [0.8, 0.8, -0.8, -0.8])
    assert cross.direction is None and "two different lines" in cross.note


def test_two_points_have_errors_but_no_goodness_of_fit():
    line = fit_york([0, 1], [0, 2], 0, [3, 4])
    assert (line.slope, line.slope_se) == pytest.approx((2, 5))
    assert line.mswd is None and line.p_value is None


def test_default_interval_is_the_wider_of_known_and_scaled_errors():
    x, y, sx, sy = simulate_pairs()
    oracle = sm.WLS(y, sm.add_constant(x), weights=sy**-2).fit()
    line = fit_york(x, y, 0, sy / 10, intervals="robust")
    assert_allclose([line.intercept_ci, line.slope_ci], oracle.conf_int())
    assert_allclose([line.intercept_se, line.slope_se], oracle.bse)
    underdispersed = (x, y, 5 * sx, 5 * sy)
    assert (
        fit_york(*underdispersed, intervals="robust").slope_ci == fit_york(*underdispersed).slope_ci
    )


def test_interval_covers_when_excess_scatter_is_unrelated_to_the_errors():
    rng, covered_count = np.random.default_rng(4), 0
    for _ in range(100):
        true_x, (sx, sy) = rng.uniform(0, 10, 100), 0.1 * rng.lognormal(0, 0.6, (2, 100))
        x, y = rng.normal(true_x, sx), rng.normal(2 + 0.7 * true_x, np.hypot(sy, 0.4))
        low, high = compare_lines(x, y, sx=sx, sy=sy, methods=["york"]).lines["york"].slope_ci
        covered_count += low < 0.7 < high
    assert covered_count >= 90  # √MSWD alone covers 78%
