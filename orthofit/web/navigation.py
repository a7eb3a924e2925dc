"""The settings that an address and a sequence of gestures lead to."""

from collections.abc import Mapping
from typing import Any

from orthofit.errors import SettingsError
from orthofit.lessons.navigation import apply_step_rules, get_base_settings, get_step_change
from orthofit.lessons.settings import DEFAULT_SETTINGS, PageSettings

from .address import format_address, parse_address
from .changes import TABLE_FIELDS, apply_change
from .files import TabFiles


def load_settings(address: str) -> tuple[PageSettings, list[SettingsError]]:
    """Return the settings of `address`, and an error for each parameter that was ignored."""
    values, errors = parse_address(address)
    try:
        base = get_base_settings(DEFAULT_SETTINGS.with_updates(**values))
    except SettingsError as error:
        return DEFAULT_SETTINGS.with_updates(page="lessons"), [*errors, error]
    return base.with_updates(**values), errors


def get_address(settings: PageSettings) -> str:
    """Return the address of `settings`, relative to the lesson step if there is one."""
    return format_address(settings, get_base_settings(settings))


def apply_gesture(
    settings: PageSettings, change: Mapping[str, Any], files: TabFiles
) -> PageSettings:
    """Return the settings after one gesture, which may also act on the tab's files."""
    values, before = dict(change), settings
    if "offer" in values:
        files.add_candidate(str(values.pop("offer")))
        values["read"] = {}
    if "read" in values:
        is_new_file = bool(files.candidate)
        files.read(values.pop("read"))
        settings = _reset_for_file(settings, is_new_file)
    elif values.get("open") != ["preview"]:
        files.discard_candidate()
    if "restore" in values:
        files.restore(str(values.pop("restore")))
        settings = _reset_for_file(settings, is_new_file=True)
    if "remove_previous" in values:
        files.remove([str(values.pop("remove_previous"))])
    if values.pop("remove", False):
        files.remove()
        values |= {"data": "", "own": False}
    if values.pop("share", False):
        files.token = files.store.share(files.upload)
    if change.keys() & {"data", "example", "offer", "restore"}:
        files.set_second("")
    if "second" in values:
        files.set_second(str(values.pop("second") or ""))
        if not files.second:
            files.remove(files.previous_seconds.copy())
    if "turn_page" in values:
        values |= get_step_change(settings, values.pop("turn_page") == "next")
    files.outdated &= not change.keys() & {"data", "offer", "remove"}
    return apply_step_rules(before, apply_change(settings, values))


def open_preview_if_options_lost(settings: PageSettings, files: TabFiles) -> PageSettings:
    """Open the preview, once, if the tab's file was damaged and its read options were lost."""
    shows_upload = settings.data == "file" and not settings.shared and files.upload
    if not shows_upload or files.reviewed == files.upload or not files.has_lost_options():
        return settings
    files.reviewed = files.upload
    return settings.with_updates(open=("preview",))


def _reset_for_file(settings: PageSettings, is_new_file: bool) -> PageSettings:
    """A new reading has other rows, and maybe other columns, so choices among them are reset."""
    settings = settings.with_updates(data="file", shared="").with_defaults(*TABLE_FIELDS, "points")
    page = "fit" if settings.is_lesson_index else settings.page
    return settings.with_updates(page=page, open=() if is_new_file else settings.open)
