"""Typed errors of the library. Messages name parameters and values; interfaces add remedies."""

from collections.abc import Mapping
from typing import Any


class OrthofitError(ValueError):
    """An error caused by the input. Keyword arguments become attributes.

    Attributes
    ----------
    parameter : str
        The parameter to change, or "" if the data are the cause.
    suggestion : mapping of str to object
        Parameter values that would avoid the error. The page offers them as a button, and the
        command line as flags.
    """

    parameter: str = ""
    suggestion: Mapping[str, Any] = {}

    def __init__(self, message: str, **fields: Any) -> None:
        super().__init__(message)
        vars(self).update(fields)


class FitError(OrthofitError):
    """The data or the parameters do not allow this fit."""


class UndeterminedError(FitError):
    """The data are valid, but many answers fit them equally well."""


class ParameterError(FitError):
    """`parameter` received a `value` outside its allowed range."""

    value: Any


class ShapeError(FitError):
    """`parameter` has the wrong `shape`."""

    shape: tuple[int, ...]


class NonFiniteError(FitError):
    """A value is missing or infinite. `row` and `column` are indices from 0."""

    row: int
    column: int | None = None


class ConstantColumnError(FitError):
    """The variable at index `column` has zero variance, and the fit divides by it."""

    column: int


class TooFewRowsError(FitError):
    """The fit needs `minimum` rows and received `row_count`."""

    row_count: int
    minimum: int


class MagnitudeError(FitError):
    """Values are too large or too small for their squares to be held in float64."""


class CostLimitError(FitError):
    """The estimated time or memory exceeds a stated limit."""


class ConvergenceError(FitError):
    """An iterative search did not converge."""


class LabelMismatchError(FitError):
    """The labels of `parameter` differ from those of the data."""

    missing: tuple[Any, ...]
    unexpected: tuple[Any, ...]
