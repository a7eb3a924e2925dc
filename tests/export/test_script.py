"""Each script is run as downloaded, and its numbers are compared with the app's."""

import math
import subprocess
import sys

import numpy as np
import pytest

from orthofit.analyses.lines.compute import LinesResult
from orthofit.analyses.lines.script import list_jobs
from orthofit.analyses.pca.compute import PcaResult
from orthofit.analyses.regression.compute import RegressionResult
from orthofit.export import exporter, script

INTERPRETERS = {
    "python": [sys.executable],
    "r": ["Rscript", "--vanilla"],
    "matlab": ["octave", "--no-gui", "--quiet", "--norc"],
}
LANGUAGES = [
    "python",
    pytest.param("r", marks=pytest.mark.interpreters),
    pytest.param("matlab", marks=pytest.mark.interpreters),
]
XYZ = {"columns": ["1", "2", "3"]}
PAIR = {"page": "lines", "x": "1", "y": "2"}
MODEL = {"page": "regression", "response": "3", "predictors": ["1", "6", "2", "4"]}
GROUPED = XYZ | {"robust": True, "group": "6", "scale": True, "exclude": [1, 30]}
YORK = PAIR | {"sx": "#4", "sy": "#5", "rho": "0.3", "exclude": [3]}
SCALING = PAIR | {"log": "x", "group": "6", "test_slope": "200"}
PLS = MODEL | {"method": "pls", "m": 3, "scale": True, "exclude": [2]}
EMBEDDED = {
    "robust plane": XYZ | {"robust": True},
    "line with errors": XYZ | {"fit": "line", "error_x": 1, "error_y": 2, "error_z": 0.5},
    "groups": GROUPED,
    "deming": PAIR | {"sx": "1", "sy": "2.5", "swap": True},
    "york": YORK,
    "two methods": PAIR
    | {"y": "4", "agreement": True, "at": [1, 2], "sx": "5%", "sy": "9%", "x": "5"},
    "duplicates": PAIR
    | {"x2": "3", "y2": "4", "agreement": True, "percent": True, "intervals": "classical"},
    "scaling": SCALING | {"at": [100]},
    "classical scaling": SCALING | {"intervals": "classical", "level": 0.8},
    "components": {"page": "components", "variables": ["1-5"], "scale": True, "keep": 2},
    "pcr": MODEL | {"m": 2, "folds": "loo"},
    "pls": PLS,
}


