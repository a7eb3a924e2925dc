"""A flat that resists outliers: start from the majority, grow it, then test every row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Mask, Matrix, Vector, compute_row_norms, require_finite
from .consensus import compute_majority_size, find_consensus
from .error_model import ErrorModel
from .errors import FitError, UndeterminedError
from .flat import FitOptions, FlatFit, fit_error_model, fit_flat, parse_fit_arguments
from .labels import get_column_labels
from .mixed_planes import MIN_RMS_RATIO, can_mix_planes
from .outlier_model import OutlierModel, find_significant
from .weighted_flat import WeightedFlatFit, require_feasible

_SEARCH_ROWS = 1000
_SAMPLE_ROWS = 20_000
_MAX_STEPS = 30
_RETEST_STEPS = 4
_MIN_DOMINANT_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class RobustFit:
    """The ordinary fit of the rows that were kept, and the rows that were not."""

    fit: FlatFit
    outliers: Mask  # (n,) True where a row is set aside
    is_dominant_plane: bool = False  # no plane holds a majority, so the largest was taken


def fit_robust(points: ArrayLike, dim: int, **options: Unpack[FitOptions]) -> RobustFit:
    """Fit a flat to points without their outliers.

    Parameters
    ----------
    points : array_like or DataFrame of shape (n, p)
    dim : int
    **options
        Those of `fit_flat`.

    Raises
    ------
    FitError
        As `fit_flat` does.
    """
    array, model, names = parse_fit_arguments(points, dim, options)
    scale = options.get("scale", False)
    outliers, is_dominant_plane = _classify_rows(array, dim, model, scale, names)
    kept = array.compress(~outliers, axis=0)
    kept.flags.writeable = False
    try:
        fit = fit_error_model(kept, dim, model.select_rows(~outliers), scale, names)
    except FitError as error:
        if outliers.any():
            error.args = (f"With the outliers set aside: {error}",)
        raise
    fit = replace(fit, pca=replace(fit.pca, labels=get_column_labels(points)))
    return RobustFit(fit, outliers, is_dominant_plane)


def find_outliers(points: ArrayLike, dim: int, **options: Unpack[FitOptions]) -> Mask:
    """Flag which of the (n, p) points lie too far from the flat that most of them follow.

    The answer does not depend on the order of the rows. Nothing is flagged where the majority
    is too small, or too degenerate, to define a flat. Options are as for `fit_flat`.

    >>> points = [[x, 2 * x] for x in range(9)] + [[4, 30]]
    >>> np.flatnonzero(find_outliers(points, 1)).tolist()
    [9]
    """
    array, model, names = parse_fit_arguments(points, dim, options)
    return _classify_rows(array, dim, model, options.get("scale", False), names)[0]


def _classify_rows(
    points: Matrix, dim: int, model: ErrorModel, scale: bool, names: Sequence[str] | None
) -> tuple[Mask, bool]:
    """Return the (n,) outliers, and whether the inliers are the largest of several planes."""
    require_finite(points, names)
    if model.is_weighted:
        require_feasible(points, dim, model)
    sample = _sample_rows(points)
    divisors = _estimate_divisors(sample - np.median(sample, axis=0), model, scale)
    majority = _fit_majority(sample, dim, divisors)
    if majority is None:
        return np.zeros(len(points), dtype=bool), False
    if (outliers := _find_dominant_plane(points, majority.fit)) is not None:
        return outliers, True
    outliers = majority.find_outliers(points)
    if model.variances is not None and not majority.fit.exact:
        outliers = _test_against_errors(points, dim, model, outliers)
    return outliers, False


def _fit_majority(sample: Matrix, dim: int, divisors: Vector) -> OutlierModel | None:
    if len(sample) < dim + 3:
        return None
    stride = -(-len(sample) // max(_SEARCH_ROWS, 10 * dim))
    searched = sample[::stride]
    working = _normalize_rows((searched - np.median(sample, axis=0)) / divisors)
    central, core = find_consensus(working, dim)
    try:
        model = _grow_core(searched[central], core[central], dim, divisors)
        if stride > 1:
            # The larger sample, limited to the same leverage, refines the flat and its scatter.
            max_leverage = model.compute_leverages(searched[central]).max()
            rows = sample[model.compute_leverages(sample) <= max_leverage]
            core = model.find_inliers(rows)
            model = _grow_core(rows, core, dim, divisors, model.rounding_distance)
    except UndeterminedError:
        return None
    return model


def _find_dominant_plane(points: Matrix, majority: FlatFit) -> Mask | None:
    """Return the outliers of the largest plane, if the majority's fit mixes several."""
    if not can_mix_planes(majority):
        return None
    from .planes import find_planes

    for plane in find_planes(points / majority.pca.scale).planes[:1]:
        is_thin = plane.fit.rms * MIN_RMS_RATIO < majority.rms
        if is_thin and len(plane.indices) >= _MIN_DOMINANT_SHARE * len(points):
            outliers = np.ones(len(points), dtype=bool)
            outliers[plane.indices] = False
            return outliers
    return None


