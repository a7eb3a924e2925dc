"""The rows and columns of a table that one analysis works on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orthofit.data.options import quote_text
from orthofit.data.schema.frame import CoordinateSystem, build_coordinate_system
from orthofit.data.schema.summary import (
    describe_censoring,
    describe_no_data,
    describe_sparse_columns,
    summarize_schema,
    to_schema_record,
)
from orthofit.data.table import Table, format_names
from orthofit.errors import ColumnSelectionError
from orthofit.fitting.arrays import Mask, Matrix

__all__ = [
    "Rows",
    "Sample",
    "abbreviate_columns",
    "build_excluded_mask",
    "expand_columns",
    "format_names",
    "select_sample",
]

Rows = NDArray[np.integer]

MAX_UNABBREVIATED_COLUMNS = 12


@dataclass(frozen=True, eq=False)
class Sample:
    """Every row that has all the values needed, including those that the user excluded.

    Attributes
    ----------
    names : tuple of str
        The p columns of `points`, as the table names them.
    points : ndarray of shape (n, p)
        The values to fit: in one unit, and with degrees as local metres. Do not write to it.
    rows : ndarray of shape (n,)
        Each point's row in the table, from 0, ascending.
    excluded_mask : ndarray of shape (n,)
        The points that the user excluded.
    required_columns, auxiliary_columns : tuple of str
        The columns in which a row must have a value, and others that the analysis uses.
    conversion : CoordinateSystem, optional
        How `points` were derived from the file's values. None means that they are those values.
    unselected_count, selection_notes : int, tuple of str
        The number of usable rows that `with_subset` removed, and why.
    """

    table: Table
    names: tuple[str, ...]
    points: Matrix
    rows: Rows
    excluded_mask: Mask
    required_columns: tuple[str, ...]
    auxiliary_columns: tuple[str, ...] = ()
    conversion: CoordinateSystem | None = None
    unselected_count: int = 0
    selection_notes: tuple[str, ...] = ()

    @cached_property
    def system(self) -> CoordinateSystem:
        """The axes and units of `points`."""
        return self.conversion or build_coordinate_system(self.table.schema, self.names)

    @cached_property
    def frame(self) -> Matrix | None:
        """The (3, 3) matrix that turns a vector into east, north and up.

        It is None unless the columns are coordinates, and then dips and bearings are undefined.
        """
        return self.conversion.frame if self.conversion else None

    @property
    def unit(self) -> str:
        """The unit of length of `points`, or "" if it is unknown."""
        return self.system.unit

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """`names` for axes and equations: a converted column is labelled with its new unit."""
        return tuple(map(self.system.get_label, range(len(self.names))))

    @cached_property
    def converted_names(self) -> dict[str, str]:
        """For each converted column, the column of the row export that holds the fitted values."""
        indices = self.system.converted_indices
        return {self.names[i]: f"converted_{self.labels[i]}" for i in indices}

    @cached_property
    def used_points(self) -> Matrix:
        """The points that were not excluded."""
        return self.points[~self.excluded_mask] if self.excluded_mask.any() else self.points

    @cached_property
    def dropped_count(self) -> int:
        """The number of rows of the file that cannot be used."""
        return self.total_row_count - len(self.rows) - self.unselected_count

    @property
    def total_row_count(self) -> int:
        """The number of rows of the file, usable or not."""
        return self.table.row_count + len(self.table.rejected_rows)

    def with_subset(self, keep_mask: Mask, reason: str) -> "Sample":
        """Return only the points in the (n,) `keep_mask`. `reason` is a sentence for the notes."""
        rows = self.rows[keep_mask]
        return replace(
            self,
            points=self.points[keep_mask],
            rows=rows,
            excluded_mask=self.excluded_mask[keep_mask],
            unselected_count=self.unselected_count + len(self.rows) - len(rows),
            selection_notes=(*self.selection_notes, reason),
        )

    def restore_points(self, points: Matrix) -> Matrix:
        """Return (m, p) or (p,) positions in the file's own units, or its degrees."""
        return self.system.restore_points(points)

    def with_auxiliary(self, *references: str) -> "Sample":
        """Return the sample with further columns recorded as used. Empty names are ignored."""
        names = [self.table.get_column(reference).name for reference in references if reference]
        return replace(self, auxiliary_columns=(*self.auxiliary_columns, *names)) if names else self

    def describe_columns(self) -> str:
        """Return the one line that says which columns are used as what, and which are not."""
        return summarize_schema(self.table.schema, self.system, self._used_columns)

    def to_record(self) -> dict[str, Any]:
        """Return the keys that every `--json` result has."""
        schema = to_schema_record(self.table.schema, self.system, self._used_columns)
        return {
            "columns": self.names,
            "rows_used": len(self.rows) - int(np.count_nonzero(self.excluded_mask)),
            "rows_dropped": self.dropped_count,
            "read": self.table.description,
            "lines_skipped": len(self.table.skipped_lines),
            "schema": {"summary": self.describe_columns()} | schema,
            "notes": self.list_notes(),
        }

    def list_notes(self) -> list[str]:
        """Return the notes on the file, on its columns and on its dropped rows."""
        notes = [*self.table.notes, *self.list_schema_notes(), *self.selection_notes]
        if self.dropped_count and (dropped := self.table.list_dropped(self.required_columns, 1)):
            count = "1 row was" if self.dropped_count == 1 else f"{self.dropped_count:,} rows were"
            notes.append(
                f"{count} dropped, starting at line {dropped[0].line}: {dropped[0].reason}"
            )
        return notes

    def list_schema_notes(self) -> list[str]:
        """Return a sentence for each value that was converted, assumed or taken as missing."""
        table = self.table
        notes = self.conversion.list_notes() if self.conversion else []
        if self.dropped_count:
            notes += describe_no_data(list(map(table.get_column, self.required_columns)))
            if count := len(table.get_origin_rows(self.required_columns)):
                notes.append(
                    f"{count:,} rows of zeros (0, 0, 0) lie away from the "
                    "other points, and were taken as missing."
                )
        censored = [each.name for each in table.schema.columns if "censored" in each.traits]
        for name in censored[:3]:
            suffix = "" if name in self._used_columns else ", and is not used"
            notes.append(f"{describe_censoring(table.get_column(name))}{suffix}.")
        sparse = [
            table.get_column(each.name)
            for each in table.schema.columns
            if "sparse" in each.traits
            and each.role == "measurement"
            and each.name not in self._used_columns
        ]
        return notes + describe_sparse_columns(sparse)

    @cached_property
    def _used_columns(self) -> frozenset[str]:
        return frozenset((*self.names, *self.required_columns, *self.auxiliary_columns))


