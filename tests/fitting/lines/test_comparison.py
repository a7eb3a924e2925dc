"""The unweighted lines: their slopes, geometry and degenerate cases."""

import math

import numpy as np
import odrpack
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from orthofit.fitting.errors import (
    LabelMismatchError,
    MagnitudeError,
    NonFiniteError,
    ParameterError,
    ShapeError,
    TooFewRowsError,
    UndeterminedError,
)
from orthofit.fitting.lines import compare_lines

X, Y = np.arange(1.0, 6), np.array([2.0, 1, 6, 4, 7])
SLOPES = {"y_on_x": 1.3, "x_on_y": 2.0, "orthogonal": 1.789564, "sma": 1.612452, "deming": 1.532756}


def simulate_pairs(seed, n=25):
    rng = np.random.default_rng(seed)
    x = rng.normal(3, 2, n)
    return x + rng.normal(size=n), rng.choice([-2, -0.5, 0.5, 2]) * x + rng.normal(1, 1, n)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("offset", [0, 1e12])
@pytest.mark.parametrize("unit", [1, 2.0**-150, 2.0**150])
def test_worked_example_at_any_sign_offset_and_unit(sign, offset, unit):
    lines = compare_lines((X + offset) * unit, (sign * Y - offset) * unit, sx=1, sy=2).lines
    plain = compare_lines(X, Y, sx=1, sy=2).lines
    assert list(lines) == list(SLOPES)
    for method, line in lines.items():
        assert line.slope == pytest.approx(sign * SLOPES[method], abs=5e-7)
        assert_allclose(line.sums, np.multiply(plain[method].sums, unit**2), rtol=1e-12)
        assert_allclose(line.slope_ci, np.sort(np.multiply(plain[method].slope_ci, sign)))


@pytest.mark.parametrize("seed", range(4))
def test_deming_matches_odrpack(seed):
    x, y = simulate_pairs(seed)
    line = compare_lines(x, y, sx=0.5, sy=2).lines["deming"]
    start = np.polyfit(x, y, 1)[::-1]
    oracle = odrpack.odr_fit(
        lambda x, b: b[0] + b[1] * x, x, y, start, weight_x=4.0, weight_y=0.25, sstol=1e-15
    )
    assert_allclose([line.intercept, line.slope], oracle.beta, atol=1e-4)
    assert_allclose(line.project_points(np.c_[x, y]), np.c_[oracle.xplusd, oracle.yest], atol=1e-4)


@pytest.mark.parametrize("seed", range(8))
def test_each_line_minimises_its_own_sum(seed):
    x, y = simulate_pairs(seed)
    result = compare_lines(x, y)
    assert_allclose(result.covariance, np.cov(x, y))
    assert result.r == pytest.approx(np.corrcoef(x, y)[0, 1])
    for line in result.lines.values():
        vertical = np.sum((y - line.intercept - line.slope * x) ** 2)
        assert_allclose(line.sums, vertical / np.array([1, line.slope**2, 1 + line.slope**2]))
    for column, method in enumerate(["y_on_x", "x_on_y", "orthogonal"]):
        line = result.lines[method]
        assert line.sums[column] == min(other.sums[column] for other in result.lines.values())
        segments = np.c_[x, y] - line.project_points(np.c_[x, y])
        assert np.sum(segments**2) == pytest.approx(line.sums[column])


@pytest.mark.parametrize("seed", range(8))
def test_swapping_axes_exchanges_the_regressions_and_keeps_the_rest(seed):
    x, y = simulate_pairs(seed)
    lines, swapped = compare_lines(x, y, sx=1, sy=3).lines, compare_lines(y, x, sx=3, sy=1).lines
    for method, line in lines.items():
        partner = {"y_on_x": "x_on_y", "x_on_y": "y_on_x"}.get(method, method)
        assert line.slope * swapped[partner].slope == pytest.approx(1)


def test_sweep_is_monotonic_between_the_regressions():
    result = compare_lines(X, Y)
    slopes = [result.swept(r).slope for r in (math.inf, 1e300, 1e9, 2, 1, 1e-9, 1e-300, 0)]
    assert_allclose(slopes, [1.3, 1.3, 1.3, 1.532756, 1.789564, 2, 2, 2], atol=5e-7)
    for ratio in (-1, math.nan):
        with pytest.raises(ParameterError):
            result.swept(ratio)


def test_near_perfect_fit_keeps_its_tiny_sum():
    noise = np.array([1, -2, 0, 2, -1]) * 2.0**-30
    line = compare_lines(X, 2 * X + noise).lines["orthogonal"]
    assert_allclose(line.sums[2], noise @ noise / 5, rtol=1e-6)


