"""The correlation between the residuals of adjacent cells: Moran's I, and its anisotropy."""

from dataclasses import dataclass

import numpy as np

from .arrays import Matrix, Vector

_MIN_CELLS = 12
_ANISOTROPY_LIMIT = 2.3  # in standard errors; chance exceeds it 7% of the time


@dataclass(frozen=True, eq=False)
class NeighbourTest:
    """The `correlation` over m pairs of adjacent cells, and its `z` score under independence."""

    correlation: float
    z: float
    variance: float  # of the cells' residuals, relative to that for independent points
    products: Vector  # (m,) of the pairs' standardised residuals
    offsets: Matrix  # (d, m) between the pairs' centres

    def find_anisotropy(self) -> Matrix | None:
        """Return (2, 2) orthonormal rows, the first along a significantly stronger correlation."""
        if len(self.offsets) != 2 or len(self.products) == 0:
            return None
        harmonics = np.exp(2j * np.arctan2(self.offsets[1], self.offsets[0]))
        terms = (self.products - self.correlation) * (harmonics - harmonics.mean())
        if abs(terms.sum()) <= _ANISOTROPY_LIMIT * np.linalg.norm(terms) / 2**0.5:
            return None
        angle = np.angle(terms.sum()) / 2
        return np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


def compare_neighbours(sums: Matrix, dim: int) -> NeighbourTest:
    """Test the residuals of k cells.

    Parameters
    ----------
    sums : ndarray of shape (1 + dim + q, k)
        Each cell's count, and its sums of positions and of residuals.
    dim : int
        The number of coordinates of a position.
    """
    cell_count = sums.shape[1]
    centres, residuals = sums[1 : dim + 1] / sums[0], sums[dim + 1 :] / np.sqrt(sums[0])
    variance = float((residuals**2).sum()) / cell_count
    if cell_count < _MIN_CELLS or variance < 1e-20:
        return NeighbourTest(0.0, 0.0, 0.0, np.zeros(0), centres[:, :0])
    squares = np.sum([(row[:, None] - row) ** 2 for row in centres], axis=0)
    np.fill_diagonal(squares, np.inf)
    nearest = np.sort(squares, axis=1)
    # This selects two neighbours along a trace, and four on a surface.
    is_adjacent = squares <= np.minimum(3 * nearest[:, 1:2], nearest[:, 3:4] * (1 + 1e-9))
    first, second = np.nonzero(is_adjacent | is_adjacent.T)
    first, second = first[first < second], second[first < second]
    products = (residuals[:, first] * residuals[:, second]).sum(axis=0) / variance
    correlation = float(products.mean())
    # Fitting the flat biases the correlation down. Unequal errors raise the products' variance.
    product_variance = (1 / len(residuals) + float(products.var())) / 2
    z = (correlation + (dim + 1) / cell_count) * (len(products) / product_variance) ** 0.5
    offsets = centres[:, first] - centres[:, second]
    return NeighbourTest(correlation, z, variance / len(residuals), products, offsets)
