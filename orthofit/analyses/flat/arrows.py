"""The arrows of a biplot, with labels that do not overlap."""

from typing import Any

import numpy as np

from orthofit.components.figures.base import (
    Trace,
    draw_markers,
    draw_path,
    escape_label,
    escape_scene_label,
    get_colour,
    join_segments,
)
from orthofit.components.figures.frame_2d import Frame2D
from orthofit.components.figures.frame_3d import Frame3D
from orthofit.components.figures.solids import build_text_style
from orthofit.fitting.arrays import Matrix

MAX_LABEL_LENGTH = 20
# Labels are laid out for a small plot, so they stay apart in a larger one. Sizes are in pixels.
_PLOT_SIZE = np.array([300.0, 280.0])
_CHARACTER_WIDTH, _LINE_HEIGHT = 6.6, 14
_OFFSETS = np.reshape(np.meshgrid(np.arange(-150, 151, 10), np.arange(-210, 211, 7)), (2, -1)).T


def draw_arrows(frame: Frame3D | Frame2D, tips: Matrix, names: list[str]) -> list[Trace]:
    """Return arrows from the origin to the (m, 2) or (m, 3) `tips`, with their names on hover."""
    shafts = frame.transform_points(join_segments(0 * tips, tips))
    hover = {"hoverinfo": "text", "hovertext": list(map(escape_label, names))}
    ends = draw_markers(frame.transform_points(tips), "ink", 1) | hover
    if isinstance(frame, Frame3D):  # The page keeps the labels of a scene apart.
        texts = build_text_style([escape_scene_label(name, MAX_LABEL_LENGTH) for name in names])
        return [draw_path(shafts, "ink", 3), ends | texts | {"mode": "text"}]
    head = {"symbol": "arrow", "angleref": "previous", "size": [0, 9, 0] * len(tips), "opacity": 1}
    return [draw_path(shafts, "ink", 1.2, mode="lines+markers", marker=head), ends]


def annotate_arrows(
    frame: Frame3D | Frame2D, tips: Matrix, names: list[str], variable_count: int
) -> list[dict[str, Any]]:
    """Return the labels of 2-D arrows, and a note if only some variables have one."""
    annotations: list[dict[str, Any]] = []
    if isinstance(frame, Frame2D):
        scale = _PLOT_SIZE / 2 / frame.half
        pixels = (tips - frame.middle) * (scale if frame.stretched else scale.min())
        font = {"color": get_colour("ink"), "size": 12, "shadow": "auto"}
        leader = {"arrowcolor": get_colour("faint"), "arrowwidth": 1, "arrowhead": 0}
        style = {"font": font, "borderpad": 0} | leader
        offsets = compute_label_offsets(pixels, np.sign(tips), names).tolist()
        for (x, y), (right, up), name in zip(tips.tolist(), offsets, names, strict=True):
            text = escape_label(name, MAX_LABEL_LENGTH)
            annotations.append({"x": x, "y": y, "ax": right, "ay": -up, "text": text} | style)
    if len(names) < variable_count:
        text = f"Arrows for {len(names)} of {variable_count:,} variables, evenly spaced"
        position = {"xref": "paper", "yref": "paper", "x": 0, "y": 1, "showarrow": False}
        annotations.append({"text": text} | position)
    return annotations


def compute_label_offsets(anchors: Matrix, directions: Matrix, names: list[str]) -> Matrix:
    """Return the (m, 2) offsets from `anchors` to the centres of labels, in pixels.

    Each label takes the free position inside the plot that is nearest to just beyond its anchor,
    toward the signs in `directions`. Anchors are measured from the centre of the plot.
    """
    widths = [_CHARACTER_WIDTH * min(len(name), MAX_LABEL_LENGTH) + 4 for name in names]
    halves = np.column_stack([widths, np.full(len(names), _LINE_HEIGHT)]) / 2
    centres = np.full(anchors.shape, np.inf)
    for index in np.argsort(-np.linalg.norm(anchors, axis=1), kind="stable"):
        preferred = anchors[index] + directions[index] * (halves[index] * [0.8, 1] + 2)
        candidates = preferred + _OFFSETS
        gaps = np.abs(candidates[:, None] - centres) - halves - halves[index]
        overlaps = (gaps < 0).all(axis=2).any(axis=1)
        is_outside = (np.abs(candidates) + halves[index] > _PLOT_SIZE / 2).any(axis=1)
        costs = np.hypot(*_OFFSETS.T) + 1e3 * is_outside + 1e4 * overlaps
        centres[index] = candidates[costs.argmin()]
    return centres - anchors
