from dataclasses import dataclass, fields, is_dataclass, replace

import numpy as np
import pyarrow as pa
import pytest

from orthofit.data.metadata import ColumnMetadata
from orthofit.data.readers.dispatch import read_file
from orthofit.data.store import serialization
from orthofit.data.store.errors import DamagedTableError
from orthofit.data.table import Column, ColumnDefaults, DroppedLine, Table


@dataclass
class ForeignClass:
    value: int


@pytest.fixture
def write_value(tmp_path):
    def write(value):
        path, batch = tmp_path / "table.arrow", serialization.pack_value(value)
        path.touch()
        serialization.write_batch(batch, path)
        assert path.stat().st_size == serialization.compute_file_size(batch)
        return path

    return write


def assert_identical(actual, expected):
    if is_dataclass(expected):
        assert type(actual) is type(expected)
        for field in fields(expected):
            assert_identical(getattr(actual, field.name), getattr(expected, field.name))
    elif isinstance(expected, tuple | list):
        assert type(actual) is type(expected)
        for pair in zip(actual, expected, strict=True):
            assert_identical(*pair)
    elif isinstance(expected, pa.Array | pa.ChunkedArray):
        assert actual.to_pylist() == expected.to_pylist()
    else:
        np.testing.assert_equal(actual, expected)
        assert np.asarray(actual).dtype == np.asarray(expected).dtype


def test_every_field_of_a_parsed_table_survives(write_value, csv_bytes):
    table = read_file(csv_bytes, "a.csv")
    assert_identical(serialization.read_value(write_value(table)), table)


def test_every_kind_of_value_survives(write_value):
    points = np.random.default_rng(0).normal(size=(3, 2))
    metadata = ColumnMetadata(unit="µm", null_values=(-999.0, np.nan, np.inf))
    columns = (
        Column("strided", True, points[:, 1], metadata=metadata),
        Column.from_labels("list", ["a", "", "\ud800"], 3),
        Column.from_labels("sliced", pa.array(["x", "a", "", "é"])[1:], 3),
        Column.from_labels("chunked", pa.chunked_array([["a"], ["b", None]]), 3),
    )
    table = replace(
        Table("t", columns, np.arange(3)),
        rejected_rows=(DroppedLine(9, "total", ("1", "2")),),
        defaults=ColumnDefaults(response="strided"),
    )
    value = (table, points, np.empty(0), np.array([True, False]), {1: (2,)}, frozenset("a"), 2**70)
    assert_identical(serialization.read_value(write_value(value)), value)


def test_label_column_takes_no_space_for_its_values(write_value):
    assert write_value(Column.from_labels("empty", None, 10**6)).stat().st_size < 4096


def test_any_flipped_bit_or_truncation_is_detected(write_value, csv_bytes):
    path, rng = write_value(read_file(csv_bytes, "a.csv")), np.random.default_rng(0)
    original = path.read_bytes()
    for index in [0, len(original) - 1, *rng.integers(len(original), size=100)]:
        flipped = bytearray(original)
        flipped[index] ^= 1 << rng.integers(8)
        for damaged in (flipped, original[:index]):
            path.write_bytes(damaged)
            with pytest.raises(DamagedTableError):
                serialization.read_value(path)


def test_file_cannot_name_a_class_outside_the_data_package(write_value):
    with pytest.raises(DamagedTableError):
        serialization.read_value(write_value(ForeignClass(1)))
