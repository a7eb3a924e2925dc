"""PCA step by step in two variables: centre, turn a vector, rotate, drop and rebuild."""

from collections.abc import Iterable
from functools import partial
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from orthofit.analyses import flat
from orthofit.analyses.flat.compute import FlatMethod, FlatResult, fit_sample
from orthofit.analyses.flat.settings import FlatSettings
from orthofit.analyses.lines.compute import compute_lines
from orthofit.analyses.lines.controls import configure_pair_menus
from orthofit.analyses.lines.settings import PairSettings
from orthofit.components.blocks import (
    Block,
    Chart,
    DataTable,
    Group,
    Heading,
    Legend,
    LegendKey,
    Stats,
    Text,
    View,
    build_card,
)
from orthofit.components.controls import EXPERIMENT, define_slider
from orthofit.components.formatting import (
    UNDETERMINED,
    format_degrees,
    format_fixed,
    format_number,
    format_percent,
    format_vector,
)
from orthofit.core.analysis import Analysis, Controls, Progress
from orthofit.core.analysis_settings import Reveal
from orthofit.core.cache import cache_result
from orthofit.core.fields import DisplaySetting
from orthofit.core.point_layers import describe_thinning, select_drawn_points
from orthofit.data.table import Table
from orthofit.fitting.arrays import Matrix
from orthofit.fitting.pca import PCA

from .rotation_figures import (
    compute_rotation,
    create_centred_frame,
    draw_scatter,
    draw_stage,
    draw_variance_tradeoff,
    get_component_axes,
    to_unit_vector,
)

CLOUD_CORRELATIONS = {"A": 0.85, "B": 0.0, "C": -0.85}
CLOUD_POINT_COUNT = 150


class RotationSettings(PairSettings):
    """The stage of the construction, and the angles that the student controls."""

    stage: Annotated[
        Literal["twins", "raw", "centred", "vector", "eigen", "rotated", "dropped", "rebuilt"],
        DisplaySetting(),
    ] = "vector"
    direction: Annotated[
        float,
        Field(ge=0, le=180),
        DisplaySetting(
            define_slider(
                "Turn the unit vector",
                EXPERIMENT,
                1,
                visible=lambda settings: settings.stage == "vector",
            )
        ),
    ] = 150.0
    rotation: Annotated[
        float,
        Field(ge=0, le=1),
        DisplaySetting(
            define_slider(
                "Rotate the cloud",
                EXPERIMENT,
                0.02,
                has_box=False,
                visible=lambda settings: settings.stage == "rotated",
            )
        ),
    ] = 1.0
    reveal: Reveal = False


@cache_result(PairSettings)
def fit_pair(table: Table, settings: PairSettings, progress: Progress) -> FlatResult:
    """Fit the orthogonal line to the two columns."""
    return fit_sample(compute_lines(table, settings, progress).sample, FlatMethod(1))


def configure_controls(table: Table | None, settings: RotationSettings) -> Controls:
    """Return the column menus, except at the stage that simulates its own data."""
    return {} if settings.stage == "twins" else configure_pair_menus(table, settings)


def build_view(result: FlatResult, settings: RotationSettings) -> View:
    """Return the picture of one stage, and the matrix that describes that picture."""
    if settings.stage == "twins":
        return _build_three_clouds(settings)
    sample, components, names = result.sample, result.pca, list(result.sample.names)
    drawn_rows = select_drawn_points(sample)
    points = sample.points[drawn_rows[~sample.excluded_mask[drawn_rows]]]
    facts = _collect_facts(components, names, settings)
    fraction = _get_rotation_fraction(settings)
    chart = Chart(
        "turning",
        f"{components.n:,} points. PC1 holds {facts['pc1']} of the variance.",
        partial(
            draw_stage, components, points, names, settings.stage, settings.direction, fraction
        ),
        "fill",
    )
    if settings.stage == "vector":
        summary = _describe_projection(components, settings.direction, facts)
    else:
        summary = _describe_covariance(components, names, settings, facts)
    notes = Group("notes", describe_thinning(sample, drawn_rows, ""))
    return View([notes, chart], summary, lambda: facts)


def _describe_projection(components: PCA, direction: float, facts: dict[str, str]) -> list[Block]:
    rows = [
        ("Projected variance", facts["projected"]),
        ("Squared distance, per n − 1", facts["distance"]),
        ("Their sum", facts["total"]),
    ]
    keys = [
        LegendKey("line", "accent", "projected variance"),
        LegendKey("line", "below", "squared distance"),
    ]
    draw = partial(draw_variance_tradeoff, components.compute_covariance(), direction)
    return [
        Heading(f"Along {format_vector(to_unit_vector(direction), 2)}"),
        Stats(rows),
        Chart("trade", "The two curves mirror each other.", draw, "small"),
        Legend(keys),
    ]


