"""Find the rows that hold totals, means and other statistics of the rest, by their arithmetic."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from orthofit.data.column import Floats, Indices, Mask

from .summary_matching import DATA, RowContext, StatisticMatcher, compute_tolerances

_BLOCK_SIZE = 12  # the most rows of statistics at either end
_MAX_COLUMNS = 8
_MAX_VALUE = 1e100  # whose square does not overflow


def find_summary_rows(
    columns: list[Floats], is_kept: Mask, get_context: Callable[[int, int], RowContext]
) -> dict[int, str]:
    """Return the rows, above or below the data, that are statistics of the other rows.

    Parameters
    ----------
    columns : list of ndarray of shape (rows,)
    is_kept : ndarray of shape (rows,)
        The rows that are data or statistics.
    get_context : callable
        Takes a row, and the step (1 or -1) that leads from it towards the data.

    Returns
    -------
    dict of int to str
        The name of the statistic in each such row, or "" if it only belongs to their block.
    """
    rows = np.flatnonzero(is_kept)
    if len(rows) < 4:
        return {}
    columns = columns[:_MAX_COLUMNS]
    # One pass over the inner rows serves both ends.
    inner_rows = rows[_BLOCK_SIZE:-_BLOCK_SIZE]
    inner = _Moments.from_columns(columns, inner_rows, rows[len(rows) // 2])
    summaries: dict[int, str] = {}
    for step in (-1, 1):
        ordered = rows[::-step]  # The inspected end comes last.
        max_size = min(_BLOCK_SIZE, len(rows) - 3)
        if max_size < 1:
            break
        moments = inner.add(_select_rows(columns, ordered[: -max_size - len(inner_rows)]))
        contexts = [get_context(row, step) for row in ordered[-max_size:].tolist()]
        names = _find_block(columns, ordered, moments, contexts)
        count = len(rows) - len(names)
        summaries |= zip(ordered[count:].tolist(), names, strict=True)
        rows = ordered[:count][::-step]
    return {row: name for row, name in summaries.items() if name != DATA}


def is_sum_row(row_values: Floats, addends: Floats) -> bool:
    """Return whether `row_values`, of shape (p,), are the sums of `addends`, of shape (n, p)."""
    is_filled = np.isfinite(row_values) & (row_values != 0)
    if len(addends) < 2 or not is_filled.any():
        return False
    errors = np.abs(np.nansum(addends, axis=0) - row_values)[is_filled]
    is_match = errors <= 1e-3 * np.abs(row_values[is_filled])
    return bool(is_match.sum() >= max(min(2, len(is_match)), len(is_match) - 1))


def _select_rows(columns: list[Floats], rows: Indices) -> Floats:
    return np.array([column[rows] for column in columns]).T.clip(-_MAX_VALUE, _MAX_VALUE)


def _find_block(
    columns: list[Floats], rows: Indices, moments: "_Moments", contexts: list[RowContext]
) -> list[str]:
    """Return the statistics that the last `rows` hold, or [] if they are data.

    `contexts` describe the rows that may be in the block, and `moments` cover all the others.
    """
    values = _select_rows(columns, rows[-len(contexts) - 3 :])
    resolutions = _measure_resolutions(values)
    for size in range(len(contexts), 0, -1):
        block, block_contexts = values[-size:], contexts[-size:]
        data_resolution = resolutions[:-size].min(axis=0)
        is_announced = block_contexts[0].is_separated or any(
            c.has_summary_label for c in block_contexts
        )
        if moments.has_candidate(block, resolutions[-size:], data_resolution, is_announced):
            matcher = StatisticMatcher(_select_rows(columns, rows[:-size]), data_resolution)
            if names := matcher.match_block(block, resolutions[-size:], block_contexts):
                return names
        moments = moments.add(block[:1])
    return []


def _measure_resolutions(values: Floats) -> Floats:
    """Return the unit of the last decimal digit of each value, at most 1."""
    resolutions = np.full(values.shape, 1e-12)
    for decimals in range(11, -1, -1):
        is_round = np.abs(values.round(decimals) - values) <= 1e-14 * np.abs(values)
        resolutions[is_round | np.isnan(values)] = 10.0**-decimals
    return resolutions


class _Moments(NamedTuple):
    """Sums of the data about `origin`, which screen each size of block in constant time."""

    origin: Floats
    counts: Floats
    sums: Floats
    squares: Floats

    @classmethod
    def from_columns(cls, columns: list[Floats], rows: Indices, origin_row: int) -> "_Moments":
        is_range = len(rows) and rows[-1] - rows[0] == len(rows) - 1
        origin = np.nan_to_num(_select_rows(columns, np.array([origin_row]))[0])
        moments = []
        for column, centre in zip(columns, origin, strict=True):
            with np.errstate(all="ignore"):
                shifted = column[slice(rows[0], rows[-1] + 1) if is_range else rows] - centre
                if not np.abs(total := shifted.sum()) < _MAX_VALUE:
                    shifted = shifted[np.isfinite(shifted)].clip(-_MAX_VALUE, _MAX_VALUE)
                    total = shifted.sum()
                moments.append(
                    (len(shifted), total, min(np.einsum("i,i", shifted, shifted), 1e250))
                )
        return cls(origin, *np.array(moments).T)

    def add(self, values: Floats) -> "_Moments":
        is_finite = np.isfinite(values)
        shifted = np.where(is_finite, values - self.origin, 0)
        return _Moments(
            self.origin,
            self.counts + is_finite.sum(axis=0),
            self.sums + shifted.sum(axis=0),
            self.squares + (shifted**2).sum(axis=0),
        )

    def has_candidate(
        self, block: Floats, resolutions: Floats, data_resolution: Floats, is_announced: bool
    ) -> bool:
        """Return whether a row of `block` is near one sum, or half of the means or SDs."""
        count = np.maximum(self.counts, 2)
        mean = self.origin + self.sums / count
        sd = np.sqrt(np.maximum(self.squares - self.sums**2 / count, 0) / (count - 1))
        half = np.maximum(np.isfinite(block).sum(axis=1) / 2, min(2, block.shape[1]))
        margins = {"sum": 0, "mean": sd / 30 if is_announced else 0, "SD": sd / count}
        for name, statistic in (("sum", mean * count), ("mean", mean), ("SD", sd)):
            tolerances = compute_tolerances(name, statistic, count, resolutions, data_resolution)
            is_match = np.abs(block - statistic) <= tolerances + margins[name]
            if name != "sum" and not is_announced:  # A coarse value is near the mean by chance.
                is_match &= tolerances < sd / 5
            if (is_match.sum(axis=1) >= (1 if name == "sum" else half)).any():
                return True
        return False
