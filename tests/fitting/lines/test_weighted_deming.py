"""Weighted Deming, against York's fit with the same weights and against refitting."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from orthofit.fitting.lines import compare_lines
from orthofit.fitting.lines.methods import weighted_deming

RNG = np.random.default_rng(0)
X, Y = np.exp(RNG.uniform(0, 4, 200)) * RNG.normal([[1], [1.1]], [[0.05], [0.1]], (2, 200))


def fit_line(x, y):
    return compare_lines(x, y, sx=0.05, sy=0.1, relative_errors=True).lines["weighted_deming"]


def test_is_yorks_line_for_errors_proportional_to_the_estimated_true_values():
    line = fit_line(X, Y)
    true_values = line.project_points(np.c_[X, Y]) @ [4, 1]
    york = compare_lines(X, Y, sx=true_values, sy=2 * true_values).lines["york"]
    assert_allclose([line.intercept, line.slope], [york.intercept, york.slope], rtol=1e-9)


def test_jackknife_matches_refitting():
    x, y = X[:12], Y[:12]
    slopes = [fit_line(np.delete(x, i), np.delete(y, i)).slope for i in range(12)]
    assert fit_line(x, y).slope_se == pytest.approx(np.std(slopes) * 11**0.5)


def test_one_step_replicates_approximate_the_refitted_ones(monkeypatch):
    exact = fit_line(X, Y)
    monkeypatch.setattr(weighted_deming, "MAX_REFITTED_ROWS", 10)
    line = fit_line(X, Y)
    assert_allclose([line.slope_se, line.intercept_se], [exact.slope_se, exact.intercept_se], 0.02)


def test_values_that_are_not_positive_leave_it_undetermined():
    line = fit_line(X - X.min(), Y)
    assert line.direction is None and line.note


def test_different_units_get_a_caution():
    assert fit_line(X, 18 * Y).caution and not fit_line(X, Y).caution
