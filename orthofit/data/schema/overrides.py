"""The user's corrections to the inferred schema, each written `COLUMN=VALUE`."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from orthofit.data.column import Column
from orthofit.errors import MissingColumnError, SettingsError

from .model import AXES, ERROR_FORMS, ROLES
from .units import normalize_unit

ALL_COLUMNS = ""  # the key of an entry that names no column
NONE = "none"
ROLE_CHOICES = (*(role for role in ROLES if role != "coordinate"), *AXES)
NUMERIC_ROLES = ("measurement", "uncertainty", *AXES)
MAX_UNIT_LENGTH = 24


@dataclass(frozen=True, eq=False)
class SchemaOverrides:
    """Values by column name. A role may be an axis. `units` and `no_data` accept `ALL_COLUMNS`."""

    roles: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    error_forms: Mapping[str, str] = field(default_factory=dict)
    error_targets: Mapping[str, str] = field(default_factory=dict)
    no_data: Mapping[str, tuple[float, ...]] = field(default_factory=dict)

    def get_no_data(self, column: Column) -> tuple[float, ...] | None:
        """Return the no-data codes declared for `column`, or None if they are to be detected.

        Codes for all columns add to the detected ones. A column's own codes replace them.
        """
        if column.name in self.no_data:
            return self.no_data[column.name]
        codes = self.no_data.get(ALL_COLUMNS)
        return tuple(sorted({*codes, *column.no_data.codes})) if codes else codes


def parse_overrides(
    entries: Mapping[str, Sequence[str]], resolve_name: Callable[[str], str]
) -> SchemaOverrides:
    """Parse the `entries` of each field of `SchemaOverrides`.

    A later entry for a column replaces an earlier one, except that no-data codes accumulate.

    Parameters
    ----------
    entries : mapping of str to sequence of str
        `COLUMN=VALUE` texts by field name.
    resolve_name : callable
        Returns the name of the column with a name or position.

    Raises
    ------
    SettingsError
        If an entry is malformed or names no column of the table.
    """

    def parse_field(parameter: str, parse_value: Callable[[str, str], Any]) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for entry in entries.get(parameter, ()):
            reference, _, text = entry.rpartition("=")
            if not reference and parameter not in ("units", "no_data"):
                raise _create_error(parameter, entry, "COLUMN=VALUE")
            try:
                name = resolve_name(reference) if reference else ALL_COLUMNS
                value = parse_value(parameter, text.strip())
            except MissingColumnError as error:
                raise SettingsError(
                    str(error), parameter=parameter, value=entry, suggestion={parameter: ()}
                ) from None
            values[name] = values.get(name, ()) + value if parameter == "no_data" else value
        return values

    return SchemaOverrides(
        parse_field("roles", lambda name, text: _parse_choice(name, text, ROLE_CHOICES)),
        parse_field("units", _parse_unit),
        parse_field("error_forms", lambda name, text: _parse_choice(name, text, ERROR_FORMS)),
        parse_field("error_targets", lambda _, text: resolve_name(text)),
        parse_field("no_data", _parse_codes),
    )


def _create_error(parameter: str, value: str, requirement: str) -> SettingsError:
    error = SettingsError.from_value(parameter, value, requirement)
    error.suggestion = {parameter: ()}
    return error


def _parse_choice(parameter: str, text: str, choices: Collection[str]) -> str:
    value = text.lower().replace("σ", "sigma").replace("%", "percent")
    if value not in choices:
        raise _create_error(parameter, text, f"COLUMN= and one of {', '.join(choices)}")
    return value


def _parse_unit(parameter: str, text: str) -> str:
    if len(text) > MAX_UNIT_LENGTH:
        raise _create_error(parameter, text, f"a unit of at most {MAX_UNIT_LENGTH} characters")
    return "" if text.lower() == NONE else normalize_unit(text)


def _parse_codes(parameter: str, text: str) -> tuple[float, ...]:
    if text.lower() == NONE:
        return ()
    try:
        codes = tuple(map(float, text.replace("−", "-").replace(";", " ").split()))
    except ValueError:
        codes = ()
    if not codes or not all(map(math.isfinite, codes)):
        raise _create_error(parameter, text, f'numbers separated by ";" or spaces, or "{NONE}"')
    return codes
