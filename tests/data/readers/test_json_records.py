"""JSON and JSON Lines."""

import json

import numpy as np
import pandas as pd
import pytest

from orthofit.data.readers.dispatch import read_file
from orthofit.data.readers.errors import (
    DamagedFileError,
    NoTableError,
)
from tests.data.readers.helpers import (
    list_names,
    list_points,
    read_data,
)

POINTS = [[662611.470000267, 1.234, -3.0], [662612.125, 2.345, 5.5], [662613.5, 3.456, 1e-7]]


ROWS = [["x", "y", "z"], *POINTS]


FRAME = pd.DataFrame(POINTS, columns=ROWS[0])


RECORDS = FRAME.to_dict("records")


DOCUMENTS = {
    "records": json.dumps(RECORDS),
    "indented": json.dumps(RECORDS, indent=2),
    "lines": "\n".join(map(json.dumps, RECORDS)),
    "wrapped": json.dumps({"meta": {"n": 3, "tags": ["a"]}, "result": {"items": RECORDS}}),
    "wrapped in a list": json.dumps([{"data": RECORDS}]),
    "columns": json.dumps(FRAME.to_dict("list")),
    "columns by index": json.dumps(FRAME.to_dict()),
    "records by index": json.dumps(FRAME.to_dict("index")),
    "split": json.dumps(FRAME.to_dict("split")),
    "rows": json.dumps(ROWS),
    "commented": "// exported today\n" + json.dumps(RECORDS),
    "quoted numbers": json.dumps(FRAME.astype(str).to_dict("records")),
}


@pytest.mark.parametrize("form", DOCUMENTS)
def test_json(form):
    assert list_points(read_file(DOCUMENTS[form].encode(), "a.json")) == POINTS


def test_json_lines_with_gaps_nesting_and_long_ids():
    text = (
        '{"id": 12345678901234567891, "at": {"x": 1, "y": 2}}\n\n'
        '{"at": {"x": null, "y": 3}, "id": 12345678901234567892}\n'
        '{"at": {"y": 5, "x": 4}, "id": 12345678901234567893, "ok": true}\n'
    )
    table = read_file(text.encode("utf-16"), "-")
    assert list_points(table, table.get_default_columns()) == [[1, 2], [4, 5]]
    assert [row.line for row in table.list_dropped(["at.x"])] == [3]
    assert table.get_column("id").format_cells(np.array([0])) == ["12345678901234567891"]


def test_json_keys_are_names_whatever_they_look_like():
    records = [{"#n": n, "// a": n * n, "": 5 - n} for n in range(4)]
    table = read_file(json.dumps(records).encode(), "a.json")
    assert [column.name for column in table.columns] == ["#n", "// a", "3"]


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ('[{"x": 1, "y": 2},\n{"x": 3', DamagedFileError),
        ('[{"x": 1, "y": 2}, {"x": 2, "y": 5}', DamagedFileError),
        ("[" * 100_000, DamagedFileError),
        ('{"a": "b"}', NoTableError),
        ("[]", NoTableError),
    ],
    ids=range(5),
)
def test_json_without_a_table_is_refused(text, error):
    with pytest.raises(error):
        read_file(text.encode(), "a.json")


def test_geojson_opens_on_its_coordinates():
    features = [
        {"properties": {"q": i / 7, "r": i / 3}, "geometry": {"coordinates": [i / 2, i * i, 9 - i]}}
        for i in (1, 4, 6)
    ]
    table = read_file(json.dumps({"features": features}).encode(), "a.geojson")
    assert table.get_default_columns() == [f"geometry.coordinates.{i}" for i in (1, 2, 3)]


SURVEY = pd.DataFrame(
    np.random.default_rng(0).normal(size=(7, 3)).round(4),
    columns=["mass", "span", "tail"],
    index=["wren", "tit", "jay", "owl", "rook", "crow", "kite"],
)


@pytest.mark.parametrize("orient", ["records", "columns", "index", "split", "table", "values"])
@pytest.mark.parametrize(
    "index",
    [SURVEY.index, range(7), pd.date_range("2024-01-01", periods=7)],
    ids=["labels", "range", "dates"],
)
def test_pandas_orientations(orient, index):
    table = read_data(SURVEY.set_axis(index).to_json(orient=orient, date_format="iso"), "a.json")
    names = list_names(table) if orient == "values" else SURVEY.columns
    assert list_points(table, names) == SURVEY.to_numpy().tolist()


@pytest.mark.parametrize("orient", ["columns", "index"])
def test_a_text_column_settles_the_orientation_of_a_short_frame(orient):
    frame = SURVEY[:3].assign(ring=["a", "b", "c"])
    table = read_data(frame.to_json(orient=orient), "a.json")
    assert (list_points(table, SURVEY.columns), table.notes) == (SURVEY[:3].to_numpy().tolist(), ())


def test_records_are_found_at_any_depth():
    document = {"v": 2, "jobs": [{"meta": {"k": [1, 2]}, "runs": [{"shots": RECORDS}]}]}
    assert list_points(read_data(json.dumps(document), "a.json")) == POINTS


def test_several_lists_of_records_are_sections():
    document = json.dumps(
        [{"name": "top", "shots": RECORDS}, {"name": "base", "shots": RECORDS[::-1]}]
    )
    table = read_data(document, "a.json")
    assert (table.sheets, list_points(table)) == (("top.shots", "base.shots"), POINTS)
    assert list_points(read_data(document, "a.json", sheet="base.shots")) == POINTS[::-1]


RING = [[7.1, 46.1, 500.5], [7.2, 46.1, 510], [7.2, 46.3, 490], [7.1, 46.2, 505]]


@pytest.mark.parametrize(
    "document",
    [
        {"type": "LineString", "coordinates": RING},
        {"type": "Feature", "geometry": {"type": "Polygon", "coordinates": [[*RING, RING[0]]]}},
        {"features": [{"geometry": {"type": "MultiPoint", "coordinates": RING}}]},
    ],
)
def test_geojson_gives_each_vertex_in_degrees(document):
    columns = [c for c in read_data(json.dumps(document), "a.geojson").columns if c.numeric]
    assert np.column_stack([column.values for column in columns]).tolist() == RING
    assert [column.metadata.axis for column in columns] == ["longitude", "latitude", "up"]


def test_geojson_with_a_projected_crs_is_not_in_degrees():
    crs = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::2056"}}
    document = {"crs": crs, "features": [{"geometry": {"type": "LineString", "coordinates": RING}}]}
    table = read_data(json.dumps(document), "a.geojson")
    assert table.get_column("geometry.coordinates.1").metadata.axis == "east"
