"""Choosing columns, and accounting for the rows that a choice drops."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from orthofit.data.table import DroppedLine, ReadOptions, Table
from orthofit.errors import TableError

NOISE = np.array([0.5, 2.25, 1.5, 7.75, 3.5])
COUNT = np.arange(1.0, 6)
INCOMPLETE = Table.from_columns(
    "incomplete",
    {
        "a": np.array([1, np.nan, 3, 4, 1]),
        "1": np.array([0.1, np.nan, 2, np.inf, 1e-9]),
        "group": ["u", "v", "", "u", "v"],
    },
)


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        (dict.fromkeys(["t", "Z (m)", "X (m)", "Y (m)"], NOISE), ["X (m)", "Y (m)", "Z (m)"]),
        (
            dict.fromkeys(["q", "Northing", "Easting", "Elev"], NOISE),
            ["Easting", "Northing", "Elev"],
        ),
        ({"n": COUNT, "k": np.ones(5), **dict.fromkeys("abcd", NOISE)}, ["a", "b", "c"]),
        ({"plot_id": np.array([7.0, 3, 9, 9, 2]), "a": NOISE, "b": NOISE}, ["a", "b"]),
        ({"x": NOISE, "y": NOISE, "z": np.zeros(5)}, ["x", "y", "z"]),
        ({"a": NOISE, "b": NOISE, "c": np.zeros(5)}, ["a", "b"]),
        (
            {"block": np.tile([1.0, 2], 10), **dict.fromkeys("abc", np.tile(NOISE, 4))},
            ["a", "b", "c"],
        ),
        ({"dose": COUNT, "response": NOISE}, ["dose", "response"]),
        ({"id": COUNT, "dose": COUNT, "response": NOISE}, ["dose", "response"]),
        ({"Year": COUNT + 2000, "a": NOISE, "b": NOISE}, ["a", "b"]),
        (
            {"few": np.array([1, 2.5, *[np.nan] * 3]), **dict.fromkeys("abc", NOISE)},
            ["a", "b", "c"],
        ),
    ],
)
def test_default_columns(columns, expected):
    assert Table.from_columns("t", columns).get_default_columns() == expected


def test_arrays_are_not_copied():
    assert Table.from_columns("t", {"a": NOISE}).get_column("a").values is NOISE


def test_name_comes_before_position():
    assert [INCOMPLETE.get_column(ref).name for ref in ("1", "3")] == ["1", "group"]
    for ref in ("0", "4", "b", "²"):
        with pytest.raises(TableError, match='"a", "1", "group"'):
            INCOMPLETE.get_column(ref)


def test_selection_keeps_usable_rows():
    selection = INCOMPLETE.select(["2", "a"])
    assert selection.names == ("1", "a")
    assert selection.rows.tolist() == [0, 2, 4]
    assert selection.points.tolist() == [[0.1, 1], [2, 3], [1e-9, 1]]


@pytest.mark.parametrize(("references", "cause"), [(["a", "group"], "text"), (["1", "2"], "twice")])
def test_bad_selection(references, cause):
    with pytest.raises(TableError, match=cause):
        INCOMPLETE.select(references)


def test_dropped_rows_are_listed_once_in_order():
    references = ["a", "1", "group"]
    expected = [
        DroppedLine(2, '"a" is missing'),
        DroppedLine(3, '"group" is missing'),
        DroppedLine(4, '"1" is missing'),
    ]
    assert INCOMPLETE.list_dropped(references) == expected
    assert INCOMPLETE.list_dropped(references, limit=2) == expected[:2]
    assert INCOMPLETE.count_dropped(references) == 3


def test_text_and_categories():
    assert INCOMPLETE.get_column("a").format_cells(np.array([1, 0])) == ["", "1"]
    codes, levels = INCOMPLETE.get_column("a").get_categories()
    assert (codes.tolist(), levels) == ([0, -1, 1, 2, 0], ["1", "3", "4"])
    codes, levels = INCOMPLETE.get_column("group").get_categories()
    assert (codes.tolist(), levels) == ([0, 1, -1, 0, 1], ["u", "v"])


@pytest.mark.parametrize(
    "options", [{"separator": ","}, {"decimal": "dot"}, {"header": -1}, {"encoding": "rot13"}]
)
def test_invalid_options(options):
    with pytest.raises(TableError, match="cannot be"):
        ReadOptions(**options)


def test_reading_text_imports_no_heavy_library():
    script = (
        "import sys; from orthofit.data.readers.dispatch import read_file as read;"
        "read(b'x;y;g\\n1,5;NA;a\\n2;3 %;b\\n4;5', 'a').list_dropped(['y', 'g']);"
        "print({'pandas', 'trimesh', 'python_calamine', 'scipy'} & set(sys.modules))"
    )
    root = Path(__file__).resolve().parents[2]
    assert subprocess.check_output([sys.executable, "-c", script], cwd=root).strip() == b"set()"
