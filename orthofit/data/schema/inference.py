"""Inference of a table's schema. Evidence ranks: the user, the format, the header, the values."""

from collections.abc import Sequence, Set

from orthofit.data.column import Column
from orthofit.errors import SettingsError

from .axes import assign_unnamed_axes, find_coordinate_sets
from .axis_names import GLUED
from .coordinate import USER, Coordinate
from .model import AXES, FROM_FORMAT, FROM_HEADER, FROM_USER, NO_EVIDENCE, ROLES, ColumnSchema
from .overrides import ALL_COLUMNS, NUMERIC_ROLES, SchemaOverrides
from .profile import Profile, profile_columns
from .roles import (
    Role,
    find_calendar_words,
    find_homonyms,
    infer_leading_role,
    infer_numeric_role,
    infer_text_role,
    list_traits,
)
from .table_schema import ColumnDefaults, Schema
from .uncertainty import find_uncertainties, infer_error_form
from .units import normalize_unit

MAX_LEADING_COLUMNS = 3


def infer_schema(
    columns: Sequence[Column], overrides: SchemaOverrides, defaults: ColumnDefaults
) -> Schema:
    """Return the schema of `columns`, from a bounded sample of their rows.

    Raises
    ------
    SettingsError
        If `overrides` give a column of text a role that needs numbers.
    """
    profiles = profile_columns(columns)
    calendar_words = find_calendar_words(profiles)
    schemas = [_describe_column(profile, overrides, calendar_words) for profile in profiles]
    for position in find_homonyms(profiles):
        if schemas[position].role_evidence == FROM_HEADER:
            schemas[position] = schemas[position]._replace(role="measurement")
    numeric = [profile for profile in profiles if profile.column.numeric]
    _assign_uncertainties(numeric, schemas, overrides)
    coordinates = _assign_coordinates(numeric, schemas)
    if ALL_COLUMNS in overrides.units:
        unit = overrides.units[ALL_COLUMNS]
        for position, schema in enumerate(schemas):
            is_length = schema.axis and not AXES[schema.axis].is_geographic
            if is_length and schema.name not in overrides.units:
                schemas[position] = schema._replace(unit=unit, unit_evidence=FROM_USER)
    return Schema(tuple(schemas), tuple(profiles), coordinates, defaults)


def _describe_column(
    profile: Profile, overrides: SchemaOverrides, calendar_words: Set[str]
) -> ColumnSchema:
    """Return what can be inferred about a column without looking at the others."""
    column, metadata = profile.column, profile.column.metadata
    if column.name in overrides.units:
        unit, unit_evidence = overrides.units[column.name], FROM_USER
    elif metadata.unit:
        unit, unit_evidence = normalize_unit(metadata.unit), FROM_FORMAT
    else:
        unit = profile.name.unit if column.numeric else ""
        unit_evidence = FROM_HEADER if unit else NO_EVIDENCE
    declared = overrides.roles.get(column.name, "")
    is_uncertainty = column.name in overrides.error_targets or column.name in overrides.error_forms
    if is_uncertainty and not declared:
        declared = "uncertainty"
    if declared in NUMERIC_ROLES and not column.numeric:
        raise SettingsError(
            f'"{column.name}" holds text, so its role cannot be {declared}.',
            parameter="roles",
            value=declared,
            suggestion={"roles": ()},
        )
    if declared:
        role = Role("coordinate" if declared in AXES else declared, FROM_USER)
    elif metadata.role in ROLES and metadata.role != "coordinate":
        role = Role(metadata.role, FROM_FORMAT)
    elif column.numeric:
        # A logger's units row also labels its record numbers and timestamps.
        stated_unit = "" if unit in ("RN", "TS", "#", "-") else unit
        role = infer_numeric_role(profile, stated_unit, calendar_words)
    else:
        role = infer_text_role(profile)
    traits = role.traits.union(own_traits) if (own_traits := list_traits(profile)) else role.traits
    axis = declared if declared in AXES else ""
    return ColumnSchema(
        column.name, role.name, role.evidence, unit, unit_evidence, axis, traits=traits
    )


def _is_inferred(schema: ColumnSchema) -> bool:
    return schema.role_evidence not in (FROM_USER, FROM_FORMAT)


