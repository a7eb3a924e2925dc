"""Every command, flag, JSON key, link parameter and library name that released docs show."""

import io
import json
import sys
from importlib import import_module
from operator import attrgetter

import numpy as np
import pandas as pd
import pytest

from orthofit.cli import main
from orthofit.cli.options import parse_arguments
from orthofit.web.callback import handle_request
from orthofit.web.navigation import load_settings

COMMON_KEYS = "columns rows_used rows_dropped read lines_skipped notes"
FLAT_KEYS = """dim mean scale eigenvalues explained components undetermined_components sse rms
    poorly_determined cone"""
PLANE_KEYS = "normal equation peak_to_valley above below ols dip dip_direction strike minimum_zone"
LINE_KEYS = """slope intercept slope_ci intercept_ci interval_method unbounded vertical point
    sums_of_squares notes"""
REGRESSION_KEYS = """response method components intercept coefficients cv_rmse cv_se best one_se
    x_explained y_explained ols"""


def add_key_prefix(prefix, keys):
    return " ".join(f"{prefix}.{key}" for key in keys.split())


COMMANDS = {
    "fit survey.csv": f"{FLAT_KEYS} {PLANE_KEYS}",
    "fit - --dropped": "dropped ignored",
    "fit survey.csv --dim 1 --robust --group site": f"""{FLAT_KEYS} direction original_direction
        plunge trend outlier_rows outlier_lines group groups angles""",
    "fit survey.csv --columns 1-3 --scale --exclude 1 2": "normal",
    "fit survey.csv --columns x y z --errors 1 2 0.5": "normal",
    "fit survey.csv --separator comma --decimal point --header 1 --encoding utf-8": "normal",
    "fit survey.xlsx --sheet 1 --out rows.xlsx --report report.html --script fit.R": "normal",
    "lines survey.xlsx --x x --y z --sx 1 --sy 2 --script fit.m": "mean r "
    + " ".join(
        add_key_prefix(f"lines.{name}", LINE_KEYS)
        for name in ("y_on_x", "x_on_y", "orthogonal", "sma", "deming")
    ),
    "lines survey.csv --x 1 --y 3 --sx #4 --sy #5 --rho 0.1": add_key_prefix(
        "lines.york", f"{LINE_KEYS} slope_se intercept_se mswd p_value"
    ),
    "regress survey.csv --response z --method pls --predict new.csv --out predicted.csv": (
        f"{REGRESSION_KEYS} predictions prediction_lines"
    ),
    "regress survey.csv --response z --columns x y --components 1 --folds loo --seed 1 --scale "
    "--script fit.py": REGRESSION_KEYS,
}
LINKS = [
    "?n=50&seed=5&r_xy=0.2&r_xz=0.7&r_yz=0",
    "?mean_x=1&mean_y=2&mean_z=3&sd_x=2&sd_y=3&sd_z=4&data=generate&exclude=1,2&scale=1&open=basis",
    "?example=textbook&fit=line&robust=1&segments=0&axes=1&ols=1&cone=1&equal=1",
    "?example=penguins&columns=3&columns=4&columns=body_mass_g&group=species&each=0",
    "?error_x=1&error_y=2&error_z=3&camera=1,1,1,0,0,0,0,0,1",
    "?play=1&reveal=1&tilt=10&turn=20&shift=0.5",
    "lines?example=penguins&x=bill_length_mm&y=bill_depth_mm&panels=1&swap=1&band=0",
    "lines?example=assays&sx=sd_a&sy=1&rho=0.1&line=york&sweep=0.5",
    "lines?points=0,0,1,2,3,3&play=1&reveal=1&angle=20&shift=0.1",
    *(f"lines?line={name}" for name in ("y_on_x", "x_on_y", "orthogonal", "sma", "deming")),
    "components?example=hitters&variables=1-6&keep=2&pc_x=2&pc_y=1&pc_z=3&arrows=0&group=League",
    "regression?example=hitters&method=pls&folds=loo",
    "regression?example=hald&response=y&predictors=x1&predictors=x2&m=1&folds=4&fold_seed=3",
    "lessons?lesson=3&step=4&guess=1",
    "lessons?lesson=1&view=fit&flat=0&centre=1&look=edge",
    "lessons?lesson=2&view=lines&only=1",
    "lessons?lesson=3&view=turn&stage=rotated&direction=10&rotation=0.5",
    "lessons?lesson=4&view=units&unit=1",
    "lessons?lesson=5&view=tradeoff&signal=smallest&noise=2",
    "lessons?lesson=6&view=methods&slope=2&noise_x=1&noise_y=0.2&samples=20",
    *(f"?example={name}" for name in ["rock", "bush", "joints", "flight", "spectra", "leading"]),
    "?example=smallest",
]
LIBRARY_NAMES = {
    "": """pca parallel_analysis fit_plane fit_line fit_flat fit_robust confidence_cone
        ordinary_plane dip plunge angle_between compare_lines fit_path cross_validate
        compare_regressions ellipsoid_share find_planes""",
    ".lines": "compare_lines",
    ".regression": "fit_path",
    ".validation": "compare_regressions cross_validate",
    ".simulation": "regression_sample bias_variance slope_samples",
}


