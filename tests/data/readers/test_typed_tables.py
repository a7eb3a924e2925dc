"""Parquet, Stata and SPSS."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from orthofit.data.readers.errors import (
    DamagedFileError,
)
from tests.data.readers.helpers import (
    list_points,
    read_data,
    save_to_bytes,
)

FRAME = pd.DataFrame(
    {
        "x": [1.5, 2.5, None, 7.0],
        "y": [4, 99, 1, 8],
        "sex": [1, 2, 2, 1],
        "g": ["a", "b", None, "a"],
    }
)


def save_frame(extension, tmp_path):
    path = tmp_path / "saved"
    if extension == "parquet":
        FRAME.to_parquet(path)
    elif extension == "old dta":
        FRAME.fillna({"g": ""}).to_stata(path, write_index=False, version=114)
    else:
        write = getattr(pyreadstat, f"write_{extension}")
        extras = {"missing_ranges": {"y": [99]}} if extension == "sav" else {}
        labels = {"sex": {1: "f", 2: "m"}}
        write(FRAME, str(path), column_labels={"x": "Wing"}, variable_value_labels=labels, **extras)
    return path.read_bytes()


@pytest.mark.parametrize("extension", ["parquet", "dta", "old dta", "sav"])
def test_values_and_labels_read_back(extension, tmp_path):
    data = save_frame(extension, tmp_path)
    table = read_data(data)
    np.testing.assert_array_equal(table.get_column("x").values, FRAME["x"])
    assert table.get_column("y").values.tolist() == [4, 99, 1, 8]
    assert table.get_column("g").format_cells(range(4)) == ["a", "b", "", "a"]
    with pytest.raises(DamagedFileError):
        read_data(data[: len(data) // 3])


def test_spss_declarations_reach_the_metadata(tmp_path):
    x, y, sex, _ = (column.metadata for column in read_data(save_frame("sav", tmp_path)).columns)
    assert (x.description, y.null_values, sex.role) == ("Wing", (99,), "group")


def test_parquet_types():
    frame = pd.DataFrame(
        {
            "id": [2**60, 2**60 + 1],
            "at": [{"x": 1.5, "y": 2.0}, {"x": 2.5, "y": 7.0}],
            "text": ["1.5", "2.25"],
            "day": pd.to_datetime(["2024-01-02", "2024-01-03"]),
            "kind": pd.Categorical(["a", "b"]),
            "tags": [[1], [2, 3]],
        }
    )
    table = read_data(save_to_bytes(frame.to_parquet))
    assert list_points(table, ["at.x", "at.y", "text"]) == [[1.5, 2, 1.5], [2.5, 7, 2.25]]
    assert table.get_column("id").format_cells([1]) == [str(2**60 + 1)]
    assert (table.list_labels(), len(table.notes)) == (["day", "kind"], 1)
