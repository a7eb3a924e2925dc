"""Predictions for the rows of a second table."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from orthofit.components.blocks import Action, Block, Buttons, DataTable, Group, Heading, Text
from orthofit.components.formatting import count_decimals, format_count, format_fixed
from orthofit.core.analysis import Prediction, Record, TableReader
from orthofit.core.sample import Rows, format_names
from orthofit.core.sheet import Labels, RowColumns
from orthofit.data.column import normalize_header
from orthofit.data.table import Column, ReadOptions, Table
from orthofit.errors import AmbiguousError, ColumnSelectionError, MissingColumnError, TableError
from orthofit.fitting.regression_intervals import Predictions

from .compute import RegressionResult
from .settings import RegressionSettings

MAX_SHOWN_ROWS = 20


def predict_table(
    result: RegressionResult, settings: RegressionSettings, read: TableReader
) -> Prediction:
    """Predict the response for each row of the table that `read` returns.

    Raises
    ------
    MissingColumnError
        If the table lacks a predictor.
    ColumnSelectionError
        If a numeric predictor holds text, or a label is one that the fitted data lack.
    """
    table, design = _read_table(result, read), result.design
    columns = _match_columns(table, list(design.levels))
    table = table.with_no_data_of(result.sample.table)
    required_columns = [column.name for column in columns.values()]
    rows = np.flatnonzero(table.find_complete_rows(required_columns))
    numeric = np.empty((len(rows), len(design.numeric_names)))
    for index, name in enumerate(design.numeric_names):
        if not columns[name].numeric:
            message = f'In "{table.name}", {format_names([name])} must hold numbers.'
            raise ColumnSelectionError(message, columns=(name,))
        numeric[:, index] = columns[name].values[rows]
    codes = {name: design.encode_factor(name, columns[name])[rows] for name in design.factors}
    for name, factor_codes in codes.items():
        if len(unknown_rows := rows[factor_codes < 0]):
            labels = list(dict.fromkeys(columns[name].format_cells(unknown_rows[:1000])))
            raise ColumnSelectionError(
                f'"{name}" has {format_names(labels)}, which the fitted data do not have, so '
                "nothing can be predicted there. Remove those rows, or that predictor.",
                columns=(name,),
            )
    matrix = design.build_matrix(numeric, codes)
    predictions = result.models.predict(matrix, result.method, result.m, settings.level)
    listing = _PredictionListing(result, table, required_columns, rows, predictions)
    return Prediction(
        table,
        required_columns,
        rows,
        listing.build_columns(),
        listing.message,
        listing.to_record,
        listing.build_blocks,
        listing.build_card,
    )


def _read_table(result: RegressionResult, read: TableReader) -> Table:
    """Read a file to predict for. If it is ambiguous, use the fitted file's dialect."""
    fitted = result.sample.table
    columns = map(fitted.get_column, result.design.levels)
    names = tuple(column.name for column in columns if not column.metadata.is_name_generated)
    options = ReadOptions(expected_columns=names or ("",))
    try:
        with suppress(AmbiguousError):
            return read(options)
        dialect = fitted.options
        return read(replace(options, separator=dialect.separator, decimal=dialect.decimal))
    except TableError as error:
        raise TableError(f"The file to predict for was not read. {error}") from None


def _match_columns(table: Table, names: Sequence[str]) -> dict[str, Column]:
    """Return the column of `table` for each of the predictors' `names`."""
    exact, expected = {column.name: column for column in table.columns}, set(names)
    candidates: dict[str | float, list[Column]] = {}
    for column in table.columns:
        if column.name not in expected:
            candidates.setdefault(normalize_header(column.name), []).append(column)
    matches = {
        name: [exact[name]] if name in exact else candidates.pop(normalize_header(name), [])
        for name in names
    }
    if missing := tuple(name for name in names if len(matches[name]) != 1):
        unexpected = tuple(column.name for group in candidates.values() for column in group)
        others = f" Its other columns are {format_names(unexpected)}." if unexpected else ""
        raise MissingColumnError(
            f'"{table.name}" lacks {format_names(missing)}. It needs the same predictor columns '
            f"as the fitted data, under the same names.{others}",
            columns=missing,
            missing=missing,
            unexpected=unexpected,
        )
    return {name: matches[name][0] for name in names}


