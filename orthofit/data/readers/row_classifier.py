"""Tell the rows of a table from the blank lines, comments, totals and footnotes among them."""

import re
from dataclasses import dataclass, field

import numpy as np

from orthofit.data import arrow
from orthofit.data.column import Indices, Mask, format_exact
from orthofit.data.limits import check_irregular_lines
from orthofit.data.options import quote_text
from orthofit.data.table import DroppedLine

from .cell_matrix import CellMatrix
from .conversion import ParsedCells
from .layout import MARKED_LABEL
from .numerals import EMPTY, NUMBER, WORD
from .summaries import find_summary_rows, is_sum_row
from .summary_matching import RowContext

_TOTAL = r"(?:grand |sub-? ?)?totals?|totale|totaal|totaux|summe|gesamt(?:summe)?|insgesamt"
_AVERAGE = "sum|somme|suma|soma|σ|∑|mean|average|avg|median|moyenne|mittelwert|promedio"
_LABEL_FRAGMENTS = ("tota", "gesamt", *_AVERAGE.split("|"))
# A label that is enough at the foot of a table, and one that also needs the arithmetic.
_SUMMARY_LABEL = re.compile(
    rf"(?i)({_TOTAL})\W*|(grand )?({_AVERAGE}|overall|std\.? ?dev|stdev|standard deviation"
    r"|variance)\W*(\(.*\))?"
)
_POSSIBLE_SUMMARY_LABEL = re.compile(rf"(?i).*\b({_TOTAL}|{_AVERAGE}|all|overall)\b.*")
# These could be people or sites, so they count only next to a summary or after a blank line.
_STATISTIC_LABEL = re.compile(
    r"(?i)[\W\d]*(min|max|minimum|maximum|r?sd|std|se|sem|cv|ci|n|count|range|all|media)\W*"
)
_PROSE = re.compile(r"\W.*|.*:.*|(\S+ ){3}.*|(?i:sources?|notes?|end)\b.*", re.DOTALL)
_SUMMARY_REASON = "totals or summary row"
_MAX_FOOTER_LINES = 3  # too few to hold another table
_MAX_FOOT_ROWS = 500
_MAX_SUBTOTAL_CANDIDATES = 5000


@dataclass
class RowClassification:
    """What became of each row of a cell matrix."""

    is_kept: Mask
    rejected_rows: list[DroppedLine]  # rows of numbers that are not points
    skipped_lines: list[DroppedLine] = field(default_factory=list)  # lines that are not rows
    notes: list[str] = field(default_factory=list)
    has_breaks: bool = False  # lines inside the body may start another section


def _count_per_row(cells: Mask) -> Indices:
    """Count each row's true cells, in the smallest type that holds twice the count."""
    return cells.view(np.uint8).sum(axis=0, dtype=np.min_scalar_type(2 * len(cells)))


