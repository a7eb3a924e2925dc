"""Read the table in a text, or one of its sections if it holds several tables."""

from contextlib import suppress
from dataclasses import replace

from orthofit.data.limits import MAX_ROWS
from orthofit.data.options import ReadOptions, quote_text
from orthofit.data.table import DroppedLine, Table
from orthofit.errors import TableError

from .decoding import DecodedText
from .delimited import PLAIN_TEXT, TextOrigin, read_delimited
from .dialect import sample_layout
from .names import deduplicate_names, describe_sections, find_sheet
from .section_boundaries import MIN_TABLE_ROWS, TextSection, find_sections

_AXIS_NAMES = ({"x", "y", "z"}, {"e", "n"}, {"east", "north"}, {"easting", "northing"})


def read_sections(
    text: DecodedText, name: str, options: ReadOptions, origin: TextOrigin = PLAIN_TEXT
) -> Table:
    """Read the table in `text`, or one of its sections if it has several.

    The section is `options.sheet`, else the one at `options.header`, else the first substantial
    one. The titles of all are in the table's `sheets`.

    Raises
    ------
    MissingSheetError
        If `options.sheet` names no section.
    TableError
        As `read_delimited` does.
    """
    try:
        table, has_breaks = read_delimited(text, name, replace(options, sheet=""), origin)
    except TableError:
        sections = []
        with suppress(TableError):
            layout = sample_layout(text, replace(options, header=None))
            sections = find_sections(text, layout.separator) if layout else []
        if len(sections) < 2:
            raise
    else:
        sections = find_sections(text, table.options.separator) if has_breaks else []
        if len(sections) < 2:
            return table
        del table

    titles = deduplicate_names([s.title or f"Line {s.first_line}" for s in sections])
    index = (
        find_sheet(options.sheet, titles) if options.sheet else _choose_section(sections, options)
    )
    starts = [text.first_line, *(section.first_line for section in sections[1:]), MAX_ROWS * 100]
    start = min(starts[index], options.header or starts[index])
    options = replace(options, sheet=titles[index])
    table, _ = read_delimited(text.slice_lines(start, starts[index + 1]), name, options, origin)
    others = [
        DroppedLine(
            starts[other],
            f"another section, to line {section.last_data_line:,}: {quote_text(titles[other])}",
        )
        for other, section in enumerate(sections)
        if other != index
    ]
    return replace(
        table,
        description=f"{table.description}, section {quote_text(titles[index])}",
        notes=(describe_sections(titles, index), *table.notes),
        sheets=tuple(titles),
        skipped_lines=tuple(sorted([*table.skipped_lines, *others])),
    )


def _choose_section(sections: list[TextSection], options: ReadOptions) -> int:
    """Return the index of the section at the header line, of coordinates, or that comes first."""
    if options.header:
        below = (i for i, section in enumerate(sections) if section.last_data_line > options.header)
        return next(below, len(sections) - 1)
    largest = max(section.row_count for section in sections)
    is_any_named = any(section.headings for section in sections)
    substantial = [
        index
        for index, section in enumerate(sections)
        if section.row_count == largest
        or (
            section.row_count > max(MIN_TABLE_ROWS, largest / 10)
            and (section.headings or not is_any_named)
        )
    ]
    for index in substantial:
        words = {cell.split()[0] for heading in sections[index].headings for cell in heading}
        if any(words >= axes for axes in _AXIS_NAMES):
            return index
    return substantial[0]
