"""From the patches of region growing to planes: merging, pruning, and competition for points."""

from dataclasses import replace

import numpy as np

from .arrays import Mask, Matrix
from .planes_assignment import BoundedPlane, assign_points, group_indices
from .planes_patch import TOLERANCE_SDS, Patch, PatchFitter, is_thin
from .planes_sample import Indices, LocalSurfaces
from .planes_search import MIN_NORMAL_COSINE

MAX_PLANES = 500
MAX_REFINEMENTS = 6
FOOTPRINT_RADII = 1.5  # how far a plane reaches from a point, in that point's neighbourhood radii
MAX_WARP_DEGREES = 3.0  # between two pieces of one warped surface
MAX_ROUGH_DEGREES = 15.0  # between a rough surface and a small part of it
MAX_WARP_RATIO = 2.0  # their joint RMS over their own
MAX_OVERLAP = 0.3
MAX_REDUNDANCY = 0.7
CLUMP_DENSITY_RATIO = 25
MAX_CLUMP_AREA = 0.01  # as a fraction of the area of all planes


def refine_patches(
    patches: list[Patch], surfaces: LocalSurfaces, fitter: PatchFitter, min_count: int
) -> list[Patch]:
    """Return the planes of the sample that have at least `min_count` of its points."""
    point_count = len(fitter.points)
    patches = merge_patches(patches, surfaces, fitter)[:MAX_PLANES]
    patches = [patch for patch in patches if len(patch.members) >= min_count / 2]
    patches = _drop_fringes(_drop_clumps(patches, surfaces), surfaces, fitter)
    # Growth leaves out the points at edges, whose neighbours lie on two surfaces.
    previous_counts = np.zeros(0, int)
    for _ in range(MAX_REFINEMENTS):
        bounded = [
            build_bounded_plane(patch, surfaces, fitter, patch.tolerance) for patch in patches
        ]
        labels = assign_points(fitter.points, bounded, np.zeros(3), 1.0)
        groups = group_indices(labels, len(patches))
        patches = [
            _refit_patch(members, patch, fitter) if len(members) >= min_count else patch
            for patch, members in zip(patches, groups, strict=True)
        ]
        is_spurious = _find_spurious(patches, bounded, surfaces, fitter.points)
        patches = [
            patch
            for patch, members, is_dropped in zip(patches, groups, is_spurious, strict=True)
            if len(members) >= min_count and not is_dropped and is_thin(patch, point_count)
        ]
        patches = merge_patches(patches, surfaces, fitter)
        counts = np.array([len(patch.members) for patch in patches])
        if len(counts) == len(previous_counts) and np.allclose(counts, previous_counts, 0.005, 3):
            break
        previous_counts = counts
    return patches


def _refit_patch(members: Indices, patch: Patch, fitter: PatchFitter) -> Patch:
    """Fit `members`, and lower a noise estimate that edges or clutter have inflated."""
    patch = fitter.fit_patch(members, patch.noise, patch.max_warp)
    distances = np.abs(patch.compute_distances(fitter.points.take(members, axis=0)))
    rms, count = patch.rms, 0
    while count != len(distances):
        count, distances = len(distances), distances[distances <= TOLERANCE_SDS * rms]
        if len(distances) < max(0.8 * len(members), 1):
            break
        rms = float(np.sqrt(distances @ distances / len(distances)))
    # An upper confidence limit, as the RMS of a few points may be low by chance.
    rms *= 1 + 3 / np.sqrt(len(members))
    noise = min(patch.noise, float(rms))
    tolerance = fitter.choose_tolerance(noise, rms, patch.max_warp * patch.spreads[1])
    return replace(patch, noise=noise, tolerance=tolerance)


def build_bounded_plane(
    patch: Patch, surfaces: LocalSurfaces, fitter: PatchFitter, tolerance: float
) -> BoundedPlane:
    """Return the plane with the footprint of those members whose tangent planes agree with it."""
    is_core = _match_normals(patch, surfaces)
    core = patch.members[is_core] if is_core.any() else patch.members
    radii = FOOTPRINT_RADII * surfaces.radii[core]
    return BoundedPlane.from_patch(patch, fitter.points.take(core, axis=0), radii, tolerance)


def _match_normals(patch: Patch, surfaces: LocalSurfaces) -> Mask:
    """Return which members have a tangent plane that agrees with the patch."""
    cosines = np.abs(surfaces.normals.take(patch.members, axis=0) @ patch.normal)
    return surfaces.is_planar[patch.members] & (cosines > MIN_NORMAL_COSINE)


def merge_patches(
    patches: list[Patch], surfaces: LocalSurfaces, fitter: PatchFitter
) -> list[Patch]:
    """Join each patch to a larger one in whose plane it lies, or which it continues."""
    merged: list[Patch] = []
    for patch in sorted(patches, key=lambda patch: -len(patch.members)):
        misfits = [_compute_misfit(patch, plane) for plane in merged]
        for index in sorted(range(len(merged)), key=misfits.__getitem__):
            plane = merged[index]
            is_coplanar = misfits[index] < 0.5
            if is_coplanar or (
                misfits[index] < 5 and _is_continuous(patch, plane, surfaces, fitter)
            ):
                members = np.sort(np.concatenate([plane.members, patch.members]))
                joint = fitter.fit_patch(members, plane.noise, plane.max_warp)
                if is_coplanar or joint.rms < MAX_WARP_RATIO * max(plane.rms, patch.rms):
                    merged[index] = joint
                    break
        else:
            merged.append(patch)
    return merged


