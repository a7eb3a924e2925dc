"""The table of a point cloud, and the errors that all its formats share."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np

from orthofit.data.column import Column, Floats, Indices
from orthofit.data.metadata import ColumnMetadata
from orthofit.data.options import ReadOptionError, ReadOptions
from orthofit.data.readers.errors import DamagedFileError, NoTableError
from orthofit.data.table import Table
from orthofit.errors import OrthofitError

COORDINATES = ("x", "y", "z")
COLOURS = ("red", "green", "blue")
CLASS_PATTERN = re.compile(r"(scalar_)?(classification|class|label)", re.IGNORECASE)


def describe_axes(
    unit: str = "", vertical_unit: str = "", axes: Sequence[str] = ("east", "north", "up")
) -> dict[str, ColumnMetadata]:
    """Return the metadata of x, y and z, for a format that defines their axes."""
    units = (unit, unit, vertical_unit)
    return {
        name: ColumnMetadata(unit=each_unit, role="coordinate", axis=axis)
        for name, each_unit, axis in zip(COORDINATES, units, axes, strict=True)
    }


def create_damage_error(format_name: str, cause: str) -> DamagedFileError:
    """Return the error for a file of `format_name` that is truncated or damaged by `cause`."""
    return DamagedFileError(
        f"The {format_name} file is truncated or damaged: {cause}. Copy or export it again.",
        format_name=format_name,
    )


def check_complete(format_name: str, actual_count: int, declared_count: int) -> None:
    """Raise DamagedFileError if a file holds fewer points than its header declares."""
    if actual_count < declared_count:
        cause = f"it ends before its {declared_count:,} points do"
        raise create_damage_error(format_name, cause)


@contextmanager
def convert_library_errors(format_name: str) -> Iterator[None]:
    """Raise DamagedFileError for whatever a format's library raises on its input."""
    try:
        with np.errstate(all="ignore"):
            yield
    except (OrthofitError, ImportError, MemoryError):
        raise
    except BaseException as error:
        # A panic in a Rust extension is not an Exception.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        raise create_damage_error(format_name, "its contents cannot be decoded") from error


def build_cloud_table(
    name: str,
    columns: Mapping[str, np.ndarray],
    format_name: str,
    options: ReadOptions,
    metadata: Mapping[str, ColumnMetadata] = {},
    notes: Sequence[str] = (),
    line_numbers: Indices | None = None,
) -> Table:
    """Return the table of the points in the classes that `options` keep.

    Parameters
    ----------
    name : str
    columns : mapping of str to ndarray of shape (n,)
        Arrays of float64 are not copied.
    format_name : str
    options : ReadOptions
    metadata : mapping of str to ColumnMetadata
        What the format states, by column.
    notes : sequence of str
    line_numbers : ndarray of shape (n,), optional
        The points' lines or record numbers. The default counts from 1.

    Raises
    ------
    NoTableError, ReadOptionError
    """
    point_count = len(next(iter(columns.values())))
    if not point_count:
        raise NoTableError(f"The {format_name} file has no points. Export them again.")
    if line_numbers is None:
        line_numbers = np.arange(1, point_count + 1, dtype=np.int32)
    if options.class_codes:
        indices, note = _select_classes(columns, options)
        columns = {title: values[indices] for title, values in columns.items()}
        line_numbers, notes = line_numbers[indices], (*notes, note)
    return Table(
        name,
        tuple(
            Column(
                title,
                True,
                _to_floats(values),
                metadata=metadata.get(title) or _infer_metadata(title),
            )
            for title, values in columns.items()
        ),
        line_numbers,
        f"{len(line_numbers):,} rows, {format_name}",
        tuple(notes),
        ReadOptions(classes=options.classes),
    )


def concatenate_scans(scans: Sequence[Mapping[str, np.ndarray]]) -> dict[str, np.ndarray]:
    """Join the columns of several scans, and number them. What a scan lacks is NaN."""
    counts = [len(scan["x"]) for scan in scans]
    titles = dict.fromkeys(title for scan in scans for title in scan)
    buffer = np.empty((len(titles), sum(counts)))
    for title, output in zip(titles, buffer, strict=True):
        parts = [scan.get(title, np.broadcast_to(np.nan, len(scan["x"]))) for scan in scans]
        np.concatenate(parts, out=output)
    columns = dict(zip(titles, buffer, strict=True))
    if len(scans) > 1:
        columns["scan"] = np.repeat(np.arange(1, len(scans) + 1), counts)
    return columns


def describe_empty_returns(count: int) -> list[str]:
    """Return the note on the beams that hit nothing, if there were any."""
    return [f"Left out the empty returns: {count:,}."] if count else []


def _to_floats(values: np.ndarray) -> Floats:
    with np.errstate(invalid="ignore"):  # A signalling NaN warns as it is cast.
        return np.ascontiguousarray(values, dtype=np.float64)


def _infer_metadata(title: str) -> ColumnMetadata:
    if title in COORDINATES:
        return ColumnMetadata(role="coordinate")
    if title == "scan" or CLASS_PATTERN.fullmatch(title):
        return ColumnMetadata(role="group")
    return ColumnMetadata(role="measurement" if title in ("intensity", "alpha", *COLOURS) else "")


def _select_classes(columns: Mapping[str, np.ndarray], options: ReadOptions) -> tuple[Indices, str]:
    title = next(filter(CLASS_PATTERN.fullmatch, columns), None)
    if title is None:
        requirement = "empty, since the points are not classified"
        raise ReadOptionError.from_value("classes", options.classes, requirement)
    codes = columns[title]
    indices = np.flatnonzero(np.isin(codes, options.class_codes))
    if not len(indices):
        requirement = f"among {_format_codes(codes)}"
        raise ReadOptionError.from_value("classes", options.classes, requirement)
    kept = _format_codes(codes[indices])
    return indices, f"Kept {len(indices):,} of {len(codes):,} points: those of class {kept}."


def _format_codes(codes: np.ndarray) -> str:
    distinct = np.unique(codes)
    return ", ".join(f"{code:g}" for code in distinct[:20]) + (", …" if len(distinct) > 20 else "")