def run_script(subject, language, directory):
    path = directory / f"fit{script.LANGUAGES[language].suffix}"
    with path.open("wb") as file:
        exporter.write_script(subject, file, language, "rows.csv")
    command = [*INTERPRETERS[language], str(path)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")


def iterate_line_values(result):
    for job in list_jobs(result):
        line = job.line
        if line.slope is None:
            continue
        if line.mswd is not None:
            yield from (("mswd", line.mswd), ("p-value", line.p_value))
        if line.cusum is not None:
            yield "cusum", line.cusum
        yield from ((f"{line.method} slope", line.slope), ("intercept", line.intercept))
        if line.envelope:
            yield from (
                ("slope interval", line.slope_ci),
                ("intercept interval", line.intercept_ci),
            )
        for bias in result.compute_biases(line):
            yield (
                "bias and interval",
                [bias.at, bias.bias, *(bias.bias_ci if line.envelope else ())],
            )
        if test := result.compute_slope_tests(job.comparison).get(line.method):
            yield "slope test p-value", test.p_value
    for key, common in result.comparison.common_slopes.items():
        yield f"common {key} slope", common.slope
        if math.isfinite(common.slope_ci[0]):
            yield "slope interval", common.slope_ci
        for name in ("slope", "elevation", "shift"):
            yield f"{name} p-value", getattr(common, f"{name}_test").p_value
    if agreement := result.agreement:
        yield from (("difference", agreement.mean_difference), ("interval", agreement.mean_ci))
        yield "limits", agreement.limits
        yield from (("interval", agreement.lower_limit_ci), ("interval", agreement.upper_limit_ci))


def list_expected(result):
    """Return the end of each label that the script prints, with its numbers, in order."""
    if isinstance(result, RegressionResult):
        return [
            ("rows used", len(result.sample.used_points)),
            ("intercept", result.path.intercepts[result.m]),
            *(("", value) for value in result.path.coefficients[result.m]),
            ("rmse", result.validation.rmse[result.m]),
        ]
    if isinstance(result, LinesResult):
        return [("rows used", result.comparison.n), *iterate_line_values(result)]
    has_all_components = isinstance(result, PcaResult)
    flat, values = result.flat if has_all_components else result, []
    for fit in (part.fit for part in (flat.whole, *flat.groups)):
        values += [("rows used", fit.n), ("mean", fit.mean), ("eigenvalues", fit.eigenvalues)]
        values.append(("explained", fit.explained))
        axes = fit.pca.components if has_all_components else fit.basis
        values += [(f"component {k}", axis) for k, axis in enumerate(axes, 1)]
        values += [("sse", fit.sse), ("rms", fit.rms)]
        if fit.normal is not None:
            values += [("normal", fit.original_normal), ("constant", fit.offset)]
    return values


def assert_printed(process, result):
    assert process.returncode == 0, process.stderr
    lines = [line.rpartition(": ") for line in process.stdout.splitlines()]
    printed = [
        (a, b)
        for a, _, b in lines
        if a and b not in ("vertical", "undetermined") and not a.endswith("half-angles")
    ]
    for (label, numbers), (ending, value) in zip(printed, list_expected(result), strict=True):
        assert label.endswith(ending)
        is_iterative = any(word in label for word in ("common ", "interval", "p-value"))
        values = np.array(numbers.split(), float)
        np.testing.assert_allclose(
            values, value, rtol=1e-6 if is_iterative else 1e-10, atol=1e-12, err_msg=label
        )


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("case", EMBEDDED)
def test_a_script_with_its_data_inside_repeats_the_fit(subject, tmp_path, language, case):
    run = subject(**EMBEDDED[case])
    assert_printed(run_script(run, language, tmp_path), run.result)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("values", [GROUPED, YORK, PLS], ids=["groups", "york", "pls"])
def test_a_script_for_many_rows_reads_the_csv_beside_it(
    subject, tmp_path, monkeypatch, language, values
):
    monkeypatch.setattr(script, "MAX_EMBEDDED_VALUES", 10)
    run = subject(**values)
    with (tmp_path / "rows.csv").open("wb") as file:
        exporter.write_rows(run, file, False)
    assert_printed(run_script(run, language, tmp_path), run.result)


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_script_says_when_its_csv_is_missing_or_another(subject, tmp_path, monkeypatch, language):
    monkeypatch.setattr(script, "MAX_EMBEDDED_VALUES", 10)
    missing = run_script(subject(**XYZ), language, tmp_path)
    with (tmp_path / "rows.csv").open("wb") as file:
        exporter.write_rows(subject(**XYZ, exclude=[1]), file, False)
    other = run_script(subject(**XYZ), language, tmp_path)
    assert missing.returncode and "The data are missing" in missing.stderr
    assert other.returncode and "not the one for this fit" in other.stderr


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_script_gives_no_number_for_a_line_without_a_slope(subject, tmp_path, language):
    run = subject(b"a,b\n-2,0\n2,0\n0,1\n0,-1\n", **PAIR)
    process = run_script(run, language, tmp_path)
    assert_printed(process, run.result)
    assert "x_on_y: vertical" in process.stdout and "sma: undetermined" in process.stdout


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_script_repeats_the_uncensored_range(subject, tmp_path, language):
    x, y = np.linspace(1, 20, 60) + np.random.default_rng(0).normal(0, 0.8, (2, 60))
    rows = [
        f"{a},{b if b > 5 else '<5'},{'pq'[i % 2]}"
        for i, (a, b) in enumerate(zip(x, y, strict=True))
    ]
    run = subject("\n".join(["a,b,g", *rows]).encode(), **PAIR, group="g", agreement=True)
    assert not run.result.comparison.lines["sma"].row_mask.all()
    assert_printed(run_script(run, language, tmp_path), run.result)
