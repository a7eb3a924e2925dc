"""Order statistics of all pairwise slopes, in O(n log n) expected time and O(n) memory.

Sort the points by v - cut·u. The pairs that this puts in the opposite order to u are those whose
slope is below `cut`, so slopes are counted, sampled and listed as inversions of a permutation.
Samples narrow a bracket around the required rank until it holds few enough slopes to list.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from ..arrays import Vector
from ..progress import map_with_progress, report_iteration

MAX_LISTED_SLOPES = 50_000  # or four for each point, if that is more
# Cuts stay this far from a sampled slope, relative to its size, so that rounding cannot split
# slopes that are equal in the decimal data.
TIE_TOLERANCE = 1e-9


def count_inversions(permutation: np.ndarray) -> int:
    """Return the number of pairs that are out of order in a permutation of 0 to n - 1.

    >>> count_inversions(np.array([2, 0, 3, 1]))
    3
    """
    return sum(int(counts.sum(dtype=np.int64)) for _, counts, _, _ in _iterate_levels(permutation))


def count_distinct_pairs(values: Vector) -> int:
    """Return the number of pairs of the sorted (n,) `values` that are not tied."""
    return int(np.searchsorted(values, values).sum())


def select_slopes(u: Vector, v: Vector, ranks: Sequence[int]) -> list[float]:
    """Return the slopes dv/du of these ranks, from 0, among the pairs with different u.

    Parameters
    ----------
    u, v : ndarray of shape (n,)
        Sorted by u, then by v.
    ranks : sequence of int
        Each below `count_distinct_pairs(u)`.
    """
    max_listed = max(MAX_LISTED_SLOPES, 4 * len(u))
    counts = {-math.inf: 0, math.inf: count_distinct_pairs(u)}  # of the slopes below each cut
    scale = 1e-3 * float(np.ptp(v) / np.ptp(u))

    @lru_cache(maxsize=4)
    def sort_points(cut: float) -> np.ndarray:
        keys = v - cut * u if math.isfinite(cut) else -math.copysign(1, cut) * u
        return np.argsort(keys, kind="stable")

    @lru_cache(maxsize=4)
    def sample_bracket(low: float, high: float) -> Vector:
        total = counts[high] - counts[low]
        stride = 1 if total <= max_listed else 2 * total // max_listed
        first, second = _sample_inversions(sort_points(low), sort_points(high), stride)
        return np.sort((v[first] - v[second]) / (u[first] - u[second]))

    def select_rank(rank: int) -> float:
        initial_cut_count = len(counts)
        while True:
            report_iteration(len(counts) - initial_cut_count, typical_count=6)
            low = max(cut for cut, count in counts.items() if count <= rank)
            high = min(cut for cut, count in counts.items() if count > rank and cut > low)
            slopes, total = sample_bracket(low, high), counts[high] - counts[low]
            index = min((rank - counts[low]) * len(slopes) // total, len(slopes) - 1)
            if total <= max_listed:
                return float(slopes[index])
            margin = int(1.5 * math.sqrt(len(slopes)))  # three SDs of the sample's rank
            below, estimate, above = slopes.take(index + margin * np.arange(-1, 2), mode="clip")
            tolerance = TIE_TOLERANCE * (abs(estimate) + scale) or TIE_TOLERANCE
            cuts = [below - tolerance, above + tolerance]
            if min(estimate - below, above - estimate) <= tolerance:  # isolate tied slopes
                cuts = [estimate - tolerance, estimate + tolerance]
            cuts = [float(cut) for cut in cuts if low < cut < high]
            if not cuts or high - low <= 3 * tolerance:
                return float(estimate)
            counts.update({cut: count_inversions(sort_points(cut)) for cut in cuts})

    return map_with_progress(select_rank, ranks)


def _iterate_levels(permutation: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
    """Radix-sort a permutation from its highest bit, and yield the inversions that each bit undoes.

    Each item is `values, counts, starts, partitioned`: values[i] is inverted with
    partitioned[starts[i] : starts[i] + counts[i]].
    """
    values = permutation.astype(np.int32)
    indices = np.arange(len(values), dtype=np.int32)
    for bit in reversed(range((len(values) - 1).bit_length())):
        is_high = (values >> bit) & 1
        block_starts = values & -(2 << bit)
        # Every earlier block is full, so exactly half of its values have the bit set.
        high_before = np.cumsum(is_high, dtype=np.int32) - is_high - (block_starts >> 1)
        starts = block_starts + (1 << bit)
        targets = indices - high_before
        targets += is_high * (starts + high_before - targets)
        partitioned = np.empty_like(values)
        partitioned[targets] = values
        yield values, high_before * (1 - is_high), starts, partitioned
        values = partitioned


def _sample_inversions(
    first_order: np.ndarray, second_order: np.ndarray, stride: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the indices of every `stride`-th pair that the two orders rank differently."""
    ranks = np.empty_like(second_order)
    ranks[second_order] = np.arange(len(ranks))
    first, second, offset = [], [], stride // 2
    for values, counts, starts, partitioned in _iterate_levels(ranks[first_order]):
        ends = np.cumsum(counts, dtype=np.int64)
        selected = np.arange(offset, ends[-1], stride)
        offset = (offset - int(ends[-1])) % stride
        owners = np.searchsorted(ends, selected, side="right")
        first.append(values[owners])
        second.append(partitioned[starts[owners] + (ends[owners] - 1 - selected)])
    return second_order[np.concatenate(first)], second_order[np.concatenate(second)]
