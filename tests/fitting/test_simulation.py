"""The simulations agree with the real fits and with theory, and show what they are meant to."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from orthofit.fitting.errors import FitError
from orthofit.fitting.lines import compare_lines
from orthofit.fitting.regression import fit_path
from orthofit.fitting.simulation import (
    PREDICTORS,
    bias_variance,
    get_true_model,
    regression_sample,
    slope_samples,
)
from orthofit.fitting.validation import compare_regressions


def test_error_is_the_error_on_new_rows():
    result = bias_variance(signal="leading", samples=1)
    training = regression_sample(signal="leading", n=30)
    x, y = regression_sample(signal="leading", n=50_000, seed=1)
    for method, error in result.error.items():
        path = fit_path(*training, method)
        observed = [np.mean((path.predict(x, m) - y) ** 2) for m in range(PREDICTORS + 1)]
        assert_allclose(error, observed, rtol=0.03)


def test_all_components_have_the_bias_and_variance_of_least_squares():
    n, noise = 60, 2
    result = bias_variance(signal="smallest", noise=noise, n=n, samples=400)
    theory = noise**2 * ((n + 1) * (n - 2) / (n * (n - PREDICTORS - 2)) - 1)
    for method, error in result.error.items():
        assert result.variance[method][-1] == pytest.approx(theory, rel=0.06)
        assert result.bias2[method][[0, -1]] == pytest.approx([4, 0], abs=0.02)
        assert_allclose(error, result.bias2[method] + result.variance[method] + result.irreducible)


@pytest.mark.parametrize("seed", range(3))
def test_leading_signal_gives_a_u(seed):
    error = bias_variance(signal="leading", seed=seed).error["pcr"]
    assert 3 <= error.argmin() <= 6
    assert min(error[0], error[-1]) > 2 * error.min()


@pytest.mark.parametrize("seed", range(3))
def test_smallest_signal_defeats_pcr_but_not_pls(seed):
    x, y = regression_sample(signal="smallest", noise=0.5, n=100, seed=seed)
    validation = compare_regressions(x, y).validation
    assert validation["pcr"].rmse[:-1].min() > 0.9 * validation["pcr"].rmse[0]
    assert validation["pcr"].one_se == PREDICTORS >= 2 * validation["pls"].one_se


def test_noiseless_sample_follows_the_truth():
    x, y = regression_sample(signal="leading", noise=0)
    assert_allclose(fit_path(x, y, "pcr").coefficients[-1], get_true_model("leading")[1])


def test_fewer_rows_than_predictors():
    error = bias_variance(signal="leading", n=5, samples=10).error["pls"]
    assert_allclose(error[4:], error[4])


@pytest.mark.parametrize(("sx", "sy"), [(0.5, 1), (0, 1), (1, 0)])
def test_slopes_are_those_of_the_line_fits(sx, sy):
    result = slope_samples(slope=-2, sx=sx, sy=sy)
    lines = compare_lines(*result.first.T, sx=sx, sy=sy).lines
    assert {m: s[0] for m, s in result.slopes.items()} == pytest.approx(
        {m: line.slope for m, line in lines.items()}
    )
    assert_array_equal(result.first, slope_samples(slope=-2, sx=sx, sy=sy, samples=1).first)


def test_slopes_pile_up_where_theory_says():
    slopes = slope_samples(slope=2, sx=0.5, sy=0.5, n=200).slopes
    theory = {"y_on_x": 1.6, "x_on_y": 2.125, "orthogonal": 2, "sma": 3.4**0.5, "deming": 2}
    assert {m: np.median(s) for m, s in slopes.items()} == pytest.approx(theory, rel=0.01)


def test_undetermined_slopes_are_nan():
    slopes = slope_samples(slope=0, sx=1, sy=0).slopes
    assert np.isnan(slopes["x_on_y"]).all() and not slopes["orthogonal"].any()


@pytest.mark.parametrize(
    "change", [{"sx": -1}, {"slope": np.nan}, {"n": 2}, {"n": 10**9}, {"samples": 0}, {"seed": -1}]
)
def test_bad_settings_are_refused(change):
    with pytest.raises(FitError):
        slope_samples(**{"slope": 1, "sx": 1, "sy": 1} | change)


def test_unknown_signal_is_refused():
    with pytest.raises(FitError) as raised:
        bias_variance(signal="middle")
    assert (raised.value.parameter, raised.value.value) == ("signal", "middle")
