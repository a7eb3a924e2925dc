"""Fit in 3-D: the cloud with its best plane or line."""

import numpy as np

from orthofit.analyses.game.blocks import build_play_button, build_trial_key, describe_score
from orthofit.analyses.game.compute import Attempt, score_attempt
from orthofit.components.blocks import Action, Block, Buttons, Chart, Group, Text, View
from orthofit.components.figures.frame_2d import Frame2D
from orthofit.components.figures.frame_3d import Frame3D
from orthofit.components.formatting import (
    format_count,
    format_degrees,
    format_number,
    format_percent,
)
from orthofit.core.analysis import Controls
from orthofit.core.axis_columns import configure_axis_menus, list_axis_columns
from orthofit.core.menus import (
    configure_group_menu,
    hide_controls,
    list_numeric_columns,
    show_controls,
)
from orthofit.core.point_layers import build_legend, describe_segments, describe_thinning
from orthofit.core.scene_blocks import SCENE_BUTTONS, describe_stretch
from orthofit.data.generator import get_max_deviation
from orthofit.data.table import Table
from orthofit.fitting.arrays import Vector

from .blocks import build_summary, has_flatness
from .deviation_map import build_deviation_map
from .error_bars import MAX_ERROR_BARS
from .figures import MAX_DRAWN_FLATS, CloudPlot
from .group_blocks import tabulate_groups
from .notes import describe_fit
from .offers import list_offers
from .result import FlatResult
from .settings import FlatSettings
from .wide_view import build_wide_view


def configure_controls(table: Table | None, settings: FlatSettings) -> Controls:
    """Return the controls that depend on the table and on the number of columns."""
    count = len(list_axis_columns(table, settings.columns)) if table else 3
    controls = {} if count == 3 else hide_controls("fit", "axes", "cone", "ols", "error_z")
    if count > 3:
        controls |= hide_controls("error_x", "error_y", "error_bars")
    if count == 3 and settings.fit == "line" and not settings.scatter:
        controls |= hide_controls("scatter")
    if settings.play:
        controls |= show_controls("shift", *(("tilt", "turn") if count == 3 else ("angle",)))
    is_generated = settings.data == "generate"
    if is_generated and not (settings.cone or settings.scatter):
        controls |= hide_controls("intervals", "level")
    if count == 3 and (not is_generated or settings.deviation_map or settings.exaggeration > 1):
        controls |= show_controls(
            "exaggeration", *(["deviation_map"] if settings.fit == "plane" else [])
        )
    if table and not is_generated:
        controls |= configure_axis_menus(table, settings.columns)
        controls |= configure_group_menu(table, settings.group)
        if len(options := list_numeric_columns(table)) > count or settings.weights:
            controls["weights"] = {"options": options, "value": settings.weights or None}
    return controls


def build_view(result: FlatResult, settings: FlatSettings) -> View:
    """Return the picture and the summary."""
    if result.pca.p > 3:
        return build_wide_view(result, settings)
    is_playing = settings.play and _is_playable(result)
    attempt = score_attempt(result.fit, settings) if is_playing else None
    if settings.deviation_map and has_flatness(result) and not attempt:
        tools = Buttons([Action("Back to the 3-D view", {"deviation_map": False})])
        notes = Group("notes", list_offers(result, settings))
        stage = [Group("tools", [tools]), notes, *build_deviation_map(result)]
    else:
        stage = _build_scene(result, settings, attempt)
    if result.groups:
        stage.append(Group("tray", tabulate_groups(result)))
    summary = describe_score(attempt, result.noun, settings) if attempt else []
    if settings.reveal if attempt else settings.flat:
        summary += build_summary(result, settings)
    return View(stage, summary, lambda: _collect_facts(result))


def get_scene_frame(result: FlatResult, settings: FlatSettings) -> Frame3D | Frame2D:
    """Return the frame that the main picture is drawn in during the game."""
    settings = settings.with_defaults("exaggeration")
    return CloudPlot(result, settings, None, _get_fixed_bounds(result, settings)).frame


def _is_playable(result: FlatResult) -> bool:
    """The game scores unweighted distances, which a weighted fit does not minimise."""
    return result.whole.fit is not None and not result.whole.is_weighted


