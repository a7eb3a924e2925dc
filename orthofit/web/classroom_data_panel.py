"""The forms in which a class collects its own data, and the teacher's list of rows."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from orthofit.classroom.errors import MeasurementError
from orthofit.classroom.limits import MAX_NAME_LENGTH, MAX_NUMBER_LENGTH
from orthofit.classroom.measurements import (
    Anomaly,
    detect_anomalies,
    detect_anomaly,
    format_value,
    parse_row,
)
from orthofit.classroom.records import DataRow
from orthofit.components.blocks import Action, Block, Buttons, Form, FormField, Group, Text
from orthofit.components.formatting import format_count

from .classroom_activities import create_class_action
from .classroom_session import ClassSession

EXAMPLE_NAMES = ("Height (cm)", "Arm span (cm)", "Optional")


@dataclass(frozen=True)
class DraftReview:
    """A typed row: its `values` and the anomaly of each, or else the `error` in it."""

    values: list[float] | None = None
    anomalies: list[Anomaly | None] = field(default_factory=list)
    error: str = ""

    @property
    def has_anomalies(self) -> bool:
        """Whether any value needs confirmation."""
        return any(self.anomalies)


def inspect_draft(session: ClassSession) -> DraftReview:
    """Parse the tab's draft, and compare it with the rows of the others."""
    member = session.get_member()
    names = member.state.measurements
    try:
        values = parse_row(names, session.tab.draft)
    except MeasurementError as error:
        return DraftReview(error=str(error))
    others = [row.values for row in _list_rows(session) if row.owner != member.row_owner]
    anomalies = [
        detect_anomaly(name, values[index], [row[index] for row in others])
        for index, name in enumerate(names)
    ]
    return DraftReview(values, anomalies)


def build_student_form(session: ClassSession) -> list[Block]:
    """Return the form for a student's row, or the row once it is stored."""
    values = session.repository.get_row(session.get_member())
    if values is None or session.tab.draft or session.tab.panel == "data":
        return _build_row_form(session, "class-row", "Add my point", values or [])
    change = create_class_action("Change", "open_panel", panel="data")
    return [Text(f"Your point is in: {_format_row(values)}.", actions=[change])]


def build_teacher_panel(session: ClassSession, is_data_shown: bool) -> list[Block]:
    """Return the form that names the measurements, or else the rows and their buttons."""
    state = session.get_member().state
    if not state.measurements:
        fields = [
            FormField(f"Measurement {number}", max_length=MAX_NAME_LENGTH, placeholder=name)
            for number, name in enumerate(EXAMPLE_NAMES, 1)
        ]
        prompt = Text("Name two or three measurements, with their units.", "aside")
        return [prompt, Form("class-measurements", fields, "Collect")]
    rows = _list_rows(session)
    if session.tab.panel == "confirm-discard":
        discard = create_class_action("Discard them", "discard_data")
        cancel = create_class_action("Cancel", "open_panel", panel="data")
        text = f"Discard the measurements and {format_count(len(rows), 'row')}?"
        return [Text(text, "note", [discard, cancel])]
    label = "Stop collecting" if state.is_collecting else "Collect more"
    actions = [
        *([] if is_data_shown else [create_class_action("Show the data", "show_data")]),
        create_class_action(label, "set_collecting", enabled=not state.is_collecting),
        Action("Download CSV", do="class-download"),
        create_class_action("Discard", "open_panel", panel="confirm-discard"),
    ]
    # A new id replaces the form with an empty one after each of the teacher's rows.
    last_id = max((row.row_id for row in rows if row.owner.startswith("teacher")), default=0)
    return [
        *_build_row_form(session, f"class-row-{last_id}", "Add a row", []),
        Buttons(actions),
        _build_row_list(state.measurements, rows),
    ]


def _list_rows(session: ClassSession) -> list[DataRow]:
    state = session.get_member().state
    rows = session.repository.list_rows(state.code)
    return [row for row in rows if len(row.values) == len(state.measurements)]


def _format_row(values: Sequence[float]) -> str:
    return " · ".join(map(format_value, values))


def _build_row_form(
    session: ClassSession, form_id: str, label: str, values: Sequence[float]
) -> list[Block]:
    names = session.get_member().state.measurements
    texts = session.tab.draft or list(map(format_value, values))
    fields = [
        FormField(name, text, MAX_NUMBER_LENGTH, "decimal")
        for name, text in zip(names, [*texts, "", "", ""], strict=False)
    ]
    feedback = [_describe_review(names, inspect_draft(session))] if session.tab.draft else []
    return [Form(form_id, fields, label), Group("feedback", feedback)]


def _describe_review(names: Sequence[str], review: DraftReview) -> Text:
    if review.values is None:
        return Text(review.error, "error")

    def create_submit_action(label: str, values: Sequence[float]) -> Action:
        texts = list(map(format_value, values))
        nonce = secrets.token_hex(8)
        return create_class_action(label, "submit_row", values=texts, enabled=True, nonce=nonce)

    sentences, corrected = [], list(review.values)
    for index, anomaly in enumerate(review.anomalies):
        if anomaly is None:
            continue
        reason = "That looks like metres."
        if anomaly.median is not None:
            reason = f"The others are around {anomaly.median:.3g}. Check the unit."
        sentences.append(f"{names[index]}: is {format_value(anomaly.value)} right? {reason}")
        corrected[index] = anomaly.correction or anomaly.value
    actions = [create_submit_action("Keep it as typed", review.values)]
    if corrected != review.values:
        actions.insert(0, create_submit_action(f"Use {_format_row(corrected)}", corrected))
    return Text(" ".join(sentences), "note", actions)


def _build_row_list(names: Sequence[str], rows: Sequence[DataRow]) -> Group:
    """List the rows, with those that have an anomaly first."""
    columns = [
        detect_anomalies(name, [row.values[index] for row in rows])
        for index, name in enumerate(names)
    ]
    flagged, plausible = [], []
    for number, (row, *anomalies) in enumerate(zip(rows, *columns, strict=True), 1):
        remove = create_class_action("×", "remove_row", row_id=row.row_id)
        actions = [replace(remove, aria_label=f"Remove row {number}: {_format_row(row.values)}")]
        if any(anomalies):
            flagged.append(Text(f"Check the unit: {_format_row(row.values)}", "note", actions))
        else:
            plausible.append(Text(_format_row(row.values), actions=actions))
    return Group(
        "class-rows", [Text(format_count(len(rows), "row"), "aside"), *flagged, *plausible]
    )
