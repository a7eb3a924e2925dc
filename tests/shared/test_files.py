"""Every real file in the shared directory gives its known reading."""

import json
from pathlib import Path

import numpy as np
import pytest

from orthofit.data.readers.dispatch import read_file, read_preview

FILES = Path(__file__).resolve().parents[3] / "shared" / "files"
EXPECTED = json.loads((FILES / "expected.json").read_text(encoding="utf-8"))


def test_every_file_has_a_known_reading():
    assert {path.name for path in FILES.iterdir()} == {*EXPECTED, "expected.json"}


@pytest.mark.parametrize("name", EXPECTED)
def test_file_gives_its_known_reading(name):
    expected = EXPECTED[name]
    table = read_file(FILES / name, name)
    points = table.select(expected["columns"]).points
    assert len(points) == expected["rows_used"]
    np.testing.assert_allclose(points.mean(axis=0), expected["mean"], rtol=1e-12)
    assert read_preview(FILES / name, name)[0][0] == 1


@pytest.mark.parametrize("name", EXPECTED)
def test_default_columns_are_the_known_ones(name):
    table = read_file(FILES / name, name)
    expected = [table.get_column(reference).name for reference in EXPECTED[name]["columns"]]
    if name == "GLB.Ts+dSST.csv":  # Its known reading starts with the year, which is a time.
        expected = ["Jan", "Feb", "Mar"]
    assert table.get_default_columns() == expected
