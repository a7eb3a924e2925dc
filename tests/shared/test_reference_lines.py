"""Every published check of a 2-D line in the shared reference data."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from orthofit.fitting import lines

REFERENCE = Path(__file__).resolve().parents[3] / "shared" / "reference"
compare_lines = partial(lines.compare_lines, intervals="classical")


def get_coefficients(line):
    return [line.intercept, line.slope]


def get_intervals(line):
    return [line.intercept_ci, line.slope_ci]


def get_standard_errors(line):
    return np.array([line.intercept_se, line.slope_se])


def compute_pearson(x, y):
    result = compare_lines(x, y)
    axis = result.lines["orthogonal"]
    return {
        "tls": get_coefficients(axis),
        "tls_sse": axis.sums[2],
        "ols_y_on_x_slope": result.lines["y_on_x"].slope,
        "ols_x_on_y_slope_as_dy_dx": result.lines["x_on_y"].slope,
        "r": result.r,
        "pearson_printed_slope": axis.slope,
    }


def compute_york(x, y, weight_x, weight_y):
    line = compare_lines(x, y, sx=weight_x**-0.5, sy=weight_y**-0.5).lines["york"]
    return {
        "coef": get_coefficients(line),
        "se_unscaled": get_standard_errors(line),
        "mswd": line.mswd,
        "se_scaled_by_sqrt_mswd": get_standard_errors(line) * line.mswd**0.5,
    }


def compute_creatinine(x, y):
    exact_x = compare_lines(x[:20], y[:20], sx=0, sy=1).lines["deming"]
    return {
        "coef": get_coefficients(compare_lines(x, y, sx=1, sy=1).lines["deming"]),
        "first20_OLS_coef": get_coefficients(exact_x),
        "first20_OLS_jackknife_se": get_standard_errors(exact_x),
        "first20_OLS_jackknife_ci": get_intervals(exact_x),
    }


def compute_deming(x, y):
    actual = {}
    for ratio in (1.0, 1.21):
        line = compare_lines(x, y, sx=ratio**0.5, sy=1).lines["deming"]
        actual[f"ratio_{ratio}_coef"] = get_coefficients(line)
        actual[f"ratio_{ratio}_jackknife_ci"] = get_intervals(line)
    return actual


def compute_model_two(x, y):
    result = compare_lines(x, y)
    axis = result.lines["orthogonal"].envelope
    actual = {
        "eigenvalues": np.linalg.eigvalsh(result.covariance)[::-1],
        "H": np.sin(np.arctan(axis.slope_margin / (1 + axis.slope**2))) ** 2 if axis else None,
    }
    for name, method in {"ols": "y_on_x", "ma": "orthogonal", "sma": "sma"}.items():
        actual[name] = get_coefficients(result.lines[method])
        actual[f"{name}_ci"] = get_intervals(result.lines[method])
    return actual


CASES = {
    "pearson_2d": compute_pearson,
    "pearson_york": compute_york,
    "creatinine": compute_creatinine,
    "deming_mcr_ordinary": compute_deming,
    "deming_mcr_negative": compute_deming,
    "lmodel2_ex2": compute_model_two,
    "lmodel2_ex5": compute_model_two,
}


def read_columns(file):
    return pd.read_csv(REFERENCE / file).dropna().to_numpy(float).T


@pytest.mark.parametrize("name", CASES)
def test_every_check(name):
    case = json.loads((REFERENCE / "expected.json").read_text())[name]
    actual = CASES[name](*read_columns(case["file"]))
    for key, check in case["checks"].items():
        if actual[key] is None:  # an unbounded interval, which has its own test
            assert key == "H" and check["value"] > 0.5
            continue
        assert np.shape(actual[key]) == np.shape(check["value"]), key
        is_close = np.abs(np.subtract(actual[key], check["value"])) <= check["tol"]
        # lmodel2's intercept limits for the major axes ignore the error of the mean.
        assert np.all(is_close[1] if key in ("ma_ci", "sma_ci") else is_close), key


def test_major_axis_interval_published_as_missing_is_unbounded():
    axis = compare_lines(*read_columns("lmodel2_ex5.csv")).lines["orthogonal"]
    assert axis.slope_ci == axis.intercept_ci == (-np.inf, np.inf)
