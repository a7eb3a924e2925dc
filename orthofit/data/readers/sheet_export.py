"""A program that writes the sheets of the workbook on its standard input as tab-separated text.

It runs in a process of its own, with limited memory and time, because calamine may abort the
process on a damaged file. It does not import NumPy, so that it starts quickly.

Its argument is a JSON list of the arguments of `export_sheets` that follow the data. The output
is a JSON line with the names of the sheets, then for each sheet a JSON line with the fields
of `workbook.ExportedSheet` and the size of its text, followed by that text.
"""

import csv
import datetime
import io
import json
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from .sheet_features import SheetFeatures, SheetTooLargeError, open_features

EXIT_TOO_LARGE, EXIT_PROTECTED, EXIT_DAMAGED = 10, 11, 12
UNCALCULATED = "#UNCALCULATED!"  # has the form of a spreadsheet error, so it is a missing value
_MAX_MEMORY_BYTES = 1300 * 2**20
_MAX_CPU_SECONDS = 120


def format_cell(cell: Any) -> str:
    """Return text that reads back as `cell`."""
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        return text + "0" if text[-4:-3] == "." else text  # 1.234 could be read as thousands.
    if isinstance(cell, str):
        return " ".join(cell.splitlines())
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ")
    return str(getattr(cell, "value", cell))  # An error cell has its text in `value`.


def export_sheets(data: bytes, reference: str, max_cells: int, max_bytes: int) -> None:
    """Write the sheet with this name or 1-based position, or else all, the hidden ones last."""
    import python_calamine as calamine

    get_features = open_features(data, max_cells)
    book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    _write_message(names)
    if reference:
        positions = {str(position): name for position, name in enumerate(names, 1)}
        name = reference if reference in names else positions.get(reference)
        names = [name] if name else []
    else:
        sheets.sort(key=lambda sheet: sheet.visible != calamine.SheetVisibleEnum.Visible)
        names = [sheet.name for sheet in sheets]
    for name in names:
        features = get_features(name)
        try:
            sheet = book.get_sheet_by_name(name, load_merged_cells=True)
            features.merged_ranges = sheet.merged_cell_ranges
        except calamine.MergedCellsNotSupported:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        last_row, last_column = sheet.end or (0, 0)
        features.extend(last_row + 1, last_column + 1)
        rows = sheet.iter_rows(preserve_errors=True) if sheet.end else iter(())
        _write_sheet(
            name, ([""] * (last_column + 1 - len(row)) + row for row in rows), features, max_bytes
        )


def _write_sheet(
    name: str, rows: Iterable[list[Any]], features: SheetFeatures, max_bytes: int
) -> None:
    text, has_percentages = io.StringIO(), False
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    for index, row in enumerate(_fill_merged_cells(rows, features)):
        if len(row) < features.column_count:
            row += [""] * (features.column_count - len(row))
        for column in features.percent_cells.get(index, ()):
            if column < len(row) and type(row[column]) in (float, int):
                row[column] = format_cell(float(f"{100 * row[column]:.15g}")) + "%"
                has_percentages = True
        for column in features.uncalculated_cells.get(index, ()):
            row[column] = UNCALCULATED
        writer.writerow(map(format_cell, row))
        if text.tell() > max_bytes:
            raise SheetTooLargeError
    data = text.getvalue().encode(errors="replace")
    message = {
        "name": name,
        "hidden_lines": [row + 1 for row in features.hidden_rows],
        "uncalculated_count": sum(map(len, features.uncalculated_cells.values())),
        "has_percentages": has_percentages,
        "size": len(data),
    }
    _write_message(message, data)


def _fill_merged_cells(rows: Iterable[list[Any]], features: SheetFeatures) -> Iterator[list[Any]]:
    """Repeat a cell that is merged down a column in each row of numbers that it covers."""
    ranges_by_top: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, right) in features.merged_ranges:
        if left == right:
            ranges_by_top.setdefault(top, []).append((left, bottom))
    active: list[tuple[int, int, Any]] = []
    for index, row in enumerate(rows):
        if active := [entry for entry in active if entry[1] >= index]:
            has_numbers = any(isinstance(cell, float | int) for cell in row)
            for column, _, cell in active if has_numbers else ():
                row[column] = cell
        for column, bottom in ranges_by_top.get(index, ()):
            if column < len(row):
                active.append((column, bottom, row[column]))
        yield row


def _write_message(message: object, data: bytes = b"") -> None:
    sys.stdout.buffer.writelines([json.dumps(message).encode(), b"\n", data])
    sys.stdout.buffer.flush()


def _limit_resources() -> None:
    if sys.platform == "win32":
        return
    import resource

    for kind, limit in (
        (resource.RLIMIT_CORE, 0),
        (resource.RLIMIT_AS, _MAX_MEMORY_BYTES),
        (resource.RLIMIT_CPU, _MAX_CPU_SECONDS),
    ):
        with suppress(ValueError, OSError):  # A lower limit is already in force.
            resource.setrlimit(kind, (limit, limit))


def main() -> int:
    """Export the workbook on standard input, and return the exit status."""
    import python_calamine as calamine

    _limit_resources()
    try:
        export_sheets(sys.stdin.buffer.read(), *json.loads(sys.argv[1]))
    except (MemoryError, SheetTooLargeError):
        return EXIT_TOO_LARGE
    except calamine.PasswordError:
        return EXIT_PROTECTED
    except calamine.CalamineError as error:
        is_too_large = re.search("(?i)large|limit|alloc|exceed", str(error))
        return EXIT_TOO_LARGE if is_too_large else EXIT_DAMAGED
    return 0


if __name__ == "__main__":
    sys.exit(main())
