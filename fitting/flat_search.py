"""Minimise a `FlatLikelihood`: scan orientations on a sample, then refine by Newton's method."""

from dataclasses import replace

import numpy as np

from .arrays import Matrix, Vector
from .errors import ConvergenceError
from .flat_likelihood import FlatLikelihood, LocalChart
from .progress import report_iteration, track_stage

_SAMPLE_ROWS = 1_500
_SCAN_DIRECTIONS = 96
_REFINED_STARTS = 3
_MAX_ITERATIONS = 100
_MAX_HALVINGS = 40
_MIN_STEP = 1e-13  # in radians or SDs; it ends the search where the loss itself is rounding
_TOLERANCE = 1e-9  # of the predicted decrease, relative to the mean loss of one row


def search_flat(likelihood: FlatLikelihood, dim: int, scale: Vector) -> LocalChart:
    """Return the flat of `dim` dimensions with the least loss. `scale` is the (p,) positive SDs.

    Raises
    ------
    ConvergenceError
    """
    rows = np.flatnonzero(likelihood.weights)
    sample = likelihood.select_rows(rows[:: -(-len(rows) // max(_SAMPLE_ROWS, 10 * len(scale)))])
    starts = [_create_chart(sample, normals, scale) for normals in _list_starts(sample, dim, scale)]
    starts.sort(key=sample.compute_loss)
    with track_stage(0, 0.05):
        minima = [_minimize_loss(sample, start) for start in starts[:_REFINED_STARTS]]
    for start in sorted(filter(None, minima), key=likelihood.compute_loss) + starts[:1]:
        if chart := _minimize_loss(likelihood, start):
            return chart
    raise ConvergenceError(
        f"The search for the maximum-likelihood fit did not converge in {_MAX_ITERATIONS} steps. "
        "The errors may be as large as the spread of the points, or some may be 0 across the fit.",
        parameter="errors",
    )


def sum_derivatives(likelihood: FlatLikelihood, chart: LocalChart) -> tuple[Vector, Matrix]:
    """Return half the (k,) gradient and half the (k, k) Hessian of the loss."""
    chunks = [(g.sum(axis=-1), h.sum(axis=-1)) for _, g, h in likelihood.iterate_derivatives(chart)]
    gradients, hessians = zip(*chunks, strict=True)
    return np.sum(gradients, axis=0), np.sum(hessians, axis=0)


def _list_starts(sample: FlatLikelihood, dim: int, scale: Vector) -> list[Matrix]:
    """Return (q, p) normals: of orthogonal fits in several units, and the best of a scan."""
    p, weights, variances = len(scale), sample.weights, sample.model.diagonal
    centred = sample.columns.T - sample.columns @ weights / weights.sum()
    root = np.linalg.qr(centred * np.sqrt(weights)[:, None], mode="r")
    units = [sample.units]
    if variances is not None:
        sds = np.sqrt(np.median(variances, axis=1))
        units += [scale, np.maximum(sds, 1e-6 * scale * ((sds / scale).max() or 1))]
    starts = [np.linalg.svd(root / unit)[2][dim:] / unit for unit in units]
    if variances is None or dim < p - 1:
        return starts
    # The loss can have several minima where the errors differ much between rows.
    normals = np.random.default_rng(0).normal(size=(_SCAN_DIRECTIONS, p)) / scale
    with np.errstate(all="ignore"):
        precisions, heights = weights / (normals**2 @ variances), normals @ sample.columns
        means = np.einsum("sn,sn->s", precisions, heights) / precisions.sum(axis=1)
        losses = np.einsum("sn,sn->s", precisions, (heights - means[:, None]) ** 2)
    return starts + list(normals[np.argsort(losses)[:2], None])


def _create_chart(likelihood: FlatLikelihood, normals: Matrix, scale: Vector) -> LocalChart:
    q = len(normals)
    frame = np.linalg.qr((normals * scale).T, mode="complete")[0].T / scale
    chart = LocalChart(frame[:q], frame[q:], np.zeros(q), 0.0, scale)
    if likelihood.model.has_scatter:
        heights = frame[0] @ likelihood.columns
        measured = likelihood.compute_covariances(frame[:1], frame[:1])
        variance = max(heights.var() - np.median(measured), heights.var() / 10)
        chart = replace(chart, variance=float(variance))
    return likelihood.center_chart(chart)


def _minimize_loss(likelihood: FlatLikelihood, chart: LocalChart) -> LocalChart | None:
    """Return the local minimum below `chart`, or None if the search does not converge."""
    loss, weights = likelihood.compute_loss(chart), likelihood.weights
    for iteration in range(_MAX_ITERATIONS if np.isfinite(loss) else 0):
        report_iteration(iteration, typical_count=4)
        with np.errstate(all="ignore"):
            gradient, hessian = sum_derivatives(likelihood, chart)
        if not np.isfinite(hessian).all():
            return None
        step = _compute_newton_step(gradient, hessian)
        if (
            likelihood.model.has_scatter
            and chart.variance == 0
            and max(gradient[-1], -step[-1]) > 0
        ):
            step = np.append(_compute_newton_step(gradient[:-1], hessian[:-1, :-1]), 0)
        row_loss = weights.mean() if likelihood.model.has_scatter else loss / len(weights)
        decrease = -float(gradient @ step)
        is_rounding = not likelihood.model.has_scatter and np.abs(step).max() < _MIN_STEP
        if is_rounding or decrease <= _TOLERANCE * row_loss + 1e-13 * abs(loss):
            return chart.apply_step(step)
        for _ in range(_MAX_HALVINGS):
            trial = chart.apply_step(step)
            if (trial_loss := likelihood.compute_loss(trial)) < loss:
                break
            step /= 2
        else:
            # Rounding in the loss hides a decrease that is far below the statistical error.
            return chart if decrease <= 1e-2 * row_loss else None
        chart, loss = trial, trial_loss
    return None


def _compute_newton_step(gradient: Vector, hessian: Matrix) -> Vector:
    """Return the Newton step, with negative curvature reflected so that it descends."""
    sizes = np.sqrt(np.abs(hessian.diagonal())) + 1e-150
    values, vectors = np.linalg.eigh(hessian / sizes / sizes[:, None])
    return -(vectors @ (gradient / sizes @ vectors / np.maximum(np.abs(values), 1e-12))) / sizes
