"""The covariance of a maximum-likelihood flat, by jackknife or from the information."""

from dataclasses import replace
from typing import Literal

import numpy as np

from .arrays import Matrix, require_level
from .errors import ParameterError
from .flat_interval_result import FlatIntervals
from .flat_search import sum_derivatives
from .spatial_blocks import (
    INSUFFICIENT_REASON,
    MIN_BLOCKS,
    MIN_ROWS,
    select_row_blocks,
    sum_by_label,
)
from .weighted_flat import WeightedFlatFit

__all__ = ["FlatIntervals", "compute_flat_intervals", "require_interval_kind"]

OBSERVED_INFORMATION = "observed information"
MAX_DOWNDATED_ROWS = 5_000  # beyond this, one row changes the Hessian too little to matter
_MAX_DF = 1_000_000  # stands for a known variance


def require_interval_kind(intervals: str) -> None:
    """Raise ParameterError unless `intervals` is "robust" or "classical"."""
    if intervals not in ("robust", "classical"):
        message = f'intervals must be "robust" or "classical", not {intervals!r}.'
        raise ParameterError(message, parameter="intervals", value=intervals)


def compute_flat_intervals(
    fit: WeightedFlatFit,
    level: float = 0.95,
    intervals: Literal["robust", "classical"] = "robust",
    spatial: bool = False,
) -> FlatIntervals:
    """Return the intervals of a fit with errors for each row, weights or scatter.

    Parameters
    ----------
    fit : WeightedFlatFit
    level : float
    intervals : {"robust", "classical"}
        "robust" is a jackknife, by one Newton step for each row or block that is removed.
        "classical" inverts the observed information, and so trusts the stated errors.
    spatial : bool
        Whether the points are positions whose neighbours may be correlated. If so, the jackknife
        removes blocks in space.

    Raises
    ------
    ParameterError
    """
    require_level(level)
    require_interval_kind(intervals)
    result, model = _estimate_covariance(fit, level, intervals, spatial), fit.likelihood.model
    is_biased = model.has_scatter and model.variances is not None and not fit.exact
    if intervals == "classical" or result.reason or not is_biased:
        return result
    hessian = _replace_variance_information(fit, sum_derivatives(fit.likelihood, fit.chart)[1])
    score_bias = np.append(fit.likelihood.compute_score_bias(fit.chart), [0, 0])
    return replace(result, correction=np.linalg.solve(hessian, score_bias))


def _estimate_covariance(
    fit: WeightedFlatFit, level: float, intervals: str, spatial: bool
) -> FlatIntervals:
    model, df = fit.likelihood.model, fit.degrees_of_freedom
    count = (fit.pca.p - fit.dim) * (fit.dim + 1) + model.has_scatter
    result = FlatIntervals(fit, level, OBSERVED_INFORMATION, np.zeros((count, count)), max(df, 1))
    if df < 1:
        return replace(result, reason=f"Intervals need more than {fit.dim + 1} points.")
    if fit.exact:
        return result
    try:
        row_count = np.count_nonzero(fit.likelihood.weights)
        is_jackknifed = intervals == "robust" and row_count >= max(MIN_ROWS, 2 * (fit.dim + 1))
        if is_jackknifed and spatial and (jackknife := _compute_block_jackknife(result)):
            return jackknife
        hessian = sum_derivatives(fit.likelihood, fit.chart)[1]
        if is_jackknifed:
            return _compute_row_jackknife(result, hessian)
        hessian = _replace_variance_information(fit, hessian)
        root = np.linalg.inv(np.linalg.cholesky(hessian))
    except np.linalg.LinAlgError:
        return replace(result, reason="The likelihood is flat, so the intervals are undetermined.")
    if model.has_scatter:
        return replace(result, root=root)
    dispersion = float(fit.squared_deviations @ fit.likelihood.weights) / df
    if model.variances is not None:
        if intervals == "classical":
            return replace(result, root=root, df=_MAX_DF)
        dispersion = max(dispersion, 1)
    return replace(result, root=root * dispersion**0.5, dispersion=dispersion)


