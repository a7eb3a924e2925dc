"""The settings that correct a table's inferred schema. Every analysis has them."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from orthofit.data.schema.model import ERROR_FORMS
from orthofit.data.schema.overrides import NONE, ROLE_CHOICES
from orthofit.data.table import Table

from .fields import Flag, Setting
from .settings import Settings

MAX_OVERRIDES = 200


def _normalize_entries(items: Any) -> Any:
    """Accept a mapping of columns to values, and drop the entries that have no value."""
    entries = []
    for item in items:
        if isinstance(item, Mapping):
            entries += [f"{column}={_format_value(value)}" for column, value in item.items()]
        else:
            entries.append(str(item))
    return tuple(entry for entry in entries if not entry.rstrip().endswith("="))


def _format_value(value: Any) -> str:
    if isinstance(value, list | tuple | set):
        return ";".join(map(str, value)) or NONE
    return NONE if value is None else str(value)


def _define_override(metavar: str, help_text: str) -> Setting:
    return Setting(flag=Flag(help_text, metavar), resets_with_table=True)


Entries = Annotated[
    tuple[str, ...], Field(max_length=MAX_OVERRIDES), BeforeValidator(_normalize_entries)
]


class SchemaSettings(Settings):
    """Each field is a list of `COLUMN=VALUE` entries. The library also takes a dict."""

    roles: Annotated[
        Entries,
        _define_override("COLUMN=ROLE", f"what a column is: {', '.join(ROLE_CHOICES)}"),
    ] = ()
    units: Annotated[
        Entries,
        _define_override(
            "COLUMN=UNIT", "a column's unit, such as mm; a bare unit is that of all axes"
        ),
    ] = ()
    error_forms: Annotated[
        Entries,
        _define_override("COLUMN=FORM", f"what an uncertainty holds: {', '.join(ERROR_FORMS)}"),
    ] = ()
    error_targets: Annotated[
        Entries,
        _define_override("COLUMN=VARIABLE", "whose uncertainty a column is"),
    ] = ()
    no_data: Annotated[
        Entries,
        _define_override(
            "COLUMN=CODE",
            f"numbers that mean a missing value, or {NONE}; a bare code is that of all columns",
        ),
    ] = ()

    def apply_overrides(self, table: Table) -> Table:
        """Return `table` with these corrections to its schema, or raise SettingsError."""
        return table.with_overrides(self.get_values(OVERRIDE_FIELDS))


OVERRIDE_FIELDS = tuple(SchemaSettings.model_fields)
