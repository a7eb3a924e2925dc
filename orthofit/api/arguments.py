"""Python arguments as setting values: labels become column names, and arrays become columns."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from orthofit.core.fields import SettingField
from orthofit.core.sample import expand_columns
from orthofit.core.schema_settings import OVERRIDE_FIELDS
from orthofit.data.table import Table
from orthofit.errors import MissingColumnError, SettingsError
from orthofit.fitting.errors import ShapeError
from orthofit.fitting.labels import align_columns, align_rows, align_variables

from .frames import format_label, to_column

# A flag with one of these metavars takes only columns, so a number given for it must be a label.
COLUMN_METAVARS = ("A", "C", "COLUMN", "Y")


@dataclass
class ArgumentConverter:
    """Converts the arguments of one call. `table` gains a column for each per-row array."""

    frame: pd.DataFrame
    table: Table

    def __post_init__(self) -> None:
        columns = self.table.columns
        self.labels: dict[str, Hashable] = {
            column.name: label for column, label in zip(columns, self.frame.columns, strict=True)
        }
        self._variables: list[str] = []

    def convert(
        self, fields: Mapping[str, SettingField], arguments: Mapping[str, Any]
    ) -> dict[str, Any]:
        """Return the setting values for `arguments`, which are keyed by keyword."""
        values = {}
        # Values for each variable are matched to the columns, so those come first.
        for keyword in sorted(arguments, key=lambda keyword: keyword != "columns"):
            field = fields[keyword]
            values[field.name] = self._convert_argument(field, arguments[keyword])
            if keyword == "columns" and values[field.name]:
                self._variables = expand_columns(self.table, values[field.name])
        return values

    def _convert_argument(self, field: SettingField, value: Any) -> Any:
        if value is None:
            return None
        if field.name in OVERRIDE_FIELDS:
            return (
                {format_label(k): v for k, v in value.items()} if hasattr(value, "items") else value
            )
        if not field.is_list:
            return self._convert_item(field, value, field.keyword)
        if isinstance(value, str) or not hasattr(value, "__len__"):
            value = [value]
        elif not (_accepts_columns(field) or field.is_numeric):
            value = self._split_by_variable(value, field.keyword)
        return [
            self._convert_item(field, item, f"{field.keyword}[{index}]")
            for index, item in enumerate(value)
        ]

    def _split_by_variable(self, value: Any, keyword: str) -> Any:
        """Return one entry for each variable, from a mapping, a Series or an (n, p) table."""
        names = self._variables or self.table.get_default_columns()
        labels = tuple(self.labels[name] for name in names)
        if isinstance(value, pd.DataFrame):
            return [series for _, series in align_columns(value, labels, keyword).items()]
        if isinstance(value, np.ndarray) and value.ndim > 2:
            raise ShapeError(
                f"{keyword} must have shape (p,) or (n, p), not {value.shape}. Give covariances as "
                "SDs with error_correlations, or to orthofit.fitting.fit_flat.",
                parameter=keyword,
                shape=value.shape,
            )
        if isinstance(value, np.ndarray) and value.ndim > 1:
            return list(np.moveaxis(value, 1, 0))
        return align_variables(value, labels, keyword)

    def _convert_item(self, field: SettingField, item: Any, name: str) -> Any:
        if isinstance(item, np.generic):
            item = item.item()
        if isinstance(item, list | np.ndarray | pd.Series | pd.Index | pd.Categorical):
            if field.is_numeric or field.info.annotation is bool:
                raise SettingsError.from_value(field.keyword, item, field.describe_requirement())
            return self._add_column(field, item, name)
        if item == "" and "" in self.frame.columns and _accepts_columns(field):
            return format_label(item)
        if not _accepts_columns(field) or isinstance(item, str):
            return item
        for column_name, label in self.labels.items():
            if label == item:
                return column_name
        message = f"{field.keyword} has {item!r}, which is not a column label of the frame."
        raise MissingColumnError(message, parameter=field.keyword, columns=(format_label(item),))

    def _add_column(self, field: SettingField, values: Any, name: str) -> str:
        values = align_rows(values, self.frame.index, field.keyword)
        shape = np.shape(values)
        if shape != (len(self.frame),):
            raise ShapeError(
                f"{name} must have shape ({len(self.frame)},), a value for each row, not {shape}.",
                parameter=field.keyword,
                shape=shape,
            )
        series = pd.Series(values)
        own_name = None if series.name is None else format_label(series.name)
        if own_name in self.labels and series.equals(self.frame[self.labels[own_name]]):
            return own_name
        while name in self.labels:
            name += "_"
        column = to_column(name, series)
        # As a comment it is never a default, and is used only where the argument names it.
        column = replace(column, metadata=replace(column.metadata, role="comment"))
        self.table = replace(self.table, columns=(*self.table.columns, column))
        self.labels[name] = name
        return name


def _accepts_columns(field: SettingField) -> bool:
    flag = field.setting.flag
    return flag is not None and flag.metavar in COLUMN_METAVARS and not field.is_numeric
