import numpy as np
import pytest
from numpy.testing import assert_allclose

from orthofit.fitting import (
    angle_between,
    compute_direction,
    compute_normal,
    dip,
    fit_flat,
    plunge,
)
from orthofit.fitting.errors import ParameterError
from orthofit.fitting.orientation import create_trial_flat

POINTS = np.random.default_rng(0).normal(size=(40, 3)) @ [[3, 1, 0], [0, 2, 1], [0, 0, 1]] + 5


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("vector", "as_normal", "as_line"),
    [
        ([0, 1, 1], (45, 0), (45, 180)),
        ([-1, 0, 3**0.5], (30, 270), (60, 90)),
        ([1, 1, -1e-17], (90, 45), (0, 45)),
        ([1, 0, 0], (90, 90), (0, 90)),
        ([-1e-17, 1, 1], (45, 0), (45, 180)),
        ([0, 0, 2], (0, None), (90, None)),
    ],
)
def test_compass_angles(vector, as_normal, as_line, sign):
    assert dip(sign * np.array(vector)) == pytest.approx(as_normal)
    assert plunge(sign * np.array(vector)) == pytest.approx(as_line)


def test_angles_round_trip():
    for angles in np.random.default_rng(0).uniform(0, [90, 360], (50, 2)):
        assert_allclose(dip(compute_normal(*angles)), angles)
        assert_allclose(plunge(compute_direction(*angles)), angles)


def test_angle_between():
    assert_allclose(angle_between([1, 0], [-1, 1e-12]), np.degrees(1e-12))
    assert_allclose(angle_between([1e200, 0], [0, 1e-200]), 90)
    with pytest.raises(ParameterError):
        angle_between([0, 0], [1, 0])


@pytest.mark.parametrize("dim", [1, 2])
@pytest.mark.parametrize("scale", [False, True])
def test_no_trial_beats_the_fit(dim, scale):
    fit = fit_flat(POINTS, dim, scale=scale)
    best = fit.direction if dim == 1 else fit.normal
    assert_allclose(fit.compute_sse(create_trial_flat(fit, best, 0)), fit.sse)
    assert_allclose(fit.compute_sse(create_trial_flat(fit, best, 2)), fit.sse + 40 * 2**2)
    for vector, shift in np.random.default_rng(1).normal(size=(20, 2, 3)):
        flat = create_trial_flat(fit, vector, shift)
        steps = (POINTS - flat.project(POINTS)) / fit.pca.scale
        assert_allclose(np.abs(flat.compute_distances(POINTS)), np.linalg.norm(steps, axis=1))
        assert_allclose(fit.compute_sse(flat), np.sum(steps**2))
        assert fit.compute_sse(flat) > fit.sse


@pytest.mark.parametrize(
    ("dim", "vector", "step"),
    [(2, [0, 0, 5], [0, 0, 2]), (1, [1, 1, 0], [0, 0, 2]), (1, [0, 0, 1], [0, 2, 0])],
)
def test_a_shift_moves_the_trial_up(dim, vector, step):
    fit = fit_flat(POINTS, dim)
    assert_allclose(create_trial_flat(fit, vector, 2).point - fit.mean, step, atol=1e-12)
