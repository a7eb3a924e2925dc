"""Which columns are coordinates, and the direction of each."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from .axis_names import (
    GEOGRAPHIC_HOMONYMS,
    GLUED,
    LETTER,
    SIZE_WORDS,
    STRONG_WORD,
    WORD,
    AxisName,
    parse_axis_name,
)
from .coordinate import (
    FILE_ORDER,
    FORMAT,
    LOOKS_GEOGRAPHIC,
    NORTHING_FIRST,
    USER,
    Coordinate,
    check_values,
    has_degree_scale,
)
from .model import AXES, EAST, FROM_FORMAT, FROM_HEADER, FROM_USER, NORTH, UP
from .profile import Profile
from .units import can_be_position_unit

MAX_VERTICALS = 20  # that are tried with horizontals of another stem


def find_coordinate_sets(
    profiles: Sequence[Profile], units: Sequence[str], declared: Mapping[int, str]
) -> list[list[Coordinate]]:
    """Return each set of named coordinates as east, north and any verticals, the best set first.

    Parameters
    ----------
    profiles : sequence of Profile
        The numeric columns that can be coordinates.
    units : sequence of str
        The unit of every column, by position.
    declared : mapping of int to str
        The axes that the user chose, by position.
    """
    candidates = [
        candidate
        for profile in profiles
        if (candidate := _find_candidate(profile, units[profile.position], declared))
    ]
    candidates.sort(key=lambda candidate: -candidate.rank)
    verticals = [candidate for candidate in candidates if candidate.dimension == UP]
    verticals_by_stem: dict[str, list[Coordinate]] = defaultdict(list)
    for vertical in verticals:
        verticals_by_stem[vertical.stem].append(vertical)
    if verticals:
        candidates += _find_geographic_homonyms(profiles, units, declared, verticals[0])
    sets = []
    for east, north in _match_horizontals(candidates):
        rank = min(east.rank, north.rank)
        own = verticals_by_stem[east.stem]
        others = [each for each in verticals[:MAX_VERTICALS] if each.stem != east.stem]
        matches = _match_verticals(east, own, others if rank > GLUED else [])
        if matches or rank >= STRONG_WORD or (rank == WORD and not east.stem):
            sets.append(check_values([east, north, *matches], units))
    return sorted(sets, key=_rank_set)


def assign_unnamed_axes(
    profiles: Sequence[Profile], units: Sequence[str], declared: Sequence[Coordinate] = ()
) -> list[Coordinate]:
    """Return east, north and up: those `declared`, and the rest from `profiles` in file order."""
    by_dimension = {coordinate.dimension: coordinate for coordinate in declared}
    axes = [axis for axis in ("east", "north", "up") if AXES[axis].dimension not in by_dimension]
    if len(profiles) < len(axes):
        return []
    evidence = FILE_ORDER
    if axes[:2] == ["east", "north"]:
        first, second = (abs(profile.statistics.median) for profile in profiles[:2])
        if 1e6 <= first < 1e8 and second < 1e6:
            axes[:2], evidence = ["north", "east"], NORTHING_FIRST
    for profile, axis in zip(profiles, axes, strict=False):
        by_dimension[AXES[axis].dimension] = Coordinate(profile, axis, evidence, LETTER)
    return check_values([by_dimension[dimension] for dimension in (EAST, NORTH, UP)], units)


def _find_candidate(profile: Profile, unit: str, declared: Mapping[int, str]) -> Coordinate | None:
    if profile.position in declared:
        return Coordinate(profile, declared[profile.position], FROM_USER, USER)
    if profile.column.metadata.axis in AXES:
        return Coordinate(profile, profile.column.metadata.axis, FROM_FORMAT, FORMAT)
    name: AxisName | None = parse_axis_name(profile.name.words, unit)
    if name is None or not can_be_position_unit(unit):
        return None
    axis = name.axis
    if axis in ("west_longitude", "south_latitude") and profile.statistics.median < 0:
        axis = axis.partition("_")[2]  # the sign already says so
    return Coordinate(profile, axis, FROM_HEADER, name.rank, name.stem, name.letter)


def _find_geographic_homonyms(
    profiles: Sequence[Profile],
    units: Sequence[str],
    declared: Mapping[int, str],
    vertical: Coordinate,
) -> list[Coordinate]:
    """Return "Länge" and "Breite" as longitude and latitude, if their values are degrees."""
    by_axis = {
        axis: Coordinate(profile, axis, LOOKS_GEOGRAPHIC, STRONG_WORD)
        for profile in profiles
        if (axis := GEOGRAPHIC_HOMONYMS.get("".join(profile.name.words)))
        and not units[profile.position]
        and profile.position not in declared
    }
    if len(by_axis) == 2 and has_degree_scale(by_axis["longitude"], by_axis["latitude"], vertical):
        return list(by_axis.values())
    return []


def _match_horizontals(candidates: Sequence[Coordinate]) -> list[tuple[Coordinate, Coordinate]]:
    """Pair columns of one stem. An unambiguous axis also pairs with one of another stem."""
    families: dict[tuple[bool, bool, str], dict[str, Coordinate]] = defaultdict(dict)
    horizontals = [candidate for candidate in candidates if candidate.dimension != UP]
    for candidate in horizontals:
        is_cartesian = candidate.letter in ("x", "y")  # so that x does not pair with a count n
        family = families[AXES[candidate.axis].is_geographic, is_cartesian, candidate.stem]
        family.setdefault(candidate.axis, candidate)
    pairs = []
    for family in families.values():
        members = list(family.values())
        # Columns for all four compass points are regions or sectors.
        if len(members) < 4 or members[0].rank >= STRONG_WORD:
            pairs += _find_pair(members)
    paired = {coordinate.profile.position for pair in pairs for coordinate in pair}
    for is_geographic in (False, True):
        unpaired = [
            candidate
            for candidate in horizontals
            if candidate.profile.position not in paired
            and AXES[candidate.axis].is_geographic == is_geographic
        ]
        for east, north in _find_pair(unpaired):
            weaker, stronger = sorted((east.rank, north.rank))
            is_related = weaker >= WORD or east.stem == north.stem
            if stronger == USER or (stronger >= STRONG_WORD and is_related):
                pairs.append((east, north))
    return pairs


def _match_verticals(
    east: Coordinate, own: Sequence[Coordinate], others: Sequence[Coordinate]
) -> list[Coordinate]:
    """Return the verticals that suit `east`, the best first. `own` are those of its stem."""
    is_cartesian = east.letter == "x"
    matches = [*own, *(each for each in others if each.rank >= STRONG_WORD or not each.stem)]
    matches = [each for each in matches if not (is_cartesian and each.letter == "u")]
    if not matches:  # "Depth to bedrock", or the "H_LN02" of "E_LV95"
        matches = [
            each
            for each in others
            if SIZE_WORDS.isdisjoint(each.profile.name.words)
            and (
                each.rank == WORD or (each.rank == LETTER and east.stem and each.stem[0].isalpha())
            )
        ]
    return sorted(
        matches,
        key=lambda each: (
            -max(each.rank, STRONG_WORD),
            each.axis == "down" and not (each.stem and each.stem == east.stem),
            each.stem != east.stem,
            not (each.letter == "z" and is_cartesian),
            each.rank != STRONG_WORD,
            each.letter != "z",
        ),
    )


def _find_pair(members: Sequence[Coordinate]) -> list[tuple[Coordinate, Coordinate]]:
    east, north = ([each for each in members if each.dimension == d] for d in (EAST, NORTH))
    return list(zip(east[:1], north[:1], strict=False))


def _rank_set(coordinates: list[Coordinate]) -> tuple[int, bool, bool, bool, bool, int]:
    east = coordinates[0]
    return (
        -sum(coordinate.rank == USER for coordinate in coordinates[:3]),
        len(coordinates) < 3,
        east.rank != FORMAT,
        bool(east.stem) and east.rank < STRONG_WORD,
        AXES[east.axis].is_geographic,
        east.profile.position,
    )
