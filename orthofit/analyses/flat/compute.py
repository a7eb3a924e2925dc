"""The best plane, line or higher flat through chosen columns, and through each group."""

from dataclasses import replace

import numpy as np

from orthofit.core.analysis import Progress, estimate_linear_seconds
from orthofit.core.axis_columns import resolve_columns
from orthofit.core.cache import cache_result
from orthofit.core.groups import encode_groups
from orthofit.core.plane_selection import estimate_search_seconds, select_plane
from orthofit.core.sample import Rows, Sample, select_sample
from orthofit.data.table import Table
from orthofit.errors import ColumnSelectionError
from orthofit.fitting.error_model import InvalidErrorsError
from orthofit.fitting.errors import FitError, UndeterminedError
from orthofit.fitting.flat import fit_flat
from orthofit.fitting.pca import pca
from orthofit.fitting.progress import track_progress, track_stage
from orthofit.fitting.robust import fit_robust

from .error_inputs import parse_error_inputs, resolve_row_errors
from .result import FlatMethod, FlatResult, SubsetFit
from .settings import FlatSettings

__all__ = ["FlatMethod", "FlatResult", "compute_flat", "estimate_seconds", "fit_sample"]

ROBUST_SECONDS_PER_ROW = 5e-6  # up to the size of the search's sample
ROBUST_SAMPLE_ROWS = 20_000
WEIGHTED_SECONDS_PER_ROW = 2e-6


@cache_result(FlatSettings)
def compute_flat(table: Table, settings: FlatSettings, progress: Progress) -> FlatResult:
    """Fit the flat that `settings` describe."""
    names = resolve_columns(table, settings.columns)
    if len(names) < 2:
        message = "columns must name at least two numeric columns."
        raise ColumnSelectionError(message, parameter="columns", columns=tuple(names))
    dim = settings.dim
    if dim is None:
        dim = 1 if settings.fit == "line" else len(names) - 1
    inputs = parse_error_inputs(table, settings, len(names))
    sample = select_sample(table, names, settings.exclude, inputs.columns)
    sample = select_plane(sample, settings, progress)
    errors = resolve_row_errors(sample, inputs)
    method = FlatMethod(
        dim, settings.scale, settings.robust, errors, settings.intervals, settings.level
    )
    with track_progress(progress):
        return fit_sample(sample, method, settings.group, settings.each)


def estimate_seconds(table: Table, settings: FlatSettings) -> float:
    """Return the approximate run time of `compute_flat` and its view."""
    seconds = estimate_linear_seconds(table, settings)
    if settings.robust:
        seconds += ROBUST_SECONDS_PER_ROW * min(table.row_count, ROBUST_SAMPLE_ROWS)
    if settings.errors or any(settings.axis_errors) or settings.weights or settings.scatter:
        seconds += WEIGHTED_SECONDS_PER_ROW * table.row_count
    return seconds + (estimate_search_seconds(table, settings) if settings.plane else 0)


def fit_sample(
    sample: Sample, method: FlatMethod, group: str = "", each: bool = True
) -> FlatResult:
    """Fit a flat to the sample and, with `group` and `each`, to each level of that column.

    With groups, a row is an outlier if its own group's fit sets it aside.
    """
    sample = sample.with_auxiliary(group)
    members = np.flatnonzero(~sample.excluded_mask) if sample.excluded_mask.any() else None
    codes, levels = encode_groups(sample, group) if group else (None, ())
    parts = []
    for code, label in enumerate(levels if each else ()):
        group_members = np.flatnonzero((codes == code) & ~sample.excluded_mask)
        with track_stage(code / len(levels) / 2, (code + 1) / len(levels) / 2):
            parts.append(_fit_group(SubsetFit(sample, method, label, None, group_members)))
    whole = SubsetFit(sample, method, "", None, members)
    if parts and method.robust:
        outliers = np.sort(np.concatenate([part.outlier_indices for part in parts]))
        inliers = np.setdiff1d(_list_members(whole), outliers, assume_unique=True)
        whole = replace(whole, members=inliers, outlier_indices=outliers)
    try:
        with track_stage(0.5 if parts else 0, 1):
            whole = _fit_subset(whole, method.robust and not parts)
    except UndeterminedError as error:
        whole = replace(whole, problem=str(error))
    if whole.fit:
        components = whole.fit.pca
    else:
        components = pca(sample.points[whole.index], scale=method.scale, names=sample.names)
    name = sample.table.get_column(group).name if group else ""
    return FlatResult(sample, method, whole, components, name, levels, codes, tuple(parts))


def _list_members(part: SubsetFit) -> Rows:
    return np.arange(len(part.sample.points)) if part.members is None else part.members


def _fit_subset(part: SubsetFit, is_robust: bool) -> SubsetFit:
    sample, method = part.sample, part.method
    points = sample.points[part.index]
    options = method.errors.build_fit_options(part.index)
    options |= {"scale": method.scale, "names": sample.names}
    try:
        if not is_robust:
            return replace(part, fit=fit_flat(points, method.dim, copy=False, **options))
        robust = fit_robust(points, method.dim, **options)
    except InvalidErrorsError as error:
        if error.row is not None:
            line = sample.table.line_numbers[sample.rows[part.index][error.row]]
            error.args = (f"{error.parameter} at line {line}: {error.cause}.",)
        raise
    members = _list_members(part)
    return replace(
        part,
        fit=robust.fit,
        members=members[~robust.outliers],
        outlier_indices=members[robust.outliers],
        is_dominant_plane=robust.is_dominant_plane,
    )


def _fit_group(part: SubsetFit) -> SubsetFit:
    try:
        return _fit_subset(part, part.method.robust)
    except FitError as error:
        return replace(part, problem=str(error))
