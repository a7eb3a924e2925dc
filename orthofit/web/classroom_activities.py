"""The activities in which every student responds: questions, Beat the fit, and drawing a sample."""

import hashlib
from collections import Counter
from contextlib import suppress
from typing import Any

from orthofit.analyses.game.compute import Attempt
from orthofit.classroom.errors import ActivityClosedError
from orthofit.classroom.game import (
    build_plain_stage,
    describe_ranking,
    draw_attempts,
    score_attempts,
)
from orthofit.classroom.sharing import get_rows_token, get_upload_token
from orthofit.components.blocks import (
    Action,
    Block,
    Buttons,
    Chart,
    Group,
    Heading,
    Legend,
    LegendKey,
    Meter,
    Text,
    Value,
)
from orthofit.core.analysis import AnalysisRun
from orthofit.core.source_settings import GENERATOR_FIELDS, SOURCE_FIELDS
from orthofit.lessons.cards import CardOptions
from orthofit.lessons.navigation import NO_GUESS, get_current_step
from orthofit.lessons.settings import DEFAULT_SETTINGS, PageSettings
from orthofit.lessons.views.sampling import SamplingSettings

from .classroom_pacing import ATTEMPT_FIELDS, find_upload_token, get_game_settings, is_same_position
from .classroom_session import ClassSession
from .screen import Screen

SAMPLE_ACTIVITY = "sample"


def create_class_action(
    label: str, action: str, pressed: bool | None = None, **arguments: Any
) -> Action:
    """Return a button for one of the gestures in `classroom_gestures`."""
    return Action(label, {"classroom": {"action": action, **arguments}}, pressed=pressed)


def build_counter(element_id: str, count: int, text: str) -> Group:
    """Return a number in an element of its own, followed by `text`."""
    return Group("counter", [Value(element_id, str(count)), Text(text)])


def get_question_key(settings: PageSettings) -> str:
    """Return the activity of the question on screen, or an empty string if there is none."""
    current = get_current_step(settings)
    if current is None or not current[1].question:
        return ""
    table = (settings.data, settings.example, settings.shared) if settings.own else ()
    return _create_key("question", settings.lesson, settings.step, table)


def get_game_key(settings: PageSettings) -> str:
    """Return the activity of the game on screen, or an empty string if there is none."""
    if not get_game_settings(settings).play:
        return ""
    names = {*settings.analysis.settings_model.list_result_fields(), *SOURCE_FIELDS}
    names = names.union(GENERATOR_FIELDS) - {"exclude"}
    values = settings.with_resolved_source().get_values(sorted(names))
    return _create_key("game", settings.view_name, values)


def _create_key(kind: str, *parts: Any) -> str:
    return f"{kind}-{hashlib.sha256(repr(parts).encode()).hexdigest()[:16]}"


def get_students_settings(session: ClassSession, screen: Screen) -> PageSettings:
    """Return the settings on screen as students have them, whose `shared` is in activity keys."""
    settings, member = screen.settings, session.get_member()
    if settings.data != "file":
        return settings.with_updates(shared="")
    if member.is_teacher and find_upload_token(settings, screen.files):
        return settings.with_updates(shared=get_upload_token(member.state))
    return settings


def record_response(session: ClassSession, screen: Screen, before: PageSettings) -> None:
    """Store the attempt, or a released student's answer, that a gesture made from `before`."""
    member, settings = session.get_member(), get_students_settings(session, screen)
    if not is_same_position(before, settings):
        return
    question, attempt = get_question_key(settings), settings.get_values(sorted(ATTEMPT_FIELDS))
    with suppress(ActivityClosedError):  # after the reveal, a student experiments unscored
        if question and not before.guess and settings.guess not in (None, NO_GUESS):
            session.repository.save_response(member, question, settings.guess, overwrite=False)
        if attempt != before.get_values(attempt) and (game := _get_open_game(session, screen)):
            session.repository.save_response(member, game, attempt)


def restore_attempt(session: ClassSession, screen: Screen) -> None:
    """Set a student's sliders to the attempt that the projector shows, as after a reconnection."""
    if game := _get_open_game(session, screen):
        attempt = session.repository.get_response(session.get_member(), game)
        screen.settings = screen.settings.with_updates(**attempt or {})


def _get_open_game(session: ClassSession, screen: Screen) -> str:
    member, game = session.get_member(), get_game_key(get_students_settings(session, screen))
    is_revealed = (
        get_game_settings(screen.settings).reveal or game in member.state.revealed_activities
    )
    return "" if member.is_teacher or is_revealed else game


def assign_samples(session: ClassSession, screen: Screen) -> None:
    """Select the samples to show. Until the reveal, only the projector shows everyone's."""
    member, settings = session.get_member(), screen.settings
    if settings.view_name != "sampling" or not member.state.student_count:
        return
    repository, drawn_count = session.repository, 0
    if member.is_teacher or SamplingSettings.from_settings(settings).reveal:
        drawn_count = repository.count_responses(member.state.code, SAMPLE_ACTIVITY)
    own_sample = repository.get_response(member, SAMPLE_ACTIVITY) or 0
    screen.settings = settings.with_updates(
        class_seed=member.state.seed, drawn_count=drawn_count, own_sample=own_sample
    )


