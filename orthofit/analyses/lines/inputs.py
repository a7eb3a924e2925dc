"""The points, errors and censoring limits of a pair of columns, on the scale that is fitted."""

import math
import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from orthofit.components.formatting import format_count, format_number
from orthofit.core.sample import Rows, Sample, select_sample
from orthofit.core.standard_errors import compute_standard_errors
from orthofit.data.options import quote_text
from orthofit.data.table import Column, Table
from orthofit.errors import ColumnSelectionError
from orthofit.fitting.arrays import Matrix, Vector
from orthofit.fitting.lines import CensoringLimits, estimate_duplicate_sd

from .columns import PairColumns
from .duplicates import match_duplicate_rows

# Cells that are below a limit without stating it.
NON_DETECT_PATTERN = re.compile(
    r"(?i)[<≤]\s*[a-z.]+|n\.?d\.?|b\.?d\.?l?\.?|b?l?lo[dq]|bql|blq|not detected|undetectable"
)
MAX_SCANNED_CELLS = 10_000

ErrorValue = float | Vector | None


class PositiveColumn(Column):
    """A column on a log axis, whose values of 0 or less are unusable."""

    @cached_property
    def unusable(self) -> Rows:
        """The ascending rows that have no usable number, or one that is not positive."""
        return np.union1d(self._base.unusable, np.flatnonzero(self.values <= 0))

    def explain_unusable(self, rows: Rows) -> list[str]:
        """Return the reason for each of `rows`, which must be among `unusable`."""
        reasons = self._base.explain_unusable(rows)
        for index in np.flatnonzero(~np.isin(rows, self._base.unusable)):
            value = self.values[rows[index]]
            reasons[index] = f"{quote_text(self.name)} is {value:.15g}, which has no logarithm"
        return reasons

    @cached_property
    def _base(self) -> Column:
        return Column(*(getattr(self, name) for name in self.__dataclass_fields__))


@dataclass(frozen=True, eq=False)
class LineInputs:
    """What is fitted. `sample.points` are the logarithms, on a log axis."""

    columns: PairColumns
    sample: Sample
    values: Matrix  # (n, 2) in the file's units; the mean of duplicate readings
    readings: Matrix  # (n, 2) the same, but the first of duplicate readings
    errors: tuple[ErrorValue, ErrorValue, ErrorValue]  # each a number, or (n,) for all points
    censoring: CensoringLimits | None


def prepare_inputs(table: Table, columns: PairColumns, exclude: tuple[int, ...]) -> LineInputs:
    """Return the inputs of `compare_lines`. Each conversion is named in the sample's notes."""
    if columns.names[0] == columns.names[1]:
        message = f"{quote_text(columns.names[0])} is on both axes. Choose two different columns."
        raise ColumnSelectionError(message, columns=columns.names[:1])
    notes: list[str] = []
    table = _mask_nonpositive_values(table, columns, notes)
    sample = select_sample(table, columns.names, exclude, columns.required, convert=False)
    values = sample.points
    if columns.has_duplicates:
        sample, values = _average_duplicates(sample, columns, notes)
    errors: list[ErrorValue] = [None, None, None]
    if columns.has_errors:
        errors[:2] = (_compute_errors(sample, columns, i, values[:, i], notes) for i in (0, 1))
        source = columns.errors[2]
        errors[2] = (
            table.get_column(source.column).values[sample.rows] if source.column else source.value
        )
    points = transform_values(values, columns.log_axes)
    censoring = _find_censoring(table, columns, values, notes)
    readings, (sx, sy, correlation) = sample.points, errors
    sample = replace(sample, points=points, selection_notes=(*sample.selection_notes, *notes))
    return LineInputs(columns, sample, values, readings, (sx, sy, correlation), censoring)


def _average_duplicates(
    sample: Sample, columns: PairColumns, notes: list[str]
) -> tuple[Sample, Matrix]:
    """Return the sample of first readings, and the (n, 2) means of the two readings."""
    table = sample.table
    if identifier := columns.sample_column:
        first, second = match_duplicate_rows(table, identifier, sample.rows)
        means = (sample.points[first] + sample.points[second]) / 2
        excluded_mask = sample.excluded_mask[first] | sample.excluded_mask[second]
        reason = f"Each point is the mean of the two rows that share a {quote_text(identifier)}."
        if unpaired_count := len(sample.rows) - 2 * len(first):
            reason += f" {format_count(unpaired_count, 'row')} without such a pair went unused."
        subset = sample.with_subset(np.isin(np.arange(len(sample.rows)), first), reason)
        return replace(subset, excluded_mask=excluded_mask).with_auxiliary(identifier), means
    means = sample.points.copy()
    for axis, (name, duplicate) in enumerate(zip(columns.names, columns.duplicates, strict=True)):
        if duplicate:
            means[:, axis] = (means[:, axis] + table.get_column(duplicate).values[sample.rows]) / 2
            names = f"{quote_text(name)} and {quote_text(duplicate)}"
            notes.append(f"{'xy'[axis]} is the mean of the readings {names}.")
    return sample, means


