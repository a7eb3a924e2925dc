"""Find the tables in a decoded JSON value, at any depth. Numbers are still text here."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from orthofit.data.limits import check_shape

from .numerals import NUMBER, classify_cell

MAX_SEARCHED_ITEMS = 200  # A longer list is a table itself, and is not searched for others.
_MIN_TABLE_ROWS = 3
_GEOMETRY_TYPES = ("MultiPoint", "LineString", "MultiLineString", "Polygon", "MultiPolygon")


class JsonTable(NamedTuple):
    """The `records` at `path`, with a `note` if their orientation was inferred."""

    path: str
    records: list[Any]
    note: str = ""


def find_tables(value: Any, path: str = "") -> list[JsonTable]:
    """Return the lists of records in `value`, in document order."""
    if isinstance(value, list):
        return _find_in_list(value, path)
    if not isinstance(value, dict):
        return []
    if value.get("type") in _GEOMETRY_TYPES and isinstance(value.get("coordinates"), list):
        return [JsonTable(path, [{"geometry": value}])]
    names, rows = value.get("columns"), value.get("data", value.get("rows"))
    if isinstance(names, list) and isinstance(rows, list) and all(type(r) is list for r in rows):
        return [JsonTable(path, _join_split_orientation(names, rows, value.get("index")))]
    own = _convert_columns(value, path) or _convert_objects(value, path)
    searched = islice(value.items(), MAX_SEARCHED_ITEMS)
    nested = [table for key, item in searched for table in find_tables(item, _join_path(path, key))]
    if own and len(own.records) > max((len(table.records) for table in nested), default=0):
        return [own]
    return nested


def iter_vertices(record: Any) -> Iterator[Any]:
    """Yield a GeoJSON feature once for each vertex of its geometry, and another record as it is."""
    geometry = record.get("geometry") if isinstance(record, dict) else None
    if not isinstance(geometry, dict) or geometry.get("type") not in _GEOMETRY_TYPES:
        yield record
        return
    for position in _iter_positions(geometry.get("coordinates"), "Polygon" in geometry["type"]):
        yield record | {"geometry": geometry | {"coordinates": position}}


def _iter_positions(coordinates: Any, is_closed: bool) -> Iterator[Any]:
    if not isinstance(coordinates, list) or not coordinates:
        return
    if not isinstance(coordinates[0], list):
        yield coordinates
        return
    is_ring = is_closed and len(coordinates) > 3 and coordinates[0] == coordinates[-1]
    for item in coordinates[:-1] if is_ring else coordinates:
        yield from _iter_positions(item, is_closed)


def _join_path(path: str, key: object) -> str:
    return f"{path}.{key}" if path else str(key)


def _find_in_list(items: list[Any], path: str) -> list[JsonTable]:
    sample = [item for item in items[:50] if isinstance(item, dict | list)]
    if not sample:
        return []
    own = JsonTable(path, items)
    is_features = isinstance(sample[0], dict) and isinstance(sample[0].get("geometry"), dict)
    if is_features or len(items) > MAX_SEARCHED_ITEMS:
        return [own]
    if len(items) >= _MIN_TABLE_ROWS and not any(map(_has_record_list, sample)):
        has_series = all(map(_is_column_object, sample))
        if not has_series:
            return [own] if any(_count_numbers(item) for item in sample) else []
    nested = []
    for position, item in enumerate(items, 1):
        label = item.get("name", item.get("label")) if isinstance(item, dict) else None
        key = label if isinstance(label, str) and label else position
        tables = find_tables(item, _join_path(path, key) if len(items) > 1 else path)
        nested += [t for t in tables if len(t.records) >= _MIN_TABLE_ROWS or _is_geometry(t)]
    if not nested:
        return [own] if any(_count_numbers(item) for item in sample) else []
    is_table = len(items) >= _MIN_TABLE_ROWS and any(_count_numbers(i, False) >= 2 for i in sample)
    if is_table and max(len(table.records) for table in nested) <= len(items):
        return [own]
    return [own, *nested] if is_table else nested


def _is_geometry(table: JsonTable) -> bool:
    return isinstance(table.records[0], dict) and "geometry" in table.records[0]


def _has_record_list(value: Any) -> bool:
    """Return whether `value` holds, at any depth, a list of lists or objects."""
    if isinstance(value, dict):
        return any(map(_has_record_list, value.values()))
    return isinstance(value, list) and any(isinstance(item, dict | list) for item in value[:5])


def _is_column_object(value: Any) -> bool:
    """Return whether an object holds lists x and y, or lists too long for a position."""
    items = value.items() if isinstance(value, dict) else ()
    lists = {key: item for key, item in items if isinstance(item, list)}
    return _has_axis_names(list(lists)) or sum(len(item) > 16 for item in lists.values()) >= 2


def _count_numbers(value: Any, includes_tables: bool = True) -> int:
    if isinstance(value, str):
        return int(classify_cell(value[:100].strip()) == NUMBER or value[:1].isdigit())
    if (
        isinstance(value, list)
        and not includes_tables
        and (len(value) > 16 or _has_record_list(value))
    ):
        return 0
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return sum(_count_numbers(item, includes_tables) for item in islice(items, 100))


def _join_split_orientation(names: list[Any], rows: list[Any], index: Any) -> list[Any]:
    keys = [str(name.get("name", name) if isinstance(name, dict) else name) for name in names]
    records = [dict(zip(keys, row, strict=False)) for row in rows]
    if isinstance(index, list) and len(index) == len(rows) and not _is_range(list(map(str, index))):
        return [{"index": label} | record for label, record in zip(index, records, strict=True)]
    return records


def _convert_columns(value: dict[str, Any], path: str) -> JsonTable | None:
    """Convert an object with a list for each column, or with a short list for each point."""
    lists = {
        key: item
        for key, item in value.items()
        if isinstance(item, list) and item and not isinstance(item[0], dict | list)
    }
    if len(lists) < 2:
        return None
    length = max(map(len, lists.values()))
    if length <= 3 < len(lists) and (len(lists) > 10 or _is_series(list(lists))):
        records = [{"key": key, "value": item} for key, item in lists.items()]
    else:
        check_shape(length, len(lists))
        records = [
            {key: item[row] for key, item in lists.items() if row < len(item)}
            for row in range(length)
        ]
    return JsonTable(path, records) if _has_numbers(records) else None


def _convert_objects(value: dict[str, Any], path: str) -> JsonTable | None:
    """Convert an object of objects: pandas's "columns" or "index" orientation."""
    objects = {key: item for key, item in value.items() if isinstance(item, dict)}
    inner_keys = list(dict.fromkeys(key for item in objects.values() for key in item))
    if len(objects) < 2 or 4 * sum(map(len, objects.values())) <= len(objects) * len(inner_keys):
        return None
    is_by_column, is_certain = _detect_orientation(objects, inner_keys)
    if is_by_column:
        check_shape(len(inner_keys), len(objects))
        is_labelled = not all(key.isdigit() and len(key) < 10 for key in inner_keys)
        records = [
            ({"index": key} if is_labelled else {})
            | {name: item.get(key) for name, item in objects.items()}
            for key in inner_keys
        ]
    else:
        records = [{"key": key} | item for key, item in objects.items()]
    level = "columns" if is_by_column else "rows"
    note = "" if is_certain else f"The outer keys of the JSON object are read as the {level}."
    return JsonTable(path, records, note) if _has_numbers(records) else None


