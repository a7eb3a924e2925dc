"""PCR and PLS paths, against scikit-learn and against arithmetic with 150 digits."""

from decimal import Decimal, localcontext

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression

from orthofit.fitting.errors import (
    MagnitudeError,
    NonFiniteError,
    ParameterError,
    ShapeError,
    TooFewRowsError,
    UndeterminedError,
)
from orthofit.fitting.regression import fit_path

both_methods = pytest.mark.parametrize("method", ["pcr", "pls"])
both_scalings = pytest.mark.parametrize("scale", [False, True])


def simulate_data(n, p, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, p)) @ rng.normal(size=(p, p)) * rng.uniform(0.5, 3, p) + 5
    return x, x @ rng.normal(size=p) + rng.normal(size=n)


def compute_precise_pls(x, y):
    """Return the fitted values for M = 1 … p by NIPALS with 150 digits."""
    with localcontext(prec=150):
        x, y = (np.vectorize(Decimal)(values) for values in (x, y))
        x, left, fits = x - x.sum(axis=0) / len(y), y - y.sum() / len(y), []
        for _ in range(x.shape[1]):
            score = x @ (left @ x)
            x = x - np.outer(score, score @ x / (score @ score))
            left = left - score * (score @ left / (score @ score))
            fits.append((y - left).astype(float))
    return np.array(fits)


@both_methods
@both_scalings
@pytest.mark.parametrize("shape", [(40, 6), (8, 30), (9, 8), (20, 1)])
def test_matches_scikit_learn(method, scale, shape):
    x, y = simulate_data(*shape)
    path = fit_path(x, y, method, scale=scale)
    assert path.count == min(shape[0] - 1, shape[1])
    assert_allclose(path.sd, x.std(axis=0, ddof=1))
    assert_allclose(path.predict(x, 0), y.mean())
    units = path.sd if scale else 1
    z = (x - x.mean(axis=0)) / units
    for m in range(1, path.count + 1):
        model = PCA(m, svd_solver="full") if method == "pcr" else PLSRegression(m, scale=False)
        scores = model.fit(z, y).transform(z)
        fitted = LinearRegression().fit(scores, y).predict(scores)
        slopes = np.linalg.lstsq(z, fitted - y.mean(), rcond=1e-10)[0] / units
        assert_allclose(path.coefficients[m], slopes, atol=1e-8)
        assert_allclose(path.intercepts[m] + x @ path.coefficients[m], fitted, atol=1e-8)
        assert_allclose(path.predict(x, m), fitted, atol=1e-8)
        assert path.y_explained[m] == pytest.approx(fitted.var() / y.var())
        kept = scores @ np.linalg.lstsq(scores, z)[0]
        assert path.x_explained[m] == pytest.approx(np.sum(kept**2) / np.sum(z**2))


def create_degenerate_data(kind):
    rng = np.random.default_rng(3)
    x = rng.normal(size=(40, 10))
    y = x.sum(axis=1) + rng.normal(size=40)
    if kind == "powers":
        return np.linspace(0, 1, 40)[:, None] ** np.arange(1, 12), y
    if kind == "years":
        return np.arange(1980.0, 2020)[:, None] ** np.arange(1, 5), y
    if kind == "units":
        return x * rng.permutation(np.logspace(-12, 12, 10)), y
    if kind == "twins":
        return x[:, :1] + 1e-8 * x, y
    return x + 1e11, y + 1e6


@pytest.mark.parametrize("kind", ["powers", "years", "units", "twins", "offset"])
def test_badly_conditioned_data_keep_the_whole_path(kind):
    x, y = create_degenerate_data(kind)
    precise, p = compute_precise_pls(x, y), x.shape[1]
    tolerance = 1e-5 if kind == "years" else 1e-6  # The years' last bit moves the fit by 4e-6.
    path = fit_path(x, y, "pls")
    assert_allclose([path.predict(x, m) for m in range(1, p + 1)], precise, rtol=0, atol=tolerance)
    for method in ("pcr", "pls"):
        for scale in (False, True):
            full = fit_path(x, y, method, scale=scale).predict(x, p)
            assert_allclose(full, precise[-1], rtol=0, atol=tolerance)


