"""The bar that a class adds under the header, and the form for joining one."""

from urllib.parse import urlencode, urlsplit

from orthofit.classroom.credentials import CODE_LENGTH
from orthofit.classroom.records import ClassState
from orthofit.classroom.sharing import get_rows_token
from orthofit.components.blocks import (
    Action,
    Block,
    Buttons,
    Form,
    FormField,
    Group,
    Image,
    Link,
    Text,
    Value,
)

from .classroom_activities import build_counter, create_class_action
from .classroom_data_panel import build_student_form, build_teacher_panel
from .classroom_pacing import find_upload_token
from .classroom_session import ClassSession, Panel, TabState
from .screen import Screen

LOOPBACK_NOTE = (
    "Only this computer can open that address, which is enough to rehearse in other tabs. To let "
    "other devices in, restart with: orthofit --host 0.0.0.0. The class survives the restart."
)


def build_join_form(session: ClassSession) -> list[Block]:
    """Return the form for a class code, and a way back into a class that another tab started."""
    field = FormField("Class code", max_length=2 * CODE_LENGTH)
    blocks: list[Block] = [Form("class-join-form", [field], "Join class")]
    if session.tab.resumable_code and session.member is None:
        label = f"Resume teaching {session.tab.resumable_code}"
        blocks.append(Buttons([Action(label, do="class-resume")]))
    return blocks


def build_class_bar(session: ClassSession, screen: Screen) -> list[Block]:
    """Return the teacher's or the student's bar."""
    if session.get_member().is_teacher:
        return _build_teacher_bar(session, screen)
    member = session.get_member()
    status = "Following the teacher" if member.is_following else "Explore on your own"
    bar = [
        Group("class-status", [Text(f"Class {member.state.code}", "equation"), Text(status)]),
        Buttons([create_class_action("Leave", "leave")]),
    ]
    panel = build_student_form(session) if member.state.is_collecting else []
    return [Group("class-bar", bar), Group("class-panel", panel)]


def _build_teacher_bar(session: ClassSession, screen: Screen) -> list[Block]:
    state, panel = session.get_member().state, session.tab.panel

    def create_panel_toggle(label: str, name: Panel) -> Action:
        is_open = panel == name
        return create_class_action(label, "open_panel", is_open, panel="" if is_open else name)

    is_empty = not (state.student_count or state.measurements)
    pace_label = "Release students" if state.is_paced else "Bring students back"
    actions = [
        create_panel_toggle("Show code", "invitation"),
        create_class_action(pace_label, "set_paced", enabled=not state.is_paced),
        create_panel_toggle("Class data", "data"),
        create_class_action("End class", "end")
        if is_empty
        else create_class_action("End class", "open_panel", panel="confirm-end"),
    ]
    status = [
        Group("counter", [Text("Class"), Value("class-code", state.code)]),
        build_counter("class-size", state.student_count, "joined"),
    ]
    blocks: list[Block] = []
    if panel == "invitation":
        blocks = _build_invitation(state, session.tab)
    elif panel == "confirm-end":
        actions.pop()
        blocks = [_build_end_confirmation(state)]
    elif panel:
        blocks = build_teacher_panel(session, screen.settings.shared == get_rows_token(state))
    return [
        Group("class-bar", [Group("class-status", status), Buttons(actions)]),
        Group("class-sharing", _describe_sharing(state, screen)),
        Group("class-panel", blocks),
    ]


def _build_invitation(state: ClassState, tab: TabState) -> list[Block]:
    site_url, address = tab.site_url, f"?class={state.code}"
    label = "Lock the class" if state.is_joinable else "Unlock the class"
    details: list[Block] = [
        Text(state.code, "class-code-large"),
        Link(site_url + address, site_url + address),
        Text(
            "Scan or open the link, or press Join and type the code."
            if state.is_joinable
            else "The class is locked: nobody new can join.",
            "aside",
            [create_class_action(label, "set_joinable", enabled=not state.is_joinable)],
        ),
    ]
    host = urlsplit(site_url).hostname or "localhost"
    if host in ("localhost", "::1") or host.startswith("127."):
        details.append(Text(LOOPBACK_NOTE, "note"))
    query = urlencode({"base": site_url if tab.is_site_public else "", "address": address})
    image = Image(f"qr.svg?{query}", f"QR code for class {state.code}")
    return [Group("class-invitation", [image, Group("", details)])]


def _build_end_confirmation(state: ClassState) -> Text:
    actions = [
        create_class_action("End class now", "end"),
        create_class_action("Cancel", "open_panel"),
    ]
    if state.measurements:
        actions.insert(0, Action("Download CSV first", do="class-download"))
    return Text("This deletes the class's votes, attempts and data.", "note", actions)


def _describe_sharing(state: ClassState, screen: Screen) -> list[Block]:
    token = find_upload_token(screen.settings, screen.files)
    if not token:
        return []
    if token == state.upload_token:
        stop = create_class_action("Stop sharing", "share_upload", enabled=False)
        return [Text("The class can see this file.", "aside", [stop])]
    text = (
        "Students cannot see this file, so they stay where they are. If you share it, they can see "
        "and download all of its columns until the class ends."
    )
    return [
        Text(
            text,
            "note",
            [create_class_action("Share with the class", "share_upload", enabled=True)],
        )
    ]
