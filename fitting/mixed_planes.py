"""Recognise a single plane that was fitted through several surfaces."""

import numpy as np

from .arrays import Matrix
from .flat_result import FlatFit

MIN_RMS_RATIO = 4  # a surface counts if it is this many times thinner than the single fit

_MIN_ROWS = 200
_MIN_THICKNESS = 0.03  # the RMS over the smaller SD along the plane
_SAMPLE_ROWS = 3_000
_QUERY_COUNT, _NEIGHBOUR_COUNT = 64, 16
_MAX_LOCAL_THICKNESS = 0.4  # its lower quartile is about 0.6 in a solid cloud
_MIN_SHARE, _MIN_TOTAL_SHARE = 0.05, 0.3  # of the points, for one surface and for all


def can_mix_planes(fit: FlatFit) -> bool:
    """Return whether a plane in three variables is thick, although its points are locally flat.

    This takes a few milliseconds, and spares most data the search for planes.
    """
    if (fit.pca.p, fit.dim) != (3, 2) or fit.n < _MIN_ROWS:
        return False
    if fit.rms <= _MIN_THICKNESS * fit.pca.spreads[1]:
        return False
    sample = _sample_points(fit) / fit.pca.spreads[0]
    squares = (sample**2).sum(axis=1) - 2 * sample[:_QUERY_COUNT] @ sample.T
    neighbours = sample[np.argpartition(squares, _NEIGHBOUR_COUNT)[:, :_NEIGHBOUR_COUNT]]
    spreads = np.linalg.svd(neighbours - neighbours.mean(axis=1, keepdims=True), compute_uv=False)
    is_thin = spreads[:, 2] < np.minimum(
        _MAX_LOCAL_THICKNESS * spreads[:, 1],
        _NEIGHBOUR_COUNT**0.5 * fit.rms / fit.pca.spreads[0] / MIN_RMS_RATIO,
    )
    return bool(is_thin.mean() >= 0.25)


def count_mixed_planes(fit: FlatFit) -> int:
    """Return the number of large planes among the points of `fit` if it mixes several, else 0."""
    if not can_mix_planes(fit):
        return 0
    from .planes import find_planes

    sample = _sample_points(fit)
    shares = [
        share
        for plane in find_planes(sample).planes
        if (share := len(plane.indices) / len(sample)) >= _MIN_SHARE
        and plane.fit.rms * MIN_RMS_RATIO < fit.rms
    ]
    return len(shares) if len(shares) > 1 and sum(shares) >= _MIN_TOTAL_SHARE else 0


def _sample_points(fit: FlatFit) -> Matrix:
    """Return a seeded sample in random order, in working units."""
    rows = np.random.default_rng(0).choice(fit.n, min(fit.n, _SAMPLE_ROWS), replace=False)
    return (fit.points[rows] - fit.mean) / fit.pca.scale
