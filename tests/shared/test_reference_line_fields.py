"""The values of R's mcr and smatr, through the command's JSON."""

import json
from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose

from orthofit.analyses.lines import ANALYSIS
from orthofit.data.readers.dispatch import read_file

REFERENCE = Path(__file__).resolve().parents[3] / "shared" / "reference"


def load_expected(subject, name):
    return json.loads((REFERENCE / subject / "expected.json").read_text())["sets"][name]


def run_lines(content, **values):
    return ANALYSIS.run_command(read_file(content, "data.csv"), values).to_record()


@pytest.mark.parametrize("intervals", ["classical", "robust"])
@pytest.mark.parametrize(
    ("name", "key", "sx", "sy"),
    [
        ("deming", "deming", "1", "1"),
        ("deming_error_ratio_0.25", "deming", "1", "2"),
        ("weighted_deming", "weighted_deming", "5%", "5%"),
        ("passing_bablok_exact_arithmetic", "passing_bablok", "", ""),
    ],
)
def test_method_comparison(name, key, sx, sy, intervals):
    reference = load_expected("method_comparison", "creatinine.csv")
    content = (REFERENCE / "method_comparison" / "creatinine.csv").read_bytes()
    record = run_lines(content, sx=sx, sy=sy, agreement=True, at=[1, 2, 3], intervals=intervals)
    line = record["lines"][key]
    lower, upper = zip(*(bias["bias_ci"] for bias in line["bias"]), strict=True)
    actual = line | {"bias_lower": lower, "bias_upper": upper}
    actual["bias"] = [bias["bias"] for bias in line["bias"]]
    for quantity, expected in reference[name].items():
        assert_allclose(actual[quantity], expected, atol=1e-9, err_msg=quantity)
    expected = reference["passing_bablok"]["intercept_ci"]  # mcr interpolates between slopes
    assert_allclose(record["lines"]["passing_bablok"]["intercept_ci"], expected, atol=1e-4)
    for quantity, expected in reference["bland_altman"].items():
        assert_allclose(record["agreement"][quantity.removesuffix("_1.96sd")], expected)


@pytest.mark.parametrize(("name", "key"), [("SMA", "sma"), ("MA", "orthogonal")])
@pytest.mark.parametrize("subset", ["leaflife_by_site", "leaflife_low_soilp_by_rain"])
def test_allometry(subset, name, key):
    reference = load_expected("allometry", subset)
    frame = pd.read_csv(REFERENCE / "allometry" / "leaflife.csv")
    frame = frame[frame.soilp == "low"] if "low_soilp" in subset else frame
    values = {setting: reference[setting] for setting in ("x", "y", "group")}
    content = frame.to_csv(index=False).encode()
    record = run_lines(content, log="xy", test_slope="1", intervals="classical", **values)
    expected, common = reference[name], record["common_slope"][key]
    parts = {"pooled": record} | {group["group"]: group for group in record["groups"]}
    for label, fit in ({"pooled": expected["pooled"]} | expected["groups"]).items():
        line = parts[label]["lines"][key]
        actual = parts[label]["rows_used"], parts[label]["r"] ** 2, line["slope"], line["intercept"]
        assert_allclose(actual, [fit[quantity] for quantity in ("n", "r2", "slope", "intercept")])
        if key == "sma":
            assert_allclose(line["slope_ci"], fit["slope_ci"])
    assert_allclose(record["lines"][key]["slope_test"]["p_value"], expected["slope_equals_1"]["p"])
    keys = {"slope": "slope", "slope_ci": "ci", "statistic": "LR", "p_value": "p"}
    for own_key, smatr_key in keys.items():
        assert_allclose(common[own_key], expected["common_slope"][smatr_key], atol=1e-3)
    for test in ("elevation", "shift"):
        actual = common[test]["statistic"], common[test]["p_value"]
        assert_allclose(actual, list(expected[f"{test}_wald"].values()), atol=1e-4)