def _compute_misfit(patch: Patch, plane: Patch) -> float:
    """Return the RMS distance of a patch's points from another plane, in its tolerances."""
    cosines = patch.axes @ plane.normal
    if abs(cosines[2]) < MIN_NORMAL_COSINE:
        return np.inf
    offset = (patch.centre - plane.centre) @ plane.normal
    return float(np.sqrt(offset**2 + np.sum((cosines * patch.spreads) ** 2))) / plane.tolerance


def _is_continuous(
    patch: Patch, plane: Patch, surfaces: LocalSurfaces, fitter: PatchFitter
) -> bool:
    """Return whether two nearly parallel patches touch, with no step between them."""
    is_rough = plane.rms > 2 * plane.noise and len(patch.members) < len(plane.members) / 2
    max_degrees = MAX_ROUGH_DEGREES if is_rough else MAX_WARP_DEGREES
    if abs(patch.normal @ plane.normal) < np.cos(np.radians(max_degrees)):
        return False
    adjacent = surfaces.neighbours[patch.members].ravel()
    border = fitter.points[adjacent[np.isin(adjacent, plane.members)]]
    if len(border) < surfaces.neighbours.shape[1]:
        return False
    sign = np.sign(patch.normal @ plane.normal)
    steps = np.abs(patch.compute_distances(border) - sign * plane.compute_distances(border))
    return bool(np.quantile(steps, 0.25) < max(patch.tolerance, plane.tolerance))


def _drop_clumps(patches: list[Patch], surfaces: LocalSurfaces) -> list[Patch]:
    """Drop tiny patches that are far denser than the others: returns from the scanner itself."""
    cell_areas = [surfaces.radii[patch.members] ** 2 for patch in patches]
    min_area = MAX_CLUMP_AREA * sum(areas.sum() for areas in cell_areas)
    large = [areas for areas in cell_areas if areas.sum() > min_area]
    if len(large) in (0, len(patches)):
        return patches
    min_cell_area = np.median(np.concatenate(large)) / CLUMP_DENSITY_RATIO
    return [
        patch
        for patch, areas in zip(patches, cell_areas, strict=True)
        if areas.sum() > min_area or np.median(areas) > min_cell_area
    ]


def _find_spurious(
    patches: list[Patch], bounded: list[BoundedPlane], surfaces: LocalSurfaces, points: Matrix
) -> list[bool]:
    """Return which of the planes that are thicker than the scan's typical one are no surface.

    One kind cuts across an edge, so that thinner planes hold its points too. The other is a slab
    through separate objects, such as lamps, whose own tangent planes disagree with it.
    """
    if not patches:
        return []
    tolerances, counts = zip(*((p.tolerance, len(p.members)) for p in patches), strict=True)
    typical = np.quantile(tolerances, 0.5, weights=counts, method="inverted_cdf")

    def is_redundant(patch: Patch) -> bool:
        thinner = [b for b, p in zip(bounded, patches, strict=True) if p.rms < 0.8 * patch.rms]
        labels = assign_points(points[patch.members[:500]], thinner, np.zeros(3), 1.0)
        return bool(np.mean(labels >= 0) > MAX_REDUNDANCY)

    def is_slab(patch: Patch) -> bool:
        return bool(
            patch.tolerance > 2.5 * typical
            and patch.rms > max(1.5 * patch.noise, 0.03 * patch.spreads[1])
            and (_match_normals(patch, surfaces) & (surfaces.levels[patch.members] == 0)).mean()
            < 0.7
        )

    return [p.tolerance > 1.3 * typical and (is_slab(p) or is_redundant(p)) for p in patches]


def _drop_fringes(
    patches: list[Patch], surfaces: LocalSurfaces, fitter: PatchFitter
) -> list[Patch]:
    """Drop patches whose band holds a thinner, parallel plane: they are its outliers."""
    kept: list[Patch] = []
    for patch in sorted(patches, key=lambda patch: patch.tolerance):
        parallel = [p.members for p in kept if abs(p.normal @ patch.normal) > MIN_NORMAL_COSINE]
        points = fitter.points.take(np.concatenate([patch.members[:0], *parallel]), axis=0)
        points = points[np.abs(patch.compute_distances(points)) <= patch.tolerance]
        limit = MAX_OVERLAP * len(patch.members)
        if len(points) > limit:
            radii = surfaces.radii[patch.members] / 2
            bounded = BoundedPlane.from_patch(patch, fitter.points[patch.members], radii, 1.0)
            if np.count_nonzero(bounded.contains(points.T)) > limit:
                continue
        kept.append(patch)
    return kept