def _detect_orientation(objects: dict[str, Any], inner_keys: list[str]) -> tuple[bool, bool]:
    """Return whether the outer keys name the columns, and whether the evidence is conclusive."""
    outer_keys = list(objects)
    sample = list(islice(objects.values(), 50))
    if any(isinstance(cell, dict | list) for item in sample for cell in item.values()):
        return False, True
    kinds = [
        [
            _count_numbers(item[key]) if item.get(key) is not None else None
            for key in inner_keys[:50]
        ]
        for item in sample
    ]
    # A column holds one type, whereas a row may mix numbers and text.
    mixes_in_outer, mixes_in_inner = (
        any({0, 1} <= set(line) for line in lines) for lines in (kinds, zip(*kinds, strict=True))
    )
    for outer_is_rows, inner_is_rows in (
        (mixes_in_outer, mixes_in_inner),
        (_is_range(outer_keys), _is_range(inner_keys)),
        (_has_axis_names(inner_keys), _has_axis_names(outer_keys)),
    ):
        if outer_is_rows != inner_is_rows:
            return inner_is_rows, True
    if _is_series(outer_keys) != _is_series(inner_keys):
        return _is_series(inner_keys), False
    return len(inner_keys) >= len(outer_keys), False


def _has_numbers(records: list[Any]) -> bool:
    return any(_count_numbers(record) for record in records[:50])


def _has_axis_names(keys: list[str]) -> bool:
    return {"x", "y"} <= {key.lower() for key in keys[:20]} and len(keys) < 20


def _is_range(keys: list[str]) -> bool:
    return keys == [str(index) for index in range(len(keys))]


def _is_series(keys: list[str]) -> bool:
    """Return whether `keys` are one label with different numbers, as P1, P2 and dates are."""
    patterns = {re.sub(r"[0-9]+", "0", key) for key in keys[:100]}
    return len(patterns) == 1 and classify_cell(keys[0]) != NUMBER
