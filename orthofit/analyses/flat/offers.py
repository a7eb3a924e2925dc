"""Notes above the picture that offer a better analysis for these data."""

from orthofit.components.blocks import Action, Block, Text
from orthofit.core.phrases import format_quoted_names
from orthofit.core.plane_selection import describe_plane_selection

from .error_inputs import build_error_change
from .notes import describe_mixed_planes
from .result import FlatResult
from .settings import FlatSettings

FIND_PLANES = Action("Find the planes", {"page": "planes"})


def list_offers(result: FlatResult, settings: FlatSettings) -> list[Block]:
    """Return the notes, each with the button that acts on it."""
    blocks = describe_plane_selection(settings)
    if settings.page == "lessons":
        return blocks
    if settings.data != "generate":
        blocks += [Text(note, "note", [FIND_PLANES]) for note in describe_mixed_planes(result)]
    if result.whole.is_dominant_plane:
        blocks.append(Text("This is the largest of several planes.", "note", [FIND_PLANES]))
    return blocks + (
        _list_error_offers(result, settings) if result.method.errors.sds is None else []
    )


def _list_error_offers(result: FlatResult, settings: FlatSettings) -> list[Block]:
    table, names = result.sample.table, result.sample.names
    if any(settings.axis_errors) and len(names) <= len(settings.axis_errors):
        text = "Give an error SD for every axis, or 0 if it is exact. Until then they are equal."
        return [Text(text, "note")]
    if not (change := build_error_change(table, names)):
        return []
    columns = {name: table.schema.get_uncertainty(name) for name in names}
    text = (
        f"The file has uncertainties: {format_quoted_names(list(filter(None, columns.values())))}."
    )
    if exact := [name for name, column in columns.items() if not column]:
        text += f" Using them takes {format_quoted_names(exact)} as exact."
    return [Text(text, "note", [Action("Use them", change)])]
