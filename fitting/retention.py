"""How many components to keep, by parallel analysis."""

from __future__ import annotations  # so that numpy.random loads only when it is used

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Matrix, Vector, as_points
from .pca import PCA

_LEVEL = 0.95
_MIN_ROUNDS, _MAX_ROUNDS = 10, 200
_MAX_SHUFFLED_CELLS = 4e6  # the work for all rounds, counted in shuffled cells
_MIN_WISHART_ROWS = 500  # from here on, chance correlations hardly depend on the columns' shapes


@dataclass(frozen=True, eq=False)
class Retention:
    """What chance alone gives, and how many components beat it."""

    thresholds: Vector  # (k,) 95th percentile of each eigenvalue for unrelated columns
    keep: int  # the number of leading components above their thresholds
    rounds: int  # the number of chance tables drawn


def parallel_analysis(result: PCA, points: ArrayLike, seed: int = 0) -> Retention:
    """Compare the eigenvalues of the (n, p) points with those of unrelated columns.

    The chance columns keep their variances, so this suits covariance and correlation alike.

    Parameters
    ----------
    result : PCA
        The components of `points`.
    points : array_like of shape (n, p)
    seed : int
    """
    rng = np.random.default_rng(seed)
    n, p, k = result.n, result.p, len(result.spreads)
    size = result.spreads[0]  # work relative to this, so that no product is out of range
    if n >= max(_MIN_WISHART_ROWS, p + 1):
        matrices = _iterate_wishart_covariances(result.sd / result.scale / size, n, rng)
        cells = p * p
    else:
        matrices = _iterate_shuffled_covariances(
            (as_points(points, p) - result.mean) / result.scale / size, rng
        )
        cells = n * p
    rounds = int(np.clip(_MAX_SHUFFLED_CELLS / (cells + k**3 / 100), _MIN_ROUNDS, _MAX_ROUNDS))
    null_eigenvalues = [np.linalg.eigvalsh(matrix)[::-1] for matrix in islice(matrices, rounds)]
    thresholds = np.quantile(null_eigenvalues, _LEVEL, axis=0, method="weibull").clip(0) * size**2
    is_significant = result.eigenvalues > thresholds * (1 + 1e-12)
    return Retention(thresholds, int(np.cumprod(is_significant).sum()), rounds)


def _iterate_shuffled_covariances(centred: Matrix, rng: np.random.Generator) -> Iterator[Matrix]:
    """Yield (k, k) matrices with the eigenvalues of the table after shuffling each column."""
    n, p = centred.shape
    columns = np.ascontiguousarray(centred.T) / np.sqrt(n - 1)
    while True:
        rng.permuted(columns, axis=1, out=columns)
        yield columns @ columns.T if p <= n else columns.T @ columns


def _iterate_wishart_covariances(sd: Vector, n: int, rng: np.random.Generator) -> Iterator[Matrix]:
    """Yield (p, p) covariances of n unrelated normal rows, rescaled to have exactly these SDs."""
    p = len(sd)
    while True:
        # Bartlett's decomposition draws the triangular root of a scatter matrix without its rows.
        root = np.tril(rng.standard_normal((p, p)), -1)
        np.fill_diagonal(root, np.sqrt(rng.chisquare(n - 1 - np.arange(p))))
        root *= (sd / np.linalg.norm(root, axis=1))[:, None]
        yield root @ root.T