@both_methods
@pytest.mark.parametrize("offset", [0, 1e8])
def test_collinear_columns_give_the_shortest_solution(method, offset):
    x, y = simulate_data(30, 3)
    x = np.c_[x, x[:, 0] - 0.3 * x[:, 1]]
    path = fit_path(x + offset, y, method)
    assert path.count == 3
    shortest = np.linalg.lstsq(x - x.mean(axis=0), y - y.mean(), rcond=1e-10)[0]
    assert_allclose(path.coefficients[-1], shortest, atol=1e-6)


@both_methods
@both_scalings
def test_constant_column_gets_no_weight(method, scale):
    x, y = simulate_data(30, 3)
    constant = np.where(np.arange(30) % 2, 0.1 + 0.2, 0.3)
    path = fit_path(np.c_[constant, x], y, method, scale=scale)
    assert not path.coefficients[:, 0].any()
    assert_allclose(path.coefficients[:, 1:], fit_path(x, y, method, scale=scale).coefficients)


def test_rounding_of_collinear_giants_is_not_fitted():
    x, y = simulate_data(30, 3)
    x = np.c_[x[:, :2] * 1e12, (x[:, 0] + x[:, 1]) * 1e12, x[:, 2] * 1e-12]
    with pytest.raises(MagnitudeError) as raised:
        fit_path(x, y, "pcr")
    assert raised.value.suggestion == {"scale": True}
    assert fit_path(x, y, "pcr", scale=True).count == 3


def test_pls_on_an_orthogonal_design_needs_one_component():
    x = np.array([[a, b, c] for a in (-1, 1) for b in (-1, 1) for c in (-1, 1)])
    path = fit_path(x, x @ [1, 2, 3] + x.prod(axis=1), "pls")
    assert_allclose(path.coefficients[1:], [[1, 2, 3]] * 3)
    assert_allclose(fit_path(x, x.prod(axis=1), "pls").coefficients, 0, atol=1e-15)


@both_methods
@pytest.mark.parametrize("limit", [0, 2, 99])
def test_limit_shortens_the_path(method, limit):
    x, y = simulate_data(30, 5)
    whole = fit_path(x, y, method).coefficients
    assert_allclose(fit_path(x, y, method, limit=limit).coefficients, whole[: limit + 1])


@pytest.mark.parametrize(
    ("change", "error_type", "fields"),
    [
        ({"y": [2.5] * 4}, UndeterminedError, {"parameter": "response"}),
        ({"x": np.ones((4, 2))}, UndeterminedError, {}),
        ({"x": [[1, 2]], "y": [1]}, TooFewRowsError, {"row_count": 1, "minimum": 2}),
        ({"x": [[1], [np.nan], [2], [3]]}, NonFiniteError, {"row": 1, "column": 0}),
        ({"x": np.eye(4) * 1e200}, MagnitudeError, {}),
        ({"y": [1, 2]}, ShapeError, {"shape": (2,)}),
        ({"names": ["a"]}, ShapeError, {"parameter": "names"}),
        ({"method": "ridge"}, ParameterError, {"parameter": "method", "value": "ridge"}),
        ({"limit": -1}, ParameterError, {"parameter": "limit", "value": -1}),
    ],
)
def test_bad_input_raises_a_typed_error(change, error_type, fields):
    with pytest.raises(error_type) as raised:
        fit_path(**{"x": np.eye(4), "y": [1, 2, 3, 5], "method": "pcr"} | change)
    assert vars(raised.value).items() >= fields.items()


@pytest.mark.parametrize("m", [-1, 4, 1.5])
def test_predict_checks_the_number_of_components(m):
    x, y = simulate_data(10, 3)
    with pytest.raises(ParameterError) as raised:
        fit_path(x, y, "pls").predict(x, m)
    assert (raised.value.parameter, raised.value.value) == ("m", m)
