import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from orthofit.core.sheet import create_sheet
from orthofit.data.readers.dispatch import read_file
from orthofit.errors import LimitError
from orthofit.export import csv_file, exporter, workbook

XYZ = {"columns": ["1", "2", "3"]}
SMALL = b"x,y,Status,distance\n1,2,a,-1\n2,1,-5,-2\n3,,b,0\n4,4,=b,2\n5,7,c,3\n6,5,c,9\n"


def get_numbers(rows, *names):
    return np.array([[float(row[name] or "nan") for name in names] for row in rows]).squeeze()


def load_workbook(subject):
    file = io.BytesIO()
    exporter.write_rows(subject, file, True)
    return openpyxl.load_workbook(file)


def test_every_row_is_there_with_what_became_of_it(subject, exported):
    rows = exported(subject(**XYZ, robust=True, exclude=[2]))
    unusual = {int(row["row"]): row["status"] for row in rows if row["status"] != "used"}
    assert len(rows) == 60
    assert unusual == {2: "left out", 5: "dropped", 8: "dropped", 11: "outlier", 21: "outlier"}
    assert "@oops" in rows[7]["reason"] and rows[7]["distance"] == "" and rows[1]["distance"]
    assert rows[10]["side"] == "above"


def test_a_totals_row_keeps_its_position(subject, exported):
    content = b"name,x,y\na,1,2\nb,2,1\nc,3,6\nd,4,4\nTotal,10,13\n"
    rows = exported(subject(content))
    assert [(row["line"], row["status"]) for row in rows[-2:]] == [("5", "used"), ("6", "dropped")]
    assert rows[-1]["reason"] and rows[-2]["name"] == "d"


def test_orthofit_reads_its_csv_back_exactly(subject, monkeypatch):
    monkeypatch.setattr(csv_file, "BATCH_CELLS", 100)
    run, file = subject(**XYZ), io.BytesIO()
    exporter.write_rows(run, file, False)
    again, result = read_file(file.getvalue(), "rows.csv"), run.result
    assert file.getvalue().startswith(b"\xef\xbb\xbf")
    assert np.array_equal(again.select(["1", "2", "3"]).points, result.sample.points)
    assert np.array_equal(again.get_column("distance").values[result.sample.rows], result.distances)


def test_a_workbook_loses_no_digit_and_holds_no_formula(subject):
    run = subject(**XYZ)
    sheet = load_workbook(run)["Rows"]
    columns = {name: cells for name, *cells in zip(*sheet.values, strict=True)}
    assert [v for v in columns["distance"] if v is not None] == run.result.distances.tolist()
    assert columns["=1+1"] == run.table.columns[3].values.tolist()
    assert '=cmd|"x"' in columns["</script>"]
    assert {cell.data_type for row in sheet for cell in row} == {"n", "s"}


def test_a_workbook_keeps_ids_and_markup_as_text(subject):
    content = b"id,note,x,y\n007,<r>&</r>,1,2\n008,b,2,1\n12345678901234567890,c,3,6\n"
    rows = list(load_workbook(subject(content, columns=["x", "y"]))["Rows"].values)
    assert [row[0] for row in rows[1:]] == ["007", "008", "12345678901234567890"]
    assert rows[1][1] == "<r>&</r>"


def test_csv_disarms_formulas_but_not_negative_numbers(subject, exported):
    rows = exported(subject(SMALL, columns=["x", "y"]))
    assert [row["Status"] for row in rows[:4]] == ["a", "-5", "b", "'=b"]
    assert rows[0]["distance"] == "-1"
    assert "'=1+1" in exported(subject(**XYZ))[0]


def test_added_names_give_way_to_the_users(subject, exported):
    assert {"status_2", "distance_2"} <= exported(subject(SMALL, columns=["x", "y"]))[0].keys()


def test_each_group_has_distances_from_its_own_fit(subject, exported):
    run = subject(**XYZ, group="6")
    rows = [row for row in exported(run) if row["status"] == "used"]
    distances = get_numbers(rows, "group_distance")
    for code, part in enumerate(run.result.groups):
        assert np.sum(distances[run.result.codes == code] ** 2) == pytest.approx(part.fit.sse)


def test_each_lines_residuals_give_its_own_sum_of_squares(subject, exported):
    run = subject(SMALL, page="lines", x="x", y="y", sx="x", sy="1", exclude=[1])
    rows = [row for row in exported(run) if row["status_2"] == "used"]
    lines = run.result.comparison.lines
    for i, name in enumerate(("y_on_x", "x_on_y", "orthogonal")):
        assert np.sum(get_numbers(rows, f"{name}_residual") ** 2) == pytest.approx(
            lines[name].sums[i]
        )
    for axis, name in (("y", "y_on_x"), ("x", "x_on_y")):
        steps = get_numbers(rows, axis) - get_numbers(rows, f"{name}_fitted_{axis}")
        assert get_numbers(rows, f"{name}_residual") == pytest.approx(steps)
    x, y = get_numbers(rows, "york_fitted_x", "york_fitted_y").T
    assert y == pytest.approx(lines["york"].intercept + lines["york"].slope * x)


def test_scores_have_the_eigenvalues_as_variances(subject, exported):
    run = subject(page="components", variables=["1-5"], scale=True)
    scores = get_numbers(exported(run), *(f"PC{k}" for k in range(1, 6)))
    assert np.nanvar(scores, axis=0, ddof=1) == pytest.approx(run.result.pca.eigenvalues)


def test_regression_gives_held_out_rows_and_every_coefficient(subject, exported):
    run = subject(page="regression", response="3", m=2, folds=5, exclude=[1])
    rows, result = exported(run), run.result
    errors = get_numbers(rows, "cross_validated_residual")
    assert np.nanmean(errors**2) ** 0.5 == pytest.approx(result.validation.rmse[2])
    assert {row["fold"] for row in rows} == {"", *"12345"}
    assert rows[0]["fitted"] and not rows[0]["cross_validated"]
    written = [row[1] for row in load_workbook(run)["Coefficients"].values][1:]
    assert written == [result.path.intercepts[2], *result.path.coefficients[2]]


@pytest.mark.parametrize(
    ("row_count", "column_count", "limit"),
    [(1_048_576, 1, 1_048_575), (1, 16_385, 16_384), (1_000_000, 31, 30_000_000)],
)
def test_a_workbook_too_large_is_refused(row_count, column_count, limit):
    values = np.zeros(row_count)
    sheet = create_sheet("Rows", {f"c{index}": values for index in range(column_count)})
    with pytest.raises(LimitError) as raised:
        workbook.write_workbook([sheet], io.BytesIO())
    assert raised.value.limit == limit


def test_loadings_and_eigenvalues_leave_as_sheets_and_as_csv(subject):
    run, file = subject(page="components", variables=["1-3"]), io.BytesIO()
    book = load_workbook(run)
    assert [row[1] for row in book["Eigenvalues"].values][1:] == run.result.pca.eigenvalues.tolist()
    exporter.write_sheet(run, file, "loadings")
    loadings = pd.read_csv(io.BytesIO(file.getvalue()), index_col="variable")
    scores = run.result.pca.scores(run.sample.points)
    expected = np.corrcoef(run.sample.points.T, scores.T)[:3, 3:]
    np.testing.assert_allclose(loadings, expected, atol=1e-10)
