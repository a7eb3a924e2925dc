"""The result in words and tables, for the page, the report and the terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

from orthofit.components.blocks import Action, Block, DataTable, Fold, Heading, Stats, Text
from orthofit.components.figures.base import get_group_colour
from orthofit.components.formatting import (
    UNDETERMINED,
    format_count,
    format_degrees,
    format_number,
    format_percent,
    format_vector,
)
from orthofit.core.row_blocks import format_rows_used
from orthofit.fitting.arrays import Vector
from orthofit.fitting.planes_refinement import MAX_PLANES
from orthofit.fitting.planes_relations import PARALLEL_DEGREES, PlaneSet

from .compute import PlaneReport, PlanesResult
from .settings import PlanesSettings

MAX_UNFOLDED_PLANES = 8
MAX_LISTED_PLANES = 100
MAX_LISTED_PAIRS = 28  # all those of 8 planes
NO_VALUE = "–"


def build_open_change(plane: PlaneReport) -> Mapping[str, Any]:
    """Return the change that opens a plane in Fit in 3-D, as the ordinary fit to its points."""
    plain_fit = {"fit": "plane", "robust": False, "scale": False, "group": ""}
    return {"page": "fit", "plane": plane.number} | plain_fit


def get_plane_colour(result: PlanesResult, index: int, colouring: str) -> str:
    """Return the theme's colour of the plane at `index`."""
    return get_group_colour(result.set_indices[index] if colouring == "set" else index)


def format_length(result: PlanesResult, value: float | None, digits: int = 3) -> str:
    """Write a length with the unit of the points, if it is known."""
    if value is None:
        return NO_VALUE
    return f"{format_number(value, digits)} {result.sample.unit}".rstrip()


def describe_result(result: PlanesResult) -> str:
    """Return the one sentence that sums up the search."""
    if not result.planes:
        return (
            f"No planes: no {result.segmentation.min_points:,} or more of these points form a "
            "thin, flat surface."
        )
    count, share = len(result.planes), 1 - result.unassigned_count / result.used_count
    sets = f", in {format_count(len(result.sets), 'orientation')}," if count > 1 else ""
    verb = "hold" if count > 1 else "holds"
    return f"{format_count(count, 'plane')}{sets} {verb} {format_percent(share)} of the points."


def list_cautions(result: PlanesResult) -> list[str]:
    """Return a sentence for each limit that the search met."""
    segmentation, cautions = result.segmentation, []
    if segmentation.search_limit > segmentation.min_points:
        cautions.append(
            f"The search runs on a sample, so planes of fewer than {segmentation.search_limit:,} "
            "points may have been missed."
        )
    if len(result.planes) >= MAX_PLANES:
        cautions.append(f"Only the largest {MAX_PLANES} planes are reported.")
    return cautions


def describe_undetermined_cones(result: PlanesResult) -> list[str]:
    """Return why the first plane without a cone has none."""
    planes = [plane for plane in result.planes if plane.cone.reason][:1]
    return [f"Plane {plane.number} has no cone. {plane.cone.reason}" for plane in planes]


def summarize_search(result: PlanesResult) -> Stats:
    """Return the counts, the noise and the tolerance."""
    segmentation = result.segmentation
    rows = [
        ("Points used", format_rows_used(result.sample)),
        ("On no plane", f"{result.unassigned_count:,}"),
    ]
    if result.planes:
        tolerances = [plane.tolerance for plane in result.planes]
        tolerance = format_length(result, max(tolerances), 2)
        if (lowest := format_number(min(tolerances), 2)) != format_number(max(tolerances), 2):
            tolerance = f"{lowest} to {tolerance}"
        if result.is_tolerance_given:
            tolerance = f"{segmentation.tolerance:g} {result.sample.unit}".rstrip()
        rows += [("Noise (SD)", format_length(result, segmentation.noise, 2))]
        rows += [("Tolerance", tolerance)]
    return Stats([*rows, ("Fewest points in a plane", f"{segmentation.min_points:,}")])


def tabulate_planes(result: PlanesResult, planes: Sequence[PlaneReport], colouring: str) -> Block:
    """Return a table of `planes`, whose rows open them."""
    unit = _format_unit(result)
    header = ["Plane", "Points", f"RMS{unit}", f"Extent{unit}", *_list_orientation_titles(result)]
    rows = [
        [
            f"Plane {plane.number}",
            f"{plane.fit.n:,}",
            format_number(plane.fit.rms, 3),
            " × ".join(format_number(side, 3) for side in plane.extent),
            *_format_orientation(result, plane.normal, _is_level(plane)),
            _format_cone(plane),
            str(result.set_indices[plane.number - 1] + 1),
        ]
        for plane in planes
    ]
    return DataTable(
        "Planes",
        [*header, f"{100 * planes[0].cone.level:g}% cone", "Set"],
        rows,
        [Action("", build_open_change(plane)) for plane in planes],
        colours=[get_plane_colour(result, plane.number - 1, colouring) for plane in planes],
    )


