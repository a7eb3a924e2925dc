"""The role of a column that is neither a coordinate nor an uncertainty."""

from collections.abc import Sequence, Set
from typing import NamedTuple

import numpy as np

from orthofit.data.column import CENSORED_PATTERN

from . import vocabulary
from .model import FROM_HEADER, NO_EVIDENCE, Evidence
from .names import compile_pattern
from .profile import MAX_MAGNITUDE, MAX_SAMPLE_ROWS, Profile

MAX_CODE_LEVELS = 12
MIN_COMMENT_LENGTH = 50
MAX_TEXT_SAMPLE_SIZE = 256
MIN_CLOCK_STEPS = 7
UNIX_TIME_RANGE = (9.4e8, 2.3e9)  # the years 2000 to 2042
SECONDS_PER_YEAR = 3.2e7

_DATE_TEXT = (
    r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}([ T].*)?|\d{1,3}:\d\d(:\d\d([.,]\d+)?)?( ?[AaPp][Mm])?"
)
_NUMBER_TEXT = r"[-+−]?[\d.,]+([eE][-+]?\d+)?"

COUNTS_ROWS = Evidence("values", "counts the rows")
CLOCK_TICKS = Evidence("values", "equal steps in front of the coordinates")
POINT_NUMBERS = Evidence("values", "whole numbers in front of the coordinates")


class Role(NamedTuple):
    """A role, its evidence, and the traits of `ColumnSchema`."""

    name: str
    evidence: Evidence = NO_EVIDENCE
    traits: frozenset[str] = frozenset()


def find_calendar_words(profiles: Sequence[Profile]) -> set[str]:
    """Return the column names that are parts of a date or a time. A lone "day" is elapsed time."""
    names = {profile.name.words[0] for profile in profiles if len(profile.name.words) == 1}
    words = names & (vocabulary.YEAR_WORDS | vocabulary.CLOCK_PARTS.keys())
    has_hour = any(vocabulary.CLOCK_PARTS.get(word) == vocabulary.MAX_HOUR for word in words)
    return words if has_hour and "max" not in names else words - {"min"}


def infer_numeric_role(profile: Profile, unit: str, calendar_words: Set[str]) -> Role:
    """Return the role of a numeric column, from its name and then its values."""
    statistics, words = profile.statistics, () if profile.is_unnamed else profile.name.words
    if profile.column.identifier:
        return Role("identifier", Evidence("format", "names the rows"))
    if not vocabulary.TIME_WORDS.isdisjoint(words) and (
        role := _match_time_name(profile, calendar_words)
    ):
        return role
    if not unit and _is_unix_time(profile):
        return Role("time", Evidence("values", "increasing Unix times"))
    if not statistics.is_whole or unit:
        return Role("identifier", FROM_HEADER) if words[-1:] == ("id",) and not unit else _MEASURED
    is_counter = _is_counter(profile)
    is_code = _is_code(profile)
    if is_code and not vocabulary.CODE_WORDS.isdisjoint(
        words[-2:] if words[-1:] == ("id",) else words[-1:]
    ):
        return Role("group", FROM_HEADER)
    if words and _is_identifier_name(profile, is_counter):
        return Role("identifier", FROM_HEADER)
    if words and words[-1] in vocabulary.GROUP_WORDS:
        is_repeated = statistics.distinct_count < statistics.finite_count
        return Role("group" if is_repeated else "identifier", FROM_HEADER)
    if not vocabulary.QUANTITY_WORDS.isdisjoint(words):
        return _MEASURED
    if words and is_code and _is_design_code(profile):
        return Role("group", Evidence("values", "numbered blocks"), frozenset({"sequence"}))
    if not is_counter:
        return _MEASURED
    if not words or "".join(words) in vocabulary.COUNTER_NAMES:
        return Role("identifier", COUNTS_ROWS)
    if statistics.minimum >= 1800 and statistics.maximum <= 2100:
        return Role("time", Evidence("values", "consecutive years"))
    return Role("measurement", COUNTS_ROWS, frozenset({"sequence"}))


