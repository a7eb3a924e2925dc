"""Find the lines at which one table in a text ends and another starts."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from orthofit.data import arrow
from orthofit.data.arrow import Strings
from orthofit.data.column import Mask
from orthofit.data.limits import MAX_ROWS, check_section_count

from .decoding import DecodedText
from .layout import Row, split_rows
from .numerals import NUMBER, WORD
from .splitting import DELIMITERS

_MAX_INSPECTED_BREAKS = 5000
MIN_TABLE_ROWS = 3
_PAGE_TITLE = re.compile(r"(?i)\b(page|seite|página|pagina)\b\W*\d|\bcont(inued|'d)\b")
_RULE = re.compile(r"[-=_+*~#|:,;\s]*")


@dataclass
class TextSection:
    """A table within a text, described by its first rows and the lines above them."""

    first_line: int  # of its title or header
    last_data_line: int
    row_count: int
    title: str
    headings: set[tuple[str, ...]]  # the words of each header row
    rows: list[Row]
    is_commented: bool  # its title and header are comments
    has_complete_heading: bool  # every cell of its header is a different word
    preamble: frozenset[str] = frozenset()  # the lines above its header

    @property
    def signature(self) -> tuple[int, int, frozenset[int]]:
        """The number of cells, the number up to the last filled one, and the numeric columns."""
        width = Counter(len(row.cells) for row in self.rows).most_common(1)[0][0]
        numeric = (i for row in self.rows for i, kind in enumerate(row.kinds) if kind == NUMBER)
        return width, max(row.extent for row in self.rows), frozenset(numeric)


def find_sections(text: DecodedText, separator: str) -> list[TextSection]:
    """Return the tables in `text`. Leading rows of settings are not one."""
    if text.data.count(b"\n") > 2 * MAX_ROWS:
        return []
    lines = pc.split_pattern(arrow.build_strings([text.data]), "\n").flatten()
    is_data = _find_data_lines(lines, separator)
    edges = np.flatnonzero(np.diff(is_data, prepend=False, append=False))
    starts, stops = edges[::2], edges[1::2]
    is_blank, has_words = np.zeros((2, len(lines)), dtype=bool)
    others = arrow.filter_cells(lines, ~is_data)
    is_blank[~is_data] = arrow.match_cells(others, r'^[\s,;|"]*$')
    has_words[~is_data] = arrow.match_cells(others, r"\pL")
    previous_stops = np.append(0, stops[:-1])[: len(starts)]
    has_gap, has_text = (
        counts[starts] > counts[previous_stops]
        for counts in (np.append(0, np.cumsum(mask)) for mask in (is_blank, has_words))
    )
    # Of very many breaks, as in a file with missing values, those with a title come first.
    priorities = 2 * (has_gap & has_text) + (
        has_text | (has_gap & (stops - starts >= MIN_TABLE_ROWS))
    )
    priorities[:1] = 4
    order = np.argsort(-priorities, kind="stable")[:_MAX_INSPECTED_BREAKS]
    row_counts = np.append(0, np.cumsum(stops - starts))
    inspected = np.sort(order[priorities[order] > 0]).tolist()
    sections: list[TextSection] = []
    for block, following in zip(inspected, [*inspected[1:], len(starts)], strict=False):
        start, top = int(starts[block]), int(max(previous_stops[block], starts[block] - 12))
        sample = lines[top : min(stops[block], start + 10)].to_pylist()
        # A line with an odd number of quotes is part of a record, which may be any row.
        is_partial = any(
            line.count('"') % 2 for line in sample[max(start - top - 3, 0) : start - top + 1]
        )
        above = split_rows(sample[: start - top], text.first_line + top, separator)
        rows = split_rows(sample[start - top :], text.first_line + start, separator)
        row_count = int(row_counts[following] - row_counts[block])
        last_data_line = text.first_line + int(stops[following - 1]) - 1
        section = _describe_section(above, rows, separator, row_count, last_data_line)
        if not sections or (
            not is_partial and _is_new_section(section, sections[-1], has_gap[block])
        ):
            sections.append(section)
            check_section_count(len(sections))
        else:
            sections[-1].row_count += row_count
            sections[-1].last_data_line = last_data_line
    while sections and sections[0].row_count < MIN_TABLE_ROWS and not sections[0].headings:
        del sections[0]
    return sections


def _find_data_lines(lines: Strings, separator: str) -> Mask:
    """Return which lines have at least two cells that look like numbers."""
    delimiter = "[ \t]" if separator == "space" else f"[{DELIMITERS[separator]}]"
    marks = ".'\u00a0\u202f" + ("" if separator == "comma" else ",")
    number = rf' *"?[-+−$€£(]*[0-9{marks}]*[0-9][.]?(?:[eEdD][-+−]?[0-9]+)?(?: ?[%€)])?"? *'
    pattern = f"(?:^|{delimiter}){number}(?:{delimiter}.*)?{delimiter}{number}(?:{delimiter}|$)"
    is_data = arrow.match_cells(lines, pattern) & ~arrow.match_cells(lines, r"^\s*(#\s|//|/\s)")
    if separator == "space":  # A title such as "Run 2 of 5" stands alone.
        padded = np.pad(is_data, 1)
        for index in np.flatnonzero(is_data & ~padded[:-2] & ~padded[2:])[:1000].tolist():
            kinds = split_rows([lines[index].as_py()], 1, separator)[0].kinds
            is_data[index] = kinds[0] != WORD or kinds.count(WORD) < kinds.count(NUMBER)
    return is_data


def _describe_section(
    above: list[Row], rows: list[Row], separator: str, row_count: int, last_data_line: int
) -> TextSection:
    section = TextSection(rows[0].line, last_data_line, row_count, "", set(), rows, False, False)
    width, extent, numeric = section.signature
    above = [row for row in above if not _RULE.fullmatch(row.text)]
    heading_width = 0
    while above and len(section.headings) < 3:
        row = above[-1]
        cells = [
            cell for cell in (cell.lstrip("#%!/ ").strip().casefold() for cell in row.cells) if cell
        ]
        if separator == "space":
            is_heading = NUMBER not in row.kinds and width - 1 <= len(cells) <= 1.5 * width + 1
        else:
            is_heading = 2 * row.count(WORD, sorted(numeric)) > len(numeric)
        is_heading &= 2 * sum(cell.lstrip("-−")[:1].isdigit() for cell in cells) <= len(cells)
        if not is_heading or len(cells) < 2 or heading_width not in (0, len(row.cells)):
            break
        heading_width = len(row.cells)
        section.headings.add(tuple(cells))
        is_complete = len(set(cells)) == len(cells) == extent and NUMBER not in row.kinds
        section.has_complete_heading |= is_complete and (
            len(numeric) >= 3 or len(numeric) == extent
        )
        section.first_line, section.is_commented = row.line, row.is_comment
        above.pop()
    section.preamble = frozenset(row.text.strip() for row in above)
    if above and (above[-1].kinds.count(WORD) or above[-1].is_comment):
        row = above[-1]
        is_text = separator == "space" or row.count(NUMBER, sorted(numeric - {0})) == 0
        if is_text and (separator == "space" or row.extent < extent or section.headings):
            title = " ".join(" ".join(row.cells).split()).strip("#%!/[]=*-:~ ")
            section.title = "".join(filter(str.isprintable, title))[:60].strip()
            section.first_line = row.line
            section.is_commented = section.is_commented if section.headings else row.is_comment
    return section


def _is_new_section(section: TextSection, previous: TextSection, has_gap: bool) -> bool:
    width, extent, numeric = section.signature
    old_width, old_extent, old_numeric = previous.signature
    has_new_words = len(section.rows) > 1 and any(
        sum(row.count(WORD, [column]) for row in section.rows) >= len(section.rows) - 1
        for column in old_numeric - numeric
    )
    is_reshaped = has_new_words or (
        numeric != old_numeric and (width, extent) != (old_width, old_extent)
    )
    if section.headings and section.headings <= previous.headings:  # a repeated header
        if section.is_commented:
            return has_gap and not section.preamble <= previous.preamble
        is_renamed = section.title not in ("", previous.title)
        return is_renamed and not _PAGE_TITLE.search(section.title)
    if section.is_commented:
        return has_gap and is_reshaped
    if section.headings:
        return has_gap or is_reshaped or section.has_complete_heading
    is_other_table = (
        is_reshaped
        and section.row_count >= MIN_TABLE_ROWS
        and (width != old_width or abs(extent - old_extent) > 1 or has_new_words)
    )
    if not section.title:
        return has_gap and is_other_table
    if not has_gap:  # The frames of a trajectory each start with a count and a title.
        return is_other_table or str(section.row_count) in section.preamble
    is_parallel = bool(previous.title) and not previous.headings and not previous.is_commented
    return is_reshaped or is_parallel or section.rows[0].cells == previous.rows[0].cells
