"""Units of length and angle, by their spellings."""

METRES_PER_UNIT = {
    "nm": 1e-9,
    "µm": 1e-6,
    "mm": 1e-3,
    "cm": 1e-2,
    "dm": 0.1,
    "m": 1.0,
    "km": 1e3,
    "Å": 1e-10,
    "in": 0.0254,
    "ft": 0.3048,
    "ftUS": 1200 / 3937,
    "yd": 0.9144,
    "mi": 1609.344,
}
DEGREES = "°"

_SPELLINGS = {
    "nm": "nm nanometre nanometres nanometer nanometers",
    "µm": "µm μm um micron microns micrometre micrometres micrometer micrometers",
    "mm": "mm мм millimetre millimetres millimeter millimeters",
    "cm": "cm см centimetre centimetres centimeter centimeters",
    "dm": "dm",
    "m": "m м metre metres meter meters metros metri masl mamsl maod mahd mbgl mbsl msnm mnn",
    "km": "km км kilometre kilometres kilometer kilometers",
    "Å": "å angstrom angstroms",
    "in": "in inch inches",
    "ft": "ft foot feet ift",
    "ftUS": "ftus usft sft usfeet ussurveyfoot ussurveyfeet",
    "yd": "yd yard yards",
    "mi": "mi mile miles",
    "px": "px pix pixel pixels",
    DEGREES: "° deg degree degrees dd grad decimaldegrees degreeseast degreesnorth",
    "%": "% pct percent",
}
UNIT_BY_SPELLING = {word: unit for unit, words in _SPELLINGS.items() for word in words.split()}
# Suffixes that rule out a position. Longer units are recognized by a slash or an exponent.
_OTHER_UNIT_WORDS = (
    "s ms sec min g kg mg ug lb v mv ma pa kpa mpa bar hz ppm ppb ml nt ut μt °c °f degc kn rad"
)
OTHER_UNITS = frozenset(_OTHER_UNIT_WORDS.split())


def normalize_unit(text: str) -> str:
    """Return the standard symbol of a known unit, and any other text as it is."""
    return UNIT_BY_SPELLING.get(text.lower().replace(" ", "").replace("_", ""), text)


def can_be_position_unit(unit: str) -> bool:
    """Return whether a coordinate can have `unit`: any but a known unit of something else."""
    return unit != "%" and unit.lower() not in OTHER_UNITS and not set(unit) & set("/^²³")


def get_conversion_factor(source: str, target: str) -> float:
    """Return the factor from `source` to `target`, or 1 unless both are units of length."""
    if source == target or not (source in METRES_PER_UNIT and target in METRES_PER_UNIT):
        return 1.0
    return METRES_PER_UNIT[source] / METRES_PER_UNIT[target]
