"""Which columns are x, y, their duplicate readings and their errors."""

import re
from dataclasses import dataclass

import numpy as np

from orthofit.core.sample import expand_columns
from orthofit.data.options import quote_text
from orthofit.data.table import Table
from orthofit.errors import ColumnSelectionError, SettingsError
from orthofit.fitting.lines.pairs import ErrorModel

from .duplicates import find_duplicate_columns, find_sample_column
from .settings import LinesSettings


@dataclass(frozen=True)
class ErrorSource:
    """Where an error SD or an error correlation comes from. All fields are empty if unknown."""

    text: str = ""  # as typed
    column: str = ""
    value: float | None = None  # a fraction of the measurement if `is_relative`
    is_relative: bool = False
    duplicate: str = ""  # the column that gives the duplicate readings it is estimated from

    @property
    def is_known(self) -> bool:
        """Whether there is a source."""
        return bool(self.text or self.duplicate)


@dataclass(frozen=True)
class PairColumns:
    """The columns of an analysis, in the order of the axes on screen."""

    names: tuple[str, str]
    duplicates: tuple[str, str]
    errors: tuple[ErrorSource, ErrorSource, ErrorSource]  # sx, sy, correlation
    log_axes: tuple[bool, bool]
    sample_column: str = ""  # the identifier, if each sample's two readings are in two rows

    @property
    def has_duplicates(self) -> bool:
        """Whether x or y is the mean of two readings."""
        return bool(self.sample_column or any(self.duplicates))

    @property
    def has_errors(self) -> bool:
        """Whether both error SDs are known."""
        return self.errors[0].is_known and self.errors[1].is_known

    @property
    def required(self) -> list[str]:
        """The further columns in which a row must have a value."""
        errors = [source.column for source in self.errors] if self.has_errors else []
        return [name for name in (*self.duplicates, *errors) if name]

    @property
    def error_model(self) -> ErrorModel:
        """The error model on the fitted scale, where a percentage of a log axis is constant."""
        if not self.has_errors:
            return "unknown"
        models: set[ErrorModel] = {"per_point"} if self.errors[2].is_known else set()
        for source, is_log in zip(self.errors, self.log_axes, strict=False):
            if source.column or (is_log and not source.is_relative and source.value != 0):
                models.add("per_point")
            elif source.value != 0:
                models.add("proportional" if source.is_relative and not is_log else "constant")
        return "per_point" if len(models) > 1 else next(iter(models), "constant")


def resolve_columns(table: Table, settings: LinesSettings) -> PairColumns:
    """Return the user's columns, with defaults from the table's schema.

    Raises
    ------
    MissingColumnError, ColumnSelectionError, SettingsError
    """
    sources = [parse_error_source(table, getattr(settings, n), n) for n in ("sx", "sy", "rho")]
    x2, y2 = (table.get_column(ref).name if ref else "" for ref in (settings.x2, settings.y2))
    x, y = _resolve_pair(table, settings, {x2, y2, *(source.column for source in sources)})
    is_default = not (settings.x or settings.y or x2 or y2)
    if settings.has_agreement and is_default and (readings := find_duplicate_columns(table)):
        x, x2, y, y2 = readings
    if not (x2 or y2 or (sources[0].is_known and sources[1].is_known)):
        inferred = _infer_error_sources(table, x, y)
        sources = [a if a.is_known else b for a, b in zip(sources, inferred, strict=True)]
    has_no_errors = not (x2 or y2 or any(source.is_known for source in sources))
    identifier = (
        find_sample_column(table, (x, y)) if settings.has_agreement and has_no_errors else ""
    )
    axes = [(x, x2, sources[0]), (y, y2, sources[1])]
    (x, x2, sx), (y, y2, sy) = axes[::-1] if settings.swap else axes
    log_x, log_y = "x" in settings.log, "y" in settings.log
    sx, sy = (
        ErrorSource(duplicate=name, is_relative=settings.percent or is_log)
        if name and not source.is_known
        else source
        for source, name, is_log in ((sx, x2 or identifier, log_x), (sy, y2 or identifier, log_y))
    )
    return PairColumns((x, y), (x2, y2), (sx, sy, sources[2]), (log_x, log_y), identifier)


def parse_error_source(table: Table, text: str, parameter: str) -> ErrorSource:
    """Read `text` as a number, a percentage or a column. `#3` is the third column."""
    if not text:
        return ErrorSource()
    is_name = any(column.name == text for column in table.columns)
    is_relative = text.endswith("%") and not is_name and parameter != "rho"
    try:
        value = float((text[:-1] if is_relative else text).replace("−", "-"))
    except ValueError:
        if not is_name and re.fullmatch(r"[\d.,%\s]+", text):
            requirement = "a column, or a number written like 0.5"
            raise SettingsError.from_value(parameter, text, requirement) from None
        return ErrorSource(text, table.get_column(text if is_name else text.removeprefix("#")).name)
    low, high = (-1, 1) if parameter == "rho" else (0, 1e60)
    if not low <= value <= high:
        requirement = "from -1 to 1" if parameter == "rho" else "a number of 0 or more"
        raise SettingsError.from_value(parameter, text, requirement)
    return ErrorSource(text, value=value / 100 if is_relative else value, is_relative=is_relative)


def _resolve_pair(table: Table, settings: LinesSettings, reserved: set[str]) -> tuple[str, str]:
    schema = table.schema
    candidates = expand_columns(table, settings.columns[:2] or schema.default_pair)
    candidates += [*table.get_default_columns(), *schema.measurements]
    if settings.group:
        reserved = reserved | {settings.group}
    candidates = [name for name in candidates if name not in reserved]
    x, y = (table.get_column(ref).name if ref else "" for ref in (settings.x, settings.y))
    x = x or next((name for name in candidates if name != y), "")
    y = y or next((name for name in candidates[1:] + candidates[:1] if name != x), "")
    if not (x and y):
        message = f"A line needs two numeric columns, and {quote_text(table.name)} has fewer."
        raise ColumnSelectionError(message)
    return x, y


def _infer_error_sources(table: Table, x: str, y: str) -> list[ErrorSource]:
    """Return the schema's uncertainties of x and y, unless they would cost rows or be refused."""
    schema = table.schema
    names = [schema.get_uncertainty(x), schema.get_uncertainty(y)]
    if not all(names):
        return [ErrorSource()] * 3
    # With more than two uncertain variables, the correlation could be that of another pair.
    has_two = sum(bool(schema.get_uncertainty(name)) for name in schema.measurements) == 2
    names.append(schema.error_correlation if has_two else "")
    rows = table.find_complete_rows([x, y])
    sx, sy = (table.get_column(name).values[rows] for name in names[:2])
    is_complete = table.find_complete_rows(list(filter(None, names)))[rows].all()
    if not (is_complete and (np.minimum(sx, sy) >= 0).all() and (sx + sy > 0).all()):
        return [ErrorSource()] * 3
    return [ErrorSource(name, name) for name in names]
