"""The scripts repeat the orientation and the intervals that the JSON record has."""

import subprocess
import sys

import numpy as np
import pytest

from orthofit.export import exporter, script

COMMANDS = {
    "python": [sys.executable],
    "r": ["Rscript", "--vanilla"],
    "matlab": ["octave", "--no-gui", "--quiet", "--norc"],
}
LANGUAGES = ["python", *(pytest.param(x, marks=pytest.mark.interpreters) for x in ("r", "matlab"))]
ERRORS = ["x_err", "y_err", "z_err"]
CASES = {
    "groups": {"group": "bed", "robust": True},
    "standardised line": {"dim": 1, "scale": True, "group": "bed", "level": 0.9},
    "classical": {"intervals": "classical", "scale": True, "columns": ["z", "x", "y"]},
    "scatter": {
        "errors": ERRORS,
        "error_correlations": [0.3, 0, -0.2],
        "weights": "w",
        "scatter": True,
        "group": "bed",
    },
    "scatter at its bound": {"columns": ["x", "z"], "errors": [9, 9], "scatter": True},
    "line with errors": {"dim": 1, "errors": [0, "y_err", 0.1], "intervals": "classical"},
    "weights in two variables": {"columns": ["x", "z"], "weights": "w", "scale": True},
}
KEYS = """dip dip_direction strike plunge trend scatter scatter_ci vertical_scatter
    vertical_scatter_ci intercept intercept_ci dip_ci dip_direction_ci plunge_ci trend_ci"""


def list_expected(record):
    values = record | record.get("cone", {})
    expected = {
        k.replace("_ci", " interval").replace("_", " "): values.get(k) for k in KEYS.split()
    }
    expected |= {
        "cone half-angles": values.get("half_angles"),
        "chi-squared": values.get("chi_square"),
    }
    for index, slope in enumerate(values.get("slopes", [])):
        expected[f"slope {index + 1}"] = slope
        expected[f"slope {index + 1} interval"] = (values["slopes_ci"] or [None] * 2)[index]
    return {label: value for label, value in expected.items() if value is not None}


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("case", CASES)
def test_a_script_repeats_angles_and_intervals(run_fit, tmp_path, monkeypatch, language, case):
    run = run_fit(**CASES[case])
    if case == "scatter":
        monkeypatch.setattr(script, "MAX_EMBEDDED_VALUES", 10)
        with (tmp_path / "rows.csv").open("wb") as file:
            exporter.write_rows(run, file, False)
    path = tmp_path / f"fit{script.LANGUAGES[language].suffix}"
    with path.open("wb") as file:
        exporter.write_script(run, file, language, "rows.csv")
    process = subprocess.run([*COMMANDS[language], path], capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    printed = dict(line.split(": ") for line in process.stdout.splitlines() if ": " in line)
    record = run.to_record()
    groups = {f"group {label}, ": group for label, group in record.get("groups", {}).items()}
    for prefix, fit_record in ({"": record} | groups).items():
        expected = list_expected(fit_record)
        assert len(expected) >= 4 or fit_record["cone"]["reason"]
        for label, value in expected.items():
            actual = np.array(printed[prefix + label].split(), float)
            tolerance = 2e-3 * np.ptp(value)
            np.testing.assert_allclose(actual, value, 1e-5, tolerance, err_msg=prefix + label)
