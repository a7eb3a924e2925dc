"""Every cell of the user's table is in the row export."""

from dataclasses import replace

import numpy as np
import pytest

from orthofit.core.sheet import Labels
from orthofit.data.readers.dispatch import read_file
from orthofit.data.table import DroppedLine, ReadOptions, Table
from orthofit.export.annotated_table import annotate_table

TABLE = Table.from_columns("t", {"name": ["p", "q", "r"], "a": np.array([1.5, -9999, 2.5])})


def export_cells(table, rows):
    status = Labels(np.zeros(len(rows), int), ["used"])
    sheet = annotate_table(table, ["a"], np.array(rows), {"status": status})
    return {
        column.name: column.format_cells(np.arange(sheet.row_count)) for column in sheet.columns
    }


@pytest.mark.parametrize(
    ("decimal", "cell", "expected"),
    [
        ("point", "4.25", "4.25"),
        ("comma", "4,25", "4.25"),
        ("comma", "1.200,5", "1.200,5"),
        ("point", "n/a", "n/a"),
    ],
)
def test_rejected_rows_keep_their_cells(decimal, cell, expected):
    table = replace(
        TABLE,
        line_numbers=np.array([2, 4, 5]),
        options=ReadOptions(decimal=decimal),
        rejected_rows=(
            DroppedLine(6, "total", ["Sum", cell]),
            DroppedLine(3, "long", ["s", "7", "8"]),
        ),
    )
    cells = export_cells(table, [0, 2])
    assert cells["name"] == ["p", "s", "q", "r", "Sum"]
    assert cells["a"] == ["1.5", "7", "-9999", "2.5", expected]
    assert cells["status"] == ["used", "dropped", "dropped", "used", "dropped"]
    assert cells["reason"][1].endswith("8")


def test_usable_row_outside_the_sample_is_not_selected():
    assert export_cells(TABLE, [2])["status"] == ["not selected", "dropped", "used"]


def test_totals_row_of_a_file_keeps_its_cells():
    content = b"name;a;b\np;1,5;7\nq;2,25;3\nr;4,5;9\ns;3,5;1\nTotal;11,75;20\n"
    cells = export_cells(read_file(content, "t.csv"), [0, 1, 2, 3])
    last_row = [cells[name][-1] for name in ("name", "a", "b", "status")]
    assert last_row == ["Total", "11.75", "20", "dropped"]
