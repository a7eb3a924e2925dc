"""Typed errors above the numerical library. Each carries its values as attributes."""

from typing import Any

from orthofit.fitting.errors import FitError, OrthofitError, UndeterminedError

__all__ = [
    "AmbiguousError",
    "CancelledError",
    "ColumnSelectionError",
    "ExpiredError",
    "FitError",
    "LimitError",
    "MissingColumnError",
    "OrthofitError",
    "SettingsError",
    "TableError",
    "UndeterminedError",
    "UnsupportedExportError",
    "UsageError",
]


class SettingsError(OrthofitError):
    """The setting `parameter` cannot take `value`. `requirement` describes what it can take."""

    value: Any = None
    requirement: str = ""

    @classmethod
    def from_value(cls, parameter: str, value: Any, requirement: str) -> "SettingsError":
        """Return the error with the standard message."""
        message = f'{parameter} must be {requirement}, not "{str(value)[:40]}".'
        return cls(message, parameter=parameter, value=value, requirement=requirement)


class UsageError(OrthofitError):
    """The command cannot be carried out as typed."""


class UnsupportedExportError(OrthofitError):
    """The analysis has no export of this `kind`."""

    kind: str


class TableError(OrthofitError):
    """A file or a column cannot be used."""


class MissingColumnError(TableError):
    """The table lacks the requested `columns`."""

    columns: tuple[str, ...]


class ColumnSelectionError(TableError):
    """The selected `columns` exist, but the analysis cannot use them."""

    columns: tuple[str, ...] = ()


class LimitError(TableError):
    """A `size` exceeds its stated `limit`."""

    size: float
    limit: float


class AmbiguousError(TableError):
    """The file has several readings. Each of `choices` is a label and `ReadOptions` for one."""

    choices: tuple[tuple[str, Any], ...]

    def __init__(
        self, message: str, choices: tuple[tuple[str, Any], ...] = (), **fields: Any
    ) -> None:
        super().__init__(message, choices=choices, **fields)

    def list_differences(self) -> list[dict[str, Any]]:
        """Return, for each choice, the read options in which the choices differ."""
        options = [vars(read_options) for _, read_options in self.choices]
        if len(options) == 1:  # the alternative is the defaults
            defaults = vars(type(self.choices[0][1])())
            return [{k: v for k, v in options[0].items() if v != defaults[k]}]
        names = [
            k for first in options[:1] for k in first if any(o[k] != first[k] for o in options)
        ]
        return [{name: each[name] for name in names} for each in options]


class ExpiredError(TableError):
    """No upload has this id, or it has expired."""

    def __init__(self, message: str = "") -> None:
        super().__init__(message or "This data has expired or was removed. Upload the file again.")


class CancelledError(Exception):
    """A newer request, or the user, cancelled the job."""