def transform_values(values: Matrix, log_axes: tuple[bool, bool]) -> Matrix:
    """Return (n, 2) `values` on the fitted scale."""
    if not any(log_axes):
        return values
    return np.log10(values, out=values.copy(), where=log_axes)


def restore_values(points: Matrix, log_axes: tuple[bool, bool]) -> Matrix:
    """Return (n, 2) `points` of the fitted scale in the file's units."""
    with np.errstate(over="ignore"):
        return np.power(10.0, points, out=points.copy(), where=log_axes)


def _mask_nonpositive_values(table: Table, columns: PairColumns, notes: list[str]) -> Table:
    replacements = {}
    for name, duplicate, is_log in zip(
        columns.names, columns.duplicates, columns.log_axes, strict=True
    ):
        for column in map(table.get_column, filter(None, (name, duplicate)) if is_log else ()):
            if not column.numeric or column.bounds[0] > 0:
                continue
            positive = PositiveColumn(*(getattr(column, n) for n in column.__dataclass_fields__))
            if count := len(positive.unusable) - len(column.unusable):
                replacements[column.name] = positive
                notes.append(
                    f"{quote_text(column.name)} is not positive in {format_count(count, 'row')}, "
                    "which a log axis drops."
                )
    if not replacements:
        return table
    return replace(table, columns=tuple(replacements.get(c.name, c) for c in table.columns))


def _compute_errors(
    sample: Sample, columns: PairColumns, axis: int, values: Vector, notes: list[str]
) -> float | Vector:
    """Return the error SD of an axis as `columns.error_model` takes it."""
    source, is_log = columns.errors[axis], columns.log_axes[axis]
    error: float | Vector
    if source.column:
        error, _, note = compute_standard_errors(sample, axis, source.column)
        if note:
            notes.append(note)
    elif source.duplicate:
        error = _estimate_mean_sd(sample, columns, axis, values, notes)
    else:
        error = source.value or 0.0
    if is_log and source.value != 0:
        notes.append(f"The error SD of {'xy'[axis]} was converted to that of its logarithm.")
        return (error if source.is_relative else error / values) / math.log(10)
    if source.is_relative and columns.error_model == "per_point":
        return error * np.abs(values)
    return error


def _estimate_mean_sd(
    sample: Sample, columns: PairColumns, axis: int, means: Vector, notes: list[str]
) -> float:
    """Return the error SD of the mean of two readings, as a fraction of it if relative."""
    source, is_used = columns.errors[axis], ~sample.excluded_mask
    readings = np.array([sample.points[:, axis], 2 * means - sample.points[:, axis]])[:, is_used]
    if source.is_relative:
        if not means[is_used].all():
            message = f"A mean of {quote_text(source.duplicate)} is 0, so it has no percent error."
            raise ColumnSelectionError(
                message, columns=(source.duplicate,), suggestion={"percent": False}
            )
        readings /= means[is_used]
    sd = estimate_duplicate_sd(*readings)
    text = f"{format_number(100 * sd, 3)}%" if source.is_relative else format_number(sd, 3)
    notes.append(f"The duplicates give one reading of {'xy'[axis]} an error SD of {text}.")
    return sd / math.sqrt(2)


def _find_censoring(
    table: Table, columns: PairColumns, values: Matrix, notes: list[str]
) -> CensoringLimits | None:
    """Return the innermost limits that cells of x and y state, on the fitted scale."""
    limits = np.array([[-np.inf, -np.inf], [np.inf, np.inf]])
    for axis, names in enumerate(zip(columns.names, columns.duplicates, strict=True)):
        for column in map(table.get_column, filter(None, names)):
            if not len(column.unusable) or column.cells is None:
                continue
            _, stated, is_below = column.censored
            lower = stated[is_below].tolist()
            cells = set(column.format_cells(column.unusable[:MAX_SCANNED_CELLS]))
            if any(NON_DETECT_PATTERN.fullmatch(cell.strip()) for cell in cells):
                lower.append(values[:, axis].min())
            limits[0, axis] = max([limits[0, axis], *lower])
            limits[1, axis] = min([limits[1, axis], *stated[~is_below]])
    if np.isinf(limits).all():
        return None
    clauses = [
        f"{quote_text(name)} is censored {side} {limit:.15g}"
        for side, row in zip(("below", "above"), limits, strict=True)
        for name, limit in zip(columns.names, row, strict=True)
        if math.isfinite(limit)
    ]
    notes.append(
        f"{', and '.join(clauses)}. Dropping only those rows would bias the lines, so each line "
        "is fitted to the range that lies clear of the limit."
    )
    with np.errstate(divide="ignore"):
        limits = transform_values(
            np.where(columns.log_axes, limits.clip(0), limits), columns.log_axes
        )
    (x_low, y_low), (x_high, y_high) = limits.tolist()
    return CensoringLimits((x_low, x_high), (y_low, y_high))
