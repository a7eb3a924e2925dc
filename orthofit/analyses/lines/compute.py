"""Every kind of straight line through two columns."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from orthofit.core.analysis import Progress, estimate_linear_seconds
from orthofit.core.cache import cache_result
from orthofit.core.groups import encode_groups
from orthofit.core.sample import Rows, Sample
from orthofit.data.table import Table
from orthofit.errors import OrthofitError, SettingsError
from orthofit.fitting.arrays import Mask
from orthofit.fitting.lines import (
    Agreement,
    Bias,
    Comparison,
    GroupFit,
    Line,
    Significance,
    compare_lines,
    compute_agreement,
)
from orthofit.fitting.lines.methods import LineMethod, list_methods
from orthofit.fitting.progress import track_progress

from .columns import resolve_columns
from .inputs import LineInputs, prepare_inputs, restore_values
from .settings import LinesSettings

SECONDS_PER_GROUP = 2e-3
SECONDS_PER_BOOTSTRAP = 0.03


@dataclass(frozen=True, eq=False)
class LinesResult:
    """The lines through two columns, and whatever else the settings ask for."""

    settings: LinesSettings  # only the fields that affect a result
    inputs: LineInputs
    sample: Sample  # two columns, on the fitted scale
    comparison: Comparison
    agreement: Agreement | None
    tested_slope: float | None
    group_codes: Rows | None  # (n,) each point's index in `group_names`
    group_names: tuple[str, ...]

    @property
    def log_axes(self) -> tuple[bool, bool]:
        """Whether the logarithms of x and of y were fitted."""
        return self.inputs.columns.log_axes

    @cached_property
    def groups(self) -> list[tuple[int, str, GroupFit]]:
        """The code, the name and the fit of each group that has a used point."""
        codes = [int(str(fit.label)) for fit in self.comparison.groups]
        names = [self.group_names[code] for code in codes]
        return list(zip(codes, names, self.comparison.groups, strict=True))

    def compute_biases(self, line: Line) -> list[Bias]:
        """Return the bias of `line` at each decision level, in the file's units."""
        return [self._compute_bias(line, at) for at in self.settings.at]

    def compute_slope_tests(self, comparison: Comparison) -> dict[str, Significance]:
        """Return the tests against the given slope, for all rows or for a group."""
        slope = self.tested_slope
        return {} if slope is None else comparison.compute_slope_tests(slope)

    def sweep_error_ratio(self, position: float) -> tuple[float, Line]:
        """Return the error ratio sy/sx and its line, from y on x (0) to x on y (1)."""
        ratio = math.inf if position == 0 else math.tan((1 - position) * math.pi / 2)
        return ratio, self.comparison.swept(ratio)

    def _compute_bias(self, line: Line, at: float) -> Bias:
        x = math.log10(at) if self.log_axes[0] else at
        fitted = line.compute_bias(x)
        if fitted.bias is None or not any(self.log_axes):
            return replace(fitted, at=at)
        heights = x + np.array([fitted.bias, *(fitted.bias_ci or ())])
        points = restore_values(np.column_stack([heights, heights]), self.log_axes)
        bias, *limits = (points[:, 1] - at).tolist()
        return Bias(at, bias, (limits[0], limits[1]) if limits else None)


@cache_result(LinesSettings)
def compute_lines(table: Table, settings: LinesSettings, progress: Progress) -> LinesResult:
    """Fit every line that applies to the two columns."""
    tested_slope = _parse_slope(settings.test_slope)
    if "x" in settings.log and min(settings.at, default=1) <= 0:
        raise SettingsError.from_value("at", min(settings.at), "above 0 on a log axis")
    inputs = prepare_inputs(table, resolve_columns(table, settings), settings.exclude)
    sample = inputs.sample.with_auxiliary(settings.group)
    codes, names = encode_groups(sample, settings.group) if settings.group else (None, ())
    used = ~sample.excluded_mask if sample.excluded_mask.any() else slice(None)
    sx, sy, correlation = (e[used] if isinstance(e, np.ndarray) else e for e in inputs.errors)
    with track_progress(progress):
        comparison = compare_lines(
            *sample.used_points.T,
            sx=sx,
            sy=sy,
            correlation=correlation,
            relative_errors=inputs.columns.error_model == "proportional",
            agreement=settings.has_agreement,
            groups=None if codes is None else codes[used],
            censoring=inputs.censoring,
            intervals=settings.intervals,
            level=settings.level,
            names=sample.names,
        )
    agreement = None
    if settings.has_agreement:
        # Means of duplicates agree more closely than the single readings that the limits are for.
        x, y = inputs.readings[used][get_agreement_mask(comparison)].T
        options = settings.get_values(("percent", "intervals", "level"))
        agreement = compute_agreement(x, y, **options) if len(x) > 2 else None
    return LinesResult(settings, inputs, sample, comparison, agreement, tested_slope, codes, names)


def get_agreement_mask(comparison: Comparison) -> Mask:
    """Return the points whose differences count: under censoring, the orthogonal line's range."""
    mask = comparison.lines["orthogonal"].row_mask
    return np.ones(comparison.n, bool) if mask is None else mask


def list_applicable_methods(table: Table | None, settings: LinesSettings) -> list[LineMethod]:
    """Return the methods that `settings` select, without fitting them."""
    try:
        model = resolve_columns(table, settings).error_model if table else "unknown"
    except OrthofitError:
        model = "unknown"
    return list_methods(model, settings.has_agreement)


def estimate_seconds(table: Table, settings: LinesSettings) -> float:
    """Return the approximate run time."""
    methods = list_applicable_methods(table, settings)
    seconds = table.row_count * sum(method.seconds_per_row for method in methods)
    if settings.group:
        per_group = SECONDS_PER_BOOTSTRAP if settings.has_agreement else SECONDS_PER_GROUP
        seconds = 2 * seconds + per_group * min(table.row_count // 20, 10)
    return max(seconds, estimate_linear_seconds(table, settings) / 4)


def validate_options(result: LinesResult, settings: LinesSettings) -> None:
    """Refuse settings that the result ignores, such as an error SD for only one variable."""
    columns = result.inputs.columns
    if not columns.has_errors and any(source.is_known for source in columns.errors):
        raise SettingsError(
            "sx and sy must both be given. Use 0 for a variable that is known exactly.",
            parameter="sy" if columns.errors[0].is_known else "sx",
        )
    if settings.percent and not (settings.has_agreement or columns.has_duplicates):
        message = "percent applies only with agreement or with duplicate readings."
        raise SettingsError(message, parameter="percent", suggestion={"agreement": True})


def _parse_slope(text: str) -> float | None:
    if not text:
        return None
    try:
        numerator, _, denominator = text.replace("−", "-").partition("/")
        return float(Fraction(float(numerator)) / Fraction(float(denominator or 1)))
    except (ValueError, ZeroDivisionError, OverflowError):
        raise SettingsError.from_value(
            "test_slope", text, "a number, or a fraction like 3/4"
        ) from None
