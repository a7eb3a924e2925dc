"""Exported tables, and the columns of results that analyses add to the rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from orthofit.data.table import Column, Table
from orthofit.fitting.arrays import Matrix, Vector

from .sample import Rows, Sample

USED, EXCLUDED, OUTLIER, DROPPED = "used", "left out", "outlier", "dropped"


@dataclass(frozen=True)
class Sheet:
    """A table to export. Its columns are built on first use, so listing titles costs nothing."""

    title: str
    source: Sequence[Column] | Callable[[], Sequence[Column]]

    @cached_property
    def columns(self) -> Sequence[Column]:
        return self.source() if callable(self.source) else self.source

    @property
    def row_count(self) -> int:
        return len(self.columns[0].values)


@dataclass(frozen=True, eq=False)
class Labels:
    """Text held as an index into `levels` for each row."""

    codes: Rows
    levels: Sequence[str]


SheetColumns = Mapping[str, ArrayLike | list[str]]
RowColumns = dict[str, ArrayLike | Labels]


def create_sheet(title: str, columns: SheetColumns | Callable[[], SheetColumns]) -> Sheet:
    """Return a sheet of arrays of numbers and lists of text, or of a function that returns them."""

    def build_columns() -> Sequence[Column]:
        values: Any = columns() if callable(columns) else columns
        return Table.from_columns(title, values).columns

    return Sheet(title, build_columns)


def get_export_index(table: Table, results: RowColumns, name: str) -> int:
    """Return where, from 0, `annotate_table` puts one of the results."""
    order = ["line", "row", "status", "reason", *(key for key in results if key != "status")]
    return len(table.columns) + order.index(name)


def build_status_labels(sample: Sample, outliers: Rows | None = None) -> Labels:
    codes = sample.excluded_mask.astype(int)
    if outliers is not None:
        codes[outliers] = 2
    return Labels(codes, (USED, EXCLUDED, OUTLIER))


def build_fitted_columns(prefix: str, names: Sequence[str], fitted_points: Matrix) -> RowColumns:
    return {prefix + name: values for name, values in zip(names, fitted_points.T, strict=True)}


def build_distance_columns(prefix: str, distances: Vector, signed: bool) -> RowColumns:
    codes = np.nan_to_num(np.sign(distances) + 1, nan=3).astype(int)
    side: RowColumns = {f"{prefix}side": Labels(codes, ("below", "on", "above", ""))}
    found: RowColumns = {f"{prefix}distance": distances}
    return found | side if signed else found


def pad_excluded_rows(sample: Sample, values: np.ndarray) -> Matrix:
    """Return values of the used points as values of all points, with NaN for those left out."""
    padded = np.full((len(sample.points), *values.shape[1:]), np.nan)
    padded[~sample.excluded_mask] = values
    return padded
