"""The table of groups, the angles between them, and their stereonet."""

from orthofit.components.blocks import (
    Block,
    Buttons,
    Chart,
    DataTable,
    Heading,
    Text,
    build_svg_action,
)
from orthofit.components.figures.base import get_group_colour
from orthofit.components.figures.stereonet import Pole, build_stereonet, render_stereonet_svg
from orthofit.components.formatting import format_degrees, format_number, format_series
from orthofit.errors import UnsupportedExportError
from orthofit.fitting.weighted_flat import WeightedFlatFit

from .equations import format_equations
from .interval_blocks import format_angle_name, format_half_angles, format_level
from .result import FlatResult, SubsetFit

MAX_LISTED_ANGLES = 12
MAX_EQUATION_COLUMNS = 6


def tabulate_groups(result: FlatResult) -> list[Block]:
    """Return each group's own fit, and the angles between the fits."""
    if not result.groups:
        return []
    cells = [_format_group(result, part) for part in result.groups]
    header = list(dict.fromkeys(name for row in cells for name in row))
    rows = [[row.get(name, "–") for name in header] for row in cells]
    colours = [get_group_colour(index) for index in range(len(rows))]
    blocks: list[Block] = [
        Heading(f"A {result.noun} for each group"),
        DataTable("Fits", [result.group, *header[1:]], rows, colours=colours),
        *(Text(note, "aside") for note in list_group_notes(result)),
    ]
    return blocks + _tabulate_angles(result)


def tabulate_group_equations(result: FlatResult) -> list[Block]:
    """Return the equation of each group's fit, where it has one."""
    rows = [
        (part.label, form)
        for part in result.groups
        if part.fit
        for form in format_equations(part.fit, result.sample.labels)[:1]
    ]
    if not rows:
        return []
    heading = Heading("Each group's equation")
    if result.pca.p > MAX_EQUATION_COLUMNS:
        return [heading, Text("The exported table of groups has the coefficients.", "aside")]
    return [heading, DataTable("Equations", [result.group, "Equation"], rows, is_textual=True)]


def list_group_notes(result: FlatResult) -> list[str]:
    """Return what limits the groups' fits."""
    notes = [f"{part.label}: {part.problem}" for part in result.groups if part.fit is None]
    fitted = [part for part in result.groups if part.fit]
    if labels := [part.label for part in fitted if part.fit and part.fit.poorly_determined]:
        notes.append(f"The orientation is poorly determined for {format_series(labels)}.")
    if labels := [part.label for part in fitted if part.cone and part.cone.is_correlated]:
        notes.append(
            f"Neighbouring points are not independent in {format_series(labels)}, so the cones "
            "allow for that, or are undetermined."
        )
    return notes


def build_stereonet_blocks(result: FlatResult) -> list[Block]:
    """Return the stereonet of the groups, if they have orientations."""
    if not any(part.angles for part in result.groups):
        return []
    subject = "Poles and great circles" if result.method.dim == 2 else "Directions"
    summary = (
        f"{subject} of the groups, with their {format_level(result.method.level)} cones. "
        "Equal area, lower hemisphere."
    )
    return [
        Heading("Stereonet"),
        Chart("stereonet", summary, lambda: build_stereonet(_list_poles(result))),
        Text(summary, "aside"),
        Buttons([build_svg_action("stereonet")]),
    ]


def render_stereonet(result: FlatResult) -> str:
    """Return the stereonet of the groups, or of the one fit, as SVG.

    Raises
    ------
    UnsupportedExportError
        If the columns are not coordinates.
    """
    if not (poles := _list_poles(result)):
        message = "A stereonet needs a fit to three columns that are coordinates."
        raise UnsupportedExportError(message, kind="stereonet", parameter="roles")
    return render_stereonet_svg(poles)


def _list_poles(result: FlatResult) -> list[Pole]:
    frame, poles = result.sample.frame, []
    for index, part in enumerate(result.groups or [result.whole]):
        if frame is not None and (cone := part.cone):
            rim = cone.compute_rim(48) @ frame.T if cone.bounded else None
            label, is_line = part.label or result.noun, result.method.dim == 1
            poles.append(
                Pole(frame @ cone.axis, get_group_colour(index), label, rim, is_line=is_line)
            )
    return poles


def _format_group(result: FlatResult, part: SubsetFit) -> dict[str, str]:
    cells = {"": part.label}
    if part.fit is None:
        return cells
    cells["Points"] = f"{part.fit.n:,}"
    if result.method.robust:
        cells["Outliers"] = f"{len(part.outlier_indices):,}"
    cells["RMS"] = format_number(part.fit.rms)
    if isinstance(part.fit, WeightedFlatFit) and part.fit.scatter is not None:
        cells["Scatter"] = format_number(part.fit.scatter)
    cells |= {format_angle_name(key): format_degrees(a, 1) for key, a in part.angles.items()}
    if part.cone:
        cells[f"{format_level(part.cone.level)} cone"] = format_half_angles(part)
    return cells


def _tabulate_angles(result: FlatResult) -> list[Block]:
    angles = {(a, b): format_degrees(angle) for a, b, angle in result.compute_group_angles()}
    if not angles:
        return []
    fitted = [part.label for part in result.groups if part.fit]
    labels = fitted[:MAX_LISTED_ANGLES]
    rows = [[a, *(angles.get((a, b), "") for b in labels[1:])] for a in labels[:-1]]
    blocks = [Heading("Angles between them"), DataTable("Angles", ["From", *labels[1:]], rows)]
    if len(fitted) > len(labels):
        note = f"The first {len(labels)} of {len(fitted)} groups. Export has every pair."
        blocks.append(Text(note, "aside"))
    return blocks
