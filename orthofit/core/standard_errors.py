"""An uncertainty column as absolute standard deviations, in the units of a sample's points."""

from typing import NamedTuple

import numpy as np

from orthofit.data.options import quote_text
from orthofit.data.schema.model import ERROR_FORMS, ErrorForm
from orthofit.data.schema.uncertainty import infer_error_form
from orthofit.data.schema.units import DEGREES, METRES_PER_UNIT, get_conversion_factor
from orthofit.data.table import Table
from orthofit.errors import ColumnSelectionError
from orthofit.fitting.arrays import Vector

from .sample import Sample


class StandardErrors(NamedTuple):
    """The (n,) 1σ `values` of every point of a sample, and a `note` if they were converted."""

    values: Vector
    form: ErrorForm
    note: str


def get_error_form(table: Table, error_column: str, variable: str) -> ErrorForm:
    """Return the form of any numeric column when it is used as the uncertainty of `variable`."""
    schema = table.schema
    column, target = (schema[table.get_column(name).name] for name in (error_column, variable))
    if column.error_target == target.name or column.error_form_evidence.source == "user":
        return ERROR_FORMS[column.error_form]
    words = schema.get_profile(column.name).name.words
    form, _ = infer_error_form(column.name, words, column.unit, target.name, target.unit)
    return ERROR_FORMS[form]


def compute_standard_errors(sample: Sample, index: int, error_column: str) -> StandardErrors:
    """Return the values of `error_column` as 1σ errors of `sample.points[:, index]`.

    Parameters
    ----------
    sample : Sample
        It must have `error_column` among its `required_columns`.
    index : int
        The variable's position in `sample.names`.
    error_column : str
        Any numeric column. Its name, its unit or the user's override gives its form.

    Raises
    ------
    ColumnSelectionError
        If the column holds text, a negative value or a weight of zero.
    """
    table, variable = sample.table, sample.system.columns[index]
    column = table.get_column(error_column)
    form, name = get_error_form(table, column.name, variable.name), quote_text(column.name)
    values = column.values[sample.rows]
    is_invalid = ~(values > 0) if form.exponent < 0 else ~(values >= 0)
    if (is_invalid & ~sample.excluded_mask).any():
        row = sample.rows[np.argmax(is_invalid & ~sample.excluded_mask)]
        raise ColumnSelectionError(
            f"{name} cannot be the uncertainty of {quote_text(variable.name)}: at line "
            f"{table.line_numbers[row]} it is {quote_text(column.format_cells(row[None])[0])}.",
            columns=(column.name,),
        )
    steps = [] if form == ERROR_FORMS["1sigma"] else [f"was read as {form.label}"]
    values = (np.where(is_invalid, np.nan, values) / form.multiple) ** form.exponent
    unit = table.schema[column.name].unit
    if form.is_percent:
        values = values / 100 * np.abs(table.get_column(variable.name).values[sample.rows])
        unit = variable.unit
    plane = sample.system.tangent_plane
    if plane and index in plane.indices[:2]:
        # Receivers state the errors of degrees in metres, and 0.001° is already 100 m.
        if unit == DEGREES or (not unit and np.nanmedian(values) < 1e-3):
            values = values * plane.compute_metres_per_degree()[plane.indices.index(index)]
            steps.append("was converted from degrees to m")
            unit = "m"
        source, target = unit or "m", "m"
    else:
        is_converted = sample.system.factors[index] != 1
        source = unit if unit in METRES_PER_UNIT else variable.unit
        target = (
            sample.unit if is_converted or (variable.axis and not variable.unit) else variable.unit
        )
    if (factor := get_conversion_factor(source, target)) != 1:
        values = values * factor
        steps.append(f"was converted from {source} to {target}")
    note = f"{name} {' and '.join(steps)}. The fit uses 1σ absolute errors." if steps else ""
    return StandardErrors(values, form, note)
