"""The validated input of a line method."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Matrix, Vector, as_floats, as_vector
from ..errors import ParameterError
from ..labels import to_numeric_values
from ..magnitude import require_moderate
from .moments import Moments, compute_moments
from .result import Line

ErrorModel = Literal["unknown", "constant", "proportional", "per_point"]
IntervalKind = Literal["robust", "classical"]


@dataclass(frozen=True, eq=False)
class Pairs:
    """Paired measurements, what is known of their errors, and the intervals requested."""

    x: Vector  # (n,)
    y: Vector  # (n,)
    names: Sequence[str]
    error_model: ErrorModel
    errors: (
        Matrix  # SD in x, SD in y, correlation: (3, n) per point, else (3,); CVs if proportional
    )
    level: float
    is_classical: bool

    @cached_property
    def _summary(self) -> tuple[Moments, Matrix]:
        return compute_moments(self.x, self.y)

    @property
    def moments(self) -> Moments:
        """The centred sums of squares and products."""
        return self._summary[0]

    @property
    def centred(self) -> Matrix:
        """The (2, n) coordinates minus their mean."""
        return self._summary[1]

    def select_rows(self, rows: np.ndarray) -> Pairs:
        """Return the pairs at these indices, or where this mask is true."""
        errors = self.errors[:, rows] if self.errors.ndim == 2 else self.errors
        return replace(self, x=self.x[rows], y=self.y[rows], errors=errors)

    def create_line(self, method: str, centre: Vector, direction: Vector, errors: Matrix) -> Line:
        """Return the line through (2,) `centre` along the unit `direction`, with its sums."""
        dx, dy = direction.tolist()
        shift = centre - self.moments.mean
        offset = float(shift[1] * dx - shift[0] * dy)
        perpendicular = self.moments.compute_perpendicular_sum(direction) + len(self.x) * offset**2
        parallel = math.inf if perpendicular else 0.0
        vertical, horizontal = (perpendicular / d / d if d else parallel for d in (dx, dy))
        return Line(method, centre, direction, errors, (vertical, horizontal, perpendicular))

    def create_undetermined_line(self, method: str, note: str) -> Line:
        """Return a line that the data do not determine, with `note` as the reason."""
        return Line(method, self.moments.mean, None, self.errors, note=note)


def validate_values(values: ArrayLike, parameter: str, row_count: int | None = None) -> Vector:
    """Return `values` as a finite (row_count,) array.

    Raises
    ------
    ShapeError, NonFiniteError, MagnitudeError
    """
    array = as_vector(to_numeric_values(values), parameter, row_count)
    if len(array):
        require_moderate(array)
    return array


def validate_interval_options(intervals: str, level: float) -> None:
    """Raise ParameterError unless `intervals` is a known kind and `level` is a fraction."""
    if intervals not in ("robust", "classical"):
        message = f'intervals must be "robust" or "classical", not {intervals!r}.'
        raise ParameterError(message, parameter="intervals", value=intervals)
    if not 0 < level < 1:
        message = f"level must be between 0 and 1, such as 0.95, not {level:g}."
        raise ParameterError(message, parameter="level", value=level)


def validate_errors(
    x: Vector,
    y: Vector,
    sx: ArrayLike | None,
    sy: ArrayLike | None,
    correlation: ArrayLike | None,
    is_relative: bool,
) -> tuple[ErrorModel, Matrix]:
    """Return the error model, and the array for `Pairs.errors`.

    Raises
    ------
    ParameterError
        If an SD is missing or negative, both are 0, or a correlation is outside [-1, 1].
    """
    if sx is None and sy is None and correlation is None:
        return "unknown", np.array([1.0, 1.0, 0.0])
    if sx is None or sy is None:
        message = "sx and sy must both be given. Use 0 for a variable that is known exactly."
        raise ParameterError(message, parameter="sx" if sx is None else "sy", value=None)
    rows = [
        _validate_range(sx, "sx", len(x), 0, math.inf),
        _validate_range(sy, "sy", len(x), 0, math.inf),
        _validate_range(0 if correlation is None else correlation, "correlation", len(x), -1, 1),
    ]
    model: ErrorModel
    if correlation is not None or any(len(row) > 1 for row in rows):
        model, errors = "per_point", np.array([np.broadcast_to(row, len(x)) for row in rows])
        if is_relative:
            errors[:2] *= np.abs([x, y])
    else:
        model, errors = "proportional" if is_relative else "constant", np.concatenate(rows)
    is_exact = errors[0] + errors[1] == 0
    if is_exact.any():
        row = int(is_exact.argmax())
        location = "" if is_exact.all() else f" in row {row + 1}"
        message = f"sx and sy are both 0{location}. At least one must be positive."
        raise ParameterError(message, parameter="sy", value=0.0, row=row)
    return model, errors


def _validate_range(
    values: ArrayLike, parameter: str, row_count: int, low: float, high: float
) -> Vector:
    """Return a scalar as shape (1,), or an array as (row_count,), checked against a range."""
    array = as_floats(to_numeric_values(values), parameter)
    array = validate_values(np.atleast_1d(array), parameter, row_count if array.ndim else 1)
    is_outside = (array < low) | (array > high)
    if is_outside.any():
        row = int(is_outside.argmax())
        location = f" in row {row + 1}" if len(array) > 1 else ""
        allowed = f"{low:g} or more" if high == math.inf else f"from {low:g} to {high:g}"
        message = f"{parameter} is {array[row]:g}{location}. It must be {allowed}."
        raise ParameterError(message, parameter=parameter, value=float(array[row]), row=row)
    return array
