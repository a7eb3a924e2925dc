"""The schema of one column, and the values that its fields can take."""

from typing import NamedTuple

ROLES = ("measurement", "coordinate", "identifier", "time", "group", "uncertainty", "comment")
EAST, NORTH, UP = range(3)


class Axis(NamedTuple):
    """The direction in which a coordinate increases."""

    dimension: int  # EAST, NORTH or UP
    sign: int = 1
    is_geographic: bool = False


AXES = {
    "east": Axis(EAST),
    "north": Axis(NORTH),
    "up": Axis(UP),
    "down": Axis(UP, -1),
    "west": Axis(EAST, -1),
    "south": Axis(NORTH, -1),
    "longitude": Axis(EAST, 1, True),
    "latitude": Axis(NORTH, 1, True),
    "west_longitude": Axis(EAST, -1, True),
    "south_latitude": Axis(NORTH, -1, True),
}


class ErrorForm(NamedTuple):
    """How an uncertainty column relates to the SD: SD = (value / multiple) ** exponent."""

    label: str
    multiple: float = 1.0
    is_percent: bool = False
    exponent: float = 1.0


ERROR_FORMS = {
    "1sigma": ErrorForm("1σ"),
    "2sigma": ErrorForm("2σ", 2),
    "3sigma": ErrorForm("3σ", 3),
    "ci95": ErrorForm("95% half-width", 1.959963984540054),
    "percent": ErrorForm("1σ in percent", 1, True),
    "2sigma_percent": ErrorForm("2σ in percent", 2, True),
    "3sigma_percent": ErrorForm("3σ in percent", 3, True),
    "ci95_percent": ErrorForm("95% half-width in percent", 1.959963984540054, True),
    "variance": ErrorForm("variance", exponent=0.5),
    "weight": ErrorForm("weight, 1/σ²", exponent=-0.5),
    "correlation": ErrorForm("correlation of errors"),
}


class Evidence(NamedTuple):
    """The basis of one inference. `source` is "user", "format", "header", "values" or ""."""

    source: str = ""
    detail: str = ""


NO_EVIDENCE = Evidence()
FROM_USER = Evidence("user", "declared by the user")
FROM_FORMAT = Evidence("format", "stated in the file")
FROM_HEADER = Evidence("header", "from its name")


class ColumnSchema(NamedTuple):
    """What one column is. Its no-data codes are `Column.no_data`, which needs a full pass.

    Attributes
    ----------
    role : str
        One of `ROLES`.
    axis : str
        A key of `AXES` for a coordinate, else "".
    error_form : str
        A key of `ERROR_FORMS` for an uncertainty, else "".
    error_target : str
        The column whose uncertainty this is, or "" if unknown.
    traits : frozenset of str
        "constant", "empty", "sparse" (mostly missing), "censored" (mostly limits such as `<65`),
        "code" (a few whole numbers, repeated), "binary", "sequence" (counts the rows, but may be a
        controlled variable) and "unnamed".
    """

    name: str
    role: str
    role_evidence: Evidence = NO_EVIDENCE
    unit: str = ""
    unit_evidence: Evidence = NO_EVIDENCE
    axis: str = ""
    error_form: str = ""
    error_form_evidence: Evidence = NO_EVIDENCE
    error_target: str = ""
    traits: frozenset[str] = frozenset()
