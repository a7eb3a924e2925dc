"""Errors, correlations and weights as the user gives them: numbers, percentages or columns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from orthofit.core.sample import Sample
from orthofit.core.standard_errors import compute_standard_errors
from orthofit.data.options import quote_text
from orthofit.data.table import Table
from orthofit.errors import ColumnSelectionError, MissingColumnError, SettingsError
from orthofit.fitting.arrays import Matrix, Vector

from .settings import AXIS_ERROR_FIELDS, FlatSettings


@dataclass(frozen=True)
class ErrorEntry:
    """A `column` of the table, or else a `number`, which may be a percentage of the value."""

    column: str = ""
    number: float = 0.0
    is_percent: bool = False

    def __str__(self) -> str:
        if self.column:
            return quote_text(self.column)
        return f"{self.number:.15g}{'%' if self.is_percent else ''}"


@dataclass(frozen=True)
class ErrorInputs:
    """A source for each variable's SD and for each pair's correlation, and a column of weights."""

    sds: tuple[ErrorEntry, ...] = ()
    correlations: tuple[ErrorEntry, ...] = ()
    weights: str = ""
    has_scatter: bool = False

    @property
    def columns(self) -> list[str]:
        """The columns in which a row needs a value."""
        names = [source.column for source in (*self.sds, *self.correlations)]
        return list(filter(None, [*names, self.weights]))


@dataclass(frozen=True, eq=False)
class RowErrors:
    """The values of `inputs` for the n points of a sample, in its units."""

    inputs: ErrorInputs = ErrorInputs()
    sds: Matrix | None = None  # (p,) if all rows share them, else (n, p)
    correlations: Matrix | None = None  # (n, pairs)
    weights: Vector | None = None  # (n,)
    notes: tuple[str, ...] = ()

    @cached_property
    def pairs(self) -> list[tuple[int, int]]:
        """The variables of each column of `correlations`."""
        return list(combinations(range(len(self.inputs.sds)), 2))

    def compute_covariances(self, rows: Any) -> Matrix:
        """Return the (m, p, p) covariances of the m points with the indices `rows`."""
        assert self.sds is not None
        sds = self.sds[rows] if self.sds.ndim == 2 else np.tile(self.sds, (len(rows), 1))
        matrices = np.tile(np.eye(sds.shape[1]), (len(sds), 1, 1))
        if self.correlations is not None:
            first, second = np.transpose(self.pairs)
            matrices[:, first, second] = matrices[:, second, first] = self.correlations[rows]
        return matrices * sds[:, :, None] * sds[:, None, :]

    def build_fit_options(self, rows: Any) -> dict[str, Any]:
        """Return the keywords of `fit_flat` for the points that `rows` selects."""
        errors = self.sds
        if self.correlations is not None:
            errors = self.compute_covariances(rows)
        elif errors is not None and errors.ndim == 2:
            errors = errors[rows]
        weights = None if self.weights is None else self.weights[rows]
        return {"errors": errors, "weights": weights, "scatter": self.inputs.has_scatter}


def parse_error_inputs(table: Table, settings: FlatSettings, column_count: int) -> ErrorInputs:
    """Return the sources that `settings` name. The page's boxes count once all are filled.

    Raises
    ------
    MissingColumnError, SettingsError
    """
    entries = [("errors", text) for text in settings.errors]
    if entries and len(entries) != column_count:
        requirement = f"{column_count} error SDs, one for each column"
        raise SettingsError.from_value("errors", " ".join(settings.errors), requirement)
    if not entries and column_count <= len(AXIS_ERROR_FIELDS):
        boxes = list(zip(AXIS_ERROR_FIELDS, settings.axis_errors, strict=True))[:column_count]
        entries = boxes if all(text for _, text in boxes) else []
    sds = tuple(_parse_source(table, *entry) for entry in entries)
    for (parameter, text), source in zip(entries, sds, strict=True):
        if source.number < 0:
            raise SettingsError.from_value(parameter, text, "an SD of at least 0")

    texts, pair_count = settings.error_correlations, math.comb(column_count, 2)
    correlations = tuple(_parse_source(table, "error_correlations", text) for text in texts)
    is_valid = all(abs(each.number) < 1 and not each.is_percent for each in correlations)
    if texts and not (sds and len(texts) == pair_count and is_valid):
        requirement = f"given with errors, as {pair_count} columns or numbers between −1 and 1"
        error = SettingsError.from_value("error_correlations", " ".join(texts), requirement)
        error.suggestion = {"error_correlations": ()}
        raise error
    weights = table.get_column(settings.weights).name if settings.weights else ""
    return ErrorInputs(sds, correlations, weights, settings.scatter)


def resolve_row_errors(sample: Sample, inputs: ErrorInputs) -> RowErrors:
    """Return the values of `inputs` for a sample that requires all of `inputs.columns`.

    Raises
    ------
    ColumnSelectionError
        If a column holds text, or a negative SD.
    """
    n, sds, notes = len(sample.rows), [], []
    for index, source in enumerate(inputs.sds):
        factor = sample.system.factors[index]
        if source.column:
            values, _, note = compute_standard_errors(sample, index, source.column)
            notes.append(note)
        elif source.is_percent:
            values = (
                np.abs(_read_column(sample, sample.names[index])) * factor * source.number / 100
            )
        else:
            values = np.array(source.number * factor)
        sds.append(values)
    correlations = [
        _read_column(sample, source.column) if source.column else np.full(n, source.number)
        for source in inputs.correlations
    ]
    if correlations:
        sds = [np.broadcast_to(values, n) for values in sds]
    return RowErrors(
        inputs,
        np.array(np.broadcast_arrays(*sds)).T if sds else None,
        np.transpose(correlations) if correlations else None,
        _read_column(sample, inputs.weights) if inputs.weights else None,
        tuple(dict.fromkeys(filter(None, notes))),
    )


def build_error_change(table: Table, names: Sequence[str]) -> dict[str, Any]:
    """Return settings that use the schema's uncertainty columns. Other variables are exact."""
    columns = [table.schema.get_uncertainty(name) for name in names]
    if not any(columns):
        return {}
    references = [_format_reference(table, column) if column else "0" for column in columns]
    if len(names) > len(AXIS_ERROR_FIELDS):
        return {"errors": references}
    change: dict[str, Any] = dict(zip(AXIS_ERROR_FIELDS, references, strict=False))
    if len(names) == 2 and table.schema.error_correlation:
        change["error_correlations"] = [_format_reference(table, table.schema.error_correlation)]
    return change


