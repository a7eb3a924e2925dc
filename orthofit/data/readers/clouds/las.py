"""LAS and LAZ, through laspy and lazrs."""

import io
import math
import re
import struct
from typing import Any

import laspy
import lazrs
import numpy as np

from orthofit.data.column import Floats
from orthofit.data.limits import check_point_count
from orthofit.data.metadata import ColumnMetadata
from orthofit.data.options import ReadOptions
from orthofit.data.schema.units import DEGREES, METRES_PER_UNIT
from orthofit.data.table import Table

from .assembly import (
    COLOURS,
    COORDINATES,
    build_cloud_table,
    check_complete,
    convert_library_errors,
    create_damage_error,
    describe_axes,
)

CHUNK_BYTES = 32_000_000
VLR_HEADER_BYTES = 54
EVLR_HEADER_BYTES = 60
MAX_CHUNK_BYTES = 1_000_000_000  # of a compressed chunk's points, which lazrs allocates at once
# GeoTIFF keys, and EPSG's codes for their values.
MODEL_TYPE_KEY, LINEAR_UNIT_KEY, VERTICAL_UNIT_KEY = 1024, 3076, 4099
GEOGRAPHIC_MODEL, GEOCENTRIC_MODEL = 2, 3
UNIT_BY_CODE = {9001: "m", 9002: "ft", 9003: "ftUS"}


def read_las(data: bytes, name: str, options: ReadOptions) -> Table:
    """Return the scaled coordinates, intensity, class and colour of the points."""
    with convert_library_errors("LAS"):
        _check_record_counts(data)
        header = laspy.LasHeader.read_from(io.BytesIO(data))
        format_name = "LAZ" if header.are_points_compressed else "LAS"
    check_point_count(header.point_count)
    with convert_library_errors(format_name):
        if not header.are_points_compressed:
            record_count = (len(data) - header.offset_to_point_data) // header.point_format.size
            check_complete("LAS", record_count, header.point_count)
        backend = _choose_backend(data, header) if header.are_points_compressed else None
        with laspy.open(io.BytesIO(data), laz_backend=backend) as reader:
            metadata, notes = _describe_reference_system(reader.header)
            titles = [*COORDINATES, "intensity", "classification"]
            titles += COLOURS if "red" in header.point_format.dimension_names else ()
            buffer, is_withheld = _read_points(reader, titles, format_name)
        if header.are_points_compressed and header.point_count:
            _check_bounds(buffer[:3], header)
    record_numbers = None
    if withheld_count := np.count_nonzero(is_withheld):
        buffer = buffer.compress(~is_withheld, axis=1)
        record_numbers = np.flatnonzero(~is_withheld) + 1
        notes.append(f"Left out the points that the file marks as withheld: {withheld_count:,}.")
    columns = dict(zip(titles, buffer, strict=True))
    description = f"{format_name} {header.version}"
    return build_cloud_table(name, columns, description, options, metadata, notes, record_numbers)


def _check_record_counts(data: bytes) -> None:
    """Check the counts and lengths of metadata records, by which laspy loops and allocates."""
    point_offset, vlr_count = struct.unpack_from("<II", data, 96)
    is_valid = vlr_count * VLR_HEADER_BYTES <= point_offset <= len(data)
    position, evlr_count = struct.unpack_from("<QI", data, 235) if data[25] >= 4 else (0, 0)
    for _ in range(evlr_count):
        position += EVLR_HEADER_BYTES + struct.unpack_from("<Q", data, position + 20)[0]
        is_valid &= position <= len(data)
    if not is_valid:
        raise create_damage_error("LAS", "its header describes more records than it holds")


