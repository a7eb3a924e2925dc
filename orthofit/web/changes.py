"""What one gesture does to the settings, including the settings that it resets."""

from collections.abc import Mapping
from typing import Any

from orthofit.core.analysis_settings import MAX_EXCLUDED_ROWS
from orthofit.core.source_settings import GENERATOR_FIELDS, MAX_SEED, MAX_SKETCH_POINTS
from orthofit.data.examples import EXAMPLES
from orthofit.errors import SettingsError
from orthofit.lessons.settings import DEFAULT_SETTINGS, PAGE_MODEL, PageSettings

from .address import parse_address

MAX_PREVIOUS_ADDRESSES = 30
TABLE_FIELDS = PAGE_MODEL.list_table_fields()
RESET_RULES = {
    name: field.setting.reset_by
    for name, field in PAGE_MODEL.get_fields().items()
    if field.setting.reset_by
}


def apply_change(settings: PageSettings, change: Mapping[str, Any]) -> PageSettings:
    """Return the settings after a gesture.

    Parameters
    ----------
    settings : PageSettings
    change : mapping
        New values, or one of the edits `toggle`, `resample`, `edit_point` and
        `previous_addresses`. The last lists addresses that the tab has shown, newest first.

    Raises
    ------
    SettingsError
        If a name or a value is invalid.
    """
    values = dict(change)
    if "previous_addresses" in values:
        return _restore_table_fields(settings, values["previous_addresses"])
    if values.keys() == {"example"} and settings.page != "lessons":
        values |= _get_example_start(settings, values["example"])
    if "toggle" in values:
        values["exclude"] = _toggle_rows(settings, values.pop("toggle"))
    if values.pop("resample", False):
        values["seed"] = (settings.seed + 1) % (MAX_SEED + 1)
    if "edit_point" in values:
        points = settings.with_resolved_source().points
        values["points"] = _apply_sketch_edit(points, values.pop("edit_point"))

    # Editing the data that a page opened on makes them the user's choice, for every page.
    before = settings
    if not settings.data and values.keys() & {*TABLE_FIELDS, *GENERATOR_FIELDS, "example"}:
        before = settings.with_resolved_source()
    after = before.with_input({"camera": ()} | values)
    if "data" in values and after.data:
        after = after.with_resolved_source()

    obsolete = {name for name, triggers in RESET_RULES.items() if values.keys() & triggers}
    if _get_table_key(after) != _get_table_key(before):
        obsolete.update(TABLE_FIELDS)
    elif after.data == "generate" and after.seed != before.seed:
        obsolete.add("exclude")
    return after.with_defaults(*obsolete - values.keys())


def _get_example_start(settings: PageSettings, name: Any) -> dict[str, Any]:
    """Return the page and settings that example `name` opens with, undoing the last example's."""
    name = settings.validate_values({"example": name})["example"]
    if not name:
        return {}
    previous = EXAMPLES.get(settings.with_resolved_source().example)
    defaults = DEFAULT_SETTINGS.get_values(previous.settings if previous else ())
    # A page's own default example was made for that page too.
    is_default = name == settings.analysis.default_example
    page = settings.page if is_default else EXAMPLES[name].page
    page_change = {} if page == settings.page else {"page": page}
    return defaults | page_change | dict(EXAMPLES[name].settings)


def _restore_table_fields(settings: PageSettings, addresses: Any) -> PageSettings:
    """Return `settings` with the rows and columns of the first address of the same table."""
    if not isinstance(addresses, list) or settings.page == "lessons":
        return settings
    key = _get_table_key(settings.with_resolved_source())
    for address in addresses[:MAX_PREVIOUS_ADDRESSES]:
        previous = DEFAULT_SETTINGS.with_updates(**parse_address(str(address))[0])
        if _get_table_key(previous.with_resolved_source()) == key:
            return settings.with_updates(**previous.get_values(TABLE_FIELDS))
    return settings


def _get_table_key(settings: PageSettings) -> tuple[str, str]:
    keys = {"example": settings.example, "file": settings.shared}
    return settings.data, keys.get(settings.data, "")


def _toggle_rows(settings: PageSettings, value: Any) -> tuple[int, ...]:
    rows = settings.validate_values({"exclude": value})["exclude"]
    if set(rows) <= set(settings.exclude):
        return tuple(row for row in settings.exclude if row not in rows)
    if len(settings.exclude) >= MAX_EXCLUDED_ROWS:
        raise SettingsError(
            f"At most {MAX_EXCLUDED_ROWS} points can be left out one by one.",
            parameter="exclude",
            suggestion={"robust": True},
        )
    return (*settings.exclude, *rows)


def _apply_sketch_edit(points: tuple[float, ...], value: Any) -> tuple[float, ...]:
    """`value` is a point's index, then its new x and y. With no x and y, the point is removed."""
    edit = PAGE_MODEL.validate_values({"points": value})["points"]
    if len(edit) not in (1, 3) or edit[0] < 0:
        raise SettingsError.from_value("edit_point", value, "an index, then an x and a y")
    start = 2 * int(edit[0])
    edited = (*points[:start], *edit[1:], *points[start + 2 :])
    if not 2 <= len(edited) // 2 <= MAX_SKETCH_POINTS:
        message = f"A sketch holds from 2 to {MAX_SKETCH_POINTS} points."
        raise SettingsError(message, parameter="points", value=edited)
    return edited