def build_plane_tray(result: PlanesResult, colouring: str) -> list[Block]:
    """Return the table of the largest planes, with the others in a fold."""
    shown, folded = result.planes[:MAX_UNFOLDED_PLANES], result.planes[MAX_UNFOLDED_PLANES:]

    def build_fold() -> list[Block]:
        listed = folded[: MAX_LISTED_PLANES - len(shown)]
        note = _describe_cut(len(shown) + len(listed), len(result.planes), "planes")
        return [tabulate_planes(result, listed, colouring), *note]

    fold = Fold("smaller", format_count(len(folded), "smaller plane"), build_fold)
    return [tabulate_planes(result, shown, colouring), *([fold] if folded else [])]


def tabulate_sets(result: PlanesResult, colouring: str = "plane") -> list[Block]:
    """Return each set's size, mean orientation, spread and spacing."""

    def is_level(plane_set: PlaneSet) -> bool:
        return all(_is_level(result.planes[member]) for member in plane_set.members)

    sets = result.sets[:MAX_LISTED_PLANES]
    rows = [
        [
            str(number),
            str(len(plane_set.members)),
            " / ".join(_format_orientation(result, plane_set.normal, is_level(plane_set))[:2]),
            NO_VALUE if plane_set.spread is None else format_degrees(plane_set.spread, 1),
            NO_VALUE if plane_set.spacing is None else format_number(plane_set.spacing, 3),
        ]
        for number, plane_set in enumerate(sets, 1)
    ]
    mean = "Mean normal" if result.sample.frame is None else "Dip / direction"
    header = ["Set", "Planes", mean, "Spread", f"Spacing{_format_unit(result)}"]
    colours = [get_group_colour(index) for index in range(len(sets))] if colouring == "set" else []
    table = DataTable("Sets of similar orientation", header, rows, colours=colours)
    return [table, *_describe_cut(len(sets), len(result.sets), "sets")]


def tabulate_pairs(result: PlanesResult) -> list[Block]:
    """Return the angles and gaps of the largest planes: parallel pairs first."""
    pairs = sorted(result.pairs, key=lambda pair: (pair.gap is None, pair.second, pair.first))
    rows = [
        [
            f"{pair.first + 1} and {pair.second + 1}",
            format_degrees(pair.degrees),
            NO_VALUE if pair.gap is None else format_number(pair.gap),
        ]
        for pair in pairs[:MAX_LISTED_PAIRS]
    ]
    return [
        DataTable("Angles and gaps", ["Planes", "Angle", f"Gap{_format_unit(result)}"], rows),
        Text(f"A gap is given for planes within {PARALLEL_DEGREES:g}° of parallel.", "aside"),
        *_describe_cut(len(rows), len(pairs), "pairs"),
    ]


def build_terminal_blocks(result: PlanesResult, settings: PlanesSettings) -> list[Block]:
    """Return the result as the command prints it."""
    blocks: list[Block] = [Heading("Planes"), Text(describe_result(result))]
    notes = list_cautions(result) + describe_undetermined_cones(result)
    blocks += [summarize_search(result), *(Text(text, "note") for text in notes)]
    if result.planes:
        blocks += [Heading("Each plane"), tabulate_planes(result, result.planes, "plane")]
    if len(result.planes) > 1:
        blocks += [Heading("Sets of similar orientation"), *tabulate_sets(result)]
        blocks += [Heading("Angles and gaps"), *tabulate_pairs(result)]
    return blocks


def _format_unit(result: PlanesResult) -> str:
    return f" ({result.sample.unit})" if result.sample.unit else ""


def _list_orientation_titles(result: PlanesResult) -> Sequence[str]:
    return ["Normal"] if result.sample.frame is None else ["Dip", "Dip direction", "Strike"]


def _is_level(plane: PlaneReport) -> bool:
    """Return whether the cone holds the vertical, which leaves the bearings undetermined."""
    return plane.cone.bounded and plane.cone.dip_direction_interval is None


def _format_orientation(result: PlanesResult, normal: Vector, is_level: bool) -> list[str]:
    if result.sample.frame is None:
        return [format_vector(normal, 3)]
    dip, *bearings = result.compute_attitude(normal).values()
    angles = [dip, None, None] if is_level else [dip, *bearings]
    # A bearing of 359.97 is written as 0.0.
    return [
        NO_VALUE if each is None else format_degrees(round(each, 1) % 360, 1) for each in angles
    ]


def _format_cone(plane: PlaneReport) -> str:
    half_angles = plane.cone.half_angles
    return f"±{format_number(half_angles[0], 2)}°" if half_angles else UNDETERMINED


def _describe_cut(shown_count: int, total_count: int, noun: str) -> list[Block]:
    if shown_count == total_count:
        return []
    text = f"Showing {shown_count:,} of {total_count:,} {noun}. The exported tables have all."
    return [Text(text, "aside")]
