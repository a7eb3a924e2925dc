"""Passing-Bablok, against the 1983 algorithm in exact arithmetic."""

import math
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose

from orthofit.fitting.lines import compare_lines, slope_selection


def fit_line(x, y, **options):
    return compare_lines(x, y, methods=["passing_bablok"], **options).lines["passing_bablok"]


def compute_exact_slopes(x, y):
    """Return the slope and its limits for integer coordinates, as the paper defines them."""
    slopes = []
    for (x1, y1), (x2, y2) in combinations(zip(x.tolist(), y.tolist(), strict=True), 2):
        if x1 + y1 != x2 + y2:
            slopes.append(Fraction(y2 - y1, x2 - x1) if x1 != x2 else math.inf * (y2 - y1))
    slopes.sort()
    n, count, shift = len(x), len(slopes), sum(slope < -1 for slope in slopes)
    first = round((count - 1.959964 * math.sqrt(n * (n - 1) * (2 * n + 5) / 18)) / 2)
    median = (slopes[(count - 1) // 2 + shift] + slopes[count // 2 + shift]) / 2
    return [float(b) for b in (median, slopes[first - 1 + shift], slopes[count - first + shift])]


@pytest.mark.parametrize("seed", range(12))
def test_matches_exact_arithmetic_with_ties(seed, monkeypatch):
    monkeypatch.setattr(slope_selection, "MAX_LISTED_SLOPES", 0 if seed % 4 else 10**6)
    rng = np.random.default_rng(seed)
    scale, slope = [8, 30, 1000][seed % 3], [1, 0.4, 7][seed // 4]
    truth = rng.uniform(0, scale, 70)
    x, y = np.rint([[1], [slope]] * (truth + rng.normal(0, scale / 12, (2, 70)))).astype(int)
    expected = compute_exact_slopes(x, y)
    line = fit_line(x / 100 + 3.3, y / 100, intervals="classical")
    assert_allclose([line.slope, *line.slope_ci], expected, rtol=1e-9)
    assert line.intercept == pytest.approx(np.median(y / 100 - expected[0] * (x / 100 + 3.3)))
    assert fit_line(x, -y).slope == pytest.approx(-expected[0])


@pytest.mark.parametrize("decimals", [0, 9])
def test_selection_matches_sorting_every_slope(decimals):
    rng = np.random.default_rng(0)
    u, v = (rng.normal(0, 4, 700) + rng.normal(size=(2, 700))).round(decimals)
    order = np.lexsort((v, u))
    u, v = u[order], v[order]
    du, dv = np.subtract.outer(u, u), np.subtract.outer(v, v)
    expected = np.sort(dv[du > 0] / du[du > 0])
    edge = int(np.searchsorted(expected, 1.0))
    ranks = [0, edge - 1, edge, len(expected) - 1, *rng.integers(len(expected), size=8).tolist()]
    assert_allclose(slope_selection.select_slopes(u, v, ranks), expected[ranks], rtol=1e-12)


@pytest.mark.parametrize("slope", [1, 0.1, 1e7, 0])
def test_points_on_one_line(slope):
    x = np.random.default_rng(0).uniform(1, 9, 600)
    line = fit_line(x, 2 + slope * x)
    assert_allclose([line.slope, *line.slope_ci], slope, rtol=1e-8)


def test_result_does_not_depend_on_row_order():
    rng = np.random.default_rng(1)
    x, y = rng.uniform(1, 9, 30) + rng.normal(0, 0.3, (2, 30))
    assert fit_line(x, y).compute_bias(4) == fit_line(x[::-1], y[::-1]).compute_bias(4)


def test_cusum_detects_curvature():
    x = np.linspace(1, 10, 80)
    noise = np.random.default_rng(0).normal(0, 0.2, 80)
    curved, straight = fit_line(x, x + 0.1 * x**2 + noise), fit_line(x, x + noise)
    assert curved.cusum_p_value < 0.01 and curved.caution
    assert straight.cusum_p_value > 0.05 and not straight.caution


def test_degenerate_data():
    assert fit_line([1, 1, 1, 1], [1, 2, 3, 4]).direction is None
    assert fit_line([0, 1], [1, 3]).slope == 2
    assert fit_line([1, 2, 3], [1, 3, 4]).slope_ci == (-math.inf, math.inf)


def test_coarse_rounding_gets_a_caution():
    rng = np.random.default_rng(0)
    line = fit_line(*(rng.uniform(1, 9, 400) + rng.normal(0, 0.3, (2, 400))).round())
    assert line.slope_ci[0] <= 1 <= line.slope_ci[1] and "tied" in line.caution
