import contextlib
import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from orthofit.cli import main

ROOT = Path(__file__).parents[2]
TEXTBOOK, PENGUINS, HITTERS = (
    str(ROOT / "orthofit" / "data" / "datasets" / f"{name}.csv")
    for name in ("textbook", "penguins", "hitters")
)


@pytest.fixture
def run(capsys):
    def run_command(*args):
        assert main([*map(str, args), "--json"]) == 0, capsys.readouterr().err
        return json.loads(capsys.readouterr().out)

    return run_command


def test_fit_gives_the_textbook_figures(run, capsys):
    plane = run("fit", TEXTBOOK)
    assert plane["explained"] == pytest.approx([0.6226, 0.2976, 0.0798], abs=5e-5)
    assert plane["normal"] == pytest.approx([-0.7314, 0.0982, 0.6749], abs=5e-5)
    assert (plane["dip"], plane["dip_direction"]) == pytest.approx((47.55, 277.65), abs=5e-3)
    assert (plane["rows_used"], plane["rows_dropped"], plane["above"], plane["below"]) == (
        50,
        0,
        25,
        25,
    )
    line = run("fit", TEXTBOOK, "--dim", 1)
    assert (plane["sse"], line["sse"]) == pytest.approx((15.5142, 73.3717), abs=5e-5)
    assert "normal" not in line
    assert main(["fit", TEXTBOOK]) == 0
    assert "-0.731 x + 0.098 y + 0.675 z = 0.087" in capsys.readouterr().out


@pytest.mark.parametrize("axis", range(3))
def test_a_plane_along_two_named_axes_is_fitted_by_default(run, tmp_path, axis):
    points = np.random.default_rng(0).normal(size=(9, 3))
    points[:, axis] = 5
    np.savetxt(tmp_path / "a.csv", points, delimiter=",", header="x,y,z", comments="")
    assert run("fit", tmp_path / "a.csv")["normal"] == np.eye(3)[axis].tolist()


def test_groups_are_fitted_on_their_own(run):
    result = run("fit", PENGUINS, "--columns", "3-5", "--group", "species", "--dropped")
    normals = {}
    for species, rows in pd.read_csv(PENGUINS).groupby("species"):
        normals[species] = np.linalg.eigh(rows[result["columns"]].cov())[1][:, 0]
        assert abs(normals[species] @ result["groups"][species]["normal"]) == pytest.approx(1)
    for angle in result["angles"]:
        a, b = (normals[name] for name in angle["between"])
        assert angle["degrees"] == pytest.approx(np.degrees(np.arccos(abs(a @ b))))
    assert [row["line"] for row in result["dropped"]] == [5, 273]


def test_robust_names_the_rows_that_it_set_aside(run, tmp_path):
    points = np.random.default_rng(0).normal(size=(200, 3)) * [5, 5, 0.05]
    points[:50, 2] += 4
    np.savetxt(tmp_path / "a.xyz", points)
    result = run("fit", tmp_path / "a.xyz", "--robust")
    assert result["outlier_rows"] == list(range(1, 51))
    assert result["dip"] < 0.5


def test_lines_reads_standard_input_with_options(run, monkeypatch):
    data = b"x;y;s\n1;2;2\n2;1;2\n3;6;2\n4;4;2\n5;7,0;2\n"
    for sy, kind in (("2", "deming"), ("s", "york"), ("#3", "york")):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        lines = run("lines", "-", "--x", 1, "--y", "y", "--sx", 1, "--sy", sy, "--separator", ";")[
            "lines"
        ]
        expected = {
            "y_on_x": 1.3,
            "x_on_y": 2,
            "orthogonal": 1.789564,
            "sma": 1.612452,
            kind: 1.532756,
        }
        assert {name: line["slope"] for name, line in lines.items()} == pytest.approx(
            expected, abs=1e-6
        )


@pytest.mark.parametrize("method", ["pcr", "pls"])
def test_regress_with_every_component_is_least_squares_with_dummies(run, method):
    result = run(
        *("regress", HITTERS, "--response", "Salary", "--method", method),
        *("--components", 19, "--scale", "--predict", HITTERS),
    )
    table = pd.read_csv(HITTERS)
    x = sm.add_constant(
        pd.get_dummies(table.drop(columns="Salary"), prefix_sep="=", drop_first=True, dtype=float)
    )
    oracle = sm.OLS(table["Salary"], x, missing="drop").fit()
    assert result["coefficients"] | {"const": result["intercept"]} == pytest.approx(
        oracle.params.to_dict()
    )
    assert result["predictions"] == pytest.approx(oracle.predict(x).tolist())
    assert (result["rows_used"], result["rows_dropped"], len(result["cv_rmse"])) == (263, 59, 20)


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["fit", "absent.csv"], "cannot be opened"),
        (["fit", TEXTBOOK, "--columns", "x", "w"], 'no column "w"'),
        (["fit", TEXTBOOK, "--dim", "3"], "from 1 to 2"),
        (["fit", TEXTBOOK, "--dim", "many"], "--dim"),
        (["fit", TEXTBOOK, "--errors", "1", "2"], "error SDs"),
        (["fit", TEXTBOOK, "--exclude", "51"], "--exclude"),
        (["fit", PENGUINS, "--columns", "species", "year"], "holds text"),
        (["lines", TEXTBOOK, "--sx", "1"], "--sy"),
        (["regress", TEXTBOOK, "--response", "z", "--components", "3"], "from 0 to 2"),
        (["regress", TEXTBOOK, "--response", "z", "--folds", "1"], "folds must be"),
        (["regress", HITTERS, "--response", "Salary", "--predict", TEXTBOOK], "lacks"),
        (["--port", "0"], "--port"),
    ],
)
def test_an_error_is_one_line_and_status_2(capsys, args, cause):
    assert main(args) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err


