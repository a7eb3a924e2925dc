"""Coordinates from names and values. The oracle is the plane that the points were made from."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from orthofit.core.sample import select_sample
from orthofit.data.metadata import ColumnMetadata
from orthofit.data.table import Table

RNG = np.random.default_rng(11)
EAST, NORTH = RNG.uniform(0, 80, (2, 30)).round(3)
UP = (300 - 0.4 * EAST + 0.25 * NORTH).round(4)
POINTS = np.column_stack([EAST, NORTH, UP])
NOISE = RNG.uniform(1, 9, 30)


def create_table(names, *columns):
    return Table.from_columns("t", dict(zip(names, columns, strict=True)))


def select_east_north_up(table, names=None):
    sample = select_sample(table, names or table.get_default_columns())
    return None if sample.frame is None else sample.points @ sample.frame.T


@pytest.mark.parametrize(
    "header",
    [
        "x|y|z",
        "X [m]|Y [m]|Z [m]",
        "Easting_ft|Northing_ft|Elev_ft",
        "EASTING|NORTHING|ELEVATION",
        "E|N|H",
        "East (m)|North (m)|Up (m)",
        "UTM33N_E|UTM33N_N|RL",
        "E_UTM32N|N_UTM32N|Height",
        "utme|utmn|alt",
        "UTMX|UTMY|Z",
        "xcoord|ycoord|zcoord",
        "POINT_X|POINT_Y|POINT_Z",
        "Position X|Position Y|Position Z",
        "collar_east|collar_north|collar_rl",
        "Easting OSGB36|Northing OSGB36|Level (mAOD)",
        "Local Easting|Local Northing|Ortho. Height",
        "GridE|GridN|OrthoHt",
        "Y (Easting)|X (Northing)|H",
        "y_east|x_north|z_up",
        "Rechtswert Y|Hochwert X|Höhe ü. NN",
        "RW|HW|Hoehe",
        "Est|Nord|Altitude (m NGF)",
        "Este|Norte|Cota",
        "Coordenada Este (m)|Coordenada Norte (m)|Elevación (m)",
        "Est|Nord|Quota",
        "Oost|Noord|Hoogte",
        "Øst|Nord|Høyde",
        "Öst|Norr|Höjd",
        "Itä|Pohjoinen|Korkeus",
        "Wschód|Północ|Wysokość",
        "Восток|Север|Высота",
        "X-Koordinate|Y-Koordinate|Z-Koordinate",
        "x/mm|y/mm|z/mm",
        "x in mm|y in mm|z in mm",
        "px|py|pz",
        "mE|mN|mRL",
        "MGA_E|MGA_N|AHD",
        "E_LV95|N_LV95|H_LN02",
        "Y (E)|X (N)|Z",
        "X|Northing|Z",
        "Easting|Northing|Height of station",
        "Xmm|Ymm|Zmm",
        "x2|y2|z2",
        "tip.x|tip.y|tip.z",
        "X_meas|Y_meas|Z_meas",
        "position.1|position.2|position.3",
        "Easting|Northing|Water level (m asl)",
    ],
)
def test_named_axes_are_found_in_any_order(header):
    for order in permutations(range(3)):
        names = [header.split("|")[index] for index in order]
        table = create_table(["quality", *names], NOISE, *POINTS.T[list(order)])
        np.testing.assert_array_equal(select_east_north_up(table), POINTS)
        np.testing.assert_array_equal(select_east_north_up(table, names), POINTS)


@pytest.mark.parametrize(
    "header",
    [
        "bill_length_mm|bill_depth_mm|flipper_length_mm",
        "length|width|height",
        "Länge|Breite|Höhe",
        "height|weight|waist",
        "C|H|N",
        "N|P|K",
        "x1|x2|x3",
        "x|y|temperature",
        "x|y|z score",
        "x|y|u",
        "x|y|H2O",
        "x|n|h",
        "Easting|Northing|noise level",
        "x (s)|y (m)|z (m)",
        "x (px)|y (px)|z (mm)",
        "Easting|Northing|Zn (ppm)",
        "Easting|Northing|tree height",
        "nx|ny|nz",
        "acc_x|acc_y|acc_z",
        "sales east|sales north|price level",
        "longevity|latency|altruism",
    ],
)
def test_other_measurements_have_no_frame(header):
    names = header.split("|")
    assert select_east_north_up(create_table(names, *POINTS.T), names) is None


@pytest.mark.parametrize(
    "name",
    ["Depth", "depth_m_bgl", "TVDSS", "Tiefe [m]", "Z (down)", "Profondeur", "Depth to bedrock"],
)
def test_depth_points_down(name):
    table = create_table(["E", "N", name], EAST, NORTH, 500 - UP)
    np.testing.assert_allclose(select_east_north_up(table), POINTS - [0, 0, 500])


def test_negative_depth_is_a_height():
    table = create_table(["x", "y", "depth"], EAST, NORTH, UP - 500)
    np.testing.assert_allclose(select_east_north_up(table), POINTS - [0, 0, 500])


def test_westing_and_southing_are_reversed():
    table = create_table(["Westing", "Southing", "Elev"], -EAST, -NORTH, UP)
    np.testing.assert_array_equal(select_east_north_up(table), POINTS)


@pytest.mark.parametrize(
    "name", ["n", "E", "h", "u", "height", "level", "Elevation", "depth", "nx"]
)
def test_other_axis_names_do_not_displace_x_y_z(name):
    assert create_table([name, *"xyz"], NOISE, *POINTS.T).get_default_columns() == list("xyz")


@pytest.mark.parametrize(
    ("offset", "has_frame"), [((4.0e6, 0.6e6, 4.92e6), False), ((4e5, 6.36e6, 0), True)]
)
def test_earth_centred_coordinates_have_no_frame(offset, has_frame):
    table = create_table("XYZ", *(POINTS + offset).T)
    assert (select_east_north_up(table) is not None) == has_frame


def test_projected_coordinates_and_elevation_are_preferred():
    names = ["lat", "lon", "Depth", "Northing", "Easting", "Elevation"]
    table = create_table(names, NOISE, NOISE, NOISE, NORTH, EAST, UP)
    assert table.get_default_columns() == ["Easting", "Northing", "Elevation"]
    assert select_east_north_up(table, ["lon", "Northing", "Elevation"]) is None


@pytest.mark.parametrize("values", [np.zeros(30), np.arange(1.0, 31), np.tile([0.0, 1], 15)])
@pytest.mark.parametrize("name", "xyz")
def test_named_coordinate_is_kept_whatever_its_values(name, values):
    columns = {"x": EAST, "y": NORTH, "z": UP, "intensity": NOISE} | {name: values}
    assert Table.from_columns("t", columns).get_default_columns() == ["x", "y", "z"]


@pytest.mark.parametrize("names", ["1 2 3", "0 1 2", "V1 V2 V3", "Column1 Column2 Column3"])
def test_unnamed_columns_are_in_file_order(names):
    table = create_table(names.split(), *POINTS.T)
    np.testing.assert_array_equal(select_east_north_up(table), POINTS)
    assert len(select_sample(table, names.split()).list_notes()) == 1


@pytest.mark.parametrize(
    ("offsets", "expected"),
    [((6.1e6, 3e5), "213"), ((3e5, 6.1e6), "123"), ((6.1e6, 3.4e6), "123"), ((9e5, 10), "123")],
)
def test_unnamed_pair_is_swapped_only_if_the_first_alone_is_in_the_millions(offsets, expected):
    table = create_table("123", EAST + offsets[0], NORTH + offsets[1], UP)
    assert table.get_default_columns() == list(expected)


@pytest.mark.parametrize(
    "numbers",
    [
        np.arange(30),
        RNG.permutation(30) + 500,
        np.tile([3, 7, 8, 40, 41], 6),
        np.cumsum(NOISE // 1),
    ],
)
def test_unnamed_point_numbers_are_skipped(numbers):
    table = create_table("1234", numbers, *POINTS.T)
    assert table.schema.identifier == "1"
    np.testing.assert_array_equal(select_east_north_up(table), POINTS)


def test_unnamed_grid_keeps_its_whole_coordinates():
    east, north = np.divmod(np.arange(30.0), 6)
    assert create_table("1234", east, north, UP, NOISE).get_default_columns() == list("123")


def test_unnamed_profile_keeps_its_evenly_spaced_coordinate():
    table = create_table("123", np.arange(30.0) * 5, NORTH, UP)
    assert table.get_default_columns() == list("123")


def test_format_outranks_the_header():
    table = create_table("xyz", NORTH, EAST, UP)
    columns = [
        replace(column, metadata=ColumnMetadata(axis=axis))
        for column, axis in zip(table.columns, ("north", "east", "up"), strict=True)
    ]
    table = replace(table, columns=tuple(columns))
    np.testing.assert_array_equal(select_east_north_up(table), POINTS)
    assert table.schema["x"].role_evidence.source == "format"


@pytest.mark.parametrize(
    ("header", "scales", "unit"),
    [
        ("x (m)|y (m)|z (cm)", (1, 1, 100), "m"),
        ("E_km|N_km|Elev_m", (1e-3, 1e-3, 1), "km"),
        ("East [m]|North [m]|Elevation [feet]", (1, 1, 1 / 0.3048), "m"),
        ("E (US ft)|N (US ft)|H (m)", (3937 / 1200, 3937 / 1200, 1), "ftUS"),
        ("x_mm|y_mm|z_µm", (1e3, 1e3, 1e6), "mm"),
        ("x_m_adj|y_m_adj|z_mm_adj", (1, 1, 1e3), "m"),
        ("Xm|Ym|Zcm", (1, 1, 100), "m"),
        ("x (in)|y (mm)|z (mm)", (1 / 0.0254, 1e3, 1e3), "mm"),
    ],
)
def test_units_are_converted_to_one_and_back(header, scales, unit):
    values = POINTS * scales
    sample = select_sample(create_table(header.split("|"), *values.T), "123")
    assert sample.unit == unit
    np.testing.assert_allclose(sample.points, POINTS * np.median(scales), rtol=1e-14)
    np.testing.assert_allclose(sample.restore_points(sample.points), values, rtol=1e-14)


def convert_to_degrees(longitude, latitude):
    """Use the radii of curvature of WGS 84, which are exact to a millimetre over 100 m."""
    sine, eccentricity_squared = np.sin(np.radians(latitude)), 0.00669437999014
    prime_radius = 6378137 / np.sqrt(1 - eccentricity_squared * sine**2)
    meridian_radius = (
        prime_radius * (1 - eccentricity_squared) / (1 - eccentricity_squared * sine**2)
    )
    longitudes = longitude + np.degrees(EAST / (prime_radius + UP) / np.sqrt(1 - sine**2))
    return longitudes, latitude + np.degrees(NORTH / (meridian_radius + UP))


def assert_same_shape(points):
    np.testing.assert_allclose(points - points[0], POINTS - POINTS[0], atol=3e-3)


@pytest.mark.parametrize(
    "header",
    [
        "lon|lat|ele",
        "Longitude (°E)|Latitude (°N)|Height (m)",
        "decimalLongitude|decimalLatitude|elevationInMeters",
        "LONG_DD|LAT_DD|ALT",
        "Länge [°]|Breite [°]|Höhe [m]",
        "X (deg)|Y (deg)|Z (m)",
        "X|Y|Z",
        "1|2|3",
        "geometry.coordinates.1|geometry.coordinates.2|geometry.coordinates.3",
    ],
)
@pytest.mark.parametrize("origin", [(-71.3, -33.2), (179.9996, 62.0), (250.0, 40.0)])
def test_degrees_become_local_metres_and_come_back(header, origin):
    longitudes, latitudes = convert_to_degrees(*origin)
    if origin[0] < 180:
        longitudes = (longitudes + 180) % 360 - 180
    table = create_table(header.split("|"), longitudes, latitudes, UP)
    assert_same_shape(select_east_north_up(table))
    sample = select_sample(table, table.get_default_columns())
    expected = np.column_stack([longitudes, latitudes, UP])
    np.testing.assert_allclose(sample.restore_points(sample.points), expected, rtol=0, atol=1e-7)


def test_west_longitudes_and_heights_in_feet():
    longitudes, latitudes = convert_to_degrees(-105, 39)
    table = create_table(["Lat (N)", "Lon (W)", "Elev (ft)"], latitudes, -longitudes, UP / 0.3048)
    assert_same_shape(select_east_north_up(table))


def test_longitude_and_latitude_without_a_height_come_back():
    values = np.column_stack([10 + EAST / 20, 50 + NORTH / 20])
    sample = select_sample(create_table(["lon", "lat"], *values.T), ["lon", "lat"])
    assert (sample.frame, sample.unit) == (None, "m")
    np.testing.assert_allclose(sample.restore_points(sample.points), values, rtol=0, atol=1e-9)


def test_metres_under_the_names_of_degrees_are_not_projected():
    table = create_table(["Longitude", "Latitude", "Z"], EAST + 4e5, NORTH + 5e6, UP)
    np.testing.assert_allclose(select_east_north_up(table), POINTS + np.array([4e5, 5e6, 0]))


def test_degrees_beside_unrounded_heights_are_recognized():
    table = create_table("XYZ", *convert_to_degrees(14.2, 48.1), UP + 1e-5 / 3)
    assert_same_shape(select_east_north_up(table))


@pytest.mark.parametrize("tilt", [0, 1e-4, 1e-3])
def test_vertical_line_in_local_metres_is_not_degrees(tilt):
    points = RNG.normal([45, 30, 0], [0.01, 0.01, 40], (30, 3))
    points[:, :2] += tilt * points[:, 2:]
    np.testing.assert_array_equal(select_east_north_up(create_table("xyz", *points.T)), points)


@pytest.mark.parametrize("decimals", [2, 4])
def test_small_extent_with_few_decimals_is_not_degrees(decimals):
    points = (POINTS / [2000, 2000, 1] + [45, 30, 1.3e-5]).round(decimals)
    np.testing.assert_array_equal(select_east_north_up(create_table("xyz", *points.T)), points)
