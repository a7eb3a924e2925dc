"""How far from a flat an inlier may lie, judged from a core of rows that are trusted."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .arrays import Mask, Matrix, Vector
from .flat import FlatFit

_GROWTH_TAIL = 0.005  # the core is the rows inside this tail probability
_FALSE_DISCOVERY_RATE = 0.01  # on clean data, also the chance that any row is set aside
_SELECTION_EXPONENT = 3.0  # fitted by simulation: see `OutlierModel.from_fit`
_MAX_LEVERAGE = 1e4  # or a gross error in roughly the right direction would pass


@dataclass(frozen=True, eq=False)
class OutlierModel:
    """The flat through a core of rows, and how far an inlier may lie from it.

    Distances are in units of the core's own scatter. Their squares are a weighted sum of
    chi-squares, which is matched in three moments by shift + (1 - shift) F(shape, shape × df).
    """

    fit: FlatFit
    scatter: float  # the root mean square distance expected of an inlier
    shift: float
    shape: float
    rounding_distance: float  # distances up to this come from rounding

    @classmethod
    def from_fit(
        cls, fit: FlatFit, candidate_count: int, rounding_distance: float
    ) -> "OutlierModel":
        """Measure a fit to rows that were chosen, for lying close, from `candidate_count` rows."""
        from scipy.special import chdtr, chdtri

        if fit.exact:
            return cls(fit, fit.flat.tolerance, 0.0, 1.0, rounding_distance)
        spreads = fit.pca.spreads[fit.dim :]
        weights = (spreads / np.hypot.reduce(spreads)) ** 2
        second, third = float(np.sum(weights**2)), float(np.sum(weights**3))
        shape = second**3 / third**2
        df = fit.n - fit.dim - 1
        # The core lacks its tail. And among few rows, some subset is very flat by chance:
        # the more so, the more rows were left out and the fewer are to spare.
        tail = chdtr(shape + 2, chdtri(shape, _GROWTH_TAIL)) / (1 - _GROWTH_TAIL)
        selection = (candidate_count / fit.n) ** (_SELECTION_EXPONENT * (fit.dim + 1) / df)
        scatter = fit.rms * np.sqrt(fit.n / df / tail) * selection
        return cls(fit, float(scatter), 1 - second**2 / third, shape, rounding_distance)

    def compute_leverages(self, rows: Matrix) -> Vector:
        """Return the (m,) variances of the flat's position at the rows, over that of one row."""
        fit = self.fit
        with np.errstate(over="ignore", invalid="ignore"):
            whitened = fit.pca.scores(rows, fit.dim) / fit.pca.spreads[: fit.dim]
            return 1 / fit.n + np.einsum("ij,ij->i", whitened, whitened) / (fit.n - 1)

    def standardise_distances(self, rows: Matrix, core: Mask | None = None) -> Vector:
        """Return the (m,) distances, over what is expected of inliers at those positions."""
        leverage = self.compute_leverages(rows)
        max_leverage = _MAX_LEVERAGE
        if self.fit.exact:
            leverage *= self.fit.n  # rounding errors need not average out
            max_leverage *= self.fit.n
        elif core is not None:
            leverage[core] = -np.minimum(leverage[core], 1 - 1e-9)  # they pull the flat along
        with np.errstate(over="ignore", invalid="ignore"):
            distances = np.abs(self.fit.compute_distances(rows))
            deviations = distances / self.scatter / np.sqrt(1 + leverage.clip(max=max_leverage))
        deviations[distances <= self.rounding_distance] = 0
        deviations[~np.isfinite(leverage + distances)] = np.inf
        return deviations

    def compute_cutoff(self, tail: float) -> float:
        """Return the standardised distance that an inlier exceeds with this probability."""
        from scipy.special import fdtri

        if self.fit.exact:
            return 1.0
        df = self.fit.n - self.fit.dim - 1
        quantile = 1 / fdtri(self.shape * df, self.shape, tail)
        return float(np.sqrt(self.shift + (1 - self.shift) * quantile))

    def find_inliers(self, rows: Matrix, core: Mask | None = None) -> Mask:
        """Flag the rows that belong in the next core."""
        return self.standardise_distances(rows, core) <= self.compute_cutoff(_GROWTH_TAIL)

    def find_outliers(self, rows: Matrix) -> Mask:
        """Flag the rows that are significantly far from the flat."""
        return find_significant(self.standardise_distances(rows), self.compute_cutoff)


def find_significant(statistics: Vector, compute_cutoff: Callable[[float], float]) -> Mask:
    """Flag the large (n,) `statistics` by the Benjamini–Hochberg rule.

    `compute_cutoff` returns the value that an inlier exceeds with a given probability.
    """
    n = len(statistics)
    candidates = np.sort(statistics[statistics > compute_cutoff(_FALSE_DISCOVERY_RATE)])
    count = len(candidates)
    while count:
        cutoff = compute_cutoff(_FALSE_DISCOVERY_RATE * count / n)
        exceeding_count = len(candidates) - int(np.searchsorted(candidates, cutoff, side="right"))
        if exceeding_count >= count:
            return statistics > cutoff
        count = exceeding_count
    return np.zeros(n, dtype=bool)
