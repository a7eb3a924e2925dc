"""Column names, units and descriptions, from the rows of words above the data."""

import re
from collections import Counter
from itertools import zip_longest

from .cell_units import is_unit
from .layout import COMMENT_MARK, Layout, Row
from .numerals import EMPTY, NUMBER, WORD, classify_cell

_KEYWORD = re.compile(
    r'(?i)[#%!/@*;\s"]*(?:fields?|columns?|cols|variables|vars|header|names|labels'
    r"|ITEM: ATOMS|(?<=#)L)"
    r"(?:\s*[:=]|\s)\s*"
)
_BRACKETED = re.compile(r"[(\[<].*[)\]>]")
# Rules, data types, and a logger's aggregation of each column.
_QUALIFIER = re.compile(
    r"(?i)[-=_:+* ]+|(float|double|int|integer|string|text|numeric|number)\d*"
    r"|avg|smp|tot|std|wvc|min|max|mean|sd|se|sum|inst|tm[nx]|\d+[sdn]"
)


def extract_names(row: Row, layout: Layout) -> list[str]:
    """Return the cells of `row` as names: without a mark or a keyword, and with their units."""
    if names := _extract_keyword_names(row, layout):
        return names
    if layout.separator == "space" and row.cells[0][:1] == "|":
        return [name.strip() for name in row.text.strip("| ").split("|")]
    names = row.cells[: row.extent]
    mark = COMMENT_MARK.match(names[0]) if row.is_comment else None
    if mark and mark.group() in "%!" and len(names) == layout.width:
        return names  # such as "% fat"
    if mark and not (names[0] == mark.group() and len(names) == layout.width):
        names = [names[0][mark.end() :].strip(), *names[1:]]
        names = names if names[0] else names[1:]
        if len(names) == 1 or layout.separator == "space":  # A comment may have its own separator.
            names = re.split(r"[\s,;]+", " ".join(names))
    elif len(names) == layout.width + 1 and re.fullmatch(r"[@*;\\'>~$]+", names[0]):
        names = names[1:]
    elif re.match(r"[/;]\w", names[0]) and not any(name[:1] in "/;" for name in names[1:]):
        names = [names[0][1:], *names[1:]]
    if layout.separator == "space" and len(names) > layout.width:
        aligned = re.split(r"\s{2,}|\t", row.text.strip("#/%! \t"))
        with_units = re.split(r"\n(?![(\[])", "\n".join(names))
        names = aligned if len(aligned) == layout.width else with_units
    return [" ".join(name.split("\n")) for name in names] or [""]


def find_names_row(rows: list[Row], layout: Layout) -> Row | None:
    """Return the last of `rows` that names most numeric columns, and does not qualify another."""
    if declared := [row for row in rows if _extract_keyword_names(row, layout)]:
        return declared[-1]
    candidates = [row for row in rows if _can_be_names(row, layout)]
    candidates = [row for row in candidates if not row.is_comment] or candidates
    if len(candidates) >= 3 and all(cell[:1] in "{" for cell in candidates[-1].cells):
        del candidates[-2:]  # A survey export has names, then questions, then JSON.
    while len(candidates) > 1 and _is_qualifying_row(candidates[-1], candidates[-2], layout):
        candidates.pop()
    return candidates[-1] if candidates else None


def merge_names(names: list[str], above: Row | None, below: Row | None) -> list[str]:
    """Complete blank and repeated `names` from the adjacent rows, as in "Before x", "After x"."""

    def get_cells(row: Row | None) -> list[str]:
        is_usable = row is not None and not row.is_comment and row.extent > 1
        return (row.cells + [""] * len(names))[: len(names)] if row and is_usable else []

    upper, lower = get_cells(above), get_cells(below)
    if sum(map(bool, upper)) >= 2:
        names = [name or title for name, title in zip(names, upper, strict=True)]
    counts = Counter(filter(None, names))
    titles = upper.copy()
    for index in range(1, len(titles)):  # A title spans the blank cells to its right.
        titles[index] = titles[index] or titles[index - 1]
    for prefixes, suffixes in ((titles, []), ([], lower)):
        qualified = [
            f"{prefix} {name} {suffix}".strip() if counts[name] > 1 else name
            for name, prefix, suffix in zip_longest(names, prefixes, suffixes, fillvalue="")
        ]
        if len(set(qualified)) > len(set(names)):
            return qualified
    return names


