"""The Point Cloud Library's PCD, in its three encodings, through pypcd4."""

import io
import re
import struct
from typing import Any

import numpy as np
from pypcd4 import MetaData, PointCloud

from orthofit.data.limits import MAX_EXPANDED_BYTES, MB, check_point_count
from orthofit.data.options import ReadOptions
from orthofit.data.table import Table, format_names
from orthofit.errors import LimitError

from .assembly import (
    COLOURS,
    build_cloud_table,
    check_complete,
    convert_library_errors,
    create_damage_error,
)

MAX_HEADER_BYTES = 1 << 16
MAX_VALUES_PER_POINT = 25_000
PADDING_PREFIX = "#$%&~~"  # pypcd4's name for the field "_"


def read_pcd(data: bytes, name: str, options: ReadOptions) -> Table:
    """Return a column for each field of one value. A packed colour becomes red, green and blue."""
    with convert_library_errors("PCD"):
        end = re.search(rb"^DATA[ \t]+\w+[ \t]*\r?\n", data[:MAX_HEADER_BYTES], re.MULTILINE)
        if end is None:
            raise create_damage_error("PCD", "its header has no DATA line")
        metadata = _parse_header(data[: end.end()].decode(errors="replace"))
        check_point_count(metadata.points)
        records = _read_records(metadata, data[end.end() :])
        check_complete("PCD", len(records), metadata.points)
        columns, skipped = dict[str, np.ndarray](), []
        for field, count in zip(metadata.fields, metadata.count, strict=True):
            if field.startswith(PADDING_PREFIX):
                continue
            if count > 1:
                skipped.append(field)
            elif field in ("rgb", "rgba"):
                packed = records[field].astype(metadata.build_dtype()[field]).view(np.uint32)
                channels = (packed >> shift & 255 for shift in (16, 8, 0))
                columns |= dict(zip(COLOURS, channels, strict=True))
            else:
                columns["classification" if field == "label" else field] = records[field]
    if not columns:
        raise create_damage_error("PCD", "it has no coordinates")
    notes = [f"Fields of several values were not read: {format_names(skipped)}."] if skipped else []
    return build_cloud_table(name, columns, "PCD", options, notes=notes)


def _parse_header(text: str) -> MetaData:
    """Return the header. Before version 0.7, which pypcd4 requires, COUNT was optional."""
    lines = [line.strip() for line in text.splitlines() if not line.startswith("VERSION")]
    fields = next(line for line in lines if line.startswith("FIELDS")).split()[1:]
    metadata = MetaData.parse_header(["COUNT" + " 1" * len(fields), "WIDTH 0", *lines])
    is_consistent = metadata.width * metadata.height in (0, metadata.points)
    if not is_consistent or sum(metadata.count) > MAX_VALUES_PER_POINT:
        raise create_damage_error("PCD", "the sizes in its header contradict each other")
    return metadata


def _read_records(metadata: MetaData, body: bytes) -> np.ndarray:
    dtype = metadata.build_dtype()
    size = metadata.points * dtype.itemsize
    if not metadata.points or not body.strip():
        return np.empty(0, dtype)
    if metadata.data.value == "ascii":
        # pypcd4 would round to the declared float32, which leaves map coordinates half a metre out.
        exact = [(name, np.float64) for name in dtype.names or ()]
        return np.loadtxt(io.BytesIO(body), exact, ndmin=1)
    if metadata.data.value == "binary":
        check_complete("PCD", len(body) // dtype.itemsize, metadata.points)
    else:
        compressed_size, expanded_size = struct.unpack_from("<II", body)
        if compressed_size > len(body) - 8 or expanded_size != size:
            check_complete("PCD", 0, metadata.points)
        if size > MAX_EXPANDED_BYTES:
            message = (
                f"The PCD file expands to more than the limit of {MAX_EXPANDED_BYTES // MB} MB. "
                "Keep only the fields you need, or subsample it."
            )
            raise LimitError(message, size=size, limit=MAX_EXPANDED_BYTES)
    file: Any = io.BytesIO(metadata.compose_header().encode() + body)
    return PointCloud.from_fileobj(file).pc_data
