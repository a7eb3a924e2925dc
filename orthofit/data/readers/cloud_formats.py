"""The point-cloud and mesh formats that are read."""

from .file_format import FileFormat

_NUMBER = rb"[ \t]*[-+]?[.\d][-+.\deE]*+"
_LINE_END = rb"[ \t]*\r?\n"
_COMMENTS = rb"(?:\s*+#[^\n]*+)*+\s*+"
# The numbers of columns and rows, the scanner's position and axes, and a row of the transform.
_PTX = rb"(?:[ \t]*\d++%b){2}(?:(?:%b){3}%b){4}(?:%b){4}%b" % (
    (_LINE_END, _NUMBER, _LINE_END, _NUMBER, _LINE_END)
)
_OBJ = rb"(?:\s*+(?:#|[og] |mtllib |usemtl )[^\n]*+)*+(?:\s*+v(?:[ \t]%b){3}[^\n]*+){3}" % _NUMBER
_OFF = _COMMENTS + rb"C?N?OFF" + _COMMENTS + rb"\d+ +\d+ +\d+\s"

CLOUD_FORMATS = (
    FileFormat("a PLY point cloud", rb"ply\s+(?:format|comment)\s", "", "ply:read_ply"),
    FileFormat("a LAS point cloud", rb"LASF", "laz", "clouds.las:read_las"),
    FileFormat("an E57 point cloud", rb"ASTM-E57", "e57", "clouds.e57:read_e57"),
    FileFormat(
        "a PCD point cloud",
        rb"# \.PCD|" + _COMMENTS + rb"VERSION [.\d]+\s+FIELDS",
        "pcd",
        "clouds.pcd:read_pcd",
    ),
    FileFormat("a PTX scan", _PTX, "ptx", "clouds.ptx:read_ptx"),
    FileFormat("an OBJ mesh", _OBJ, "obj", "clouds.meshes:read_obj"),
    FileFormat("an OFF mesh", _OFF, "off", "clouds.meshes:read_off"),
    FileFormat("an STL mesh", rb"\s*solid[^\n]*\n\s*facet", "stl", "clouds.meshes:read_stl"),
)
