"""Blocks that account for the rows of a table: used, excluded and dropped."""

from collections.abc import Sequence

from orthofit.components.blocks import Action, Block, DataTable, Text
from orthofit.components.formatting import format_count, format_series
from orthofit.data.table import Table

from .sample import Sample

MAX_LISTED_LINES = 200


def format_rows_used(sample: Sample, outlier_count: int = 0) -> str:
    """Return "47 of 50": the rows in the fit, of all the rows in the file."""
    used_count = len(sample.rows) - int(sample.excluded_mask.sum()) - outlier_count
    return f"{used_count:,} of {sample.total_row_count:,}"


def tabulate_dropped_rows(
    table: Table, required_columns: Sequence[str], limit: int | None = MAX_LISTED_LINES
) -> list[Block]:
    """List the rows that cannot be used, and the lines of the file that are not rows."""
    blocks: list[Block] = []
    total = table.count_dropped(required_columns)
    for title, lines in (
        ("Dropped", table.list_dropped(required_columns, limit)),
        ("Not data", table.skipped_lines[:limit]),
    ):
        if lines:
            rows = [(f"{line.line}", line.reason) for line in lines]
            blocks.append(DataTable(title, ("Line", title), rows, is_textual=True))
    if limit is not None and max(total, len(table.skipped_lines)) > limit:
        download = Action("Download the whole list", do="export:dropped")
        blocks.append(
            Text(f"Showing the first {format_count(limit, 'line')}.", "aside", [download])
        )
    return blocks


def describe_excluded_rows(sample: Sample | None, exclude: Sequence[int]) -> list[Block]:
    """Name the rows that the user excluded, and those in `exclude` that the table lacks."""
    if sample is None or not exclude:
        return []
    row_count = sample.table.row_count
    rows = [row for row in exclude if row <= row_count]
    blocks: list[Block] = []
    if absent := [str(row) for row in exclude if row > row_count]:
        text = f"The table has no row {format_series(absent, 6, 'or')}: it ends at {row_count:,}."
        blocks.append(Text(text, "note undo", [Action("Dismiss", {"exclude": rows})]))
    if rows:
        listing = ", ".join(map(str, rows[-6:])) + (" and more" if len(rows) > 6 else "")
        actions = [Action("Undo", {"toggle": rows[-1]}), Action("Restore all", {"exclude": []})]
        text = f"Left out: {'rows' if len(rows) > 1 else 'row'} {listing}."
        blocks.append(Text(text, "note undo", actions))
    return blocks
