"""The control panel, assembled from the controls that the views' settings declare."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from dash import dcc, html

from orthofit.components.controls import COLUMNS, DATA, Control, Props, Section
from orthofit.lessons.views import VIEWS

from .reading_controls import READING, READING_CONTROLS

WIDGETS: dict[str, Callable[..., Any]] = {
    "slider": lambda **props: dcc.Slider(marks=None, updatemode="drag", **props),
    "number": lambda **props: dcc.Input(type="text", debounce=True, autoComplete="off", **props),
    "segments": dcc.RadioItems,
    "radio": dcc.RadioItems,
    "menu": lambda clearable=False, **props: dcc.Dropdown(clearable=clearable, **props),
}


@dataclass(frozen=True)
class Slot:
    """An element among the controls that the callback fills with blocks."""

    id: str
    section: Section
    order: int = 80


SLOTS = (Slot("source", DATA), Slot("columns", COLUMNS), Slot("preview", READING))


def _collect_controls() -> dict[str, Control]:
    controls: dict[str, Control] = {}
    for view in VIEWS.values():
        for field in view.settings_model.get_fields().values():
            for control in field.controls:
                if control.id not in controls:
                    bounds = field.bounds if control.kind == "slider" else {}
                    controls[control.id] = replace(control, props=bounds | control.props)
    return controls | {control.id: control for control in READING_CONTROLS}


CONTROLS = _collect_controls()


def build_panel() -> list[Any]:
    """Return the sections of the panel on the left."""
    return [build_section(item) for item in _list_children(None) if _is_panel_section(item)]


def build_section(section: Any) -> Any:
    """Return a section, with an empty container for each of its controls.

    A control is mounted only when a view first shows it, because Dash visits every mounted
    component on each update.
    """
    children = [
        build_section(item) if isinstance(item, Section) else _build_container(item)
        for item in _list_children(section)
    ]
    if section.style == "fold":
        return html.Details([html.Summary(section.title), *children], className="section")
    heading = [html.H2(section.title)] if section.title else []
    return html.Div([*heading, *children], className=f"section {section.style}")


def build_widgets(control: Control) -> list[Any]:
    """Return the components to mount in the container of `control`."""
    if control.kind == "check":
        return [dcc.Checklist({"on": control.label}, id=control.id)]
    label = html.Label(control.label, id=f"{control.id}-label", htmlFor=control.id)
    hint = [html.Small(id=f"{control.id}-hint")] if control.kind == "slider" else []
    return [label, WIDGETS[control.kind](id=control.id, **control.props), *hint]


def _is_panel_section(item: Section | Control | Slot) -> bool:
    return item != READING


def _build_container(item: Control | Slot) -> html.Div:
    if isinstance(item, Slot):
        return html.Div(id=item.id)
    attributes: Props = {"data-field": item.id, "hidden": True}
    return html.Div(id=f"{item.id}-field", className=f"field {item.kind}", **attributes)


def _list_children(parent: Section | None) -> Sequence[Section | Control | Slot]:
    """Return the controls, slots and subsections directly under `parent`, in display order."""
    children: list[Section | Control | Slot] = []
    leaves: list[Control | Slot] = [*CONTROLS.values(), *SLOTS]
    for leaf in leaves:
        item: Section | Control | Slot = leaf
        section: Section | None = leaf.section
        while section is not None and section != parent:
            item, section = section, section.parent
        if section == parent and item not in children:
            children.append(item)
    return sorted(children, key=lambda item: item.order)