@dataclass(frozen=True, eq=False)
class _PredictionListing:
    """The predictions in each form of output."""

    result: RegressionResult
    table: Table
    required_columns: Sequence[str]
    rows: Rows
    predictions: Predictions

    @cached_property
    def line_numbers(self) -> list[int]:
        rejected = [row.line for row in self.table.rejected_rows]
        return sorted([*self.table.line_numbers.tolist(), *rejected])

    @cached_property
    def index_by_line(self) -> dict[int, int]:
        lines = self.table.line_numbers[self.rows].tolist()
        return {line: index for index, line in enumerate(lines)}

    @property
    def message(self) -> str:
        total = self.table.row_count + len(self.table.rejected_rows)
        text = f'Predicted {len(self.rows):,} of {total:,} rows of "{self.table.name}".'
        if outside_count := int(self.predictions.is_outside.sum()):
            text += (
                f" Outside the training data, where the interval cannot be trusted: "
                f"{format_count(outside_count, 'row')}."
            )
        return " ".join([text, *self.table.notes])

    def build_columns(self) -> RowColumns:
        predictions = self.predictions
        return {
            "status": Labels(np.zeros(len(self.rows), int), ["predicted"]),
            f"predicted_{self.result.response}": predictions.values,
            "lower": predictions.lower,
            "upper": predictions.upper,
            "leverage": predictions.leverage,
            "residual_distance": predictions.residual_distance,
            "outside_training_data": Labels(predictions.is_outside.astype(int), ["no", "yes"]),
        }

    def to_record(self) -> Record:
        predictions = self.predictions
        indices = list(map(self.index_by_line.get, self.line_numbers))
        arrays = {
            "predictions": predictions.values,
            "prediction_intervals": np.column_stack([predictions.lower, predictions.upper]),
            "prediction_outside": predictions.is_outside,
            "prediction_leverage": predictions.leverage,
            "prediction_residual_distance": predictions.residual_distance,
        }
        record: Record = {"prediction_lines": self.line_numbers, "notes": [self.message]}
        for key, array in arrays.items():
            values = array.tolist()
            record[key] = [None if index is None else values[index] for index in indices]
        return record

    def build_blocks(self, limit: int | None = None) -> list[Block]:
        predictions, is_outside = self.predictions, self.predictions.is_outside
        dropped = self.table.list_dropped(self.required_columns, limit)
        reasons = {row.line: row.reason for row in dropped}
        validation, m = self.result.validation, self.result.m
        decimals = count_decimals(max(validation.rmse[m], 1e-5 * validation.rmse[0])) + 2
        rows = []
        for line in self.line_numbers[:limit]:
            if (index := self.index_by_line.get(line)) is None:
                rows.append((str(line), "none", "", reasons.get(line, "")))
                continue
            value, lower, upper = (
                format_fixed(values[index], decimals)
                for values in (predictions.values, predictions.lower, predictions.upper)
            )
            note = "outside the training data" if is_outside[index] else ""
            rows.append((str(line), value, f"{lower} to {upper}", note))
        header = ("Line", self.result.response, f"{100 * predictions.level:g}% interval", "Note")
        return [
            Heading(f"Predictions for {self.table.name}"),
            Text(self.message),
            DataTable("Predictions", header, rows),
        ]

    def build_card(self) -> Block:
        blocks = self.build_blocks(MAX_SHOWN_ROWS)
        if len(self.line_numbers) > MAX_SHOWN_ROWS:
            text = f"The first {MAX_SHOWN_ROWS} rows. The download has them all."
            blocks.append(Text(text, "aside"))
        actions = [
            Action("Download as CSV", do="export:predictions"),
            Action("Close", {"second": ""}),
        ]
        return Group("cards", [Group("card wide", [*blocks, Buttons(actions)])])
