"""Point clouds and meshes give back the points that were written, or a typed error."""

import io
import struct
import tempfile
from pathlib import Path

import laspy
import numpy as np
import pye57
import pytest
from laspy.vlrs.known import GeoKeyDirectoryVlr, GeoKeyEntryStruct, WktCoordinateSystemVlr
from pypcd4 import Encoding, PointCloud
from scipy.spatial.transform import Rotation

from orthofit.core.sample import select_sample
from orthofit.data.options import ReadOptionError, ReadOptions
from orthofit.data.readers.dispatch import read_file
from orthofit.data.readers.errors import DamagedFileError
from orthofit.errors import LimitError, TableError

POINTS = np.random.default_rng(0).integers(1, 4000, (60, 3)) / 8
MAP_POINTS = POINTS + np.array([430_000.001, 5_400_000.002, 200])
CLASSES = np.arange(60) % 3 * 2 + 2
ROTATION = Rotation.from_rotvec([0.3, -0.5, 1.1])
SHIFT = np.array([10.0, -20.0, 3.0])


def get_points(table):
    return table.select(table.get_default_columns()).points


def get_values(table, name):
    return table.get_column(name).values.tolist()


def format_rows(rows, prefix=""):
    return "".join(prefix + " ".join(map(repr, row)) + "\n" for row in np.asarray(rows).tolist())


def write_las(is_compressed=False, point_format=7, records=(), points=MAP_POINTS, withheld=0):
    header = laspy.LasHeader(point_format=point_format)
    header.offsets, header.scales = points[0].round(), [1e-3 if points[0, 0] > 400 else 1e-7] * 3
    header.vlrs.extend(records)
    cloud = laspy.LasData(header)
    cloud.x, cloud.y, cloud.z = points.T
    cloud.classification, cloud.intensity = CLASSES, np.arange(60) * 1000
    cloud.withheld = np.arange(60) < withheld
    cloud.red = np.full(60, 65535)
    file = io.BytesIO()
    cloud.write(file, do_compress=is_compressed)
    return file.getvalue()


def create_geo_keys(values):
    record = GeoKeyDirectoryVlr()
    record.geo_keys = [GeoKeyEntryStruct(key, 0, 1, value) for key, value in values.items()]
    record.geo_keys_header.number_of_keys = len(values)
    return record


def write_pcd(encoding):
    colours = np.full(60, 0x102030, np.uint32)
    cloud = PointCloud.from_points(
        [*POINTS.T, colours, CLASSES], ("x", "y", "z", "rgb", "label"), ["f4"] * 3 + ["u4"] * 2
    )
    file = io.BytesIO()
    cloud.save(file, Encoding(encoding))
    return file.getvalue()


def write_e57():
    columns = dict(zip(("cartesianX", "cartesianY", "cartesianZ"), POINTS.T, strict=True))
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "a.e57")
        with pye57.E57(str(path), "w") as file:
            file.write_scan_raw(columns | {"intensity": np.arange(60.0)})
            file.write_scan_raw(
                columns | {"cartesianInvalidState": 2 * (np.arange(60) < 10)},
                rotation=ROTATION.as_quat(scalar_first=True),
                translation=SHIFT,
            )
        return path.read_bytes()


def write_ptx():
    transform = np.eye(4)
    transform[:3, :3], transform[3, :3] = ROTATION.as_matrix().T, SHIFT
    header = "31\n2\n" + format_rows([SHIFT, *transform[:3, :3]]) + format_rows(transform)
    returns = format_rows(np.column_stack([POINTS, np.tile([0.25, 1, 2, 3], (60, 1))]))
    return (header + "0 0 0 0.5\n" + returns + "0.000 -0.000 0.000 0.5 0 0 0\n").encode()


