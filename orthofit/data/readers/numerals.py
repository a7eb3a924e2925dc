"""The grammar of written numbers: which cells are numbers, and their values."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from orthofit.data import arrow
from orthofit.data.arrow import Strings
from orthofit.data.column import Floats, Mask
from orthofit.data.schema.names import compile_pattern

from .threads import map_in_parallel

# The kinds of cell. OTHER_MARK is a number that needs the other decimal mark.
EMPTY, MISSING, WORD, NUMBER, OTHER_MARK = range(5)
Kinds = NDArray[np.int8]
MAX_EXACT_INTEGER = 2**53

_MINUS_SIGNS = "−–—‐‑‒﹣－"
_SIGN = f"[-+{_MINUS_SIGNS}]"
_GROUP_SPACES = " \t\u00a0\u202f\u2009"
_SPACE = f"[{_GROUP_SPACES}]"
_CURRENCY = r"(?:[$€£¥₹₩₽₺₪¢]|(?:R|US|A|C|NZ)\$|EUR|USD|GBP|CHF|kr|zł|Kč)"
_AFFIX_CHARACTERS = "$€£¥₹₩₽₺₪¢RUSACNZEDGBPHFkrzłKč%°()+-='\"" + _GROUP_SPACES
_MISSING_PATTERN = (
    r"(?:NA|na|ND|nd|(?i:n[./ ][ad]\.?|[<>]? ?u?l?lo[dq]|bdl))|"  # Na and Nd are elements.
    rf"[<>≤≥]=? ?{_SIGN}?[0-9.,]+(?:[eE][-+]?[0-9]+)? ?[^0-9 ]{{0,12}}|"
    r"(?i:[-+]?nan|<na>|nat|null|nil|none|missing|unknown|no data|\\n|[-–—−.*?/_]+"
    rf"|{_SIGN}?(?:inf|infinity|∞|1\.#[a-z0]+)|#[a-z/0]+[!?]|#n/a|#nv|#n/d|#{{3,}}|err:[0-9]+)"
)
_PLAIN_PATTERN = r"^[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?$"
_SLICE_SIZE = 1 << 17  # cells converted at a time


def _build_number_pattern(mark: str, group: str) -> str:
    """Return the pattern of a number with this decimal `mark`, valid in Python and in RE2."""
    integer = (
        rf"[0-9]+|[1-9][0-9]{{0,2}}(?:[{group}][0-9]{{3}})+"
        rf"|[1-9][0-9]?(?:[{group}][0-9]{{2}})+[{group}][0-9]{{3}}"  # lakhs and crores
        rf"|[1-9][0-9]{{0,2}}(?:(?:{_SPACE}|['’])[0-9]{{3}})+"
    )
    fraction = "[.][0-9]*" if mark == "." else ",[0-9]+"
    digits = rf"(?:(?:{integer})(?:{fraction})?|[{mark}][0-9]+)"
    digits += rf"(?:(?:[eE]{_SIGN}?|[dD][-+])[0-9]+)?"
    money = f"(?:{_CURRENCY}{_SPACE}*)"
    unit = f"(?:{_SPACE}?(?:%|°|{_CURRENCY}))?"
    signed = f"(?:{_SIGN}{_SPACE}?{money}?|{money}{_SIGN}?)?{digits}{unit}"
    return rf"""(?:'?{signed}|="{signed}"|{money}?{digits}-|{money}?\({money}?{digits}{unit}\))"""


POINT_PATTERN, COMMA_PATTERN = _build_number_pattern(".", ","), _build_number_pattern(",", ".")
# The full grammar takes longer to compile than a small file to read, so these come first.
_match_plain = re.compile(r"-?(?:([1-9][0-9]{0,2}\.[0-9]{3})|[0-9]+(\.[0-9]+)?)").fullmatch
_match_word = re.compile(r"[^0-9]*$|(?!EUR|USD|GBP|CHF|kr|zł|Kč|[A-Z]+\$)[^\W\d]").match
_is_missing = re.compile(_MISSING_PATTERN).fullmatch

_FULL_WIDTH = dict(zip("０１２３４５６７８９．，＋％", "0123456789.,+%", strict=True))
_FULL_WIDTH_TABLE = str.maketrans(_FULL_WIDTH)


def classify_cell(cell: str) -> int:
    """Return the kind of one stripped cell. A number may have either decimal mark."""
    if not cell:
        return EMPTY
    if not cell.isascii():
        cell = cell.translate(_FULL_WIDTH_TABLE)
    if any(match_marks(cell)):
        return NUMBER
    return MISSING if _is_missing(cell) else WORD


def match_marks(cell: str) -> tuple[bool, bool]:
    """Return whether `cell` is a number with a decimal point, and whether with a decimal comma."""
    if plain := _match_plain(cell):
        return True, not plain[2]
    if _match_word(cell):
        return False, False
    point, comma = (compile_pattern(p).fullmatch(cell) for p in (POINT_PATTERN, COMMA_PATTERN))
    return bool(point), bool(comma)


def find_numeric_columns(kinds: Kinds) -> Mask:
    """Return which columns of `kinds`, of shape (columns, rows), are not mostly words."""
    number_counts = np.array([np.count_nonzero(column >= NUMBER) for column in kinds])
    word_counts = np.array([np.count_nonzero(column == WORD) for column in kinds])
    return number_counts >= np.maximum(1, word_counts)


def parse_texts(cells: Sequence[str], is_comma: bool) -> Floats:
    """Return the numbers in a few cells, NaN where there is none."""
    return parse_cells(arrow.build_strings(cells), is_comma)[0]


def parse_cells(cells: Strings, is_comma: bool, is_strict: bool = False) -> tuple[Floats, Kinds]:
    """Return the value (NaN if none) and the kind of each cell.

    Parameters
    ----------
    is_comma : bool
        Whether the decimal mark is a comma.
    is_strict : bool
        Whether a number that needs the other decimal mark is a word.
    """
    values = np.full(len(cells), np.nan)
    kinds = np.empty(len(cells), dtype=np.int8)

    def fill_slice(start: int) -> None:
        part = slice(start, start + _SLICE_SIZE)
        cell_slice = arrow.combine_chunks(cells[part])
        _parse_slice(cell_slice, is_comma, is_strict, values[part], kinds[part])

    list(map_in_parallel(fill_slice, range(0, len(cells), _SLICE_SIZE)))
    is_overflow = np.isinf(values)
    values[is_overflow], kinds[is_overflow] = np.nan, MISSING
    return values, kinds


def _parse_slice(
    cells: Strings, is_comma: bool, is_strict: bool, values: Floats, kinds: Kinds
) -> None:
    if arrow.can_contain(cells, " "):
        cells = pc.ascii_trim_whitespace(cells)
    is_plain = _parse_plain(
        _replace_all(cells, {".": "_", ",": "."}) if is_comma else cells, values
    )
    kinds[:] = np.where(is_plain, NUMBER, EMPTY)
    is_pending = ~is_plain & (arrow.count_bytes(cells) > 0)
    if not is_pending.any():
        return
    rows = np.flatnonzero(is_pending)
    cells = pc.utf8_trim_whitespace(arrow.filter_cells(cells, is_pending))
    cells = _replace_all(cells, _FULL_WIDTH)
    is_filled = arrow.count_bytes(cells) > 0
    is_missing = arrow.match_cells(cells, f"^(?:{_MISSING_PATTERN})$")
    kinds[rows] = np.where(is_missing, MISSING, np.where(is_filled, WORD, EMPTY))
    is_pending = is_filled & ~is_missing
    for kind, with_comma in [(NUMBER, is_comma), (OTHER_MARK, not is_comma)][: 2 - is_strict]:
        if not is_pending.any():
            break
        cells, rows = arrow.filter_cells(cells, is_pending), rows[is_pending]
        is_number = arrow.match_cells(cells, f"^{COMMA_PATTERN if with_comma else POINT_PATTERN}$")
        if is_number.any():
            numbers = arrow.filter_cells(cells, is_number)
            values[rows[is_number]] = _parse_formatted(numbers, with_comma)
            kinds[rows[is_number]] = kind
        is_pending = ~is_number


def _parse_plain(cells: Strings, values: Floats) -> Mask:
    """Fill `values` for the cells that are plain numbers such as -1.5e3, and return which are."""
    ends_in_digit = arrow.count_bytes(pc.ascii_rtrim(cells, "0123456789")) < arrow.count_bytes(
        cells
    )
    candidates = arrow.filter_cells(cells, ends_in_digit)
    with suppress(pa.ArrowInvalid):
        _cast_to_floats(candidates[:64])  # A cast that fails is slow, so it fails on a few cells.
        values[ends_in_digit] = _cast_to_floats(candidates)
        return ends_in_digit
    is_plain = ends_in_digit & arrow.match_cells(cells, _PLAIN_PATTERN)
    values[is_plain] = _cast_to_floats(arrow.filter_cells(cells, is_plain))
    return is_plain


def _cast_to_floats(cells: Strings) -> Floats:
    return arrow.to_numpy(pc.cast(cells, pa.float64()))


def _replace_all(cells: Strings, replacements: dict[str, str]) -> Strings:
    for old in arrow.find_substrings(cells, replacements):
        cells = pc.replace_substring(cells, old, replacements[old])
    return cells


def _parse_formatted(cells: Strings, is_comma: bool) -> Floats:
    """Parse cells that match the grammar, by reducing them to digits, point and exponent."""
    marks = {".": "", ",": "."} if is_comma else {",": ""}
    cells = _replace_all(cells, marks | dict.fromkeys(_MINUS_SIGNS, "-"))
    is_negative = arrow.match_cells(cells, "^[^0-9]*[-(]") | arrow.to_numpy(
        pc.ends_with(cells, "-")
    )
    digits = _replace_all(
        pc.utf8_trim(cells, _AFFIX_CHARACTERS),
        dict.fromkeys(_GROUP_SPACES + "'’", "") | {"d": "e", "D": "e"},
    )
    return _cast_to_floats(digits) * np.where(is_negative, -1, 1)
