"""The conditions on which a lesson's claims depend, by the names that lesson files use."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from orthofit.components.figures.frame_2d import Frame2D
from orthofit.components.figures.frame_3d import Frame3D
from orthofit.core.analysis import AnalysisRun
from orthofit.fitting.arrays import Matrix
from orthofit.fitting.pca import PCA, pca

from .views import sampling, slopes, tradeoff

MAX_BALANCED_SD_RATIO = 3
MIN_DOMINANT_SHARE = 0.9
MIN_CORRELATION = 0.005  # below this, a correlation is displayed as 0.00


@dataclass(frozen=True)
class StepContext:
    """What is on screen at a step: the run, and the numbers that the text quotes from it."""

    run: AnalysisRun[Any, Any]
    facts: Mapping[str, str]

    @property
    def points(self) -> Matrix:
        """The (n, p) points that were fitted."""
        return self.run.result.sample.used_points

    @cached_property
    def components(self) -> PCA:
        """The unscaled principal components of `points`."""
        return pca(self.points)


Condition = Callable[[StepContext], Any]


def _has_variation(context: StepContext) -> bool:
    return bool(np.ptp(context.points, axis=0).all())


def _has_scatter(context: StepContext) -> bool:
    """The points do not lie exactly on a line (p = 2) or a plane (p = 3)."""
    return _has_variation(context) and context.components.rank == context.components.p


def _has_best_flat(context: StepContext, dimension: int) -> bool:
    if not np.ptp(context.points, axis=0).any():
        return False
    ties = context.components.ties
    return len(ties) >= dimension and not ties[dimension - 1]


def _is_correlated(context: StepContext) -> bool:
    return (
        _has_variation(context)
        and abs(context.components.compute_correlation()[0, 1]) > MIN_CORRELATION
    )


def _has_balanced_spreads(context: StepContext) -> bool:
    sd = context.components.sd
    return bool(sd.max() <= MAX_BALANCED_SD_RATIO * sd.min())


def _has_equal_axes(context: StepContext) -> bool:
    settings, points = context.run.settings, context.run.result.sample.points
    frame_type = Frame3D if points.shape[1] == 3 else Frame2D
    frame = frame_type.from_bounds(points.min(axis=0), points.max(axis=0), None, settings.equal)
    return not frame.stretched


def _is_unweighted(context: StepContext) -> bool:
    """The flat minimises perpendicular distances, as it does not with errors or weights."""
    fit = context.run.result.whole.fit
    if fit is None:
        return True
    components = context.components
    expected = (components.n - 1) * components.eigenvalues[fit.dim :].sum()
    return bool(np.isclose(fit.sse, expected, rtol=1e-6, atol=0))


def _has_dominant_variable(context: StepContext) -> bool:
    variances = context.components.sd**2
    return bool(variances.max() >= MIN_DOMINANT_SHARE * variances.sum())


def _has_distinct_facts(context: StepContext, *names: str) -> bool:
    return len({context.facts.get(name) for name in names}) == len(names)


def _has_close_neighbour(context: StepContext) -> bool:
    """An M next to the best is within one standard error of it."""
    validation = context.run.result.validation
    best = validation.best
    neighbourhood = validation.rmse[max(best - 1, 0) : best + 2]
    return int(np.sum(neighbourhood <= validation.rmse[best] + validation.se[best])) > 1


def _is_x_dominant(context: StepContext) -> bool:
    variances = (context.components.sd * [float(context.facts["factor"]), 1]) ** 2
    return bool(variances[0] >= MIN_DOMINANT_SHARE * variances.sum())


def _wrap_predicates(predicates: Mapping[str, Callable[[Any, Any], Any]]) -> dict[str, Condition]:
    def wrap_predicate(predicate: Callable[[Any, Any], Any]) -> Condition:
        return lambda context: predicate(context.run.result, context.run.settings)

    return {name: wrap_predicate(predicate) for name, predicate in predicates.items()}


_POINT_CONDITIONS: dict[str, Condition] = {
    "is_generated": lambda context: context.run.settings.data == "generate",
    "has_variation": _has_variation,
    "has_scatter": _has_scatter,
    "has_best_line": lambda context: _has_best_flat(context, 1),
    "is_correlated": _is_correlated,
    "has_balanced_spreads": _has_balanced_spreads,
    "has_dominant_variable": _has_dominant_variable,
}
_VIEW_CONDITIONS: dict[str, dict[str, Condition]] = {
    "fit": {
        "has_three_columns": lambda context: context.points.shape[1] == 3,
        "has_best_plane": lambda context: _has_best_flat(context, 2),
        "has_equal_axes": _has_equal_axes,
        "is_unweighted": _is_unweighted,
        "is_line": lambda context: context.run.settings.fit == "line",
    },
    "lines": {
        "has_equal_axes": _has_equal_axes,
        "has_distinct_slopes": lambda context: _has_distinct_facts(context, "y_on_x", "x_on_y"),
    },
    "turn": {"is_fully_rotated": lambda context: context.run.settings.rotation == 1},
    "units": {
        "has_changed_slope": lambda context: _has_distinct_facts(context, "slope", "orthogonal"),
        "is_x_dominant": _is_x_dominant,
    },
    "regression": {
        "has_close_neighbour": _has_close_neighbour,
        "is_pls_simpler": lambda context: (
            int(context.facts["pls_one_se"]) < int(context.facts["pcr_one_se"])
        ),
    },
}
_SIMULATION_CONDITIONS = {
    "tradeoff": _wrap_predicates(tradeoff.CONDITIONS),
    "methods": _wrap_predicates(slopes.CONDITIONS),
    "sampling": _wrap_predicates(sampling.CONDITIONS),
}


def get_conditions(view_name: str) -> dict[str, Condition]:
    """Return the conditions that a step of this view can name."""
    if view_name in _SIMULATION_CONDITIONS:
        return _SIMULATION_CONDITIONS[view_name]
    return _POINT_CONDITIONS | _VIEW_CONDITIONS.get(view_name, {})
