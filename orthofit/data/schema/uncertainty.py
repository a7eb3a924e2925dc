"""Which columns are uncertainties, of which variable, and in which form."""

from collections.abc import Sequence
from typing import NamedTuple

from .model import FROM_HEADER, Evidence
from .names import compile_pattern, to_word_set
from .profile import Profile

# Strong markers need no variable of the same name. The others also name measurements.
_STRONG_MARKERS = to_word_set(
    "± sd stdev stddev stderr stdv sterr err unc uncert uncertainty rsd unsicherheit incertitude "
    "incertidumbre"
)
_MARKERS = _STRONG_MARKERS | to_word_set(
    "σ sigma sig se sem std error errors dev deviation ci cv fehler erreur errore"
)
_PREFIX_MARKERS = to_word_set("s u e d w var variance")
_MODIFIERS = to_word_set("standard st abs absolute rel relative % pct percent of in int prop ext")
_SUMMARY_WORDS = to_word_set("mean avg average value val ratio")
_GLUED_MARKERS = ("sigma", "error", "err", "sig", "std", "unc", "sd", "se")
_CORRELATION_NAMES = to_word_set("rho ρ r rxy rhoxy corr correlation errcorr errorcorrelation")
_MULTIPLE = r"(?i)(?<![\d.])(?:(?<![a-z])([123])[ _-]?|([123]))(?:σ|s|sd|se|sem|sig|sigma)(?![a-z])"
_MAX_PARTIAL_MATCH_COLUMNS = 200

ASSUMED_FORM = Evidence("", "not stated, so taken as 1σ")


class Uncertainty(NamedTuple):
    """An uncertainty column, and the variable that it belongs to, if that is known."""

    profile: Profile
    target: Profile | None
    form: str = ""  # only where the match decides it; see `infer_error_form`


def find_uncertainties(profiles: Sequence[Profile]) -> list[Uncertainty]:
    """Return the uncertainty columns among the numeric `profiles`."""
    stems = [(profile, _strip_markers(profile)) for profile in profiles if not profile.is_unnamed]
    marked = {profile.position: stem for profile, stem in stems if stem is not None}
    if not marked:
        return []
    by_key = {_get_key(profile.name.words): profile for profile in reversed(profiles)}
    variables = [profile for profile in profiles if profile.position not in marked]
    uncertainties: list[Uncertainty] = []
    previous = None
    for profile in profiles:
        stem = marked.get(profile.position)
        match = None if stem is None else _match_target(profile, stem, by_key, variables, previous)
        if match:
            uncertainties.append(match)
        else:
            previous = profile
    if len(uncertainties) >= 2:
        matched = {uncertainty.profile.position for uncertainty in uncertainties}
        for profile in profiles:
            key, statistics = "".join(profile.name.words), profile.statistics
            is_bounded = statistics.minimum >= -1 and statistics.maximum <= 1
            if key in _CORRELATION_NAMES and is_bounded:
                uncertainties.append(Uncertainty(profile, None, "correlation"))
            elif key == "weights" and profile.position not in matched:
                uncertainties.append(Uncertainty(profile, None, "weight"))
    return uncertainties


def infer_error_form(
    name: str, words: Sequence[str], unit: str, target_name: str, target_unit: str
) -> tuple[str, Evidence]:
    """Return the key of `ERROR_FORMS` for an uncertainty column, and its evidence.

    A `unit` of "%" is absolute if the variable is itself in percent, unless the name says that it
    is relative.
    """
    rest = name.replace(target_name, " ", 1) if len(target_name) > 1 else name
    is_interval = compile_pattern(r"(?i)95 ?%|ci[ _]?95|95[ _]?ci").search(rest)
    has_percent_sign = unit == "%" or not {"%", "pct", "percent"}.isdisjoint(words)
    if is_interval and rest.count("%") == is_interval[0].count("%") == 1:
        has_percent_sign = False
    is_relative = not {"rsd", "cv"}.isdisjoint(words) or (
        has_percent_sign and (target_unit != "%" or not {"rel", "relative"}.isdisjoint(words))
    )
    match = compile_pattern(_MULTIPLE).search(rest)
    base = "ci95" if is_interval else f"{match[1] or match[2]}sigma" if match else ""
    if is_relative:
        return ("percent" if base in ("", "1sigma") else f"{base}_percent"), FROM_HEADER
    if base:
        return base, FROM_HEADER
    if not {"var", "variance"}.isdisjoint(words):
        return "variance", FROM_HEADER
    return "1sigma", ASSUMED_FORM


