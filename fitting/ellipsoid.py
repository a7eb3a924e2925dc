"""The covariance ellipsoid, whose semi-axes are radius × spread along each component."""

import numpy as np
from numpy.typing import ArrayLike

from .arrays import compute_row_norms, require_level
from .errors import ParameterError
from .pca import PCA


def compute_ellipsoid_radius(level: float, p: int) -> float:
    """Return the radius, in SDs, that holds this fraction of a normal cloud in p dimensions.

    For a cloud with no thickness, give its rank as p.

    >>> round(compute_ellipsoid_radius(0.95, 1), 2)
    1.96
    """
    from scipy.special import chdtri

    require_level(level)
    if p < 1:
        raise ParameterError(f"p must be at least 1, not {p}.", parameter="p", value=p)
    return float(np.sqrt(chdtri(p, 1 - level)))


def ellipsoid_share(result: PCA, points: ArrayLike, radius: float) -> float:
    """Return the fraction of the analysis's (n, p) points that lie inside its ellipsoid."""
    whitened = result.scores(points, result.rank) / result.spreads[: result.rank]
    return float(np.mean(compute_row_norms(whitened) <= radius))
