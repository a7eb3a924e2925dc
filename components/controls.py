"""Declarations of controls and of the panel's sections. The web layer renders them with Dash."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

Props = dict[str, Any]
ControlKind = Literal["slider", "number", "check", "segments", "radio", "menu"]


@dataclass(frozen=True)
class Section:
    """A group of controls, hidden while all of them are.

    `style` is "fold" (collapsed), "row" (side by side) or "live" (kept in present mode). Items of
    one parent are sorted by `order`, then by declaration. `key` distinguishes untitled sections.
    """

    title: str
    style: str = ""
    parent: "Section | None" = None
    order: int = 50
    key: str = ""

    def add_row(self, key: str, order: int = 50) -> "Section":
        """Return a subsection whose controls are side by side."""
        return Section("", "row", self, order, key)

    def add_fold(self, title: str, order: int = 90) -> "Section":
        """Return a collapsed subsection."""
        return Section(title, "fold", self, order)


GAME = Section("Beat the fit", "live", order=10)
EXPERIMENT = Section("Try it", "live", order=20)
DATA = Section("Data", order=30)
COLUMNS = Section("Columns", "columns", order=40)
FIT = Section("Fit", order=50)
SHOW = Section("Show", order=70)


class ControlContext(Protocol):
    """The state in which a control was changed."""

    @property
    def settings(self) -> Any:
        """The page's settings before the change."""

    def get_table(self) -> Any:
        """Return the table on screen."""


@dataclass(frozen=True)
class Control:
    """A control that edits the setting on which it is declared.

    Attributes
    ----------
    kind, label, section, order
        The widget, its label, and its position in the panel.
    id : str
        The element id. The default is the setting's name.
    props : dict
        Properties of the Dash component. A slider's range defaults to the setting's.
    visible : bool or callable
        Whether to show it, or a function of the settings that says so. An analysis's
        `configure_controls` overrides this.
    parse : callable, optional
        Converts the control's value and a `ControlContext` to the setting's value, or to a dict
        that is the whole change.
    format : callable, optional
        Converts the settings to the control's value.
    """

    kind: ControlKind
    label: str
    section: Section
    props: Props = field(default_factory=dict)
    id: str = ""
    order: int = 50
    visible: bool | Callable[[Any], bool] = True
    parse: Callable[[Any, ControlContext], Any] | None = None
    format: Callable[[Any], Any] | None = None
    setting: str = ""  # filled in from the declaration

    def to_change(self, value: Any, context: ControlContext) -> dict[str, Any]:
        """Return the change to the settings that the control's `value` stands for."""
        if self.kind == "check":
            value = bool(value)
        if self.parse is None:
            return {self.setting: value}
        parsed = self.parse(value, context)
        return parsed if isinstance(parsed, dict) else {self.setting: parsed}

    def get_value(self, settings: Any) -> Any:
        """Return the value that the control shows for `settings`."""
        value = self.format(settings) if self.format else getattr(settings, self.setting, None)
        if self.kind == "check":
            return ["on"] if value else []
        return value

    def is_visible(self, settings: Any) -> bool:
        """Return whether the control is shown by default for `settings`."""
        return self.visible(settings) if callable(self.visible) else self.visible


def define_slider(
    label: str, section: Section, step: float, has_box: bool = True, **options: Any
) -> Control:
    """Return a slider over the setting's range, with a number box if `has_box`."""
    props = {"step": step, "allow_direct_input": has_box}
    return Control("slider", label, section, props, **options)


def define_checkbox(label: str, section: Section, **options: Any) -> Control:
    """Return a checkbox."""
    return Control("check", label, section, **options)


def define_text_box(label: str, section: Section, placeholder: str = "", **options: Any) -> Control:
    """Return a box for a typed number or short text."""
    return Control("number", label, section, {"placeholder": placeholder}, **options)


def define_choice(
    label: str,
    section: Section,
    labels: Mapping[Any, str],
    kind: ControlKind = "segments",
    **options: Any,
) -> Control:
    """Return a choice among the keys of `labels`."""
    return Control(kind, label, section, {"options": build_options(labels)}, **options)


def define_menu(
    label: str, section: Section, placeholder: str = "", multi: bool = False, **options: Any
) -> Control:
    """Return a menu, hidden until `configure_controls` gives its options.

    It can be cleared if `placeholder` says what an empty menu means.
    """
    props = {
        "options": [],
        "clearable": bool(placeholder),
        "placeholder": placeholder,
        "multi": multi,
    }
    options.setdefault("visible", False)
    return Control("menu", label, section, props, **options)


def build_options(labels: Mapping[Any, str] | Iterable[str]) -> list[Props]:
    """Return Dash options for a mapping of values to labels, or for names."""
    pairs = labels.items() if isinstance(labels, Mapping) else ((name, name) for name in labels)
    return [{"value": value, "label": label} for value, label in pairs]