def _build_scene(
    result: FlatResult, settings: FlatSettings, attempt: Attempt | None
) -> list[Block]:
    sample, has_fit = result.sample, result.whole.fit is not None
    trial = attempt.flat if attempt else None
    cloud = CloudPlot(result, settings, trial, _get_fixed_bounds(result, settings))
    edge, face = ("Edge-on", "Face-on") if result.method.dim == 2 else ("End-on", "Side-on")
    reset, spin = SCENE_BUTTONS
    tools = [reset, Action(edge, do="look:edge"), Action(face, do="look:face"), spin]
    notes = [
        *list_offers(result, settings),
        *describe_stretch(cloud.frame.stretched, settings.equal, not settings.scale),
        *describe_thinning(sample, cloud.drawn),
        *(describe_segments(cloud.layers) if settings.segments else []),
        *(Text(sentence, "aside") for sentence in _describe_drawing(cloud)),
    ]
    description = f"{format_count(result.pca.n, 'point')} of {', '.join(sample.labels)}. "
    description += describe_fit(result) if has_fit else result.whole.problem
    trial_keys = [build_trial_key(attempt, result.noun)] if attempt else []
    return [
        Group(
            "tools",
            [
                Buttons(tools if result.pca.p == 3 else []),
                Buttons([build_play_button(settings)] if _is_playable(result) else []),
            ],
        ),
        Group("notes", notes),
        Chart("cloud", description, cloud.build_figure, "fill"),
        build_legend(cloud.layers, *trial_keys, *cloud.list_keys()),
    ]


def _describe_drawing(cloud: CloudPlot) -> list[str]:
    """Return a sentence for each way in which the picture differs from the plain one."""
    result, settings, sentences = cloud.result, cloud.settings, []
    if len(result.groups) > MAX_DRAWN_FLATS:
        sentences.append(
            f"Drawing the {result.noun}s of the first {MAX_DRAWN_FLATS} of {len(result.groups)} "
            "groups. The table has them all."
        )
    if cloud.exaggeration != 1:
        if result.outliers.any() or result.sample.excluded_mask.any():
            sentences.append("Points that are not in the fit are drawn where they are.")
        if settings.ols or settings.cone or settings.axes:
            sentences.append("Overlays are not drawn while distances are exaggerated.")
    elif result.method.errors.sds is not None and settings.segments:
        sentences.append(
            "Each segment ends at the most likely true position, so it is not perpendicular."
        )
    if cloud.has_error_bars and result.pca.n > MAX_ERROR_BARS:
        sentences.append(f"Errors are drawn for {MAX_ERROR_BARS} of the points.")
    return sentences


def _get_fixed_bounds(result: FlatResult, settings: FlatSettings) -> tuple[Vector, Vector] | None:
    """Generated points move inside one box, so that the axes stay fixed under a slider."""
    if settings.data != "generate" or result.sample.names != ("x", "y", "z"):
        return None
    sds = np.array([settings.sd_x, settings.sd_y, settings.sd_z])
    half_sides = min(get_max_deviation(settings.n, settings.seed), 4) * sds
    centre = np.array([settings.mean_x, settings.mean_y, settings.mean_z])
    return centre - half_sides, centre + half_sides


def _collect_facts(result: FlatResult) -> dict[str, str]:
    shares = {f"pc{k}": format_percent(share) for k, share in enumerate(result.pca.explained, 1)}
    facts = dict(zip("xyz", result.sample.names, strict=False)) | shares
    facts |= {
        "n": f"{result.pca.n:,}",
        "noun": result.noun,
        "mean": ", ".join(format_number(m, 3) for m in result.pca.mean),
    }
    if fit := result.whole.fit:
        plane_sse = (fit.n - 1) * fit.eigenvalues[-1]
        facts |= {
            "kept": format_percent(fit.kept),
            "lost": format_percent(1 - fit.kept),
            "sse": format_number(fit.sse),
            "rms": format_number(fit.rms, 3),
            "above": f"{np.count_nonzero(fit.distances > 0):,}",
            "below": f"{np.count_nonzero(fit.distances < 0):,}",
            "last_variance": format_number(fit.eigenvalues[-1]),
            "degrees_of_freedom": f"{fit.n - 1:,}",
            "plane_sse": format_number(plane_sse),
            "ols_angle": format_degrees(result.ordinary.angle, 1)
            if result.ordinary
            else "an undefined angle",
        }
    return facts
