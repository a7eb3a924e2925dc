"""Prediction intervals, and a test of whether a new row lies among the training rows."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .arrays import EPSILON, Mask, Matrix, Vector, require_level
from .factor_matrix import Predictors, to_dense
from .regression import RegressionPath, require_components

_OUTSIDE_QUANTILE = 0.995  # for each of the two distances, so about 1% of typical rows are flagged
_SELECTION_PENALTY = 3  # set by the coverage benchmark
_BLOCK_CELLS = 1_000_000


@dataclass(frozen=True, eq=False)
class Predictions:
    """Predictions for n new rows.

    Attributes
    ----------
    values, lower, upper : ndarray of shape (n,)
        The prediction, and the interval for a new observation.
    leverage : ndarray of shape (n,)
        1/n plus the squared distance from the training mean within the model's components.
    residual_distance : ndarray of shape (n,)
        The distance of the predictors, as scaled, from the space of those components.
    max_leverage, max_residual_distance : float
        The limits of the training data.
    """

    values: Vector
    lower: Vector
    upper: Vector
    level: float
    leverage: Vector
    residual_distance: Vector
    max_leverage: float
    max_residual_distance: float

    @property
    def is_outside(self) -> Mask:
        """Which rows lie outside the training data, where the interval cannot be trusted."""
        return (self.leverage > self.max_leverage) | (
            self.residual_distance > self.max_residual_distance
        )


def predict_with_intervals(
    path: RegressionPath,
    m: int,
    x: Predictors,
    training_x: Predictors,
    held_out_errors: Vector,
    sample_count: int,
    level: float,
) -> Predictions:
    """Predict for `x` with m components.

    The error variance comes from the cross-validated `held_out_errors`, so it includes the bias
    of a model with few components. `sample_count` is the number of independent training samples.
    """
    from scipy.special import chdtri, fdtri, stdtrit

    require_components(m, path.count)
    require_level(level)
    row_count, spare = len(held_out_errors), max(sample_count - m - 1, 1)
    leverage, distance = _compute_distances(path, m, x, row_count)
    own_leverage, own_distance = _compute_distances(path, m, training_x, row_count)

    # A held-out error has variance σ²/(1 − h), and the error of a new row σ²(1 + h).
    replication = row_count / sample_count
    mean_leverage = (m + 1) / sample_count
    shrinkage = np.maximum(1 - replication * own_leverage, 1 / sample_count)
    # The same errors chose m, which makes them too small by a fraction of order 1/spare.
    variance = np.mean(held_out_errors**2 * shrinkage) * (1 + _SELECTION_PENALTY / spare)
    margin = stdtrit(spare, (1 + level) / 2) * np.sqrt(variance * (1 + replication * leverage))

    # Hotelling's limit for a new observation, and never below a training row.
    hotelling = m * (sample_count + 1) / sample_count / (spare + 1)
    hotelling *= fdtri(max(m, 1), spare + 1, _OUTSIDE_QUANTILE)
    max_leverage = max(1 / row_count + hotelling / replication, own_leverage.max() * (1 + 1e-9))

    # Box's scaled chi-square fits the squared distances. Training rows are closer than new ones
    # to components that were fitted to them, by about (1 − h)/(1 + h).
    size = own_distance.max()
    if size > 0:
        squares = (own_distance / size) ** 2
        degrees = 2 * squares.mean() ** 2 / max(squares.var(), EPSILON)
        quantile = squares.mean() / degrees * chdtri(degrees, 1 - _OUTSIDE_QUANTILE)
        inflation = (1 + mean_leverage) / max(1 - mean_leverage, 1 / sample_count)
        size *= np.sqrt(max(quantile, 1.0) * inflation)
    rounding = 1e-7 * np.linalg.norm(path.sd / path.basis.divisors)
    values = path.predict(x, m)
    return Predictions(
        values,
        values - margin,
        values + margin,
        level,
        leverage,
        distance,
        float(max_leverage),
        float(max(size, rounding)),
    )


def _compute_distances(
    path: RegressionPath, m: int, x: Predictors, training_count: int
) -> tuple[Vector, Vector]:
    """Return the (n,) leverages and residual distances of `x`."""
    basis, components = path.basis, path.components[:m]
    weights: Matrix = components / basis.values @ basis.axes
    loadings: Matrix = components * basis.values @ basis.axes * basis.divisors
    leverage, distance = np.empty((2, len(x)))
    step = max(_BLOCK_CELLS // x.shape[1], 1)
    for start in range(0, len(x), step):
        block = slice(start, start + step)
        centred = to_dense(x[block]) - path.origin - basis.mean[:-1]
        scores = centred @ weights.T
        leverage[block] = 1 / training_count + np.vecdot(scores, scores)
        distance[block] = np.linalg.norm(centred / basis.divisors - scores @ loadings, axis=1)
    return leverage, distance
