"""Find planes: the scene over the table of planes, beside the summary and the stereonet."""

from orthofit.components.blocks import (
    Action,
    Block,
    Buttons,
    Chart,
    Fold,
    Group,
    Heading,
    Legend,
    LegendKey,
    Text,
    View,
    build_svg_action,
)
from orthofit.components.controls import build_options
from orthofit.components.figures.stereonet import MAX_GREAT_CIRCLES, build_stereonet
from orthofit.components.formatting import format_count
from orthofit.core.analysis import Controls
from orthofit.core.axis_columns import configure_axis_menus
from orthofit.core.menus import show_controls
from orthofit.core.point_layers import describe_thinning
from orthofit.core.scene_blocks import SCENE_BUTTONS
from orthofit.data.table import Table

from .blocks import (
    build_plane_tray,
    describe_result,
    describe_undetermined_cones,
    list_cautions,
    summarize_search,
    tabulate_pairs,
    tabulate_sets,
)
from .compute import PlanesResult
from .figures import MAX_OUTLINED_PLANES, ScenePlot, list_poles, list_scan_columns
from .settings import COLOURINGS, PlanesSettings


def configure_controls(table: Table | None, settings: PlanesSettings) -> Controls:
    """Return the overrides of the search, the menus of columns, and the available colourings."""
    has_colours = table is not None and bool(list_scan_columns(table))
    colourings = {key: text for key, text in COLOURINGS.items() if key != "scan" or has_colours}
    controls = show_controls("tolerance", "min_points")
    controls["colouring"] = {"options": build_options(colourings)}
    if table is None or settings.data == "generate":
        return controls
    return controls | configure_axis_menus(table, settings.columns)


def build_view(result: PlanesResult, settings: PlanesSettings) -> View:
    """Return the picture and the summary."""
    plot, sentence = ScenePlot(result, settings), describe_result(result)
    notes = describe_thinning(result.sample, plot.drawn, "")
    if settings.outlines and len(result.planes) > MAX_OUTLINED_PLANES:
        notes.append(Text(f"The largest {MAX_OUTLINED_PLANES} planes are outlined.", "aside"))
    description = f"{format_count(result.used_count, 'point')} in three dimensions. {sentence}"
    keys = [layer.key for layer, plane in plot.layers if not plane and settings.colouring != "scan"]
    if result.planes and settings.page != "report":
        keys.append(
            LegendKey("none", "muted", "Click a plane, or its row, to open it in Fit in 3-D.")
        )
    stage: list[Block] = [
        Group("tools", [Buttons(SCENE_BUTTONS)]),
        Group("notes", notes),
        Chart("cloud", description, plot.build_figure, "fill"),
        Legend(keys),
    ]
    summary: list[Block] = [Heading("Planes"), Text(sentence), summarize_search(result)]
    summary += [Text(text, "note") for text in list_cautions(result)]
    summary += [Text(text, "aside") for text in describe_undetermined_cones(result)]
    if result.planes:
        stage.append(Group("tray", build_plane_tray(result, settings.colouring)))
        summary += _build_stereonet_blocks(result, settings)
    else:
        summary.append(Buttons([Action("Fit one plane to all points", {"page": "fit"})]))
    if len(result.planes) > 1:
        summary += [
            Fold("sets", "Sets and spacing", lambda: tabulate_sets(result, settings.colouring)),
            Fold("angles", "Angles and gaps", lambda: tabulate_pairs(result)),
        ]
    return View(stage, summary)


def _build_stereonet_blocks(result: PlanesResult, settings: PlanesSettings) -> list[Block]:
    poles = list_poles(result, settings.colouring)
    if not poles:
        return []
    caption = "Equal area, lower hemisphere. Dots are the poles of the planes"
    caption += ", and diamonds the means of their sets." if poles[-1].is_mean else "."
    if len(result.planes) > MAX_GREAT_CIRCLES:
        caption += f" The largest {MAX_GREAT_CIRCLES} have great circles."
    return [
        Heading("Stereonet"),
        Chart("stereonet", f"A stereonet. {caption}", lambda: build_stereonet(poles)),
        Text(caption, "aside", [build_svg_action("stereonet")]),
    ]
