"""Compare a block of rows with the statistics of the data, and weigh the evidence."""

from typing import NamedTuple

import numpy as np

from orthofit.data.column import Floats

from .numeric_header import is_evenly_spaced

# The largest probability that a row of data matches by chance.
_MAX_CHANCE, _MAX_SUM_CHANCE, _MAX_ANNOUNCED_CHANCE = 1e-5, 1e-3, 0.05
_CONTINUOUS_STATISTICS = ("sum", "mean", "SD")
_MAX_UNEXPLAINED_ROWS = 3  # in a labelled block, such as a confidence limit
DATA = "data"  # the name for a row of the block that is not a statistic


class RowContext(NamedTuple):
    """What the text of the file says about a row."""

    has_summary_label: bool  # such as "Total output"
    has_statistic_label: bool  # such as "Min" or "n"
    is_separated: bool  # a blank line separates it from the data
    continues_labels: bool  # its label has the form of its neighbours'


def compute_tolerances(
    name: str, statistic: Floats, count: Floats, resolution: Floats, data_resolution: Floats
) -> Floats:
    """Return how far a written statistic may lie from `statistic`, given that both are rounded."""
    root = np.sqrt(np.maximum(count, 1))
    data_error = 0.6 * data_resolution * (root if name == "sum" else 1 / root)
    return (
        resolution / 2
        + np.minimum(data_error, 2e-3 * np.abs(statistic))
        + 1e-12 * np.abs(statistic)
    )


class StatisticMatcher:
    """Compares rows with the statistics of `data`, of shape (n, p)."""

    def __init__(self, data: Floats, data_resolution: Floats) -> None:
        self.data, self.data_resolution = data, data_resolution
        columns = [column[np.isfinite(column)] for column in data.T]
        summaries = np.array(
            [
                [len(c), c.sum(), c.std(ddof=1), *np.quantile(c, [0, 0.25, 0.5, 0.75, 1])]
                if len(c) > 1
                else [2, *[np.nan] * 7]
                for c in columns
            ]
        )
        self.count, total, self.sd, low, *quartiles, high = summaries.T
        self.mean, self.low, self.high = total / self.count, low, high
        self.is_sequence = is_evenly_spaced(data[-50:].T)
        population_sd = self.sd * np.sqrt(1 - 1 / self.count)
        self.statistics = [
            ("sum", total),
            ("mean", self.mean),
            ("SD", self.sd),
            ("SD", population_sd),
            ("variance", self.sd**2),
            ("standard error", self.sd / np.sqrt(self.count)),
            ("relative SD", 100 * self.sd / np.where(self.mean == 0, np.nan, self.mean)),
            ("count", self.count),
            ("minimum", low),
            ("maximum", high),
            ("range", high - low),
            *zip(("quartile", "median", "quartile"), quartiles, strict=True),
        ]

    def match_block(
        self, block: Floats, resolutions: Floats, contexts: list[RowContext]
    ) -> list[str]:
        """Return the statistic in each row of `block`, or [] if the evidence is too weak."""
        is_separated = contexts[0].is_separated
        matches = [
            self._match_row(row, resolution, context.has_summary_label, is_separated)
            for row, resolution, context in zip(block, resolutions, contexts, strict=True)
        ]
        names = [name for name, _ in matches]
        is_labelled = [c.has_summary_label or c.has_statistic_label for c in contexts]
        if not (names[0] or is_labelled[0]) or not set(names) & set(_CONTINUOUS_STATISTICS):
            return []
        chance = float(np.prod([chance for _, chance in matches]))
        has_label = any(
            name and c.has_summary_label for name, c in zip(names, contexts, strict=True)
        )
        is_explained = [bool(name or flag) for name, flag in zip(names, is_labelled, strict=True)]
        unexplained_count = is_explained.count(False)
        if has_label or (is_separated and len(block) <= 4):
            if unexplained_count > _MAX_UNEXPLAINED_ROWS:  # Data were added beyond the summary.
                names = [n if flag else DATA for n, flag in zip(names, is_explained, strict=True)]
            return names if chance <= _MAX_ANNOUNCED_CHANCE else []
        if names == ["mean"] and contexts[0].continues_labels:  # a centre point
            return []
        limit = _MAX_SUM_CHANCE if "sum" in names else _MAX_CHANCE
        return names if chance <= limit and 2 * unexplained_count < len(block) else []

    def _match_row(
        self, row: Floats, resolution: Floats, has_label: bool, is_separated: bool
    ) -> tuple[str, float]:
        """Return the statistic that `row` holds, and the probability of such a match by chance."""
        is_filled = np.isfinite(row) & np.isfinite(self.sd)
        for name, statistic in self.statistics:
            tolerances = compute_tolerances(
                name, statistic, self.count, resolution, self.data_resolution
            )
            if name == "mean" and (has_label or is_separated):
                tolerances = np.maximum(tolerances, self.sd / 30)
            is_match = is_filled & (np.abs(row - statistic) <= tolerances)
            # A row number is not summarised, and one more column may be a ratio.
            miss_count = np.count_nonzero(is_filled & ~is_match & ~self.is_sequence)
            if has_label and name == "sum":  # The other columns of a total may hold ratios.
                is_precise = (is_match & (500 * tolerances < np.abs(row))).any()
                is_matched = is_precise or is_match.sum() > miss_count
            else:
                is_enough = is_match.sum() >= min(2, len(row))
                is_matched = is_enough and miss_count <= (1 if is_filled.sum() > 3 else 0)
            if is_matched:
                return name, float(self._compute_chances(name, row, tolerances)[is_match].prod())
        return "", 1.0

    def _compute_chances(self, name: str, row: Floats, tolerances: Floats) -> Floats:
        if name not in _CONTINUOUS_STATISTICS:
            return np.ones(len(row))
        spread = np.maximum(2.5 * self.sd, np.abs(row - self.mean))
        chances = 2 * tolerances / np.maximum(spread, 2 * tolerances)
        is_by_design = (row == 0) | (self.sd == 0)
        if name == "mean":  # the centre of a symmetric design
            is_by_design |= np.abs((self.low + self.high) / 2 - self.mean) <= 1e-6 * self.sd
        if name == "sum":
            is_beyond = np.abs(row) > 1.5 * np.maximum(np.abs(self.low), np.abs(self.high))
            chances = np.where(is_beyond & ~self.is_sequence, np.minimum(chances, 0.01), chances)
            halves = row / [
                [8],
                [4],
                [2],
            ]  # In a twofold dilution, each row is the sum of the rest.
            is_by_design |= np.isclose(self.data[-3:], halves, rtol=0.1).all(axis=0)
        return np.where(is_by_design, 1, chances)
