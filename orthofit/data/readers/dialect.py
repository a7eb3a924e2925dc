"""Sample a text for its layout, and resolve the dialects that a separator alone cannot."""

import re
from collections import Counter
from dataclasses import replace
from itertools import islice

from orthofit.data.options import ReadOptions
from orthofit.errors import AmbiguousError

from .cell_units import is_quantity
from .decoding import DecodedText
from .layout import Layout, Row, find_layout, split_rows
from .numerals import NUMBER, WORD
from .splitting import DELIMITERS

_SAMPLE_SIZES = ((60, 1 << 16), (1000, 1 << 19), (20_000, 1 << 21))  # lines, characters
_LINES_ABOVE_HEADER = 100
_JOINING_MINUS = re.compile(rb"-(?<=[0-9]-)(?=[0-9]*\.[0-9])")
_SEPARATOR_LINE = re.compile(r'(?i)"?sep=(.)"?\W*$')


def get_sample_start(text: DecodedText, options: ReadOptions) -> int:
    """Return the first line that is inspected. Lines far above a chosen header are not."""
    return max(text.first_line, (options.header or 0) - _LINES_ABOVE_HEADER)


def sample_layout(text: DecodedText, options: ReadOptions) -> Layout | None:
    """Return the layout of a sample that grows until the table fills most of it, or None."""
    header_line, first_line = options.header or 0, get_sample_start(text, options)
    stream = text.iter_lines(first_line)
    lines: list[str] = []
    size, layout, is_exhausted = 0, None, False
    lines_above = max(header_line - first_line + 1, 0)
    for max_lines, max_size in _SAMPLE_SIZES:
        for line in stream:
            lines.append(line)
            size += len(line)
            count = len(lines) - lines_above
            if count >= max_lines or (size > max_size and count >= 8):
                break
        else:
            is_exhausted = True
        separator = options.separator
        if lines and (declared := _SEPARATOR_LINE.match(lines[0])):
            names = {delimiter: name for name, delimiter in DELIMITERS.items()}
            separator = separator or names.get(declared[1], "")
        layout = find_layout(lines, first_line, separator, header_line, options.min_numeric_columns)
        if is_exhausted or (layout and _is_mostly_table(layout, header_line)):
            break
    return layout


def split_joined_numbers(text: DecodedText) -> DecodedText | None:
    """Put a space where fixed-width numbers touch at a minus sign. Return None if none do.

    Ranges such as 1.5-2.5 are told apart by their lines, which are complete without a split.
    """
    joined = []
    for match in islice(_JOINING_MINUS.finditer(text.data), 200):
        start = text.data.rfind(b"\n", max(match.start() - 5000, 0), match.start()) + 1
        joined.append(text.data[start : start + 5000].partition(b"\n")[0])
    if not joined:
        return None
    split_lines = [_JOINING_MINUS.sub(b" -", line).decode(errors="replace") for line in joined]
    rows = [row for row in split_rows(split_lines, 1, "space") if not row.is_comment]
    widths = Counter(len(row.cells) for row in rows if row.kinds.count(NUMBER) >= 2)
    if not widths:
        return None
    width = widths.most_common(1)[0][0]
    sample = split_rows(list(islice(text.iter_lines(), 200)), 1, "space")
    intact = [row for row in sample if not _JOINING_MINUS.search(row.text.encode())]
    intact_widths = [len(row.cells) for row in intact if row.kinds.count(NUMBER) >= 2]
    if len(intact_widths) >= 2 or width in intact_widths:
        is_fixed_width = width in intact_widths
    else:
        unsplit_widths = {len(line.split()) for line in joined}
        name_counts = {len(row.cells) for row in intact[-1:] if set(row.kinds) == {WORD}}
        is_aligned = len({len(line.rstrip()) for line in joined}) == 1
        is_fixed_width = width in name_counts or (
            len(widths) == 1
            and (len(unsplit_widths) > 1 or (is_aligned and not name_counts & unsplit_widths))
        )
    return replace(text, data=_JOINING_MINUS.sub(b" -", text.data)) if is_fixed_width else None


