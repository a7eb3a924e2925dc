"""The DataFrame interface gives the command's results, with the frame's labels."""

import inspect
import json
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal, assert_index_equal
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression

import orthofit
from orthofit.analyses import REGISTRY
from orthofit.api.frames import to_table
from orthofit.api.functions import FUNCTION_SPECS
from orthofit.api.stubs import STUB_PATH, render_stub
from orthofit.cli import main
from orthofit.errors import AmbiguousError, MissingColumnError, SettingsError, UndeterminedError
from orthofit.fitting.errors import LabelMismatchError, ShapeError

ROOT = Path(__file__).parents[2]
PENGUINS = ROOT / "orthofit/data/datasets/penguins.csv"


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(60, 3)) @ [[3, 1, 1], [0, 2, 1], [0, 0, 0.1]]
    return pd.DataFrame(points, [f"p{i}" for i in range(60)], list("xyz"))


def compute_normal(frame):
    normal = PCA(svd_solver="full").fit(frame.dropna().to_numpy(float)).components_[-1]
    return normal * np.sign(normal[-1])


@pytest.mark.parametrize(
    ("function", "options", "arguments"),
    [
        ("fit_plane", {"robust": True, "group": "species"}, "fit --robust --group species"),
        ("fit_line", {"scale": True, "exclude": [2]}, "fit --dim 1 --scale --exclude 2"),
        ("compare_lines", {"sx": 1, "sy": 2, "level": 0.9}, "lines --sx 1 --sy 2 --level 0.9"),
        ("compute_pca", {"scale": True, "keep": 2}, "pca --scale --keep 2"),
        (
            "fit_regression",
            {"response": "body_mass_g", "components": 2, "seed": 3},
            "regress --response body_mass_g --components 2 --seed 3",
        ),
    ],
)
def test_to_dict_is_the_commands_json(capsys, tmp_path, function, options, arguments):
    command, *flags = arguments.split()
    assert main([command, str(PENGUINS), *flags, "--json"]) == 0
    report = tmp_path / "report.html"
    result = getattr(orthofit, function)(orthofit.read_table(PENGUINS), report=report, **options)
    assert result.to_dict() == json.loads(capsys.readouterr().out)
    assert result.rows_used == result.to_dict()["rows_used"]
    assert len(result.to_frame()) == 344
    assert "<table" in result._repr_html_()
    assert "var(--" not in result.to_figure().to_json()
    assert report.stat().st_size > 1e6
    assert all(len(table) for table in result.tables.values())


@pytest.mark.parametrize("registration", REGISTRY, ids=lambda each: each.command)
def test_every_flag_is_a_documented_keyword(registration):
    fields = registration.load().settings_model.get_fields().values()
    keywords = {field.keyword for field in fields if field.setting.flag}
    for spec in FUNCTION_SPECS[registration.command]:
        function = getattr(orthofit, spec.name)
        assert keywords <= inspect.signature(function).parameters.keys()
        assert keywords <= set(function.__doc__.splitlines())


def test_the_stub_is_current():
    assert STUB_PATH.read_text(encoding="utf-8") == render_stub(), "run `make stubs`"


@pytest.mark.parametrize("dtype", ["float64", "Float64", "double[pyarrow]", object, "str"])
def test_dtypes_and_missing_values(frame, dtype):
    frame.iloc[3, 1] = np.nan
    data = frame.astype(dtype).assign(
        site=pd.Categorical(["a", "b", None] * 20), when=pd.date_range("2020", periods=60), ok=True
    )
    original = data.copy()
    plane = orthofit.fit_plane(data, group="site")
    assert_allclose(plane.normal[["x", "y", "z"]], compute_normal(frame))
    assert_index_equal(plane.to_frame().index, frame.index)
    assert_allclose(plane.distances, (frame - frame.dropna().mean()) @ plane.normal)
    assert plane.to_frame().loc["p3", "status"] == "dropped"
    assert_frame_equal(data, original)


@pytest.mark.parametrize(
    "labels",
    [[10, 20, 30], [2, 1, 0], [0.5, "b", None], pd.MultiIndex.from_product([["p"], [1, 2, 3]])],
)
def test_any_labels_and_index(frame, labels):
    index = pd.MultiIndex.from_product([["a", "a"], range(30)])
    data = frame.set_axis(labels, axis=1).set_axis(index)
    plane = orthofit.fit_plane(data, columns=list(data.columns))
    assert list(plane.normal.index) == list(data.columns)
    assert_allclose(plane.normal, compute_normal(frame))
    assert_index_equal(plane.to_frame().index, index)


def test_plain_arrays_decimals_and_later_edits(frame):
    expected = compute_normal(frame)
    for data in (frame.to_numpy(), frame.to_numpy().tolist(), frame.map(Decimal)):
        assert_allclose(orthofit.fit_plane(data).normal, expected)
    large = pd.concat([frame] * 200)
    plane = orthofit.fit_plane(large)
    large.iloc[:, 2] = 0.0
    assert_allclose(plane.distances[:60], (frame - frame.mean()) @ expected)


