"""Headers of several rows, in comments, and of numbers."""

import numpy as np
import pytest

from tests.data.readers.helpers import (
    format_rows,
    list_names,
    list_points,
    read_data,
)

POINTS = [[11.5, -2.25, 30.75], [14.25, 5.5, 12.5], [17.75, 8.25, 9.75], [12.5, 1.75, 20.25]]
CSV, SPACED = format_rows(POINTS), format_rows(POINTS, " ")
HEADERS = {
    "logger": '"TOA5","Mast","CR6","77"\n"x","y","z"\n"m/s","Deg","hPa"\n"WVc","Smp","Avg"\n' + CSV,
    "aggregation": "x,y,z\nMin,Max,Avg\n" + CSV,
    "types": "x,y,z\nfloat,double,int\n" + CSV,
    "questions": "x,y,z\nHow far is it?,Rate the ride,Your age in years\n" + CSV,
    "survey": 'x,y,z\nAge,Height,Mass\n"{""Id"":""a""}","{""Id"":""b""}","{""Id"":""c""}"\n' + CSV,
    "numbered comments": "# 1 x Offset to the east [m]\n# 2 y Offset\n# 3 z Up [m]\n" + SPACED,
    "column comments": "# Run of May\n# Column 1: x\n# Column 2: y (mm)\n# Column 3: z\n" + CSV,
    "comments from zero": "% [0] x: east\n% [1] y: north\n% [2] z: up\n" + SPACED,
    "listed comments": "# Columns:\n#  x - east\n#  y - north\n#  z - up\n" + SPACED,
    "described comments": "# Run 7\n# x : to the east [m]\n# y : north [m]\n# z : up [m]\n"
    + SPACED,
    "one word a comment": "# x\n# y\n# z\n" + SPACED,
    "steps above the names": "# 1. Level it\n# 2. Measure twice\n# 3. Pack up\n# x y z\n" + SPACED,
    "settings below the names": "/ x y z\n//Date 2020/01/01\n# Site: north\nLine 10\n" + SPACED,
    "bars": "|  x  |  y  |  z  |\n|double|double|double|\n| deg | deg | mag |\n" + SPACED,
    "long names": "x,y,z\nBody mass,Wing span,Age\n" + CSV,
    "counted names": "Core samples\n3\nx\ny\nz\n" + SPACED,
    "slash": "/ Flight three\n/  x  y  z\n/=== === ===\nLine 20\n" + SPACED,
    "attached slash": "/x y z\n" + SPACED,
    "at sign": "@ x y z\n" + SPACED,
    "fields": "#Version: 1.0\n#Fields: x y z\n" + SPACED,
    "columns": "Columns: x,y,z\n" + CSV,
    "tecplot": 'TITLE = "Wing"\nVARIABLES = "x", "y", "z"\nZONE I=4, F=POINT\n' + SPACED,
    "bare keyword": "COLUMNS x y z\n" + SPACED,
}


@pytest.mark.parametrize("form", HEADERS)
def test_header_gives_the_names(form):
    table = read_data(HEADERS[form])
    assert (list_names(table), list_points(table)) == (["x", "y", "z"], POINTS)
    assert list_names(read_data(HEADERS[form], **vars(table.options))) == ["x", "y", "z"]


@pytest.mark.parametrize(
    ("text", "units"),
    [
        (HEADERS["logger"], ["m/s", "Deg", "hPa"]),
        (HEADERS["numbered comments"], ["m", "", "m"]),
        (HEADERS["questions"], ["", "", ""]),
        ("x y z\n(ft) (ft) [-]\n" + SPACED, ["ft", "ft", ""]),
        ("# x y z\n# mm mm km\n" + SPACED, ["mm", "mm", "km"]),
        ("X,Y,Z\nMM,MM,KG\n" + CSV, ["MM", "MM", "KG"]),
    ],
)
def test_units_reach_the_metadata(text, units):
    assert [column.metadata.unit for column in read_data(text).columns] == units


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("Before,,After\nmass,span,mass\n", ["Before mass", "span", "After mass"]),
        ("Age,Wing,\n,left,right\n", ["Age", "left", "right"]),
        ("Wing,Wing,Tail\nmean,sd,mean\n", ["Wing mean", "Wing sd", "Tail"]),
    ],
)
def test_two_rows_complete_each_other(header, expected):
    assert list_names(read_data(header + CSV)) == expected


def format_spectra(names, row_count, labels=()):
    values = np.random.default_rng(0).normal(5, 3, (row_count, len(names) - len(labels))).round(3)
    return format_rows([names, *([*labels, *row] for row in values.tolist())])


@pytest.mark.parametrize("row_count", [1, 3, 20])
@pytest.mark.parametrize(
    "axis", [np.linspace(9.5, 0.5, 12), 4 + np.arange(30) ** 1.3 / 50], ids=["even", "uneven"]
)
@pytest.mark.parametrize(("first", "last"), [([], []), (["id"], ["fat"])], ids=["bare", "named"])
def test_decimal_wavelengths_are_names(row_count, axis, first, last):
    names = [*first, *(f"{value:.4f}" for value in axis), *last]
    table = read_data(format_spectra(names, row_count))
    assert (list_names(table), table.row_count) == (names, row_count)


@pytest.mark.parametrize("row_count", [1, 3])
def test_expected_columns_make_any_line_the_header(row_count):
    text = format_spectra(["4.5", "3.25", "6"], row_count)
    assert read_data(text).row_count == row_count + 1
    table = read_data(text, expected_columns=("3.250", "4.5", "6"))
    assert (list_names(table), table.row_count) == (["4.5", "3.25", "6"], row_count)


@pytest.mark.parametrize(
    "first",
    [
        "BM1,5000,1000,100",
        "STN,1000,1000,100",
        "REF_B,9125.25,870.5,96.125",
        "O,0,0,0",
        "Sample A,5000.5,3000.25,120.5",
        "N,5000.5,3000.25,120.5",
    ],
)
def test_a_distant_first_point_with_a_name_is_data(first):
    rows = [(number, *point) for number, point in enumerate(POINTS * 2, 31)]
    table = read_data(first + "\n" + format_rows(rows))
    assert (table.row_count, table.options.header) == (9, 0)
    assert all(column.metadata.is_name_generated for column in table.columns)


@pytest.mark.parametrize("wavelengths", [["254.0000"], ["254.0000", "280.5000"]])
def test_wavelengths_behind_a_blank_corner_are_names(wavelengths):
    rows = [point[: len(wavelengths) + 1] for point in POINTS]
    assert list_names(read_data(format_rows([["", *wavelengths], *rows])))[1:] == wavelengths
