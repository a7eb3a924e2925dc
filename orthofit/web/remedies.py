"""The page's remedies for a typed error: buttons that apply its suggestion."""

from dataclasses import asdict
from typing import Any

from orthofit.components.blocks import Action
from orthofit.data.schema.questions import AmbiguousAxesError
from orthofit.errors import AmbiguousError, OrthofitError
from orthofit.lessons.settings import PageSettings


def get_remedies(error: OrthofitError, settings: PageSettings) -> list[Action]:
    """Return the buttons that would avoid `error`."""
    if isinstance(error, AmbiguousError):
        return [Action(label, {"read": asdict(options)}) for label, options in error.choices]
    if isinstance(error, AmbiguousAxesError):
        choices = error.choices
        return [Action(label, {"roles": (*settings.roles, *roles)}) for label, roles in choices]
    fields = settings.analysis.settings_model.get_fields().values()
    actions = []
    for name, value in error.suggestion.items():
        for field in fields:
            if name in (field.name, field.keyword) and field.controls:
                label = _describe_change(field.controls[-1].label, value)
                actions.append(Action(label, {field.name: value}))
    return actions


def _describe_change(label: str, value: Any) -> str:
    if isinstance(value, bool):
        return f"Turn {'on' if value else 'off'} “{label}”"
    return f"Clear “{label}”" if value in (None, "", ()) else f"Set “{label}” to {value}"
