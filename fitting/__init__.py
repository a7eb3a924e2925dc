"""Orthogonal regression and principal components: arrays in, frozen dataclasses out.

A name's submodule is imported on first use, so that a small command starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .pca import PCA, pca  # at once, or the submodule would hide the function

_NAMES_BY_MODULE = {
    "arrays": "Mask Matrix Vector",
    "ellipsoid": "compute_ellipsoid_radius ellipsoid_share",
    "errors": "FitError LabelMismatchError UndeterminedError",
    "flat": "FlatFit fit_flat fit_line fit_plane",
    "flat_intervals": "FlatIntervals compute_flat_intervals",
    "geometry": "Flat",
    "lines": "Agreement Comparison Line compare_lines compute_agreement estimate_duplicate_sd",
    "ordinary": "OrdinaryPlane ordinary_plane",
    "orientation": "angle_between compute_direction compute_normal compute_strike dip plunge",
    "planes": "DetectedPlane Segmentation find_planes",
    "regression": "RegressionPath fit_path",
    "regression_intervals": "Predictions",
    "retention": "Retention parallel_analysis",
    "robust": "RobustFit find_outliers fit_robust",
    "simulation": "BiasVariance SlopeSamples bias_variance regression_sample slope_samples",
    "uncertainty": "Cone confidence_cone",
    "validation": "Regressions Validation compare_regressions cross_validate",
    "weighted_flat": "WeightedFlatFit",
}
_MODULES = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names.split()}

if TYPE_CHECKING:  # for editors
    from .arrays import *  # noqa: F403
    from .ellipsoid import *  # noqa: F403
    from .errors import *  # noqa: F403
    from .flat import *  # noqa: F403
    from .flat_intervals import *  # noqa: F403
    from .geometry import *  # noqa: F403
    from .lines import *  # noqa: F403
    from .ordinary import *  # noqa: F403
    from .orientation import *  # noqa: F403
    from .planes import *  # noqa: F403
    from .regression import *  # noqa: F403
    from .regression_intervals import *  # noqa: F403
    from .retention import *  # noqa: F403
    from .robust import *  # noqa: F403
    from .simulation import *  # noqa: F403
    from .uncertainty import *  # noqa: F403
    from .validation import *  # noqa: F403
    from .weighted_flat import *  # noqa: F403
else:
    __all__ = ["PCA", "pca", *_MODULES]


def __getattr__(name: str) -> Any:
    if name in _NAMES_BY_MODULE:
        return import_module(f"{__name__}.{name}")
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted([*_MODULES, "PCA", "pca"])