@pytest.mark.parametrize("offset", [0, 0.1, 1e6 + 0.1])
def test_zero_correlation(offset):
    x, y = np.array([[-0.3, 0.3, 0, 0], [0, 0, -0.1, 0.1]]) + offset
    lines = compare_lines(x, y).lines
    assert lines["y_on_x"].slope == lines["orthogonal"].slope == 0
    assert lines["x_on_y"].vertical and lines["x_on_y"].sums[0] == math.inf
    sma = lines["sma"]
    assert (sma.direction, sma.slope, sma.sums, sma.slope_ci, sma.compute_band([0])) == (None,) * 5
    assert sma.note
    assert np.isnan(sma.project_points([[0, 0]])).all()
    assert compare_lines(y, x).lines["orthogonal"].vertical


@pytest.mark.parametrize("offset", [0, 1e7])
def test_round_cloud_has_no_orthogonal_line(offset):
    angles = 0.3 + np.arange(7) * 2 * np.pi / 7
    lines = compare_lines(np.cos(angles) + offset, np.sin(angles), sx=1, sy=2).lines
    assert lines["orthogonal"].direction is None and lines["orthogonal"].note
    assert lines["deming"].slope == 0


def test_points_on_a_vertical_line():
    result = compare_lines([0.1] * 5, Y, sx=1, sy=1, names=("Depth", "Load"))
    assert result.r is None
    assert '"Depth"' in result.lines.pop("y_on_x").note
    for line in result.lines.values():
        assert line.vertical and line.slope is None and line.intercept is None
        assert line.centre[0] == 0.1 and line.sums == (0, 0, 0)
        assert_allclose(line.project_points(np.c_[[0.1] * 5, Y]), np.c_[[0.1] * 5, Y])


def test_two_points_give_lines_without_intervals():
    for line in compare_lines([0, 1], [1, 3], sx=1, sy=1).lines.values():
        assert_allclose([line.intercept, line.slope], [1, 2])
        assert line.slope_ci is None and line.compute_band([0]) is None


def test_identical_points_are_undetermined():
    with pytest.raises(UndeterminedError):
        compare_lines([0.1] * 3, [2] * 3)


@pytest.mark.parametrize(
    ("change", "error_type", "fields"),
    [
        ({"x": [1], "y": [1]}, TooFewRowsError, {"row_count": 1, "minimum": 2}),
        ({"y": Y[:4]}, ShapeError, {"parameter": "y", "shape": (4,)}),
        ({"x": [1, 2, np.nan, 4, 5]}, NonFiniteError, {"parameter": "x", "row": 2}),
        ({"x": X * 1e200}, MagnitudeError, {}),
        ({"x": X * 1e-200}, MagnitudeError, {}),
        ({"sx": 1}, ParameterError, {"parameter": "sy"}),
        ({"correlation": 0.5}, ParameterError, {"parameter": "sx"}),
        ({"sx": 0, "sy": 0}, ParameterError, {"value": 0}),
        ({"sx": [1, 0, 1, 1, 1], "sy": 0}, ParameterError, {"row": 1}),
        ({"sx": [1, 1, -1, 1, 1], "sy": 1}, ParameterError, {"value": -1, "row": 2}),
        ({"sx": [1, 1], "sy": 1}, ShapeError, {"parameter": "sx"}),
        ({"sx": np.inf, "sy": 1}, NonFiniteError, {"parameter": "sx"}),
        ({"sx": X * 1e200, "sy": 1}, MagnitudeError, {}),
        ({"sx": 1, "sy": 1, "correlation": 1.5}, ParameterError, {"parameter": "correlation"}),
        ({"level": 95}, ParameterError, {"parameter": "level"}),
        ({"intervals": "exact"}, ParameterError, {"parameter": "intervals"}),
        ({"methods": ["york"]}, ParameterError, {"parameter": "methods", "value": "york"}),
        ({"groups": [1, 2]}, ShapeError, {"parameter": "groups"}),
    ],
)
def test_invalid_input_raises_a_typed_error(change, error_type, fields):
    with pytest.raises(error_type) as caught:
        compare_lines(**{"x": X, "y": Y} | change)
    assert {name: getattr(caught.value, name) for name in fields} == fields


@pytest.mark.parametrize("name", ["y", "sx", "sy", "correlation", "groups"])
def test_series_are_matched_by_label(name):
    x, y = simulate_pairs(0)
    columns = {"x": x, "y": y, "sx": x**2, "sy": y**2, "correlation": np.tanh(x / 9)}
    frame = pd.DataFrame(columns | {"groups": x > 3}, index=[f"r{i}" for i in range(len(x))])
    expected = compare_lines(**frame)
    actual = compare_lines(**dict(frame) | {name: frame[name].iloc[::-1]})
    assert actual.lines["york"].slope == expected.lines["york"].slope
    assert actual.common_slopes["sma"].slope == expected.common_slopes["sma"].slope
    with pytest.raises(LabelMismatchError) as caught:
        compare_lines(**dict(frame) | {name: frame[name].rename({"r3": "other"})})
    assert (caught.value.missing, caught.value.unexpected) == (("r3",), ("other",))
