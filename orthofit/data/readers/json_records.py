"""Read JSON and JSON Lines, by writing their records as rows of text."""

import csv
import io
import json
import re
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np

from orthofit.data.column import Indices
from orthofit.data.limits import (
    MAX_LINE_BYTES,
    MAX_NESTED_JSON_BYTES,
    MB,
    check_bytes,
    check_shape,
)
from orthofit.data.options import ReadOptions, quote_text
from orthofit.data.table import DroppedLine, Table
from orthofit.errors import LimitError

from .decoding import DecodedText
from .delimited import TextOrigin, read_delimited
from .errors import DamagedFileError, NoTableError
from .json_tables import MAX_SEARCHED_ITEMS, JsonTable, find_tables, iter_vertices
from .names import deduplicate_names, describe_sections, find_sheet

_GAP = re.compile(r"(?:[\s,]+|(?://|#|```).*)*+")  # with comment lines and Markdown fences
_ROW_OF_SCALARS = re.compile(r"\s*\[\s*[^\s\[{\]]")
_POINTS_PATH = re.compile(r"(?i)(vertices|points|positions)$")
_PROJECTED_CRS = re.compile(r'"crs"\s*:\s*\{(?![^}]*(CRS84|\D(4326|4979|4269|4258)\D))')
_HINT = 'Give a list of records such as [{"x": 1, "y": 2}], or one record on each line.'


def _pad_decimals(text: str) -> str:
    """Write 1.234 as 1.2340, which cannot be read as thousands."""
    return text + "0" if text[-4:-3] == "." and text[-3:].isdigit() else text


# Numbers stay text, so that long identifiers keep their digits.
_decode = json.JSONDecoder(parse_float=_pad_decimals, parse_int=str, parse_constant=str).raw_decode


def read_json(data: bytes, name: str, options: ReadOptions) -> Table:
    """Read a list of records or rows, JSON Lines, or one of the tables nested in a document.

    Raises
    ------
    DamagedFileError
        If the UTF-8 `data` are not valid JSON.
    NoTableError
        If no records hold two numbers.
    """
    try:
        return _read_document(data.decode(), name, options)
    except json.JSONDecodeError as error:
        raise DamagedFileError(
            f"The JSON is broken on line {error.lineno:,}, at character {error.colno:,}: "
            f"{error.msg}. Correct it or export it again.",
            line=error.lineno,
        ) from None
    except RecursionError:
        raise DamagedFileError(f"The JSON is nested too deeply. {_HINT}") from None
    except NoTableError:
        raise NoTableError(f"The JSON has no records with two numbers in each. {_HINT}") from None


def _read_document(document: str, name: str, options: ReadOptions) -> Table:
    stream = _iter_records(document)
    head = list(islice(stream, MAX_SEARCHED_ITEMS + 1))
    top_level = [record for _, record in head]
    tables = find_tables(top_level)
    tables = [table for table in tables if len(table.records) > 1] or tables
    if not tables:
        raise NoTableError("")
    titles = deduplicate_names(
        ["".join(filter(str.isprintable, t.path)) or "records" for t in tables]
    )
    index = (
        find_sheet(options.sheet, titles)
        if options.sheet and len(tables) > 1
        else _choose_table(tables)
    )
    records = tables[index].records
    text, lines, keys = _write_rows(
        chain(head, stream) if records is top_level else ((0, record) for record in records)
    )
    text_options = replace(options, separator="tab", header=None, sheet="", encoding="")
    table, _ = read_delimited(text, name, text_options, TextOrigin("JSON records", keys))

    description, notes = table.description, [tables[index].note, *table.notes]
    if table.options.layout != "grid":
        if lines[0] == 0 or (np.diff(lines) == 0).any():
            description += " (listed by record number)"
        else:
            table = _map_lines(table, lines)
    if len(tables) > 1:
        description += f", section {quote_text(titles[index])}"
        notes.insert(0, describe_sections(titles, index))
    return replace(
        _set_geojson_axes(table, document),
        description=description,
        notes=tuple(filter(None, notes)),
        options=ReadOptions(
            decimal=options.decimal,
            sheet=titles[index] if len(tables) > 1 else "",
            layout=table.options.layout,
        ),
        sheets=tuple(titles) if len(tables) > 1 else (),
    )


def _choose_table(tables: list[JsonTable]) -> int:
    """Return the index of the first table of points, or else of the largest table."""
    for index, table in enumerate(tables):
        if _POINTS_PATH.search(table.path):
            return index
    return max(range(len(tables)), key=lambda index: len(tables[index].records))