def _choose_backend(data: bytes, header: Any) -> Any:
    """Check the table of chunks, by which lazrs allocates: a wrong size would abort the process."""
    error = create_damage_error("LAZ", "its table of chunks does not match its points")
    vlr = lazrs.LazVlr(header.vlrs.get("LasZipVlr")[0].record_data)
    if vlr.item_size() != header.point_format.size or not vlr.chunk_size():
        raise error
    if vlr.record_data()[0] == 1:  # The earliest compressor has no chunks.
        return laspy.LazBackend.Lazrs
    (offset,) = struct.unpack_from("<q", data, header.offset_to_point_data)
    if offset == -1:  # A writer that cannot seek puts it last.
        (offset,) = struct.unpack_from("<q", data, len(data) - 8)
    if not header.offset_to_point_data < offset <= len(data) - 8:
        check_complete("LAZ", 0, header.point_count)
    if struct.unpack_from("<I", data, offset + 4)[0] > header.point_count + 1:
        raise error
    file = io.BytesIO(data)
    file.seek(header.offset_to_point_data)
    chunks = lazrs.read_chunk_table(file, vlr)
    point_counts, byte_counts = zip(*chunks, strict=True) if chunks else ((0,), (0,))
    if sum(byte_counts) > offset or sum(point_counts) < header.point_count:
        raise error
    is_parallel = len(chunks) > 1 and max(point_counts) * vlr.item_size() < MAX_CHUNK_BYTES
    return laspy.LazBackend.LazrsParallel if is_parallel else laspy.LazBackend.Lazrs


def _read_points(reader: Any, titles: list[str], format_name: str) -> tuple[Floats, np.ndarray]:
    """Return the (k, n) values of the dimensions `titles`, and which points are withheld."""
    header, end = reader.header, 0
    buffer = np.empty((len(titles), header.point_count))
    is_withheld = np.empty(header.point_count, bool)
    for chunk in reader.chunk_iterator(CHUNK_BYTES // header.point_format.size):
        start, end = end, end + len(chunk)
        for title, output in zip(titles, buffer, strict=True):
            output[start:end] = chunk[title]
        is_withheld[start:end] = chunk["withheld"]
    check_complete(format_name, end, header.point_count)
    return buffer, is_withheld


def _check_bounds(coordinates: Floats, header: Any) -> None:
    """LAZ has no checksum, but the points after a damaged byte leave the header's bounds.

    Bounds that do not hold the first point, which is stored uncompressed, are merely stale.
    """
    margin = float(np.max(header.maxs - header.mins))
    low, high = header.mins - header.scales, header.maxs + header.scales
    if not (margin > 0 and np.all((low <= coordinates[:, 0]) & (coordinates[:, 0] <= high))):
        return
    if np.any((coordinates.min(axis=1) < low - margin) | (coordinates.max(axis=1) > high + margin)):
        raise create_damage_error("LAZ", "some points are far outside the bounds in its header")


def _describe_reference_system(header: Any) -> tuple[dict[str, ColumnMetadata], list[str]]:
    """Return the axes and units from the WKT record or the GeoTIFF keys, and any notes."""
    records = [*header.vlrs, *(header.evlrs or ())]
    keys = {
        key.id: key.value_offset for record in records for key in getattr(record, "geo_keys", ())
    }
    model = keys.get(MODEL_TYPE_KEY)
    units = [UNIT_BY_CODE.get(keys.get(key, 0), "") for key in (LINEAR_UNIT_KEY, VERTICAL_UNIT_KEY)]
    if text := next(filter(None, (getattr(record, "string", "") for record in records)), ""):
        horizontal, *vertical = re.split(r"\bVERT_?CR?S\[", text, maxsplit=1)
        if re.search(r"\bPROJCR?S\[", horizontal):
            model = None
        elif re.search(r"\bGEOCCS\[|\bCS\[Cartesian, ?3\]", horizontal):
            model = GEOCENTRIC_MODEL
        elif re.search(r"\bGEO[GD]CR?S\[", horizontal):
            model = GEOGRAPHIC_MODEL
        stated = (_parse_wkt_unit(horizontal), _parse_wkt_unit("".join(vertical)))
        units = [first or second for first, second in zip(stated, units, strict=True)]
    if model == GEOGRAPHIC_MODEL:
        return describe_axes(DEGREES, units[1], ("longitude", "latitude", "up")), []
    if model == GEOCENTRIC_MODEL:
        metadata = dict.fromkeys(COORDINATES, ColumnMetadata(unit="m", role="measurement"))
        return metadata, ["The coordinates are geocentric, so z is not up and there are no dips."]
    return describe_axes(*units), []


def _parse_wkt_unit(text: str) -> str:
    """Return the symbol of the last unit in `text`, which is that of its axes, or ""."""
    factors = re.findall(r'UNIT\["[^"]*",\s*(\d+\.?\d*(?:[eE][-+]?\d+)?)', text)
    for symbol, metres in METRES_PER_UNIT.items():
        if factors and math.isclose(float(factors[-1]), metres, rel_tol=2e-7):
            return symbol
    return ""
