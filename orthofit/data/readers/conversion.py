"""Convert the cells of a table to numbers, with their decimal marks and units."""

from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from orthofit.data import arrow
from orthofit.data.arrow import Strings
from orthofit.data.column import Floats, Indices
from orthofit.data.options import ReadOptions

from .cell_matrix import CellMatrix
from .cell_units import (
    UnitConversion,
    convert_percentages,
    convert_units,
    is_quantity,
    split_units,
)
from .decimals import Ambiguity, choose_marks, is_mark_proven
from .header import TableHeader
from .layout import Layout
from .names import deduplicate_names
from .numerals import (
    EMPTY,
    MISSING,
    NUMBER,
    OTHER_MARK,
    WORD,
    Kinds,
    find_numeric_columns,
    parse_cells,
)
from .plus_minus import has_uncertainty, parse_uncertainties, strip_uncertainties

_PROBE_ROW_COUNT = 2000


@dataclass
class ParsedCells:
    """The cells of a table as numbers."""

    values: list[Floats]  # for each column, (rows,)
    kinds: Kinds  # (columns, rows)
    decimal: str  # "point", "comma", or "" if both occur
    units: dict[int, UnitConversion] = field(default_factory=dict)  # by column
    errors: dict[int, Floats] = field(default_factory=dict)  # of cells with ±, by column
    ambiguity: Ambiguity | None = None

    def parse(
        self, matrix: CellMatrix, positions: list[int], is_comma: bool, is_strict: bool
    ) -> None:
        """Fill the columns at `positions` from their text in `matrix`."""
        values, kinds = parse_cells(matrix.join_columns(positions), is_comma, is_strict)
        shape = len(positions), len(matrix.lines)
        self.kinds[positions] = kinds.reshape(shape)
        for position, column in zip(positions, values.reshape(shape), strict=True):
            self.values[position] = column


def convert_cells(
    matrix: CellMatrix,
    layout: Layout,
    header: TableHeader,
    options: ReadOptions,
    plain_mark: str,
    is_typed: bool,
) -> ParsedCells:
    """Convert every column that can hold numbers.

    Parameters
    ----------
    plain_mark : str
        The decimal mark that holds if every number is plain, or "".
    is_typed : bool
        Whether the text was written from typed cells, in which a point is always a decimal point.
    """
    decimal, row_count = options.decimal or layout.decimal, len(matrix.lines)
    is_comma, is_strict = decimal == "comma", bool(options.decimal) and not is_typed
    parsed = ParsedCells(
        [np.broadcast_to(np.nan, row_count)] * len(matrix.columns),
        np.empty((len(matrix.columns), row_count), dtype=np.int8),
        decimal,
    )
    numeric, positions = set(layout.numeric), []
    for position, column in enumerate(matrix.columns):
        if not matrix.is_text(position):
            parsed.values[position], parsed.kinds[position] = column, NUMBER
            parsed.kinds[position, np.isnan(column)] = MISSING if matrix.null_text else EMPTY
        elif position not in numeric and row_count > 4 * _PROBE_ROW_COUNT and _is_labels(column):
            is_filled = arrow.count_bytes(column) > 0
            parsed.kinds[position] = np.where(is_filled, np.int8(WORD), np.int8(EMPTY))
        else:
            positions.append(position)
    if not positions:
        return parsed
    parsed.parse(matrix, positions, is_comma, is_strict)
    matrix, pair_cells = _strip_errors(matrix, positions, parsed.kinds)
    parsed.parse(matrix, list(pair_cells), is_comma, is_strict)
    matrix, unit_codes = _strip_units(matrix, positions, parsed.kinds)
    parsed.parse(matrix, list(unit_codes), is_comma, is_strict)

    positions = np.array(positions)[find_numeric_columns(parsed.kinds[positions])].tolist()
    cells = matrix.join_columns(positions)
    is_settled = (is_mark_proven(layout) and not is_typed) or (
        plain_mark and not unit_codes and not pair_cells and not arrow.can_contain(cells, ",")
    )
    needs_choice = not is_settled or (parsed.kinds[positions] == OTHER_MARK).any()
    if positions and needs_choice and not options.decimal:
        # Columns that came as floats are proof of the mark with which they were read.
        float_count = sum(not matrix.is_text(position) for position in numeric)
        proof_count = row_count * float_count if layout.mark_counts[decimal] and not is_typed else 0
        proofs = (0, proof_count) if is_comma else (proof_count, 0)
        uses_comma, parsed.decimal, parsed.ambiguity = choose_marks(
            matrix, positions, layout.separator, options, proofs, is_typed
        )
        changed = np.array(positions)[uses_comma != is_comma].tolist()
        parsed.parse(matrix, changed, not is_comma, is_strict)

    names = deduplicate_names(header.names + [""] * (header.width - len(header.names)))
    stated_units = dict(enumerate(header.units))
    has_symbols = arrow.can_contain(cells, "%", "°")
    for position in positions if has_symbols or unit_codes else ():
        name, values, column = names[position], parsed.values[position], matrix.columns[position]
        if position in unit_codes:
            parsed.units[position] = convert_units(
                name,
                stated_units.get(position, ""),
                values,
                parsed.kinds[position],
                *unit_codes[position],
            )
        elif arrow.can_contain(column, "%"):
            is_percent = arrow.match_cells(column, "%")
            parsed.units[position] = convert_percentages(name, values, is_percent)
        elif arrow.can_contain(column, "°") and arrow.match_cells(column, "[0-9] ?°$").any():
            parsed.units[position] = UnitConversion("°")
    for position, pairs in pair_cells.items():
        has_comma = arrow.can_contain(pairs, ",") and parsed.decimal != "point"
        parsed.errors[position] = parse_uncertainties(pairs, parsed.values[position], has_comma)
    return parsed