def _map_lines(table: Table, lines: Indices) -> Table:
    def map_entries(entries: tuple[DroppedLine, ...]) -> tuple[DroppedLine, ...]:
        return tuple(replace(entry, line=int(lines[entry.line - 1])) for entry in entries)

    return replace(
        table,
        line_numbers=lines[table.line_numbers - 1],
        rejected_rows=map_entries(table.rejected_rows),
        skipped_lines=map_entries(table.skipped_lines),
    )


def _set_geojson_axes(table: Table, document: str) -> Table:
    """Declare GeoJSON's positions as degrees, unless its CRS or its values rule that out."""
    names = [f"geometry.coordinates.{position}" for position in (1, 2, 3)]
    positions = [column for column in table.columns if column.name in names[:2] and column.numeric]
    if len(positions) < 2:
        return table
    is_in_range = all(
        max(map(abs, column.bounds)) <= limit
        for column, limit in zip(positions, (360, 90), strict=False)
    )
    is_geographic = is_in_range and not _PROJECTED_CRS.search(document)
    declarations = (
        (("longitude", "°"), ("latitude", "°"), ("up", "m"))
        if is_geographic
        else (("east", ""), ("north", ""), ("up", ""))
    )
    columns = list(table.columns)
    for index, column in enumerate(columns):
        if column.name in names:
            axis, unit = declarations[names.index(column.name)]
            columns[index] = replace(
                column, metadata=replace(column.metadata, axis=axis, unit=unit)
            )
    return replace(table, columns=tuple(columns))


def _write_rows(records: Iterable[tuple[int, Any]]) -> tuple[DecodedText, Indices, list[str]]:
    """Return a line of text for each record, the records' lines in the file, and their keys."""
    keys: dict[str, None] = {}
    lines = array("i")
    body = io.StringIO()
    writer = csv.writer(body, delimiter="\t", lineterminator="\n")
    is_named = False
    for line, feature in records:
        for record in iter_vertices(feature):
            is_named |= isinstance(record, dict)
            cells: dict[str, str] = {}
            _flatten_value(record, "", cells)
            if not cells.keys() <= keys.keys():
                keys |= dict.fromkeys(cells)
            row = [cells.get(key, "") for key in keys]
            writer.writerow(row if any(row) else ["null"])
            lines.append(line)
            check_shape(len(lines), len(keys))
            check_bytes(body.tell())
    text = DecodedText(body.getvalue().encode(errors="replace"))
    names = [key.strip().encode(errors="replace").decode() for key in keys] if is_named else []
    return text, np.array(lines, dtype=np.int32), names


def _iter_records(document: str) -> Iterator[tuple[int, Any]]:
    """Yield each top-level record with its line, decoding one at a time."""
    offset = _skip_gap(document, 0)
    is_list = document.startswith("[", offset) and not _ROW_OF_SCALARS.match(document, offset)
    offset += is_list
    if len(document) > MAX_NESTED_JSON_BYTES:
        start = _skip_gap(document, offset)
        try:
            _decode(document[start : start + MAX_LINE_BYTES])
        except json.JSONDecodeError:
            raise LimitError(
                f"JSON of more than {MAX_NESTED_JSON_BYTES // MB} MB must be plain records. "
                + _HINT,
                size=len(document),
                limit=MAX_NESTED_JSON_BYTES,
            ) from None
    line, counted_offset = 1, 0
    while (offset := _skip_gap(document, offset)) < len(document):
        if is_list and document[offset] == "]":
            if _skip_gap(document, offset + 1) < len(document):
                raise json.JSONDecodeError("Extra data", document, offset + 1)
            return
        line += document.count("\n", counted_offset, offset)
        counted_offset = offset
        record, offset = _decode(document, offset)
        yield line, record
    if is_list:
        raise json.JSONDecodeError("The list is not closed", document, offset)


def _skip_gap(document: str, offset: int) -> int:
    gap = _GAP.match(document, offset)
    return gap.end() if gap else offset


def _flatten_value(value: Any, path: str, cells: dict[str, str]) -> None:
    """Add the scalars in `value` to `cells` by path, such as "position.x" or "coordinates.1"."""
    if isinstance(value, dict | list):
        check_shape(0, len(cells) + len(value))
        items = value.items() if isinstance(value, dict) else enumerate(value, 1)
        for key, item in items:
            if type(item) is str and item.isprintable():
                cells[f"{path}{key}"] = item
            else:
                _flatten_value(item, f"{path}{key}.", cells)
    elif path:
        cells[path[:-1]] = "" if value is None else " ".join(str(value).splitlines())
