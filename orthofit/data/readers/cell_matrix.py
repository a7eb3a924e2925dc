"""Read the body of a delimited table into columns, a block of lines at a time."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from orthofit.data import arrow
from orthofit.data.arrow import Strings
from orthofit.data.column import Indices, format_exact
from orthofit.data.limits import MAX_COLUMNS, check_irregular_lines, check_line_length, check_shape
from orthofit.data.table import DroppedLine

from .decoding import DecodedText
from .header import TableHeader
from .layout import COMMENT_MARK, Layout
from .numerals import MAX_EXACT_INTEGER, NUMBER, classify_cell
from .splitting import DELIMITERS, MAX_RECORD_LINES, iter_records, split_regular_block
from .threads import map_in_parallel

BLOCK_BYTES = 1 << 20
_NULL_SPELLINGS = ("NA", "NaN", "nan", "null", "NULL")


@dataclass(frozen=True)
class CellMatrix:
    """The cells of a table.

    Attributes
    ----------
    columns : list
        For each column, its text as a chunked Arrow array, or a float64 vector if every cell is
        a plain number or `null_text`.
    lines : ndarray of shape (rows,)
    ragged_rows : list of DroppedLine
        The rows whose cells cannot be matched to the columns.
    null_text : str
        The text of the cells that are NaN in the vectors.
    """

    columns: list[Any]
    lines: Indices
    ragged_rows: list[DroppedLine] = field(default_factory=list)
    null_text: str = ""

    def get_cells(self, row: int, limit: int | None = 40) -> list[str]:
        """Return the stripped text of the first `limit` cells of `row`."""
        return [
            (format_exact(float(column[row])) or self.null_text)
            if isinstance(column, np.ndarray)
            else column[row].as_py().strip()
            for column in self.columns[:limit]
        ]

    def is_text(self, position: int) -> bool:
        """Return whether the column at `position` is held as text."""
        return not isinstance(self.columns[position], np.ndarray)

    def join_columns(self, positions: list[int]) -> Strings:
        """Return text columns end to end, so that a wide table needs few Arrow calls."""
        chunks = [chunk for position in positions for chunk in self.columns[position].chunks]
        return pa.chunked_array(chunks, pa.string())


class _Block(NamedTuple):
    """Whole lines, which never end inside quotes."""

    start: int
    stop: int
    first_line: int
    line_count: int

    def read(self, text: DecodedText) -> bytes:
        return text.data[self.start : self.stop] + b"\n"


def read_cells(text: DecodedText, layout: Layout, header: TableHeader, decimal: str) -> CellMatrix:
    """Read the rows below `header`.

    Parameters
    ----------
    decimal : str
        The decimal mark with which plain numbers may be converted at once, or "" to keep all text.

    Raises
    ------
    LimitError
        If the table is too large, or too many of its rows are ragged.
    """
    blocks = _list_blocks(text, header)
    matrix = _read_plain(text, blocks, layout, header, decimal) if decimal and blocks else None
    return matrix or _read_text(text, blocks, layout, header.width)


def _read_text(text: DecodedText, blocks: list[_Block], layout: Layout, width: int) -> CellMatrix:
    delimiter = DELIMITERS[layout.separator]
    # Blanks cannot mark an empty cell, so the numbers of a short row may have moved left.
    min_cell_count = layout.numeric[-1] + 1 if delimiter == " " else 0

    def split_block(block: _Block) -> list[Strings] | None:
        return split_regular_block(block.read(text), block.line_count, delimiter, [False] * width)

    chunks = [[arrow.build_strings([])] * width] if not blocks else []
    lines: list[Indices] = [np.zeros(0, np.int32)]
    ragged: list[DroppedLine] = []
    for block, columns in zip(blocks, map_in_parallel(split_block, blocks), strict=True):
        offsets: Indices = np.arange(block.line_count, dtype=np.int32)
        if columns is None:
            block_text = DecodedText(block.read(text), block.first_line)
            columns, offsets = _split_irregular(
                block_text, delimiter, min_cell_count, width, ragged
            )
            check_irregular_lines(len(ragged), ragged[0].line if ragged else 0)
        chunks.append(columns)
        lines.append(offsets + block.first_line)
    return CellMatrix(_stack_chunks(chunks), np.concatenate(lines), ragged)


def _read_plain(
    text: DecodedText, blocks: list[_Block], layout: Layout, header: TableHeader, decimal: str
) -> CellMatrix | None:
    """Read numeric columns straight to floats, or return None if a cell needs its text."""
    positions = sorted(set(layout.numeric) - layout.zero_padded)
    is_float = np.isin(np.arange(header.width), positions).tolist()
    first_line, stop_line = blocks[0].first_line, blocks[-1].first_line + blocks[-1].line_count
    floats = np.empty((len(positions), stop_line - first_line))
    delimiter, mark = DELIMITERS[layout.separator], "," if decimal == "comma" else "."
    null_text = _find_null_text(blocks[0].read(text), layout) if len(blocks) > 1 else ""

    def split_block(block: _Block) -> list[Strings] | None:
        columns = split_regular_block(
            block.read(text), block.line_count, delimiter, is_float, mark, null_text
        )
        if columns is None or not positions:
            return columns
        joined = pa.concat_arrays([columns[position] for position in positions])
        values = arrow.to_numpy(joined)
        # A NaN or an infinity that was written out, or a long identifier, needs its text.
        if np.count_nonzero(np.abs(values) < MAX_EXACT_INTEGER) < len(values) - joined.null_count:
            return None
        start = block.first_line - first_line
        floats[:, start : start + block.line_count] = values.reshape(len(positions), -1)
        return [column for column, flag in zip(columns, is_float, strict=True) if not flag]

    # A footer fails in the last block, so that one is tried before the others.
    chunks = [split_block(blocks[-1])]
    if chunks[0] is None:
        return None
    for columns in map_in_parallel(split_block, blocks[:-1]):
        if columns is None:
            return None
        chunks.insert(-1, columns)
    texts, vectors = iter(_stack_chunks(chunks)), iter(floats)
    columns = [next(vectors if flag else texts) for flag in is_float]
    return CellMatrix(columns, np.arange(first_line, stop_line, dtype=np.int32), [], null_text)


def _find_null_text(block: bytes, layout: Layout) -> str:
    """Return the usual spelling of a missing number if `block` has one, or else ""."""
    for spelling in _NULL_SPELLINGS:
        if (offset := block.find(spelling.encode())) >= 0:
            line = block[block.rfind(b"\n", 0, offset) + 1 : block.find(b"\n", offset)].decode()
            (_, cells), *_ = iter_records([line], DELIMITERS[layout.separator])
            if any(cells[column : column + 1] == [spelling] for column in layout.numeric):
                return spelling
    return ""


def _stack_chunks(chunks: list[Any]) -> list[Strings]:
    return [pa.chunked_array(column, pa.string()) for column in zip(*chunks, strict=True)]


def _list_blocks(text: DecodedText, header: TableHeader) -> list[_Block]:
    data, line = text.data, header.first_data_line
    size = min(max(BLOCK_BYTES, 1024 * header.width), 16 * BLOCK_BYTES)
    start, end = text.find_offset(line), len(data)
    tail = data[max(start, end - BLOCK_BYTES) :]
    end -= len(tail) - len(tail.rstrip(b"\n"))
    has_quotes = b'"' in data

    def find_line_end(offset: int) -> int:
        stop = data.find(b"\n", offset, end)
        check_line_length((end if stop < 0 else stop) - offset)
        return end if stop < 0 else stop

    def count_bytes(character: str, start: int, stop: int) -> int:
        view = np.frombuffer(data, np.uint8, stop - start, start)
        return int(np.count_nonzero(view == ord(character)))

    blocks = []
    while start < end:
        stop = find_line_end(start + size)
        quote_count = count_bytes('"', start, stop) if has_quotes else 0
        for _ in range(MAX_RECORD_LINES):
            if quote_count % 2 == 0 or stop == end:
                break
            previous, stop = stop, find_line_end(stop + 1)
            quote_count += count_bytes('"', previous, stop)
        blocks.append(_Block(start, stop, line, count_bytes("\n", start, stop) + 1))
        start, line = stop + 1, line + blocks[-1].line_count
    # One column more may be the empty cell after a trailing separator.
    check_shape(line - header.first_data_line, min(header.width, MAX_COLUMNS))
    check_shape(0, header.width - 1)
    return blocks


def _split_irregular(
    block: DecodedText, delimiter: str, min_cell_count: int, width: int, ragged: list[DroppedLine]
) -> tuple[list[Strings], Indices]:
    """Return the columns and each row's line offset. Rows that do not fit are added to `ragged`."""
    flat: list[str] = []
    offsets = []
    for offset, cells in iter_records(block.data.decode().split("\n")[:-1], delimiter):
        is_long = 0 < min_cell_count < width < len(cells)
        if is_long and classify_cell(cells[min_cell_count]) != NUMBER:
            cells[width - 1 :] = [" ".join(cells[width - 1 :])]  # a last label of several words
        if len(cells) != width:
            if cells and (len(cells) < min_cell_count or "".join(cells[width:]).strip()):
                kinds = [classify_cell(cell.strip()) for cell in cells[:100]]
                is_text = kinds[0] != NUMBER and 2 * kinds.count(NUMBER) < min(len(kinds), width)
                if not is_text and not COMMENT_MARK.match(cells[0]):
                    noun = "cell" if len(cells) == 1 else "cells"
                    reason = f"has {len(cells)} {noun} instead of {width}"
                    if len(cells) > width:
                        cells[width - 1 :] = [delimiter.join(cells[width - 1 :])]
                    cells = [cell.strip() for cell in cells] + [""] * (width - len(cells))
                    ragged.append(DroppedLine(block.first_line + offset, reason, tuple(cells)))
                    continue
                if NUMBER in kinds or delimiter == " ":  # so that no number in it becomes data
                    cells = [delimiter.join(cells)]
            cells = cells[:width] + [""] * (width - len(cells))
        flat += cells
        offsets.append(offset)
    columns = [arrow.build_strings(flat[position::width]) for position in range(width)]
    return columns, np.array(offsets, dtype=np.int32)
