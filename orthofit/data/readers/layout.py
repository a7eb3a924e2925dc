"""The separator, width and numeric columns of a table, from a sample of its lines."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from operator import countOf

from orthofit.data.limits import MAX_COLUMNS, check_shape

from .cell_units import is_quantity
from .numerals import EMPTY, NUMBER, WORD, classify_cell, match_marks
from .plus_minus import has_uncertainty
from .splitting import DELIMITERS, iter_records

COMMENT_MARK = re.compile(r"#+|//|/(?=[\s=-]|$)|%|!")
MARKED_LABEL = r"#[0-9]\w*|#[0-9a-fA-F]{6}|[%!] ?[a-zA-Z].*"  # "#12", a colour, "% cover"
_UNSPLIT_NUMBERS = re.compile(r"[-+.\d]*\d[,;|\s]+[-+.,;|\s\deE]*")
_MAX_INSPECTED_COLUMNS = 200


@dataclass(frozen=True)
class Row:
    """The stripped cells of one line that is not blank, with their kinds."""

    line: int
    cells: list[str]
    kinds: list[int]
    text: str = ""

    @cached_property
    def extent(self) -> int:
        """The number of cells up to the last that is filled."""
        return next(end for end in range(len(self.cells), 0, -1) if self.cells[end - 1])

    @property
    def is_comment(self) -> bool:
        """Whether it starts with a comment mark, and not with an error such as #N/A."""
        first = self.cells[0]
        is_text = self.kinds[0] == WORD or not first.strip("#/")
        return is_text and bool(COMMENT_MARK.match(first))

    def count(self, kind: int, columns: list[int]) -> int:
        """Count the cells of `kind` in the ascending `columns`."""
        present = columns[: bisect_left(columns, len(self.kinds))]
        return countOf(map(self.kinds.__getitem__, present), kind)


@dataclass(frozen=True)
class Layout:
    """A sample of lines, split at one separator."""

    separator: str
    rows: list[Row]
    body: list[Row]  # the rows of the commonest width that hold numbers
    numeric: list[int]  # the columns in which most of `body` has a number

    @property
    def width(self) -> int:
        """The number of cells in a row of `body`."""
        return len(self.body[0].cells)

    def is_comment(self, row: Row) -> bool:
        """Return whether `row` is a comment, and not data whose label has a comment mark."""
        if not row.is_comment:
            return False
        is_label = self.body[0].is_comment or re.fullmatch(MARKED_LABEL, row.cells[0])
        return not (is_label and 0 not in self.numeric and row.count(NUMBER, self.numeric))

    def is_data(self, row: Row) -> bool:
        """Return whether `row` is certainly one of the table's."""
        return (
            row.extent <= self.width <= len(row.cells)
            and row.count(NUMBER, self.numeric) >= min(2, len(self.numeric))
            and row.count(WORD, self.numeric) == 0
            and not self.is_comment(row)
        )

    def is_heading(self, row: Row) -> bool:
        """Return whether `row` fits the table and has a different word over each numeric column."""
        return (
            row.count(WORD, self.numeric) == len(self.numeric)
            and row.extent <= self.width
            and len({row.cells[column] for column in self.numeric}) == len(self.numeric)
            and not row.is_comment
        )

    def find_first_data_row(self, header_line: int) -> int:
        """Return the index of the first row of data, past `header_line` and any settings."""
        indices = [
            index
            for index, row in enumerate(self.rows)
            if row.line > header_line and self.is_data(row)
        ] or [self.rows.index(self.body[0])]
        heading = next((i for i, row in enumerate(self.rows) if self.is_heading(row)), None)
        if heading is not None and not header_line:
            # A few numbers above the first line of names are settings, not rows of the table.
            below = [index for index in indices if index > heading]
            if 2 * len(below) > len(indices):
                return below[0]
        return indices[0]

    @cached_property
    def zero_padded(self) -> set[int]:
        """The numeric columns with integers written like 007."""
        return {
            column
            for row in self.body
            for column in self.numeric
            if (cell := row.cells[column]).isdigit() and cell[0] == "0" and len(cell) > 1
        }

    @cached_property
    def mark_counts(self) -> Counter[str]:
        """How many numbers need a "point", need a "comma", or can be read "either" way."""
        marks = {(True, True): "either", (True, False): "point", (False, True): "comma"}
        return Counter(
            marks.get(match_marks(cell), "")
            for cells in self._numeric_cells
            for cell in cells
            if "," in cell or "." in cell
        )

    @property
    def has_integers_among_decimals(self) -> bool:
        """Whether a column has numbers both with and without a point."""
        return any(
            any(map(str.isdigit, cells)) and "." in "".join(cells) for cells in self._numeric_cells
        )

    @property
    def decimal(self) -> str:
        """The likelier decimal mark."""
        return "comma" if self.mark_counts["comma"] > self.mark_counts["point"] else "point"

    @cached_property
    def _numeric_cells(self) -> list[list[str]]:
        columns = self.numeric[:_MAX_INSPECTED_COLUMNS]
        return [[row.cells[column] for row in self.body] for column in columns]


