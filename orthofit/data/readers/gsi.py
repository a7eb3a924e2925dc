"""Read the coordinates in a Leica GSI-8 or GSI-16 file."""

import re

import numpy as np

from orthofit.data import arrow
from orthofit.data.column import Column
from orthofit.data.limits import check_irregular_lines, check_shape
from orthofit.data.metadata import ColumnMetadata
from orthofit.data.options import ReadOptions, quote_text
from orthofit.data.table import DroppedLine, Table

from .decoding import DecodedText
from .errors import UnsupportedFormatError
from .names import format_row_count

# A word has a two-digit index, four characters that end in a unit code, a sign and a value.
_POINT_WORD = re.compile(r"\*?11[\d.]{4}[+-]0*(\S+)")
_COORDINATE_WORD = re.compile(r"(?<!\S)8([123])[\d.]{3}([01678.])([+-](?:\d{8}|\d{16}))(?!\S)")
_UNITS = {"0": "m", ".": "m", "1": "ft", "6": "m", "7": "ft", "8": "m"}
_DIVISORS = {"0": 1e3, ".": 1e3, "1": 1e3, "6": 1e4, "7": 1e4, "8": 1e5}
_AXES = {"Easting": "east", "Northing": "north", "Elevation": "up"}


def read_gsi(data: bytes, name: str, options: ReadOptions) -> Table:
    """Read the point name (word 11) and the target's coordinates (words 81 to 83) of each line.

    Raises
    ------
    UnsupportedFormatError
        If the file has only angles and distances, or mixes metres and feet.
    """
    names, points, lines = [], [], []
    skipped_lines: list[DroppedLine] = []
    units: set[str] = set()
    for line, text in enumerate(DecodedText(data).iter_lines(), 1):
        if words := _COORDINATE_WORD.findall(text):
            point = [np.nan] * 3
            for axis, code, digits in words:
                point[int(axis) - 1] = int(digits) / _DIVISORS[code]
                units.add(_UNITS[code])
            match = _POINT_WORD.match(text.lstrip())
            names.append(match[1] if match else "")
            points.append(point)
            lines.append(line)
        elif text.strip():
            skipped_lines.append(DroppedLine(line, f"no target coordinates: {quote_text(text)}"))
            check_irregular_lines(len(skipped_lines), skipped_lines[0].line)
    if len(units) != 1:
        problem = "mixes metres and feet" if units else "has observations but no coordinates"
        raise UnsupportedFormatError(
            f"This Leica GSI file {problem}. Export the points' coordinates as CSV, from the "
            "instrument or its office software.",
            format_name="a Leica GSI file",
        )
    check_shape(len(points), 4)
    unit = units.pop()
    identifiers = Column(
        "Point",
        False,
        np.broadcast_to(np.nan, len(names)),
        arrow.build_strings(names),
        metadata=ColumnMetadata(role="identifier"),
    )
    coordinates = (
        Column(title, True, values, metadata=ColumnMetadata(unit=unit, axis=axis))
        for (title, axis), values in zip(_AXES.items(), np.array(points).T.copy(), strict=True)
        if np.isfinite(values).any() or axis != "up"
    )
    return Table(
        name,
        (identifiers, *coordinates),
        np.array(lines, dtype=np.int32),
        f"{format_row_count(len(lines))}, Leica GSI",
        skipped_lines=tuple(skipped_lines),
    )
