"""No-data codes, repeated points at the origin, and censored cells."""

import numpy as np
import pytest

from orthofit.core.sample import select_sample
from orthofit.data.column import Column
from orthofit.data.metadata import ColumnMetadata
from orthofit.data.table import Table

RNG = np.random.default_rng(2)
UNIFORM = RNG.uniform(size=60)
FLOAT32_MAX = float(np.finfo(np.float32).max)


def find_unusable(values, **metadata):
    return Column(
        "v", True, np.array(values), metadata=ColumnMetadata(**metadata)
    ).unusable.tolist()


@pytest.mark.parametrize(
    "code",
    [
        -999,
        -9999,
        -99999,
        -999.25,
        -999.9,
        -32768,
        9999,
        99999,
        -3.4e38,
        3.4028235e38,
        1e30,
        -FLOAT32_MAX,
        9.96921e36,
        1.70141e38,
        -1.7976931348623157e308,
        float(np.float32(-999.9)),
    ],
)
@pytest.mark.parametrize(("low", "width"), [(100, 100), (-20, 50), (0, 0), (5.4e6, 80), (0, 900)])
def test_code_far_from_the_rest_is_missing(code, low, width):
    assert find_unusable([code, *(low + width * UNIFORM), code]) == [0, 61]


@pytest.mark.parametrize(
    "values",
    [
        [-999, *(-990 + 100 * UNIFORM)],
        [-999, *(-1200 + 400 * UNIFORM)],
        [-999, *(-900 + 2000 * UNIFORM)],
        [-999, -998.5, -998.4, -998.45],
        [-999, -700, -400, -100],
        [-9999, *(-9000 + 9000 * UNIFORM)],
        [*range(1, 1000)],
        [999, *(500 * UNIFORM)],
        [-99, *(-60 + 100 * UNIFORM)],
        [-777, *UNIFORM],
        [1e30, *(10 ** (24 + 5 * UNIFORM))],
        [1e20, *(10 ** (2 + 10 * UNIFORM)), 3e19],
    ],
)
def test_real_values_are_kept(values):
    assert find_unusable(np.array(values, float)) == []


def test_negative_code_in_a_wide_positive_column():
    assert find_unusable([-999, *(4000 * UNIFORM)]) == [0]
    assert find_unusable([-99, *(100 + 100 * UNIFORM)]) == [0]


def test_several_codes_a_blunder_and_gaps():
    assert find_unusable([-999, -9999, np.nan, FLOAT32_MAX, -5000, *UNIFORM]) == [0, 1, 2, 3]


def test_code_in_most_rows():
    assert find_unusable([-9999.0] * 50 + [12.5, 13.1, 11.9]) == list(range(50))


def test_declared_null_value_is_missing_wherever_it_lies():
    assert find_unusable([1.0, 2, 3, 2], null_values=(2.0,)) == [1, 3]


def test_codes_are_named_and_stay_in_the_table():
    table = Table.from_columns("t", {"a": UNIFORM, "b": np.append(UNIFORM[1:], -9999)})
    record = select_sample(table, "ab").to_record()
    assert (record["rows_used"], record["schema"]["columns"][1]["no_data"]) == (59, [-9999])
    assert all("-9999" in note for note in record["notes"])
    assert table.get_column("b").values[-1] == -9999


def test_second_table_takes_the_codes_of_the_first():
    first = Table.from_columns("t", {"a": np.append(UNIFORM, 9999), "b": np.append(UNIFORM, 1)})
    second = Table.from_columns("u", {"a": np.array([9999.0, 9999]), "b": np.array([-1.0, 1])})
    second = second.with_no_data_of(first.with_overrides({"no_data": ["b=-1"]}))
    assert [column.unusable.tolist() for column in second.columns] == [[0, 1], [0]]


def count_rows_used(points, zero_count, names="xyz"):
    columns = np.vstack([np.zeros((zero_count, 3)), points]).T
    table = Table.from_columns("t", dict(zip(names, columns, strict=True)))
    sample = select_sample(table, names)
    assert len(table.list_dropped(names)) == table.count_dropped(names) == sample.dropped_count
    return len(sample.rows)


WALL = np.column_stack([RNG.uniform(-1, 1, (2000, 2)), RNG.normal(1.5, 0.01, 2000)])


@pytest.mark.parametrize("names", ["xyz", "123", "abc"])
@pytest.mark.parametrize(("point_count", "zero_count"), [(2000, 2), (2000, 9000), (25, 3)])
def test_repeated_zeros_away_from_the_cloud_are_missing(names, point_count, zero_count):
    assert count_rows_used(WALL[:point_count], zero_count, names) == point_count


def test_zeros_at_the_scanner_inside_a_room_are_missing():
    walls = np.vstack([WALL, -WALL, WALL[:, ::-1], -WALL[:, ::-1]])
    assert count_rows_used(walls, 40) == len(walls)


def test_one_point_at_the_origin_is_kept():
    assert count_rows_used(WALL, 1) == 2001


def test_zeros_on_the_cloud_are_kept():
    assert count_rows_used(WALL - [0, 0, 1.5], 5) == 2005


def test_centre_points_of_a_design_are_kept():
    corners = np.array(np.meshgrid([-1.0, 1], [-1, 1], [-1, 1])).reshape(3, -1).T
    assert count_rows_used(corners, 4) == 12


def test_zero_counts_are_kept():
    assert count_rows_used((100 * WALL).round(), 5, "abc") == 2005


def test_zero_inflated_measurements_are_kept():
    assert count_rows_used(RNG.gamma(0.7, 4, (300, 3)), 200, "abc") == 500


def test_positions_without_a_fix_are_missing():
    points = np.vstack([[0, 0, 12], [0, 0, 13], WALL[:50] / 1e3 + [8, 47, 400]])
    assert count_rows_used(points, 0, ["lon", "lat", "alt"]) == 50


def test_censored_cells_have_limits():
    cells = ["<0.8", "", "> 100", "n/a", "≤1,5", "<2e-3 mg/L"]
    rows, limits, is_below = Column("v", True, np.array([np.nan, 1, *[np.nan] * 4]), cells).censored
    assert rows.tolist() == [0, 2, 4, 5]
    assert (limits.tolist(), is_below.tolist()) == (
        [0.8, 100, 1.5, 2e-3],
        [True, False, True, True],
    )


def test_mostly_censored_column_keeps_its_position_and_is_named():
    values = np.where(UNIFORM > 0.7, UNIFORM, np.nan)
    lead = Column("lead", True, values, ["" if value > 0.7 else "<0.7" for value in UNIFORM])
    columns = (Column("zinc", True, UNIFORM), lead, Column("pH", True, UNIFORM + 6))
    table = Table("t", columns, np.arange(60))
    assert table.schema.default_pair == ("zinc", "lead")
    assert "lead" in select_sample(table, ["zinc", "pH"]).list_notes()[0]
