"""The settings that each step of a lesson shows, and the moves between steps."""

from typing import Any

from orthofit.core.source_settings import GENERATOR_FIELDS, SOURCE_FIELDS
from orthofit.errors import SettingsError

from .loader import Lesson, Step, load_lessons
from .settings import DEFAULT_SETTINGS, PageSettings

NO_GUESS = 9  # the answer was revealed without a choice, as with a presentation remote

POSITION_FIELDS = ("page", "lesson", "step", "guess", "answers", "own")


def get_current_step(settings: PageSettings) -> tuple[Lesson, Step] | None:
    """Return the lesson and the step on screen, if any, or raise SettingsError."""
    if settings.page != "lessons" or not settings.lesson:
        return None
    lessons = load_lessons()
    if settings.lesson > len(lessons):
        raise SettingsError.from_value("lesson", settings.lesson, f"from 1 to {len(lessons)}")
    lesson = lessons[settings.lesson - 1]
    if settings.step > len(lesson.steps):
        raise SettingsError.from_value("step", settings.step, f"from 1 to {len(lesson.steps)}")
    return lesson, lesson.steps[settings.step - 1]


def get_base_settings(settings: PageSettings) -> PageSettings:
    """Return the settings of the current step. An address holds only the differences from them."""
    current = get_current_step(settings)
    if current is None:
        return DEFAULT_SETTINGS
    lesson, step = current
    revealed = step.revealed if settings.guess else {}
    return DEFAULT_SETTINGS.with_input(lesson.settings | step.settings | revealed)


def is_awaiting_guess(step: Step, settings: PageSettings) -> bool:
    """Return whether `step` has a question that is not yet answered."""
    return bool(step.question) and not settings.guess


def get_step_change(settings: PageSettings, forward: bool) -> dict[str, int]:
    """Return the change that Next or Back makes. Next reveals an answer before it moves on."""
    current = get_current_step(settings)
    if current is None:
        return {}
    lesson, step = current
    if forward and is_awaiting_guess(step, settings):
        return {"guess": NO_GUESS}
    number = settings.step + (1 if forward else -1)
    return {"step": number} if 1 <= number <= len(lesson.steps) else {"lesson": 0, "step": 1}


def apply_step_rules(before: PageSettings, after: PageSettings) -> PageSettings:
    """Entering or leaving a step resets every setting but the user's own data."""
    current = get_current_step(after)
    if current is None:
        retained = after.get_values(("page", "shared")) | _get_user_data_values(after)
        return DEFAULT_SETTINGS.with_updates(**retained) if get_current_step(before) else after
    if (before.lesson, before.step) != (after.lesson, after.step):
        after = after.with_updates(**_swap_answers(before, after))
    elif after.guess and not before.guess:
        return after.with_input(current[1].revealed)
    elif after.own or not before.own:
        changed_source = after.get_values(SOURCE_FIELDS) != before.get_values(SOURCE_FIELDS)
        return after.with_updates(own=after.own or (changed_source and after.data != "sketch"))
    return restore_step(after)


def restore_step(settings: PageSettings) -> PageSettings:
    """Return the step's own settings, with the student's answers and data."""
    retained = settings.get_values((*POSITION_FIELDS, "shared")) | _get_user_data_values(settings)
    return get_base_settings(settings).with_updates(**retained)


def _swap_answers(before: PageSettings, after: PageSettings) -> dict[str, Any]:
    """Move the guess of the step left into `answers`, and that of the step entered out of it."""
    if before.lesson != after.lesson:
        return {"guess": None, "answers": ()}
    guesses = dict(enumerate(before.answers, 1)) | {before.step: before.guess or 0}
    guess = guesses.pop(after.step, 0)
    last_step = max((step for step, each in guesses.items() if each), default=0)
    answers = tuple(guesses.get(step, 0) for step in range(1, last_step + 1))
    return {"guess": guess or None, "answers": answers}


def _get_user_data_values(settings: PageSettings) -> dict[str, Any]:
    names = (*SOURCE_FIELDS, *GENERATOR_FIELDS, *settings.list_table_fields())
    return settings.get_values(names) if settings.own else {}
