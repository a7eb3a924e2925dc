"""A flat in space, whether fitted or given."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Matrix, Vector, as_points, compute_row_norms

_BLOCK_CELLS = 100_000  # bounds the temporary arrays, and keeps them in the processor's cache


@dataclass(frozen=True, eq=False)
class Flat:
    """A line, plane or higher flat. Perpendicular means so in working units, x / scale.

    >>> floor = Flat(np.zeros(3), np.eye(3)[:2], np.ones(3), normal=np.eye(3)[2])
    >>> floor.project([[1, 2, -3]]).tolist(), floor.compute_distances([[1, 2, -3]]).tolist()
    ([[1.0, 2.0, 0.0]], [-3.0])
    """

    point: Vector  # (p,) in original units
    basis: Matrix  # (r, p) orthonormal rows, in working units
    scale: Vector  # (p,)
    normal: Vector | None = None  # (p,) in working units, when r = p - 1
    tolerance: float = 0.0  # distances up to this are rounding error, and count as 0

    def project(self, points: ArrayLike) -> Matrix:
        """Return the orthogonal projection of each (m, p) point, in original units."""
        return self.point + self._to_working_units(points) @ self.basis.T @ (
            self.basis * self.scale
        )

    def compute_distances(self, points: ArrayLike) -> Vector:
        """Return the (m,) distances in working units: signed if there is a normal."""
        array = as_points(points, len(self.point))
        size = max(_BLOCK_CELLS // len(self.point), 1)
        distances = np.empty(len(array))
        for start in range(0, len(array), size):
            distances[start : start + size] = self._measure_block(array[start : start + size])
        return distances

    def _measure_block(self, points: Matrix) -> Vector:
        working = self._to_working_units(points)
        distances = (
            compute_row_norms(self.remove_parallel_part(working))
            if self.normal is None
            else working @ self.normal
        )
        distances[np.abs(distances) <= self.tolerance] = 0
        return distances

    def compute_residuals(self, points: ArrayLike) -> Matrix:
        """Return the (m, p) vectors from the projections to the points, in original units."""
        if self.normal is not None:
            return np.outer(self.compute_distances(points), self.normal * self.scale)
        residuals = self.remove_parallel_part(self._to_working_units(points))
        residuals[compute_row_norms(residuals) <= self.tolerance] = 0
        return residuals * self.scale

    def remove_parallel_part(self, vectors: Matrix) -> Matrix:
        """Return the part of each (m, p) working vector that is perpendicular to the flat."""
        return vectors - vectors @ self.basis.T @ self.basis

    def _to_working_units(self, points: ArrayLike) -> Matrix:
        # Column-major, so that numpy's inner loops run along the long side.
        working = np.subtract(as_points(points, len(self.point)), self.point, order="F")
        if (self.scale != 1).any():
            working /= self.scale
        return working


def orient_upward(vector: Vector, noise: Vector | float = 0.0) -> Vector:
    """Return ±vector, such that its last entry larger than the noise is positive.

    >>> orient_upward(np.array([3.0, -4.0, 0.0])).tolist()
    [-3.0, 4.0, 0.0]
    """
    significant = vector[np.abs(vector) > noise]
    pivot = significant[-1] if len(significant) else vector[np.abs(vector).argmax()]
    return np.sign(pivot) * vector + 0.0


def compute_orthogonal_complement(vector: Vector) -> Matrix:
    """Return (p - 1, p) orthonormal rows that are perpendicular to the (p,) vector."""
    return np.linalg.qr(vector[:, None], mode="complete")[0].T[1:]
