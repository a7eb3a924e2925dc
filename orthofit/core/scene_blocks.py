"""Buttons and notes that go with any picture of points."""

from orthofit.components.blocks import Action, Block, Text

SCENE_BUTTONS = (Action("Reset view", do="look:reset"), Action("Spin", do="spin"))


def describe_stretch(is_stretched: bool, equal: bool, offers_scale: bool) -> list[Block]:
    """Say whether the axes have equal units, with buttons that change it."""
    if equal:
        stretch = Action("Stretch if needed", {"equal": False})
        return [Text("The axes have equal units.", "aside", [stretch])]
    if not is_stretched:
        return []
    actions = [Action("Standardise variables", {"scale": True})] if offers_scale else []
    note = (
        "On equal axes this cloud is a needle, so the axes are stretched "
        "and perpendiculars look slanted."
    )
    return [Text(note, "note", [*actions, Action("Use equal axes", {"equal": True})])]