def _test_against_errors(points: Matrix, dim: int, model: ErrorModel, outliers: Mask) -> Mask:
    """Judge each row against its own errors, enlarged if the inliers scatter more than stated."""
    from scipy.special import chdtri

    df = points.shape[1] - dim
    for _ in range(_RETEST_STEPS):
        fit = fit_error_model(points[~outliers], dim, model.select_rows(~outliers), False, None)
        assert isinstance(fit, WeightedFlatFit)
        likelihood = replace(fit.likelihood, columns=(points - fit.pca.mean).T, model=model)
        with np.errstate(all="ignore"):
            squares = np.nan_to_num(likelihood.compute_squared_deviations(fit.chart), nan=np.inf)
        dispersion = max(np.median(squares[~outliers]) / chdtri(df, 0.5), 1)
        previous = outliers
        outliers = find_significant(squares / dispersion, lambda tail: float(chdtri(df, tail)))
        if np.array_equal(outliers, previous):
            break
    return outliers


def _grow_core(
    rows: Matrix, core: Mask, dim: int, divisors: Vector, rounding_distance: float = 0.0
) -> OutlierModel:
    """Refit to the inliers of the core's flat, until they stay the same."""
    for _ in range(_MAX_STEPS):
        fit = fit_flat(rows[core], dim, errors=divisors)
        if fit.exact and not rounding_distance:
            rounding_distance = 1.5 * _find_rounding_step(fit, rows)
        model = OutlierModel.from_fit(fit, len(rows), rounding_distance)
        inliers = model.find_inliers(rows, core)
        if np.count_nonzero(inliers != core) <= len(rows) // 2000:
            break
        if np.count_nonzero(inliers) < min(
            compute_majority_size(len(rows), dim), 0.4 * len(rows) + dim + 2
        ):
            break
        core = inliers
    if fit.exact and model.compute_leverages(fit.points).max() > 1 - 1e-9:
        raise UndeterminedError("The flat rests on a single row.")
    return model


def _find_rounding_step(fit: FlatFit, rows: Matrix) -> float:
    """Return the rounding step, if a fit is exact only because its data were rounded; else 0.

    Rounding puts several rows at the same least distance. Unlike a parallel sheet, they lie
    on both sides and close by, or else so close that they cannot tilt the flat.
    """
    with np.errstate(over="ignore", invalid="ignore"):
        distances = np.abs(fit.compute_distances(rows))
        levels = np.sort(distances[distances > 0])
        repeated = levels[:-1][np.diff(levels) <= 1e-6 * levels[:-1]]
    if len(repeated) == 0:
        return 0.0
    step = float(repeated[0])
    residuals = (
        fit.flat.compute_residuals(rows[np.abs(distances - step) <= 1e-6 * step]) / fit.pca.scale
    )
    two_sided = np.linalg.norm(residuals.mean(axis=0) / step) < 1 - 1e-4
    is_minority = fit.n < compute_majority_size(len(rows), fit.dim)
    is_fine = step <= (0.4 if two_sided else 0.02) * fit.pca.spreads[fit.dim - 1]
    return step if is_fine or (two_sided and is_minority) else 0.0


def _sample_rows(points: Matrix) -> Matrix:
    """Return a bounded sample in an order set by the values alone.

    A row that makes up over a tenth of the data, such as a scanner's (0, 0, 0), counts once:
    any flat through it would look good.
    """
    n, p = points.shape
    bits = points.view(np.uint64)
    multipliers = np.random.default_rng(0).integers(2**63, size=p, dtype=np.uint64) | np.uint64(1)
    keys = (bits ^ (bits >> np.uint64(32))) @ multipliers
    order = np.argsort(keys)[:: -(-n // _SAMPLE_ROWS)]
    _, first, counts = np.unique(keys[order], return_index=True, return_counts=True)
    keep = np.repeat(counts <= max(2, len(order) // 10), counts)
    keep[first] = True
    return points[order[keep]]


def _estimate_divisors(centred: Matrix, model: ErrorModel, scale: bool) -> Vector:
    """Return the (p,) working scale, with each SD replaced by one that outliers cannot inflate."""
    if model.common_sds is not None:
        return model.common_sds
    if model.diagonal is not None and (sds := np.sqrt(np.median(model.diagonal, axis=1))).any():
        return np.maximum(sds, 1e-3 * sds[sds > 0].min())
    if not scale:
        return np.ones(centred.shape[1])
    sizes = np.abs(centred)
    typical = np.median(sizes, axis=0)
    typical = np.where(typical > 0, typical, sizes.mean(axis=0))
    return np.where(typical > 0, typical, 1.0)


def _normalize_rows(rows: Matrix) -> Matrix:
    """Rescale centred rows to a typical length of 1, with extreme values clipped."""
    typical = float(np.median(compute_row_norms(rows))) or 1.0
    with np.errstate(over="ignore"):
        return np.clip(rows / typical, -1e100, 1e100)
