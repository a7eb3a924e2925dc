"""The wording of a step that is true of the result on screen."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from orthofit.components.blocks import Action
from orthofit.components.formatting import format_series

from .conditions import StepContext, get_conditions
from .loader import Lesson, Step
from .navigation import get_base_settings
from .restrictions import list_overridden_fields
from .settings import PageSettings

UNDETERMINED_FACT = "(not determined)"
NO_RESULT_TEXT = "This step cannot be shown with these data yet."


@dataclass(frozen=True)
class StepContent:
    """A step's paragraphs, with their numbers filled in.

    `failed_condition` names the condition whose alternative wording is used, if any.
    """

    text: list[str]
    question: list[str] = field(default_factory=list)
    choices: list[str] = field(default_factory=list)
    answer: int = 0
    because: list[str] = field(default_factory=list)
    failed_condition: str = ""
    actions: list[Action] = field(default_factory=list)


def resolve_content(
    lesson: Lesson, step: Step, settings: PageSettings, context: StepContext | None
) -> StepContent:
    """Return the wording for `context`, which is None if the analysis failed.

    The first of `step.requires` that fails replaces the whole step. Otherwise the first of
    `step.unless` that fails replaces the parts that it gives.
    """
    if context is None:
        return StepContent([NO_RESULT_TEXT])
    if lesson.restrict_controls and (names := list_overridden_fields(step, settings)):
        text = f"This link changes {format_series(names)}, so the step's text would not match."
        restore = Action("Restore the step", get_base_settings(settings).get_values(names))
        return StepContent([text], actions=[restore])

    facts = defaultdict(lambda: UNDETERMINED_FACT, context.facts)

    def format_paragraphs(text: str) -> list[str]:
        return [" ".join(part.split()).format_map(facts) for part in text.split("\n\n") if part]

    conditions = get_conditions(settings.view_name)
    names = [name for name in (*step.requires, *step.unless) if name in conditions]
    failed = next((name for name in names if not conditions[name](context)), "")
    if failed in step.requires:
        return StepContent(format_paragraphs(lesson.requirements[failed]), failed_condition=failed)
    content = StepContent(
        format_paragraphs(step.own_text if step.own_text and has_own_data(settings) else step.text),
        format_paragraphs(step.question),
        step.choices,
        step.answer,
        format_paragraphs(step.because),
    )
    if not failed:
        return content
    alternative = step.unless[failed]
    return replace(
        content,
        text=format_paragraphs(alternative.text) or content.text,
        because=format_paragraphs(alternative.because) or content.because,
        answer=alternative.answer or content.answer,
        failed_condition=failed,
    )


def has_own_data(settings: PageSettings) -> bool:
    """Return whether other data than the step's are on screen. A link may omit `own`."""
    base = get_base_settings(settings)
    return settings.own or (settings.data, settings.example) != (base.data, base.example)