def attach_units(text: DecodedText, layout: Layout) -> DecodedText | None:
    """Join each number to the unit that blanks have split off it. Return None if there are none."""
    units: set[str] = set()
    column_count = 0
    for column in (column + 1 for column in layout.numeric if column + 1 < layout.width):
        cells = {row.cells[column] for row in layout.body}
        if all(is_quantity(f"1{cell}") and cell[0].isalpha() for cell in cells):
            units, column_count = units | cells, column_count + 1
    names = _get_row_above(layout)
    if not units or names is None or len(names.cells) != layout.width - column_count:
        return None
    pattern = rf"(?<=[0-9]) +(?=(?:{'|'.join(map(re.escape, units))})(?:\s|$))"
    return replace(text, data=re.sub(pattern.encode(), "\u00a0".encode(), text.data))


def is_single_comma_column(layout: Layout) -> bool:
    """Return whether the two comma-separated columns are the halves of decimal numbers.

    The evidence is a single name above them, or fractions with leading zeros or a fixed length.
    """
    if layout.separator != "comma" or layout.width != 2:
        return False
    if not all(re.fullmatch(r"\s*[-−]?[\d.]+,\d+\s*", row.text) for row in layout.body):
        return False
    if any(re.search(r"\.(?!\d{3}[.,])", row.text) for row in layout.body):
        return False
    if name := _get_row_above(layout):
        return len(name.cells) == 1
    fractions = [row.cells[1] for row in layout.body]
    if any(len(cell) > 1 and cell[0] == "0" for cell in fractions):
        return True
    # A short column may lack a leading zero by chance, but its decimals are equally many.
    integers = [row.cells[0] for row in layout.body]
    lengths, is_ordered = (
        set(map(len, fractions)),
        integers == sorted(integers, key=lambda c: (len(c), c)),
    )
    is_fixed = len(lengths) == 1 and min(lengths) > max(2, *map(len, integers))
    return is_fixed and 5 <= len(integers) < 30 and not is_ordered


def check_commas(layout: Layout, options: ReadOptions) -> None:
    """Raise AmbiguousError if commas may be decimal marks as well as, or instead of, separators."""
    if layout.separator != "comma" or options.separator:
        return
    line, as_separators = layout.body[0].line, replace(options, separator="comma")
    if is_single_comma_column(layout):
        raise AmbiguousError(
            f"From line {line:,} on, the file has one column of numbers with decimal commas, and "
            "a fit needs two columns. If the commas separate columns, choose that separator.",
            (("Read the commas as separators", as_separators),),
            parameter="separator",
        )
    pattern = re.compile(r"\s*-?\d+(,\d+)?(,\s+-?\d+(,\d+)?)+\s*")  # "1,5, 2,25"
    if all(pattern.fullmatch(row.text) and re.search(r"\d,\d", row.text) for row in layout.body):
        raise AmbiguousError(
            f"Line {line:,} seems to use commas both between numbers and inside them. "
            "Save the file with semicolons, or choose commas as the separator if each one is.",
            (("Read every comma as a separator", as_separators),),
            parameter="separator",
        )


def _get_row_above(layout: Layout) -> Row | None:
    """Return the row of words directly above the data, unless it is a comment."""
    above = [row for row in layout.rows if row.line < layout.body[0].line and WORD in row.kinds]
    is_adjacent = above and layout.body[0].line - above[-1].line <= 3
    return above[-1] if is_adjacent and not above[-1].is_comment else None


def _is_mostly_table(layout: Layout, header_line: int) -> bool:
    rows = [row for row in layout.rows if row.line > header_line]
    table_row_count = sum(len(row.cells) == layout.width and NUMBER in row.kinds for row in rows)
    return table_row_count >= 0.6 * len(rows)