@pytest.fixture
def survey_directory(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(40, 3)) @ [[3, 1, 1], [0, 2, 1], [0, 0, 0.1]])
    frame = frame.set_axis(list("xyz"), axis=1).assign(
        sx=rng.uniform(1, 2, 40), sz=rng.uniform(1, 2, 40), site=["north", "south"] * 20
    )
    monkeypatch.chdir(tmp_path)
    frame.to_csv("survey.csv", index=False)
    frame.to_excel("survey.xlsx", index=False)
    frame.drop(columns="z").head().to_csv("new.csv", index=False)
    content = (tmp_path / "survey.csv").read_bytes()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    return tmp_path


@pytest.mark.parametrize("command", COMMANDS)
def test_commands_have_their_flags_and_keys(survey_directory, capsys, command):
    arguments = command.split()
    assert main([*arguments, "--json"]) == 0, capsys.readouterr().err
    record = json.loads(capsys.readouterr().out)
    for path in f"{COMMON_KEYS} {COMMANDS[command]}".split():
        value = record
        for key in path.split("."):
            assert key in value, path
            value = value[key]
    assert all(
        (survey_directory / name).stat().st_size
        for name in arguments
        if name[-2:].isalpha() and "." in name
    )


def test_server_flags():
    arguments = parse_arguments(["--host", "0.0.0.0", "--port", "8051", "--no-browser"])
    assert (arguments.host, arguments.port, arguments.no_browser) == ("0.0.0.0", 8051, True)


@pytest.mark.parametrize("link", LINKS)
def test_links_open_with_every_parameter(store, link):
    settings, errors = load_settings(link)
    names = {pair.partition("=")[0] for pair in link.partition("?")[2].split("&")}
    assert (errors, names - vars(settings).keys()) == ([], set())
    reply = handle_request({"address": link}, store)
    assert reply["figures"]
    assert 'class="error"' not in reply["slots"]["message"]


@pytest.mark.parametrize("submodule", LIBRARY_NAMES)
def test_library_names(submodule):
    module = import_module(f"orthofit.fitting{submodule}")
    assert [name for name in LIBRARY_NAMES[submodule].split() if not hasattr(module, name)] == []


def test_library_attributes():
    from orthofit import fitting

    points = np.random.default_rng(0).normal(size=(200, 3)) * [3, 2, 0.1]
    plane = fitting.fit_plane(points)
    comparison = fitting.compare_lines([1, 2, 3, 4, 5], [2, 1, 6, 4, 7], sx=1, sy=2)
    x, y = fitting.regression_sample(signal="leading", n=100)
    regressions = fitting.compare_regressions(x, y, scale=False, folds=10, seed=0)
    attributes = [
        (fitting.pca(points), "explained components loadings undetermined dominant"),
        (plane, "normal sse rms distances fitted residuals basis poorly_determined"),
        (fitting.fit_plane(points, errors=[1, 2, 3]), "original_normal"),
        (fitting.confidence_cone(plane), "half_angles reason contains"),
        (fitting.fit_line(points, scale=True), "direction"),
        (fitting.fit_robust(points, 2), "fit.normal"),
        (comparison, "r"),
        (
            comparison.lines["sma"],
            "intercept slope_ci intercept_ci direction vertical note caution",
        ),
        (regressions, "ordinary.unique"),
        (regressions.validation["pls"], "rmse se best one_se"),
    ]
    for result, names in attributes:
        attrgetter(*names.split())(result)
    assert comparison.lines["orthogonal"].slope == pytest.approx(1.789564)
    assert comparison.swept(2).slope == pytest.approx(1.532756)
    path = regressions.paths["pls"]
    assert np.ptp(path.predict(x, 2) - x @ path.coefficients[2]) == pytest.approx(0, abs=1e-9)
    assert issubclass(fitting.UndeterminedError, fitting.FitError)


def test_every_exported_name_exists():
    module = import_module("orthofit.fitting")
    assert [name for name in module.__all__ if not hasattr(module, name)] == []
    assert callable(module.pca)
