"""The command line's remedies for a typed error: the flags that would avoid it."""

from typing import TYPE_CHECKING, Any

from orthofit.errors import AmbiguousError, OrthofitError, SettingsError

if TYPE_CHECKING:
    from orthofit.core.analysis import Analysis


def format_error(error: OrthofitError, analysis: "Analysis[Any, Any] | None") -> str:
    """Return the message of `error`, followed by the flags to change."""
    options = _get_options(analysis)
    option = options.get(error.parameter)
    if isinstance(error, SettingsError) and error.requirement and option:
        return str(SettingsError.from_value(option, error.value, error.requirement))
    if isinstance(error, AmbiguousError) and error.choices:
        remedies = [
            " ".join(_format_flag(_to_option(name), value) for name, value in choice.items())
            for choice in error.list_differences()
        ]
        return f"{error} Run it {', or '.join(remedies)}."
    remedies = [_format_flag(options[k], v) for k, v in error.suggestion.items() if k in options]
    if remedies:
        return f"{error} Try it {', or '.join(remedies)}."
    return f"{error} See {option}." if option else str(error)


def _get_options(analysis: "Analysis[Any, Any] | None") -> dict[str, str]:
    """Map the names of settings, of keywords and of read options to their flags."""
    from orthofit.data.options import ReadOptions

    options = {name: _to_option(name) for name in vars(ReadOptions())}
    for field in analysis.settings_model.get_fields().values() if analysis else ():
        if field.setting.flag:
            options |= dict.fromkeys((field.name, field.keyword), field.option)
    return options


def _to_option(name: str) -> str:
    return "--" + name.replace("_", "-")


def _format_flag(option: str, value: Any) -> str:
    if value is False or value is None or value in ("", ()):
        return f"without {option}"
    if isinstance(value, tuple | list):
        value = " ".join(map(str, value))
    return f"with {option}" if value is True else f"with {option} {value}"
