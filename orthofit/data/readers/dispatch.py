"""The one entry point for reading a file, for the page, the command line and the library."""

from dataclasses import replace
from itertools import islice
from pathlib import Path

from orthofit.data.limits import MAX_BYTES, check_bytes
from orthofit.data.options import ReadOptionError, ReadOptions
from orthofit.data.table import Table
from orthofit.errors import TableError

from .decoding import DecodedText, decode_text, detect_encoding
from .errors import NoTableError, UnreadableFileError
from .formats import WORKBOOK, detect_binary_format, detect_text_format
from .sections import read_sections

PREVIEW_LINE_COUNT = 15
_PREVIEW_LINE_LENGTH = 400
_PREVIEW_BYTES = 1 << 20
_AUTOMATIC = ReadOptions()


def read_file(source: Path | bytes, name: str, options: ReadOptions = _AUTOMATIC) -> Table:
    """Read the table in a file.

    Parameters
    ----------
    source : Path or bytes
    name : str
        The file's name. Its extension decides the format only if the content does not.
    options : ReadOptions

    Returns
    -------
    Table
        Its `options` hold what was detected, and its `notes` whatever was left out or converted.

    Raises
    ------
    AmbiguousError
        If two readings give different answers. Its `choices` offer them.
    TableError
        Or another subclass, if the file has no table that can be read.
    """
    try:
        return _read_data(_load_bytes(source), name, options)
    except MemoryError:
        raise UnreadableFileError(
            "There is not enough memory for this file. Keep only the columns you need."
        ) from None


def read_preview(
    source: Path | bytes, name: str, options: ReadOptions = _AUTOMATIC
) -> list[tuple[int, str]]:
    """Return the first lines of a file with their numbers, or none if it has no text.

    A sheet's rows have tabs between their cells. Long lines are truncated.
    """
    try:
        data = _load_bytes(source, _PREVIEW_BYTES)
        if detect_binary_format(data, name) is WORKBOOK:
            from .workbook import export_sheet_text

            text = export_sheet_text(_load_bytes(source), options)
        else:
            if data.startswith(b"ply") and b"format binary" in data[:1000]:
                data = b"".join(data.partition(b"end_header")[:2])
            text, _ = _decode_data(data, options)
        lines = list(islice(text.iter_lines(), PREVIEW_LINE_COUNT))
    except TableError:
        return []
    return [(number, line[:_PREVIEW_LINE_LENGTH]) for number, line in enumerate(lines, 1)]


def _read_data(data: bytes, name: str, options: ReadOptions) -> Table:
    if not data or data.isspace():
        raise NoTableError("The file is empty. Choose one with a table of numbers in it.")
    if file_format := detect_binary_format(data, name):
        return file_format.read(data, name, options)
    text, encoding = _decode_data(data, options)
    del data  # A transcoded file is not held twice.
    if file_format := detect_text_format(text.data, name):
        table = file_format.read(text.data, name, options)
    else:
        table = read_sections(text, name, options)
    return replace(table, options=replace(table.options, encoding=encoding))


def _decode_data(data: bytes, options: ReadOptions) -> tuple[DecodedText, str]:
    encoding = options.encoding or detect_encoding(data)
    try:
        return decode_text(data, encoding), encoding
    except UnicodeError:
        raise ReadOptionError.from_value("encoding", encoding, "the encoding of the file") from None


def _load_bytes(source: Path | bytes, limit: int | None = None) -> bytes:
    """Return the content of `source`, or its first `limit` bytes."""
    if isinstance(source, bytes):
        check_bytes(len(source))
        return source[:limit]
    try:
        size = source.stat().st_size
        check_bytes(size)
        with source.open("rb") as file:
            data = file.read(limit or size or MAX_BYTES + 1)  # A pipe has no size.
    except OSError as error:
        raise UnreadableFileError(f"The file cannot be opened: {error.strerror}.") from error
    check_bytes(len(data))
    return data
