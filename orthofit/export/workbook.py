"""Sheets as an Excel workbook, in which text is never a formula and numbers lose no digit."""

from collections.abc import Iterator, Sequence
from typing import IO, Any

import numpy as np
from rustpy_xlsxwriter import write_worksheets

from orthofit.core.sample import Rows
from orthofit.core.sheet import Sheet
from orthofit.data.table import Column
from orthofit.errors import LimitError

MAX_ROWS, MAX_COLUMNS, MAX_TEXT_LENGTH = 1_048_575, 16_384, 32_767  # Excel's, below a header
MAX_CELLS = 30_000_000  # about 40 seconds of work
BATCH_CELLS = 100_000
MAX_ID_DIGITS = 15  # Excel shows a longer whole number with zeros at its end


def write_workbook(sheets: Sequence[Sheet], file: IO[bytes]) -> None:
    """Write one worksheet for each sheet, or raise LimitError."""
    for sheet in sheets:
        _check_limits(sheet)
    options: dict[str, Any] = {
        "bold_headers": True,
        "freeze_panes": {"general": {"row": 1}},
        "column_widths": {
            sheet.title: [min(max(len(column.name) + 2, 12), 40) for column in sheet.columns]
            for sheet in sheets
        },
    }
    records = [(sheet.title, _iterate_records(sheet)) for sheet in sheets]
    write_worksheets(records, file, **options)  # type: ignore[arg-type]


def _check_limits(sheet: Sheet) -> None:
    row_count, column_count = sheet.row_count, len(sheet.columns)
    for noun, size, limit in (
        ("rows", row_count, MAX_ROWS),
        ("columns", column_count, MAX_COLUMNS),
        ("cells", row_count * column_count, MAX_CELLS),
    ):
        if size > limit:
            raise LimitError(
                f"With its results the table has {size:,} {noun}, and a workbook may have "
                f"{limit:,}. Export it as CSV.",
                size=size,
                limit=limit,
            )


def _iterate_records(sheet: Sheet) -> Iterator[dict[str, Any]]:
    names = [column.name for column in sheet.columns]
    _check_text_lengths(names)
    if len(set(names)) < len(names):  # a record has one value for each name
        names = [
            f"{name}_{i}" if name in names[: i - 1] else name for i, name in enumerate(names, 1)
        ]
    if not sheet.row_count:
        yield dict.fromkeys(names)  # the header alone
    step = max(BATCH_CELLS // len(names), 1)
    for start in range(0, sheet.row_count, step):
        rows = np.arange(start, min(start + step, sheet.row_count))
        for cells in zip(*(_get_cells(column, rows) for column in sheet.columns), strict=True):
            yield dict(zip(names, cells, strict=True))


def _get_cells(column: Column, rows: Rows) -> Sequence[str | float]:
    """Return each cell's number, or its text where the number would lose some of it."""
    if column.cells is None:
        return column.values[rows].tolist()
    texts = column.format_cells(rows)
    _check_text_lengths(texts)
    if not column.numeric:
        return texts
    return [
        number if _is_lossless(number, text, column.identifier) else text
        for number, text in zip(column.values[rows].tolist(), texts, strict=True)
    ]


def _is_lossless(number: float, text: str, is_identifier: bool) -> bool:
    """Whether `number` holds everything that `text` does, unlike 7 for the identifier 007."""
    is_equal = text == repr(number).removesuffix(".0") and text not in ("nan", "inf", "-inf")
    return is_equal and not (is_identifier and len(text) > MAX_ID_DIGITS)


def _check_text_lengths(texts: Sequence[str]) -> None:
    if (length := max(map(len, texts))) > MAX_TEXT_LENGTH:
        message = f"A cell has more than Excel's {MAX_TEXT_LENGTH:,} characters. Export it as CSV."
        raise LimitError(message, size=length, limit=MAX_TEXT_LENGTH)
