"""The names of columns, sheets and sections, and the phrases that list them."""

from collections.abc import Sequence

from orthofit.data.options import quote_text
from orthofit.data.table import format_names

from .errors import MissingSheetError


def deduplicate_names(names: Sequence[str]) -> list[str]:
    """Name blank columns by their 1-based position, and number the repeats of a name."""
    taken = set(names)
    seen: set[str] = set()
    repeat_counts: dict[str, int] = {}
    result = []
    for position, original in enumerate(names, 1):
        name = base = original or str(position)
        if base in seen or (not original and base in taken):
            while name in taken:
                repeat_counts[base] = repeat_counts.get(base, 1) + 1
                name = f"{base} ({repeat_counts[base]})"
        seen.add(name)
        taken.add(name)
        result.append(name)
    return result


def format_row_count(count: int) -> str:
    """Return "1 row" or "1,200 rows"."""
    return f"{count:,} {'row' if count == 1 else 'rows'}"


def find_sheet(reference: str, sheets: Sequence[str]) -> int:
    """Return the index of the sheet or section with this name, else with this 1-based position.

    Raises
    ------
    MissingSheetError
        If there is none.
    """
    positions = [str(position) for position in range(1, len(sheets) + 1)]
    for keys in (list(sheets), positions):
        if reference in keys:
            return keys.index(reference)
    raise MissingSheetError(
        f"There is no sheet or section {quote_text(reference)}. Use: {format_names(sheets, 10)}.",
        sheet=reference,
        sheets=tuple(sheets),
    )


def describe_sections(titles: Sequence[str], index: int) -> str:
    """Return the note that says which of a file's sections is read."""
    return (
        f"The file has {len(titles):,} sections: {format_names(titles)}. Only "
        f"{quote_text(titles[index])} is read; another can be chosen as the sheet."
    )
