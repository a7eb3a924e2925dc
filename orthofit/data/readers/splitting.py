"""Split lines of delimited text into cells."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray

DELIMITERS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
MAX_RECORD_LINES = 200  # that a quoted cell may span


def iter_records(lines: Sequence[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the index of each record's first line, and its cells, however many there are."""
    end = 0
    for index, line in enumerate(lines):
        if index < end:
            continue
        if '"' in line:
            cells, line_count = _split_quoted(lines, index, delimiter)
            end = index + line_count
            yield index, cells
        else:
            yield index, _split_unquoted(line, delimiter)


def split_regular_block(
    block: bytes,
    line_count: int,
    delimiter: str,
    is_float: Sequence[bool],
    decimal: str = ".",
    null_text: str = "",
) -> list[Any] | None:
    """Split whole lines with Arrow's CSV parser, into one array for each item of `is_float`.

    Returns
    -------
    list of Arrow arrays, or None
        A column is float64, with nulls for `null_text`, where `is_float` is true, and else text.
        None means that a line has another number of cells, or that a float is not plain.
    """
    has_quotes = b'"' in block
    if has_quotes and delimiter != " " and f'{delimiter} "'.encode() in block:
        return None  # Arrow does not recognize a quote that follows a space.
    data = np.frombuffer(block, np.uint8)
    if delimiter == " ":
        data = _normalize_blanks(data, has_quotes)
    types = {str(i): pa.float64() if flag else pa.string() for i, flag in enumerate(is_float)}
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(data),
            pyarrow.csv.ReadOptions(
                column_names=list(types), use_threads=False, block_size=len(data) + 1
            ),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter, quote_char=has_quotes and '"', ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(
                column_types=types, check_utf8=False, null_values=[null_text], decimal_point=decimal
            ),
        )
    except pa.ArrowInvalid:
        return None
    return [column.chunk(0) for column in table.columns] if table.num_rows == line_count else None


def _normalize_blanks(data: NDArray[np.uint8], has_quotes: bool) -> NDArray[np.uint8]:
    """Reduce runs of blanks between cells to one space, and remove those at the ends of lines."""
    is_blank = (data == ord(" ")) | (data == ord("\t"))
    if has_quotes:
        is_blank &= ~np.logical_xor.accumulate(data == ord('"'))
    if ((data == ord("\t")) & is_blank).any():
        data = np.where(is_blank, np.uint8(ord(" ")), data)
    is_surplus = is_blank.copy()
    is_surplus[1:] &= is_blank[:-1] | (data[:-1] == ord("\n"))
    if is_surplus.any():
        data = data[~is_surplus]
    is_trailing = (data[:-1] == ord(" ")) & (data[1:] == ord("\n"))
    return data[np.append(~is_trailing, True)] if is_trailing.any() else data


def _split_unquoted(line: str, delimiter: str) -> list[str]:
    if delimiter != " ":
        return line.split(delimiter)
    # A no-break space groups thousands, and does not separate cells.
    return line.split() if line.isascii() else re.findall("[^ \t]+", line)


def _split_quoted(lines: Sequence[str], index: int, delimiter: str) -> tuple[list[str], int]:
    """Return the cells of the record at line `index`, which has a quote, and its line count."""

    def normalize_line(line: str) -> str:
        return line.replace("\t", " ").strip(" ") if delimiter == " " else line

    first = normalize_line(lines[index])
    with suppress(csv.Error):
        cells = next(csv.reader([first + "\n"], delimiter=delimiter, skipinitialspace=True))
        if not cells[-1].endswith("\n"):
            return cells, 1
        following = range(index, min(index + MAX_RECORD_LINES, len(lines)))
        reader = csv.reader(
            (normalize_line(lines[number]) + "\n" for number in following),
            delimiter=delimiter,
            skipinitialspace=True,
            strict=True,
        )
        cells = next(reader)
        # Between two unpaired quotes, such as ditto marks, every line is a complete record.
        spanned = lines[index : index + reader.line_num]
        if any(line and line.count(delimiter) < len(cells) - 1 for line in spanned):
            return cells, reader.line_num
    return _split_unquoted(first, delimiter), 1