def _assign_uncertainties(
    numeric: Sequence[Profile], schemas: list[ColumnSchema], overrides: SchemaOverrides
) -> None:
    matches = {match.profile.position: match for match in find_uncertainties(numeric)}
    previous = ""
    units = {schema.name: schema.unit for schema in schemas}
    for profile in numeric:
        schema, match = schemas[profile.position], matches.get(profile.position)
        if match and _is_inferred(schema) and not profile.column.metadata.axis:
            schema = schema._replace(role="uncertainty", role_evidence=FROM_HEADER)
        if schema.role != "uncertainty":
            previous = schema.name
            continue
        target = (match.target.column.name if match.target else "") if match else previous
        target = overrides.error_targets.get(schema.name, target)
        if schema.name in overrides.error_forms:
            form, evidence = overrides.error_forms[schema.name], FROM_USER
        elif match and match.form:
            form, evidence = match.form, FROM_HEADER
        else:
            form, evidence = infer_error_form(
                schema.name, profile.name.words, schema.unit, target, units.get(target, "")
            )
        schemas[profile.position] = schema._replace(
            error_form=form, error_form_evidence=evidence, error_target=target
        )


def _assign_coordinates(numeric: Sequence[Profile], schemas: list[ColumnSchema]) -> tuple[str, ...]:
    """Mark the coordinates, and return the names of the default east, north and vertical."""
    units = [schema.unit for schema in schemas]
    declared = {position: schema.axis for position, schema in enumerate(schemas) if schema.axis}
    candidates = [
        profile
        for profile in numeric
        if (schema := schemas[profile.position]).axis
        or (_is_inferred(schema) and schema.role != "uncertainty" and "empty" not in schema.traits)
    ]
    sets = find_coordinate_sets(candidates, units, declared)
    _mark_coordinates(sets, schemas)
    _mark_leading_columns(numeric, schemas, bool(sets))
    if not sets or len(sets[0]) < 3:
        unnamed = [
            profile
            for profile in candidates
            if profile.is_unnamed and schemas[profile.position].role == "measurement"
        ]
        chosen = [
            Coordinate(profile, declared[profile.position], FROM_USER, USER)
            for profile in candidates
            if profile.position in declared
        ]
        if unnamed and (
            completed := assign_unnamed_axes(unnamed, units, sets[0] if sets else chosen)
        ):
            sets = [completed]
            _mark_coordinates(sets, schemas)
    if not sets:
        return ()
    # Names such as "Xcenter" are too weak to displace three measurements in front of them.
    east = sets[0][0]
    preceding_count = sum(each.role == "measurement" for each in schemas[: east.profile.position])
    if east.rank == GLUED and preceding_count >= 3:
        return ()
    return tuple(coordinate.profile.column.name for coordinate in sets[0][:3])


def _mark_leading_columns(
    numeric: Sequence[Profile], schemas: list[ColumnSchema], has_coordinates: bool
) -> None:
    """Mark the point numbers, codes and times that precede the coordinates."""
    for index, profile in enumerate(numeric[:MAX_LEADING_COLUMNS]):
        schema = schemas[profile.position]
        if schema.role in ("identifier", "time", "group"):
            continue
        if schema.role != "measurement" or not _is_inferred(schema):
            return
        following = numeric[index + 1 : index + 4]
        # After a point number, whole numbers are a code only if a decimal height remains.
        if index and (not profile.is_unnamed or any(p.statistics.is_whole for p in following)):
            return
        if not (role := infer_leading_role(profile, following, has_coordinates)):
            return
        schemas[profile.position] = schema._replace(
            role=role.name, role_evidence=role.evidence, traits=schema.traits | role.traits
        )


def _mark_coordinates(sets: Sequence[Sequence[Coordinate]], schemas: list[ColumnSchema]) -> None:
    for coordinates in reversed(sets):
        for profile, axis, evidence, *_ in coordinates:
            schema = schemas[profile.position]
            schemas[profile.position] = schema._replace(
                role="coordinate",
                role_evidence=evidence,
                axis=axis,
                traits=schema.traits - {"sequence", "code"},
            )
