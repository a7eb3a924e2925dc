"""A column's name as lower-case ASCII words and a unit."""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

from .units import OTHER_UNITS, UNIT_BY_SPELLING, normalize_unit

MAX_NAME_LENGTH = 200

_WORD = r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[%±#°σ]|[^\W\d_a-zA-Zσ]+"
_PLACEHOLDER = r"(?i)(v|var|col|column|field|unnamed:?|spalte|colonne|columna)[ _.]?\d+"
_TRANSLITERATION = str.maketrans("øØłŁºµμ", "oOlL°uu") | {ord("ß"): "ss", ord("æ"): "ae"}


def to_word_set(text: str) -> frozenset[str]:
    """Return the words of `text`, which are separated by white space."""
    return frozenset(text.split())


# What may follow a unit: a vertical datum or a compass direction, with its words joined.
_UNIT_SUFFIXES = to_word_set(
    "asl amsl msl aod ahd bgl bsl nn unn nhn unhn uber ngf nap snm slm navd navd88 agl hae "
    "n e w s north east west south up down"
) | {""}

# After these, a unit need not end the name: "z_mm_corrected".
_LENGTH_WORDS = to_word_set("x y z east north easting northing elev elevation height depth")


class ParsedName(NamedTuple):
    """A name split at punctuation, digits and changes of case. `words` omit the unit."""

    words: tuple[str, ...]
    unit: str = ""


@cache
def compile_pattern(pattern: str) -> re.Pattern[str]:
    """Compile `pattern` on first use, so that importing the schema stays fast."""
    return re.compile(pattern)


def parse_name(name: str) -> ParsedName:
    """Return the words of `name`, and the unit in its brackets or its suffix."""
    name = name[:MAX_NAME_LENGTH]
    if "(" in name or "[" in name:
        for match in compile_pattern(r"[(\[]([^()\[\]]{1,24})[)\]]").finditer(name):
            if match.start() and (unit := _parse_bracket(match[1].strip())):
                return ParsedName(
                    split_words(name[: match.start()] + name[match.end() - 1 :]), unit
                )
    words = split_words(name)
    if len(words) == 1 and words[0][0] in "xyz" and words[0][1:] in ("m", "mm", "cm", "km", "ft"):
        return ParsedName((words[0][0],), words[0][1:])
    for index in range(1, len(words)):
        unit = UNIT_BY_SPELLING.get(words[index], "")
        if not unit or words[index - 1] == "per":
            continue
        is_last = "".join(words[index + 1 :]) in _UNIT_SUFFIXES
        if is_last or (words[index - 1] in _LENGTH_WORDS and words[index] != "in"):
            if words[index:] == ("m", "s"):
                return ParsedName(words[:index], "m/s")
            if unit == "ft" and words[index - 1] == "us":
                return ParsedName(words[: index - 1], "ftUS")
            return ParsedName(words[:index] + words[index + 1 :], unit)
    if len(words) > 1 and words[-1] in OTHER_UNITS and not words[-2].isdigit():
        return ParsedName(words, words[-1] if words[-1] != "min" else "")
    return ParsedName(words)


def split_words(text: str) -> tuple[str, ...]:
    """Return the lower-case words of `text`, without accents."""
    if not text.isascii():
        text = compile_pattern(r"\b[Nn]°").sub("nr ", text.translate(_TRANSLITERATION))
        decomposed = unicodedata.normalize("NFKD", text)
        text = "".join(letter for letter in decomposed if not unicodedata.combining(letter))
    text = text.replace("+/-", "±").replace("+-", "±")
    return tuple(map(str.lower, compile_pattern(_WORD).findall(text)))


def is_placeholder(name: str, index: int) -> bool:
    """Return whether `name` only numbers the column at `index`, as "3" and "V3" do."""
    if name.isdecimal():
        return name in (str(index), str(index + 1))
    return not name or bool(compile_pattern(_PLACEHOLDER).fullmatch(name))


def _parse_bracket(text: str) -> str:
    """Return the unit that fills a pair of brackets, or ""."""
    unit = normalize_unit(text)
    if unit in UNIT_BY_SPELLING.values() or unit.lower() in OTHER_UNITS:
        return unit
    is_compound = set(text) & set("/^²³") and not set(text) & set("±+σ")
    return text if is_compound else ""
