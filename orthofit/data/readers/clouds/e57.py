"""E57, with each scan's pose applied, through pye57."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from pye57 import E57, libe57

from orthofit.data.column import Floats
from orthofit.data.limits import check_point_count
from orthofit.data.options import ReadOptions
from orthofit.data.readers.errors import NoTableError
from orthofit.data.table import Table

from .assembly import (
    COORDINATES,
    build_cloud_table,
    check_complete,
    concatenate_scans,
    convert_library_errors,
    describe_axes,
    describe_empty_returns,
)

CARTESIAN = ("cartesianX", "cartesianY", "cartesianZ")
SPHERICAL = ("sphericalRange", "sphericalAzimuth", "sphericalElevation")
ATTRIBUTES = {
    "intensity": "intensity",
    "colorRed": "red",
    "colorGreen": "green",
    "colorBlue": "blue",
}


def read_e57(data: bytes, name: str, options: ReadOptions) -> Table:
    """Return the valid points of every scan in the file's coordinate system, in metres."""
    # libE57 reads only from a path, and pye57 deletes a file that it fails to open.
    with TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        path = Path(directory, "scan.e57")
        path.write_bytes(data)
        with convert_library_errors("E57"), E57(str(path)) as file:
            headers = [file.get_header(index) for index in range(file.scan_count)]
            record_count = sum(header.point_count for header in headers)
            check_point_count(record_count)
            scans = [_read_scan(file, header) for header in headers if header.point_count]
    if not scans:
        raise NoTableError("The E57 file has no points. Export them again.")
    columns = concatenate_scans(scans)
    notes = describe_empty_returns(record_count - len(columns["x"]))
    return build_cloud_table(name, columns, "E57", options, describe_axes("m", "m"), notes)


def _read_scan(file: Any, header: Any) -> dict[str, Floats]:
    is_cartesian = set(CARTESIAN) <= set(header.point_fields)
    state = "cartesianInvalidState" if is_cartesian else "sphericalInvalidState"
    coordinates = CARTESIAN if is_cartesian else SPHERICAL
    fields = [*coordinates, *(f for f in (*ATTRIBUTES, state) if f in header.point_fields)]
    # pye57's own buffers hold 8-bit colours and single-precision intensities only.
    values = {field: np.empty(header.point_count) for field in fields}
    buffers = libe57.VectorSourceDestBuffer()
    for field, array in values.items():
        buffers.append(
            libe57.SourceDestBuffer(file.image_file, field, array, len(array), True, True)
        )
    reader = header.points.reader(buffers)
    try:
        check_complete("E57", reader.read(), header.point_count)
    finally:
        reader.close()
    points = np.array([values.pop(field) for field in coordinates])
    is_valid = values.pop(state) == 0 if state in values else np.ones(header.point_count, bool)
    if not is_cartesian:
        distance, azimuth, elevation = points
        level = distance * np.cos(elevation)
        points = np.array(
            [level * np.cos(azimuth), level * np.sin(azimuth), distance * np.sin(elevation)]
        )
    if header.has_pose():
        # Some writers store an empty return as the scanner's own position, with no flag.
        is_valid &= points.any(axis=0)
    points = _apply_pose(points[:, is_valid], header.node)
    attributes = {ATTRIBUTES[field]: array[is_valid] for field, array in values.items()}
    return dict(zip(COORDINATES, points, strict=True)) | attributes


def _apply_pose(points: Floats, scan: Any) -> Floats:
    """Return the (3, n) points in the file's system. pye57 reads a pose by order, not by name."""
    if scan.isDefined("pose") and scan["pose"].isDefined("rotation"):
        w, *axis = (scan["pose"]["rotation"][key].value() for key in "wxyz")
        cross = np.cross(np.eye(3), axis)
        squared_norm = w * w + np.dot(axis, axis) or 1.0
        points = (np.eye(3) + 2 * (w * cross + cross @ cross) / squared_norm) @ points
    if scan.isDefined("pose") and scan["pose"].isDefined("translation"):
        points += np.array([[scan["pose"]["translation"][key].value()] for key in COORDINATES])
    return points
