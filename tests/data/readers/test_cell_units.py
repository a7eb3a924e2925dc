"""Numbers with a unit in their cell."""

import numpy as np
import pytest

from tests.data.readers.helpers import (
    format_rows,
    list_names,
    list_points,
    read_data,
)

nan = np.nan


@pytest.mark.parametrize(
    ("name", "cells", "values", "unit", "note_count"),
    [
        ("d", ["12 mm", "3.5mm", "-7 mm"], [12, 3.5, -7], "mm", 0),
        ("d", ["1,5 kg", "2,25 kg", "4 kg"], [1.5, 2.25, 4], "kg", 0),
        ("d", ["21.5 °C", "19°C", "-3 °C"], [21.5, 19, -3], "°C", 0),
        ("d", ["2 mg/L", "0.5 g/L", "7 mg/L"], [2, 500, 7], "mg/L", 1),
        ("d", ["12 cm", "1.5 m", "30 cm"], [12, 150, 30], "cm", 1),
        ("d (m)", ["1.25", "150 cm", "1.75"], [1.25, 1.5, 1.75], "m", 1),
        ("d", ["1.25", "150 cm", "1.75"], [1.25, nan, 1.75], "", 0),
        ("d", ["12 mm", "13", "14 mm"], [12, 13, 14], "mm", 1),
        ("d", ["12 mm", "3 kg", "14 mm"], [12, nan, 14], "mm", 0),
        ("force", ["12 N", "13 N", "15 N"], [12, 13, 15], "N", 0),
        ("lon", ["7.5 W", "0.5 E", "3.25 W"], [-7.5, 0.5, -3.25], "°", 1),
        ("d", ["12%", "0.35", "50%"], [12, 35, 50], "%", 1),
        ("d", ["12%", "35", "50%"], [12, 35, 50], "%", 1),
    ],
)
def test_units_in_cells(name, cells, values, unit, note_count):
    table = read_data(
        format_rows([("a", "b", name), *zip((1, 5, 2), (7, 3, 9), cells, strict=True)], ";")
    )
    column = table.get_column(name)
    np.testing.assert_allclose(column.values, values)
    assert (column.metadata.unit, len(table.notes)) == (unit, note_count)


@pytest.mark.parametrize("separator", ",\t ")
def test_a_table_in_which_every_cell_has_a_unit(separator):
    table = read_data("x,y\n1.5 m,2 s\n2.5 m,7 s\n4 m,9.5 s\n".replace(",", separator))
    assert list_points(table, "xy") == [[1.5, 2], [2.5, 7], [4, 9.5]]


@pytest.mark.parametrize(
    "labels",
    [
        ("1A", "2A", "3A"),
        ("1980s", "1990s", "2000s"),
        ("1st", "2nd", "3rd"),
        ("4 May", "5 May", "6 May"),
    ],
)
def test_labels_that_start_with_digits_stay_labels(labels):
    table = read_data(format_rows(["gxy", *zip(labels, (1, 5, 2), (7, 3, 9), strict=True)]))
    assert table.list_labels() == ["g"]


def test_names_with_units_are_names():
    table = read_data("400 nm,410 nm\n0.5,0.25\n0.75,0.5\n")
    assert (list_names(table), table.row_count) == (["400 nm", "410 nm"], 2)
