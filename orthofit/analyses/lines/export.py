"""The columns of the row export, and the exported tables."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from orthofit.core.sheet import (
    USED,
    Labels,
    RowColumns,
    Sheet,
    SheetColumns,
    build_fitted_columns,
    build_status_labels,
    create_sheet,
    pad_excluded_rows,
)
from orthofit.fitting.arrays import Mask, Matrix, Vector
from orthofit.fitting.lines import Line
from orthofit.fitting.lines.agreement import compute_differences

from .compute import LinesResult
from .inputs import restore_values
from .records import to_record

ERROR_COLUMNS = ("x_error_sd", "y_error_sd", "error_correlation")
NEAR_LIMIT = "near the censoring limit"
Row = dict[str, Any]


def build_row_columns(result: LinesResult) -> RowColumns:
    """Return each line's fitted point in the file's units, and residual on the fitted scale."""
    sample, pairs = result.sample, result.comparison.pairs
    columns: RowColumns = {"status": build_status_labels(sample)}
    if result.inputs.columns.has_duplicates:
        columns |= zip(("x_mean", "y_mean"), result.inputs.values.T, strict=True)
    if pairs.error_model == "per_point":
        columns |= zip(ERROR_COLUMNS, pad_excluded_rows(sample, pairs.errors.T).T, strict=True)
    for key, line in result.comparison.lines.items():
        if line.errors.ndim == 2:  # the line has the errors of the used points only
            fitted = pad_excluded_rows(sample, line.project_points(sample.used_points))
        else:
            fitted = line.project_points(sample.points)
        restored = restore_values(fitted, result.log_axes)
        columns |= build_fitted_columns(f"{key}_fitted_", sample.names, restored)
        columns[f"{key}_residual"] = _compute_residuals(line, sample.points - fitted)
        if line.row_mask is not None:
            columns[f"{key}_status"] = _label_range(result, line.row_mask)
            if result.groups:
                columns[f"{key}_group_status"] = _label_range(result, _merge_masks(result, key))
    if result.agreement:
        is_percent, (x, y) = result.agreement.is_percent, result.inputs.readings.T
        name = "difference_percent" if is_percent else "difference"
        columns[name] = compute_differences(x, y, is_percent)
    return columns


def build_sheets(result: LinesResult) -> list[Sheet]:
    """Return the table of lines, and those of the groups, the bias and the agreement."""
    tables = {
        "Lines": (True, _iterate_lines),
        "Groups": (result.groups, _iterate_group_lines),
        "Common slopes": (result.comparison.common_slopes, _iterate_common_slopes),
        "Bias": (result.settings.at, _iterate_biases),
        "Agreement": (result.agreement, lambda record: [record["agreement"]]),
    }
    return [
        create_sheet(title, lambda iterate=iterate: _to_columns(list(iterate(to_record(result)))))  # type: ignore[misc]
        for title, (is_present, iterate) in tables.items()
        if is_present
    ]


def _compute_residuals(line: Line, steps: Matrix) -> Vector:
    """Return the steps' lengths: positive above the line, or to its right if y is exact."""
    if line.direction is None or line.vertical or not line.errors[1].any():
        side = steps[:, 0]
    else:
        side = steps @ np.array([-line.direction[1], line.direction[0]])
    return np.copysign(np.hypot(*steps.T), side) + 0.0


def _merge_masks(result: LinesResult, method: str) -> Mask:
    """Return which used points their own group's line was fitted to."""
    mask = np.zeros(result.comparison.n, bool)
    for _, _, fit in result.groups:
        if fit.comparison:
            mask[fit.rows] = fit.comparison.lines[method].row_mask
    return mask


def _label_range(result: LinesResult, mask: Mask) -> Labels:
    codes = np.full(len(result.sample.rows), 2)
    codes[~result.sample.excluded_mask] = ~mask
    return Labels(codes, (USED, NEAR_LIMIT, ""))


def _iterate_lines(record: Row) -> Iterator[Row]:
    for key, line in record["lines"].items():
        omitted = ("bias", "point", "vertical", "unbounded")
        yield {"line": key} | {name: value for name, value in line.items() if name not in omitted}


def _iterate_group_lines(record: Row) -> Iterator[Row]:
    for group in record["groups"]:
        common = {"group": group["group"], "rows_used": group["rows_used"], "r": group.get("r")}
        for row in list(_iterate_lines(group)) or [{"notes": group["notes"]}]:
            yield common | row


def _iterate_common_slopes(record: Row) -> Iterator[Row]:
    for key, common in record["common_slope"].items():
        yield {"line": key} | {k: v for k, v in common.items() if k not in ("groups", "intercepts")}


def _iterate_biases(record: Row) -> Iterator[Row]:
    for key, line in record["lines"].items():
        yield from ({"line": key} | bias for bias in line["bias"])


def _flatten_row(row: Row, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield the cells of a JSON object: an interval as two, and an inner object's with a prefix."""
    for name, value in row.items():
        if isinstance(value, dict):
            yield from _flatten_row(value, f"{name}_")
        elif name == "limits" or name.endswith("_ci"):
            yield from zip((f"{name}_low", f"{name}_high"), value or (None, None), strict=True)
        else:
            yield prefix + name, " ".join(value) if name == "notes" else value


def _to_columns(rows: list[Row]) -> SheetColumns:
    cells = [dict(_flatten_row(row)) for row in rows]
    columns: dict[str, Any] = {}
    for name in dict.fromkeys(name for row in cells for name in row):
        values = [row.get(name) for row in cells]
        if any(isinstance(value, str) for value in values):
            columns[name] = [value or "" for value in values]
        else:
            numbers = np.array(values, dtype=float)
            columns[name] = np.where(np.isfinite(numbers), numbers, np.nan)
    return columns
