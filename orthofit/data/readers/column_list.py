"""Column names that are listed above the data, one on each line."""

import re
from itertools import takewhile
from typing import NamedTuple

from .cell_units import is_unit
from .layout import Layout, Row

_NUMBERED_COMMENT = re.compile(
    r"(?i)[#%!/;*\s]*(?:(?:col(?:umn)?|field)\.?\s*#?)?[\[(]?(\d{1,4})[\])]?(?:\s*[:.=)-]\s*|\s+)"
    r"([^\W\d].*)"
)


class ColumnList(NamedTuple):
    """Names that are given on one line for each column, from `first_line` to `last_line`."""

    first_line: int
    last_line: int
    names: list[str]
    units: list[str]
    descriptions: list[str]


def find_column_list(rows: list[Row], layout: Layout) -> ColumnList | None:
    """Return the names that `rows` give one line at a time, numbered or after a count or title."""
    entries: dict[int, tuple[Row, str]] = {}
    for row in rows:
        if match := _NUMBERED_COMMENT.fullmatch(row.text.rstrip(",;\t ")):
            number = int(match[1])
            if entries and number <= max(entries):
                if len(entries) >= layout.width:
                    break
                entries = {}
            entries[number] = row, match[2]
    origin = min(entries, default=2)
    fits = origin <= 1 and max(entries) - origin < layout.width
    if not (fits and 2 * len(entries) > layout.width):
        entries, origin = _find_unnumbered_entries(rows, layout.width), 0
    if len(entries) < 2:
        return None
    parts = [
        _parse_entry(entries[number][1]) if number in entries else ("", "", "")
        for number in range(origin, origin + layout.width)
    ]
    lines = [row.line for row, _ in entries.values()]
    return ColumnList(lines[0], lines[-1], *map(list, zip(*parts, strict=True)))


def _find_unnumbered_entries(rows: list[Row], width: int) -> dict[int, tuple[Row, str]]:
    """Return `width` lines that follow their count, a title such as "Columns:", or neither."""
    texts = [row.text.lstrip("#%!/;* \t").rstrip(",;\t ") for row in rows]
    title = re.compile(rf"(?i){width}|.{{0,20}}\b(columns?|fields|variables)\b[^:]{{0,20}}:?")
    for index in range(len(rows) - width):
        following = range(index + 1, index + 1 + width)
        if title.fullmatch(texts[index]) and all(texts[i][:1].isalpha() for i in following):
            is_last = following.stop == len(rows)
            if is_last or (not texts[index].isdigit() and rows[following[-1]].is_comment):
                return {i - following.start: (rows[i], texts[i]) for i in following}
    # Without a title, each line must be a single word, or most must end in a unit.
    comments = list(takewhile(lambda index: rows[index].is_comment, reversed(range(len(rows)))))
    entries = {i: (rows[index], texts[index]) for i, index in enumerate(sorted(comments[:width]))}
    parts = [_parse_entry(text) for _, text in entries.values()]
    is_words = len(comments) == width > 2 and all(
        text.isidentifier() for _, text in entries.values()
    )
    has_units = 2 * sum(bool(unit) for _, unit, _ in parts) > width
    is_list = len(entries) == width and all(name[:1].isalpha() for name, _, _ in parts)
    return entries if is_list and (is_words or has_units) else {}


def _parse_entry(text: str) -> tuple[str, str, str]:
    """Split "X_IMAGE Centre along x [pixel]" into a name, a unit and a description."""
    bracket = re.search(r"\s*(?:\[([^\]]*)\]|\(([^()]*)\))\s*$", text[-200:])
    unit = (bracket[1] or bracket[2] or "") if bracket else ""
    if bracket and (bracket[1] or is_unit(unit)):
        text = text[: len(text) - len(bracket.group())]
    else:
        unit = ""
    name, *rest = re.split(r"\s{2,}|\t|\s*[:=,]\s*|\s-+\s", text, maxsplit=1)
    first, _, others = text.partition(" ")
    if " " in name and (first.isupper() or "_" in first or len(first) == 1):
        name, rest = first, [others]
    return name, unit, "".join(rest).strip()
