"""Beat the fit for a whole class: scoring, drawing and ranking every student's attempt."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from orthofit.analyses.flat.view import get_scene_frame
from orthofit.analyses.game.compute import Attempt, score_attempt
from orthofit.components.blocks import Block, Chart, DataTable, Figure, Heading, Text
from orthofit.components.figures.base import (
    Trace,
    build_coordinates,
    draw_path,
    encode_array,
    get_colour,
    join_segments,
)
from orthofit.components.figures.frame_2d import Frame2D
from orthofit.components.figures.frame_3d import Frame3D
from orthofit.components.figures.solids import orthonormalize_rows
from orthofit.components.formatting import format_count, format_number
from orthofit.core.analysis import AnalysisRun
from orthofit.core.cache import get_or_compute
from orthofit.fitting.arrays import Matrix
from orthofit.fitting.errors import FitError
from orthofit.fitting.flat import fit_line
from orthofit.fitting.geometry import Flat

GAME_VIEWS = ("fit", "lines")
MAX_RANKED_ATTEMPTS = 5
TIE_TOLERANCE = 1e-9  # relative difference within which two scores share a rank
DISC_VERTEX_COUNT = 20
DISC_RADIUS = 0.95  # in the drawn units of a Frame3D, whose longest half-side is 1
LINE_HALF_LENGTH = 12  # in half-sides of the frame, so that a line crosses any plot


def score_attempts(
    view_name: str, run: AnalysisRun[Any, Any], responses: Mapping[int, Mapping[str, float]]
) -> dict[int, Attempt]:
    """Score each student's slider values against `run`. There are none if it has no best fit."""

    def compute_attempts() -> dict[int, Attempt]:
        try:
            fit = run.result.fit if view_name == "fit" else fit_line(run.result.sample.used_points)
        except FitError:
            return {}
        return {
            number: score_attempt(fit, run.settings.with_updates(**values))
            for number, values in responses.items()
        }

    # At the reveal, every student asks for the same ranking.
    key = (score_attempts, run.result, run.settings.equal, repr(sorted(responses.items())))
    return get_or_compute(key, 0, compute_attempts)


def describe_ranking(attempts: Mapping[int, Attempt], student_number: int | None) -> list[Block]:
    """Return the best scores, with no names. Only the viewer's own rank is identified."""
    scores = np.sort([attempt.sse for attempt in attempts.values()])
    if not len(scores):
        return []
    best = next(iter(attempts.values())).best

    def get_rank(sse: float) -> int:
        return 1 + int(np.searchsorted(scores, sse * (1 - TIE_TOLERANCE)))

    def format_excess(sse: float) -> str:
        return f"{max(sse / best - 1, 0):,.1%}" if best else format_number(sse)

    rows = [
        (str(get_rank(sse)), format_number(sse), format_excess(sse))
        for sse in scores[:MAX_RANKED_ATTEMPTS].tolist()
    ]
    blocks: list[Block] = [Heading(f"The class's best, of {format_count(len(scores), 'attempt')}")]
    if student_number is not None and student_number in attempts:
        sse = attempts[student_number].sse
        text = f"You are number {get_rank(sse)}, with {format_number(sse)}."
        blocks.append(Text(text, "equation"))
    return [*blocks, DataTable("Ranking", ("Rank", "Sum of squares", "Above best"), rows)]


def build_plain_stage(run: AnalysisRun[Any, Any]) -> Sequence[Block]:
    """Return the picture without the player's flat, and with the best one if revealed."""
    values = {"play": False, "flat": run.settings.reveal, "segments": False, "panels": False}
    values |= {"line": "orthogonal", "only": True, "band": False, "sweep": None}
    names = values.keys() & type(run.settings).model_fields
    settings = run.settings.with_updates(**{name: values[name] for name in names})
    return replace(run, settings=settings).build_view().stage


def draw_attempts(
    chart: Chart, view_name: str, run: AnalysisRun[Any, Any], attempts: Sequence[Attempt]
) -> Chart:
    """Return the game's `chart` with the flat of each of `attempts` drawn faintly."""

    def build_figure() -> Figure:
        if view_name == "fit":
            frame = get_scene_frame(run.result, run.settings)
        else:
            points = run.result.sample.points
            frame = Frame2D.from_bounds(points.min(axis=0), points.max(axis=0))
        flats = [attempt.flat for attempt in attempts]
        figure = chart.build()
        if isinstance(frame, Frame3D) and len(flats[0].basis) == 2:
            outlines, discs = _draw_discs(frame, flats)
            # Translucent meshes are drawn last.
            return figure | {"data": [outlines, *figure["data"], discs]}
        return figure | {"data": [_draw_lines(frame, flats), *figure["data"]]}

    summary = f"{chart.summary} With {format_count(len(attempts), 'attempt')} from the class."
    return replace(chart, summary=summary, build=build_figure)


def _transform_flat(frame: Frame2D | Frame3D, flat: Flat) -> tuple[Matrix, Matrix]:
    """Return the flat's point and an orthonormal basis, as drawn."""
    units = frame.size if isinstance(frame, Frame3D) else frame.step
    return frame.transform_points(flat.point), orthonormalize_rows(flat.basis * flat.scale / units)


def _draw_lines(frame: Frame2D | Frame3D, flats: Sequence[Flat]) -> Trace:
    centres, bases = map(
        np.array, zip(*(_transform_flat(frame, flat) for flat in flats), strict=True)
    )
    if isinstance(frame, Frame3D):
        offsets = 2 * bases[:, 0]
    else:
        offsets = LINE_HALF_LENGTH * bases[:, 0] / np.abs(bases / frame.half).max(axis=2)
    segments = join_segments(centres - offsets, centres + offsets)
    return draw_path(segments, "faint", 2, opacity=0.8 if len(flats) <= 40 else 0.45)


def _draw_discs(frame: Frame3D, flats: Sequence[Flat]) -> tuple[Trace, Trace]:
    """Return one path of every plane's outline, and one mesh of their discs."""
    angles = np.linspace(0, 2 * np.pi, DISC_VERTEX_COUNT, endpoint=False)
    circle = DISC_RADIUS * np.column_stack([np.cos(angles), np.sin(angles)])
    transformed = (_transform_flat(frame, flat) for flat in flats)
    rims = np.array([centre + circle @ basis for centre, basis in transformed])
    paths = np.concatenate([rims, rims[:, :1], np.full_like(rims[:, :1], np.nan)], axis=1)
    outlines = draw_path(paths.reshape(-1, 3), "faint", 2, opacity=0.8 if len(flats) <= 40 else 0.4)
    # Each disc is a fan of triangles around its first vertex.
    first = np.repeat(DISC_VERTEX_COUNT * np.arange(len(flats)), DISC_VERTEX_COUNT - 2)
    second = first + np.tile(np.arange(1, DISC_VERTEX_COUNT - 1), len(flats))
    indices = {"i": first, "j": second, "k": second + 1}
    discs = build_coordinates(rims.reshape(-1, 3)) | {
        "type": "mesh3d",
        "color": get_colour("faint"),
        "opacity": min(0.12, 0.8 / len(flats)),
        "hoverinfo": "skip",
        "lighting": {"ambient": 1, "diffuse": 0, "specular": 0},
    }
    return outlines, discs | {name: encode_array(each, "u4") for name, each in indices.items()}
