"""Leica's PTX: gridded scans as text, each with its transform."""

import io
import re
from itertools import islice

import numpy as np

from orthofit.data.limits import check_point_count
from orthofit.data.options import ReadOptions
from orthofit.data.table import Table

from .assembly import (
    COLOURS,
    COORDINATES,
    build_cloud_table,
    check_complete,
    concatenate_scans,
    convert_library_errors,
    create_damage_error,
    describe_axes,
    describe_empty_returns,
)

HEADER_LINE_COUNT = 10
LINES_PER_BLOCK = 200_000
TITLES_BY_WIDTH = {3: (), 4: ("intensity",), 6: COLOURS, 7: ("intensity", *COLOURS)}
# An empty return may lack the colour that the other lines have, so it is dropped before parsing.
_EMPTY_RETURN = re.compile(rb"\s*(?:[-+]?0(?:\.0*)?(?:[eE][-+]?\d+)?(?:\s+|$)){3}")


def read_ptx(data: bytes, name: str, options: ReadOptions) -> Table:
    """Return the returns of every scan in the registered coordinate system."""
    file, end = io.BytesIO(data), len(data.rstrip())
    scans, line_numbers, line_count, record_count = [], [], 0, 0
    with convert_library_errors("PTX"):
        while file.tell() < end:
            if not (first_line := file.readline()).strip():
                line_count += 1
                continue
            header = [first_line, *islice(file, HEADER_LINE_COUNT - 1)]
            count, transform = _parse_header(header)
            record_count += count
            check_point_count(record_count)
            values, indices = _read_returns(file, count)
            line_numbers.append(indices + (line_count + HEADER_LINE_COUNT + 1))
            line_count += HEADER_LINE_COUNT + count
            # The transform acts on row vectors, so its last row is the translation.
            points = values[:, :3] @ transform[:3, :3] + transform[3, :3]
            titles = (*COORDINATES, *TITLES_BY_WIDTH[values.shape[1]])
            scans.append(dict(zip(titles, [*points.T, *values.T[3:]], strict=True)))
        columns, lines = concatenate_scans(scans), np.concatenate(line_numbers)
    notes = describe_empty_returns(record_count - len(lines))
    return build_cloud_table(name, columns, "PTX", options, describe_axes(), notes, lines)


def _parse_header(lines: list[bytes]) -> tuple[int, np.ndarray]:
    """Return the number of grid cells, and the (4, 4) transform."""
    column_count, row_count = int(lines[0]), int(lines[1])
    transform = np.array([line.split() for line in lines[6:]], float).reshape(4, 4)
    if min(column_count, row_count) < 0 or transform[:3, 3].any():
        raise create_damage_error("PTX", "a scan's header is not a grid and a rigid transform")
    return column_count * row_count, transform


def _read_returns(file: io.BytesIO, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the non-empty returns among the next `count` lines, and their indices."""
    blocks, indices = [], [np.zeros(0, np.int32)]
    for start in range(0, count, LINES_PER_BLOCK):
        expected_count = min(LINES_PER_BLOCK, count - start)
        lines = list(islice(file, expected_count))
        kept = [index for index, line in enumerate(lines) if not _EMPTY_RETURN.match(line)]
        missing_count = expected_count - len(lines)
        if kept:
            blocks.append(np.loadtxt([lines[index] for index in kept], ndmin=2))
            indices.append(np.array(kept, np.int32) + start)
            missing_count += len(kept) - len(blocks[-1])
        check_complete("PTX", count - missing_count, count)
    return np.vstack(blocks or [np.zeros((0, 3))]), np.concatenate(indices)
