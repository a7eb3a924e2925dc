"""The coordinate system of a choice of columns: one unit, local metres, and east, north and up."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from orthofit.data.column import Floats
from orthofit.data.options import quote_text
from orthofit.errors import ColumnSelectionError

from .axes import assign_unnamed_axes
from .coordinate import FILE_ORDER, LOOKS_GEOGRAPHIC, NEGATIVE_DEPTH, NORTHING_FIRST
from .geodetic import TangentPlane
from .model import AXES, EAST, NORTH, UP, ColumnSchema
from .questions import can_be_northing_first, validate_axes
from .table_schema import Schema
from .units import METRES_PER_UNIT, get_conversion_factor

EARTH_RADII = (6.35e6, 6.39e6)  # metres, from the pole to above the equator
MAX_HEIGHT = 2e4


@dataclass(frozen=True, eq=False)
class CoordinateSystem:
    """How the values of some columns become the points that are fitted.

    Attributes
    ----------
    columns : tuple of ColumnSchema
        The p columns. Their `axis` is the one that holds for this choice of columns.
    factors : ndarray of shape (p,)
        The factor from each column's unit to `unit`. It is 1 for degrees.
    unit : str
        The unit of the coordinates among the points, or "" if it is unknown.
    tangent_plane : TangentPlane, optional
        The projection of longitude and latitude to local metres.
    is_geocentric : bool
        Whether the columns are Earth-centred x, y and z, of which none is vertical.
    can_be_swapped : bool
        Whether x and y have the magnitudes of a northing and an easting.
    """

    columns: tuple[ColumnSchema, ...]
    factors: Floats
    unit: str = ""
    tangent_plane: TangentPlane | None = None
    is_geocentric: bool = False
    can_be_swapped: bool = False

    @property
    def frame(self) -> Floats | None:
        """The (3, 3) matrix that turns a vector into east, north and up, if the points have one."""
        axes = [AXES[column.axis] for column in self.columns if column.axis]
        if len(self.columns) != 3 or len({axis.dimension for axis in axes}) != 3:
            return None
        if any(axis.is_geographic for axis in axes) and self.tangent_plane is None:
            return None
        matrix = np.zeros((3, 3))
        for index, axis in enumerate(axes):
            matrix[axis.dimension, index] = axis.sign
        return matrix

    @property
    def converted_indices(self) -> list[int]:
        """The indices of the columns whose points differ from the file's values."""
        projected = self.tangent_plane.indices if self.tangent_plane else ()
        return sorted({*projected, *np.flatnonzero(self.factors != 1).tolist()})

    def get_label(self, index: int) -> str:
        """Return the name of a column for an axis or an equation, which is true of the points."""
        column = self.columns[index]
        if self.tangent_plane and index in self.tangent_plane.indices[:2]:
            axis = AXES[column.axis]
            direction = (("east", "west"), ("north", "south"))[axis.dimension][axis.sign < 0]
            return f"{direction} (m)"
        if self.factors[index] == 1:
            return column.name
        stem, unit, suffix = column.name.rpartition(column.unit)
        if unit and not stem[-1:].isalpha() and not suffix[:1].isalpha():
            return stem + self.unit + suffix
        return f"{column.name} → {self.unit}"

    def transform_points(self, values: Floats) -> Floats:
        """Return the (n, p) points for (n, p) values of the file."""
        points = values * self.factors if (self.factors != 1).any() else values
        return self.tangent_plane.project_points(points) if self.tangent_plane else points

    def restore_points(self, points: Floats) -> Floats:
        """Return (n, p) or (p,) `points` in the file's own units. Inverts `transform_points`."""
        values = np.atleast_2d(points)
        if self.tangent_plane:
            values = self.tangent_plane.restore_points(values)
        return (values / self.factors if (self.factors != 1).any() else values).reshape(
            points.shape
        )

    def list_notes(self) -> list[str]:
        """Return a sentence for each conversion and each assumption."""
        coordinates = [column for column in self.columns if column.axis]
        names = {AXES[column.axis].dimension: quote_text(column.name) for column in coordinates}
        evidence = {column.role_evidence for column in coordinates}
        notes = []
        if self.frame is not None and evidence & {FILE_ORDER, NORTHING_FIRST}:
            axes = ", ".join(
                f"{quote_text(column.name)} as {column.axis}" for column in coordinates
            )
            reason = ", since northings are in the millions" if NORTHING_FIRST in evidence else ""
            notes.append(f"The coordinates have no names. Took column {axes}{reason}.")
        if self.can_be_swapped:
            notes.append(
                f"{names[EAST]} was taken as east, as it is named, but it is in the millions like "
                "a northing. In grids where x points north, set the two columns' roles."
            )
        if self.is_geocentric:
            notes.append("The coordinates are Earth-centred, so none of them is east, north or up.")
        if self.tangent_plane:
            reason = " (judged by their values)" if LOOKS_GEOGRAPHIC in evidence else ""
            notes.append(
                f"{names[EAST]} and {names[NORTH]} are in degrees{reason}. They were converted to "
                f"metres east and north of {self.tangent_plane.describe_origin()} "
                "on the plane tangent to WGS 84."
            )
        for column, factor in zip(self.columns, self.factors, strict=True):
            name = quote_text(column.name)
            if factor != 1:
                notes.append(f"{name} was converted from {column.unit} to {self.unit}.")
            if column.axis and self.frame is not None and AXES[column.axis].dimension == UP:
                if column.axis == "down":
                    notes.append(f"{name} is a depth: it increases downwards.")
                elif column.role_evidence == NEGATIVE_DEPTH:
                    notes.append(f"{name} is negative, so it was taken as a height.")
        lengths = [column for column in coordinates if not AXES[column.axis].is_geographic]
        if self.unit and (unstated := [quote_text(c.name) for c in lengths if not c.unit]):
            notes.append(f"No unit is stated for {' and '.join(unstated)}: took {self.unit}.")
        return notes