def test_errors_are_matched_by_label(frame):
    expected = orthofit.fit_plane(frame, errors=[1, 2, 0.5]).original_normal
    assert not np.allclose(expected, orthofit.fit_plane(frame).normal, atol=1e-6)
    labelled = {"z": 0.5, "x": 1, "y": 2}
    per_row = pd.DataFrame(labelled, frame.index[::-1])
    for errors in (labelled, pd.Series(labelled), per_row, np.tile([1, 2, 0.5], (60, 1))):
        assert_allclose(orthofit.fit_plane(frame, errors=errors).original_normal, expected, 1e-6)
    with pytest.raises(LabelMismatchError) as raised:
        orthofit.fit_plane(frame, errors=pd.Series({"x": 1, "y": 2, "w": 3}))
    assert (raised.value.missing, raised.value.unexpected) == (("z",), ("w",))


def test_a_series_is_matched_by_index(frame):
    sd = pd.Series(np.linspace(0.5, 3, 60), frame.index)
    expected = orthofit.compare_lines(frame.assign(sd=sd), x="x", y="z", sx="sd", sy=1).lines
    assert orthofit.compare_lines(frame, x="x", y="z", sx=sd[::-1], sy=1).lines == expected


def test_pca_matches_scikit_learn(frame):
    result, oracle = orthofit.compute_pca(frame), PCA(svd_solver="full").fit(frame)
    scores = result.transform(frame[["z", "x", "y"]].assign(other="text"))
    assert_allclose(scores.abs(), np.abs(oracle.transform(frame)))
    assert_frame_equal(scores, result.scores)
    assert_allclose(result.loadings.loc["y", "PC2"], frame["y"].corr(scores["PC2"]))
    scaled = orthofit.compute_pca(frame, scale=True)
    assert_frame_equal(scaled.inverse_transform(scaled.scores[["PC3", "PC1", "PC2"]]), frame)
    reduced = PCA(2, svd_solver="full").fit(frame)
    expected = reduced.inverse_transform(reduced.transform(frame))
    assert_allclose(result.inverse_transform(result.transform(frame, 2)), expected)


def test_predictions_follow_labels(frame):
    data = frame.assign(site=pd.Categorical(["a", "b", "c"] * 20))
    model = orthofit.fit_regression(data, response="z", components=4)
    dummies = pd.get_dummies(data.drop(columns="z"), drop_first=True)
    oracle = LinearRegression().fit(dummies, data["z"])
    new = data[["site", "y", "x"]].iloc[[5, 2]]
    assert_allclose(model.predict(new), oracle.predict(dummies.iloc[[5, 2]]))
    assert list(model.predict(new).index) == ["p5", "p2"]
    assert list(model.coefficients.index) == ["x", "y", "site=b", "site=c"]
    intervals = model.predict_intervals(new.assign(x=[1e3, np.nan]))
    assert intervals["outside_training_data"].tolist() == [True, pd.NA]
    with pytest.raises(LabelMismatchError) as raised:
        model.predict(new.rename(columns={"x": "X"}))
    assert raised.value.missing == ("x",)


def test_wavelength_labels_match_as_numbers(frame):
    model = orthofit.fit_regression(frame.set_axis(["900", "902", "c"], axis=1), response="c")
    new = frame[["y", "x"]].set_axis([902.0, 900.0], axis=1)
    assert_allclose(model.predict(new), model.to_frame()["fitted"])


def test_what_the_reader_learnt_travels_with_the_frame(tmp_path, frame):
    rows = [f"{x},{y},{1000 * z} mm" for x, y, z in frame.to_numpy()]
    path = tmp_path / "survey.csv"
    path.write_text("\n".join(["x (m),y (m),z", *rows, "1,1,-9999", "2,2,-9999"]))
    data = orthofit.read_table(path)
    assert data["z"].isna().sum() == 2
    data.to_parquet(tmp_path / "copy.parquet")
    for each in (data, data.iloc[::-1].dropna(), pd.read_parquet(tmp_path / "copy.parquet")):
        assert_allclose(orthofit.fit_plane(each).normal, compute_normal(frame))


def test_an_ambiguous_file_names_the_parameter(tmp_path):
    path = tmp_path / "ambiguous.txt"
    path.write_text("a\tb\n1,200\t3\n2,500\t850\n3,100\t7\n")
    with pytest.raises(AmbiguousError) as raised:
        orthofit.read_table(path)
    assert raised.value.parameter == "decimal"
    assert orthofit.read_table(path, decimal="comma")["a"].tolist() == [1.2, 2.5, 3.1]


@pytest.mark.parametrize(
    ("function", "options", "error_type", "parameter"),
    [
        ("fit_plane", {"robst": True}, TypeError, "robst"),
        ("fit_plane", {"columns": [1, 2, 3]}, MissingColumnError, "columns"),
        ("fit_plane", {"group": [1, 2]}, ShapeError, "group"),
        ("compare_lines", {"level": 95}, SettingsError, "level"),
        ("fit_regression", {"response": "z", "components": 9}, SettingsError, "components"),
    ],
)
def test_bad_arguments_name_their_parameter(frame, function, options, error_type, parameter):
    with pytest.raises(error_type) as raised:
        getattr(orthofit, function)(frame, **options)
    assert raised.value.parameter == parameter