def _format_reference(table: Table, name: str) -> str:
    """Return the name of a column, or its position where the name would be read as a number."""
    if _parse_number(name.removesuffix("%")) is None:
        return name
    return f"#{table.columns.index(table.get_column(name)) + 1}"


def _parse_number(text: str) -> float | None:
    try:
        number = float(text.replace("−", "-"))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _parse_source(table: Table, parameter: str, text: str) -> ErrorEntry:
    if (number := _parse_number(text.removesuffix("%"))) is not None:
        return ErrorEntry(number=number, is_percent=text.endswith("%"))
    names = [column.name for column in table.columns]
    if text not in names and text[:1] == "#" and text[1:].isdecimal() and len(text) < 10:
        text = names[int(text[1:]) - 1] if 1 <= int(text[1:]) <= len(names) else text
    try:
        return ErrorEntry(table.get_column(text).name)
    except MissingColumnError:
        message = f"{quote_text(text)} is neither a number nor a column, such as #4 for the fourth."
        raise MissingColumnError(message, parameter=parameter, columns=(text,)) from None


def _read_column(sample: Sample, name: str) -> Vector:
    column = sample.table.get_column(name)
    if not column.numeric:
        message = f"{quote_text(name)} holds text, so it cannot be a weight or a correlation."
        raise ColumnSelectionError(message, columns=(name,))
    return column.values[sample.rows]