def build_coordinate_system(
    schema: Schema, names: Sequence[str], values: Floats | None = None
) -> CoordinateSystem:
    """Return the coordinate system of the columns `names`.

    Parameters
    ----------
    schema : Schema
    names : sequence of str
    values : ndarray of shape (n, p), optional
        The file's values. Without them, and for more than three columns, nothing is converted.

    Raises
    ------
    ColumnSelectionError
        If a latitude or a longitude is out of range.
    AmbiguousAxesError
        If the axes have two plausible readings.
    """
    columns = tuple(schema[name] for name in names)
    system = CoordinateSystem(columns, np.ones(len(columns)))
    if values is None or len(columns) > 3:
        units = {column.unit for column in columns}
        is_common = len(units) == 1 and units <= METRES_PER_UNIT.keys()
        return replace(system, unit=units.pop() if is_common else "")
    if len(columns) == 3 and set(names) != set(schema.coordinates):
        columns = _assign_unnamed_axes(schema, columns)
    if _is_geocentric(columns, values):
        return replace(system, columns=_clear_axes(columns), is_geocentric=True)
    validate_axes(schema, columns)
    can_be_swapped = len(columns) == 3 and can_be_northing_first(schema, columns)
    axes = {index: AXES[column.axis] for index, column in enumerate(columns) if column.axis}
    degrees = {axis.dimension: index for index, axis in axes.items() if axis.is_geographic}
    lengths = [index for index, axis in axes.items() if not axis.is_geographic]
    lengths.sort(key=lambda index: axes[index].dimension)
    stated = Counter(columns[index].unit for index in lengths if columns[index].unit)
    if len(degrees) == 2:
        unit = "m"
    elif len(stated) > 1 and not stated.keys() <= METRES_PER_UNIT.keys():
        # Pixels cannot be converted to metres, so these columns have no angles.
        return replace(system, columns=_clear_axes(columns))
    elif len(lengths) == len(columns) and stated:
        unit = stated.most_common(1)[0][0]
    elif len(lengths) == 2 and len(stated) == 2:
        unit = next(iter(stated))
    else:
        return replace(
            build_coordinate_system(schema, names), columns=columns, can_be_swapped=can_be_swapped
        )
    factors = np.ones(len(columns))
    factors[lengths] = [get_conversion_factor(columns[index].unit, unit) for index in lengths]
    if len(degrees) < 2:
        return CoordinateSystem(columns, factors, unit, can_be_swapped=can_be_swapped)
    indices = (degrees[EAST], degrees[NORTH], *(i for i in lengths if axes[i].dimension == UP))
    for index, limit in zip(indices, (360, 90), strict=False):
        _validate_degrees(columns[index].name, values[:, index], limit)
    signs = tuple(axes[index].sign for index in indices)
    return CoordinateSystem(
        columns, factors, unit, TangentPlane.from_points(values, indices, signs)
    )


def _assign_unnamed_axes(
    schema: Schema, columns: tuple[ColumnSchema, ...]
) -> tuple[ColumnSchema, ...]:
    """Any three unnamed columns can be coordinates, not only the default three."""
    if any("unnamed" not in c.traits or c.role_evidence.source == "user" for c in columns):
        return columns
    profiles = sorted((schema.get_profile(c.name) for c in columns), key=lambda p: p.position)
    units = [column.unit for column in schema.columns]
    assigned = {each.profile.column.name: each for each in assign_unnamed_axes(profiles, units)}
    return tuple(
        column._replace(
            role="coordinate",
            axis=assigned[column.name].axis,
            role_evidence=assigned[column.name].evidence,
        )
        for column in columns
    )


def _clear_axes(columns: tuple[ColumnSchema, ...]) -> tuple[ColumnSchema, ...]:
    return tuple(column._replace(axis="") for column in columns)


def _is_geocentric(columns: Sequence[ColumnSchema], values: Floats) -> bool:
    """Return whether a point is an Earth radius from the origin, at an impossible height."""
    is_inferred = [c.axis and c.role_evidence.source in ("header", "values") for c in columns]
    if len(columns) != 3 or not all(is_inferred) or {c.unit for c in columns} - {"", "m"}:
        return False
    point = values[len(values) // 2].tolist()
    heights = [x for x, c in zip(point, columns, strict=True) if AXES[c.axis].dimension == UP]
    is_on_earth = EARTH_RADII[0] < math.hypot(*point) < EARTH_RADII[1]
    return is_on_earth and any(abs(height) > MAX_HEIGHT for height in heights)


def _validate_degrees(name: str, values: Floats, limit: int) -> None:
    value = float(values[np.abs(values).argmax()])
    if abs(value) > limit:
        raise ColumnSelectionError(
            f"{quote_text(name)} is in degrees, and holds {value:.10g}, which is outside "
            f"±{limit}. Correct it, declare it in no_data, or give the column another role.",
            parameter="no_data",
            columns=(name,),
            suggestion={"no_data": (f"{name}={value!r}",)},
        )
