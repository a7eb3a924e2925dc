"""The list of lessons, and the card that a step shows beside the live view."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from orthofit.components.blocks import Action, Block, Buttons, Group, Heading, Image, Text

from .content import StepContent
from .loader import PICTURE_DIRECTORY, Lesson, load_lessons
from .navigation import NO_GUESS, get_step_change
from .settings import PageSettings

GAMES = [
    Action("Beat the plane", {"page": "fit", "play": True}),
    Action("Beat the line", {"page": "lines", "play": True}),
    Action("Move points", {"page": "lines", "data": "sketch"}),
]
INTRODUCTION = (
    "Each lesson asks you to predict, then shows you. Move on with the buttons, the arrow keys or "
    "a clicker."
)


@dataclass
class CardOptions:
    """What the tab's files and its class add to a step's card.

    Attributes
    ----------
    actions : list of Action
        Buttons under the text.
    data_actions : list of Action
        Buttons that replace the lesson's data, shown if the step's view has any.
    choice_blocks : list of Block, optional
        Replaces the buttons of a question.
    guess : int, optional
        Replaces the guess in the settings.
    """

    actions: list[Action] = field(default_factory=list)
    data_actions: list[Action] = field(default_factory=list)
    choice_blocks: list[Block] | None = None
    guess: int | None = None


def build_lesson_index() -> list[Block]:
    """Return a card for each lesson, and one for the games."""
    cards = [
        _build_index_card(
            lesson.picture,
            Heading(f"Lesson {number} · {lesson.minutes:g} minutes"),
            Text(lesson.title, "equation"),
            Text(lesson.about),
            Buttons(
                [
                    Action(
                        "Start", {"lesson": number, "step": 1}, aria_label=f"Start: {lesson.title}"
                    )
                ]
            ),
        )
        for number, lesson in enumerate(load_lessons(), 1)
    ]
    games = _build_index_card(
        "play", Heading("Play"), Text("Place a plane or a line by eye."), Buttons(GAMES)
    )
    blocks = [Text("Lessons", "title"), Text(INTRODUCTION), Group("cards", [*cards, games])]
    return [Group("index", blocks)]


def _build_index_card(picture: str, *blocks: Block) -> Group:
    image = Image(f"assets/{PICTURE_DIRECTORY.name}/{picture}.svg", "")
    return Group("card course", [image, *blocks])


def build_step_card(
    lesson: Lesson, content: StepContent, settings: PageSettings, options: CardOptions
) -> list[Block]:
    """Return the card of the current step.

    The blocks keep their positions when a question is answered, so the focused button survives.
    """
    is_answered = bool(content.question and settings.guess)
    position = Heading(f"Lesson {settings.lesson} · step {settings.step} of {len(lesson.steps)}")
    blocks: list[Block] = [
        Group("steps", [position, Buttons(_build_step_actions(lesson, content, settings))]),
        Text(lesson.steps[settings.step - 1].title, "title"),
        Group("prose", [] if is_answered else list(map(Text, content.text))),
    ]
    if content.question:
        blocks.append(
            _build_question(content, options.guess or settings.guess, options.choice_blocks)
        )
    if is_answered:
        blocks.append(Group("prose", list(map(Text, content.because))))
    if actions := [*content.actions, *options.actions, *options.data_actions]:
        blocks.append(Buttons(actions))
    return [Group("step restricted" if lesson.restrict_controls else "step", blocks)]


def _build_question(
    content: StepContent, guess: int | None, choice_blocks: Sequence[Block] | None
) -> Group:
    if choice_blocks is None:
        choices = [
            Action(choice, pressed=number == guess) if guess else Action(choice, {"guess": number})
            for number, choice in enumerate(content.choices, 1)
        ]
        choice_blocks = [Buttons(choices)]
    prompt = Group("prompt", [Heading("Predict"), *map(Text, content.question)])
    if not guess:
        return Group("question", [prompt, *choice_blocks])
    answer = f"Answer: {content.choices[content.answer - 1]}."
    if guess == content.answer:
        verdict = Text("That is right.", "equation verdict")
    elif guess <= len(content.choices):
        verdict = Text(f"Not quite. {answer}", "equation verdict")
    else:
        verdict = Text(answer, "equation verdict")
    return Group("question answered", [prompt, *choice_blocks, verdict])


def _build_step_actions(
    lesson: Lesson, content: StepContent, settings: PageSettings
) -> list[Action]:
    label = "Next" if settings.step < len(lesson.steps) else "Finish"
    change: dict[str, int] | dict[str, str] = {"turn_page": "next"}
    if content.question and not settings.guess:
        label = "Reveal"
    elif lesson.steps[settings.step - 1].question and not settings.guess:
        # These data have no such question, so there is no answer to reveal first.
        change = get_step_change(settings.with_updates(guess=NO_GUESS), forward=True)
    return [Action("Back", {"turn_page": "back"}, "back"), Action(label, change, "next")]
