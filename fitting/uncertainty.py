"""The confidence cone around a plane's normal or a line's direction, in three dimensions.

A unit vector v is an eigenvector of the true covariance exactly when the coordinate along v is
uncorrelated with the two across it. The F test of that regression accepts v when
(vᵀSv)(vᵀS⁻¹v) - 1 <= 2F / (n - 3), F the quantile with 2 and n - 3 degrees of freedom.
The classical cone is the patch of accepted directions around the fitted one. The default cone is
that patch, stretched to the covariance that a jackknife over blocks in space gives.
"""

from dataclasses import replace
from typing import Literal

import numpy as np

from .arrays import Matrix, require_level
from .cone import Cone, Region
from .cone_jackknife import PrincipalFrame
from .errors import ShapeError
from .flat_intervals import FlatIntervals, compute_flat_intervals, require_interval_kind
from .flat_result import FlatFit
from .geometry import compute_orthogonal_complement
from .quantiles import compute_f2_limit, compute_hotelling_limit, compute_t_quantile
from .spatial_blocks import INSUFFICIENT_REASON, MIN_ROWS, Indices, SpatialBlocks
from .weighted_flat import WeightedFlatFit

__all__ = [
    "Cone",
    "build_likelihood_cone",
    "compute_critical_values",
    "confidence_cone",
    "label_block_rows",
]

F_TEST = "F test"


def confidence_cone(
    fit: FlatFit,
    level: float = 0.95,
    compass: Matrix | None = None,
    intervals: Literal["robust", "classical"] = "robust",
) -> Cone:
    """Return the cone that holds the true normal or direction with probability `level`.

    Parameters
    ----------
    fit : FlatFit
        A line or a plane in three variables.
    level : float
    compass : ndarray of shape (3, 3), optional
        An orthogonal matrix, for columns that are not east, north and up in that order.
    intervals : {"robust", "classical"}
        "robust" allows for unequal errors and for correlation between neighbouring points.
        "classical" assumes independent rows with equal normal errors, or with those stated.

    Returns
    -------
    Cone
        If the data do not determine it, `bounded` is False and `reason` says why.

    Raises
    ------
    ParameterError, ShapeError
    """
    require_level(level)
    require_interval_kind(intervals)
    if fit.pca.p != 3:
        message = f"A confidence cone needs a fit to 3 columns, not {fit.pca.p}."
        raise ShapeError(message, parameter="fit", shape=fit.points.shape)
    cone = _create_cone(fit, level, compass)
    if fit.n <= 3:
        reason = f"A confidence cone needs at least 4 points, not {fit.n}. Add more rows."
        return replace(cone, reason=reason)
    if isinstance(fit, WeightedFlatFit):
        flat_intervals = compute_flat_intervals(fit, level, intervals, spatial=True)
        return build_likelihood_cone(flat_intervals, compass)
    return _build_principal_cone(cone, intervals == "robust")


def label_block_rows(cone: Cone) -> Indices | None:
    """Return the (n,) jackknife block of each fitted row, from 0, or None if none was used."""
    if cone.blocks is None:
        return None
    if isinstance(cone.fit, WeightedFlatFit):
        return cone.blocks.labels
    return PrincipalFrame.from_fit(cone.fit).label_rows(cone.blocks)


def _build_principal_cone(cone: Cone, is_robust: bool) -> Cone:
    fit, level, df = cone.fit, cone.level, cone.fit.n - 3
    frame = PrincipalFrame.from_fit(fit)
    joint = Region(np.eye(2), frame.variance_ratios, compute_f2_limit(level, df))
    cone = replace(cone, frame=frame.axes, joint_region=joint, marginal_region=joint)
    covariance, blocks = None, None
    if is_robust and fit.n >= MIN_ROWS and not fit.exact:
        covariance, blocks = frame.compute_jackknife()
    if blocks and blocks.stretch_count and (covariance is None or not blocks.is_sufficient):
        return _mark_undetermined(cone, blocks)
    if not fit.is_separated(level):
        reason = (
            f"The orientation is poorly determined: components {fit.dim} and {fit.dim + 1} have "
            f"too similar a variance for a {100 * level:g}% cone. More points may tell them apart."
        )
        is_correlated = blocks is not None and blocks.is_correlated
        return replace(cone, reason=reason, joint_region=None if is_correlated else joint)

    if blocks is None or covariance is None:
        covariance = frame.compute_normal_covariance()
    else:
        cone = replace(cone, interval_method=blocks.describe_method(fit.n), blocks=blocks)
    standard_errors = frame.spreads[1:] / np.abs(1 - frame.variance_ratios)
    stretch = _compute_matrix_root(covariance, 1e-12) * standard_errors / standard_errors[:, None]
    joint, marginal = (
        Region(factor * stretch, frame.variance_ratios, limit)
        for limit, factor in zip(*compute_critical_values(cone, is_robust), strict=True)
    )
    return replace(cone, joint_region=joint, marginal_region=marginal)


def compute_critical_values(cone: Cone, is_robust: bool) -> tuple[list[float], list[float]]:
    """Return the limits of the F statistic, and the factors for the jackknife's few blocks.

    Each list holds the value for the cone, and that for one angle. They apply to a fit that is
    not weighted. The classical intervals of the angles are the extremes of the cone.
    """
    level, df = cone.level, cone.fit.n - 3
    limit = compute_f2_limit(level, df)
    if not is_robust:
        return [limit, limit], [1.0, 1.0]
    t, factors = compute_t_quantile(level, df), [1.0, 1.0]
    if cone.blocks:
        block_df = min(cone.blocks.count - 1, df)
        joint_factor = (compute_hotelling_limit(level, block_df) / (df * limit)) ** 0.5
        factors = [joint_factor, compute_t_quantile(level, block_df) / t]
    return [limit, t**2 / df], factors


def _create_cone(fit: FlatFit, level: float, compass: Matrix | None) -> Cone:
    axis = fit.basis[0] if fit.normal is None else fit.normal
    frame = np.vstack([axis, compute_orthogonal_complement(axis)])
    return Cone(fit, level, F_TEST, None, np.eye(3) if compass is None else compass, frame)


def build_likelihood_cone(intervals: FlatIntervals, compass: Matrix | None = None) -> Cone:
    """Return the cone of a weighted fit in three variables, from its `intervals`."""
    cone = _create_cone(intervals.fit, intervals.level, compass)
    cone = replace(cone, interval_method=intervals.interval_method, blocks=intervals.blocks)
    if intervals.reason is not None:
        return replace(cone, reason=intervals.reason)
    root = _compute_matrix_root(intervals.compute_axis_covariance(cone.frame), 1e-24)
    df = max(intervals.df, 2)
    joint = Region(root * compute_hotelling_limit(cone.level, df) ** 0.5)
    marginal = Region(root * compute_t_quantile(cone.level, df))
    return replace(cone, joint_region=joint, marginal_region=marginal)


def _mark_undetermined(cone: Cone, blocks: SpatialBlocks) -> Cone:
    method = blocks.describe_method(cone.fit.n)
    return replace(
        cone, interval_method=method, reason=INSUFFICIENT_REASON, joint_region=None, blocks=blocks
    )


def _compute_matrix_root(covariance: Matrix, min_variance: float) -> Matrix:
    values, vectors = np.linalg.eigh(covariance)
    return (vectors * np.sqrt(values.clip(min_variance))) @ vectors.T
