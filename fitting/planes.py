"""Every plane in a point cloud, with the noise and the tolerance estimated from the data.

Planes are grown on a sample (`planes_sample`, `planes_search`), tested against other shapes
(`planes_patch`), merged (`planes_refinement`), and then given all their points in blocks
(`planes_assignment`).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Matrix, as_points, require_finite
from .errors import MagnitudeError, ParameterError, ShapeError, TooFewRowsError, UndeterminedError
from .flat import FlatFit, fit_flat
from .planes_assignment import UNASSIGNED, BoundedPlane, Labels, assign_points, group_indices
from .planes_patch import Patch, PatchFitter
from .planes_refinement import build_bounded_plane, refine_patches
from .planes_sample import Indices, SearchSample, draw_sample, estimate_local_surfaces
from .planes_search import PatchSearch
from .thread_limits import limit_threads

MIN_POINTS = 4
MAX_MAGNITUDE = 1e100
SAMPLE_SIZES = (12_000, 30_000)  # the range of the default, which is a 40th of the points
MAX_SAMPLE_SIZE = 150_000
SAMPLE_POINTS_PER_PLANE = 30  # the smallest plane that the search reliably finds


@dataclass(frozen=True, eq=False)
class DetectedPlane:
    """One plane of a cloud.

    Attributes
    ----------
    fit : FlatFit
        The ordinary orthogonal fit to its points.
    indices : ndarray of shape (m,)
        Its points' rows, ascending.
    tolerance : float
        The distance within which its points lie.
    noise : float
        The SD of its points about their local tangent planes.
    """

    fit: FlatFit
    indices: Indices = field(repr=False)
    tolerance: float
    noise: float


@dataclass(frozen=True, eq=False)
class Segmentation:
    """The planes of a cloud of n points.

    Attributes
    ----------
    planes : tuple of DetectedPlane
        Largest first.
    labels : ndarray of shape (n,)
        Each point's index in `planes`, or -1 if it is unassigned.
    tolerance : float or None
        The given tolerance, or the largest of the planes' own. None if there is neither.
    noise : float or None
        The median over the assigned points of their planes' noise.
    min_points : int
        The fewest points that a plane may have.
    search_limit : int
        Planes with fewer points than this may have been missed.
    """

    planes: tuple[DetectedPlane, ...]
    labels: Labels = field(repr=False)
    tolerance: float | None
    noise: float | None
    min_points: int
    search_limit: int

    @property
    def unassigned_count(self) -> int:
        """The number of points that are on no plane."""
        return len(self.labels) - sum(len(plane.indices) for plane in self.planes)


def find_planes(
    points: ArrayLike,
    *,
    tolerance: float | None = None,
    min_points: int | None = None,
    seed: int = 0,
    progress: Callable[[float], None] | None = None,
) -> Segmentation:
    """Find the planar surfaces of a point cloud.

    Parameters
    ----------
    points : array-like of shape (n, 3)
        Finite coordinates in one unit.
    tolerance : float, optional
        The largest distance of a point from its plane. By default each plane has its own: 3.5
        times its RMS.
    min_points : int, optional
        The fewest points of a plane. By default it is about 0.25% of the distinct points, and
        less in a cloud of over 480,000.
    seed : int
        Selects the sample. Equal seeds give equal results.
    progress : callable, optional
        Receives the fraction of the work that is done, and may raise to cancel it.

    Returns
    -------
    Segmentation

    Raises
    ------
    ShapeError, NonFiniteError, MagnitudeError, TooFewRowsError, ParameterError

    Examples
    --------
    >>> u, v = np.random.default_rng(0).random((2, 500))
    >>> floor, wall = np.column_stack([u, v, 0 * u]), np.column_stack([0 * u, u, v])
    >>> [plane.fit.n for plane in find_planes(np.vstack([floor, wall[:300]])).planes]
    [500, 300]
    """
    cloud = _validate_input(points, tolerance, min_points)

    def report_stage(start: float, end: float) -> Callable[[float], None]:
        return lambda fraction: progress(start + fraction * (end - start)) if progress else None

    with limit_threads(3):
        sample = draw_sample(cloud, get_sample_size(len(cloud), min_points), seed)
        sample_count = min(max(len(sample.points) // 10, MIN_POINTS), SAMPLE_POINTS_PER_PLANE)
        search_limit = math.ceil(sample_count / sample.fraction)
        if min_points is None:
            min_points = search_limit
        elif sample.fraction == 1:
            search_limit = MIN_POINTS
        patches, bounded = _search_sample(sample, tolerance, min_points, report_stage(0.05, 0.3))
        labels = assign_points(cloud, bounded, sample.origin, sample.scale, report_stage(0.3, 0.7))
        planes, report = [], report_stage(0.7, 1)
        for index, indices in enumerate(group_indices(labels, len(bounded))):
            report(index / len(bounded))
            limit = tolerance or bounded[index].tolerance * sample.scale
            plane = _fit_plane(cloud, indices, limit, patches[index].noise * sample.scale)
            planes += [plane] if plane and plane.fit.n >= min_points else []
    planes.sort(key=lambda plane: (-plane.fit.n, plane.fit.rms))
    labels.fill(UNASSIGNED)
    for label, plane in enumerate(planes):
        labels[plane.indices] = label
    tolerance = tolerance or max((plane.tolerance for plane in planes), default=None)
    noise = _compute_median_noise(planes)
    return Segmentation(tuple(planes), labels, tolerance, noise, min_points, search_limit)


def get_sample_size(point_count: int, min_points: int | None = None) -> int:
    """Return how many of `point_count` points are searched to find planes of `min_points`."""
    default = min(max(point_count // 40, SAMPLE_SIZES[0]), SAMPLE_SIZES[1])
    required = SAMPLE_POINTS_PER_PLANE * point_count // min_points if min_points else 0
    return min(max(default, required), MAX_SAMPLE_SIZE)


def _validate_input(points: ArrayLike, tolerance: float | None, min_points: int | None) -> Matrix:
    cloud = as_points(points)
    if cloud.shape[1] != 3:
        message = f"points must have shape (n, 3), not {cloud.shape}."
        raise ShapeError(message, parameter="points", shape=cloud.shape)
    if len(cloud) < MIN_POINTS:
        message = f"Finding planes needs at least {MIN_POINTS} points, not {len(cloud)}."
        raise TooFewRowsError(message, row_count=len(cloud), minimum=MIN_POINTS)
    if tolerance is not None and not 0 < tolerance < math.inf:
        message = f"tolerance must be a finite number above 0, not {tolerance}."
        raise ParameterError(message, parameter="tolerance", value=tolerance)
    if min_points is not None and not (min_points >= 3 and float(min_points).is_integer()):
        message = f"min_points must be a whole number of at least 3, not {min_points}."
        raise ParameterError(message, parameter="min_points", value=min_points)
    if not -MAX_MAGNITUDE < cloud.min() <= cloud.max() < MAX_MAGNITUDE:
        require_finite(cloud)
        raise MagnitudeError(f"The points must be within ±{MAX_MAGNITUDE:g}. Use other units.")
    return cloud


def _search_sample(
    sample: SearchSample, tolerance: float | None, min_points: int, report: Callable[[float], None]
) -> tuple[list[Patch], list[BoundedPlane]]:
    """Return the planes of the sample, and each with the bounds for assigning all points."""
    if len(sample.points) < MIN_POINTS:
        return [], []
    report(0)
    surfaces = estimate_local_surfaces(sample.points)
    fitter = PatchFitter(sample.points, sample.resolution, tolerance and tolerance / sample.scale)
    # Sampling varies, so a plane is kept until it has been given all its points.
    min_count = max(int(0.6 * min(min_points * sample.fraction, len(sample.points))), MIN_POINTS)
    search = PatchSearch(sample, surfaces, fitter, min(min_count, SAMPLE_POINTS_PER_PLANE))
    patches = refine_patches(search.find_patches(report), surfaces, fitter, min_count)
    return patches, [
        build_bounded_plane(patch, surfaces, fitter, fitter.tolerance or patch.tolerance)
        for patch in patches
    ]


def _fit_plane(
    cloud: Matrix, indices: Indices, tolerance: float, noise: float
) -> DetectedPlane | None:
    """Fit the points at `indices`, less those that the fit leaves beyond `tolerance`."""
    if len(indices) < MIN_POINTS:
        return None
    columns = np.array([column[indices] for column in cloud.T])
    # In units of the tolerance. The moments are downdated as points are dropped.
    centred = (columns - columns.mean(axis=1, keepdims=True)) / tolerance
    is_kept, total, scatter = np.ones(len(indices), bool), centred.sum(axis=1), centred @ centred.T
    while (count := np.count_nonzero(is_kept)) >= MIN_POINTS:
        normal = np.linalg.eigh(scatter - np.outer(total, total) / count)[1][:, 0]
        distances = normal @ centred - normal @ total / count
        beyond = np.flatnonzero((np.abs(distances, out=distances) > 1) & is_kept)
        if not len(beyond):
            break
        dropped, is_kept[beyond] = centred[:, beyond], False
        total, scatter = total - dropped.sum(axis=1), scatter - dropped @ dropped.T
    else:
        return None
    del centred, distances
    columns = columns.compress(is_kept, axis=1)
    columns.flags.writeable = False  # so that the fit shares it
    try:
        return DetectedPlane(fit_flat(columns.T, 2), indices[is_kept], tolerance, noise)
    except UndeterminedError:
        return None


def _compute_median_noise(planes: list[DetectedPlane]) -> float | None:
    if not planes:
        return None
    noise, counts = zip(*((plane.noise, plane.fit.n) for plane in planes), strict=True)
    return float(np.quantile(noise, 0.5, weights=counts, method="inverted_cdf"))
