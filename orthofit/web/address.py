"""Settings to and from an address such as `lines?example=penguins&x=bill_length_mm`."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qs, urlencode

from orthofit.core.source_settings import GENERATOR_FIELDS
from orthofit.errors import SettingsError
from orthofit.lessons.settings import DEFAULT_SETTINGS, PAGE_MODEL, PageSettings

FIELDS = PAGE_MODEL.get_fields()
LEADING_PARAMETERS = ("lesson", "step")


def parse_address(address: str) -> tuple[dict[str, Any], list[SettingsError]]:
    """Return the valid settings in `address`, and an error for each invalid one."""
    path, _, query = address.partition("?")
    parameters = parse_qs(query, keep_blank_values=True)
    parameters["page"] = [path.strip("/") or "fit"]
    # Unknown parameters, such as those that mail programs add to links, are ignored.
    texts = {
        name: values if FIELDS[name].is_list else values[-1]
        for name, values in parameters.items()
        if name in FIELDS
    }
    errors = []
    while True:
        try:
            values = PAGE_MODEL.validate_values(texts)
            break
        except SettingsError as error:
            errors.append(error)
            del texts[error.parameter]
    if "data" not in values and (source := _infer_source(values)):
        values["data"] = source
    return values, errors


def format_address(settings: PageSettings, base: PageSettings = DEFAULT_SETTINGS) -> str:
    """Return the shortest address that turns `base` into `settings`."""
    base_values = vars(base)
    values = {k: v for k, v in vars(settings).items() if v != base_values[k] and k != "page"}
    if settings.data == (_infer_source(values) or base.data):
        values.pop("data", None)
    else:
        values = {"data": settings.data} | values
    values = {name: values[name] for name in LEADING_PARAMETERS if name in values} | values
    pairs = [(k, text) for k, value in values.items() for text in FIELDS[k].serialize(value)]
    path = "" if settings.page == "fit" else settings.page
    return f"{path}?{urlencode(pairs, safe=',')}" if pairs else path


def _infer_source(values: Mapping[str, Any]) -> str:
    for name, source in (("shared", "file"), ("points", "sketch"), ("example", "example")):
        if values.get(name):
            return source
    return "generate" if values.keys() & GENERATOR_FIELDS else ""
