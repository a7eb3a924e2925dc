"""The likelihood of a flat for points with their own errors, and its first two derivatives.

A flat of r dimensions in p is N x = b, with q = p - r equations. A row's residual is e = N x - b,
with covariance S = N C Nᵀ + v, where C is its error covariance and v the intrinsic variance. The
loss is Σ w eᵀS⁻¹e. With scatter, ln(S / |N|²) is added (Robotham and Obreschkow 2015).

Near a chart, the k parameters are the (q, r) tilts T in N + T B, where B spans the flat, then
the q offsets, and last v if it is estimated. Arrays have their rows on the last axis.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .arrays import Matrix, Vector
from .error_model import ErrorModel

_CHUNK_CELLS = 200_000  # of the (k, k, m) Hessians that are held at once


@dataclass(frozen=True, eq=False)
class LocalChart:
    """A flat in centred coordinates, and the origin of the parameters near it.

    `normals` and `tangents` times `scale` are orthonormal, which conditions the search.
    """

    normals: Matrix  # (q, p) N
    tangents: Matrix  # (r, p) B
    offsets: Vector  # (q,) b
    variance: float  # v
    scale: Vector  # (p,)

    def compute_coefficients(self, origin: Vector) -> Vector:
        """Return a hyperplane's (p,) slopes and intercept, for points centred on `origin`."""
        normal = self.normals[0]
        return np.append(-normal[:-1], self.offsets[0] + normal @ origin) / normal[-1]

    def apply_step(self, step: Vector) -> "LocalChart":
        """Return the chart at the (k,) parameters `step`. The variance stops at 0."""
        q, r = len(self.normals), len(self.tangents)
        normals = self.normals + step[: q * r].reshape(q, r) @ self.tangents
        rotation, triangle = np.linalg.qr((normals * self.scale).T, mode="complete")
        signs = np.append(np.sign(triangle.diagonal()), np.ones(r))
        frame = (rotation * signs).T / self.scale
        offsets = np.linalg.solve(triangle[:q].T * signs[:q], self.offsets + step[q * r :][:q])
        variance = max(self.variance + step[q * r + q :].sum(), 0.0) / triangle[0, 0] ** 2
        return LocalChart(frame[:q], frame[q:], offsets, float(variance), self.scale)


