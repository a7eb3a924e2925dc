"""The sample's account of its rows and columns."""

import numpy as np
import pytest

from orthofit.core.sample import abbreviate_columns, expand_columns, select_sample
from orthofit.data.table import Table
from orthofit.errors import ColumnSelectionError

RNG = np.random.default_rng(4)
A, B, C = RNG.uniform(10, 90, (3, 20))
SURVEY = Table.from_columns(
    "survey",
    {
        "Point": np.arange(20.0),
        "Grid_Northing (m)": B,
        "Grid_Easting (m)": A,
        "Elev (mm)": np.append(1000 * C[1:], np.nan),
        "sd_Elev": C / 100,
        "bed": ["u", "v"] * 10,
    },
)
SAMPLE = select_sample(SURVEY, SURVEY.get_default_columns(), exclude=[2])


def test_wording_of_the_summary():
    assert SAMPLE.with_auxiliary("bed", "").describe_columns() == (
        "east: Grid_Easting (m), north: Grid_Northing (m), up: Elev (mm), in m; with: bed (group); "
        "not used: Point (identifier), sd_Elev (1σ of Elev (mm))"
    )


def test_labels_are_true_of_the_points():
    assert SAMPLE.labels == ("Grid_Easting (m)", "Grid_Northing (m)", "Elev (m)")
    assert list(SAMPLE.converted_names) == ["Elev (mm)"]


def test_record_has_the_schema_with_its_evidence():
    schema = SAMPLE.to_record()["schema"]
    assert (schema["frame"]["up"], schema["unit"]) == ("Elev (mm)", "m")
    point, _, _, height, error, _ = schema["columns"]
    assert (point["role"], point["used"]) == ("identifier", False)
    assert (height["unit"], height["evidence"]["unit"]["source"]) == ("mm", "header")
    assert (error["error_of"], error["error_form"]) == ("Elev (mm)", "1sigma")


def test_variables_are_not_converted():
    sample = select_sample(SURVEY, SURVEY.get_default_columns(), convert=False)
    np.testing.assert_array_equal(sample.points[:, 2], 1000 * C[1:])
    assert (sample.frame, sample.converted_names) == (None, {})


def test_rows_outside_a_subset_are_not_dropped():
    subset = SAMPLE.with_subset(SAMPLE.rows < 9, "First.")
    subset = subset.with_subset(subset.rows < 5, "Second.")
    record = subset.to_record()
    assert (record["rows_used"], record["rows_dropped"], subset.unselected_count) == (4, 1, 14)
    assert {"First.", "Second."} <= set(record["notes"])


def test_latitude_out_of_range_is_refused():
    table = Table.from_columns("t", {"lon": A, "lat": np.append(B[1:] / 9, 468.0), "alt": C})
    with pytest.raises(ColumnSelectionError) as caught:
        select_sample(table, "123")
    corrected = table.with_overrides(caught.value.suggestion)
    assert len(select_sample(corrected, "123").rows) == 19


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("indices", [(0, 1, 2), (0, 2), (2, 1, 0), (0, 1, 3), (1, 2, 3)])
def test_columns_of_one_array_are_selected_without_a_copy(order, indices):
    block = np.array(RNG.uniform(1, 2, (12_000, 4)), order=order)
    table = Table.from_columns("t", dict(zip("abcd", block.T, strict=True)))
    points = select_sample(table, ["abcd"[index] for index in indices]).points
    np.testing.assert_array_equal(points, block[:, indices])
    assert np.shares_memory(points, block) == (indices not in ((2, 1, 0), (0, 1, 3)))


def test_abbreviated_columns_expand_again():
    table = Table.from_columns("t", {f"w{index}": A for index in range(40)})
    names = [f"w{index}" for index in (*range(20), 25, 27, 28)]
    assert abbreviate_columns(table, names) == ("1-20", "w25", "w27", "w28")
    assert expand_columns(table, abbreviate_columns(table, names)) == names
