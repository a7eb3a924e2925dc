"""The preview's table of columns, in which the user corrects the schema."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from orthofit.components.blocks import Action, Block, Buttons, Input, InputTable, Text
from orthofit.core.analysis_settings import AnalysisSettings
from orthofit.core.schema_settings import OVERRIDE_FIELDS
from orthofit.data.column import format_exact
from orthofit.data.schema.model import ERROR_FORMS, ColumnSchema
from orthofit.data.schema.overrides import NONE, NUMERIC_ROLES, ROLE_CHOICES
from orthofit.data.table import Table
from orthofit.errors import SettingsError

PAGE_SIZE = 12
MAX_TARGET_OPTIONS = 200
HINT = f'Type "{NONE}" to remove a unit or to keep no-data codes as numbers.'
COLUMN_HEADER = ("Column", "Role", "Unit", "No-data codes", "Why")
UNCERTAINTY_HEADER = ("Uncertainty", "Of", "Form", "Why")

_ROLE_LABELS = {role: role.replace("_", " ") for role in ROLE_CHOICES}
_TEXT_ROLE_LABELS = {role: role for role in ROLE_CHOICES if role not in NUMERIC_ROLES}
_FORM_LABELS = {key: form.label for key, form in ERROR_FORMS.items()}


def build_column_editor(table: Table, settings: AnalysisSettings) -> list[Block]:
    """Return one page of the table's columns, with an input for each part of their schema."""
    with suppress(SettingsError):  # the view reports it
        table = settings.apply_overrides(table)
    column_count = len(table.columns)
    start = min(settings.first_column, column_count) - 1
    schemas = table.schema.columns[start : start + PAGE_SIZE]
    rows = [_build_column_row(table, schema, settings) for schema in schemas]
    blocks: list[Block] = [InputTable("What each column is", COLUMN_HEADER, rows)]
    if uncertainties := [schema for schema in schemas if schema.error_form]:
        rows = [_build_uncertainty_row(table, schema, settings) for schema in uncertainties]
        blocks.append(InputTable("Uncertainties", UNCERTAINTY_HEADER, rows))
    extent = f"Columns {start + 1:,} to {start + len(schemas):,} of {column_count:,}. "
    blocks.append(Text(extent + HINT if column_count > PAGE_SIZE else HINT, "aside"))
    actions = _list_page_actions(start, column_count)
    if any(settings.get_values(OVERRIDE_FIELDS).values()):
        actions.append(Action("Undo my changes to columns", dict.fromkeys(OVERRIDE_FIELDS, ())))
    return [*blocks, Buttons(actions)] if actions else blocks


def _create_input(
    settings: AnalysisSettings,
    name: str,
    label: str,
    setting: str,
    value: str,
    options: Mapping[str, str] | None = None,
) -> Input:
    entries = [entry for entry in getattr(settings, setting) if entry.rpartition("=")[0] != name]
    return Input(f"{label} of {name}", value, setting, entries, f"{name}=", options or {})


def _build_column_row(
    table: Table, schema: ColumnSchema, settings: AnalysisSettings
) -> list[str | Input]:
    create_input = partial(_create_input, settings, schema.name)
    column, role = table.get_column(schema.name), schema.axis or schema.role
    if not column.numeric:
        menu = create_input("Role", "roles", role, {role: role} | _TEXT_ROLE_LABELS)
        return [schema.name, menu, "", "", schema.role_evidence.detail]
    codes = "; ".join(map(format_exact, column.no_data.codes))
    return [
        schema.name,
        create_input("Role", "roles", role, _ROLE_LABELS),
        create_input("Unit", "units", schema.unit),
        create_input("No-data codes", "no_data", codes or _describe_absent_codes(table, schema)),
        schema.role_evidence.detail,
    ]


def _build_uncertainty_row(
    table: Table, schema: ColumnSchema, settings: AnalysisSettings
) -> list[str | Input]:
    create_input = partial(_create_input, settings, schema.name)
    names = [schema.error_target, *table.schema.measurements[:MAX_TARGET_OPTIONS]]
    targets = {name: name or "unknown" for name in names}
    return [
        schema.name,
        create_input("Variable", "error_targets", schema.error_target, targets),
        create_input("Form", "error_forms", schema.error_form, _FORM_LABELS),
        schema.error_form_evidence.detail,
    ]


def _describe_absent_codes(table: Table, schema: ColumnSchema) -> str:
    if table.get_column(schema.name).declared_no_data == ():
        return NONE
    return "0, 0, 0" if len(table.get_origin_rows([schema.name])) else ""


def _list_page_actions(start: int, column_count: int) -> list[Action]:
    last = (column_count - 1) // PAGE_SIZE * PAGE_SIZE
    pages = {"First": 0, "Previous": start - PAGE_SIZE, "Next": start + PAGE_SIZE, "Last": last}
    if last <= PAGE_SIZE:
        del pages["First"], pages["Last"]
    return [
        Action(f"{label} columns", {"first_column": index + 1})
        for label, index in pages.items()
        if 0 <= index < column_count and index != start
    ]