def _strip_errors(
    matrix: CellMatrix, positions: list[int], kinds: Kinds
) -> tuple[CellMatrix, dict[int, Strings]]:
    """Return `matrix` without the errors in its cells, and the original cells by column."""
    columns, pair_cells = list(matrix.columns), {}
    has_words = np.count_nonzero(kinds[positions] == WORD, axis=1) > 1  # One may be a header.
    for position in np.array(positions)[has_words].tolist():
        if (stripped := strip_uncertainties(columns[position])) is not None:
            pair_cells[position], columns[position] = columns[position], stripped
    return replace(matrix, columns=columns), pair_cells


def _strip_units(
    matrix: CellMatrix, positions: list[int], kinds: Kinds
) -> tuple[CellMatrix, dict[int, tuple[Indices, list[str]]]]:
    """Return `matrix` without the units in its cells, and those units by column."""
    is_word = kinds[positions] == WORD
    columns, unit_codes = list(matrix.columns), {}
    if is_word.any():
        words = arrow.filter_cells(matrix.join_columns(positions), is_word.ravel())
        is_word[is_word] = arrow.match_cells(words, r"^\s*[-+−]?[.,]?[0-9].*[^0-9\s]\^?[23]?\s*$")
    for index in np.flatnonzero(is_word.any(axis=1)).tolist():
        position = positions[index]
        # Units in the only row of a column that has them belong to a repeated header.
        if len(positions) > 100 and np.count_nonzero(is_word[index]) == 1:
            continue
        if result := split_units(columns[position], is_word[index]):
            columns[position] = pa.chunked_array([result[0]])
            unit_codes[position] = result[1:]
    return replace(matrix, columns=columns), unit_codes


def _is_labels(column: Strings) -> bool:
    """Return whether a random sample shows that a long column is not worth converting."""
    rows = np.sort(np.random.default_rng(0).integers(len(column), size=_PROBE_ROW_COUNT))
    cells = arrow.select_cells(column, rows)
    _, kinds = parse_cells(cells, is_comma=False)
    if sum(is_quantity(cell) or has_uncertainty(cell) for cell in cells[::40].to_pylist()) > 10:
        return False
    return bool(np.count_nonzero(kinds == WORD) > 100 + 2 * np.count_nonzero(kinds >= NUMBER))
