import numpy as np
import plotly.graph_objects as go
import pytest
from numpy.testing import assert_allclose

from orthofit.analyses.flat import ANALYSIS
from orthofit.analyses.flat.figures import CloudPlot
from orthofit.analyses.flat.offers import list_offers
from orthofit.analyses.flat.point_table import tabulate_farthest_rows
from orthofit.api.figures import iterate_charts, to_plotly_figure
from orthofit.data.examples import EXAMPLES, load_example
from orthofit.data.table import Table
from orthofit.errors import ColumnSelectionError, MissingColumnError, SettingsError
from orthofit.fitting import confidence_cone, fit_plane
from orthofit.fitting.error_model import InvalidErrorsError

ERRORS = ["x_err", "y_err", "z_err"]


def get_values(table, names):
    return np.column_stack([table.get_column(name).values for name in names])


def create_table(names, points, **extra_columns):
    return Table.from_columns("t", dict(zip(names, points.T, strict=True)) | extra_columns)


def get_sheet(run, title):
    (sheet,) = (sheet for sheet in ANALYSIS.build_sheets(run.result) if sheet.title == title)
    return {column.name: column.values for column in sheet.columns}


def test_measurements_have_no_angles(run_fit):
    run = run_fit(load_example("penguins"))
    record = run.to_record()
    assert [record[key] for key in ("dip", "dip_direction", "strike", "plunge")] == [None] * 4
    assert record["cone"]["dip_ci"] is None
    assert "Dip" not in repr(run.build_blocks())


def test_mixed_units_are_fitted_in_one_and_exported_in_the_files(run_fit):
    east, north = np.random.default_rng(0).uniform(0, 9, (2, 30))
    points = np.column_stack([east, north, -1000 * north])
    run = run_fit(create_table(["x (m)", "y (m)", "z (mm)"], points), errors=[1, 1, 1000])
    record = run.to_record()
    assert_allclose([record["dip"], record["strike"], *record["scale"]], [45, 270, 1, 1, 1])
    assert_allclose(ANALYSIS.build_row_columns(run.result)["fitted_z (mm)"], points[:, 2])


@pytest.mark.parametrize("intervals", ["robust", "classical"])
def test_the_record_has_the_librarys_cone(run_fit, survey, intervals):
    group = run_fit(group="bed", intervals=intervals, level=0.9).to_record()["groups"]["a"]
    cone = confidence_cone(fit_plane(get_values(survey, "xyz")[:120]), 0.9, intervals=intervals)
    assert_allclose(group["cone"]["half_angles"], cone.half_angles)
    assert group["interval_method"] == cone.interval_method
    assert group["cone"]["neighbours_correlated"] == (intervals == "robust")


def test_groups_give_one_account_of_outliers(run_fit):
    run = run_fit(group="bed", robust=True)
    record, result = run.to_record(), run.result
    assert list(record["outlier_rows"]) == list(record["groups"]["b"]["outlier_rows"]) == [131]
    assert record["rows_used"] == 159 == get_sheet(run, "Groups")["rows_used"].sum()
    status = ANALYSIS.build_row_columns(result)["status"]
    assert np.flatnonzero(status.codes == status.levels.index("outlier")).tolist() == [130]
    assert CloudPlot(result, run.settings).layers[-1].members.tolist() == [130]
    table = tabulate_farthest_rows(result, 5)[0]
    assert (table.rows[0][:3], table.marked) == (("131", "P130", "b"), [(0, 3)])


def test_the_table_of_groups_has_their_orientations(run_fit):
    run = run_fit(group="bed", robust=True)
    sheet = get_sheet(run, "Groups")
    assert_allclose([*sheet["dip"], sheet["strike"][1]], [45, 45, 270], atol=0.6)
    assert_allclose(get_sheet(run, "Angles")["degrees"], 60, atol=0.6)
    assert ANALYSIS.render_stereonet(run.result).count("<svg") == 1


def test_errors_may_be_columns_positions_numbers_and_percentages(run_fit, survey):
    points, sds = get_values(survey, "xyz"), get_values(survey, ERRORS)
    sds[:, 0], sds[:, 2] = points[:, 0] * 1e-4, 0
    expected = fit_plane(points, errors=sds, weights=get_values(survey, "w")[:, 0], scatter=True)
    record = run_fit(errors=["0.01%", "#5", 0], weights="w", scatter=True).to_record()
    assert_allclose([*record["slopes"], record["intercept"]], expected.coefficients)
    assert_allclose(
        [record["scatter"], record["chi_square"]], [expected.scatter, expected.chi_square]
    )