def infer_text_role(profile: Profile) -> Role:
    """Return the role of a column of labels."""
    words = () if profile.is_unnamed else profile.name.words
    rows = profile.rows[:: -(-len(profile.rows) // MAX_TEXT_SAMPLE_SIZE) or 1]
    cells = [cell for cell in profile.column.format_cells(rows) if cell]
    distinct = set(cells)
    if profile.column.cells is None:
        return Role("comment", Evidence("values", "has no values"), frozenset({"empty"}))
    if not vocabulary.COMMENT_WORDS.isdisjoint(words):
        return Role("comment", FROM_HEADER)
    if 2 * len(cells) < len(rows) or not cells:
        return Role("comment", Evidence("values", "text in fewer than half of the rows"))
    if _match_most(f"{CENSORED_PATTERN}|{_NUMBER_TEXT}", cells) and any(
        map(compile_pattern(CENSORED_PATTERN).fullmatch, distinct)
    ):
        return Role("measurement", Evidence("values", "mostly limits"), frozenset({"censored"}))
    if _match_most(_DATE_TEXT, cells):
        return Role("time", Evidence("values", "dates or times of day"))
    if words and words[-1] in vocabulary.DATE_WORDS:
        return Role("time", FROM_HEADER)
    if words and words[-1] != "name" and _is_identifier_name(profile, False):
        return Role("identifier", FROM_HEADER)
    if len(distinct) == 1 and len(profile.column.get_categories()[1]) == 1:
        return Role("comment", Evidence("values", "one label throughout"), frozenset({"constant"}))
    if len(distinct) <= max(len(cells) // 2, 2):
        return Role("group", Evidence("values", "repeated labels"))
    if sum(map(len, cells)) > MIN_COMMENT_LENGTH * len(cells):
        return Role("comment", Evidence("values", "long text"))
    return Role("identifier", Evidence("values", "mostly distinct labels"))


def list_traits(profile: Profile) -> list[str]:
    """Return the traits of `ColumnSchema` that follow from the name and the numbers."""
    statistics, column = profile.statistics, profile.column
    traits = ["unnamed"] if profile.is_unnamed else []
    if not column.numeric:
        return traits
    if statistics.distinct_count < 2 and not column.varies:
        traits.append("constant" if len(column.unusable) < len(column.values) else "empty")
    if 2 * statistics.finite_count < len(profile.rows):
        is_censored = 2 * len(column.censored.rows) > len(column.unusable)
        if 2 * len(column.unusable) > len(column.values):
            traits.append("censored" if is_censored else "sparse")
    if _is_code(profile):
        traits += ["code", "binary"] if statistics.distinct_count == 2 else ["code"]
    return traits


def _is_point_number(first: Profile, following: Sequence[Profile], has_coordinates: bool) -> bool:
    """Return whether the `first` numeric column numbers the points in the `following` three."""
    statistics = first.statistics
    if not statistics.is_whole or statistics.minimum < 0 or len(following) < 3:
        return False
    if not first.is_unnamed:
        is_distinct = statistics.distinct_count >= 0.8 * statistics.finite_count
        is_quantity = first.name.unit or not vocabulary.QUANTITY_WORDS.isdisjoint(first.name.words)
        return has_coordinates and first.position == 0 and is_distinct and not is_quantity
    if not any(profile.statistics.is_whole for profile in following[:2]):
        return True
    return statistics.increasing_fraction == 1 and statistics.unit_step_fraction >= 0.3


def infer_leading_role(
    first: Profile, following: Sequence[Profile], has_coordinates: bool
) -> Role | None:
    """Return the role of a column that is not a coordinate although the `following` three are."""
    if _is_point_number(first, following, has_coordinates):
        return Role("identifier", POINT_NUMBERS)
    if not first.is_unnamed or len(following) < 3 or not _is_evenly_increasing(first):
        return None
    # The x of a profile or of a line has a constant or evenly spaced y beside it.
    is_track = all(
        not profile.statistics.is_whole
        and 2 * profile.statistics.distinct_count > profile.statistics.finite_count
        for profile in following
    )
    if is_track and not _is_evenly_increasing(following[0], is_signed=False):
        return Role("time", CLOCK_TICKS, frozenset({"sequence"}))
    return None


def find_homonyms(profiles: Sequence[Profile]) -> set[int]:
    """Return the positions of measurements that are named like identifiers, as ID is beside OD."""
    keys = ["".join(profile.name.words) for profile in profiles]
    key_set = set(keys)
    return {
        profile.position
        for profile, key in zip(profiles, keys, strict=True)
        if not key_set.isdisjoint(vocabulary.MEASUREMENT_CONTEXTS.get(key, ()))
        and profile.column.numeric
        and (not profile.statistics.is_whole if key == "id" else not _is_counter(profile))
    }


_MEASURED = Role("measurement")


def _is_evenly_increasing(profile: Profile, is_signed: bool = True) -> bool:
    """Return whether the leading rows advance by one step, up to a clock's jitter."""
    if is_signed and profile.statistics.increasing_fraction < 1:
        return False
    values = profile.column.values[:MAX_SAMPLE_ROWS]
    steps = np.diff(values[np.abs(values) < MAX_MAGNITUDE])
    if len(steps) < MIN_CLOCK_STEPS:
        return False
    step = np.median(steps)
    return bool(np.mean(np.abs(steps - step) <= 0.2 * abs(step)) >= 0.9)


def _is_unix_time(profile: Profile) -> bool:
    """Return whether the values increase over at most a year, in s, ms, µs or ns since 1970."""
    statistics = profile.statistics
    if not statistics.minimum >= UNIX_TIME_RANGE[0] or statistics.increasing_fraction < 0.9:
        return False
    return any(
        UNIX_TIME_RANGE[0] <= statistics.minimum / scale <= UNIX_TIME_RANGE[1]
        and (statistics.maximum - statistics.minimum) / scale < SECONDS_PER_YEAR
        for scale in (1, 1e3, 1e6, 1e9)
    )


def _is_code(profile: Profile) -> bool:
    statistics = profile.statistics
    level_limit = min(MAX_CODE_LEVELS, statistics.finite_count // 4)
    return statistics.is_whole and 2 <= statistics.distinct_count <= level_limit


def _is_design_code(profile: Profile) -> bool:
    """Return whether the codes are 1 to k in ascending runs, as a design numbers its blocks."""
    statistics = profile.statistics
    level_count = statistics.distinct_count
    if statistics.minimum != 1 or statistics.maximum != level_count:
        return False
    if statistics.increasing_fraction != statistics.unit_step_fraction:
        return False
    steps = np.diff(profile.column.values[:MAX_SAMPLE_ROWS])
    return bool(np.isin(steps, (0, 1, 1 - level_count if level_count > 2 else 0)).all())


def _is_counter(profile: Profile) -> bool:
    """Return whether the values go up by one, or would if they were sorted."""
    statistics = profile.statistics
    if statistics.increasing_fraction == 1 and statistics.unit_step_fraction >= 0.8:
        return True
    row_count = len(profile.column.values)
    if row_count < 8 or statistics.distinct_count < len(profile.rows):
        return False
    if statistics.minimum < 0 or statistics.maximum - statistics.minimum >= row_count:
        return False
    low, high = profile.column.bounds
    return high - low == row_count - 1


def _is_identifier_name(profile: Profile, is_counter: bool) -> bool:
    words, statistics = profile.name.words, profile.statistics
    is_distinct = statistics.distinct_count == statistics.finite_count >= 8
    if profile.position == 0 and is_distinct and "".join(words) in vocabulary.NUMBERED_WORDS:
        return True
    if vocabulary.IDENTIFIER_WORDS.isdisjoint(words):
        return False
    if (
        words[-1] in vocabulary.ID_WORDS
        or words[0] in ("id", "lfd")
        or "".join(words) in vocabulary.ID_WORDS
    ):
        return True
    numbered = [
        word for word in words if word not in vocabulary.NUMBER_WORDS and word not in ("de", "d")
    ]
    if len(numbered) == 1 and (numbered[0] in vocabulary.ENTITY_WORDS or numbered[0] == "pt"):
        return numbered[0] != "pt" or len(words) > 1 or profile.position == 0
    if len(numbered) == len(words) and words != ("p",):
        return False
    if len(numbered) == 1 and numbered[0] in vocabulary.NUMBERED_WORDS and "index" not in words:
        return True
    if is_counter and not numbered:
        return True
    if words[-1] in ("nr", "nummer", "#") or (words[-1] == "no" and 1 <= len(numbered) <= 2):
        return True
    # "NO", "number" and "index" also name measurements, which seldom come first.
    return (
        numbered in ([], ["n"], ["p"])
        and profile.position == 0
        and (
            not profile.column.numeric or statistics.distinct_count >= 0.3 * statistics.finite_count
        )
    )


def _match_time_name(profile: Profile, calendar_words: Set[str]) -> Role | None:
    words, statistics = profile.name.words, profile.statistics
    has_unit = len(words) > 1 and words[-1] in vocabulary.TIME_UNITS
    if words[-2 if has_unit else -1] in vocabulary.DATE_WORDS:
        return Role("time", FROM_HEADER)
    if words[-1] in vocabulary.YEAR_WORDS and "per" not in words:
        is_calendar_year = statistics.minimum >= 1000 and statistics.maximum <= 2300
        if is_calendar_year or (len(words) == 1 and len(calendar_words) > 1):
            return Role("time", FROM_HEADER)
    core = [word for word in words if word not in vocabulary.TIME_QUALIFIERS] or words[:1]
    word = core[0] if len(core) == 1 or core == ["day", "year"] else ""
    if (
        word in vocabulary.CLOCK_PARTS
        and 0 <= statistics.minimum <= statistics.maximum <= vocabulary.CLOCK_PARTS[word]
    ):
        is_calendar_part = word in calendar_words and len(calendar_words) > 1
        if is_calendar_part and (statistics.is_whole or word.startswith("sec")):
            return Role("time", FROM_HEADER)
        if statistics.is_whole and len(word) > 2 and word not in ("min", "second", "sec"):
            return Role("time", FROM_HEADER, frozenset({"sequence"}))
    # A duration that is not in order is a measurement, and a capital T is a temperature.
    is_elapsed = word in vocabulary.ELAPSED_WORDS and (
        word != "t" or profile.column.name.startswith("t")
    )
    if is_elapsed and statistics.minimum > 1e8:
        return Role("time", FROM_HEADER)
    if is_elapsed and statistics.increasing_fraction >= 0.9:
        return Role("time", FROM_HEADER, frozenset({"sequence"}))
    return None


def _match_most(pattern: str, cells: Sequence[str]) -> bool:
    match = compile_pattern(pattern).fullmatch
    head = cells[:: len(cells) // 20 + 1]
    return sum(match(cell[:60]) is not None for cell in head) >= 0.8 * len(head)
