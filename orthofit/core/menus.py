"""Properties of the menus of columns."""

from collections.abc import Callable
from typing import Any

from orthofit.data.table import Table
from orthofit.errors import TableError

from .analysis import Controls
from .groups import MAX_GROUPS


def show_controls(*names: str) -> Controls:
    """Return entries that show the controls `names` with their declared properties."""
    return {name: {} for name in names}


def list_numeric_columns(table: Table) -> list[str]:
    """Return the names of the numeric columns, whatever their roles."""
    return [column.name for column in table.columns if column.numeric]


def get_or_default(resolve: Callable[[], Any], fallback: Any) -> Any:
    """Return `resolve()`, or `fallback` if a column is missing. `compute` reports the error."""
    try:
        return resolve()
    except TableError:
        return fallback


def configure_group_menu(table: Table, group: str) -> Controls:
    """Return the menu of grouping columns, or nothing if the table has none."""
    names = table.schema.list_groups(MAX_GROUPS)
    if group and group not in names:
        names.append(group)
    return {"group": {"options": names, "value": group or None}} if names else {}


def hide_controls(*names: str) -> Controls:
    """Return entries that hide the controls `names`."""
    return dict.fromkeys(names)