def test_uncertainty_columns_are_offered_in_one_click(run_fit):
    run = run_fit(group="bed")
    (offer,) = list_offers(run.result, run.settings)
    record = run_fit(**offer.actions[0].change).to_record()
    assert record["chi_square"] == run_fit(errors=ERRORS).to_record()["chi_square"]


@pytest.mark.parametrize(
    ("values", "error_type", "parameter"),
    [
        ({"errors": [1, 2]}, SettingsError, "errors"),
        ({"errors": [1, -2, 1]}, SettingsError, "errors"),
        ({"errors": [1, "absent", 1]}, MissingColumnError, "errors"),
        ({"errors": [1, "y", 1]}, ColumnSelectionError, ""),
        ({"errors": [0, 0, 0]}, InvalidErrorsError, "errors"),
        ({"error_correlations": [0, 0, 0]}, SettingsError, "error_correlations"),
        ({"errors": ERRORS, "error_correlations": [0.9, 0.9, -0.9]}, InvalidErrorsError, "errors"),
        ({"weights": "y"}, InvalidErrorsError, "weights"),
        ({"weights": "bed"}, ColumnSelectionError, ""),
    ],
)
def test_invalid_errors_are_refused(run_fit, values, error_type, parameter):
    with pytest.raises(error_type) as caught:
        run_fit(**values)
    assert caught.value.parameter == parameter


def test_planes_are_offered_only_when_a_fit_mixes_them(run_fit):
    rng = np.random.default_rng(0)
    blob = rng.normal(size=(2_000, 3))
    corner = np.abs(blob) * np.repeat([[1, 1, 0.002], [0.002, 1, 1]], 1_000, axis=0)
    for points, count in [(corner, 2), (blob, 0), (blob * [9, 9, 0.5], 0)]:
        run = run_fit(create_table("xyz", points))
        assert run.result.mixed_plane_count == count
        offers = list_offers(run.result, run.settings)
        assert [offer.actions[0].change["page"] for offer in offers] == (
            ["planes"] if count else []
        )
    assert run_fit(create_table("xyz", corner), plane=1).result.fit.rms < 0.005


def test_sixteen_groups_have_sixteen_planes(run_fit):
    points = np.random.default_rng(0).normal(size=(160, 3)) * [3, 2, 0.1]
    run = run_fit(create_table("xyz", points, g=list("abcdefghijklmnop") * 10), group="g")
    traces = CloudPlot(run.result, run.settings.with_updates(cone=False)).build_figure()["data"]
    assert sum(trace["type"] == "mesh3d" for trace in traces) == 16


@pytest.mark.parametrize("dim", [1, 11])
def test_a_long_equation_is_a_table_of_coefficients(run_fit, dim):
    blocks = run_fit(load_example("hitters"), columns=["1-12"], dim=dim).build_blocks()
    assert len(next(block for block in blocks if hasattr(block, "caption")).rows) == 12


def test_the_galaxies_example_recovers_its_truth(run_fit):
    record = run_fit(load_example("galaxies"), **EXAMPLES["galaxies"].settings).to_record()
    limits = np.array([*record["slopes_ci"], record["scatter_ci"]])
    assert (np.abs(limits.mean(axis=1) - [-0.8, 1.2, 0.04]) < np.ptp(limits, axis=1) / 2).all()


@pytest.mark.parametrize(
    "values",
    [
        {"errors": ERRORS, "scatter": True, "group": "bed", "robust": True, "exclude": [2]},
        {"errors": ERRORS, "error_correlations": [0.2, 0, 0], "dim": 1, "axes": True},
        {"errors": ERRORS[:2], "error_correlations": [0.5], "columns": ["x", "y"]},
        {"columns": ["x", "y", "z", "w"], "scatter": True, "group": "bed"},
        {"deviation_map": True, "scale": True, "robust": True},
        {"exaggeration": 5, "ols": True, "group": "bed", "errors": [1, 2, 3]},
    ],
)
def test_every_view_has_valid_figures_and_a_methods_paragraph(run_fit, values):
    run = run_fit(**values)
    view = run.build_view()
    for chart in iterate_charts([*view.stage, *view.summary]):
        assert isinstance(to_plotly_figure(chart), go.Figure)
    assert all(text.endswith(".") for text in ANALYSIS.describe_methods(run.result, run.settings))
    columns = ANALYSIS.build_row_columns(run.result)
    assert np.isfinite(columns["fitted_x"]).all()
