"""The columns of the row export, and the other exported tables."""

from typing import Any

import numpy as np

from orthofit.core.sheet import (
    Labels,
    RowColumns,
    Sheet,
    SheetColumns,
    build_distance_columns,
    build_fitted_columns,
    build_status_labels,
    create_sheet,
)
from orthofit.fitting.arrays import Matrix
from orthofit.fitting.uncertainty import label_block_rows
from orthofit.fitting.weighted_flat import WeightedFlatFit

from .result import FlatResult, SubsetFit
from .script import has_blocks, list_error_columns


def build_row_columns(result: FlatResult, fitted: bool = True) -> RowColumns:
    """Return each point's results. `fitted` adds positions, in the file's terms, and blocks."""
    sample, decomposition = result.sample, result.pca
    is_signed, indices = result.method.dim == decomposition.p - 1, np.arange(len(sample.points))
    columns: RowColumns = {"status": build_status_labels(sample, result.whole.outlier_indices)}
    if result.whole.fit and fitted:
        columns |= _build_positions(result, "fitted_", result.whole.compute_fitted_points(indices))
        if result.method.errors.inputs.has_scatter and result.method.errors.sds is not None:
            positions = result.whole.compute_fitted_points(indices, is_true_position=True)
            columns |= _build_positions(result, "true_", positions)
    if result.whole.fit:
        columns |= build_distance_columns("", result.distances, is_signed)
    scores = decomposition.scores(sample.points, decomposition.rank)
    determined = np.flatnonzero(~decomposition.undetermined[: decomposition.rank])
    columns |= {f"PC{k + 1}": scores[:, k] for k in determined}
    columns |= list_error_columns(result)
    if fitted:
        columns |= _build_block_column("block", [result.whole])
    if result.codes is None:
        return columns
    columns["group"] = Labels(result.codes, result.levels)
    if not result.groups:
        return columns
    positions, distances = np.full(sample.points.shape, np.nan), np.full(len(indices), np.nan)
    for code, part in enumerate(result.groups):
        if part.fit:
            members = np.flatnonzero(result.codes == code)
            positions[members] = part.compute_fitted_points(members)
            distances[members] = part.fit.compute_distances(sample.points[members])
    columns |= _build_positions(result, "group_fitted_", positions)
    columns |= build_distance_columns("group_", distances, is_signed)
    return columns | _build_block_column("group_block", list(result.groups))


def build_sheets(result: FlatResult) -> list[Sheet]:
    """Return the eigenvalues and, with groups, their table and the angles between them."""
    decomposition = result.pca

    def tabulate_eigenvalues() -> SheetColumns:
        return {
            "component": [f"PC{k + 1}" for k in range(len(decomposition.eigenvalues))],
            "eigenvalue": decomposition.eigenvalues,
            "explained": decomposition.explained,
            "cumulative": np.cumsum(decomposition.explained).clip(max=1),
        }

    sheets = [create_sheet("Eigenvalues", tabulate_eigenvalues)]
    if result.groups:
        sheets.append(create_sheet("Groups", lambda: _tabulate_groups(result)))
    if sum(part.fit is not None for part in result.groups) > 1 and (
        result.method.dim in (1, decomposition.p - 1)
    ):
        sheets.append(create_sheet("Angles", lambda: _tabulate_angles(result)))
    return sheets


def _build_positions(result: FlatResult, prefix: str, points: Matrix) -> RowColumns:
    return build_fitted_columns(prefix, result.sample.names, result.sample.restore_points(points))


def _build_block_column(name: str, parts: list[SubsetFit]) -> RowColumns:
    """Return each point's jackknife block from 1, or 0, if any of `parts` uses blocks."""
    numbers = np.zeros(len(parts[0].sample.points))
    for part in filter(has_blocks, parts):
        assert part.cone is not None
        numbers[part.index] = np.add(label_block_rows(part.cone), 1)  # type: ignore[arg-type]
    return {name: numbers} if numbers.any() else {}


def _tabulate_groups(result: FlatResult) -> SheetColumns:
    rows = [_describe_group(result, part) for part in result.groups]
    columns: dict[str, Any] = {}
    for name in dict.fromkeys(name for row in rows for name in row):
        values = [row.get(name) for row in rows]
        is_text = any(isinstance(value, str) for value in values)
        columns[name] = [value or "" for value in values] if is_text else np.array(values, float)
    return columns


def _describe_group(result: FlatResult, part: SubsetFit) -> dict[str, Any]:
    fit, sample = part.fit, result.sample
    if fit is None:
        return {"group": part.label, "undetermined": part.problem}
    row: dict[str, Any] = {"group": part.label, "rows_used": fit.n}
    if result.method.robust:
        row["outliers"] = len(part.outlier_indices)
    row |= {"rms": fit.rms, "peak_to_valley": fit.peak_to_valley, **part.angles}
    if cone := part.cone:
        limits = {"cone": (("major", "minor"), cone.half_angles)}
        intervals = (cone.dip_interval, cone.dip_direction_interval)
        limits |= {k: (("low", "high"), v) for k, v in zip(part.angles, intervals, strict=False)}
        for name, (suffixes, values) in limits.items():
            row |= {f"{name}_{s}": v for s, v in zip(suffixes, values or (None, None), strict=True)}
        row["interval_method"] = cone.interval_method
    if part.chi_square:
        row |= dict(zip(("chi_square", "degrees_of_freedom"), part.chi_square, strict=True))
    if isinstance(fit, WeightedFlatFit) and fit.scatter is not None:
        row |= {"scatter": fit.scatter, "vertical_scatter": fit.vertical_scatter}
    means = sample.restore_points(fit.mean)
    row |= {f"mean_{name}": value for name, value in zip(sample.names, means, strict=True)}
    for prefix, vector in (("normal", fit.original_normal), ("direction", fit.original_direction)):
        if vector is not None:
            row |= {f"{prefix}_{name}": v for name, v in zip(sample.labels, vector, strict=True)}
    return row if fit.offset is None else row | {"constant": fit.offset}


def _tabulate_angles(result: FlatResult) -> SheetColumns:
    first, second, degrees = zip(*result.compute_group_angles(), strict=True)
    return {"first": list(first), "second": list(second), "degrees": np.array(degrees)}
