"""The registry of line methods. A method is a module that defines a `LineMethod`."""

from collections.abc import Iterable

from ...errors import ParameterError
from ..pairs import ErrorModel
from . import deming, least_squares, major_axes, passing_bablok, weighted_deming, york
from .definition import LineMethod

__all__ = ["LINE_METHODS", "LineMethod", "get_methods", "list_methods"]

# In the order of the tables.
LINE_METHODS = {
    method.key: method
    for method in (
        least_squares.Y_ON_X,
        least_squares.X_ON_Y,
        major_axes.ORTHOGONAL,
        major_axes.STANDARDISED,
        deming.METHOD,
        weighted_deming.METHOD,
        york.METHOD,
        passing_bablok.METHOD,
    )
}


def list_methods(error_model: ErrorModel, agreement: bool) -> list[LineMethod]:
    """Return the methods that apply to this error model and this purpose."""
    return [
        method
        for method in LINE_METHODS.values()
        if method.error_model in (None, error_model) and (agreement or not method.needs_agreement)
    ]


def get_methods(keys: Iterable[str], error_model: ErrorModel) -> list[LineMethod]:
    """Return the methods with these keys, or raise ParameterError if one does not apply."""
    available = {method.key: method for method in list_methods(error_model, agreement=True)}
    keys = [keys] if isinstance(keys, str) else list(keys)
    for key in keys:
        if key not in available:
            message = f"With these errors, methods must be among {list(available)}, not {key!r}."
            raise ParameterError(message, parameter="methods", value=key)
    return [available[key] for key in keys]