def _get_key(words: Sequence[str]) -> str:
    return "".join(word for word in words if word not in _SUMMARY_WORDS)


def _strip_markers(profile: Profile) -> list[str] | None:
    """Return the words of the name without those that mean an uncertainty, or None if none do."""
    words, name = profile.name.words, profile.column.name
    if (
        not words
        or profile.statistics.minimum < 0
        or (name.lower() == "sex" and profile.statistics.is_whole)
    ):
        return None
    if name.startswith("Se") and words[0] == "se":  # selenium
        return None
    if not _MARKERS.isdisjoint(words) or ("s" in words and compile_pattern(_MULTIPLE).search(name)):
        return [word for word in words if word not in _MARKERS and word not in _MODIFIERS]
    is_isotope_error = words[0] == "s" and len(words) > 2  # "s206Pb", unlike "U238" and "d13C"
    if (
        len(words) > 1
        and words[0] in _PREFIX_MARKERS
        and (is_isotope_error or not words[1].isdigit())
    ):
        return list(words[1:])
    if len(words) > 1 and words[-1] in ("var", "variance"):
        return list(words[:-1])
    first = words[0]
    if len(first) == 2 and first[0] in "sewdu" and first[1] in "xyz":
        return [first[1], *words[1:]]
    if first.startswith(_GLUED_MARKERS):
        marker = next(filter(first.startswith, _GLUED_MARKERS))
        return [first.removeprefix(marker), *words[1:]]
    if words[-1].endswith(_GLUED_MARKERS):
        marker = next(filter(words[-1].endswith, _GLUED_MARKERS))
        return [*words[:-1], words[-1].removesuffix(marker)]
    return None


def _match_target(
    profile: Profile,
    stem: list[str],
    by_key: dict[str, Profile],
    variables: Sequence[Profile],
    previous: Profile | None,
) -> Uncertainty | None:
    words, name = profile.name.words, profile.column.name
    has_multiple = bool(compile_pattern(_MULTIPLE).search(name))
    has_marker = has_multiple or not _MARKERS.isdisjoint(words)
    is_strong = has_multiple or not _STRONG_MARKERS.isdisjoint(words)
    is_renumbered = has_multiple and compile_pattern(r" \(\d+\)$").search(name)  # "2s (2)"
    bare_stem = _remove_form_words(stem[:-1] if is_renumbered else stem)
    for key in filter(None, (_get_key(stem), _get_key(bare_stem))):
        target = by_key.get(key)
        if target is None or target is profile:
            continue
        if has_marker:
            return Uncertainty(profile, target)
        if words[0] in ("w", f"w{key}"):
            return Uncertainty(profile, target, "weight") if key in ("x", "y", "z") else None
        if "var" in words or "variance" in words or _is_smaller(profile, target):
            return Uncertainty(profile, target)
    if not has_marker:
        return None
    if all(word.isdigit() for word in bare_stem):
        is_count = profile.statistics.is_whole and not is_strong
        if previous and not is_count and (is_strong or _is_smaller(profile, previous)):
            return Uncertainty(profile, previous)
    elif len(variables) <= _MAX_PARTIAL_MATCH_COLUMNS:
        targets = [each for each in variables if set(bare_stem) <= set(each.name.words)]
        if len(targets) == 1 and (is_strong or _is_smaller(profile, targets[0])):
            return Uncertainty(profile, targets[0])
    return Uncertainty(profile, None) if is_strong else None


def _remove_form_words(stem: Sequence[str]) -> list[str]:
    """Remove the "2", "2s" or "95" that is left at either end of a name."""
    words = list(stem)
    for index in (-1, 0):
        if words and words[index] == "s":
            del words[index]
        if words and words[index] in ("1", "2", "3", "95"):
            del words[index]
            if index == 0 and words[:1] == ["s"]:
                del words[0]
            break
    return words


def _is_smaller(profile: Profile, target: Profile) -> bool:
    """Return whether the values are small enough to be errors of `target`."""
    magnitude = max(abs(target.statistics.minimum), abs(target.statistics.maximum))
    return profile.name.unit == "%" or profile.statistics.median < magnitude / 2
