"""Each point's measurement error, drawn to one SD."""

import numpy as np

from orthofit.components.figures.base import select_evenly
from orthofit.core.sample import Rows
from orthofit.fitting.arrays import Matrix

from .error_inputs import RowErrors

MAX_ERROR_BARS = 400
_PHASES = np.append(np.linspace(0, 2 * np.pi, 25), np.nan)


def build_error_paths(errors: RowErrors, points: Matrix, indices: Rows) -> Matrix:
    """Return one (k, p) path, with gaps, for at most `MAX_ERROR_BARS` of `points[indices]`.

    Independent errors are bars along the axes. Correlated ones are ellipses in two variables, and
    bars along the axes of the ellipsoid in three.
    """
    indices = indices[select_evenly(len(indices), MAX_ERROR_BARS)]
    covariances, p = errors.compute_covariances(indices), points.shape[1]
    if errors.correlations is None:
        semi_axes = np.sqrt(covariances)
    else:
        variances, vectors = np.linalg.eigh(covariances)
        semi_axes = np.sqrt(variances.clip(0))[:, :, None] * vectors.transpose(0, 2, 1)
    if errors.correlations is not None and p == 2:
        pattern = np.column_stack([np.cos(_PHASES), np.sin(_PHASES)])
    else:
        pattern = np.kron(np.eye(p), [[-1], [1], [np.nan]])
    return np.asarray(points[indices, None] + pattern @ semi_axes).reshape(-1, p)
