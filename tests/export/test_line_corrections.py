"""Scripts repeat the corrections that only data with unequal errors trigger."""

import re
import subprocess
import sys

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

import orthofit


def list_printed_numbers(result, label, directory):
    result.write_script(directory / "fit.py")
    output = subprocess.check_output([sys.executable, directory / "fit.py"], encoding="utf-8")
    lines = [line.split(label)[1] for line in output.splitlines() if label in line]
    return [[float(text) for text in re.findall(r"-?\d[\d.e+-]*", line)] for line in lines]


def test_york_jackknife(tmp_path):
    rng = np.random.default_rng(0)
    x, (sx, sy) = rng.uniform(0, 10, 100), 0.1 * rng.lognormal(0, 0.6, (2, 100))
    frame = pd.DataFrame({"x": rng.normal(x, sx), "y": rng.normal(0.7 * x, np.hypot(sy, 0.4))})
    result = orthofit.compare_lines(frame, sx=sx, sy=sy, rho=0.3)
    york = result.lines["york"]
    assert york["interval_method"].startswith("Jackknife")
    printed = list_printed_numbers(result, "intercept interval", tmp_path)
    assert_allclose(printed[-1], york["intercept_ci"], rtol=1e-5)


def test_corrected_common_slope_test(tmp_path):
    rng = np.random.default_rng(0)
    true_x = rng.normal(size=200)
    x, y = rng.normal(true_x, 0.35 * (0.1 + np.abs(true_x)), (2, 200))
    frame = pd.DataFrame({"x": x, "y": 1.5 * y, "site": ["a", "b"] * 100})
    result = orthofit.compare_lines(frame, x="x", y="y", group="site")
    common = result.common_slope.values()
    assert min(each["variance_inflation"] for each in common) > 1.5
    printed = list_printed_numbers(result, "slope p-value", tmp_path)
    assert_allclose(np.ravel(printed), [each["p_value"] for each in common], rtol=1e-5)