def test_the_library_the_reader_and_the_commands_load_without_dash_or_plotly():
    script = f"""
import importlib, pkgutil, sys
from orthofit import cli, data, fitting
for package in (fitting, data):
    for module in pkgutil.iter_modules(package.__path__):
        importlib.import_module(f"{{package.__name__}}.{{module.name}}")
assert cli.main(["fit", {TEXTBOOK!r}]) == 0
print("loaded:", sorted({{"dash", "plotly", "flask"}} & sys.modules.keys()))
"""
    process = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True
    )
    assert process.stdout.endswith("loaded: []\n"), process.stderr


@pytest.mark.parametrize(
    ("fitted", "new"),
    [
        ("x,y\n1,2\n2,4\n3,6\n4.5,9\n", "x\n1.5\n10\n"),
        ("x;y\n1;2\n2;4\n3;6\n4,5;9\n", "x\n1,5\n10,0\n"),
        ("x;y\n1;2\n2;4\n3;6\n4,5;9\n", "site,x\na,1.5\nb,10\n"),
        ("x,y\n1,2\n2,4\n3,6\n4.5,9\n", "New sites in 2024\nsite;x\na;1,5\nb;10\n"),
        ("x,y\n1,2\n2,4\n3,6\n4.5,9\n", "x,y\n1.5,\n10,7\n"),
        ("x,y\n1,2\n2,4\n3,6\n4.5,9\n", '[{"x": 1.5}, {"x": 10}]'),
    ],
)
def test_a_file_to_predict_for_may_have_one_column_of_numbers(run, tmp_path, fitted, new):
    (tmp_path / "a.csv").write_text(fitted)
    (tmp_path / "b.txt").write_text(new)
    model = ("--response", "y", "--components", 1, "--folds", "loo")
    result = run("regress", tmp_path / "a.csv", *model, "--predict", tmp_path / "b.txt")
    assert result["predictions"] == pytest.approx([3, 20])


@pytest.mark.parametrize(
    ("header", "order", "sign"),
    [
        ("Easting,Northing,Elevation", [0, 1, 2], 1),
        ("Northing,Easting,Elevation", [1, 0, 2], 1),
        ("Depth (m),N,E", [2, 1, 0], -1),
    ],
)
def test_dips_follow_the_names_of_the_columns(run, tmp_path, header, order, sign):
    rng = np.random.default_rng(0)
    east, north = rng.normal(size=(2, 40))
    height = 100 + sign * (east + rng.normal(0, 0.02, 40))  # rises eastward, so dips west
    points = np.column_stack([east, north, height])[:, order]
    np.savetxt(tmp_path / "a.csv", points, delimiter=",", header=header, comments="")
    plane = run("fit", tmp_path / "a.csv", "--columns", 1, 2, 3)
    assert (plane["dip"], plane["dip_direction"]) == pytest.approx((45, 270), abs=0.7)
    for name in ("dip", "dip_direction"):
        low, high = plane["cone"][f"{name}_ci"]
        assert low < plane[name] < high < low + 2


def test_latitude_and_longitude_are_fitted_in_metres(run, tmp_path):
    east, north = np.random.default_rng(0).uniform(-50, 50, (2, 30))
    # The lengths of a degree at 45° north, on WGS 84.
    points = np.column_stack([45 + north / 111_131.7, 7 + east / 78_846.8, 300 - east])
    np.savetxt(tmp_path / "a.csv", points, delimiter=",", header="lat,lon,ele", comments="")
    plane = run("fit", tmp_path / "a.csv")
    assert plane["columns"] == ["lon", "lat", "ele"]
    assert [plane[key] for key in ("dip", "dip_direction")] == pytest.approx([45, 90], abs=0.02)
    assert plane["mean_in_file_units"] == pytest.approx(points.mean(axis=0)[[1, 0, 2]], rel=1e-5)


@pytest.mark.parametrize(("sx", "sy"), [("sx", "sy"), ("u", "v")])
def test_a_column_of_errors_is_not_a_default_variable(run, tmp_path, sx, sy):
    (tmp_path / "a.csv").write_text(f"a,{sx},b,{sy}\n1.5,.1,2,.2\n2.5,.2,4,.1\n4.5,.3,9,.3\n")
    assert run("lines", tmp_path / "a.csv", "--sx", sx, "--sy", sy)["columns"] == ["a", "b"]


def test_json_predictions_have_an_entry_for_every_line(run, tmp_path):
    (tmp_path / "a.csv").write_text("a,b,y\n1,0,1\n2,1,3\n3,5,8\n4.5,1,5.5\n")
    (tmp_path / "b.csv").write_text("a,b\n1,1\n2,2,9\n3,\n4,4\n5,5\n")
    model = ("--response", "y", "--components", 2, "--folds", "loo")
    result = run("regress", tmp_path / "a.csv", *model, "--predict", tmp_path / "b.csv")
    assert result["predictions"] == pytest.approx([2, None, None, 8, 10])
    assert result["prediction_lines"] == [2, 3, 4, 5, 6]


def test_output_can_be_redirected_to_a_string():
    with contextlib.redirect_stdout(io.StringIO()) as output:
        assert main(["fit", TEXTBOOK, "--json"]) == 0
    assert json.loads(output.getvalue())["rows_used"] == 50
