"""Files in which a name or a value has a second meaning. The oracle is the generating points."""

import numpy as np
import pytest

from orthofit.core.sample import select_sample
from orthofit.data.readers.dispatch import read_file
from orthofit.data.schema.questions import AmbiguousAxesError

RNG = np.random.default_rng(3)
COUNT = np.arange(1, 31)
EAST, NORTH, NOISE = RNG.uniform(0, 90, (3, 30)).round(2)
UP = (300 - 0.4 * EAST + 0.25 * NORTH).round(2)
POINTS = np.column_stack([EAST, NORTH, UP])
LONGITUDES, LATITUDES = 8 + EAST / 76_056, 47 + NORTH / 111_171


def read_columns(header, *columns):
    rows = [";".join(map(str, row)) for row in zip(*columns, strict=True)]
    return read_file("\n".join([header, *rows]).strip().encode(), "t.csv")


def select_defaults(table):
    return select_sample(table, table.get_default_columns())


@pytest.mark.parametrize(
    ("header", "columns", "axes"),
    [
        (
            "x;y;z",
            ((11 + EAST / 90).round(4), (46 + NORTH / 90).round(4), (UP * 30).round()),
            [("longitude", "latitude"), ("east", "north")],
        ),
        ("lon;lat;alt", (830 + EAST / 1300, 4712 + NORTH / 1850, UP), [("east", "north")]),
        (
            "lon;lat;alt",
            ((LONGITUDES * 1e7).round(), (LATITUDES * 1e7).round(), UP),
            [("east", "north")],
        ),
    ],
)
def test_ambiguous_axes_raise_and_each_choice_settles_them(header, columns, axes):
    table = read_columns(header, *columns)
    with pytest.raises(AmbiguousAxesError) as raised:
        select_defaults(table)
    for (_, roles), expected in zip(raised.value.choices, axes, strict=True):
        sample = select_sample(table.with_overrides({"roles": roles}), "123")
        assert tuple(column.axis for column in sample.system.columns[:2]) == expected


@pytest.mark.parametrize("header", ["X;Y;Z", "Easting;Northing;Z", "X (ft);Y (ft);Z (ft)"])
def test_easting_in_the_millions_is_kept_if_the_header_settles_it(header):
    sample = select_defaults(read_columns(header, EAST + 2.1e6, NORTH + 6e5, UP))
    np.testing.assert_array_equal(sample.frame, np.eye(3))
    assert sample.system.can_be_swapped == (header == "X;Y;Z")


@pytest.mark.parametrize(
    ("title", "factor"),
    [
        ("Floor survey: heights in mm, positions in m", 1000),
        ("# Easting and northing are in metres. Elevations in cm", 100),
        ("Koordinaten in m, Höhen in cm", 100),
        ("Antenna height in cm was 150", 1),
    ],
)
def test_units_declared_above_the_table_are_converted(title, factor):
    points = select_defaults(
        read_columns(f"{title}\nx;y;z", EAST, NORTH, (UP * factor).round(2))
    ).points
    np.testing.assert_allclose(points, POINTS)


def test_german_length_and_width_are_degrees_only_by_their_values():
    sample = select_defaults(read_columns("Breite;Länge;Höhe", LATITUDES, LONGITUDES, UP))
    points = sample.points @ sample.frame.T
    np.testing.assert_allclose(points - points[0], POINTS - POINTS[0], atol=0.01)
    assert select_defaults(read_columns("Breite;Länge;Höhe", *POINTS.T)).frame is None


@pytest.mark.parametrize(
    "leading",
    [
        [(COUNT * 0.04).round(2)],
        [(1.7e9 + NOISE.cumsum()).round(2)],
        [COUNT, COUNT / 4],
        [COUNT, RNG.integers(10, 13, 30)],
    ],
)
def test_unnamed_times_and_codes_are_not_coordinates(leading):
    sample = select_defaults(read_columns("", *leading, *POINTS.T))
    np.testing.assert_array_equal(sample.points, POINTS)


@pytest.mark.parametrize(
    "columns",
    [
        (np.sort(EAST), NORTH, UP, NOISE),
        (COUNT / 2, np.full(30, 2.5), UP, NOISE),
        (COUNT / 2, 40 - COUNT / 4, UP, NOISE),
    ],
)
def test_unnamed_ordered_coordinate_is_not_a_time(columns):
    assert read_columns("", *columns).get_default_columns() == list("123")


