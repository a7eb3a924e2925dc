"""The properties of the controls that depend on the table."""

from collections.abc import Sequence

from orthofit.core.analysis import Controls
from orthofit.core.menus import (
    configure_group_menu,
    hide_controls,
    list_numeric_columns,
    show_controls,
)
from orthofit.data.table import Table
from orthofit.errors import OrthofitError
from orthofit.fitting.lines.methods import LineMethod

from .columns import PairColumns, resolve_columns
from .compute import list_applicable_methods
from .settings import LinesSettings, PairSettings, get_axis_field

MAX_MENU_COLUMNS = 500


def get_focused_method(methods: Sequence[LineMethod], settings: LinesSettings) -> LineMethod:
    """Return the line in focus: the one chosen, or else the one that suits errors and purpose."""
    by_key = {method.key: method for method in methods}
    specific = [method for method in methods if method.error_model or method.needs_agreement]
    default = by_key["sma" if settings.effective_purpose == "scaling" else "orthogonal"]
    return by_key.get(settings.line) or next(iter(specific), default)


def configure_controls(table: Table | None, settings: LinesSettings) -> Controls:
    """Return the controls' properties. Those of x and y describe the axes on screen."""
    methods, purpose = list_applicable_methods(table, settings), settings.effective_purpose
    controls = show_controls("angle", "shift") if settings.play else {}
    controls["purpose"] = {"value": purpose}
    controls["line"] = {
        "options": [{"value": method.key, "label": method.title} for method in methods],
        "value": get_focused_method(methods, settings).key if settings.sweep is None else None,
    }
    controls["sweep"] = {"hint": "y on x ← orthogonal → x on y"}
    if purpose != "compare" and settings.sweep is None:
        controls |= hide_controls("sweep")
    if table is None:
        return controls
    columns = _try_resolve_columns(table, settings)
    controls |= _configure_axis_menus(table, columns) | _configure_errors(table, columns, settings)
    if purpose == "scaling" or settings.group:
        controls["line_group"] = configure_group_menu(table, settings.group).get("group")
    if settings.group:
        controls |= hide_controls("segments")
    return controls


def configure_pair_menus(table: Table | None, settings: PairSettings) -> Controls:
    """Return the menus of x and y, for a view that has only the pair's settings."""
    if table is None:
        return {}
    columns = _try_resolve_columns(table, LinesSettings.from_settings(settings))
    return _configure_axis_menus(table, columns)


def _try_resolve_columns(table: Table, settings: LinesSettings) -> PairColumns | None:
    """Return the columns, without any errors that cannot be read; `compute` reports those."""
    for candidate in (settings, settings.with_defaults("sx", "sy", "rho", "x2", "y2")):
        try:
            return resolve_columns(table, candidate)
        except OrthofitError:
            continue
    return None


def _configure_axis_menus(table: Table, columns: PairColumns | None) -> Controls:
    options, names = list_numeric_columns(table), columns.names if columns else (None, None)
    return {axis: {"options": options, "value": n} for axis, n in zip("xy", names, strict=True)}


def _configure_errors(
    table: Table, columns: PairColumns | None, settings: LinesSettings
) -> Controls:
    # A column whose name could be read as a number is given by its position.
    references = {
        column.name: column.name if column.name[:1].isalpha() else f"#{position}"
        for position, column in enumerate(table.columns[:MAX_MENU_COLUMNS], 1)
        if column.numeric
    }
    options = [{"label": name, "value": value} for name, value in references.items()]
    has_menus = len(options) > 2 and settings.data != "generate"
    controls: Controls = {}
    for index, name in enumerate(("sx", "sy", "rho")):
        column = columns.errors[index].column if columns else ""
        controls[name] = {
            "value": "" if column else getattr(settings, get_axis_field(name, settings))
        }
        if has_menus:
            controls[f"{name}_column"] = {"options": options, "value": references.get(column)}
    if has_menus and (settings.has_agreement or settings.x2 or settings.y2):
        for index, name in enumerate(("x2", "y2")):
            value = columns.duplicates[index] if columns else ""
            controls[name] = {"options": list(references), "value": value or None}
    return controls
