"""Critical values for the cone. Importing SciPy for them would double a small command's time."""

import math
from functools import cache, lru_cache

import numpy as np

from .arrays import Vector


def compute_f2_limit(level: float, df: float) -> float:
    """Return 2F / df, where F is the `level` quantile with 2 and `df` degrees of freedom."""
    return math.expm1(-2 * math.log1p(-level) / df)


def compute_hotelling_limit(level: float, df: float) -> float:
    """Return the `level` quantile of Hotelling's T² in two variables with `df` above 1."""
    return df * compute_f2_limit(level, df - 1)


@lru_cache(maxsize=256)
def compute_t_quantile(level: float, df: float) -> float:
    """Return the t for which Student's distribution has probability `level` between ±t.

    Examples
    --------
    >>> round(compute_t_quantile(0.95, 5), 4)
    2.5706
    """
    # With t = √df tan(angle), the density of the angle is proportional to cos(angle)^(df - 1).
    # Its integral is concave, so Newton's method converges from 0.
    nodes, weights = _get_quadrature_rule()
    target = level * math.sqrt(math.pi) / 2
    target *= math.exp(math.lgamma(df / 2) - math.lgamma((df + 1) / 2))
    angle = 0.0
    for _ in range(50):
        integral = angle * float(weights @ np.cos(angle * nodes) ** (df - 1))
        step = (target - integral) / math.cos(angle) ** (df - 1)
        angle += step
        if step <= 1e-10 * angle:
            break
    return math.sqrt(df) * math.tan(angle)


@cache
def _get_quadrature_rule() -> tuple[Vector, Vector]:
    """Return the nodes and weights of a Gauss–Legendre rule from 0 to 1."""
    nodes, weights = np.polynomial.legendre.leggauss(32)
    return (nodes + 1) / 2, weights / 2
