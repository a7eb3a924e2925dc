import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression

from orthofit.fitting import (
    UndeterminedError,
    fit_flat,
    fit_line,
    fit_plane,
    ordinary_plane,
)
from orthofit.fitting.errors import ParameterError


@pytest.mark.parametrize("p", [2, 3, 5])
@pytest.mark.parametrize("option", ["none", "scale", "errors"])
def test_matches_scikit_learn(p, option):
    rng = np.random.default_rng(p)
    points = rng.normal(size=(40, p)) @ rng.normal(size=(p, p)) * np.logspace(0, 2, p) + 1e3
    errors = np.arange(1, p + 1) if option == "errors" else None
    fit = fit_flat(points, p - 1, scale=option == "scale", errors=errors)
    plane = ordinary_plane(fit)
    oracle = LinearRegression().fit(points[:, :-1], points[:, -1])
    heights = oracle.predict(points[:, :-1])
    assert_allclose([plane.intercept, *plane.slopes], [oracle.intercept_, *oracle.coef_])
    assert_allclose(plane.predict(points), heights)
    assert_allclose(plane.predict(points[:, :-1]), heights)
    assert_allclose(plane.sse, np.sum((points[:, -1] - heights) ** 2))

    drawn = points.std(axis=0) if option == "scale" else 1
    u, v = plane.normal * drawn, fit.original_normal * drawn
    cosine = abs(u @ v) / np.linalg.norm(u) / np.linalg.norm(v)
    assert_allclose(plane.angle, np.degrees(np.arccos(cosine)), atol=1e-6)


@pytest.mark.parametrize("slope", [0, 0.7])
def test_a_vertical_plane_has_no_ordinary_one(slope):
    x, z = np.random.default_rng(0).normal(size=(2, 30))
    with pytest.raises(UndeterminedError):
        ordinary_plane(fit_plane(np.column_stack([x + 5e5, slope * x + 5e6, z])))


def test_needs_a_plane():
    with pytest.raises(ParameterError):
        ordinary_plane(fit_line([[0, 0, 0], [1, 2, 3]]))
