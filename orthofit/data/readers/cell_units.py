"""Units that are written in cells, as in `12 mm`, or in a row of their own."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pyarrow.compute as pc

from orthofit.data import arrow
from orthofit.data.arrow import Strings
from orthofit.data.column import Floats, Indices, Mask
from orthofit.data.options import quote_text
from orthofit.data.schema.names import compile_pattern, parse_name
from orthofit.data.schema.units import METRES_PER_UNIT, UNIT_BY_SPELLING, normalize_unit

from .numerals import NUMBER, WORD, Kinds

_BASE_UNIT = (
    r"([kcmdnpµμuMGh]?(m|g|s|L|l|Pa|N|V|A|W|Wh|J|Hz|mol|M|bar|eV|Ω|cal|Gy|Sv|IU)|[mµμu]?[ST]|U"
    r"|mins?|h|hrs?|secs?|d|days?|y(ea)?rs?|weeks?|months?|hours?|minutes?|seconds?|grams?"
    r"|deg(rees)? ?[CF]?|[°º] ?[CF]?|K|rad|gon|ft|in|lbs?|oz|psi|atm|mmHg|pp[mb]|px|ha|t|dB|rpm"
    r"|mph|bpm|a\.?u\.?|volts?|amps?|watts?|ohms?|met(er|re)s|feet|percent|counts?|units?:?"
    r"|[%‰$€£1]|EUR|USD)[-^]?[1-3²³]?"
)
_UNIT_PATTERN = rf"{_BASE_UNIT}([/·*. ]{_BASE_UNIT}){{0,3}}"
# Valid in Python and in RE2. The suffix includes the space before the unit.
_QUANTITY_PATTERN = (
    r"^\s*(?P<number>[-+−]?[.,]?[0-9](?:[0-9.,'’ "
    "\u00a0\u202f"
    r"]*[0-9])?(?:[eE][-+−]?[0-9]+)?)"
    "(?P<suffix>[ \u00a0\u202f]?"
    r"[^\s0-9.,'-]\S{0,15}(?: [CFNSEW])?)\s*$"
)
_match_quantity = re.compile(_QUANTITY_PATTERN).match
_HEMISPHERE = re.compile(r"(°? ?)([NSEW])")
_ATTACHED_LETTERS = "mghsLV"  # Other letters after digits are labels, as in 2A.
_UNIT_FAMILIES: tuple[dict[str, float], ...] = (
    METRES_PER_UNIT,
    {"µg": 1e-6, "ug": 1e-6, "mg": 1e-3, "g": 1, "kg": 1e3, "oz": 28.349523125, "lb": 453.59237},
    {"µs": 1e-6, "ms": 1e-3, "s": 1, "sec": 1, "min": 60, "h": 3600, "hr": 3600, "d": 86400},
    {"µl": 1e-6, "ul": 1e-6, "ml": 1e-3, "cl": 1e-2, "dl": 0.1, "l": 1},
)
_SI_PREFIXES = {"n": 1e-9, "µ": 1e-6, "u": 1e-6, "m": 1e-3, "": 1, "h": 1e2, "k": 1e3, "M": 1e6}


@dataclass
class UnitConversion:
    """The `unit` in which a column ends up, and the `notes` on what was converted."""

    unit: str = ""
    notes: list[str] = field(default_factory=list)


def is_unit(text: str) -> bool:
    """Return whether `text` is the symbol or the name of a known unit."""
    lower, match_unit = text.lower(), compile_pattern(_UNIT_PATTERN).fullmatch
    is_word = len(text) > 1 and (lower in UNIT_BY_SPELLING or bool(match_unit(lower)))
    return is_word or bool(match_unit(text))


def is_quantity(cell: str) -> bool:
    """Return whether `cell` is a number followed by a known unit."""
    match = _match_quantity(cell) if len(cell) < 60 else None
    return match is not None and _is_unit_suffix(match["suffix"])


def split_units(cells: Strings, is_word: Mask) -> tuple[Strings, Indices, list[str]] | None:
    """Remove the unit from each cell among `is_word` that is a number with a known unit.

    Returns
    -------
    cells : Arrow array
    codes : ndarray of shape (rows,)
        The index of each cell's unit in `units`, or -1.
    units : list of str
        The result is None if there are none.
    """
    words = arrow.combine_chunks(arrow.filter_cells(cells, is_word))
    is_match = arrow.match_cells(words, _QUANTITY_PATTERN)
    if not is_match.any() or arrow.match_cells(words, "^[12][0-9]{2}0s$").all():  # decades
        return None
    numbers, suffixes = pc.extract_regex(
        arrow.filter_cells(words, is_match), _QUANTITY_PATTERN
    ).flatten()
    suffix_codes, levels = arrow.encode_cells(suffixes)
    is_known = np.array([len(levels) < 1000 and _is_unit_suffix(level) for level in levels])
    has_unit = is_known[suffix_codes]
    if not has_unit.any():
        return None
    codes = np.full(len(cells), -1)
    codes[np.flatnonzero(is_word)[is_match][has_unit]] = suffix_codes[has_unit]
    stripped = pc.replace_with_mask(
        arrow.combine_chunks(cells),
        arrow.to_arrow(codes >= 0),
        arrow.filter_cells(numbers, has_unit),
    )
    return stripped, codes, [level.strip() for level in levels]


def convert_units(
    name: str, stated_unit: str, values: Floats, kinds: Kinds, codes: Indices, units: list[str]
) -> UnitConversion:
    """Convert `values` in place to the unit that the header states, or else to the commonest.

    A cell whose value cannot be expressed in that unit becomes a word in `kinds`.
    """
    is_number = kinds >= NUMBER
    has_unit, is_bare = is_number & (codes >= 0), is_number & (codes < 0)
    if not has_unit.any():
        return UnitConversion()
    present = np.bincount(codes[has_unit], minlength=len(units))
    if signs := _find_hemisphere_signs(name, units, present):
        values[has_unit] *= np.array(signs)[codes[has_unit]]
        return UnitConversion("°", [f"In {quote_text(name)}, south and west are read as negative."])
    units = [_normalize_symbol(unit) for unit in units]
    counts: Counter[str] = Counter()
    for unit, count in zip(units, present.tolist(), strict=True):
        counts[unit] += count
    stated_unit = _normalize_symbol(stated_unit or parse_name(name).unit)
    target = counts.most_common(1)[0][0]
    is_stated = np.isfinite(_compute_factor(target, stated_unit))
    target = stated_unit if is_stated else target
    factors = np.array([_compute_factor(unit, target) for unit in units])
    values[has_unit] *= factors[codes[has_unit]]
    converted = sorted({u for u, f, n in zip(units, factors, present, strict=True) if n and f > 0})
    result = UnitConversion(target)
    if is_bare.any() and not is_stated:
        if is_bare.sum() > has_unit.sum():
            # The column's unit is unknown: only a value among the others is taken to share it.
            low, high = values[is_bare].min(), values[is_bare].max()
            values[has_unit & ((values < 2 * low - high) | (values > 2 * high - low))] = np.nan
            result.unit = ""
        elif len(converted) > 1:
            values[is_bare] = np.nan
        if np.isfinite(values[is_bare]).any() and np.isfinite(values[has_unit]).any():
            result.notes.append(
                f"In {quote_text(name)}, numbers without a unit are taken to be in {target}."
            )
    if others := [unit for unit in converted if unit != target]:
        result.notes.append(
            f"In {quote_text(name)}, values in {', '.join(others)} are converted to {target}."
        )
    kinds[is_number & np.isnan(values)] = WORD
    return result


def convert_percentages(name: str, values: Floats, is_percent: Mask) -> UnitConversion:
    """Multiply by 100, in place, the fractions that stand among percentages in `values`."""
    percentages = np.abs(values[is_percent & np.isfinite(values)])
    is_bare = ~is_percent & np.isfinite(values) & (values != 0)
    if not len(percentages):
        return UnitConversion()
    if not is_bare.any():
        return UnitConversion("%")
    # 10 is the geometric midpoint between equal magnitudes and a factor of 100.
    if np.median(percentages) > 10 * np.median(np.abs(values[is_bare])):
        values[is_bare] *= 100
        note = f"In {quote_text(name)}, fractions among percentages are multiplied by 100."
    else:
        note = f"In {quote_text(name)}, numbers with and without % are read on the same scale."
    return UnitConversion("%", [note])


def _is_unit_suffix(suffix: str) -> bool:
    unit = suffix.strip()
    if len(suffix) == 1 and suffix.isalpha():
        return suffix in _ATTACHED_LETTERS
    return is_unit(unit) or bool(_HEMISPHERE.fullmatch(unit))


def _find_hemisphere_signs(name: str, units: list[str], counts: Indices) -> list[int]:
    """Return the sign for each of `units` if they are compass letters, and not newtons or watts."""
    matches = [_HEMISPHERE.fullmatch(unit) for unit, n in zip(units, counts, strict=True) if n]
    is_angle = re.search("(?i)lat|lon|lng", name) or any(match and match[1] for match in matches)
    return [-1 if unit[-1] in "SW" else 1 for unit in units] if all(matches) and is_angle else []


def _normalize_symbol(unit: str) -> str:
    return unit if unit in ("M", "mM", "µM", "nM", "Nm") else normalize_unit(unit.replace("μ", "µ"))


def _compute_factor(source: str, target: str) -> float:
    """Return the factor from unit `source` to `target`, or NaN if they are not convertible."""
    if source == target:
        return 1.0
    for prefix, scale in _SI_PREFIXES.items():
        for other_prefix, other_scale in _SI_PREFIXES.items():
            base = source.removeprefix(prefix)
            is_prefixed = source.startswith(prefix) and target == other_prefix + base
            if is_prefixed and re.fullmatch("(Pa|N|V|A|W|J|Hz|mol|M|bar|eV|Ω|g)(/.*)?", base):
                return scale / other_scale
    for family in _UNIT_FAMILIES:
        scales = [family.get(u, family.get(u.lower(), np.nan)) for u in (source, target)]
        if np.isfinite(scales).all():
            return scales[0] / scales[1]
    return 1.0 if source.lower() == target.lower() else np.nan
