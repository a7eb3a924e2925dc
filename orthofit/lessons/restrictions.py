"""Which settings a step leaves to the student, and which it holds at its own values."""

from collections.abc import Set

from orthofit.components.blocks import Action
from orthofit.core.source_settings import GENERATOR_FIELDS, SOURCE_FIELDS

from .loader import Step
from .navigation import POSITION_FIELDS, get_base_settings
from .settings import DEFAULT_SETTINGS, PageSettings
from .views.sampling import CLASS_FIELDS

COLUMN_FIELDS = frozenset({"columns", "x", "y", "variables", "response", "predictors"})
# No claim depends on these, or else the step's conditions check the result.
ADJUSTABLE_FIELDS = frozenset({"open", "camera", "look", "equal", "exclude", "m"})
# Keys of a change that are gestures, not settings.
ADJUSTING_GESTURES = frozenset({"toggle", "read", "remove", "remove_previous", "second"})
_UNCHECKED_FIELDS = ADJUSTABLE_FIELDS.union(
    COLUMN_FIELDS, POSITION_FIELDS, SOURCE_FIELDS, GENERATOR_FIELDS, CLASS_FIELDS, {"group"}
)


def list_live_names(step: Step, settings: PageSettings) -> set[str]:
    """Return the ids of the controls, and the change keys of the buttons, that `step` uses."""
    names = {*step.controls, *(step.revealed_controls if settings.guess else ())}
    if settings.own:
        controls = settings.analysis.settings_model.list_controls()
        names.update(control.id for control in controls if control.setting in COLUMN_FIELDS)
    return names


def is_action_live(action: Action, names: Set[str]) -> bool:
    """Return whether a button changes only adjustable settings and the step's live `names`."""
    return action.do != "predict" and all(
        key in names or key in ADJUSTABLE_FIELDS or key in ADJUSTING_GESTURES
        for key in action.change or ()
    )


def list_overridden_fields(step: Step, settings: PageSettings) -> list[str]:
    """Return the held settings that a link has changed, so that the step's text may be false."""
    base, model = get_base_settings(settings), settings.analysis.settings_model
    names = list_live_names(step, settings)
    live: Set[str] = names | {each.setting for each in model.list_controls() if each.id in names}
    overridden = []
    for name in sorted({"view", *model.get_fields()} - _UNCHECKED_FIELDS - live):
        allowed = [getattr(base, name)]
        if name in model.list_table_fields():  # the user's own table has reset it
            allowed.append(getattr(DEFAULT_SETTINGS, name))
        if getattr(settings, name) not in allowed:
            overridden.append(name)
    return overridden
