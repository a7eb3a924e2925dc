"""A DataFrame as a Table, and a Table as a DataFrame."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from orthofit.components.formatting import format_count
from orthofit.data.metadata import ColumnMetadata
from orthofit.data.table import Column, Table
from orthofit.fitting.errors import ShapeError

from .provenance import record_provenance, restore_provenance

BLANK_LABEL_NAME = "(unnamed)"  # in a setting, an empty name means that no column is chosen
_MAX_EXACT_INTEGER = 2**53
_PROBE_SIZE = 200
_NUMERIC_OBJECTS = ("floating", "integer", "mixed-integer-float", "decimal")


def as_frame(data: Any, parameter: str = "frame") -> pd.DataFrame:
    """Return `data` as a DataFrame that later changes to `data` cannot reach.

    Raises
    ------
    ShapeError
        If `data` is not a table with at least one row and one column.
    """
    if isinstance(data, pd.DataFrame):
        frame = data.copy(deep=False)  # pandas copies the values only if the caller writes to them
    else:
        try:
            frame = data.to_pandas() if hasattr(data, "to_pandas") else pd.DataFrame(data)
        except (TypeError, ValueError) as error:
            message = f"{parameter} must be a DataFrame or a 2-D array, not {type(data).__name__}."
            raise ShapeError(
                message, parameter=parameter, shape=getattr(data, "shape", ())
            ) from error
    if frame.empty:
        message = f"{parameter} must have rows and columns, but its shape is {frame.shape}."
        raise ShapeError(message, parameter=parameter, shape=frame.shape)
    return frame


def format_label(label: Hashable) -> str:
    """Return the table's name for a column label."""
    name = " ".join(filter(None, map(str, label))) if isinstance(label, tuple) else str(label)
    return name or BLANK_LABEL_NAME


def list_column_names(labels: Sequence[Hashable]) -> list[str]:
    """Return a distinct name for each label. Repeated ones are numbered from 2."""
    counts: Counter[str] = Counter()
    names = list(map(format_label, labels))
    taken = set(names)
    for index, name in enumerate(names):
        counts[name] += 1
        while counts[name] > 1 and names[index] in taken:
            names[index] = f"{name}_{counts[name]}"
            counts[name] += names[index] in taken
        taken.add(names[index])
    return names


def to_table(data: Any) -> Table:
    """Return a DataFrame or an array as a Table. Float columns are not copied."""
    frame = as_frame(data)
    names = list_column_names(list(frame.columns))
    is_unnamed = frame.columns.equals(pd.RangeIndex(len(names)))
    source = frame.copy(deep=False)
    source.attrs = {}  # or pandas would copy them for each column
    if all(dtype == np.float64 for dtype in frame.dtypes) and len(names) > 20:
        values = source.to_numpy().T  # a Series for each wavelength would cost more than the fit
        columns = [Column(name, True, each) for name, each in zip(names, values, strict=True)]
    else:
        columns = [
            to_column(n, series) for n, (_, series) in zip(names, source.items(), strict=True)
        ]
    if is_unnamed:
        columns = [
            replace(c, metadata=replace(c.metadata, is_name_generated=True)) for c in columns
        ]
    line_numbers = np.arange(1, len(frame) + 1, dtype=np.int32)
    table = Table("DataFrame", tuple(columns), line_numbers, format_count(len(frame), "row"))
    return restore_provenance(table, frame)


def to_column(name: str, series: pd.Series) -> Column:
    """Return a Series of any dtype as a column of numbers or of labels."""
    kind = series.dtype.kind
    if (
        kind in "iu"
        and max(abs(float(x)) for x in series.iloc[[0, -1]].fillna(0)) > _MAX_EXACT_INTEGER
    ):
        return Column(name, True, _to_floats(series), _to_strings(series), identifier=True)
    if kind in "iuf":
        return Column(name, True, _to_floats(series))
    is_categorical = isinstance(series.dtype, pd.CategoricalDtype)
    if kind in "OU" and not is_categorical and _is_mostly_numeric(series):
        values = _to_floats(pd.to_numeric(series.astype(object), errors="coerce"))
        is_text = np.isnan(values) & series.notna().to_numpy()
        return Column(
            name, True, values, _to_strings(series.where(is_text)) if is_text.any() else None
        )
    role = "time" if kind in "mM" else "group" if is_categorical or kind == "b" else ""
    column = Column.from_labels(name, _to_strings(series), len(series))
    return replace(column, metadata=ColumnMetadata(role=role))


def to_frame(table: Table) -> pd.DataFrame:
    """Return `table` as a DataFrame whose `attrs` hold what the reader learnt."""
    values = {column.name: _to_series_values(table, column) for column in table.columns}
    frame = pd.DataFrame(values)
    record_provenance(table, frame)
    return frame


def _to_series_values(table: Table, column: Column) -> Any:
    role = table.schema[column.name].role
    if not column.numeric or (column.cells is not None and role == "identifier"):
        codes, levels = column.get_categories()
        return pd.array(levels, dtype="str").take(codes, allow_fill=True)
    values = column.values.copy()
    values[column.unusable] = np.nan
    if role in ("identifier", "group", "time") and not len(column.unusable):
        is_exact = max(map(abs, column.bounds)) <= _MAX_EXACT_INTEGER
        if is_exact and (values == np.rint(values)).all():
            return values.astype(np.int64)
    return values


def _to_floats(series: pd.Series) -> np.ndarray:
    if isinstance(series.dtype, np.dtype):
        return series.to_numpy(dtype=np.float64)
    return series.to_numpy(dtype=np.float64, na_value=np.nan)


def _to_strings(series: pd.Series) -> Any:
    """Return the cells as an Arrow array of strings, with "" where they are missing."""
    if not isinstance(series.dtype, pd.StringDtype):
        codes, levels = (
            series.map(str, na_action="ignore").factorize()
            if series.dtype == object
            else series.factorize()
        )
        labels = pa.array([*levels.astype(str), ""], pa.string())
        return labels.take(np.where(codes < 0, len(levels), codes))
    return pc.fill_null(pa.array(series, from_pandas=True).cast(pa.string()), "")


def _is_mostly_numeric(series: pd.Series) -> bool:
    """Whether objects or strings are numbers, apart from a few cells such as "<0.8"."""
    probe = series.iloc[:: max(len(series) // _PROBE_SIZE, 1)].dropna().astype(object)
    if probe.empty or pd.api.types.infer_dtype(probe) in _NUMERIC_OBJECTS:
        return not probe.empty
    texts = probe.map(str)
    if texts.str.match(r"0\d").any():  # codes such as 007
        return False
    return bool(pd.to_numeric(texts.str.lstrip("<>"), errors="coerce").notna().mean() > 0.5)