@dataclass(frozen=True, eq=False)
class FlatLikelihood:
    """The loss of any flat for fixed data. Without errors, every row has C = diag(units²)."""

    columns: Matrix  # (p, n) centred points
    model: ErrorModel
    units: Vector  # (p,) the working scale, in which scatter and distances are measured

    @property
    def weights(self) -> Vector:
        """The (n,) weights."""
        weights = self.model.weights
        return np.ones(self.columns.shape[1]) if weights is None else weights

    def select_rows(self, index: Any) -> "FlatLikelihood":
        """Return the likelihood of the rows that a slice or an array of indices selects."""
        return replace(self, columns=self.columns[:, index], model=self.model.select_rows(index))

    def compute_covariances(self, left: Matrix, right: Matrix) -> Matrix:
        """Return the (a, b, n) products left C rightᵀ."""
        if self.model.variances is not None:
            return self.model.transform_covariances(left, right)
        common = left * (0 if self.model.has_scatter else self.units**2) @ right.T
        return np.broadcast_to(common[..., None], (*common.shape, self.columns.shape[1]))

    def compute_residuals(self, chart: LocalChart) -> tuple[Matrix, Matrix, Matrix]:
        """Return the (q, n) residuals e, the (q, q, n) precisions S⁻¹ and the (q, n) S⁻¹e."""
        residuals = chart.normals @ self.columns - chart.offsets[:, None]
        precisions = _invert_matrices(
            self.compute_covariances(chart.normals, chart.normals) + chart.variance
        )
        return residuals, precisions, np.einsum("abn,bn->an", precisions, residuals)

    def compute_squared_deviations(self, chart: LocalChart) -> Vector:
        """Return the (n,) values of eᵀS⁻¹e."""
        residuals, _, multipliers = self.compute_residuals(chart)
        return np.asarray((residuals * multipliers).sum(axis=0))

    def compute_loss(self, chart: LocalChart) -> float:
        """Return the loss, or infinity if a row has no error across the flat."""
        with np.errstate(all="ignore"):
            residuals, precisions, multipliers = self.compute_residuals(chart)
            losses = (residuals * multipliers).sum(axis=0)
            if self.model.has_scatter:
                losses -= np.log(precisions[0, 0] * np.sum((chart.normals * self.units) ** 2))
            loss = float(losses @ self.weights)
        return loss if np.isfinite(loss) else np.inf

    def center_chart(self, chart: LocalChart) -> LocalChart:
        """Return the parallel flat with the least loss."""
        with np.errstate(all="ignore"):
            _, precisions, multipliers = self.compute_residuals(chart)
            shift = _invert_matrices((precisions @ self.weights)[..., None])[..., 0] @ (
                multipliers @ self.weights
            )
        return replace(chart, offsets=chart.offsets + shift)

    def compute_score_bias(self, chart: LocalChart) -> Vector:
        """Return the (r,) expected half gradient of the tilts at the true hyperplane, with scatter.

        It is 0 for errors that are equal in all directions. The likelihood takes the true points
        to be uniform on an unbounded flat, and this is its error for a cloud of finite extent.
        """
        normal, tangents = chart.normals[0] * self.units, chart.tangents * self.units
        cross = self.compute_covariances(chart.normals, chart.tangents)[0]
        measured = self.compute_covariances(chart.normals, chart.normals)[0, 0]
        isotropic = np.outer(tangents @ normal / (normal @ normal), measured)
        return np.asarray((cross - isotropic) @ (self.weights / (measured + chart.variance)))

    def iterate_derivatives(self, chart: LocalChart) -> Iterator[tuple[slice, Matrix, Matrix]]:
        """Yield chunks of m rows with half their (k, m) gradients and (k, k, m) Hessians."""
        count = len(chart.normals) * (len(chart.tangents) + 1) + 1
        size = max(_CHUNK_CELLS // count**2, 1)
        for start in range(0, self.columns.shape[1], size):
            rows = slice(start, start + size)
            yield rows, *self.select_rows(rows)._compute_derivatives(chart)

    def _compute_derivatives(self, chart: LocalChart) -> tuple[Matrix, Matrix]:
        (q, _), r, m = chart.normals.shape, len(chart.tangents), self.columns.shape[1]
        _, precisions, multipliers = self.compute_residuals(chart)
        cross = self.compute_covariances(chart.normals, chart.tangents)
        along = self.compute_covariances(chart.tangents, chart.tangents)
        adjusted = chart.tangents @ self.columns - np.einsum("abn,an->bn", cross, multipliers)
        # eᵀS⁻¹e is the maximum over λ of 2λᵀe - λᵀSλ. `jacobian` differentiates e - Sλ at fixed λ.
        identity = np.eye(q)
        tilts = identity[:, :, None, None] * adjusted - cross[:, None] * multipliers[:, None]
        gradients = [(multipliers[:, None] * adjusted).reshape(q * r, m), -multipliers]
        jacobians = [tilts.reshape(q, q * r, m), np.broadcast_to(-identity[..., None], (q, q, m))]
        if self.model.has_scatter:
            gradients.append((precisions[0] - multipliers**2) / 2)
            jacobians.append(-multipliers[None])
        gradient, jacobian = np.vstack(gradients), np.concatenate(jacobians, axis=1)
        weighted = np.einsum("abn,bkn->akn", precisions, jacobian)
        hessian = np.einsum("ajn,akn->jkn", jacobian, weighted)
        curvature = np.einsum("an,cn,bdn->abcdn", multipliers, multipliers, along)
        hessian[: q * r, : q * r] -= curvature.reshape(q * r, q * r, m)
        if self.model.has_scatter:
            precision = precisions[0, 0]
            normal, tangents = chart.normals[0] * self.units, chart.tangents * self.units
            stretch = tangents @ normal / (normal @ normal)
            metric = tangents @ tangents.T / (normal @ normal) - 2 * np.outer(stretch, stretch)
            growth = np.vstack([2 * cross[0], np.zeros(m), np.ones(m)]) * precision  # of ln S
            gradient[:r] += growth[:r] / 2 - stretch[:, None]
            hessian -= growth[:, None] * growth / 2
            hessian[:r, :r] += along * precision - metric[..., None]
        weights = self.weights
        return gradient * weights, hessian * weights


def _invert_matrices(matrices: Matrix) -> Matrix:
    """Return the inverses of (q, q, n) positive definite matrices, by Gauss–Jordan elimination.

    It is vectorised over n, and a singular matrix gives non-finite values rather than an error.
    """
    inverses = matrices.copy()
    for index in range(len(inverses)):
        pivot, column = 1 / inverses[index, index], inverses[:, index].copy()
        inverses[:, index], inverses[index, index], column[index] = 0, 1, 0
        inverses[index] *= pivot
        inverses -= column[:, None] * inverses[index]
    return inverses
