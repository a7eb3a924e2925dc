"""The summary of a fitted plane or line, for the page and for the terminal."""

import numpy as np

from orthofit.components.blocks import Action, Block, Chart, DataTable, Fold, Heading, Stats, Text
from orthofit.components.figures.summary_charts import draw_variance_bars
from orthofit.components.formatting import (
    format_degrees,
    format_fixed,
    format_number,
    format_percent,
    format_series,
    format_share,
    format_vector,
)
from orthofit.core.row_blocks import format_rows_used
from orthofit.fitting.ellipsoid import compute_ellipsoid_radius, ellipsoid_share

from .equations import MAX_LISTED_VARIABLES, build_equation_blocks, format_mean, format_standardised
from .figures import ELLIPSOID_COVERAGE
from .group_blocks import build_stereonet_blocks, tabulate_group_equations, tabulate_groups
from .histogram import build_histogram_blocks
from .interval_blocks import (
    describe_cone,
    format_angle_name,
    format_chi_square,
    format_orientation,
    tabulate_estimates,
)
from .notes import describe_fit, describe_mixed_planes, list_cautions
from .point_table import tabulate_farthest_rows
from .result import FlatResult
from .settings import FlatSettings

MAX_LISTED_COMPONENTS = 8
MAX_LISTED_POINTS = 100


def build_headline(result: FlatResult, *extra_rows: tuple[str, str]) -> list[Block]:
    """Return the equation, its meaning, and the sizes of the distances after `extra_rows`."""
    fit, labels = result.fit, result.sample.labels
    blocks = build_equation_blocks(fit, labels)
    if fit.pca.standardised and blocks and len(labels) <= MAX_LISTED_COMPONENTS:
        blocks.append(Text(f"In standard scores: {format_standardised(fit, labels)}", "aside"))
    rows = [
        ("Sum of squared distances", format_number(fit.sse, 6)),
        ("RMS distance", format_distance(result, fit.rms)),
    ]
    if fit.peak_to_valley is not None:
        rows.append(("Peak to valley", format_distance(result, fit.peak_to_valley)))
    used = ("Points used", format_rows_used(result.sample, len(result.whole.outlier_indices)))
    notes = [Text(note, "note") for note in list_cautions(result)]
    stats = Stats([*rows, *extra_rows, *format_chi_square(result.whole), used])
    return [*blocks, Text(describe_fit(result)), *notes, stats]


def format_distance(result: FlatResult, distance: float | None) -> str:
    """Return a distance with its unit, if that is known."""
    unit = "" if distance is None else result.distance_unit
    return f"{format_number(distance)} {unit}".rstrip()


def build_summary(result: FlatResult, settings: FlatSettings) -> list[Block]:
    """Return the results beside the scene."""
    noun, explained = result.noun, result.pca.explained
    shares = ", ".join(f"PC{k} {format_share(share)}" for k, share in enumerate(explained[:20], 1))
    variance: list[Block] = [
        Heading("Variance explained"),
        Chart(
            "variance", shares, lambda: draw_variance_bars(explained, result.method.dim), "small"
        ),
    ]
    group_blocks = [*build_stereonet_blocks(result), *tabulate_group_equations(result)]
    if result.whole.fit is None:
        other = "line" if noun == "plane" else "plane"
        actions = [Action(f"Fit a {other}", {"fit": other})] if result.pca.p == 3 else []
        problem = Text(result.whole.problem, "note", actions)
        used = Stats([("Points used", format_rows_used(result.sample))])
        return [*group_blocks, Heading(f"No best {noun}"), problem, used, *variance]
    extra_rows = []
    if settings.deviation_map and has_flatness(result):
        extra_rows += _format_minimum_zone(result)
    is_introductory = settings.data == "generate" or settings.page == "lessons"
    if not (is_introductory or result.fit.poorly_determined):
        extra_rows += format_orientation(result.whole)
    is_signed = result.fit.normal is not None
    title = "Basis, normal and orientation" if is_signed else "Direction and orientation"
    return [
        *group_blocks,
        Heading(f"Best-fit {noun}{', all groups together' if result.groups else ''}"),
        *build_headline(result, *extra_rows),
        *tabulate_estimates(result),
        *_describe_overlays(result, settings),
        *variance,
        *build_histogram_blocks(result),
        Fold("basis", title, lambda: _describe_geometry(result)),
        Fold(
            "points",
            "Points, farthest first",
            lambda: tabulate_farthest_rows(result, MAX_LISTED_POINTS, values=False),
        ),
    ]


