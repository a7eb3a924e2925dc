"""A sheet as CSV that a spreadsheet opens safely, and that loses no digit."""

import codecs
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from orthofit.core.sheet import Sheet
from orthofit.data import arrow
from orthofit.fitting.arrays import Vector

from .annotated_table import get_text_array

BATCH_CELLS = 500_000
# Apostrophes already there count too, so that two different labels never become the same.
_FORMULA = r"^'*(\s*[=+\-@＝＋－＠]|[\t\r])"
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"


def write_csv(sheet: Sheet, file: IO[bytes]) -> None:
    """Write `sheet` as UTF-8 with a byte-order mark."""
    file.write(codecs.BOM_UTF8)  # without it, Excel reads UTF-8 as the local code page
    names = _escape_formulas(
        arrow.build_strings([column.name for column in sheet.columns])
    ).to_pylist()
    texts = [get_text_array(column) for column in sheet.columns]
    step = max(BATCH_CELLS // len(names), 1)
    for start in range(0, max(sheet.row_count, 1), step):
        batch_rows = slice(start, start + step)
        batch = [
            _merge_cells(column.values[batch_rows], None if text is None else text[batch_rows])
            for column, text in zip(sheet.columns, texts, strict=True)
        ]
        options = csv.WriteOptions(include_header=not start, batch_size=8192)
        csv.write_csv(pa.RecordBatch.from_arrays(batch, names), file, options)


def _merge_cells(values: Vector, text: arrow.Strings | None) -> Any:
    """Return each cell's text if it has any, else its number, else null."""
    numbers = arrow.to_arrow(values)
    is_finite = arrow.to_arrow(np.isfinite(values))
    numbers = pc.if_else(is_finite, numbers, pa.nulls(len(values), pa.float64()))
    if text is None or not len(text):
        return numbers
    has_text = arrow.to_arrow(arrow.count_bytes(text) > 0)
    return pc.if_else(has_text, _escape_formulas(text), pc.cast(numbers, pa.string()))


def _escape_formulas(cells: arrow.Strings) -> arrow.Strings:
    """Put an apostrophe before whatever a spreadsheet would run as a formula."""
    is_formula = arrow.match_cells(cells, _FORMULA)
    if not is_formula.any():
        return cells
    is_formula = is_formula & ~arrow.match_cells(cells, _NUMBER)
    return pc.if_else(arrow.to_arrow(is_formula), pc.utf8_replace_slice(cells, 0, 0, "'"), cells)
