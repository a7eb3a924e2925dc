"""The schema in words and as JSON."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from orthofit.data.column import Column, format_exact
from orthofit.data.options import quote_text

from .frame import CoordinateSystem
from .model import AXES, ERROR_FORMS, ColumnSchema
from .roles import COUNTS_ROWS
from .table_schema import Schema

MAX_LISTED_COLUMNS = 6
MAX_NAME_LENGTH = 40

_TRAIT_LABELS = {
    "empty": "empty",
    "constant": "constant",
    "censored": "mostly limits",
    "sparse": "mostly missing",
}


def summarize_schema(schema: Schema, system: CoordinateSystem, auxiliary: Collection[str]) -> str:
    """Return one line that says which columns are used as what, and which are not used.

    Parameters
    ----------
    schema : Schema
    system : CoordinateSystem
        The fitted columns.
    auxiliary : collection of str
        The other columns that the analysis uses, such as errors and groups.
    """
    fitted = {column.name for column in system.columns}
    if system.frame is None:
        parts = ["used: " + _join_columns([_format_name(column) for column in system.columns])]
    else:
        ordered = sorted(system.columns, key=lambda column: AXES[column.axis].dimension)
        parts = [", ".join(f"{c.axis.replace('_', ' ')}: {_format_name(c)}" for c in ordered)]
    if system.unit and (system.frame is not None or system.converted_indices):
        parts[0] += f", in {system.unit}"
    others = [column for column in schema.columns if column.name not in fitted]
    # Columns that were passed over come before measurements that merely were not needed.
    others.sort(key=lambda column: column.role == "measurement" and not column.traits)
    for title, is_used in (("with", True), ("not used", False)):
        columns = [column for column in others if (column.name in auxiliary) == is_used]
        if columns:
            listed = [
                f"{_format_name(c)} ({describe_role(c)})" for c in columns[:MAX_LISTED_COLUMNS]
            ]
            parts.append(f"{title}: {_join_columns(listed, len(columns))}")
    return "; ".join(parts)


def describe_role(column: ColumnSchema) -> str:
    """Return the role of `column`, or the trait that keeps it out of the defaults."""
    if column.role == "uncertainty" and column.error_target:
        return f"{ERROR_FORMS[column.error_form].label} of {column.error_target[:MAX_NAME_LENGTH]}"
    if column.role == "measurement" and column.role_evidence == COUNTS_ROWS:
        return COUNTS_ROWS.detail
    labels = [label for trait, label in _TRAIT_LABELS.items() if trait in column.traits]
    return labels[0] if labels and column.role in ("measurement", "comment") else column.role


def describe_no_data(columns: Sequence[Column]) -> list[str]:
    """Return a sentence for the no-data codes that occur in each of the first few `columns`."""
    affected = [column for column in columns if column.no_data.codes and len(column.unusable)]
    notes = []
    for column in affected[:MAX_LISTED_COLUMNS]:
        values = column.values[column.unusable]
        codes = values[np.isfinite(values)]
        if len(codes):
            listing = " and ".join(map(format_exact, np.unique(codes).tolist()))
            cells = "1 cell was" if len(codes) == 1 else f"{len(codes):,} cells were"
            notes.append(
                f"In {quote_text(column.name)}, {listing} means no data: {cells} taken as missing."
            )
    if len(affected) > MAX_LISTED_COLUMNS:
        notes.append(f"{len(affected) - MAX_LISTED_COLUMNS:,} more columns have no-data codes.")
    return notes


def describe_censoring(column: Column) -> str:
    """Return a sentence about the censored cells of `column`, which must have some."""
    rows = column.censored.rows
    example = quote_text(column.format_cells(rows[:1])[0])
    return (
        f"{quote_text(column.name)} has a limit such as {example} instead of a value in "
        f"{len(rows):,} of {len(column.values):,} rows"
    )


def describe_sparse_columns(columns: Sequence[Column]) -> list[str]:
    """Return a sentence for each unused column of `columns` that is mostly text such as `<LOD`."""
    notes = []
    for column in columns[:MAX_LISTED_COLUMNS]:
        if example := next(filter(None, column.format_cells(column.unusable[:20])), ""):
            notes.append(
                f"{quote_text(column.name)} has no value in {len(column.unusable):,} of "
                f"{len(column.values):,} rows, such as {quote_text(example)}, and is not used."
            )
    return notes


def to_schema_record(
    schema: Schema, system: CoordinateSystem, used: Collection[str]
) -> dict[str, Any]:
    """Return the `schema` key of `--json`, without its `summary`."""
    fitted = {column.name: column for column in system.columns}
    record: dict[str, Any] = {"frame": None, "unit": system.unit or None, "origin": None}
    if system.frame is not None:
        record["frame"] = {column.axis: column.name for column in system.columns}
    if plane := system.tangent_plane:
        record["origin"] = {"longitude": plane.longitude, "latitude": plane.latitude}
    record["columns"] = [
        _to_column_record(fitted.get(column.name, column), profile.column, column.name in used)
        for column, profile in zip(schema.columns, schema.profiles, strict=True)
    ]
    return record


def _to_column_record(schema: ColumnSchema, column: Column, is_used: bool) -> dict[str, Any]:
    """Omit the keys that do not apply. Only used columns are searched for no-data codes."""
    record: dict[str, Any] = {"name": schema.name, "role": schema.role, "used": is_used}
    evidence = {"role": schema.role_evidence}
    if schema.axis:
        record["axis"] = schema.axis
    if schema.unit:
        record["unit"], evidence["unit"] = schema.unit, schema.unit_evidence
    if schema.error_form:
        record |= {"error_form": schema.error_form, "error_of": schema.error_target or None}
        evidence["error_form"] = schema.error_form_evidence
    if is_used and column.no_data.codes:
        record["no_data"], evidence["no_data"] = list(column.no_data.codes), column.no_data.evidence
    record["evidence"] = {key: each._asdict() for key, each in evidence.items() if each.detail}
    return record


def _format_name(column: ColumnSchema) -> str:
    name = " ".join(column.name[: 2 * MAX_NAME_LENGTH].split())
    name = name if len(name) <= MAX_NAME_LENGTH else name[: MAX_NAME_LENGTH - 1] + "…"
    return f"column {name}" if "unnamed" in column.traits and name.isdecimal() else name


def _join_columns(texts: Sequence[str], total: int = 0) -> str:
    hidden_count = (total or len(texts)) - MAX_LISTED_COLUMNS
    listing = ", ".join(texts[:MAX_LISTED_COLUMNS])
    return f"{listing} and {hidden_count:,} more" if hidden_count > 0 else listing
