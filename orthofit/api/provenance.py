"""What the reader learnt about a file, carried in `DataFrame.attrs["orthofit"]`.

The value is plain JSON, so the frame can still be saved as Parquet. Its bulk is one string,
because pandas deep-copies `attrs` in every operation.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import orjson
import pandas as pd

from orthofit.data.metadata import ColumnMetadata
from orthofit.data.schema.summary import describe_no_data
from orthofit.data.table import Column, DroppedLine, Table

ATTRIBUTE = "orthofit"
MAX_TEXT_CELLS = 200  # non-numeric cells kept for each numeric column, besides censored ones


def record_provenance(table: Table, frame: pd.DataFrame) -> None:
    """Store the name, notes, column metadata and line numbers of `table` in `frame.attrs`."""
    offsets = table.line_numbers - np.arange(table.row_count)
    starts = np.flatnonzero(np.diff(offsets, prepend=-1))
    details = {
        "columns": {column.name: _describe_column(column) for column in table.columns},
        "row_count": table.row_count,
        "line_offsets": [starts.tolist(), offsets[starts].tolist()],
        "rejected_rows": [(row.line, row.reason) for row in table.rejected_rows],
        "skipped_lines": [(row.line, row.reason) for row in table.skipped_lines],
    }
    frame.attrs[ATTRIBUTE] = {
        "name": table.name,
        "read": table.description,
        "notes": [*table.notes, *describe_no_data([c for c in table.columns if c.numeric])],
        "details": orjson.dumps(details).decode(),
    }


def restore_provenance(table: Table, frame: pd.DataFrame) -> Table:
    """Return `table` with whatever in `frame.attrs` still applies to its rows and columns."""
    if (provenance := frame.attrs.get(ATTRIBUTE)) is None:
        return table
    details = orjson.loads(provenance["details"])
    descriptions, names = details["columns"], {column.name for column in table.columns}
    absent = [each for name, each in descriptions.items() if name not in names and "ranks" in each]
    columns = tuple(
        _restore_column(column, descriptions[column.name], frame.index)
        if column.name in descriptions
        else _restore_renamed_column(column, absent, frame.index)
        for column in table.columns
    )
    table = replace(
        table, name=provenance["name"], columns=columns, notes=tuple(provenance["notes"])
    )
    if not frame.index.equals(pd.RangeIndex(details["row_count"])):
        return table
    starts, offsets = details["line_offsets"]
    offsets = np.repeat(offsets, np.diff([*starts, table.row_count]))
    return replace(
        table,
        description=provenance["read"],
        line_numbers=np.arange(table.row_count) + offsets,
        rejected_rows=tuple(DroppedLine(*row) for row in details["rejected_rows"]),
        skipped_lines=tuple(DroppedLine(*row) for row in details["skipped_lines"]),
    )


def _describe_column(column: Column) -> dict[str, Any]:
    description = {"metadata": vars(column.metadata), "identifier": column.identifier}
    if not column.numeric or column.cells is None:
        return description
    censored_rows = column.censored.rows
    rows = np.union1d(censored_rows, np.flatnonzero(np.isnan(column.values))[:MAX_TEXT_CELLS])
    texts = column.format_cells(rows)
    has_one_limit = 0 < len(censored_rows) == len(column.unusable) and len(set(texts)) == 1
    observed = np.sort(column.values[np.isfinite(column.values)])
    if len(censored_rows) and len(observed):
        # The share of the values below each limit locates it again after a change of units.
        _, first = np.unique(column.format_cells(censored_rows), return_index=True)
        shares = np.searchsorted(observed, column.censored.limits[first]) / len(observed)
        entries = zip(shares.tolist(), column.censored.is_below[first].tolist(), strict=True)
        description |= {
            "ranks": dict(zip(column.format_cells(censored_rows[first]), entries, strict=True)),
            "bounds": [float(observed[0]), float(observed[-1])],
            "extreme_rows": [int(np.argmax(column.values == each)) for each in observed[[0, -1]]],
        }
    return description | {"rows": rows.tolist(), "texts": texts, "has_one_limit": has_one_limit}


def _restore_column(column: Column, description: dict[str, Any], index: pd.Index) -> Column:
    metadata: dict[str, Any] = {
        k: tuple(v) if isinstance(v, list) else v for k, v in description["metadata"].items()
    }
    metadata["role"] = metadata["role"] or column.metadata.role
    identifier = column.numeric and description["identifier"]
    column = replace(column, metadata=ColumnMetadata(**metadata), identifier=identifier)
    return _restore_cells(column, description, index)


def _restore_renamed_column(
    column: Column, descriptions: list[dict[str, Any]], index: pd.Index
) -> Column:
    """Return `column` with the censored cells of an absent column that had the same bounds."""
    for description in descriptions if column.numeric else ():
        if list(column.bounds) == description["bounds"]:
            return _restore_cells(column, description, index)
    return column


def _restore_cells(column: Column, description: dict[str, Any], index: pd.Index) -> Column:
    if not column.numeric or column.cells is not None or not description.get("rows"):
        return column
    is_missing, texts = np.isnan(column.values), description["texts"]
    if "ranks" in description:
        converted = _convert_limits(column, description, index)
        texts = [converted.get(text, text) for text in texts]
    if description["has_one_limit"] and is_missing.sum() <= len(texts):
        cells = texts[0]  # true of any subset of the rows, under any index
    elif index.dtype.kind == "i":
        by_row = pd.Series(texts, description["rows"], dtype=object)
        cells = by_row.reindex(index, fill_value="").to_numpy()
    else:
        return column
    return replace(column, cells=np.where(is_missing, cells, "").tolist())


def _convert_limits(column: Column, description: dict[str, Any], index: pd.Index) -> dict[str, str]:
    """Return each limit's new text, if the values have left their bounds and so were transformed.

    The transformation is taken to be monotonic, so a limit becomes the value that has its rank.
    """
    (low, high), (old_low, old_high) = column.bounds, description["bounds"]
    if not (low < old_low or high > old_high):
        return {}
    is_decreasing = False
    if index.dtype.kind == "i" and index.is_unique:
        by_row = pd.Series(column.values, index)
        is_aligned = by_row.reindex(description["rows"]).isna().all()
        first, last = by_row.reindex(description["extreme_rows"])
        is_decreasing = bool(is_aligned and first > last)
    observed = np.sort(column.values[np.isfinite(column.values)])[:: -1 if is_decreasing else 1]
    texts = {}
    for text, (share, is_below) in description["ranks"].items():
        rank = round(share * len(observed)) - (0 if is_below else 1)
        limit = float(observed.take(rank, mode="clip"))
        texts[text] = f"{'<' if is_below != is_decreasing else '>'}{limit!r}"
    return texts