def find_layout(
    lines: list[str], first_line: int, separator: str, header_line: int, min_numeric_columns: int
) -> Layout | None:
    """Return the layout whose separator reads the most digits as numbers, or None if none fits.

    Parameters
    ----------
    lines, first_line
        The sample, and the number of its first line.
    separator : str
        The only separator to try, or "" for each.
    header_line : int
        Only the lines below it count as data.
    """
    text = "".join(lines).replace("\t", "\t ")  # Tabs count as spaces too.
    names = [separator] if separator else [key for key in DELIMITERS if DELIMITERS[key] in text]
    candidates = (
        _build_layout(name, split_rows(lines, first_line, name), header_line, min_numeric_columns)
        for name in names or ["tab"]
    )
    layouts = [layout for layout in candidates if layout]
    return layouts[0] if len(layouts) == 1 else max(layouts, key=_score_layout, default=None)


def split_rows(lines: Sequence[str], first_line: int, separator: str) -> list[Row]:
    """Split and classify the `lines` that are not blank."""
    classify = cache(classify_cell)
    rows = []
    for index, cells in iter_records(lines, DELIMITERS[separator]):
        cells = [cell.strip() for cell in cells]
        if len(cells) > MAX_COLUMNS + 1:
            if sum(classify(cell) == NUMBER for cell in cells[:1000]) > 500:
                check_shape(0, len(cells))
            del cells[MAX_COLUMNS + 2 :]
        if any(cells):
            rows.append(Row(first_line + index, cells, list(map(classify, cells)), lines[index]))
    _mark_quantities(rows)
    return rows


def _mark_quantities(rows: list[Row]) -> None:
    """Classify `12 mm` and `12 ± 1` as numbers in columns with several. One may be a name."""
    quantities = [
        (row, column)
        for row in rows
        if WORD in row.kinds
        for column, kind in enumerate(row.kinds)
        if kind == WORD and (is_quantity(row.cells[column]) or has_uncertainty(row.cells[column]))
    ]
    counts = Counter(column for _, column in quantities)
    for row, column in quantities:
        if counts[column] >= max(2, len(rows) // 10):
            row.kinds[column] = NUMBER


def _build_layout(
    separator: str, rows: list[Row], header_line: int, min_numeric_columns: int
) -> Layout | None:
    numbered = [
        row
        for row in rows
        if row.line > header_line and row.kinds.count(NUMBER) >= min_numeric_columns
    ]
    # Labels may start with "#" too, if all of them do and no space follows the mark.
    numbered = [row for row in numbered if not row.is_comment] or [
        row for row in numbered if re.fullmatch(rf"#\w+|{MARKED_LABEL}", row.cells[0])
    ]
    if not numbered:
        return None
    # Of widths that are equally common, the later is the table and the earlier a title.
    width = Counter(len(row.cells) for row in reversed(numbered)).most_common(1)[0][0]
    body = [row for row in numbered if len(row.cells) == width]
    numeric = [
        column
        for column, kinds in enumerate(zip(*(row.kinds for row in body), strict=True))
        if kinds.count(NUMBER) >= max(1, kinds.count(WORD))
    ]
    return Layout(separator, rows, body, numeric) if len(numeric) >= min_numeric_columns else None


def _score_layout(layout: Layout) -> float:
    """Count the digits read as numbers, less those of numbers left together in one cell."""
    total = 0
    for row in layout.body:
        for cell, kind in zip(row.cells, row.kinds, strict=True):
            if kind == NUMBER:
                total += sum(map(str.isdigit, cell))
            elif kind != EMPTY and _UNSPLIT_NUMBERS.fullmatch(cell[:200]):
                total -= sum(map(str.isdigit, cell))
    # Spaces also occur inside labels and dates, so they must win by a margin.
    return total * (0.6 if layout.separator == "space" and total > 0 else 1)