def build_card_options(session: ClassSession, screen: Screen) -> CardOptions:
    """Return the class's additions to the card of the step on screen."""
    member, settings = session.get_member(), screen.settings
    options = CardOptions()
    rows_token = get_rows_token(member.state)
    if member.state.measurements and settings.shared != rows_token:
        change = {"data": "file", "shared": rows_token}
        options.data_actions.append(Action("Use the class's data", change))
    has_sample = SamplingSettings.from_settings(settings).own_sample
    if settings.view_name == "sampling" and not (member.is_teacher or has_sample):
        options.actions.append(create_class_action("Draw my sample", "draw_sample"))
    if question := get_question_key(get_students_settings(session, screen)):
        _add_poll(options, session, settings, question)
    return options


def _add_poll(
    options: CardOptions, session: ClassSession, settings: PageSettings, question: str
) -> None:
    member, current = session.get_member(), get_current_step(settings)
    choices = current[1].choices if current else []
    if member.is_teacher:
        options.guess = NO_GUESS if settings.guess else None
        options.choice_blocks = _build_tally(session, question, choices, bool(settings.guess))
        return
    vote = session.repository.get_response(member, question)
    if settings.guess and (member.is_following or settings.guess == NO_GUESS):
        options.guess = vote or NO_GUESS
    elif member.is_following:
        buttons = [
            create_class_action(choice, "vote", number == vote, question=question, choice=number)
            for number, choice in enumerate(choices, 1)
        ]
        status = "Your vote is in. You can change it until the reveal." if vote else "Choose one."
        options.choice_blocks = [Buttons(buttons), Text(status, "aside")]


def _build_tally(
    session: ClassSession, question: str, choices: list[str], is_revealed: bool
) -> list[Block]:
    state = session.get_member().state
    counts = Counter(session.repository.list_responses(state.code, question).values())
    total, is_tallied = counts.total(), state.tallied_activity == question
    bars = [
        Meter(choice, counts[number] / max(total, 1), str(counts[number]))
        if is_tallied or is_revealed
        else Meter(choice, 0, "")
        for number, choice in enumerate(choices, 1)
    ]
    footer: list[Block] = [
        build_counter("class-vote-count", total, f"of {state.student_count} voted")
    ]
    if not is_revealed:
        label, activity = ("Hide votes", "") if is_tallied else ("Show votes", question)
        footer.append(Buttons([create_class_action(label, "show_votes", question=activity)]))
    return [Group("tally", bars), Group("tally-footer", footer)]


def show_attempts(session: ClassSession, screen: Screen) -> None:
    """Draw the students' attempts in the teacher's picture, and rank them after the reveal."""
    member, run = session.get_member(), screen.run
    game = get_game_key(get_students_settings(session, screen))
    is_ranked = get_game_settings(screen.settings).reveal and (
        member.is_teacher or game in member.state.revealed_activities
    )
    if not (game and run and (member.is_teacher or is_ranked)):
        return
    view_name = screen.settings.view_name
    responses = session.repository.list_responses(member.state.code, game)
    attempts = score_attempts(view_name, run, responses)
    blocks = describe_ranking(attempts, member.student_number) if is_ranked else []
    if member.is_teacher:
        text = f"of {member.state.student_count} have made an attempt"
        blocks.insert(0, build_counter("class-attempt-count", len(attempts), text))
        if attempts:
            _add_attempts_to_stage(screen, run, list(attempts.values()))
    screen.slots["summary"] = [Group("class-game", blocks), *screen.slots["summary"]]


def _add_attempts_to_stage(
    screen: Screen, run: AnalysisRun[Any, Any], attempts: list[Attempt]
) -> None:
    """The teacher's own flat would hide the class's, so it is drawn only once it has been moved."""
    settings, stage = screen.settings, screen.slots["stage"]
    is_unmoved = settings.get_values(ATTEMPT_FIELDS) == DEFAULT_SETTINGS.get_values(ATTEMPT_FIELDS)
    source = build_plain_stage(run) if is_unmoved else stage
    chart = next(block for block in source if isinstance(block, Chart))
    keys = [key for block in source if isinstance(block, Legend) for key in block.keys]
    replacements: dict[type, Block] = {
        Chart: draw_attempts(chart, settings.view_name, run, attempts),
        Legend: Legend([*keys, LegendKey("line", "faint", "students' attempts")]),
    }
    screen.slots["stage"] = [replacements.get(type(block), block) for block in stage]
    if is_unmoved:
        screen.slots["summary"] = _drop_own_score(screen.slots["summary"])


def _drop_own_score(summary: list[Block]) -> list[Block]:
    """The player's score runs from the first heading up to the button that reveals the best."""
    kinds = list(map(type, summary))
    start = kinds.index(Heading)
    return [*summary[:start], *summary[kinds.index(Buttons, start) :]]