def _describe_covariance(
    components: PCA, names: list[str], settings: RotationSettings, facts: dict[str, str]
) -> list[Block]:
    """Tabulate the covariance matrix and its eigenvectors, both in the coordinates on screen."""
    fraction = _get_rotation_fraction(settings)
    rotation = compute_rotation(components, fraction)
    covariance = _rotate_covariance(components, fraction)
    labels = ["Across", "Up"] if fraction else names
    rows = [
        [label, *(format_number(value, 3) for value in row)]
        for label, row in zip(labels, covariance, strict=True)
    ]
    blocks: list[Block] = [
        Heading("Covariance matrix of the turned cloud" if fraction else "Covariance matrix"),
        DataTable("Covariance matrix", ["Variable", *labels], rows),
    ]
    if settings.stage in ("raw", "centred"):
        return blocks
    vectors = _format_eigenvectors(components, rotation)
    cells = [(f"PC{k}", vectors[k - 1], facts[f"eigen{k}"], facts[f"pc{k}"]) for k in (1, 2)]
    table = DataTable("Eigenvectors", ("Component", "Direction", "Variance", "Share"), cells)
    return [*blocks, Heading("Its eigenvectors"), table]


def _rotate_covariance(components: PCA, fraction: float) -> Matrix:
    if fraction == 1:  # exactly diagonal, where the product would leave rounding error
        return np.diag(components.eigenvalues)
    rotation = compute_rotation(components, fraction)
    return rotation.T @ components.compute_covariance() @ rotation


def _format_eigenvectors(components: PCA, rotation: Matrix) -> list[str]:
    if components.ties[0]:
        return [UNDETERMINED] * 2
    return [format_vector(axis, 2) for axis in get_component_axes(components) @ rotation]


def _get_rotation_fraction(settings: RotationSettings) -> float:
    return {"rotated": settings.rotation, "dropped": 1}.get(settings.stage, 0)


def _build_three_clouds(settings: RotationSettings) -> View:
    """Three clouds whose sample variances are exactly 1, and whose covariances are exact too."""
    noise = np.random.default_rng(settings.seed).standard_normal((CLOUD_POINT_COUNT, 2))
    whitened = np.linalg.qr(noise - noise.mean(axis=0))[0] * np.sqrt(CLOUD_POINT_COUNT - 1)
    cards, facts = [], {}
    for name, correlation in CLOUD_CORRELATIONS.items():
        points = whitened @ np.linalg.cholesky([[1, correlation], [correlation, 1]]).T
        covariance = np.cov(points.T)
        facts[f"cov_{name.lower()}"] = format_fixed(covariance[0, 1], 2)
        caption = f"Both variances are {format_fixed(covariance[0, 0], 2)}."
        if settings.reveal:
            caption += f" The covariance is {format_fixed(covariance[0, 1], 2)}."
        frame = create_centred_frame(max(3, float(np.abs(whitened).max())))
        draw = partial(draw_scatter, frame, points, ["x", "y"], small=True)
        chart = Chart(f"twin-{name}", f"Cloud {name}. {caption}", draw)
        cards.append(build_card(f"Cloud {name}", chart, Text(caption)))
    return View([Group("panels three", cards)], [], lambda: facts, shows_table=False)


def _collect_facts(components: PCA, names: list[str], settings: RotationSettings) -> dict[str, str]:
    covariance, unit = components.compute_covariance(), to_unit_vector(settings.direction)
    normal = to_unit_vector(settings.direction + 90)
    run, rise = components.components[0]
    numbers = {
        "var_x": covariance[0, 0],
        "var_y": covariance[1, 1],
        "cov": covariance[0, 1],
        "rotated_cov": _rotate_covariance(components, _get_rotation_fraction(settings))[0, 1],
        "total": np.trace(covariance),
        "projected": unit @ covariance @ unit,
        "distance": normal @ covariance @ normal,
    }
    facts = {name: format_number(float(value), 3) for name, value in numbers.items()}
    facts |= dict(zip("xy", names, strict=True)) | {
        "mean": ", ".join(format_number(value, 3) for value in components.mean),
        "best_angle": format_degrees(float(np.degrees(np.arctan2(rise, run)) % 180), 0),
    }
    for k, vector in enumerate(_format_eigenvectors(components, np.eye(2)), 1):
        facts[f"v{k}"] = vector
        facts[f"eigen{k}"] = format_number(components.eigenvalues[k - 1], 3)
        facts[f"pc{k}"] = format_percent(components.explained[k - 1])
    return facts


def describe_methods(result: FlatResult, settings: RotationSettings) -> Iterable[str]:
    """Return the sentences of the methods paragraph."""
    if settings.stage == "twins":
        return ["The points in this picture were simulated to illustrate the lesson."]
    return flat.ANALYSIS.describe_methods(result, FlatSettings.get_defaults())


ANALYSIS = Analysis(
    title="PCA step by step",
    report_title="PCA step by step",
    settings_model=RotationSettings,
    compute=fit_pair,
    build_view=build_view,
    describe_methods=describe_methods,
    configure_controls=configure_controls,
    build_row_columns=flat.ANALYSIS.build_row_columns,
    script=flat.ANALYSIS.script,
)
