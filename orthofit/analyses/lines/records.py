"""The keys of `--json`. Infinite and undetermined values are null."""

import math
from dataclasses import asdict

from orthofit.core.analysis import Record
from orthofit.fitting.lines import Bias, CommonSlope, Comparison, Line

from .agreement_blocks import detect_bias
from .compute import LinesResult

LINE_KEYS = ("slope", "intercept", "slope_ci", "intercept_ci", "interval_method", "vertical")
OPTIONAL_LINE_KEYS = ("slope_se", "intercept_se", "mswd", "p_value", "cusum", "cusum_p_value")


def to_record(result: LinesResult) -> Record:
    """Return the keys that are particular to this command."""
    settings = result.settings
    record = settings.get_values(("intervals", "level")) | {"log": settings.log or None}
    record |= _to_comparison_record(result, result.comparison)
    if result.inputs.columns.has_errors:
        record["errors"] = _to_errors_record(result)
    if settings.has_agreement:
        record["agreement"] = asdict(result.agreement) if result.agreement else None
    if settings.group:
        record["group"] = result.sample.table.get_column(settings.group).name
        record["groups"] = [
            {"group": name, "rows_used": len(fit.rows), "notes": [fit.note] if fit.note else []}
            | (_to_comparison_record(result, fit.comparison) if fit.comparison else {"lines": {}})
            for _, name, fit in result.groups
        ]
        record["common_slope"] = {
            key: _to_common_slope_record(result, common)
            for key, common in result.comparison.common_slopes.items()
        }
    return record


def _to_comparison_record(result: LinesResult, comparison: Comparison) -> Record:
    lines = {key: _to_line_record(result, line) for key, line in comparison.lines.items()}
    for key, test in result.compute_slope_tests(comparison).items():
        lines[key]["slope_test"] = {"slope": result.tested_slope} | asdict(test)
    return {"mean": comparison.mean, "r": comparison.r, "lines": lines}


def _to_line_record(result: LinesResult, line: Line) -> Record:
    record = {name: getattr(line, name) for name in LINE_KEYS}
    record["unbounded"] = any(map(math.isinf, line.slope_ci or ()))
    record |= {name: v for name in OPTIONAL_LINE_KEYS if (v := getattr(line, name)) is not None}
    if line.sums:
        directions = ("vertical", "horizontal", "perpendicular")
        record["sums_of_squares"] = dict(zip(directions, line.sums, strict=True))
    if line.row_mask is not None:
        record["rows_used"] = int(line.row_mask.sum())
    if all(result.log_axes) and line.intercept is not None:
        coefficient = 10**line.intercept if line.intercept < 300 else None
        record["power_law"] = {"coefficient": coefficient, "exponent": line.slope}
    if result.settings.at:
        record["bias"] = list(map(_to_bias_record, result.compute_biases(line)))
    if result.settings.has_agreement and (biases := detect_bias(result, line)):
        record["has_constant_bias"], record["has_proportional_bias"] = biases
    return record | {"point": line.centre, "notes": list(filter(None, (line.note, line.caution)))}


def _to_bias_record(bias: Bias) -> Record:
    return asdict(bias) | {"percent": bias.percent, "percent_ci": bias.percent_ci}


def _to_errors_record(result: LinesResult) -> Record:
    """Return each error as the name of its column, or as the one number that was fitted."""
    inputs = result.inputs
    record: Record = {"model": inputs.columns.error_model}
    for key, source, value in zip(
        ("sx", "sy", "rho"), inputs.columns.errors, inputs.errors, strict=True
    ):
        record[key] = value if isinstance(value, float) else source.column or source.text or None
    return record


def _to_common_slope_record(result: LinesResult, common: CommonSlope) -> Record:
    return {
        "slope": common.slope,
        "slope_ci": common.slope_ci,
        "interval_method": common.interval_method,
        **asdict(common.slope_test),
        "variance_inflation": common.variance_inflation,
        "groups": [result.groups[index][1] for index in common.groups],
        "intercepts": common.intercepts,
        "elevation": asdict(common.elevation_test),
        "shift": asdict(common.shift_test),
    }
