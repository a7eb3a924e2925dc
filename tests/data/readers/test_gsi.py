"""Leica GSI files."""

import pytest

from orthofit.data.readers.errors import (
    UnsupportedFormatError,
)
from tests.data.readers.helpers import (
    list_lines,
    list_points,
    read_data,
)


def test_gsi16_coordinates_follow_their_unit_code():
    text = (
        "*410001+0000000000000001 42....+000000000000YARD\n"
        "*110002+00000000000000A7 81..16+0000000012345678 82..16-0000000000050000 "
        "83..10+0000000000001500\n"
    )
    table = read_data(text)
    assert list_points(table, ["Easting", "Northing", "Elevation"]) == [[1234.5678, -5, 1.5]]
    assert table.get_column("Point").format_cells([0]) == ["A7"]
    assert [column.metadata.axis for column in table.columns] == ["", "east", "north", "up"]
    assert list_lines(table.skipped_lines) == [1]


def test_observations_without_coordinates_are_refused_by_name():
    with pytest.raises(UnsupportedFormatError):
        read_data("110001+00000001 21.322+03496940 22.322+09364360 31..00+00030485\n")
