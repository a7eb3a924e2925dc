"""The one decomposition of a training set from which PCR, PLS and least squares all follow."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from .arrays import EPSILON, Matrix, Vector
from .errors import MagnitudeError
from .regression_data import SufficientStatistics

_WELL_CONDITIONED = 1e-7  # smallest over largest singular value that a plain SVD resolves well
_SIMILAR_UNITS = 1e4  # largest over smallest column length, likewise


@dataclass(frozen=True, eq=False)
class Basis:
    """A regression in the coordinates of its r principal components, where X is diagonal."""

    mean: Vector  # (p + 1,) from the data's origin, the response last
    sd: Vector  # (p + 1,) 0 for a constant column
    values: Vector  # (r,) singular values, largest first
    axes: Matrix  # (r, p) turns centred predictors in their original units into scores
    response: Vector  # (r,) the centred response along each unit-length score
    total: float  # the response's sum of squares
    divisors: Vector  # (p,) by which each predictor is scaled
    effort: int  # the cost of the decomposition, in plain SVDs

    @property
    def rank(self) -> int:
        """The number of independent directions among the predictors."""
        return len(self.values)


def decompose_statistics(statistics: SufficientStatistics, size: Vector, scale: bool) -> Basis:
    """Return the basis of statistics whose (p + 1,) columns were rounded at magnitude `size`.

    A constant predictor gets no weight, with or without scaling.
    """
    n, root = statistics.n, statistics.root
    length = np.sqrt(np.einsum("ij,ij->j", root, root))
    # How long a column could be through rounding alone: in storage, then in the factorisation.
    noise = EPSILON * (4 * n**0.5 * (size + np.abs(statistics.mean)) + (64 + n**0.5) * length)
    length[length <= noise] = 0.0
    varying = np.flatnonzero(length[:-1])
    sd = length / math.sqrt(n - 1)
    divisors = sd[varying] if scale else 1.0
    left, values, right, effort = _compute_truncated_svd(
        root[:, varying] / divisors, noise[varying] / divisors, n - 1
    )
    axes = np.zeros((len(values), len(length) - 1))
    axes[:, varying] = right / divisors
    response = root[:, -1] @ left
    response[np.abs(response) <= 8 * EPSILON * length[-1]] = 0.0
    all_divisors = np.ones(len(length) - 1)
    all_divisors[varying] = divisors
    total = float(length[-1] ** 2)
    return Basis(statistics.mean, sd, values, axes, response, total, all_divisors, effort)


def _compute_truncated_svd(
    matrix: Matrix, noise: Vector, max_rank: int
) -> tuple[Matrix, Vector, Matrix, int]:
    """Return the SVD, without directions that the (p,) columns' noise explains, and its cost."""
    left, values, right = _compute_thin_svd(matrix)
    left, values, right = left[:, :max_rank], values[:max_rank], right[:max_rank]
    floor = math.sqrt(len(noise))
    if not len(noise) or values[-1] > max(_WELL_CONDITIONED * values[0], floor * noise.max()):
        return left, values, right, 1

    # The rank is judged in units of each column's noise, so it does not depend on their units.
    span, strengths, _ = _compute_thin_svd(matrix / noise)
    span = span[:, : min(max_rank, np.count_nonzero(strengths > floor))]
    length = np.linalg.norm(matrix, axis=0)
    if length.max() <= _SIMILAR_UNITS * length.min() or not span.size:
        left, values, right = _compute_thin_svd(span.T @ matrix)
        return span @ left, values, right, 3
    left, values, right = _compute_jacobi_svd(span.T @ matrix)
    if (10 * values <= np.abs(right) @ noise).any():
        raise _create_scaling_error()
    return span @ left, values, right, 8


def _compute_thin_svd(matrix: Matrix) -> tuple[Matrix, Vector, Matrix]:
    # LAPACK is quicker on the tall orientation.
    right, values, left = np.linalg.svd(matrix.T, full_matrices=False)
    return left.T, values, right.T


def _compute_jacobi_svd(matrix: Matrix) -> tuple[Matrix, Vector, Matrix]:
    """Return the SVD of an (r, p) matrix, r <= p, accurate whatever the scale of each column."""
    from scipy.linalg.lapack import dgejsv

    values, right, left, work, _, failed = dgejsv(matrix.T, joba=2, jobp=0)  # full pivoting
    if failed:
        raise _create_scaling_error()
    return left, values * (work[0] / work[1]), right.T


def _create_scaling_error() -> MagnitudeError:
    return MagnitudeError(
        "Some predictors are collinear, and their rounding error is larger than other predictors. "
        "Set scale=True, or remove the redundant ones.",
        parameter="scale",
        suggestion={"scale": True},
    )