def write_ply(encoding, type_name="double", has_faces_first=False):
    vertices = "".join(f"  property {type_name} {axis}\n" for axis in "xyz")
    vertices = f"element vertex 60\n{vertices}\tproperty uchar class\n"
    faces = "element face 2\nproperty list uchar int vertex_indices\n"
    order = ">" if "big" in encoding else "<"
    rows = [(*point, code) for point, code in zip(MAP_POINTS.tolist(), CLASSES, strict=True)]
    bodies = [
        b"".join(struct.pack(f"{order}dddB", *row) for row in rows),
        struct.pack(f"{order}B3iB4i", 3, 0, 1, 2, 4, 0, 1, 2, 0),
    ]
    if encoding == "ascii":
        bodies = [format_rows(rows).encode(), b"3 0 1 2\n4 0 1 2 0\n"]
    step = -1 if has_faces_first else 1
    elements = "".join([vertices, faces][::step])
    header = f"ply\nformat {encoding} 1.0\ncomment element vertex 9\n{elements}end_header\n"
    return header.encode() + b"".join(bodies[::step])


def write_stl(is_text):
    triangles = np.vstack([POINTS, POINTS[1:31]]).reshape(-1, 3, 3)
    if is_text:
        facets = "".join(
            f"facet normal 0 0 1\nouter loop\n{format_rows(corners, 'vertex ')}endloop\nendfacet\n"
            for corners in triangles
        )
        return f"solid part\n{facets}endsolid part\n".encode()
    records = (struct.pack("<12fH", 0, 0, 1, *corners.ravel(), 0) for corners in triangles)
    return b"solid part".ljust(80) + struct.pack("<I", len(triangles)) + b"".join(records)


def write_obj():
    faces = "vt 0 0\nvt 1 1\nusemtl a\nf 1/1 2/2 3/1\nusemtl b\nf 1/2 2/1 5/1\n"
    first, second = format_rows(POINTS[:30], "v "), format_rows(POINTS[30:], "v\t")
    return f"# a mesh\nmtllib a.mtl\n{first}{faces}o second\n{second}".encode()


WRITERS = {
    "a.las": (write_las, MAP_POINTS),
    "b.las": (lambda: write_las(point_format=3), MAP_POINTS),
    "a.laz": (lambda: write_las(is_compressed=True), MAP_POINTS),
    "b.laz": (lambda: write_las(is_compressed=True, point_format=2), MAP_POINTS),
    "a.pcd": (lambda: write_pcd("ascii"), POINTS),
    "b.pcd": (lambda: write_pcd("binary"), POINTS),
    "c.pcd": (lambda: write_pcd("binary_compressed"), POINTS),
    "a.e57": (write_e57, np.vstack([POINTS, ROTATION.apply(POINTS[10:]) + SHIFT])),
    "a.ptx": (write_ptx, ROTATION.apply(POINTS) + SHIFT),
    "a.ply": (lambda: write_ply("ascii", "float"), MAP_POINTS),
    "b.ply": (lambda: write_ply("ascii", "float", True).replace(b"\n", b"\r\n"), MAP_POINTS),
    "c.ply": (lambda: write_ply("binary_little_endian"), MAP_POINTS),
    "d.ply": (lambda: write_ply("binary_big_endian", "float64", True), MAP_POINTS),
    "a.obj": (write_obj, POINTS),
    "a.off": (lambda: f"OFF\n# c\n60 1 0\n{format_rows(POINTS)}3 0 1 2\n".encode(), POINTS),
    "a.stl": (lambda: write_stl(is_text=True), POINTS),
    "b.stl": (lambda: write_stl(is_text=False), POINTS),
}


@pytest.mark.parametrize("name", WRITERS)
def test_format_gives_the_written_points(name):
    write, expected = WRITERS[name]
    # Only binary STL has no signature.
    table = read_file(write(), name if name == "b.stl" else "scan.txt")
    np.testing.assert_allclose(get_points(table), expected, rtol=0, atol=1e-8)


@pytest.mark.parametrize("name", sorted(WRITERS.keys() - {"a.obj"}))  # OBJ declares no count
@pytest.mark.parametrize("fraction", [0.03, 0.5, 0.8])
def test_truncated_file_is_refused(name, fraction):
    data = WRITERS[name][0]()
    with pytest.raises(DamagedFileError):
        read_file(data[: int(fraction * len(data))], name)


@pytest.mark.parametrize("name", WRITERS)
def test_damaged_bytes_give_a_table_or_a_typed_error(name, capfd):
    generator, original = np.random.default_rng(1), WRITERS[name][0]()
    for _ in range(20):
        data = np.frombuffer(original, np.uint8).copy()
        data[generator.integers(8, min(len(data), 700), 3)] = generator.integers(0, 256, 3)
        try:
            assert read_file(data.tobytes(), name).row_count > 0
        except TableError as error:
            assert "\n" not in str(error)
    assert not capfd.readouterr().err


