"""The columns on the axes of a scene: their setting, their menus and their defaults."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any

from orthofit.components.controls import COLUMNS, ControlContext, define_menu
from orthofit.data.table import Table

from .analysis import Controls
from .analysis_settings import ColumnList
from .fields import Flag, Setting
from .menus import get_or_default, list_numeric_columns
from .sample import expand_columns


def resolve_columns(table: Table, references: Sequence[str]) -> list[str]:
    """Return the names of the columns in `references`, or the table's defaults if it is empty."""
    return expand_columns(table, references) if references else table.get_default_columns()


def list_axis_columns(table: Table, references: Sequence[str]) -> list[str]:
    """Return `resolve_columns`, or the defaults if a column is missing."""
    names = get_or_default(lambda: resolve_columns(table, references), None)
    return list(names or table.get_default_columns())


def assign_column(table: Table, references: Sequence[str], axis_index: int, name: str) -> list[str]:
    """Return the columns with `name` on one axis. If it was on another, the two are swapped."""
    names = [*list_axis_columns(table, references), "", ""][:3]
    if name in names:
        names[names.index(name)] = names[axis_index]
    names[axis_index] = name
    return list(filter(None, names))


def configure_axis_menus(table: Table, references: Sequence[str]) -> Controls:
    """Return the options and the value of the x, y and z menus."""
    options = list_numeric_columns(table)
    names = [*list_axis_columns(table, references), None, None][: min(len(options), 3)]
    return {f"column_{i}": {"options": options, "value": name} for i, name in enumerate(names)}


def _parse_axis_menu(axis_index: int, name: Any, context: ControlContext) -> list[str]:
    table = context.get_table()
    return assign_column(table, context.settings.columns, axis_index, str(name or ""))


# Declare as `columns: AxisColumns = ()`.
AxisColumns = Annotated[
    ColumnList,
    Setting(
        tuple(
            define_menu(
                axis,
                COLUMNS,
                "None" if axis == "z" else "",
                id=f"column_{index}",
                parse=partial(_parse_axis_menu, index),
            )
            for index, axis in enumerate("xyz")
        ),
        Flag("names, positions or runs such as 2-40 (default: the likely three)", "A"),
        resets_with_table=True,
    ),
]
