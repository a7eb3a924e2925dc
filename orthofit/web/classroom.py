"""The part that a live class plays in a request: following, publishing and showing responses."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from orthofit.classroom.errors import ClassError, MembershipError
from orthofit.classroom.sharing import is_class_token
from orthofit.components.blocks import Text
from orthofit.core.analysis import Progress
from orthofit.lessons.navigation import get_current_step

from . import classroom_activities as activities
from .classroom_followers import fill_follower_screen
from .classroom_gestures import apply_class_gesture, drop_class_data
from .classroom_pacing import (
    find_upload_token,
    get_game_settings,
    get_locked_fields,
    get_public_address,
    is_same_position,
    load_class_settings,
    merge_settings,
)
from .classroom_panel import build_class_bar, build_join_form
from .classroom_session import ClassSession
from .screen import Screen

REFRESH = {"classroom": {"action": "refresh"}}
LOCKED_NOTE = Text(
    "You are following the teacher, so the page and its data stay as they are.", "note"
)


def apply_changes(
    session: ClassSession, screen: Screen, changes: Sequence[Mapping[str, Any]]
) -> None:
    """Bring the settings up to date with the class, apply `changes`, and tell the class."""
    synced_address = session.tab.synced_address
    _load_membership(session, screen)
    _sync_with_teacher(session, screen)
    for change in changes:
        with _report_class_error(screen):
            if "classroom" in change:
                apply_class_gesture(session, screen, change["classroom"])
                _sync_with_teacher(session, screen)
            else:
                _apply_page_change(session, screen, change)
    if session.member and session.member.is_teacher:
        with _report_class_error(screen):
            _publish_page(session, screen, any("read" in change for change in changes))
    if session.member is None:
        return
    activities.restore_attempt(session, screen)
    activities.assign_samples(session, screen)
    screen.keeps_messages = (
        all(change == REFRESH for change in changes)
        and bool(changes)
        and synced_address == session.tab.synced_address
        and not is_class_token(screen.settings.shared)
    )


def fill_screen(session: ClassSession, screen: Screen, progress: Progress) -> None:
    """Fill the screen, with the class's bar, polls and attempts."""
    member = session.member
    if member is not None:
        token = find_upload_token(screen.settings, screen.files)
        screen.class_upload_token = token if token == member.state.upload_token else ""
        if get_current_step(screen.settings):
            screen.card_options = activities.build_card_options(session, screen)
    if member and member.is_following:
        fill_follower_screen(member, screen, progress)
    else:
        screen.fill(progress)
    screen.slots["class-join"] = build_join_form(session)
    if member is None:
        screen.slots["classroom"] = []
        return
    activities.show_attempts(session, screen)
    screen.slots["classroom"] = build_class_bar(session, screen)


def _load_membership(session: ClassSession, screen: Screen) -> None:
    try:
        session.refresh_member()
    except MembershipError as error:
        screen.messages.append(Text(str(error), "note"))
        drop_class_data(screen)


def _sync_with_teacher(session: ClassSession, screen: Screen) -> None:
    if session.member and session.member.is_following:
        address = session.member.state.address
        screen.settings = merge_settings(screen.settings, session.tab.synced_address, address)
        session.tab.synced_address = address


@contextmanager
def _report_class_error(screen: Screen) -> Iterator[None]:
    try:
        yield
    except ClassError as error:
        screen.messages.append(Text(str(error), "error"))


def _apply_page_change(session: ClassSession, screen: Screen, change: Mapping[str, Any]) -> None:
    before = screen.settings
    screen.apply(change)
    if session.member is None or session.member.is_teacher:
        return
    locked = get_locked_fields(before) if session.member.is_following else frozenset()
    if screen.settings.get_values(locked) == before.get_values(locked):
        activities.record_response(session, screen, before)
        return
    screen.settings = before
    if LOCKED_NOTE not in screen.messages:
        screen.messages.append(LOCKED_NOTE)


def _publish_page(session: ClassSession, screen: Screen, is_table_changed: bool) -> None:
    """Publish only when this tab has moved, so that two teacher tabs do not undo each other."""
    teacher, tab = session.get_member(), session.tab
    address = get_public_address(screen.settings, screen.files, teacher.state)
    if address is None or (address == tab.synced_address and not is_table_changed):
        return
    settings = load_class_settings(address)
    if game := activities.get_game_key(settings):
        activity, is_revealed = game, get_game_settings(settings).reveal
    else:
        activity, is_revealed = activities.get_question_key(settings), bool(settings.guess)
    session.repository.publish_address(teacher, address, activity, is_revealed)
    previous = load_class_settings(address if tab.synced_address is None else tab.synced_address)
    if tab.panel == "invitation" and not is_same_position(settings, previous):
        tab.panel = ""  # the lesson has begun, and needs the space
    tab.synced_address = address
    session.refresh_member()