@pytest.mark.parametrize("name", ["a.laz", "c.pcd", "a.ply", "c.ply"])
def test_only_chosen_classes_are_kept(name):
    write, expected = WRITERS[name]
    table = read_file(write(), name, ReadOptions(classes="2,6"))
    np.testing.assert_allclose(get_points(table), expected[CLASSES != 4], rtol=0, atol=1e-8)
    assert np.diff(table.line_numbers)[:2].tolist() == [2, 1]
    assert table.options.classes == "2,6" and len(table.notes) == 1


@pytest.mark.parametrize("name", ["a.las", "a.obj"])
def test_absent_class_is_refused(name):
    with pytest.raises(ReadOptionError) as caught:
        read_file(WRITERS[name][0](), name, ReadOptions(classes="9"))
    assert caught.value.parameter == "classes"


def test_attributes_are_kept():
    las = read_file(write_las(withheld=2), "a.las")
    assert get_values(las, "classification") == CLASSES[2:].tolist()
    assert get_values(las, "intensity")[0] == 2000 and las.line_numbers[0] == 3
    assert not len(las.get_column("red").unusable)
    for table, colour in ((write_pcd("ascii"), [16, 32, 48]), (write_ptx(), [1, 2, 3])):
        table = read_file(table, "a")
        assert [get_values(table, name)[0] for name in ("red", "green", "blue")] == colour
    e57 = read_file(write_e57(), "a.e57")
    assert get_values(e57, "scan") == [1] * 60 + [2] * 50
    assert get_values(e57, "intensity")[:60] == list(range(60))


COMPOUND_WKT = (
    'COMPD_CS["a",PROJCS["b",GEOGCS["c",UNIT["degree",0.01745329]],'
    'UNIT["US survey foot",0.3048006096012192]],VERT_CS["d",UNIT["metre",1]]]'
)


@pytest.mark.parametrize(
    ("record", "units"),
    [
        (create_geo_keys({1024: 1, 3076: 9002, 4099: 9001}), ["ft", "ft", "m"]),
        (WktCoordinateSystemVlr(COMPOUND_WKT), ["ftUS", "ftUS", "m"]),
    ],
)
def test_las_units_come_from_its_reference_system(record, units):
    table = read_file(write_las(records=[record]), "a.las")
    assert [table.schema[name].unit for name in "xyz"] == units


def test_geographic_las_becomes_metres_and_geocentric_has_no_compass():
    degrees = POINTS / [1e5, 1e5, 100] + [8, 47, 0]
    table = read_file(write_las(records=[create_geo_keys({1024: 2})], points=degrees), "a.las")
    extent = np.ptp(select_sample(table, "xyz").points[:, 1])
    assert extent == pytest.approx(np.ptp(degrees[:, 1]) * 111_170, rel=1e-3)
    table = read_file(write_las(records=[create_geo_keys({1024: 3})]), "a.las")
    assert table.get_default_columns() == ["x", "y", "z"]
    assert select_sample(table, "xyz").frame is None


def test_old_text_pcd_keeps_every_digit():
    header = "VERSION .5\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nWIDTH 60\nPOINTS 60\nDATA ascii\n"
    data = (header + format_rows(MAP_POINTS).replace("\n", " \n")).encode()
    np.testing.assert_array_equal(get_points(read_file(data, "a.pcd")), MAP_POINTS)


def test_declared_count_is_checked_before_the_points_are_read():
    las = bytearray(write_las(is_compressed=True))
    struct.pack_into("<Q", las, 247, 12_000_001)
    pcd = write_pcd("binary_compressed").replace(b" 60\n", b" 12000001\n")
    ply = write_ply("binary_little_endian").replace(b"vertex 60", b"vertex 12000001")
    for data in (bytes(las), pcd, ply, write_ptx().replace(b"31\n2\n", b"12000001\n1\n")):
        with pytest.raises(LimitError) as caught:
            read_file(data, "a")
        assert (caught.value.size, caught.value.limit) == (12_000_001, 12_000_000)