def select_sample(
    table: Table,
    columns: Sequence[str],
    exclude: Sequence[int] = (),
    required: Sequence[str] = (),
    convert: bool = True,
) -> Sample:
    """Return the rows that have a usable value in all of `columns` and `required`.

    Parameters
    ----------
    table : Table
    columns : sequence of str
        The numeric columns of the points.
    exclude : sequence of int
        Rows to mark as excluded, counted from 1.
    required : sequence of str
        Further columns, numeric or not, such as errors and weights.
    convert : bool
        Whether to bring two or three coordinates to one unit, and degrees to local metres. If
        not, the sample has no `frame`.

    Raises
    ------
    MissingColumnError, ColumnSelectionError
    """
    selection = table.select(columns, required)
    names, points, rows = selection.names, selection.points, selection.rows
    required_columns = tuple(dict.fromkeys([*names, *(table.get_column(r).name for r in required)]))
    if not len(rows):
        reasons = [
            f" Line {row.line}: {row.reason}." for row in table.list_dropped(required_columns, 1)
        ]
        raise ColumnSelectionError(
            f"No row has a number in all of {format_names(required_columns)}.{''.join(reasons)} "
            "Choose other columns.",
            columns=required_columns,
        )
    system = build_coordinate_system(table.schema, names, points) if convert else None
    points = system.transform_points(points) if system else points
    excluded_mask = build_excluded_mask(rows, exclude)
    return Sample(table, names, points, rows, excluded_mask, required_columns, conversion=system)


def build_excluded_mask(rows: Rows, exclude: Sequence[int]) -> Mask:
    """Return which of the 0-based `rows` are among the 1-based rows in `exclude`."""
    return np.isin(rows, np.array(exclude) - 1) if exclude else np.zeros(len(rows), bool)


def expand_columns(table: Table, references: Sequence[str]) -> list[str]:
    """Return column names for `references`: each a name, a position, or a run such as `2-402`."""
    names = [column.name for column in table.columns]
    name_set, expanded = set(names), []
    for reference in references:
        run = None if reference in name_set else re.fullmatch(r"(\d{1,6})-(\d{1,6})", reference)
        if run and 1 <= int(run[1]) <= int(run[2]) <= len(names):
            expanded += names[int(run[1]) - 1 : int(run[2])]
        else:
            expanded.append(table.get_column(reference).name)
        if len(expanded) > max(len(names), 3):
            message = f"{quote_text(reference)} repeats a column. Choose each only once."
            raise ColumnSelectionError(message, columns=(reference,))
    return expanded


def abbreviate_columns(table: Table, names: Sequence[str]) -> tuple[str, ...]:
    """Invert `expand_columns` for a long list, so that the address of a spectrum stays short."""
    if len(names) <= MAX_UNABBREVIATED_COLUMNS:
        return tuple(names)
    position_by_name = {column.name: i for i, column in enumerate(table.columns, 1)}
    positions = np.array(sorted(position_by_name[name] for name in expand_columns(table, names)))
    references: list[str] = []
    for run in np.split(positions, np.flatnonzero(np.diff(positions) != 1) + 1):
        abbreviation = f"{run[0]}-{run[-1]}"
        is_listed = len(run) < 3 or abbreviation in position_by_name
        references += [table.columns[i - 1].name for i in run] if is_listed else [abbreviation]
    return tuple(references)