def build_terminal_blocks(result: FlatResult, settings: FlatSettings) -> list[Block]:
    """Return the result as the command prints it."""
    overlays = settings.with_updates(ols=True, cone=not result.fit.poorly_determined, axes=False)
    return [
        Heading(f"Best-fit {result.noun}"),
        *build_headline(result),
        *(Text(f"{note} See orthofit planes.", "note") for note in describe_mixed_planes(result)),
        *tabulate_estimates(result),
        Heading("Orientation"),
        *_describe_geometry(result),
        *_describe_overlays(result, overlays),
        *tabulate_groups(result),
        *tabulate_group_equations(result),
    ]


def has_flatness(result: FlatResult) -> bool:
    """Return whether there is a plane in three variables, with deviations to map."""
    return result.whole.fit is not None and (result.pca.p, result.method.dim) == (3, 2)


def _format_minimum_zone(result: FlatResult) -> list[tuple[str, str]]:
    return [("Minimum zone (ISO 1101)", format_distance(result, result.fit.minimum_zone))]


def _describe_overlays(result: FlatResult, settings: FlatSettings) -> list[Block]:
    """Return the numbers that go with the optional parts of the scene."""
    blocks: list[Block] = []
    if result.pca.p != 3:
        return blocks
    if settings.ols and result.method.dim == 2:
        response = result.sample.labels[-1]
        text = f"The plane is vertical, so least squares cannot predict {response}."
        if plane := result.ordinary:
            text = (
                f"Least squares measures along {response} only. Its plane is "
                f"{format_degrees(plane.angle)} from the orthogonal one, and its squared residuals "
                f"sum to {format_number(plane.sse, 6)}."
            )
        blocks += [Heading("Ordinary least-squares plane"), Text(text)]
    if settings.cone:
        blocks += describe_cone(result)
    if settings.axes:
        radius = compute_ellipsoid_radius(ELLIPSOID_COVERAGE, result.pca.rank)
        share = format_percent(ellipsoid_share(result.pca, result.fit.points, radius))
        text = (
            f"The ellipsoid reaches {radius:.2f} SDs along each principal axis. It would cover "
            f"{ELLIPSOID_COVERAGE:.0%} of a normal cloud, and holds {share} of these points."
        )
        blocks += [Heading("Principal axes and ellipsoid"), Text(text)]
    return blocks


def _describe_geometry(result: FlatResult) -> list[Block]:
    """Return the mean, the orientation, the flatness, and each component with its variance."""
    fit, sample = result.fit, result.sample
    rows = [("Mean", format_mean(fit))]
    if fit.original_normal is not None:
        rows.append(("Normal", format_vector(fit.original_normal)))
    if fit.original_direction is not None:
        rows.append(("Direction", format_vector(fit.original_direction)))
    rows += [(format_angle_name(k), format_degrees(a)) for k, a in result.whole.angles.items()]
    if fit.normal is not None and fit.pca.p <= 3:
        rows += _format_minimum_zone(result)
    blocks: list[Block] = [Stats(rows)]
    if sample.frame is not None:
        axes = [f"{column.name} as {column.axis}" for column in sample.system.columns]
        rule = " Strike follows the right-hand rule." if fit.dim == 2 else ""
        blocks.append(Text(f"Angles take {format_series(axes)}.{rule}", "aside"))
    return blocks + _tabulate_components(result)


def _tabulate_components(result: FlatResult) -> list[Block]:
    fit, labels = result.fit, result.sample.labels
    count = min(len(fit.eigenvalues), MAX_LISTED_COMPONENTS)
    weights = np.where(fit.pca.undetermined[:count, None], np.nan, fit.pca.components[:count]).T
    rows = [
        [label, *("–" if np.isnan(weight) else format_fixed(weight, 4) for weight in row)]
        for label, row in zip(labels[:MAX_LISTED_VARIABLES], weights, strict=False)
    ]
    rows.append(["Variance", *map(format_number, fit.eigenvalues[:count])])
    rows.append(["Share", *map(format_share, fit.explained[:count])])
    basis = "PC1 is the basis" if fit.dim == 1 else f"PC1 to PC{fit.dim} are the basis"
    sentences = [f"{basis} of the {result.noun}."]
    if result.whole.intervals:
        sentences = ["These components give every point the same weight, unlike the fit."]
    if fit.pca.undetermined[:count].any():
        sentences.append("A dash is a direction that the data leave open.")
    if count < len(fit.eigenvalues) or len(labels) > MAX_LISTED_VARIABLES:
        sentences.append(
            f"Showing {count} of {len(fit.eigenvalues):,} components and "
            f"{len(rows) - 2} of {len(labels):,} variables."
        )
    header = ["Variable", *(f"PC{k + 1}" for k in range(count))]
    return [DataTable("Principal components", header, rows), Text(" ".join(sentences), "aside")]
