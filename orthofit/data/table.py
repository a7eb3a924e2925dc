"""A table of named columns, and the points that a choice of columns gives."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from orthofit.errors import ColumnSelectionError, MissingColumnError, TableError

from .column import Column, Floats, Indices, Mask
from .options import ReadOptions, quote_text
from .schema.inference import infer_schema
from .schema.no_data import find_origin_rows
from .schema.overrides import SchemaOverrides, parse_overrides
from .schema.table_schema import ColumnDefaults, Schema

__all__ = [
    "Column",
    "ColumnDefaults",
    "DroppedLine",
    "ReadOptions",
    "Selection",
    "Table",
    "format_names",
]

MAX_CACHED_OVERRIDES = 8
ORIGIN_REASON = "the point is 0, 0, 0, which means no data"


@dataclass(frozen=True, order=True)
class DroppedLine:
    """A line of the file that gives no point, and why.

    A rejected row also has its `cells`, as text in the order of the columns, for exports.
    """

    line: int
    reason: str
    cells: Sequence[str] = field(default=(), compare=False)


@dataclass(frozen=True, eq=False)
class Selection:
    """The rows that are usable in all of some numeric columns."""

    names: tuple[str, ...]
    points: Floats  # (n, p), in any memory order, and possibly a read-only view of the columns
    rows: Indices  # (n,) rows of the table


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length, with an account of how they were read."""

    name: str
    columns: tuple[Column, ...]
    line_numbers: Indices  # (rows,) line in the file of each row
    description: str = ""
    notes: tuple[str, ...] = ()
    options: ReadOptions = field(default_factory=ReadOptions)
    sheets: tuple[str, ...] = ()
    rejected_rows: tuple[DroppedLine, ...] = ()  # rows that are never points, such as a totals row
    skipped_lines: tuple[DroppedLine, ...] = ()  # lines that are not rows, such as a title
    defaults: ColumnDefaults = field(default_factory=ColumnDefaults)
    overrides: SchemaOverrides | None = None

    @classmethod
    def from_columns(
        cls, name: str, columns: Mapping[str, Floats | list[str]], description: str = ""
    ) -> "Table":
        """Wrap arrays of numbers and lists of labels without copying them. Lines count from 1."""
        wrapped = tuple(
            Column.from_labels(key, cells, len(cells))
            if isinstance(cells, list)
            else Column(key, True, np.asarray(cells, dtype=np.float64))
            for key, cells in columns.items()
        )
        lengths = {len(column.values) for column in wrapped}
        if len(lengths) != 1:
            raise TableError("A table needs at least one column, and all of the same length.")
        return cls(name, wrapped, np.arange(1, lengths.pop() + 1, dtype=np.int32), description)

    @property
    def row_count(self) -> int:
        """The number of rows, usable or not, without `rejected_rows`."""
        return len(self.line_numbers)

    @cached_property
    def schema(self) -> Schema:
        """What each column is, and the default columns of each analysis."""
        return infer_schema(self.columns, self.overrides or SchemaOverrides(), self.defaults)

    def with_overrides(self, entries: Mapping[str, Sequence[str]]) -> "Table":
        """Return the table with the user's corrections to its schema.

        Equal `entries` give the same object, so that results cached for it are found. A table
        that already has overrides is returned as it is.

        Parameters
        ----------
        entries : mapping of str to sequence of str
            `COLUMN=VALUE` texts for each field of `SchemaOverrides`.

        Raises
        ------
        SettingsError
            If an entry is malformed or does not suit its column.
        """
        if self.overrides or not any(entries.values()):
            return self
        key = tuple((name, tuple(texts)) for name, texts in entries.items())
        if (table := self._overridden.get(key)) is None:
            overrides = parse_overrides(entries, lambda name: self.get_column(name).name)
            columns = tuple(
                column
                if (codes := overrides.get_no_data(column)) is None
                else replace(column, declared_no_data=codes)
                for column in self.columns
            )
            table = replace(self, columns=columns, overrides=overrides)
            _ = table.schema  # raises for a role that does not suit its column
            if len(self._overridden) >= MAX_CACHED_OVERRIDES:
                self._overridden.clear()
            self._overridden[key] = table
        return table

    def with_no_data_of(self, other: "Table") -> "Table":
        """Return the table with the no-data codes that its columns have in `other`.

        A file to predict for may be too short for its own codes to be detected.
        """
        columns = []
        for column in self.columns:
            source = other._by_name.get(column.name)
            if source is not None and source.declared_no_data is not None:
                column = replace(column, declared_no_data=source.declared_no_data)
            elif source is not None and source.no_data.codes:
                codes = tuple(sorted({*source.no_data.codes, *column.no_data.codes}))
                column = replace(column, declared_no_data=codes)
            columns.append(column)
        return replace(self, columns=tuple(columns))

    def get_column(self, reference: str) -> Column:
        """Return the column with this name, else the one at this 1-based position."""
        if reference in self._by_name:
            return self._by_name[reference]
        is_position = reference.isascii() and reference.isdecimal() and len(reference) < 10
        if is_position and 1 <= int(reference) <= len(self.columns):
            return self.columns[int(reference) - 1]
        raise MissingColumnError(
            f"There is no column {quote_text(reference)}. Use a position from 1 to "
            f"{len(self.columns)} or a name: {format_names(list(self._by_name), 8)}.",
            columns=(reference,),
        )

    def list_labels(self) -> list[str]:
        """Return the columns that hold text."""
        return [c.name for c in self.columns if not c.numeric and c.cells is not None]

    def get_default_columns(self) -> list[str]:
        """Return the columns of a fit in space: three, or two if there are only two."""
        return list(self.schema.default_axes)

    def select(self, references: Sequence[str], required: Sequence[str] = ()) -> Selection:
        """Return the points in numeric columns, in the file's own units.

        Parameters
        ----------
        references : sequence of str
            Names or positions of the columns of the points.
        required : sequence of str
            Further columns, numeric or not, in which a row must have a usable value.

        Raises
        ------
        MissingColumnError, ColumnSelectionError
        """
        columns = list(map(self.get_column, references))
        names: dict[str, None] = {}
        for column in columns:
            if not column.numeric:
                numeric = format_names([other.name for other in self.columns if other.numeric], 8)
                remedy = f"Choose from: {numeric}." if numeric else "No column holds numbers."
                message = f"{quote_text(column.name)} holds text, not numbers. {remedy}"
                raise ColumnSelectionError(message, columns=(column.name,))
            if column.name in names:
                message = f"{quote_text(column.name)} is chosen twice. Choose each column once."
                raise ColumnSelectionError(message, columns=(column.name,))
            names[column.name] = None
        arrays = [column.values for column in columns]
        if not self._list_unusable([*names, *required]):
            rows: Indices = np.arange(self.row_count, dtype=np.int32)
            return Selection(tuple(names), _stack_columns(arrays, self.row_count), rows)
        is_complete = self.find_complete_rows([*names, *required])
        rows = np.flatnonzero(is_complete)
        points = np.empty((len(arrays), len(rows)))
        for values, output in zip(arrays, points, strict=True):
            output[:] = values[is_complete]
        return Selection(tuple(names), points.T, rows)

    def find_complete_rows(self, references: Sequence[str]) -> Mask:
        """Return which rows have a usable value in all of these columns, numeric or not."""
        is_complete = np.ones(self.row_count, dtype=bool)
        for rows in self._list_unusable(references):
            is_complete[rows] = False
        return is_complete

    def get_origin_rows(self, references: Sequence[str]) -> Indices:
        """Return the rows of 0, 0, 0 that mean no data, if `references` include such a column."""
        names = {self.get_column(reference).name for reference in references}
        is_affected = not names.isdisjoint(self.schema.origin_columns)
        return self._origin_rows if is_affected else np.zeros(0, int)

    def list_dropped(
        self, references: Sequence[str], limit: int | None = None
    ) -> list[DroppedLine]:
        """List, in line order, the rejected rows and those unusable in any of these columns."""
        first = np.flatnonzero(~self.find_complete_rows(references))[:limit]
        end = first[-1] + 1 if len(first) else 0
        rows = self.get_origin_rows(references)
        reasons = dict.fromkeys(self.line_numbers[rows[rows < end]].tolist(), ORIGIN_REASON)
        # In reverse, so that the first unusable column gives the reason.
        for column in map(self.get_column, reversed(references)):
            if len(rows := column.unusable[: np.searchsorted(column.unusable, end)]):
                lines = self.line_numbers[rows].tolist()
                reasons.update(zip(lines, column.explain_unusable(rows), strict=True))
        unusable = [DroppedLine(line, reason) for line, reason in reasons.items()]
        return sorted([*unusable, *self.rejected_rows[:limit]], key=lambda row: row.line)[:limit]

    def count_dropped(self, references: Sequence[str]) -> int:
        """Count the rows that `list_dropped` lists."""
        complete_count = int(np.count_nonzero(self.find_complete_rows(references)))
        return self.row_count - complete_count + len(self.rejected_rows)

    def _list_unusable(self, references: Sequence[str]) -> list[Indices]:
        unusable = [self.get_column(reference).unusable for reference in references]
        return [rows for rows in (*unusable, self.get_origin_rows(references)) if len(rows)]

    @cached_property
    def _origin_rows(self) -> Indices:
        columns = list(map(self.get_column, self.schema.origin_columns))
        for column in columns[:3]:
            if column.declared_no_data == () or not column.bounds[0] <= 0 <= column.bounds[1]:
                return np.zeros(0, int)
        is_position = set(self.schema.origin_columns) <= set(self.schema.coordinates)
        return find_origin_rows([column.values for column in columns], is_position)

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def _overridden(self) -> dict[Hashable, "Table"]:
        return {}


def format_names(names: Sequence[str], limit: int = 5) -> str:
    """Return the first `limit` names in quotes, and the number of the others."""
    listing = ", ".join(quote_text(name, 40) for name in names[:limit])
    return listing + (f" and {len(names) - limit:,} more" if len(names) > limit else "")


def _stack_columns(arrays: Sequence[Floats], row_count: int) -> Floats:
    """Return (n, p) points: a view if `arrays` are evenly spaced in one buffer, else a copy."""
    if len(arrays) > 1 and row_count > 10_000 and arrays[0].base is not None:
        first = arrays[0]
        steps = set(np.diff([values.ctypes.data for values in arrays]).tolist())
        is_shared = all(
            each.base is first.base and each.strides == first.strides for each in arrays
        )
        if is_shared and len(steps) == 1 and (step := steps.pop()) > 0:
            shape, strides = (row_count, len(arrays)), (first.strides[0], step)
            return np.lib.stride_tricks.as_strided(first, shape, strides, writeable=False)
    return np.array(arrays).reshape(len(arrays), row_count).T
