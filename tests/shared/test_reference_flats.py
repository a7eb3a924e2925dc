"""Planes and lines against the reference data: NIST, flatness, traces, scatter and scans."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from orthofit.analyses.flat import ANALYSIS
from orthofit.data.readers.dispatch import read_file
from orthofit.fitting import angle_between

REFERENCE = Path(__file__).parents[3] / "shared" / "reference"


def load_sets(subject):
    return json.loads((REFERENCE / subject / "expected.json").read_text("utf-8"))["sets"]


def fit_file(subject, name, **values):
    path = REFERENCE / subject / name
    return ANALYSIS.run_command(read_file(path, path.name), values).to_record()


@pytest.mark.parametrize(("name", "dim"), [("pla23.ds", 2), ("lin7.ds", 1)])
def test_nist(name, dim):
    expected, record = load_sets("nist")[name], fit_file("nist", name, dim=dim)
    vector = record["normal" if dim == 2 else "direction"]
    assert np.radians(angle_between(vector, expected["vector"])) < 1e-12
    assert_allclose(record["mean"], expected["point"], rtol=1e-14)


@pytest.mark.parametrize(("name", "expected"), load_sets("flatness").items())
def test_flatness(name, expected):
    record = fit_file("flatness", name)
    assert record["minimum_zone"] == pytest.approx(expected["minimum_zone"], rel=1e-6)
    assert record["peak_to_valley"] == pytest.approx(expected["least_squares_peak_to_valley"])


def test_bedding_traces():
    sets = load_sets("bedding_traces")
    grouped = fit_file("bedding_traces", "grouped_traces.csv", group="trace")
    pairs = [(fit_file("bedding_traces", "well_defined.txt"), sets["well_defined.txt"])]
    pairs += [(grouped["groups"][k], v) for k, v in sets["grouped_traces.csv"]["traces"].items()]
    for record, expected in pairs:
        angles = [expected[key] for key in ("strike_rhr", "dip", "dip_direction")]
        assert_allclose(
            [record[key] for key in ("strike", "dip", "dip_direction")], angles, 0, 1e-6
        )
        assert record["cone"]["neighbours_correlated"]


@pytest.mark.parametrize("name", ["FP", "FPw", "TFR"])
def test_intrinsic_scatter(name):
    expected = load_sets("intrinsic_scatter")[name]
    columns = ["logv", "M_K"] if name == "TFR" else ["logIe_J", "logsigma", "logRe_J"]
    record = fit_file(
        "intrinsic_scatter",
        expected["file"],
        columns=columns,
        errors=[f"{column}_err" for column in columns],
        weights="weights" if name == "FPw" else "",
        scatter=True,
        intervals="classical",
    )
    assert_allclose(record["slopes"], expected["slopes"], atol=1e-5)
    assert_allclose(record["intercept"], expected["intercept"], atol=1e-5)
    assert_allclose(record["vertical_scatter"], expected["vertical_scatter_ml"], atol=1e-6)
    errors = [*record["slopes_se"], record["intercept_se"]]
    assert_allclose(errors, expected["r_hyper_fit"]["se"][:-1], rtol=1e-3)


@pytest.mark.parametrize("name", ["table_robust_fails_a.csv", "room_scan1.pcd"])
def test_the_robust_fit_of_a_scan(name):
    expected = load_sets("several_planes")[name]
    expected = expected["planes"]["ceiling"] if "planes" in expected else expected
    record = fit_file("several_planes", name, robust=True)
    assert angle_between(record["normal"], expected["normal"]) < expected["tolerance_deg"]
    assert record["rms"] < 0.04  # the threshold of the reference planes
