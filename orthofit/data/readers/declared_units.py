"""Units of coordinates that the lines above a table declare, as in "heights in mm"."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from orthofit.data.column import Column
from orthofit.data.schema.axis_names import parse_axis_name
from orthofit.data.schema.model import AXES, EAST, NORTH, UP
from orthofit.data.schema.names import compile_pattern, parse_name, split_words
from orthofit.data.schema.units import METRES_PER_UNIT, normalize_unit

_MAX_LINE_LENGTH = 400
_UNIT_PATTERN = r"(?i)(?:\b(?:in|en)\s+|[(\[])([^\W\d_]+)"
_DIMENSIONS_BY_WORD = {
    "vertical": {UP},
    **dict.fromkeys(("position", "horizontal", "plan", "lage", "xy"), frozenset({EAST, NORTH})),
    **dict.fromkeys(("coordinate", "koordinate", "coordonnee"), frozenset({EAST, NORTH})),
}
# A unit applies only if nothing but these words stands between it and the name of an axis.
_CONNECTIVES = frozenset({"is", "are", "and", "und", "et", "given", "measured", "value", "values"})


def apply_declared_units(columns: Sequence[Column], lines: Iterable[str]) -> list[Column]:
    """Return `columns` with the unit that the preamble `lines` give each axis that has none."""
    units: dict[int, str] = {}
    for line in lines:
        start = 0
        for match in compile_pattern(_UNIT_PATTERN).finditer(line[:_MAX_LINE_LENGTH]):
            if (unit := normalize_unit(match[1])) in METRES_PER_UNIT:
                units |= dict.fromkeys(_parse_subject(line[start : match.start()]), unit)
                start = match.end()
    if len(set(units.values())) < 2:  # One unit throughout changes no angle.
        return list(columns)
    return [_apply_unit(column, units) for column in columns]


def _parse_subject(text: str) -> set[int]:
    """Return the dimensions that the last words of `text` name."""
    dimensions: set[int] = set()
    for word in reversed(split_words(text)):
        named = _get_dimensions(word) or _get_dimensions(word[:-1] if len(word) > 3 else "")
        if not named and word not in _CONNECTIVES:
            break
        dimensions |= named
    return dimensions


def _get_dimensions(word: str) -> set[int]:
    if word in _DIMENSIONS_BY_WORD:
        return set(_DIMENSIONS_BY_WORD[word])
    axis_name = parse_axis_name([word], "") if word else None
    return {AXES[axis_name.axis].dimension} if axis_name else set()


def _apply_unit(column: Column, units: dict[int, str]) -> Column:
    name = parse_name(column.name)
    axis_name = parse_axis_name(name.words, name.unit) if name.words else None
    if axis_name is None or name.unit or column.metadata.unit or not column.numeric:
        return column
    axis = AXES[axis_name.axis]
    unit = "" if axis.is_geographic else units.get(axis.dimension, "")
    return replace(column, metadata=replace(column.metadata, unit=unit))
