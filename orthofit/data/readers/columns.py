"""Build a table's columns from its parsed cells."""

import numpy as np
import pyarrow.compute as pc

from orthofit.data import arrow
from orthofit.data.arrow import Strings
from orthofit.data.column import CENSORED_PATTERN, Column, Floats, Mask
from orthofit.data.limits import check_shape
from orthofit.data.metadata import ColumnMetadata

from .cell_matrix import CellMatrix
from .conversion import ParsedCells
from .header import TableHeader
from .layout import Layout
from .names import deduplicate_names
from .numerals import EMPTY, MAX_EXACT_INTEGER, NUMBER, WORD, Kinds, find_numeric_columns

_INSPECTED_ROW_COUNT = 1000


def build_columns(
    matrix: CellMatrix, parsed: ParsedCells, is_kept: Mask, layout: Layout, header: TableHeader
) -> list[Column]:
    """Return the columns over the rows in `is_kept`, without trailing unnamed empty ones."""
    row_count = int(np.count_nonzero(is_kept))
    rows: slice | Mask = slice(row_count) if is_kept[:row_count].all() else is_kept  # avoids copies
    kinds = parsed.kinds[:, rows]
    is_numeric, is_used = find_numeric_columns(kinds), (kinds != EMPTY).any(axis=1)
    width = max(len(header.names), int(np.flatnonzero(is_used).max(initial=-1)) + 1)
    check_shape(row_count, width)
    names, units, descriptions = (
        texts + [""] * (width - len(texts))
        for texts in (header.names, header.units, header.descriptions)
    )
    columns = []
    for position, name in enumerate(deduplicate_names(names)):
        cells, values = matrix.columns[position], parsed.values[position][rows]
        conversion = parsed.units.get(position)
        metadata = ColumnMetadata(
            unit=(conversion.unit if conversion else "") or units[position],
            description=descriptions[position],
            is_name_generated=not names[position],
        )
        texts, is_identifier = None, False
        if not matrix.is_text(position):
            if matrix.null_text and (is_null := np.isnan(values)).any():
                spellings = arrow.build_strings(["", matrix.null_text])
                texts = arrow.select_cells(spellings, is_null.view(np.uint8))
        elif not is_numeric[position]:
            texts = _trim_cells(cells, is_kept) if is_used[position] else None
            is_numeric[position] = _is_censored(texts, kinds[position])
            values = np.broadcast_to(np.nan, row_count)
        else:
            is_padded = position in layout.zero_padded
            texts, is_identifier = _select_texts(values, kinds[position], cells, is_kept, is_padded)
        if position == 0 and not names[0] and (header.line or _has_point_numbers(layout)):
            is_identifier |= _are_distinct_integers(values)
        columns.append(
            Column(name, bool(is_numeric[position]), values, texts, is_identifier, metadata)
        )
    return columns


def _is_censored(texts: Strings | None, kinds: Kinds) -> bool:
    """Return whether a column without numbers holds limits, such as `<65`, and no words."""
    if texts is None or (kinds == WORD).any():
        return False
    return bool(arrow.match_cells(texts, f"^{CENSORED_PATTERN}$").any())


def _select_texts(
    values: Floats, kinds: Kinds, cells: Strings, is_kept: Mask, is_zero_padded: bool
) -> tuple[Strings | None, bool]:
    """Return the text that `values` would lose, and whether the numbers are identifiers."""
    head = values[:_INSPECTED_ROW_COUNT]
    if not (head != np.rint(head))[np.isfinite(head)].any():
        is_long = bool(np.fmax.reduce(np.abs(values)) >= MAX_EXACT_INTEGER)
        if is_long or is_zero_padded:
            texts = _trim_cells(cells, is_kept)
            if arrow.match_cells(texts, "^[0-9]+$")[kinds >= NUMBER].all():
                # Zeros that pad months or coordinates to a width do not make them identifiers.
                return texts, is_long or _are_distinct_integers(values)
    is_text = (kinds != EMPTY) & (kinds < NUMBER)
    if not is_text.any():
        return None, False
    is_selected = np.zeros_like(is_kept)
    is_selected[is_kept] = is_text
    return arrow.expand_cells(_trim_cells(cells, is_selected), is_text), False


def _has_point_numbers(layout: Layout) -> bool:
    """Return whether three columns with decimals follow the first, as in a surveyor's file."""
    return layout.numeric[:4] == [0, 1, 2, 3] and not any(
        all(row.cells[column].isdigit() for row in layout.body) for column in (1, 2, 3)
    )


def _are_distinct_integers(values: Floats) -> bool:
    head = values[:_INSPECTED_ROW_COUNT]
    return bool((head == np.rint(head)).all()) and len(set(head.tolist())) == len(head)


def _trim_cells(cells: Strings, mask: Mask) -> Strings:
    return arrow.combine_chunks(pc.utf8_trim_whitespace(arrow.filter_cells(cells, mask)))
