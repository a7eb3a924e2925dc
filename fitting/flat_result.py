"""The result of an orthogonal regression."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Matrix, Vector, compute_row_norms, normalize_vector
from .geometry import Flat
from .minimum_zone import compute_minimum_zone
from .pca import PCA


@dataclass(frozen=True, eq=False)
class FlatFit:
    """The best flat through n points. Results for each row are computed when first read.

    Working units are (x - mean) / pca.scale: the data's own, unless the fit is standardised
    or has error SDs.
    """

    pca: PCA
    flat: Flat
    points: Matrix = field(repr=False)  # (n, p) read-only

    @property
    def dim(self) -> int:
        """r: 1 for a line, 2 for a plane."""
        return len(self.basis)

    @property
    def n(self) -> int:
        """The number of points."""
        return self.pca.n

    @property
    def mean(self) -> Vector:
        """The (p,) centroid, which lies on the flat."""
        return self.pca.mean

    @property
    def basis(self) -> Matrix:
        """The (r, p) orthonormal directions along the flat, in working units."""
        return self.flat.basis

    @property
    def normal(self) -> Vector | None:
        """The (p,) unit normal in working units, pointing up the last variable, if r = p - 1."""
        return self.flat.normal

    @property
    def direction(self) -> Vector | None:
        """The (p,) unit direction in working units, if r = 1."""
        return self.basis[0] if self.dim == 1 else None

    @property
    def original_normal(self) -> Vector | None:
        """The unit normal in original units, pointing to the same side as `normal`."""
        return None if self.normal is None else normalize_vector(self.normal / self.pca.scale)

    @property
    def original_direction(self) -> Vector | None:
        """The unit direction in original units, with the same sense as `direction`."""
        return None if self.direction is None else normalize_vector(self.direction * self.pca.scale)

    @property
    def offset(self) -> float | None:
        """The constant of the equation original_normal · x = offset, if r = p - 1."""
        normal = self.original_normal
        return None if normal is None else float(normal @ self.mean)

    @property
    def eigenvalues(self) -> Vector:
        """The (k,) variances of all components, in working units."""
        return self.pca.eigenvalues

    @property
    def explained(self) -> Vector:
        """The (k,) fractions of the total variance."""
        return self.pca.explained

    @property
    def kept(self) -> float:
        """The fraction of the total variance that lies along the flat."""
        return 1 - float(self.explained[self.dim :].sum())

    @property
    def sse(self) -> float:
        """The sum of squared distances, in working units."""
        return (self.n - 1) * float(self.eigenvalues[self.dim :].sum())

    @property
    def rms(self) -> float:
        """The root mean square distance, sqrt(sse / n)."""
        return float(np.hypot.reduce(self.pca.spreads[self.dim :])) * (1 - 1 / self.n) ** 0.5

    @property
    def exact(self) -> bool:
        """Whether every point lies on the flat, to within rounding."""
        return self.pca.rank == self.dim

    @property
    def poorly_determined(self) -> bool:
        """Whether the last kept and first left-over eigenvalue look the same at the 95% level."""
        return not (self.exact or self.is_separated(0.95))

    @cached_property
    def scores(self) -> Matrix:
        """The (n, r) coordinates along the basis."""
        return self.pca.scores(self.points, self.dim)

    @cached_property
    def fitted(self) -> Matrix:
        """The (n, p) projections onto the flat, in original units."""
        return self.points if self.exact else self.project(self.points)

    @cached_property
    def residuals(self) -> Matrix:
        """The (n, p) points minus their fitted points, in original units."""
        return (
            np.zeros(self.points.shape) if self.exact else self.flat.compute_residuals(self.points)
        )

    @cached_property
    def distances(self) -> Vector:
        """The (n,) distances in working units: positive above if r = p - 1, else lengths."""
        return np.zeros(self.n) if self.exact else self.compute_distances(self.points)

    @property
    def peak_to_valley(self) -> float | None:
        """The highest minus the lowest signed distance, if r = p - 1."""
        return None if self.normal is None else float(np.ptp(self.distances))

    @cached_property
    def minimum_zone(self) -> float | None:
        """The flatness or straightness of ISO 1101, in working units.

        It is the least gap between two parallel planes, or lines in two variables, that enclose
        every point. It is None for other flats, and for a cloud of nearly constant width.
        """
        if self.normal is None or self.pca.p > 3:
            return None
        return 0.0 if self.exact else compute_minimum_zone(self.pca, self.points)

    def project(self, points: ArrayLike) -> Matrix:
        """Return the orthogonal projections of any (m, p) points, in original units."""
        return self.flat.project(self.pca.align_points(points))

    def compute_distances(self, points: ArrayLike) -> Vector:
        """Return the (m,) distances of any (m, p) points, as in `distances`."""
        return self.flat.compute_distances(self.pca.align_points(points))

    def compute_sse(self, flat: Flat) -> float:
        """Return the sum of squared distances of the fit's points from another flat."""
        # Scatter about the mean, plus n times the squared distance of the mean.
        axes = self.pca.spreads[:, None] * self.pca.components * (self.pca.scale / flat.scale)
        scatter = compute_row_norms(flat.remove_parallel_part(axes))
        shift = flat.compute_distances(self.pca.mean[None])[0]
        return float((self.n - 1) * (scatter @ scatter) + self.n * shift**2)

    def is_separated(self, level: float) -> bool:
        """Return whether the eigenvalues a and b on either side of the cut differ at this level.

        This is the sphericity test: if they are equal, (4ab / (a + b)²)^(df / 2) is uniform.
        """
        ratio = float(self.pca.spreads[self.dim] / self.pca.spreads[self.dim - 1])
        # Up to three variables, n - p makes this the condition for a bounded confidence cone.
        df = self.n - (self.pca.p if self.pca.p <= 3 else self.dim + 1)
        return (2 * ratio / (1 + ratio**2)) ** max(df, 1) < 1 - level
