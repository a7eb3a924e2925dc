"""The ordinary least-squares plane, to set beside the orthogonal one."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Vector, as_points, normalize_vector
from .errors import ParameterError, UndeterminedError
from .flat import FlatFit
from .labels import ColumnLabels, align_columns
from .orientation import angle_between
from .pca import estimate_rounding_spreads, require_squarable


@dataclass(frozen=True, eq=False)
class OrdinaryPlane:
    """Last variable = intercept + slopes · the others, in original units."""

    mean: Vector  # (p,)
    slopes: Vector  # (p - 1,)
    sse: float  # of the residuals along the last variable
    angle: float  # degrees from the orthogonal plane, in standardised units if the fit is
    labels: ColumnLabels = None  # of the p - 1 predictors

    @property
    def intercept(self) -> float:
        """The height where the other variables are 0."""
        return float(self.mean[-1] - self.slopes @ self.mean[:-1])

    @property
    def normal(self) -> Vector:
        """The (p,) unit normal, pointing up the last variable."""
        return normalize_vector(np.append(-self.slopes, 1))

    def predict(self, points: ArrayLike) -> Vector:
        """Return the (m,) heights at (m, p - 1) predictors, or under (m, p) whole points."""
        count = len(self.slopes)
        rows = as_points(align_columns(points, self.labels, "points"))
        predictors = as_points(rows[:, :count] if rows.shape[1] == count + 1 else rows, count)
        return self.mean[-1] + (predictors - self.mean[:-1]) @ self.slopes


def ordinary_plane(fit: FlatFit) -> OrdinaryPlane:
    """Regress the last variable on the others, from the decomposition of a hyperplane's fit.

    Raises
    ------
    ParameterError
        If `fit` is not a hyperplane.
    UndeterminedError
        If the hyperplane is vertical.

    Examples
    --------
    >>> from .flat import fit_plane
    >>> plane = ordinary_plane(fit_plane([[0, 0, 1], [1, 0, 3], [0, 1, 4]]))
    >>> round(plane.intercept, 9), plane.slopes.round(9).tolist()
    (1.0, [2.0, 3.0])
    """
    if fit.normal is None:
        message = f"fit must be a hyperplane, with dim={fit.pca.p - 1}, not dim={fit.dim}."
        raise ParameterError(message, parameter="fit", value=fit.dim)
    result = fit.pca
    require_squarable(result.sd[-1:], fit.n - 1)
    # The root's few rows have the same sums of products as the centred data, over n - 1.
    predictors, response = result.root[:, :-1], result.root[:, -1]
    sd = np.where(result.sd[:-1] > 0, result.sd[:-1], np.inf)
    left, values, right = np.linalg.svd(predictors / sd, full_matrices=False)
    if (values <= estimate_rounding_spreads(right, values[0], result.mean[:-1] / sd)).any():
        raise UndeterminedError(
            "The plane is vertical, so least squares cannot predict the last variable from the "
            "others. Put another column last."
        )
    slopes = (response @ left / values) @ right / sd
    residual = response - predictors @ slopes
    sse = 0.0 if fit.exact else (fit.n - 1) * float(residual @ residual)

    drawn_scale = result.scale if result.standardised else np.ones(result.p)
    angle = angle_between(
        np.append(-slopes, 1) * drawn_scale, fit.normal * (drawn_scale / result.scale)
    )
    labels = result.labels and result.labels[:-1]
    return OrdinaryPlane(result.mean, slopes, sse, 0.0 if fit.exact else angle, labels)