def test_collinear_points_have_no_plane():
    with pytest.raises(UndeterminedError):
        orthofit.fit_plane(np.outer(np.arange(9) / 7, [1, 2, 3]))


def test_labels_stay_text(frame):
    plane = orthofit.fit_plane(frame.set_axis(["<img src=x>", "$a$", "</table>"], axis=1))
    html = plane._repr_html_()
    assert "<img" not in html and "$a$" not in html
    assert html.count("<table>") == html.count("</table>")


def test_files_are_written(tmp_path, frame):
    plane = orthofit.fit_plane(frame)
    plane.write_rows(tmp_path / "rows.xlsx")
    assert_allclose(
        pd.read_excel(tmp_path / "rows.xlsx", engine="openpyxl")["distance"], plane.distances, 1e-15
    )
    plane.write_script(tmp_path / "fit.py")
    assert "numpy" in (tmp_path / "fit.py").read_text(encoding="utf-8")


def test_imports_are_light():
    program = """
import sys, orthofit
print("numpy" in sys.modules)
import orthofit.fitting
print(sorted({"dash", "pandas", "plotly", "pydantic"} & sys.modules.keys()))
"""
    output = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True)
    assert output.split() == ["False", "[]"]


def test_censored_cells_survive_filtering(tmp_path):
    rows = [f"{i / 7 + 1:.3f},{'<0.8' if i < 5 else f'{i / 5:.3f}'}" for i in range(20)]
    (tmp_path / "assay.csv").write_text("\n".join(["old,new", *rows]))
    data = orthofit.read_table(tmp_path / "assay.csv").iloc[:1:-1].reset_index(drop=True)
    censored = to_table(data).get_column("new").censored
    assert (censored.rows.tolist(), censored.limits.tolist()) == ([15, 16, 17], [0.8] * 3)


def test_blank_column_label_is_fitted_like_any_other(frame):
    blank = frame.rename(columns={"z": ""})
    plane = orthofit.fit_plane(blank, columns=["x", "y", ""])
    assert plane.columns == ["x", "y", ""]
    assert_allclose(plane.normal, compute_normal(frame))
    assert orthofit.compare_lines(blank, x="x", y="").columns == ["x", ""]


def test_found_planes_are_labelled():
    u, v = np.random.default_rng(0).random((2, 500))
    floor, wall = np.column_stack([u, v, 0 * u]), np.column_stack([0 * u, u, v])[:300]
    points = np.vstack([wall, floor, [[5, 5, 5], [np.nan, 0, 0]]])
    cloud = pd.DataFrame(points, np.arange(802)[::-1], list("xyz"))
    result = orthofit.find_planes(cloud)
    assert_index_equal(result.labels.index, cloud.index)
    assert result.labels.tolist() == [2] * 300 + [1] * 500 + [-1, pd.NA]
    assert_allclose(result.normals.loc[[1, 2], ["z", "x"]], np.eye(2), atol=1e-12)
    assert_allclose(result.means.loc[1], floor.mean(axis=0), atol=1e-12)
    assert result.table["rows_used"].to_dict() == {1: 500, 2: 300}


def test_cloud_without_planes_has_empty_tables():
    result = orthofit.find_planes(np.random.default_rng(0).normal(size=(200, 3)))
    assert (result.labels == -1).all()
    assert len(result.table) == len(result.normals) == 0


def test_lines_are_labelled(frame):
    result = orthofit.compare_lines(frame, x="x", y="z")
    expected = np.polyfit(frame["x"], frame["z"], 1)
    assert_allclose([result.slopes["y_on_x"], result.intercepts["y_on_x"]], expected)
    assert list(result.table.index) == list(result.lines)


@pytest.mark.parametrize(
    ("transform", "name", "limit", "is_below"),
    [
        (lambda data: data.rename(columns={"new": "assay"}), "assay", 0.8, True),
        (lambda data: data.assign(new=data["new"] * 1000), "new", 1000, True),
        (lambda data: data.assign(new=np.log10(data["new"])), "new", 0, True),
        (lambda data: data.assign(new=1 / data["new"]), "new", 1, False),
    ],
    ids=["renamed", "rescaled", "logarithm", "reciprocal"],
)
def test_censoring_limit_follows_its_column(tmp_path, transform, name, limit, is_below):
    rows = [f"{i / 7 + 1:.3f},{'<0.8' if i < 5 else f'{i / 5:.3f}'}" for i in range(20)]
    (tmp_path / "assay.csv").write_text("\n".join(["old,new", *rows]))
    data = transform(orthofit.read_table(tmp_path / "assay.csv"))
    censored = to_table(data).get_column(name).censored
    assert censored.limits.tolist() == [limit] * 5
    assert censored.is_below.tolist() == [is_below] * 5
