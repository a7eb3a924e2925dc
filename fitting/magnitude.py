"""The range of values that sums of squares, and their products, can safely be formed from."""

import numpy as np

from .arrays import Matrix
from .errors import MagnitudeError

_MIN_MAGNITUDE, _MAX_MAGNITUDE = 1e-60, 1e60


def require_moderate(*arrays: Matrix) -> None:
    """Raise MagnitudeError unless each column of each finite array is zero or within range."""
    for values in arrays:
        size = np.maximum(values.max(axis=0), -values.min(axis=0))
        if (size > _MAX_MAGNITUDE).any():
            raise MagnitudeError(
                f"Some values exceed {_MAX_MAGNITUDE:g}, too large to fit. Use other units."
            )
        if ((size > 0) & (size < _MIN_MAGNITUDE)).any():
            raise MagnitudeError(
                f"A column is all below {_MIN_MAGNITUDE:g}, too small to fit. Use other units."
            )
