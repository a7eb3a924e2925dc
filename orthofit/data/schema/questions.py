"""Coordinates with two readings that give different angles, and that the file does not settle."""

from collections.abc import Sequence

import numpy as np

from orthofit.data.options import quote_text
from orthofit.errors import ColumnSelectionError

from .coordinate import MAY_BE_GEOGRAPHIC, NOT_GEOGRAPHIC
from .model import FROM_HEADER, ColumnSchema
from .profile import Profile
from .table_schema import Schema
from .units import METRES_PER_UNIT

MAX_GRID_NORTHING = 1e7  # metres


class AmbiguousAxesError(ColumnSelectionError):
    """The axes of `columns` are ambiguous. Each of `choices` is a label and its `roles` entries."""

    choices: tuple[tuple[str, tuple[str, ...]], ...]


def validate_axes(schema: Schema, columns: Sequence[ColumnSchema]) -> None:
    """Check that the inferred east and north among `columns` have only one plausible reading.

    Raises
    ------
    AmbiguousAxesError
        If they may be degrees. Declaring their roles settles it.
    """
    by_axis = {column.axis: column for column in columns}
    if len(columns) < 3 or not {"east", "north"} <= by_axis.keys():
        return
    pair = by_axis["east"], by_axis["north"]
    east, north = (schema.get_profile(column.name) for column in pair)
    evidence = {column.role_evidence for column in pair}
    has_length_unit = any(column.unit in METRES_PER_UNIT for column in pair)
    lengths = {"lengths": ("east", "north")}
    if evidence == {MAY_BE_GEOGRAPHIC}:
        reason = "span so little beside the heights that they may be degrees"
        raise _create_error(east, north, reason, {"degrees": ("longitude", "latitude")} | lengths)
    is_out_of_range = evidence == {NOT_GEOGRAPHIC} and not has_length_unit
    if is_out_of_range and (encoding := _detect_angle_encoding(east, north)):
        reason = f"seem to hold {encoding}. If so, convert them to decimal degrees"
        raise _create_error(east, north, reason, lengths)


def can_be_northing_first(schema: Schema, columns: Sequence[ColumnSchema]) -> bool:
    """Return whether only letters name east and north, and their magnitudes suggest the reverse.

    The header outranks the values, so this calls for a note and not for a question.
    """
    by_axis = {column.axis: column for column in columns if column.role_evidence == FROM_HEADER}
    if not {"east", "north"} <= by_axis.keys():
        return False
    x, y = (schema.get_profile(by_axis[axis].name) for axis in ("east", "north"))
    if x.column.metadata.role == "coordinate":  # Point-cloud formats are right-handed.
        return False
    words = {*x.name.words, *y.name.words}
    if not words <= {"x", "y", "coord", "coordinate", "koord", "koordinate"}:
        return False
    is_metric = {x.name.unit, y.name.unit} <= {"", "m"}
    return is_metric and 1e5 <= y.statistics.median < 1e6 <= x.statistics.median < MAX_GRID_NORTHING


def _detect_angle_encoding(longitude: Profile, latitude: Profile) -> str:
    """Return how a GNSS receiver encodes angles that are out of the range of degrees, or ""."""
    longitudes, latitudes = np.abs(longitude.values), np.abs(latitude.values)
    if longitude.statistics.is_whole and latitude.statistics.is_whole:
        is_scaled = MAX_GRID_NORTHING < abs(latitude.statistics.median) <= 2**30
        return "degrees scaled to integers" if is_scaled else ""
    is_in_range = np.median(longitudes) <= 18_000 and np.median(latitudes) <= 9_000
    has_minutes = all((values % 100 < 60).all() for values in (longitudes, latitudes))
    return "degrees and minutes (ddmm.mmm)" if is_in_range and has_minutes else ""


def _create_error(
    first: Profile, second: Profile, reason: str, readings: dict[str, tuple[str, str]]
) -> AmbiguousAxesError:
    names = first.column.name, second.column.name
    choices = tuple(
        (
            f"Read as {label}",
            (f"{first.position + 1}={axes[0]}", f"{second.position + 1}={axes[1]}"),
        )
        for label, axes in readings.items()
    )
    remedies = ", or ".join(
        f"to {' '.join(entries)} if they are {label}"
        for label, (_, entries) in zip(readings, choices, strict=True)
    )
    return AmbiguousAxesError(
        f"{' and '.join(map(quote_text, names))} {reason}. Set roles {remedies}.",
        parameter="roles",
        columns=names,
        choices=choices,
    )
