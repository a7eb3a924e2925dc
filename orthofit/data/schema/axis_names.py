"""The axis that a column's name suggests. `axes` decides whether other columns confirm it."""

from collections.abc import Sequence
from typing import NamedTuple

from .names import compile_pattern, to_word_set
from .units import DEGREES

# Ranks: "px", "x", "east" and "easting". A strong word means a coordinate in any context.
GLUED, LETTER, WORD, STRONG_WORD = range(4)

_STRONG_WORDS = {
    "east": "easting eastings rechtswert ostwert ostkoordinate ostlig itakoordinaatti",
    "north": "northing northings hochwert nordwert nordkoordinate nordlig pohjoiskoordinaatti",
    "west": "westing",
    "south": "southing",
    "longitude": "longitude longitud longitudine langengrad laengengrad lengtegraad lon lng "
    "долгота",
    "latitude": "latitude latitud latitudine breitengrad breedtegraad lat широта",
    "up": "elevation elev elv ele altitude alt altitud altitudine elevacion elevacao elevazione "
    "rl gelandehohe seehohe",
    "down": "tvd tvdss teufe",
}
_WORDS = {
    "east": "east est este leste ost osten oest oost rechts ita wschod vychod kelet восток",
    "north": "north nord norden norte noord norr hoch pohjoinen polnoc sever eszak север",
    "west": "west ouest oeste ovest",
    "south": "south sud sued sur zuid",
    "longitude": "long",
    "up": "up ahd aod masl height hgt ht level hohe hoehe hoogte hojd hojde "
    "hoyde hoejde kote cote cota quota "
    "altura altezza hauteur korkeus wysokosc rzedna vyska magassag высота отметка",
    "down": "down depth dept tiefe diepte djup dybde profondeur profundidad profundidade "
    "profondita syvyys glebokosc hloubka глубина",
}
_LETTERS = {"east": "x e rw", "north": "y n hw", "up": "z h u"}
_AXIS_BY_WORD = {
    word: (axis, rank)
    for rank, table in ((LETTER, _LETTERS), (WORD, _WORDS), (STRONG_WORD, _STRONG_WORDS))
    for axis, words in table.items()
    for word in words.split()
}
# German for length and width, which are coordinates only in degrees.
GEOGRAPHIC_HOMONYMS = {"lange": "longitude", "laenge": "longitude", "breite": "latitude"}
_AFFIXES = (
    "coordinates?|coords?|koordinaten?|koord|position|pos|point|utm|gps|wert|axis"
    "|local|grid|ortho|decimal|geo"
)
_QUALIFIERS = to_word_set(
    "coord coords coordinate coordinates koord koordinate koordinaten coordenada coordonnee pos "
    "position point pt punkt wert value axis utm gps gnss gk grid map local geo decimal in wgs "
    "geometry ground surface terrain collar ortho orthometric ellipsoid ellipsoidal ell true "
    "vertical reduced above below sea mean msl asl amsl aod ahd bgl nn nhn uber ngf nap positive "
    "water groundwater seabed bed top base bottom floor existing measured"
)
# Components of vectors other than positions.
_VECTOR_STEMS = to_word_set(
    "n nor normal s sd se sig sigma err error std w v vel velocity a acc accel acceleration gyro "
    "g mag b m f force r rot rotation q quat orientation scale size min max wind"
)
# A height or a depth of these is a size, even beside coordinates.
SIZE_WORDS = to_word_set(
    "tree plant canopy crown stem bill body wave snow antenna instrument inst target rod prism "
    "pole geoid level"
)
_VECTOR_NAMES = to_word_set("coordinates coordinate coords coord position pos xyz point location")


class AxisName(NamedTuple):
    """An axis, the rank of the evidence for it, and the rest of the name."""

    axis: str
    rank: int
    stem: str
    letter: str = ""  # the name's axis letter, if it has no axis word


def parse_axis_name(words: Sequence[str], unit: str) -> AxisName | None:
    """Return the axis that the `words` of a name suggest, or None."""
    if len(words) >= 2 and words[-2] in _VECTOR_NAMES and words[-1] in ("1", "2", "3"):
        is_geojson = "geometry" in words and words[-2] == "coordinates"
        axes = ("longitude", "latitude", "up") if is_geojson else ("east", "north", "up")
        index, stem = int(words[-1]) - 1, "".join(words[:-1])
        return AxisName(axes[index], WORD if is_geojson else LETTER, stem, "xyz"[index])
    if "utm" in words:  # the hemisphere of a zone, as in "UTM33N_E", is not an axis
        stripped = compile_pattern(r"(\d) [ns]\b").sub(r"\1", " ".join(words), 1).split()
        words = stripped if _AXIS_BY_WORD.keys() & stripped else words
    if unit == DEGREES or "geo" in words or "geogr" in words:
        words = [GEOGRAPHIC_HOMONYMS.get(word, word) for word in words]
    if len(words) == 1 and words[0] not in _AXIS_BY_WORD:
        return _parse_glued_name(words[0])
    matches = [_AXIS_BY_WORD[word] for word in words if word in _AXIS_BY_WORD]
    if not matches:
        return None
    axis, rank = max(matches, key=lambda match: (match[1], match[0] == "down"))
    if axis == "longitude" and not {"w", "west"}.isdisjoint(words):
        axis = "west_longitude"
    elif axis == "latitude" and not {"s", "south"}.isdisjoint(words):
        axis = "south_latitude"
    ignored = ("w", "s") if "itude" in axis else ()
    stem = "".join(
        word
        for word in words
        if word not in _AXIS_BY_WORD and word not in _QUALIFIERS and word not in ignored
    )
    letter = ""
    if rank == LETTER:
        letters = [word for word in words if word in _AXIS_BY_WORD]
        # In "X (N)", the compass letter decides.
        letters = [each for each in letters if each not in "xy"] or letters
        if len({_AXIS_BY_WORD[each] for each in letters}) > 1:
            return None
        letter = "z" if "z" in letters else letters[0]
        axis = _AXIS_BY_WORD[letter][0]
    if stem == "m" and letter not in ("x", "y", "z"):  # "mE", "mN", "mRL"
        stem = ""
    return None if stem in _VECTOR_STEMS else AxisName(axis, rank, stem, letter)


def _parse_glued_name(word: str) -> AxisName | None:
    """Parse a name without separators: "xcoord", "utme", "gpslat", "px"."""
    core = compile_pattern(f"^({_AFFIXES})|({_AFFIXES})$").sub("", word)
    if core in _AXIS_BY_WORD:
        axis, rank = _AXIS_BY_WORD[core]
        return AxisName(axis, rank, "", core if rank == LETTER else "")
    if word[0] == "m" and word[1:] in ("e", "n", "rl"):
        return parse_axis_name(("m", word[1:]), "")
    for letter, stem in ((word[-1], word[:-1]), (word[0], word[1:])):
        if letter in "xyz" and stem not in _VECTOR_STEMS - {"m"} and len(stem) <= 6:
            return AxisName(_AXIS_BY_WORD[letter][0], GLUED, stem, letter)
    return None
