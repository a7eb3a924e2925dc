"""Region growing on the search sample: from tangent planes to connected planar patches."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from .planes_patch import (
    MAX_ROUGH_WARP,
    MAX_WARP,
    Patch,
    PatchFitter,
    find_curved_surface,
    find_layer_boundary,
    is_inflection,
    is_slice,
    is_thin,
    is_truncated,
    measure_roughness,
)
from .planes_sample import Indices, LocalSurfaces, SearchSample

MIN_NORMAL_COSINE = float(np.cos(np.radians(30)))
SEEDS_PER_BATCH = 48
PROBE_COUNT = 1_000
MAX_GROWTH_STEPS = 12
MIN_ROUGHNESS = 0.2  # as a fraction of the RMS, below which a surface is smoothly curved
MAX_FAILED_BATCHES = 3  # in a row, after which the remaining points are taken to hold no plane


class PatchSearch:
    """The state of one search: which points are free, and which may still be seeds."""

    def __init__(
        self, sample: SearchSample, surfaces: LocalSurfaces, fitter: PatchFitter, min_count: int
    ) -> None:
        self.sample, self.surfaces, self.fitter = sample, surfaces, fitter
        self.points = sample.points
        self.min_count = min_count
        self.is_free = np.ones(len(self.points), bool)
        self.is_seed = surfaces.is_planar.copy()

    def find_patches(self, report: Callable[[float], None]) -> list[Patch]:
        """Return the planar patches, calling `report` with the fraction of seeds used."""
        patches: list[Patch] = []
        seed_count, failure_count = np.count_nonzero(self.is_seed), 0.0
        while failure_count < MAX_FAILED_BATCHES and len(seeds := np.flatnonzero(self.is_seed)):
            report(1 - len(seeds) / seed_count)
            batch = self._rank_seeds(seeds)
            failure_count += len(batch) / SEEDS_PER_BATCH
            for seed in batch:
                if self.is_seed[seed] and (accepted := self._try_seed(seed)):
                    patches += accepted
                    failure_count = 0
        return patches

    def _rank_seeds(self, seeds: Indices) -> Indices:
        """Return a batch of seeds, those whose tangent planes hold most other seeds first."""
        normals, neighbours = self.surfaces.normals, self.surfaces.neighbours
        # Fine scales come first, or a thick plane could take several thin ones.
        levels = self.surfaces.levels[seeds]
        batch = seeds[levels == levels.min()][: 8 * SEEDS_PER_BATCH]
        # Where most neighbours have another normal or are taken, growth would fail.
        adjacent = neighbours[batch]
        cosines = np.abs(np.einsum("ikj,ij->ik", normals[adjacent], normals[batch]))
        agrees = (cosines > MIN_NORMAL_COSINE) & (self.is_free & self.surfaces.is_planar)[adjacent]
        is_coherent = agrees.mean(axis=1) >= 0.6
        self.is_seed[batch[~is_coherent]] = False
        batch, probes = batch[is_coherent][:SEEDS_PER_BATCH], seeds[:PROBE_COUNT]
        steps = self.points[probes] - self.surfaces.centres[batch, None]
        heights = np.einsum("ikj,ij->ik", steps, normals[batch])
        is_near = heights**2 <= 0.03**2 * np.einsum("ikj,ikj->ik", steps, steps)
        is_inlier = is_near & (np.abs(normals[batch] @ normals[probes].T) > 0.98)
        return batch[np.argsort(-is_inlier.sum(axis=1), kind="stable")]

    def _try_seed(self, seed: int) -> list[Patch]:
        patch = self._grow_seed(seed)
        self.is_seed[self.surfaces.neighbours[seed]] = self.is_seed[seed] = False
        if patch is None:
            return []
        patch = self._find_core(patch) or patch
        self.is_seed[patch.members] = False
        if not is_thin(patch, len(self.points)):
            return []
        is_band = not self.fitter.tolerance and is_truncated(patch, self.points)
        if is_band and (whole := self._grow_rough_patch(patch)):
            patch, is_band = whole, False
            self.is_seed[patch.members] = False
        if (curved := find_curved_surface(patch, self.points)) is not None:
            self.is_seed[curved] = False
            return []
        adjacent = self.surfaces.neighbours[patch.members[:2_000]].ravel().astype(np.intp)
        if is_band or is_slice(patch, self.points, adjacent, self.is_free):
            return []
        if is_inflection(patch, self.points, self._count_smooth_exits(patch)):
            return []
        self.is_free[patch.members] = False
        return self._split_layers(patch)

    def _find_core(self, patch: Patch) -> Patch | None:
        """Return a much thinner plane that holds half of a patch, if clutter has thickened it."""
        if self.fitter.tolerance or len(patch.members) < 40:
            return None
        points, core = self.points.take(patch.members, axis=0), patch
        half = len(points) // 2
        for step in range(5):  # the concentration steps of least trimmed squares
            distances = np.abs(core.compute_distances(points))
            order = np.argpartition(distances, half)
            noise = max(1.4826 * float(distances[order[half]]), self.sample.lattice_step / 2)
            if step == 4 or (step and noise > patch.noise / 1.3):
                break
            core = self.fitter.fit_patch(patch.members[order[:half]], noise)
        if noise >= patch.noise / 2.5:
            return None
        members = patch.members[distances <= self.fitter.choose_tolerance(noise)]
        return self.fitter.fit_patch(members, noise)

    def _count_smooth_exits(self, patch: Patch) -> int:
        """Count the points next to a patch at which its surface leaves its band with no edge."""
        is_adjacent = np.zeros(len(self.points), bool)
        is_adjacent[self.surfaces.neighbours[patch.members]] = True
        is_adjacent[patch.members] = False
        adjacent = np.flatnonzero(is_adjacent & self.surfaces.is_planar)
        is_beyond = np.abs(patch.compute_distances(self.points[adjacent])) > patch.tolerance
        is_similar = np.abs(self.surfaces.normals[adjacent] @ patch.normal) > MIN_NORMAL_COSINE
        return int(np.count_nonzero(is_beyond & is_similar))

    def _grow_seed(self, seed: int) -> Patch | None:
        """Return the patch that grows from a tangent plane."""
        surfaces = self.surfaces
        neighbours = surfaces.neighbours[seed]
        noise = self._estimate_noise(np.append(neighbours[surfaces.is_planar[neighbours]], seed))
        # A tangent plane is too inaccurate to extend far, so the first fit stays near the seed.
        steps = self.points - surfaces.centres[seed]
        near = np.flatnonzero(
            np.einsum("ij,ij->i", steps, steps) < 9 * surfaces.supports[seed] ** 2
        )
        is_member = np.abs(steps[near] @ surfaces.normals[seed]) <= self.fitter.choose_tolerance(
            noise
        )
        is_member &= np.abs(surfaces.normals[near] @ surfaces.normals[seed]) > MIN_NORMAL_COSINE
        return self._grow_patch(
            near[is_member & (self.is_free & surfaces.is_planar)[near]], MAX_WARP
        )

    def _grow_patch(self, members: Indices, max_warp: float) -> Patch | None:
        """Alternate between fitting a plane and taking the connected points near it."""
        available = np.flatnonzero(self.is_free & self.surfaces.is_planar)
        positions = self.points.take(available, axis=0)
        normals = self.surfaces.normals.take(available, axis=0)
        previous_count = 0
        for _ in range(MAX_GROWTH_STEPS):
            if len(members) < min(self.min_count, 8):
                return None
            patch = self.fitter.fit_patch(members, self._estimate_noise(members), max_warp)
            if abs(len(members) - previous_count) <= 0.02 * previous_count:
                break
            is_candidate = np.abs(patch.compute_distances(positions)) <= patch.tolerance
            is_candidate &= np.abs(normals @ patch.normal) > MIN_NORMAL_COSINE
            previous_count = len(members)
            members = self._select_connected(available[is_candidate], members)
        return patch

    def _grow_rough_patch(self, patch: Patch) -> Patch | None:
        """Return the whole rough surface of which a patch is a band, or None if it is not flat."""
        whole = self._grow_patch(patch.members, MAX_ROUGH_WARP)
        if whole is None or whole.rms > MAX_ROUGH_WARP * whole.spreads[1]:
            return None
        if measure_roughness(whole, self.points) < MIN_ROUGHNESS * whole.rms:
            return None
        return None if self._count_smooth_exits(whole) > len(whole.members) ** 0.5 else whole

    def _select_connected(self, candidates: Indices, members: Indices) -> Indices:
        """Return the candidates from which a chain of adjacent candidates leads to `members`."""
        is_reached = np.zeros(len(self.points), bool)
        is_reached[members] = True
        is_retained = is_reached[candidates]
        is_reached[members] = False
        is_reached[candidates[is_retained]] = True
        pending = candidates[~is_retained]
        adjacent = self.surfaces.neighbours.take(pending, axis=0).T.astype(np.intp, order="C")
        while (is_new := is_reached.take(adjacent).any(axis=0)).any():
            is_reached[pending[is_new]] = True
            pending, adjacent = pending[~is_new], adjacent.compress(~is_new, axis=1)
        return candidates[is_reached[candidates]]

    def _estimate_noise(self, members: Indices) -> float:
        """Return the RMS of the local noise, without its largest fifth, which is at edges."""
        noise = np.sort(self.surfaces.noise[members[:500]])
        noise = noise[: len(noise) - len(noise) // 5]
        return 1.1 * float(np.sqrt(noise @ noise / len(noise)))  # 1.1 undoes the trimming

    def _split_layers(self, patch: Patch) -> list[Patch]:
        """Separate parallel surfaces that are closer together than the points of the sample."""
        distances = patch.compute_distances(self.points[patch.members])
        # The levels of a rounded coordinate are layers too, but of one surface.
        min_gap = max(
            1.5 * self.sample.lattice_step, 10 * self.sample.resolution, self.fitter.tolerance or 0
        )
        min_count = max(self.min_count, 20, len(distances) // 10)
        boundary = find_layer_boundary(distances, min_gap, min_count)
        if boundary is None:
            return [patch]
        layers = []
        for is_member in (distances < boundary, distances >= boundary):
            layer = self.fitter.fit_patch(patch.members[is_member], 0.0)
            noise = min(patch.noise, layer.rms)
            tolerance = self.fitter.choose_tolerance(noise, layer.rms, layer.rms)
            layers += self._split_layers(replace(layer, noise=noise, tolerance=tolerance))
        return layers