@pytest.mark.parametrize(
    ("header", "values", "role"),
    [
        ("timestamp_ms;a", COUNT * 20, "time"),
        ("time_us;a", COUNT * 2000, "time"),
        ("created;a", 1_600_000_000_000 + COUNT * 6100, "time"),
        ("population;a", 1_000_000_000 + COUNT * 12_000_000, "measurement"),
        ("NO;NO2", EAST.round(), "measurement"),
        ("No;NO2", COUNT, "identifier"),
        ("ID;OD", EAST, "measurement"),
        ("ID;OD", COUNT * 3, "identifier"),
    ],
)
def test_role_of_the_first_column(header, values, role):
    assert read_columns(header, values, NOISE).schema.columns[0].role == role


@pytest.mark.parametrize(
    ("preamble", "value", "row_count"),
    [
        ("# NODATA_value: -1", -1, 29),
        ("# missing value = 0", 0, 29),
        ("Missing values are coded as 7", 7, 29),
        ("Fehlwert: -5", -5, 29),
        ("# Missing values: 0", 0, 30),
        ("# no data 3 days in May", 3, 30),
    ],
)
def test_preamble_declares_a_no_data_code(preamble, value, row_count):
    table = read_columns(f"{preamble}\nx;y;z", EAST, NORTH, [value, *UP[1:]])
    assert len(select_defaults(table).rows) == row_count


def test_blanks_of_a_calibration_are_kept():
    levels = np.repeat([0, 10, 20, 30], 3)
    signals = (levels * RNG.normal(1, 0.003, (3, 12))).round(2)
    assert len(select_defaults(read_columns("Fe;Cu;Zn", *signals)).rows) == 12


@pytest.mark.parametrize("marker", ["<LOD", "n.d.", "BDL"])
def test_column_below_the_detection_limit_is_named(marker):
    cells = [marker if index % 4 else value for index, value in enumerate(NOISE)]
    notes = select_defaults(read_columns("Pb;Cd;Zn", EAST, cells, UP)).list_notes()
    assert any("Cd" in note and marker in note for note in notes)


@pytest.mark.parametrize("template", ["{} ± 0.25", "{}+/-0.25"])
@pytest.mark.parametrize("mark", ".,")
def test_value_with_its_uncertainty_in_one_cell(template, mark):
    cells = [template.format(value).replace(".", mark) for value in EAST]
    table = read_columns("age;b;c", cells, NORTH, UP)
    np.testing.assert_array_equal(select_defaults(table).points, POINTS)
    errors = table.get_column(table.schema.get_uncertainty("age"))
    np.testing.assert_array_equal(errors.values, 0.25)


def test_mesh_with_x_in_the_millions_is_not_ambiguous():
    text = "".join(f"v {x + 2.1e6} {y + 6e5} {z}\n" for x, y, z in POINTS)
    sample = select_defaults(read_file(text.encode(), "t.obj"))
    np.testing.assert_array_equal(sample.frame, np.eye(3))


def test_every_column_has_uncertainties_in_its_cells():
    text = "x,y\n1.0 ± 0.1,2.1 ± 0.2\n2.0 ± 0.1,4.0 ± 5%\n3.1 ± 0.1,6.2 ± 0.3\n4.0,8.1 ± 0.2"
    table = read_file(text.encode(), "t.csv")
    assert table.schema.default_pair == ("x", "y")
    x_errors, y_errors = (table.get_column(table.schema.get_uncertainty(n)).values for n in "xy")
    np.testing.assert_allclose(x_errors, [0.1, 0.1, 0.1, np.nan])
    np.testing.assert_allclose(y_errors, [0.2, 0.2, 0.3, 0.2])


@pytest.mark.parametrize(("name", "form"), [("2s", "2sigma"), ("2s%", "2sigma_percent")])
def test_repeated_error_name_refers_to_the_preceding_column(name, form):
    header = f"87Rb/86Sr;{name};87Sr/86Sr;{name}"
    errors = (NOISE / 100).round(4)
    column = read_columns(header, EAST, errors, NORTH, errors).schema.columns[3]
    assert (column.error_target, column.error_form) == ("87Sr/86Sr", form)
