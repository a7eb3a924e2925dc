"""Read the formats whose columns have declared types: Parquet, Stata and SPSS."""

import io
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from orthofit.data import arrow
from orthofit.data.column import Column, format_exact
from orthofit.data.limits import MAX_ROWS, check_bytes, check_shape
from orthofit.data.metadata import ColumnMetadata
from orthofit.data.options import ReadOptions
from orthofit.data.table import Table, format_names

from .errors import DamagedFileError, NoTableError
from .names import deduplicate_names, format_row_count
from .numerals import MAX_EXACT_INTEGER, find_numeric_columns, parse_cells

_EXPANSION_FACTOR = 4  # of the file size limit, for a Parquet file's uncompressed pages


def read_parquet(data: bytes, name: str, options: ReadOptions) -> Table:
    """Read a Parquet file. Fields of structs become columns, and lists are left out by name.

    Raises
    ------
    DamagedFileError, NoTableError, LimitError
    """
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
        metadata = file.metadata
        check_shape(metadata.num_rows, metadata.num_columns)
        groups = map(metadata.row_group, range(metadata.num_row_groups))
        check_bytes(sum(group.total_byte_size for group in groups) // _EXPANSION_FACTOR)
        table = file.read()
        while any(pa.types.is_struct(field.type) for field in table.schema):
            table = table.flatten()
        pairs = zip(deduplicate_names(table.column_names), table.columns, strict=True)
        columns = [_convert_array(title, array) for title, array in pairs]
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise _create_damage_error("Parquet") from error
    unread = [title for title, c in zip(table.column_names, columns, strict=True) if c is None]
    notes = [f"Columns of lists or bytes are not read: {format_names(unread)}."] if unread else []
    return _build_table(name, [column for column in columns if column], "Parquet", notes, options)


def read_stata(data: bytes, name: str, options: ReadOptions) -> Table:
    """Read a Stata .dta file, with its variable labels and value labels."""
    return _read_statistics_file(data, name, options, "Stata", "read_dta")


def read_spss(data: bytes, name: str, options: ReadOptions) -> Table:
    """Read an SPSS .sav file, with its labels and its declared missing values."""
    return _read_statistics_file(data, name, options, "SPSS", "read_sav")


def _read_statistics_file(
    data: bytes, name: str, options: ReadOptions, format_name: str, function: str
) -> Table:
    import pyreadstat

    read = getattr(pyreadstat, function)
    try:
        _, header = read(io.BytesIO(data), metadataonly=True, output_format="dict")
        check_shape(header.number_rows or 0, header.number_columns)
        values_by_name, header = read(
            io.BytesIO(data),
            output_format="dict",
            user_missing=format_name == "SPSS",
            row_limit=0 if header.number_rows else MAX_ROWS + 1,
        )
    except (
        pyreadstat.ReadstatError,
        pyreadstat.PyreadstatError,
        UnicodeError,
        OverflowError,
    ) as error:
        raise _create_damage_error(format_name) from error
    columns = []
    for title, values in values_by_name.items():
        column = _convert_array(title, pa.chunked_array([pa.array(values, from_pandas=True)]))
        if column is not None:
            description = header.column_names_to_labels.get(title) or ""
            column = replace(column, metadata=replace(column.metadata, description=description))
            labels = header.variable_value_labels.get(title, {})
            columns.append(_apply_codes(column, labels, header.missing_ranges.get(title, ())))
    return _build_table(name, columns, format_name, [], options)


def _apply_codes(
    column: Column, labels: dict[Any, str], missing_ranges: Sequence[dict[str, Any]]
) -> Column:
    """Declare the missing values of `column`, and its role if all its other values have labels."""
    if not column.numeric or not (labels or missing_ranges):
        return column
    levels = np.unique(column.values[np.isfinite(column.values)])
    is_missing = np.zeros(len(levels), dtype=bool)
    for bounds in missing_ranges:
        if not isinstance(bounds["lo"], str):
            is_missing |= (levels >= bounds["lo"]) & (levels <= bounds["hi"])
    metadata = replace(column.metadata, null_values=tuple(levels[is_missing].tolist()))
    codes = levels[~is_missing].tolist()
    if codes and all(code in labels for code in codes):
        key = "; ".join(f"{format_exact(code)} = {labels[code]}" for code in codes[:20])
        description = f"{metadata.description} ({key})".strip()
        metadata = replace(metadata, role="group", description=description)
    return replace(column, metadata=metadata)


def _convert_array(name: str, array: Any) -> Column | None:
    """Convert a chunked Arrow array, or return None if it holds lists or bytes."""
    if pa.types.is_dictionary(array.type):
        array = array.cast(array.type.value_type)
    kind = array.type
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        values = arrow.to_numpy(array.cast(pa.float64(), safe=False))
        values = np.where(np.isinf(values), np.nan, values)
        if pa.types.is_integer(kind) and (np.abs(values) >= MAX_EXACT_INTEGER).any():
            return Column(name, True, values, _cast_to_strings(array), identifier=True)
        return Column(name, True, values, identifier=name.startswith("__index_level_"))
    if pa.types.is_nested(kind) or "binary" in str(kind) or isinstance(kind, pa.BaseExtensionType):
        return None
    cells = _cast_to_strings(array)
    if pa.types.is_temporal(kind):
        column = Column.from_labels(name, cells, len(array))
        return replace(column, metadata=ColumnMetadata(role="time"))
    # Numbers that were saved as text are numbers, unless their commas or zeros would be lost.
    if find_numeric_columns(parse_cells(cells[:1000], False, True)[1][None])[0]:
        values, _ = parse_cells(cells, False, True)
        if not arrow.match_cells(cells, "^0[0-9]|,|[0-9]{16}$").any():
            is_text = np.isnan(values)
            texts = arrow.expand_cells(arrow.filter_cells(cells, is_text), is_text)
            return Column(name, True, values, texts if is_text.any() else None)
    return Column.from_labels(name, cells, len(array))


def _cast_to_strings(array: Any) -> Any:
    strings = pc.fill_null(array.cast(pa.string()), arrow.build_strings([""])[0])
    return arrow.combine_chunks(pc.utf8_trim_whitespace(strings))


def _build_table(
    name: str, columns: list[Column], format_name: str, notes: list[str], options: ReadOptions
) -> Table:
    row_count = len(columns[0].values) if columns else 0
    check_shape(row_count, len(columns))
    if not row_count or sum(column.numeric for column in columns) < options.min_numeric_columns:
        raise NoTableError(f"The {format_name} file has no rows with two columns of numbers.")
    return Table(
        name,
        tuple(columns),
        np.arange(1, row_count + 1, dtype=np.int32),
        f"{format_row_count(row_count)}, {format_name} (listed by row number)",
        tuple(notes),
    )


def _create_damage_error(format_name: str) -> DamagedFileError:
    return DamagedFileError(
        f"The {format_name} file is damaged or truncated. Save it again, or export it as CSV."
    )
