"""The changes of the form `{"classroom": {"action": ...}}`. Repeating one has no further effect."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from orthofit.classroom.errors import ActivityClosedError, ClassError, MeasurementError
from orthofit.classroom.measurements import validate_names
from orthofit.classroom.sharing import get_rows_token, is_class_token
from orthofit.core.cache import clear_cache
from orthofit.lessons.navigation import get_current_step

from .classroom_activities import SAMPLE_ACTIVITY, get_question_key, get_students_settings
from .classroom_data_panel import inspect_draft
from .classroom_pacing import find_upload_token, load_class_settings
from .classroom_session import ClassSession, FormValues, Panel, ShortText
from .screen import Screen


class Gesture(BaseModel):
    """The arguments of every action. `values` are the fields of a form."""

    action: ShortText
    token: ShortText = ""
    values: FormValues = []
    nonce: Annotated[str, Field(pattern="^[0-9a-f]{0,32}$")] = ""
    question: Annotated[str, Field(pattern="^[a-z0-9-]{0,64}$")] = ""
    choice: int = 0
    row_id: Annotated[int, Field(ge=0, lt=2**31)] = 0
    panel: Panel = ""
    enabled: bool = False


def apply_class_gesture(session: ClassSession, screen: Screen, arguments: Any) -> None:
    """Carry out one action, or raise ClassError."""
    try:
        gesture = Gesture.model_validate(arguments)
    except ValidationError:
        raise ClassError("That is too long, or is not something that this page sends.") from None
    if gesture.action == "refresh":
        screen.settings = screen.settings.with_defaults("camera")
    elif gesture.action in _HANDLERS:
        _HANDLERS[gesture.action](session, screen, gesture)
        session.refresh_member()
    else:
        raise ClassError(f"A class has no action {gesture.action[:40]!r}.")


def drop_class_data(screen: Screen) -> None:
    """Return to the page's own data, if a class's are on screen."""
    if is_class_token(screen.settings.shared):
        screen.apply({"own": False, "data": "", "shared": ""})


def _start_class(session: ClassSession, screen: Screen, gesture: Gesture) -> None:
    if session.member is None:
        session.set_membership(session.repository.start_class(gesture.token), gesture.token)
        session.tab.panel = "invitation"


def _join_class(session: ClassSession, screen: Screen, gesture: Gesture) -> None:
    member = session.repository.join_class("".join(gesture.values), gesture.token)
    session.set_membership(member, gesture.token)
    screen.settings = load_class_settings(member.state.address)
    session.tab.synced_address = member.state.address


def _drop_membership(session: ClassSession, screen: Screen, gesture: Gesture) -> None:
    session.clear_membership()
    drop_class_data(screen)


def _end_class(session: ClassSession, screen: Screen, gesture: Gesture) -> None:
    session.repository.end_class(session.get_member())
    _drop_membership(session, screen, gesture)
    clear_cache()


def _open_panel(session: ClassSession, screen: Screen, gesture: Gesture) -> None:
    session.tab.panel, session.tab.draft = gesture.panel, []


def _create_flag_setter(name: str) -> Callable[[ClassSession, Screen, Gesture], None]:
    def set_flag(session: ClassSession, screen: Screen, gesture: Gesture) -> None:
        session.repository.update_class(session.get_member(), **{name: gesture.enabled})

    return set_flag


def _set_shared_upload(session: ClassSession, screen: Screen, gesture: Gesture) -> None:
    token = find_upload_token(screen.settings, screen.files) if gesture.enabled else ""
    session.repository.update_class(session.get_member(), upload_token=token)


def _show_votes(session: ClassSession, screen: Screen, gesture: Gesture) -> None:
    session.repository.update_class(session.get_member(), tallied_activity=gesture.question)


def _cast_vote(session: ClassSession, screen: Screen, gesture: Gesture) -> None:
    settings = get_students_settings(session, screen)
    current = get_current_step(settings)
    if current is None or not gesture.question or gesture.question != get_question_key(settings):
        raise ActivityClosedError("Too late: the class has moved on from that question.")
    if not 1 <= gesture.choice <= len(current[1].choices):
        raise ClassError(f"This question has no choice {gesture.choice}.")
    session.repository.save_response(session.get_member(), gesture.question, gesture.choice)


def _draw_sample(session: ClassSession, screen: Screen, gesture: Gesture) -> None:
    session.repository.assign_sequence_number(session.get_member(), SAMPLE_ACTIVITY)


def _start_collecting(session: ClassSession, screen: Screen, gesture: Gesture) -> None:
    member, names = session.get_member(), validate_names(gesture.values)
    if member.state.measurements not in ([], names):
        raise MeasurementError("Discard the class's data before you name other measurements.")
    session.repository.set_measurements(member, names)
    session.refresh_member()
    _show_data(session, screen, gesture)


def _show_data(session: ClassSession, screen: Screen, gesture: Gesture) -> None:
    state = session.get_member().state
    page = "fit" if len(state.measurements) == 3 else "lines"
    screen.apply({"page": page, "lesson": 0, "step": 1})
    screen.apply({"data": "file", "shared": get_rows_token(state)})


def _discard_data(session: ClassSession, screen: Screen, gesture: Gesture) -> None:
    member = session.get_member()
    session.repository.set_measurements(member, [])
    session.tab.panel, session.tab.draft = "data", []
    if screen.settings.shared == get_rows_token(member.state):
        drop_class_data(screen)


def _submit_row(session: ClassSession, screen: Screen, gesture: Gesture) -> None:
    """Store the row if it is valid, and either plausible or confirmed by `gesture.enabled`."""
    member, session.tab.draft = session.get_member(), gesture.values
    review = inspect_draft(session)
    if review.values is None or (review.has_anomalies and not gesture.enabled):
        return
    session.tab.draft = []
    session.repository.save_row(member, review.values, gesture.nonce)
    if not member.is_teacher:
        session.tab.panel = ""


def _remove_row(session: ClassSession, screen: Screen, gesture: Gesture) -> None:
    member = session.get_member()
    session.repository.delete_row(member, gesture.row_id)
    if screen.settings.shared == get_rows_token(member.state):
        screen.settings = screen.settings.with_defaults("exclude")  # later rows are renumbered


_HANDLERS = {
    "start": _start_class,
    "join": _join_class,
    "leave": _drop_membership,
    "end": _end_class,
    "open_panel": _open_panel,
    "set_paced": _create_flag_setter("is_paced"),
    "set_joinable": _create_flag_setter("is_joinable"),
    "set_collecting": _create_flag_setter("is_collecting"),
    "share_upload": _set_shared_upload,
    "show_votes": _show_votes,
    "vote": _cast_vote,
    "draw_sample": _draw_sample,
    "collect": _start_collecting,
    "show_data": _show_data,
    "discard_data": _discard_data,
    "submit_row": _submit_row,
    "remove_row": _remove_row,
}
