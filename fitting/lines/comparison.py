"""Every line method that applies to two variables, for all rows and for each group."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Matrix, Vector
from ..errors import ParameterError, ShapeError, TooFewRowsError, UndeterminedError
from ..labels import align_rows, get_row_index
from ..progress import map_with_progress, track_stage
from .censoring import CensoringLimits, fit_uncensored_range
from .methods import LineMethod, get_methods, list_methods
from .moment_fit import create_moment_line
from .moments import Moments
from .pairs import IntervalKind, Pairs, validate_errors, validate_interval_options, validate_values
from .result import Line
from .slope_tests import (
    TESTED_METHODS,
    CommonSlope,
    Significance,
    compute_slope_test,
    fit_common_slope,
)

MIN_GROUP_ROWS = 3


@dataclass(frozen=True, eq=False)
class GroupFit:
    """The lines of one group, or None and a `note` if it cannot be fitted."""

    label: Hashable
    rows: np.ndarray  # (m,) indices of its points
    comparison: Comparison | None
    note: str = ""


@dataclass(frozen=True, eq=False)
class Comparison:
    """Every line through one cloud, by the key of its method."""

    pairs: Pairs
    lines: dict[str, Line]
    groups: tuple[GroupFit, ...] = ()
    common_slopes: dict[str, CommonSlope] = field(default_factory=dict)  # "sma", "orthogonal"

    @property
    def moments(self) -> Moments:
        """The centred sums of squares and products."""
        return self.pairs.moments

    @property
    def n(self) -> int:
        """The number of points."""
        return self.moments.n

    @property
    def mean(self) -> Vector:
        """The (2,) mean point."""
        return self.moments.mean

    @property
    def covariance(self) -> Matrix:
        """The (2, 2) covariance matrix."""
        m = self.moments
        return np.array([[m.sxx, m.sxy], [m.sxy, m.syy]]) / (m.n - 1)

    @property
    def r(self) -> float | None:
        """The correlation, or None when a variable is constant."""
        return self.moments.r

    def swept(self, ratio: float) -> Line:
        """Return the Deming line, without intervals, for sy/sx from 0 (x on y) to inf (y on x)."""
        if not ratio >= 0:
            message = f"ratio must be a number from 0 to infinity, not {ratio:g}."
            raise ParameterError(message, parameter="ratio", value=ratio)
        sx, sy = (1 / ratio, 1.0) if ratio > 1 else (1.0, ratio)
        return create_moment_line("deming", self.pairs, sx, sy)

    def get_fitted_moments(self, method: str) -> Moments:
        """Return the moments of the rows that the line `method` was fitted to."""
        mask = self.lines[method].row_mask
        return (
            self.moments if mask is None or not mask.any() else self.pairs.select_rows(mask).moments
        )

    def compute_slope_tests(self, slope: float) -> dict[str, Significance]:
        """Test the two major axes against `slope`. One with an unbounded interval is omitted."""
        tests = {
            key: compute_slope_test(
                self.lines[key], self.get_fitted_moments(key), slope, self.pairs.is_classical
            )
            for key in TESTED_METHODS
            if key in self.lines
        }
        return {key: test for key, test in tests.items() if test}


def compare_lines(
    x: ArrayLike,
    y: ArrayLike,
    *,
    sx: ArrayLike | None = None,
    sy: ArrayLike | None = None,
    correlation: ArrayLike | None = None,
    relative_errors: bool = False,
    agreement: bool = False,
    methods: Iterable[str] | None = None,
    groups: ArrayLike | None = None,
    censoring: CensoringLimits | None = None,
    intervals: IntervalKind = "robust",
    level: float = 0.95,
    names: Sequence[str] = ("x", "y"),
) -> Comparison:
    """Fit every line that applies to x and y, with confidence intervals.

    Parameters
    ----------
    x, y : array_like of shape (n,)
        Series, here and below, are matched by label to the first of them.
    sx, sy : float or array_like of shape (n,), optional
        SDs of the measurement errors. Two numbers add Deming's line, and an array York's.
    correlation : float or array_like of shape (n,), optional
        The correlation of the errors. It adds York's line.
    relative_errors : bool
        Whether `sx` and `sy` are fractions of the values. Two numbers then add weighted Deming.
    agreement : bool
        Whether x and y are two methods that measure one quantity. It adds Passing-Bablok.
    methods : iterable of str, optional
        Keys of `LINE_METHODS`, to fit those lines alone.
    groups : array_like of shape (n,), optional
        A label for each point. Each group is also fitted, and the groups' slopes are compared.
    censoring : CensoringLimits, optional
        Limits beyond which rows were omitted. Each line is fitted to the range clear of them.
    intervals : {"robust", "classical"}
        "classical" gives the textbook formulas, which assume equal, normal errors.
    level : float
        The confidence level.
    names : sequence of str
        The names of x and y in notes.

    Raises
    ------
    ParameterError, ShapeError, NonFiniteError, MagnitudeError, LabelMismatchError
        If a parameter is invalid. `parameter` names it.
    TooFewRowsError, UndeterminedError
        If there are fewer than 2 distinct points.

    Examples
    --------
    >>> lines = compare_lines([1, 2, 3, 4, 5], [2, 1, 6, 4, 7], sx=1, sy=2).lines
    >>> [round(line.slope, 6) for line in lines.values()]
    [1.3, 2.0, 1.789564, 1.612452, 1.532756]
    """
    validate_interval_options(intervals, level)
    arguments = {"x": x, "y": y, "sx": sx, "sy": sy, "correlation": correlation, "groups": groups}
    indexes = (get_row_index(values) for values in arguments.values())
    index = next((index for index in indexes if index is not None), None)
    x, y, sx, sy, correlation, groups = (align_rows(v, index, k) for k, v in arguments.items())
    x_values = validate_values(x, "x")
    y_values = validate_values(y, "y", len(x_values))
    if (n := len(x_values)) < 2:
        message = f"A line needs at least 2 points, but there are {n}."
        raise TooFewRowsError(message, row_count=n, minimum=2)
    model, errors = validate_errors(x_values, y_values, sx, sy, correlation, relative_errors)
    pairs = Pairs(x_values, y_values, tuple(names), model, errors, level, intervals == "classical")
    selected = list_methods(model, agreement) if methods is None else get_methods(methods, model)
    if groups is None:
        return _fit_methods(pairs, selected, censoring)
    members = _split_groups(groups, n)
    with track_stage(0, 0.5):
        comparison = _fit_methods(pairs, selected, censoring)
    with track_stage(0.5, 1):
        fits = tuple(
            map_with_progress(lambda group: _fit_group(*group, pairs, selected, censoring), members)
        )
    return replace(comparison, groups=fits, common_slopes=_fit_common_slopes(comparison, fits))


def _fit_methods(
    pairs: Pairs, methods: Sequence[LineMethod], censoring: CensoringLimits | None
) -> Comparison:
    if pairs.moments.sxx == pairs.moments.syy == 0:
        raise UndeterminedError(f"All {len(pairs.x):,} points are the same, so they fix no line.")

    def fit_line(method: LineMethod) -> Line:
        if censoring:
            return fit_uncensored_range(method.fit, pairs, censoring)
        return method.fit(pairs)

    lines = map_with_progress(fit_line, methods, [method.seconds_per_row for method in methods])
    return Comparison(pairs, {line.method: line for line in lines})


def _split_groups(groups: Any, row_count: int) -> list[tuple[Hashable, np.ndarray]]:
    """Return each label with its rows: numbers in ascending order, text in alphabetical order."""
    labels = np.asarray(groups)
    if labels.shape != (row_count,):
        message = f"groups has shape {labels.shape}, but must have shape ({row_count},)."
        raise ShapeError(message, parameter="groups", shape=labels.shape)
    levels, codes = np.unique(
        labels.astype(str) if labels.dtype == object else labels, return_inverse=True
    )
    rows = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    return list(zip(levels.tolist(), rows, strict=True))


def _fit_group(
    label: Hashable,
    rows: np.ndarray,
    pairs: Pairs,
    methods: Sequence[LineMethod],
    censoring: CensoringLimits | None,
) -> GroupFit:
    if len(rows) < MIN_GROUP_ROWS:
        note = f"Too small to fit: it has {len(rows)} of the {MIN_GROUP_ROWS} points needed."
        return GroupFit(label, rows, None, note)
    try:
        return GroupFit(label, rows, _fit_methods(pairs.select_rows(rows), methods, censoring))
    except UndeterminedError as error:
        return GroupFit(label, rows, None, str(error))


def _fit_common_slopes(whole: Comparison, fits: Sequence[GroupFit]) -> dict[str, CommonSlope]:
    comparisons = {index: fit.comparison for index, fit in enumerate(fits) if fit.comparison}
    results = {
        key: fit_common_slope(
            {i: (part.lines[key], part.get_fitted_moments(key)) for i, part in comparisons.items()},
            whole.pairs.level,
            whole.pairs.is_classical,
        )
        for key in TESTED_METHODS
        if key in whole.lines
    }
    return {key: result for key, result in results.items() if result}