class RowClassifier:
    """Applies the rules in turn, each to the rows that are still kept."""

    def __init__(
        self, matrix: CellMatrix, parsed: ParsedCells, numeric: list[int], names: list[str]
    ) -> None:
        self.matrix, self.parsed, self.numeric = matrix, parsed, numeric
        self.names = [name for name in names[:40] if name]
        numeric_kinds = parsed.kinds[numeric]
        self.filled_counts = _count_per_row(parsed.kinds != EMPTY)
        self.number_counts = _count_per_row(numeric_kinds >= NUMBER)
        self.word_counts = _count_per_row(numeric_kinds == WORD)
        # Rows without numbers are a break, unless they are only a short footer.
        has_numbers = self.number_counts > 0
        footer_size = min(int(np.argmax(has_numbers[::-1])), _MAX_FOOTER_LINES)
        is_unbroken = has_numbers[: len(has_numbers) - footer_size].all()
        has_breaks = bool(matrix.ragged_rows) or not is_unbroken
        self.result = RowClassification(
            self.filled_counts > 0, list(matrix.ragged_rows), has_breaks=has_breaks
        )

    def classify(self, has_summaries: bool) -> RowClassification:
        """Return which rows are data. Totals are looked for only if `has_summaries`."""
        self._skip_comments()
        self._skip_text_lines()
        if has_summaries:
            self._reject_subtotals()
            self._reject_statistics()
            self._classify_foot()
        return self.result

    def reject(self, row: int, reason: str) -> None:
        """Set `row` aside with its cells, in which numbers are written with a decimal point."""
        cells = self.matrix.get_cells(row, None)
        for column in np.flatnonzero(self.parsed.kinds[:, row] >= NUMBER).tolist():
            if not cells[column].isdigit():
                cells[column] = format_exact(float(self.parsed.values[column][row]))
        self.result.is_kept[row] = False
        self.result.rejected_rows.append(self._describe_row(row, reason, tuple(cells)))

    def _skip_row(self, row: int, reason: str) -> None:
        self.result.is_kept[row] = False
        self.result.skipped_lines.append(self._describe_row(row, reason, ()))

    def _describe_row(self, row: int, reason: str, cells: tuple[str, ...]) -> DroppedLine:
        text = quote_text(" ".join(cells[:40] or self.matrix.get_cells(row)))
        return DroppedLine(int(self.matrix.lines[row]), f"{reason}: {text}", cells)

    def _list_kept(self, mask: Mask) -> list[int]:
        rows = np.flatnonzero(mask)
        rows = rows[self.result.is_kept[rows]]
        check_irregular_lines(len(rows), int(self.matrix.lines[rows[0]]) if len(rows) else 0)
        return list(rows.tolist())

    def _match_column(self, column: int, among: Mask, pattern: str) -> Mask:
        is_match = np.zeros(len(among), dtype=bool)
        if among.any():
            cells = arrow.filter_cells(self.matrix.columns[column], among)
            is_match[among] = arrow.match_cells(cells, pattern)
        return is_match

    def _get_label(self, row: int) -> str:
        """Return the first cell of `row` that is a word, or ""."""
        columns = np.flatnonzero(self.parsed.kinds[:40, row] == WORD)
        return str(self.matrix.columns[columns[0]][row].as_py().strip()) if len(columns) else ""

    def _skip_comments(self) -> None:
        is_word = self.parsed.kinds[0] == WORD
        if not is_word.any() or not arrow.can_contain(self.matrix.columns[0], "#", "/", "%", "!"):
            return
        # A label may start with a comment mark, as in "#12", but then its row has numbers.
        is_unlabelled = is_word & ((self.number_counts == 0) | (0 in self.numeric))
        is_comment = self._match_column(0, is_unlabelled, r"^\s*(#|//|/\s|%|!)")
        is_marked = self._match_column(0, is_word & ~is_unlabelled, "^(#|//)")
        if 2 * np.count_nonzero(is_marked) < np.count_nonzero(self.number_counts):
            is_comment |= is_marked & ~self._match_column(0, is_marked, f"^(?:{MARKED_LABEL})$")
        for row in self._list_kept(is_comment):
            self._skip_row(row, "comment")

    def _skip_text_lines(self) -> None:
        """Skip subheadings and repeated headers."""
        has_no_number = self.number_counts == 0
        is_alone = has_no_number & (self.word_counts == 1) & (self.filled_counts == 1)
        is_words = has_no_number & (2 * self.word_counts > len(self.numeric))
        is_repeated = False
        for row in self._list_kept(is_alone | is_words):
            if is_alone[row]:
                self._skip_row(row, "text")
            elif [cell for cell in self.matrix.get_cells(row) if cell] == self.names:
                self._skip_row(row, "repeated header")
                is_repeated = True
        if is_repeated:
            self.result.notes.append(
                "The header is repeated further down. The rows below it are read as the same table."
            )

    def _reject_subtotals(self) -> None:
        """Reject "Total", "A Total" below group A, and other sums of the rows since the last."""
        has_numbers = self.number_counts > 0
        is_certain, is_possible = np.zeros((2, len(has_numbers)), dtype=bool)
        for column in filter(self.matrix.is_text, range(min(3, len(self.matrix.columns)))):
            cells, is_word = self.matrix.columns[column], self.parsed.kinds[column] == WORD
            is_word &= has_numbers
            if 2 * np.count_nonzero(is_word) > len(is_word):
                is_possible |= has_numbers & (self.parsed.kinds[column] == EMPTY)
            if not is_word.any() or not arrow.can_contain(cells, *_LABEL_FRAGMENTS):
                continue
            is_word = self._match_column(column, is_word, rf"(?i)\b(?:{_TOTAL}|{_AVERAGE})\b")
            is_possible |= is_word
            is_certain |= self._match_column(column, is_word, rf"(?i)^\s*(?:{_TOTAL}):?\s*$")
            is_named = self._match_column(column, is_word, rf"(?i)\S (?:{_TOTAL}|{_AVERAGE})$")
            for row in np.flatnonzero(is_named)[:_MAX_SUBTOTAL_CANDIDATES].tolist():
                is_certain[row] |= cells[row].as_py().rpartition(" ")[0] == cells[row - 1].as_py()
        if np.count_nonzero(is_possible) > _MAX_SUBTOTAL_CANDIDATES:
            is_possible = is_certain
        start, columns = 0, [self.parsed.values[column] for column in self.numeric[:20]]
        for row in self._list_kept(is_possible):
            if not is_certain[row]:
                if row - start > _MAX_SUBTOTAL_CANDIDATES:
                    continue
                values = np.column_stack([column[start : row + 1] for column in columns])
                if not is_sum_row(values[-1], values[:-1][self.result.is_kept[start:row]]):
                    continue
            self.reject(row, _SUMMARY_REASON)
            start = row + 1

    def _reject_statistics(self) -> None:
        columns = [self.parsed.values[column] for column in self.numeric]
        is_candidate = self.result.is_kept & (self.number_counts >= min(2, len(columns)))
        # A row with one number is a footnote at the end, and data above that.
        last = len(is_candidate) - int(np.argmax(is_candidate[::-1]))
        is_candidate[:last] = self.result.is_kept[:last] & (self.number_counts[:last] > 0)
        summaries = find_summary_rows(columns, is_candidate, self._get_context)
        for row in sorted(summaries):
            self.reject(row, _SUMMARY_REASON)
        if summaries:
            names = dict.fromkeys(summaries[row] for row in sorted(summaries) if summaries[row])
            lines = ", ".join(f"{self.matrix.lines[row]}" for row in sorted(summaries))
            self.result.notes.append(
                f"Left out as the {', '.join(names)} of the other rows: "
                f"{'line' if len(summaries) == 1 else 'lines'} {lines}."
            )

    def _get_context(self, row: int, step: int) -> RowContext:
        label = self._get_label(row)[:200]
        neighbours = [r for r in (row + step, row + 2 * step) if 0 <= r < len(self.matrix.lines)]
        return RowContext(
            bool(_POSSIBLE_SUMMARY_LABEL.fullmatch(label) or _SUMMARY_LABEL.fullmatch(label)),
            bool(_STATISTIC_LABEL.fullmatch(label)),
            bool(neighbours) and self._is_separated(row, neighbours[0]),
            bool(label) and all(len(self._get_label(other)) == len(label) for other in neighbours),
        )

    def _is_separated(self, row: int, other: int) -> bool:
        """Return whether a gap lies between two rows, in a file where gaps are not the rule."""
        lines, is_kept = self.matrix.lines, self.result.is_kept
        has_gap = abs(int(lines[row]) - int(lines[other])) > 1 or not self.number_counts[other]
        return bool(has_gap and lines[-1] - lines[0] < 1.5 * np.count_nonzero(is_kept) + 3)

    def _classify_foot(self) -> None:
        """Remove footnotes and labelled summaries, from the last row up to the first data."""
        is_kept = self.result.is_kept
        start = max(len(is_kept) - _MAX_FOOT_ROWS, 0) if is_kept[-_MAX_FOOT_ROWS:].any() else 0
        rows = (np.flatnonzero(is_kept[start:]) + start)[-_MAX_FOOT_ROWS:].tolist()
        candidates: list[int] = []
        has_summary = False
        for above, row in zip(rows[-2::-1], rows[::-1], strict=False):
            label, number_count = self._get_label(row), self.number_counts[row]
            is_separated = self._is_separated(row, above)
            is_partial = self.filled_counts[row] < len(self.numeric) + (0 not in self.numeric)
            is_prose = (is_partial or self.word_counts[row]) and (
                is_separated or _PROSE.fullmatch(label)
            )
            is_first = label and label == next(filter(None, self.matrix.get_cells(row)))
            if number_count and _SUMMARY_LABEL.fullmatch(label) and self._is_unique(label, row):
                has_summary = True
                candidates.append(row)
            elif _STATISTIC_LABEL.fullmatch(label) and self._is_unique(label, row):
                has_summary |= is_separated or self._is_below_summary(row, above)
                candidates.append(row)
            elif (number_count == 0 and self.word_counts[row]) or (
                is_first and number_count < 2 and is_prose
            ):
                self._skip_row(row, "footnote")
            else:
                break
        for row in candidates if has_summary else []:
            self.reject(row, _SUMMARY_REASON)

    def _is_below_summary(self, row: int, above: int) -> bool:
        """Return whether the rows between `above` and `row` were rejected as totals."""
        return bool(self.number_counts[above + 1 : row].any())

    def _is_unique(self, label: str, row: int) -> bool:
        """Return whether `label` is not also a group above `row`, as "Average" is in a rating."""
        column = self.matrix.columns[self.matrix.get_cells(row).index(label)]
        return label not in column[max(0, row - 200) : row].to_pylist()