def _compute_row_jackknife(result: FlatIntervals, hessian: Matrix) -> FlatIntervals:
    fit = result.fit
    row_count = int(np.count_nonzero(fit.likelihood.weights))
    total, products = np.zeros(len(hessian)), np.zeros_like(hessian)
    inverse = np.linalg.inv(_replace_variance_information(fit, hessian))
    for _, gradients, hessians in fit.likelihood.iterate_derivatives(fit.chart):
        if row_count > MAX_DOWNDATED_ROWS:
            steps = gradients.T @ inverse
        else:
            remaining = _replace_variance_information(fit, hessian - hessians.transpose(2, 0, 1))
            steps = np.linalg.solve(remaining, gradients.T[..., None])[..., 0]
        total += steps.sum(axis=0)
        products += steps.T @ steps
    covariance = (products - np.outer(total, total) / row_count) * (1 - 1 / row_count)
    root, df = _decompose_covariance(covariance), row_count - fit.dim - 1
    return replace(result, interval_method="jackknife", root=root, df=df)


def _compute_block_jackknife(result: FlatIntervals) -> FlatIntervals | None:
    """Return the intervals from blocks in space, or None if there are too few positions."""
    fit, count = result.fit, len(result.root)
    rows = np.flatnonzero(fit.likelihood.weights)
    likelihood = fit.likelihood.select_rows(rows) if len(rows) < fit.n else fit.likelihood
    residuals, precisions, _ = likelihood.compute_residuals(fit.chart)
    deviations = residuals * np.sqrt(np.einsum("aan->an", precisions) * likelihood.weights)
    deviations /= deviations.std(axis=1, keepdims=True) + 1e-300
    blocks = select_row_blocks(fit.scores.T[:2, rows], deviations)
    if blocks.count < MIN_BLOCKS - 1:
        return None
    sums = np.zeros((count + count**2, blocks.count))
    for chunk, gradients, hessians in likelihood.iterate_derivatives(fit.chart):
        sums += sum_by_label(blocks.labels[chunk], np.vstack([gradients, *hessians]), blocks.count)
    labels = np.zeros(fit.n, np.intp)
    labels[rows] = blocks.labels
    blocks = replace(blocks, labels=labels)
    result = replace(result, interval_method=blocks.describe_method(len(rows)), blocks=blocks)
    if not blocks.is_sufficient:
        return replace(result, reason=INSUFFICIENT_REASON)
    remaining = (sums.sum(axis=1, keepdims=True) - sums).T
    hessians = _replace_variance_information(fit, remaining[:, count:].reshape(-1, count, count))
    steps = np.linalg.solve(hessians, remaining[:, :count, None])[..., 0]
    root = _decompose_covariance(blocks.compute_covariance(steps))
    return replace(result, root=root, df=min(blocks.count - 1, len(rows) - fit.dim - 1))


def _decompose_covariance(covariance: Matrix) -> Matrix:
    """Return R with RᵀR equal to `covariance`, which may be singular and badly scaled."""
    sizes = np.sqrt(covariance.diagonal().clip(0)) + 1e-150
    values, vectors = np.linalg.eigh(covariance / sizes / sizes[:, None])
    return (vectors * np.sqrt(values.clip(0))).T * sizes


def _replace_variance_information(fit: WeightedFlatFit, hessians: Matrix) -> Matrix:
    """Give the variance its expected information where the observed one is unreliable.

    That is at the bound of 0, and where removing a block leaves little curvature.
    """
    if fit.scatter is None:
        return hessians
    precisions = fit.likelihood.compute_residuals(fit.chart)[1][0, 0]
    expected = fit.likelihood.weights @ precisions**2 / 2
    is_unreliable = (hessians[..., -1, -1] < expected / 2) | (fit.scatter == 0)
    replacement = hessians.copy()
    replacement[..., -1, :] = replacement[..., :, -1] = 0
    replacement[..., -1, -1] = expected
    return np.where(is_unreliable[..., None, None], replacement, hessians)
