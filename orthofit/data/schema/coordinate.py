"""A candidate coordinate, and the corrections that its values make to its name."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .axis_names import STRONG_WORD, WORD
from .model import AXES, FROM_HEADER, Evidence
from .profile import Profile
from .units import DEGREES, METRES_PER_UNIT

FORMAT, USER = STRONG_WORD + 1, STRONG_WORD + 2  # ranks above those of names
MIN_RELIEF_PER_DEGREE = 200  # metres; a slope of 0.1°
MAX_SITE_EXTENT, MAX_REGION_EXTENT = 2, 20  # degrees
MIN_SURFACE_POINTS = 10
FILE_ORDER = Evidence("values", "unnamed, so taken in file order")
NORTHING_FIRST = Evidence("values", "unnamed, and only the first is in the millions")
LOOKS_GEOGRAPHIC = Evidence("values", "its range and decimals are those of degrees")
MAY_BE_GEOGRAPHIC = Evidence("values", "its range is that of degrees, but not its decimals")
NOT_GEOGRAPHIC = Evidence("values", "its values are not degrees")
NEGATIVE_DEPTH = Evidence("values", "a negative depth is a height")


class Coordinate(NamedTuple):
    """A column that may be a coordinate. Columns of one point share their `stem`."""

    profile: Profile
    axis: str
    evidence: Evidence
    rank: int = WORD
    stem: str = ""
    letter: str = ""

    @property
    def dimension(self) -> int:
        """EAST, NORTH or UP."""
        return AXES[self.axis].dimension


def check_values(coordinates: list[Coordinate], units: Sequence[str]) -> list[Coordinate]:
    """Return east, north and the verticals, corrected where the values contradict the names."""
    east, north, *verticals = coordinates
    horizontal_units = {units[east.profile.position], units[north.profile.position]}
    if AXES[east.axis].is_geographic:
        is_length = horizontal_units & METRES_PER_UNIT.keys()
        if max(east.rank, north.rank) < USER and (is_length or not _are_in_range(east, north)):
            east, north = _set_axes(east, north, ("east", "north"), NOT_GEOGRAPHIC)
    elif (east.axis, north.axis) == ("east", "north"):
        if horizontal_units == {DEGREES} and _are_in_range(east, north):
            east, north = _set_axes(east, north, ("longitude", "latitude"), FROM_HEADER)
        elif horizontal_units == {""} and east.rank < FORMAT and verticals:
            if east.evidence == FILE_ORDER and not _are_in_range(east, north):
                pair = north, east
            else:
                pair = east, north
            if has_degree_scale(*pair, verticals[0]):
                east, north = _set_axes(*pair, ("longitude", "latitude"), LOOKS_GEOGRAPHIC)
            elif _can_be_degrees(east, north, verticals[0]):
                east, north = _set_axes(east, north, ("east", "north"), MAY_BE_GEOGRAPHIC)
    return [east, north, *map(_check_depth_sign, verticals)]


def _set_axes(
    east: Coordinate, north: Coordinate, axes: tuple[str, str], evidence: Evidence
) -> tuple[Coordinate, Coordinate]:
    return (
        east._replace(axis=axes[0], evidence=evidence),
        north._replace(axis=axes[1], evidence=evidence),
    )


def _are_in_range(longitude: Coordinate, latitude: Coordinate) -> bool:
    """Medians decide, so that a mistyped cell does not turn degrees into metres."""
    return bool(
        abs(longitude.profile.statistics.median) <= 360
        and abs(latitude.profile.statistics.median) <= 90
    )


def has_degree_scale(longitude: Coordinate, latitude: Coordinate, vertical: Coordinate) -> bool:
    """Return whether the horizontal extent is too small, beside the height, to be in its unit.

    A vertical line has such an extent too. Degrees differ from it in having more decimals than
    the height, or in that the height depends on both of them.
    """
    if not _has_degree_extent(longitude, latitude, vertical, MAX_SITE_EXTENT):
        return False
    if any(_has_decimals(each.profile, 4) for each in (longitude, latitude)):
        return False
    if _has_decimals(vertical.profile, 4):
        return True
    rows = vertical.profile.rows
    points = np.array(
        [each.profile.column.values[rows] for each in (longitude, latitude, vertical)]
    )
    points = points[:, (np.abs(points) < 1e4).all(axis=0)]
    if points.shape[1] < MIN_SURFACE_POINTS or not np.ptp(points, axis=1).all():
        return False
    (_, r_xy, r_xz), (_, _, r_yz) = np.corrcoef(points)[:2]
    explained = (r_xz**2 + r_yz**2 - 2 * r_xy * r_xz * r_yz) / max(1 - r_xy**2, 1e-9)
    return bool(abs(r_xy) < 0.99 and 1 - explained < 0.1 * (1 - max(r_xz**2, r_yz**2)))


def _can_be_degrees(longitude: Coordinate, latitude: Coordinate, vertical: Coordinate) -> bool:
    """Return whether the extent is that of degrees, with two more decimals than the height."""
    return _has_degree_extent(longitude, latitude, vertical, MAX_REGION_EXTENT) and any(
        _has_decimals(vertical.profile, decimals)
        and not any(_has_decimals(each.profile, decimals + 1) for each in (longitude, latitude))
        for decimals in range(4)
    )


def _has_degree_extent(
    longitude: Coordinate, latitude: Coordinate, vertical: Coordinate, max_extent: float
) -> bool:
    heights = vertical.profile.statistics
    max_extent = min(max_extent, (heights.maximum - heights.minimum) / MIN_RELIEF_PER_DEGREE)
    for coordinate in (longitude, latitude):
        statistics = coordinate.profile.statistics
        extent = statistics.maximum - statistics.minimum
        extent = float(np.ptp(coordinate.profile.values % 360)) if 358 < extent <= 360 else extent
        if not 0 < extent < min(max_extent, abs(statistics.median) / 2):
            return False
    return _are_in_range(longitude, latitude)


def _has_decimals(profile: Profile, maximum: int) -> bool:
    values = profile.values.clip(-1e9, 1e9)
    return bool(np.abs(values - values.round(maximum)).max() < 1e-9)


def _check_depth_sign(vertical: Coordinate) -> Coordinate:
    is_depth = vertical.axis == "down" and "down" not in vertical.profile.name.words
    if is_depth and vertical.rank < FORMAT and vertical.profile.statistics.median < 0:
        return vertical._replace(axis="up", evidence=NEGATIVE_DEPTH)
    return vertical
