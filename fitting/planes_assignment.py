"""Assignment of points to planes that are bounded by the footprints of their patches."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .arrays import Mask, Matrix, Vector
from .planes_patch import Patch
from .planes_sample import BLOCK_SIZE

Labels = NDArray[np.int32]

MAX_GRID_SIZE = 256
UNASSIGNED = -1


@dataclass(frozen=True, eq=False)
class BoundedPlane:
    """A plane with a raster of the region in which it has points, in working units."""

    normal: Vector  # (3,)
    offset: float
    tolerance: float
    to_cells: Matrix  # (2, 3) with `cell_offset` (2, 1), maps a point to its cell
    cell_offset: Matrix
    footprint: Mask  # its border cells are empty

    @classmethod
    def from_patch(
        cls, patch: Patch, points: Matrix, radii: Vector, tolerance: float
    ) -> "BoundedPlane":
        """Bound a patch by squares of the (m,) half-sides `radii` round the (m, 3) `points`."""
        centres = patch.transform_points(points)[:2]
        # Symmetric about the centre, so that the signs of the axes do not matter.
        half_sides = (np.abs(centres) + radii).max(axis=1, keepdims=True)
        cell_sizes = np.maximum(2 * half_sides / MAX_GRID_SIZE, radii.mean() / 3)
        half_counts = np.ceil(half_sides / cell_sizes) + 2
        height, width = (2 * half_counts.ravel()).astype(int)
        top, left = ((centres - radii) / cell_sizes + half_counts).astype(np.intp)
        bottom, right = ((centres + radii) / cell_sizes + half_counts).astype(np.intp) + 1
        # The corners of the squares, as a difference array whose double sum counts them.
        corners = np.concatenate([top, bottom, top, bottom]) * width
        corners += np.concatenate([left, right, right, left])
        signs = np.repeat([1.0, -1.0], 2 * len(radii))
        counts = np.bincount(corners, signs, height * width).reshape(height, width)
        to_cells = patch.axes[:2] / cell_sizes
        return cls(
            patch.normal,
            float(patch.centre @ patch.normal),
            tolerance,
            to_cells,
            half_counts - (to_cells @ patch.centre)[:, None],
            counts.cumsum(axis=0).cumsum(axis=1) > 0,
        )

    def contains(self, columns: Matrix) -> Mask:
        """Return which of the (3, m) points project into the footprint."""
        cells = self.to_cells @ columns
        cells += self.cell_offset
        height, width = self.footprint.shape
        rows = cells[0].clip(0, height - 1).astype(np.intp)
        return self.footprint.take(rows * width + cells[1].clip(0, width - 1).astype(np.intp))


def assign_points(
    points: Matrix,
    planes: Sequence[BoundedPlane],
    origin: Vector,
    scale: float,
    report: Callable[[float], None] = lambda fraction: None,
) -> Labels:
    """Return for each of the (n, 3) points the nearest plane, in units of its tolerance.

    A point that is beyond the tolerance or the footprint of every plane is `UNASSIGNED`.
    """
    labels = np.full(len(points), UNASSIGNED, np.int32)
    for start in range(0, len(points), BLOCK_SIZE):
        report(start / len(points))
        columns = np.subtract(points[start : start + BLOCK_SIZE].T, origin[:, None], order="C")
        columns /= scale
        block_labels, best = labels[start : start + BLOCK_SIZE], np.ones(columns.shape[1])
        for label, plane in enumerate(planes):
            distances = (plane.normal / plane.tolerance) @ columns
            distances -= plane.offset / plane.tolerance
            np.abs(distances, out=distances)
            indices = np.flatnonzero(distances <= best)
            if len(indices):
                indices = indices[plane.contains(columns.take(indices, axis=1))]
                block_labels[indices], best[indices] = label, distances[indices]
    return labels


def group_indices(labels: Labels, count: int) -> list[NDArray[np.intp]]:
    """Return the ascending indices of the points of each of `count` planes."""
    # A stable sort of 16-bit keys is a radix sort.
    keys = (labels + 1).astype(np.uint8 if count < 255 else np.uint16)
    ends = np.cumsum(np.bincount(keys, minlength=count + 1))
    return np.split(np.argsort(keys, kind="stable"), ends[:-1])[1:]
