"""Well logs in the Log ASCII Standard."""

import pytest

from orthofit.data.readers.errors import (
    DamagedFileError,
    UnsupportedFormatError,
)
from tests.data.readers.helpers import (
    format_rows,
    list_points,
    read_data,
)

HEADER = """# Logged in May
~VERSION INFORMATION
 VERS.   2.0 : CWLS
 WRAP.   NO  : one line per step
~WELL
 NULL.   -111.5 : absent
~CURVE
#MNEM.UNIT
 DEPTH.F       : Measured depth
 DT   .US/M 60 520 32 00 : Sonic
 NPHI .V/V     : Porosity
~PARAMETER
 BHT  .DEGC 35.5 : Temperature
~ASCII
"""
ROWS = [[1670.0, 123.45, 0.45], [1669.5, -111.5, 0.4], [1669.0, 120.125, 0.35]]


@pytest.mark.parametrize("is_wrapped", [False, True])
def test_curves_have_names_units_and_the_null_value(is_wrapped):
    header = HEADER.replace("NO ", "YES") if is_wrapped else HEADER
    table = read_data(header + format_rows(ROWS, "\n" if is_wrapped else " "), "well.las")
    assert list_points(table, ["DEPTH", "DT", "NPHI"]) == [ROWS[0], ROWS[2]]
    assert [column.metadata.unit for column in table.columns] == ["ft", "US/M", "V/V"]
    assert table.line_numbers[0] == (1 if is_wrapped else 15)


def test_version_3_is_refused_by_name():
    with pytest.raises(UnsupportedFormatError):
        read_data(HEADER.replace("2.0", "3.0") + format_rows(ROWS), "well.las")


def test_more_cells_than_curves_are_refused():
    with pytest.raises(DamagedFileError):
        read_data(HEADER + format_rows([[*row, 1] for row in ROWS], " "), "well.las")
