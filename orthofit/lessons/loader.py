"""Loading lessons from their TOML files: the built-in ones, then the teacher's own."""

import os
import tomllib
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from orthofit.components.assets import ASSET_DIRECTORY
from orthofit.errors import OrthofitError, SettingsError

from .conditions import get_conditions
from .settings import DEFAULT_SETTINGS

BUILT_IN_DIRECTORY = Path(__file__).with_name("builtin")
PICTURE_DIRECTORY = ASSET_DIRECTORY / "lesson_pictures"


class LessonFileError(OrthofitError):
    """The lesson file at `path` is invalid."""

    path: Path


class _Model(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class Alternative(_Model):
    """The parts of a step to replace when a condition fails."""

    text: str = ""
    because: str = ""
    answer: int = 0


class Step(_Model):
    """One step of a lesson. `docs/lessons.md` describes the fields."""

    title: str
    text: str
    settings: dict[str, Any] = {}
    own_text: str = ""
    controls: list[str] = []
    question: str = ""
    choices: list[str] = []
    answer: int = 0  # counted from 1
    because: str = ""
    revealed: dict[str, Any] = {}
    revealed_controls: list[str] = []
    charts: list[str] = []
    requires: list[str] = []
    unless: dict[str, Alternative] = {}


class Lesson(_Model):
    """A lesson file."""

    title: str
    about: str
    minutes: int | float
    settings: dict[str, Any]
    steps: list[Step] = Field(min_length=1, max_length=99)
    restrict_controls: bool = False
    requirements: dict[str, str] = {}  # by condition: the text of a step that cannot do without it
    picture: str = "custom"


def get_user_directory() -> Path:
    """Return the directory of the teacher's lessons."""
    return Path(os.environ.get("ORTHOFIT_LESSONS") or "~/.orthofit/lessons").expanduser()


@cache
def load_lessons() -> list[Lesson]:
    """Return every lesson in link order.

    An invalid file becomes a lesson that states its error, so that later lessons keep their
    numbers and the other pages keep working.
    """
    lessons = []
    for directory in (BUILT_IN_DIRECTORY, get_user_directory()):
        for path in sorted(directory.glob("*.toml")):
            try:
                lessons.append(read_lesson(path))
            except LessonFileError as error:
                step = Step(title=path.name, text=str(error).replace("{", "(").replace("}", ")"))
                lessons.append(
                    Lesson(title=path.name, about=str(error), minutes=0, settings={}, steps=[step])
                )
    return lessons


def read_lesson(path: Path) -> Lesson:
    """Read and validate one lesson file, or raise LessonFileError."""
    try:
        lesson = Lesson.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
        pictures = sorted(path.stem for path in PICTURE_DIRECTORY.glob("*.svg"))
        if lesson.picture not in pictures:
            raise SettingsError.from_value("picture", lesson.picture, " or ".join(pictures))
        for step in lesson.steps:
            _validate_step(lesson, step)
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
        raise LessonFileError(f"{path.name} cannot be used. {cause}", path=path) from None
    except (OSError, ValueError) as error:
        raise LessonFileError(f"{path.name} cannot be used. {error}", path=path) from None
    return lesson


def _validate_step(lesson: Lesson, step: Step) -> None:
    settings = DEFAULT_SETTINGS.with_input(lesson.settings | step.settings)
    conditions = get_conditions(settings.with_input(step.revealed).view)
    for name in (*step.requires, *step.unless):
        if name not in conditions:
            raise SettingsError.from_value("condition", name, f"one of {', '.join(conditions)}")
    for name in step.requires:
        if name not in lesson.requirements:
            raise SettingsError.from_value("requires", name, "a key of requirements")
    alternatives = step.unless.values()
    answers = [step.answer, *(each.answer for each in alternatives if each.answer)]
    for answer in answers if step.question else ():
        if not 1 <= answer <= len(step.choices):
            raise SettingsError.from_value("answer", answer, "the number of a choice")
    texts = [step.text, step.own_text, step.question, step.because, *lesson.requirements.values()]
    for text in (*texts, *(each.text + each.because for each in alternatives)):
        try:
            text.format_map(defaultdict(str))
        except (ValueError, LookupError, AttributeError):
            requirement = "written with {name} for a number, and {{ or }} for a brace"
            raise SettingsError.from_value("text", text, requirement) from None