def extract_annotations(rows: list[Row], layout: Layout) -> tuple[list[str], list[str]]:
    """Return each column's unit and description, from the `rows` between names and data."""
    units: list[str] = []
    descriptions: list[str] = []
    for row in rows:
        cells = extract_names(row, layout)
        if layout.separator == "space" and len(cells) == len(layout.numeric):
            by_column = dict(zip(layout.numeric, cells, strict=True))
            cells = [by_column.get(column, "") for column in range(layout.width)]
        is_aligned = len(row.cells) > 1 if layout.separator != "space" else False
        if len(cells) != layout.width and (row.is_comment or not is_aligned):
            continue
        words = [cell for cell in cells if cell and not _QUALIFIER.fullmatch(cell)]
        if not units and 3 * sum(map(_is_unit_cell, words)) >= len(words) > 0:
            texts = [cell[1:-1].strip() if _BRACKETED.fullmatch(cell) else cell for cell in cells]
            units = ["" if _QUALIFIER.fullmatch(t) and t != "min" else t for t in texts]
        elif not descriptions and _is_prose(words) and not row.is_comment:
            descriptions = cells
    return units, descriptions


def _extract_keyword_names(row: Row, layout: Layout) -> list[str]:
    """Return the names behind a keyword, as in `VARIABLES = "x", "y"`, if they fit the table."""
    keyword = _KEYWORD.match(row.text)
    if not keyword or (layout.is_heading(row) and not re.search("[:=]", keyword.group())):
        return []
    rest = row.text[keyword.end() :]
    for pattern in (r'"([^"]*)"|([^\s,;|"]+)', r'\s*"([^"]*)"|([^,;|\t"]+)'):
        names = [(quoted or bare).strip() for quoted, bare in re.findall(pattern, rest)]
        if len(names) == layout.width and NUMBER not in map(classify_cell, names):
            return names
    return []


def _can_be_names(row: Row, layout: Layout) -> bool:
    names = extract_names(row, layout)
    missing_count = layout.width - len(names)
    if layout.separator == "space" or row.is_comment:
        widths = {len(other.cells) for other in layout.body[:1]}
        widths |= {
            len(other.cells) for other in layout.rows[-100:] if other.kinds.count(NUMBER) > 1
        }
        fits = len(names) in widths or (missing_count == 1 and not row.is_comment)
    else:
        fits = len(row.cells) >= layout.width - 1 or missing_count <= 1
    if not fits or all(re.fullmatch("[-=_:+*]*", name) for name in names):
        return False
    if "=" in names or (row.is_comment and any(name[-1:] in (":", "=") for name in names)):
        # A setting, such as "# Site: north".
        return False
    kinds = [classify_cell(name) for name in names]
    filled_count = len(names) - kinds.count(EMPTY)
    word_count = filled_count - kinds.count(NUMBER)
    numbers_over_numbers = Row(row.line, names, kinds).count(NUMBER, layout.numeric)
    return bool(
        WORD in kinds
        and (filled_count >= min(2, layout.width) or (names[0] == "" and layout.width == 2))
        and (2 * filled_count > len(layout.numeric) or filled_count == 1)
        and 2 * numbers_over_numbers < len(layout.numeric)
        and word_count > numbers_over_numbers
        and (missing_count < 1 or NUMBER not in kinds)
        and (row.count(WORD, layout.numeric) or row.is_comment or missing_count == 1)
    )


def _is_qualifying_row(row: Row, upper_row: Row, layout: Layout) -> bool:
    """Return whether `row` gives units, descriptions or the like for the names in `upper_row`."""
    lower, upper = ([name for name in extract_names(r, layout) if name] for r in (row, upper_row))
    if len(upper) < len(lower) - 1:
        return False
    qualifiers = [name for name in lower if _is_unit_cell(name) or _QUALIFIER.fullmatch(name)]
    is_distinct = len(set(upper)) == len(upper) or len(set(lower)) < len(lower)
    if 2 * len(qualifiers) >= len(lower) and (is_distinct or not layout.is_heading(row)):
        return True
    if not layout.is_heading(upper_row) or row.line != upper_row.line + 1:
        return False
    # A unit in brackets after a name, or a first row of data with "pending" in most cells.
    has_unit = any(len(name) > 1 or not name.isalnum() for name in filter(_is_unit_cell, lower))
    is_description = any(" " in name for name in lower[1:]) and " " not in "".join(upper[1:])
    return has_unit or is_description or not layout.is_heading(row)


def _is_unit_cell(cell: str) -> bool:
    return bool(_BRACKETED.fullmatch(cell)) or is_unit(cell)


def _is_prose(cells: list[str]) -> bool:
    return 2 * sum(cell.count(" ") >= 2 or cell.endswith("?") for cell in cells) > len(cells)
