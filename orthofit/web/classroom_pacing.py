"""What the teacher's page publishes, and how a student's page follows it."""

from functools import lru_cache

from orthofit.analyses.game.settings import GameSettings
from orthofit.classroom.game import GAME_VIEWS
from orthofit.classroom.records import ClassState
from orthofit.classroom.sharing import get_upload_token, is_class_token
from orthofit.components.blocks import Action
from orthofit.core.analysis_settings import AnalysisSettings
from orthofit.core.source_settings import GENERATOR_FIELDS, SOURCE_FIELDS
from orthofit.errors import ExpiredError
from orthofit.lessons.navigation import POSITION_FIELDS, get_base_settings, get_current_step
from orthofit.lessons.restrictions import list_live_names
from orthofit.lessons.settings import PAGE_MODEL, PageSettings
from orthofit.lessons.views.sampling import CLASS_FIELDS

from .files import TabFiles
from .navigation import get_address, load_settings

ATTEMPT_FIELDS = frozenset(
    GameSettings.model_fields.keys() - AnalysisSettings.model_fields.keys() - {"play", "reveal"}
)
# Each member has their own values of these, so they are never published.
PERSONAL_FIELDS = ATTEMPT_FIELDS.union(CLASS_FIELDS, {"camera"})
_PACED_FIELDS = frozenset({"view", "play", "reveal"}).union(
    POSITION_FIELDS, SOURCE_FIELDS, GENERATOR_FIELDS, PAGE_MODEL.list_table_fields()
) - {"m"}
# The setting that each gesture changes.
_GESTURE_FIELDS = {
    "turn_page": "step",
    "toggle": "exclude",
    "resample": "seed",
    "read": "data",
    "remove": "data",
    "restore": "data",
}


def get_game_settings(settings: PageSettings) -> GameSettings:
    """Return the settings of Beat the fit, with `play` false on a page that has no game."""
    has_game = settings.view_name in GAME_VIEWS and not settings.is_lesson_index
    return GameSettings.from_settings(settings) if has_game else GameSettings.get_defaults()


def get_locked_fields(settings: PageSettings) -> frozenset[str]:
    """Return the settings that a following student cannot change on this page."""
    if get_game_settings(
        settings
    ).play:  # attempts are comparable only if everyone has the same fit
        return frozenset(PAGE_MODEL.model_fields) - PERSONAL_FIELDS - {"open"}
    current = get_current_step(settings)
    if current is None or settings.view_name == "sampling":
        return _PACED_FIELDS
    # A step that asks students to vary its simulated data must let them.
    names = {_GESTURE_FIELDS.get(name, name) for name in list_live_names(current[1], settings)}
    return _PACED_FIELDS - names.intersection(GENERATOR_FIELDS) - {"points"}


def is_action_unlocked(action: Action, locked_fields: frozenset[str]) -> bool:
    """Return whether a following student may press the button."""
    names = {_GESTURE_FIELDS.get(name, name) for name in action.change or ()}
    return action.do != "choose" and locked_fields.isdisjoint(names)


@lru_cache(maxsize=64)  # Every student of a class parses the same address.
def load_class_settings(address: str) -> PageSettings:
    """Return the settings of a class's address."""
    return load_settings(address)[0]


def is_same_position(first: PageSettings, second: PageSettings) -> bool:
    """Return whether two settings are on the same page, lesson and step."""
    return (first.page, first.lesson, first.step) == (second.page, second.lesson, second.step)


def merge_settings(own: PageSettings, synced_address: str | None, address: str) -> PageSettings:
    """Return the settings at the teacher's `address`, with the student's own adjustments.

    An adjustment is a difference between `own` and the settings at `synced_address`. It lasts
    until the teacher changes that setting, or moves to another page or step.
    """
    teacher = load_class_settings(address)
    if synced_address is None:
        return teacher
    synced = load_class_settings(synced_address)
    if not (is_same_position(own, synced) and is_same_position(synced, teacher)):
        return teacher
    unlocked = PAGE_MODEL.model_fields.keys() - get_locked_fields(teacher)
    unchanged = [name for name in unlocked if getattr(teacher, name) == getattr(synced, name)]
    return teacher.with_updates(**own.get_values(unchanged))


def find_upload_token(settings: PageSettings, files: TabFiles) -> str:
    """Return the share token of the upload on screen, or an empty string if there is none."""
    if settings.data != "file" or is_class_token(settings.shared):
        return ""
    if settings.shared or files.outdated or not files.upload:
        return settings.shared
    try:
        return files.store.share(files.upload)
    except ExpiredError:
        return ""


def get_public_address(settings: PageSettings, files: TabFiles, state: ClassState) -> str | None:
    """Return the address for students, or None if it shows a file that is not shared with them."""
    values = get_base_settings(settings).get_values(PERSONAL_FIELDS)
    values["open"] = tuple(name for name in settings.open if name != "preview")
    if settings.data != "file":
        values["shared"] = ""
    elif not is_class_token(settings.shared):
        if not state.upload_token or find_upload_token(settings, files) != state.upload_token:
            return None
        values["shared"] = get_upload_token(state)
    return get_address(settings.with_updates(**values))
