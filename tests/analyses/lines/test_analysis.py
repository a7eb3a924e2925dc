"""Compare lines, from a table and settings to the record, the view and the exports."""

from dataclasses import replace

import numpy as np
import plotly.graph_objects as go
import pytest
from numpy.testing import assert_allclose

from orthofit.analyses.lines import ANALYSIS
from orthofit.components.blocks import Buttons, Group, Text
from orthofit.components.markup import Renderer
from orthofit.core.source import load_built_in_table
from orthofit.data.examples.pairs import EXAMPLES
from orthofit.data.readers.dispatch import read_file
from orthofit.errors import SettingsError
from orthofit.export.script import render_script
from orthofit.fitting.lines import LINE_METHODS, compare_lines
from orthofit.lessons.settings import DEFAULT_SETTINGS
from orthofit.web.changes import apply_change
from orthofit.web.panel import CONTROLS

RNG = np.random.default_rng(4)
TRUTH = np.linspace(2, 30, 40)
A1, A2, B1, B2 = (np.outer([1, 1, 1.2, 1.2], TRUTH) + RNG.normal(0, 0.4, (4, 40))).round(3)


def create_table(columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return read_file("\n".join(",".join(map(str, row)) for row in rows).encode(), "data.csv")


def run_command(columns=None, **values):
    return ANALYSIS.run_command(create_table(columns or {"old": A1, "new": B1}), values)


def open_page(**values):
    settings = DEFAULT_SETTINGS.with_input({"page": "lines"} | values).with_resolved_source()
    return settings, ANALYSIS.run(load_built_in_table(settings), settings)


def find_action(blocks, label):
    for block in blocks:
        if isinstance(block, Group) and (action := find_action(block.blocks, label)):
            return action
        for action in block.actions if isinstance(block, Buttons | Text) else ():
            if action.label == label:
                return action
    return None


def test_the_page_opens_on_x_and_y_well_correlated():
    result = open_page()[1].result
    assert result.sample.names == ("x", "y") and result.comparison.r > 0.7


@pytest.mark.parametrize("change", [{}, {"swap": True}, {"panels": True}, {"play": True}])
@pytest.mark.parametrize("key", EXAMPLES)
def test_examples_render_valid_figures_and_sheets(key, change):
    _, run = open_page(data="example", example=key, **EXAMPLES[key].settings, **change)
    view, renderer = run.build_view(), Renderer()
    renderer.render([*view.stage, *view.summary])
    for figure in renderer.figures.values() if not change else ():
        go.Figure(figure["data"])
    assert renderer.figures and list(ANALYSIS.describe_methods(run.result, run.settings))
    sheets = {sheet.title: sheet for sheet in ANALYSIS.build_sheets(run.result)}
    assert all(sheet.row_count for sheet in sheets.values())
    slopes = next(column for column in sheets["Lines"].columns if column.name == "slope")
    assert slopes.values.tolist() == [line.slope for line in run.result.comparison.lines.values()]


def test_a_registered_method_reaches_every_output(monkeypatch):
    source = LINE_METHODS["y_on_x"]
    method = replace(
        source,
        key="extra",
        short_title="Extra",
        description="the extra method",
        fit=lambda pairs: replace(source.fit(pairs), method="extra"),
        script=f"{source.script}\nextra_marker = 1",
    )
    monkeypatch.setitem(LINE_METHODS, "extra", method)
    run = run_command()
    assert "extra" in run.to_record()["lines"]
    assert "Extra" in Renderer().render(run.build_view().stage)
    assert method.description in next(iter(ANALYSIS.describe_methods(run.result, run.settings)))
    assert "extra_marker <- 1" in render_script(run, "r", "rows.csv")[0]


@pytest.mark.parametrize(
    ("values", "key"),
    [
        ({"sx": "1", "sy": "2"}, "deming"),
        ({"sx": "5%", "sy": "4 %"}, "weighted_deming"),
        ({"sx": "0", "sy": "5%"}, "weighted_deming"),
        ({"sx": "0.4", "sy": "5%"}, "york"),
        ({"sx": "5%", "sy": "5%", "rho": "0.2"}, "york"),
        ({"sx": "5%", "sy": "5%", "log": "xy"}, "deming"),
        ({"sx": "1", "sy": "1", "log": "y"}, "york"),
    ],
)
def test_the_errors_select_the_line(values, key):
    assert list(run_command(**values).to_record()["lines"])[4:] == [key]


def test_error_columns_are_found_and_converted():
    columns = {"u": A1, "u 2σ": A2 / 10, "v": B1, "v err (%)": np.full(40, 3.0)}
    expected = compare_lines(A1, B1, sx=A2 / 20, sy=0.03 * B1).lines["york"]
    assert run_command(columns).to_record()["lines"]["york"]["mswd"] == pytest.approx(expected.mswd)


def test_an_incomplete_error_column_costs_no_rows_by_default():
    columns = {"u": A1, "u_sd": ["", *A2[1:] / 10], "v": B1, "v_sd": B2 / 10}
    assert run_command(columns).to_record()["rows_used"] == 40


def test_duplicate_readings_are_averaged_and_give_the_errors():
    columns = {"old_1": A1, "old_2": A2, "new_1": B1, "new_2": B2}
    record = run_command(columns, agreement=True).to_record()
    sx, sy = (np.sqrt(np.mean(d**2)) / 2 for d in (A1 - A2, B1 - B2))
    expected = compare_lines((A1 + A2) / 2, (B1 + B2) / 2, sx=sx, sy=sy).lines["deming"]
    assert_allclose([record["errors"]["sx"], record["errors"]["sy"]], [sx, sy])
    assert record["lines"]["deming"]["slope"] == pytest.approx(expected.slope)
    assert record["lines"]["deming"]["has_proportional_bias"]
    assert not record["lines"]["deming"]["has_constant_bias"]


def test_log_axes_drop_values_that_are_not_positive():
    run = run_command(
        {"mass": [0, -2, *TRUTH], "rate": [1, 1, *3 * TRUTH**0.75]}, log="xy", at=[16]
    )
    record, sample = run.to_record(), run.result.sample
    assert (record["rows_used"], record["rows_dropped"]) == (40, 2)
    assert [row.line for row in sample.table.list_dropped(sample.required_columns)] == [2, 3]
    line = record["lines"]["sma"]
    assert line["power_law"] == pytest.approx({"coefficient": 3, "exponent": 0.75})
    assert line["bias"][0]["bias"] == pytest.approx(24 - 16)
    assert_allclose(ANALYSIS.build_row_columns(run.result)["sma_fitted_mass"], TRUTH)


def test_a_group_too_small_to_fit_does_not_stop_the_rest():
    labels = ["a", "b"] * 19 + ["c", "c"]
    run = run_command({"old": A1, "new": B1, "site": labels}, group="site", test_slope="6/5")
    record = run.to_record()
    assert [(g["group"], bool(g["lines"]), bool(g["notes"])) for g in record["groups"]] == [
        ("a", True, False),
        ("b", True, False),
        ("c", False, True),
    ]
    assert record["common_slope"]["sma"]["groups"] == ["a", "b"]
    assert record["lines"]["sma"]["slope_test"]["slope"] == 1.2
    assert run.build_blocks() and ANALYSIS.build_sheets(run.result)[1].row_count == 9


@pytest.mark.parametrize("cell", ["<10", "ND", "<LOD"])
def test_censored_cells_restrict_the_range(cell):
    run = run_command({"old": A1, "new": [value if value > 10 else cell for value in B1]})
    line = run.result.comparison.lines["y_on_x"]
    fitted = line.intercept + line.slope * run.result.sample.points[:, 0]
    assert 0 < line.row_mask.sum() < len(fitted)
    assert fitted[line.row_mask].min() > fitted[~line.row_mask].max()
    assert Renderer().render(run.build_view().stage)


@pytest.mark.parametrize(
    ("values", "parameter"),
    [
        ({"sx": "1"}, "sy"),
        ({"sx": "1,5", "sy": "1"}, "sx"),
        ({"sx": "1", "sy": "-5%"}, "sy"),
        ({"sx": "1", "sy": "1", "rho": "2"}, "rho"),
        ({"test_slope": "3/0"}, "test_slope"),
        ({"test_slope": "nan"}, "test_slope"),
        ({"log": "x", "at": [0]}, "at"),
        ({"percent": True}, "percent"),
    ],
)
def test_invalid_settings_name_their_parameter(values, parameter):
    with pytest.raises(SettingsError) as caught:
        run_command(**values)
    assert caught.value.parameter == parameter


def test_after_a_swap_the_controls_show_and_edit_the_axes_on_screen():
    settings, run = open_page(data="example", example="assays", sx="1", sy="sd_b", swap=True)
    controls = ANALYSIS.list_controls(run.table, settings)
    values = [controls[name]["value"] for name in ("x", "y", "sx_column", "sy")]
    assert values == ["method_b", "method_a", "sd_b", "1"]
    context = type("Context", (), {"settings": settings})
    assert CONTROLS["sy"].to_change("2", context) == {"sx": "2"}


def test_move_points_starts_from_a_stated_sample():
    settings, run = open_page(data="example", example="penguins")
    sketch = apply_change(settings, find_action(run.build_view().stage, "Move points").change)
    points = np.reshape(sketch.points, (-1, 2))
    assert (len(points), sketch.sampled_from) == (100, run.result.comparison.n)
    assert np.isin(points, run.result.sample.points).all()
    stage = ANALYSIS.run(load_built_in_table(sketch), sketch).build_view().stage
    assert len(apply_change(sketch, find_action(stage, "Clear").change).points) == 4
    assert apply_change(sketch, find_action(stage, "Move points").change).data == "example"


def test_a_file_enters_the_address_only_after_consent():
    run = run_command()
    change = find_action(run.build_view().stage, "Move points").change
    assert change == {"confirm_sketch": True}
    view = ANALYSIS.build_view(run.result, run.settings.with_updates(**change))
    points = find_action(view.stage, "Copy and move").change["points"]
    assert_allclose(np.reshape(points, (-1, 2)), np.c_[A1, B1], atol=0.006)


def test_duplicate_rows_give_the_same_result_as_duplicate_columns():
    wide = run_command({"old_1": A1, "old_2": A2, "new_1": B1, "new_2": B2}, agreement=True)
    columns = {"sample_id": [f"S{i}" for i in range(40)] * 2, "old": [*A1, *A2], "new": [*B1, *B2]}
    long = run_command(columns, agreement=True).result
    assert long.comparison.lines["deming"].slope_ci == pytest.approx(
        wide.result.comparison.lines["deming"].slope_ci
    )
    assert long.agreement.sd == wide.result.agreement.sd == pytest.approx(np.std(B1 - A1, ddof=1))
    revisited = columns | {"old": [*A1, *A2[::-1]], "new": [*B1, *B2[::-1]]}
    assert run_command(revisited, agreement=True).result.comparison.n == 80
