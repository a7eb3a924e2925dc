"""The formats that are read, and those that are refused by name."""

from pathlib import PurePath

from .cloud_formats import CLOUD_FORMATS
from .file_format import FileFormat

HEAD_BYTES = 16_384  # that signatures are matched against

_AS_CSV = "Export the table as CSV and open that."
_AS_CLOUD = "Export the points as CSV, LAS or PLY, for example from CloudCompare."
_AS_POINT_LIST = (
    "Export the points' coordinates as CSV, from the instrument or its office software."
)
_UNPACK = "Unpack it and open the file inside."
_COPY = "Copy the table into a spreadsheet and save it as CSV or xlsx."

WORKBOOK = FileFormat("a workbook", rb"PK\x03\x04|\xd0\xcf\x11\xe0", "", "workbook:read_workbook")
ZIP_ARCHIVE = FileFormat("a zip archive", b"", remedy=_UNPACK)
# Their containers are those of workbooks, so the extension decides.
_CONTAINER_FORMATS = (
    FileFormat("a Word document", b"", "doc docx odt", remedy=_COPY),
    FileFormat("a presentation", b"", "ppt pptx odp", remedy=_COPY),
    FileFormat("an Apple Numbers file", b"", "numbers", remedy=_AS_CSV),
    FileFormat("a NumPy file", b"", "npz", remedy="Export it with numpy.savetxt and open that."),
)
# The name, the signature, the extensions and the remedy.
_REFUSED = (
    ("a PDF document", rb"%PDF-", "pdf", _COPY),
    ("an RTF document", rb"\{\\rtf", "rtf", _COPY),
    (
        "an image",
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP",
        "heic bmp",
        _AS_CSV,
    ),
    ("a VTK file", rb"# vtk DataFile", "vtk vtp vtu", _AS_CLOUD),
    ("a glTF model", rb"glTF", "glb gltf", _AS_CLOUD),
    ("a CAD drawing", rb"AC10\d\d\0|\s*0\s+SECTION\s", "dxf dwg", _AS_CLOUD),
    ("an Esri ASCII raster", rb"(?i:ncols\s+\d+\s+nrows)", "", "Export it as XYZ and open that."),
    ("a shapefile", rb"\0\0\x27\x0a", "shp shx dbf", _AS_CSV),
    ("a PDB structure", rb"", "pdb", _AS_CSV),
    ("an Arrow or Feather file", rb"ARROW1\0|FEA1\0", "feather arrow", _AS_CSV),
    ("a MATLAB file", rb"MATLAB \d\.\d MAT", "mat", "Export it with writematrix and open that."),
    ("an HDF5 or NetCDF file", rb"\x89HDF|CDF[\x01\x02\x05]", "h5 hdf5 nc", _AS_CSV),
    ("a NumPy file", rb"\x93NUMPY", "npy", "Export it with numpy.savetxt and open that."),
    ("a Python pickle", rb"\x80[\x02-\x05]", "pkl pickle", _AS_CSV),
    ("an R data file", rb"RD[AXB]\d\n", "rds rdata rda", "Export it with write.csv and open that."),
    ("a SAS file", rb"HEADER RECORD\*", "sas7bdat xpt", _AS_CSV),
    ("an SQLite database", rb"SQLite format 3", "sqlite gpkg", _AS_CSV),
    ("a Jupyter notebook", rb"", "ipynb", _AS_CSV),
    ("a gzip archive", rb"\x1f\x8b", "", _UNPACK),
    (
        "a compressed archive",
        rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd",
        "tar",
        _UNPACK,
    ),
    ("a Sokkia SDR survey file", rb"[\x02\s]*00[A-Z]{2}SDR\d", "sdr", _AS_POINT_LIST),
)
_BINARY_FORMATS = (
    *CLOUD_FORMATS,
    WORKBOOK,
    FileFormat("a Parquet file", rb"PAR1[\x00-\x1f]", "", "typed_tables:read_parquet"),
    FileFormat("an SPSS file", rb"\$FL[23]", "", "typed_tables:read_spss"),
    FileFormat(
        "a Stata file", rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01", "", "typed_tables:read_stata"
    ),
    *(FileFormat(*entry[:3], remedy=entry[3]) for entry in _REFUSED),
)
# These are matched against, and read from, the text after it has been decoded to UTF-8.
_TEXT_FORMATS = (
    FileFormat(
        "JSON",
        rb'\s*(\{\s*["}]|\[\s*[\[{\]]|\[[-\d.,eE+ ]+\]\s*(\[|$))',
        "json jsonl ndjson geojson",
        "json_records:read_json",
    ),
    FileFormat("a well log", rb"(?:\s*+#[^\n]*+)*+\s*~[Vv]", "", "well_log:read_well_log"),
    FileFormat("a Leica GSI file", rb"\s*\*?(11|41)[\d.]{4}[+-]\S{8}", "gsi", "gsi:read_gsi"),
    FileFormat(
        "an HTML page", rb"\s*<(?i:!doctype html|html|table|head|body|meta)\b", remedy=_COPY
    ),
    FileFormat("an XML file", rb"\s*<(?:\?xml|kml|gpx|svg)\b", remedy=_AS_CSV),
)


def detect_binary_format(data: bytes, name: str) -> FileFormat | None:
    """Return the format that is known without decoding `data`, or None for any other text."""
    return _match_formats(_CONTAINER_FORMATS, data, name) or _match_formats(
        _BINARY_FORMATS, data, name
    )


def detect_text_format(data: bytes, name: str) -> FileFormat | None:
    """Return the format of the UTF-8 `data`, or None for delimited text."""
    return _match_formats(_TEXT_FORMATS, data, name)


def _match_formats(formats: tuple[FileFormat, ...], data: bytes, name: str) -> FileFormat | None:
    head = data[:HEAD_BYTES].removeprefix(b"\xef\xbb\xbf")
    extension = PurePath(name).suffix.lower().removeprefix(".")
    by_extension = next((each for each in formats if extension in each.extensions.split()), None)
    if by_extension and not by_extension.reader:  # such as .rds, which is a gzip archive
        return by_extension
    return next((each for each in formats if each.match_signature(head)), by_extension)
