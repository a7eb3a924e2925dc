"""The preview's controls, which change how the tab's file is read rather than a setting."""

from collections.abc import Sequence
from dataclasses import replace

from orthofit.components.blocks import Action
from orthofit.components.controls import (
    Control,
    ControlKind,
    Props,
    Section,
    build_options,
    define_choice,
    define_text_box,
)
from orthofit.data.options import (
    DECIMALS,
    ENCODINGS,
    HIDDEN_ROW_MODES,
    LAYOUTS,
    READ_OPTION_NAMES,
    SEPARATORS,
    ReadOptions,
)
from orthofit.data.readers.clouds.assembly import CLASS_PATTERN
from orthofit.data.table import Table

READING = Section("How the file is read", "reading")
# The button that each detected value of a read option offers, with the value that it sets.
_ALTERNATIVES = {
    ("hidden_rows", "keep"): ("Leave out the hidden rows", "skip"),
    ("hidden_rows", "skip"): ("Include the hidden rows", "keep"),
    ("layout", "grid"): ("Read as a plain table", "table"),
    ("layout", "table"): ("Read as a grid of heights", "grid"),
}


def _bind_read_option(name: str, control: Control) -> Control:
    return replace(
        control, id=name, setting="read", parse=lambda value, context: {"read": {name: value}}
    )


def _define_option(name: str, label: str, options: Sequence[str], kind: ControlKind) -> Control:
    labels = {option: option.capitalize() if kind == "segments" else option for option in options}
    return _bind_read_option(name, define_choice(label, READING, labels, kind))


READING_CONTROLS = (
    _define_option("separator", "Separator", SEPARATORS, "segments"),
    _define_option("decimal", "Decimal mark", DECIMALS, "segments"),
    _bind_read_option("header", define_text_box("Header line (0: none)", READING)),
    _define_option("encoding", "Encoding", ENCODINGS, "menu"),
    _define_option("sheet", "Sheet or section", (), "menu"),
    _define_option("hidden_rows", "Hidden rows", HIDDEN_ROW_MODES, "segments"),
    _define_option("layout", "Layout", LAYOUTS, "segments"),
    _bind_read_option("classes", define_text_box("Classes to keep", READING, "all, or 2, 6")),
)


def configure_reading_controls(options: ReadOptions, table: Table | None) -> dict[str, Props]:
    """Return the properties of each control that applies to the file.

    Parameters
    ----------
    options : ReadOptions
        The options in effect.
    table : Table or None
        None if the file could not be read.
    """
    controls = {name: {"value": getattr(options, name)} for name in READ_OPTION_NAMES}
    sheets = table.sheets if table else ()
    has_classes = table is not None and any(
        CLASS_PATTERN.fullmatch(c.name) and c.metadata.role == "group" for c in table.columns
    )
    controls["sheet"]["options"] = build_options(sheets)
    is_text = table is None or bool(table.options.encoding)
    is_visible = {
        "separator": is_text,
        "encoding": is_text,
        "sheet": bool(sheets),
        "hidden_rows": bool(options.hidden_rows),
        "layout": bool(options.layout),
        "classes": bool(options.classes) or has_classes,
    }
    return {name: props for name, props in controls.items() if is_visible.get(name, True)}


def list_reading_actions(table: Table) -> list[Action]:
    """Return a button for each other reading that the table's notes mention."""
    return [
        Action(label, {"read": {name: alternative}})
        for (name, value), (label, alternative) in _ALTERNATIVES.items()
        if getattr(table.options, name) == value
    ]
