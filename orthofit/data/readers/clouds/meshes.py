"""The vertices of OBJ, OFF and STL meshes, through trimesh."""

import io
import re

import numpy as np
from trimesh.exchange.obj import load_obj
from trimesh.exchange.off import load_off
from trimesh.exchange.stl import load_stl

from orthofit.data.limits import check_point_count
from orthofit.data.options import ReadOptions
from orthofit.data.readers.errors import NoTableError
from orthofit.data.table import Table

from .assembly import (
    COLOURS,
    COORDINATES,
    build_cloud_table,
    convert_library_errors,
    create_damage_error,
)

_OBJ_VERTEX = re.compile(rb"^(?:\xef\xbb\xbf)?[ \t]*v[ \t]([^#\r\n]*)", re.MULTILINE)
_OFF_HEADER = re.compile(
    rb"^(?:\xef\xbb\xbf)?[ \t]*(?:ST)?C?N?OFF(?:\s|#[^\n]*+)*+(\d+)", re.MULTILINE
)


def read_obj(data: bytes, name: str, options: ReadOptions) -> Table:
    """Return every vertex once, in the file's order, with its colour if it has one."""
    # With faces, trimesh repeats the vertices for each material and drops unused ones.
    lines = _OBJ_VERTEX.findall(data.replace(b"\\\r\n", b" ").replace(b"\\\n", b" "))
    check_point_count(len(lines))
    if not lines:
        raise NoTableError("The OBJ file has no vertices. Export the mesh again.")
    with convert_library_errors("OBJ"):
        mesh = load_obj(io.BytesIO(b"v " + b"\nv ".join(lines)), skip_materials=True)
        columns = dict(zip(COORDINATES, mesh["vertices"].T, strict=True))
        if "vertex_colors" in mesh:
            columns |= dict(zip(COLOURS, mesh["vertex_colors"].T, strict=True))
    return build_cloud_table(name, columns, "OBJ", options)


def read_off(data: bytes, name: str, options: ReadOptions) -> Table:
    """Return every vertex, used by a face or not."""
    header = _OFF_HEADER.search(data[: 1 << 16])
    if header is None:
        raise create_damage_error("OFF", "it does not start with OFF and a count of vertices")
    with convert_library_errors("OFF"):
        check_point_count(int(header[1]))
        # Declaring no faces spares trimesh from parsing them.
        body = data[header.end() :].partition(b"\n")[2]
        vertices = load_off(io.BytesIO(b"OFF\n%b 0 0\n%b" % (header[1], body)))["vertices"]
    return build_cloud_table(name, dict(zip(COORDINATES, vertices.T, strict=True)), "OFF", options)


def read_stl(data: bytes, name: str, options: ReadOptions) -> Table:
    """Return each distinct vertex once, since STL repeats it for every triangle."""
    import pandas as pd

    with convert_library_errors("STL"):
        loaded = load_stl(io.BytesIO(data))
        solids = list(loaded["geometry"].values()) if "geometry" in loaded else [loaded]
        is_text = not any("face_attributes" in solid for solid in solids)
        if not solids or (is_text and b"endsolid" not in data.rstrip()[-300:].lower()):
            raise create_damage_error("STL", "it does not hold its triangles to their end")
        corners = np.vstack([solid["vertices"] for solid in solids])
        vertices = pd.DataFrame(corners).drop_duplicates().to_numpy()
    check_point_count(len(vertices))
    note = f"The {len(corners):,} corners of the triangles are {len(vertices):,} distinct vertices."
    columns = dict(zip(COORDINATES, vertices.T, strict=True))
    return build_cloud_table(name, columns, "STL", options, notes=[note])
