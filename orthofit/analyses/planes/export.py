"""The JSON record, the columns of the row export, the other tables, and the scripts' variables."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from orthofit.core.analysis import Record
from orthofit.core.script_inputs import ScriptInputs
from orthofit.core.sheet import EXCLUDED, USED, Labels, RowColumns, Sheet, create_sheet
from orthofit.errors import UnsupportedExportError

from .blocks import list_cautions
from .compute import PlaneReport, PlanesResult

UNASSIGNED = "unassigned"


def to_record(result: PlanesResult) -> Record:
    """Return the keys of `--json`. Planes and sets are numbered from 1."""
    segmentation = result.segmentation
    return {
        "planes": [_describe_plane(result, plane) for plane in result.planes],
        "unassigned": result.unassigned_count,
        "tolerance": segmentation.tolerance,
        "noise": segmentation.noise,
        "min_points": segmentation.min_points,
        "angles": [
            {"between": [pair.first + 1, pair.second + 1], "degrees": pair.degrees, "gap": pair.gap}
            for pair in result.pairs
        ],
        "sets": _describe_sets(result),
        "notes": list_cautions(result),
    }


def _describe_plane(result: PlanesResult, plane: PlaneReport) -> Record:
    fit, cone, has_compass = plane.fit, plane.cone, result.sample.frame is not None
    return {
        "plane": plane.number,
        "set": result.set_indices[plane.number - 1] + 1,
        "rows_used": fit.n,
        "normal": plane.normal,
        "mean": fit.mean,
        "centre": result.sample.restore_points(fit.mean),
        "constant": fit.offset,
        "rms": fit.rms,
        "noise": plane.noise,
        "tolerance": plane.tolerance,
        "extent": plane.extent,
        **result.compute_attitude(plane.normal),
        "cone": {
            "level": cone.level,
            "bounded": cone.bounded,
            "reason": cone.reason,
            "half_angles": cone.half_angles,
            "dip_ci": cone.dip_interval if has_compass else None,
            "dip_direction_ci": cone.dip_direction_interval if has_compass else None,
        },
    }


def _describe_sets(result: PlanesResult) -> list[Record]:
    return [
        {
            "set": number,
            "planes": [member + 1 for member in plane_set.members],
            "normal": plane_set.normal,
            **result.compute_attitude(plane_set.normal),
            "spread": plane_set.spread,
            "spacing": plane_set.spacing,
        }
        for number, plane_set in enumerate(result.sets, 1)
    ]


def build_row_columns(result: PlanesResult) -> RowColumns:
    """Return each point's plane, set and signed distance, which are blank if it is on none."""
    labels = result.labels
    distances = np.full(len(labels), np.nan)
    for plane in result.planes:
        distances[plane.indices] = plane.fit.compute_distances(plane.fit.points)
    statuses = np.where(result.sample.excluded_mask, np.int8(2), labels < 0)
    indices = range(len(result.planes))
    # The label -1 takes the last entry.
    return {
        "status": Labels(statuses, (USED, UNASSIGNED, EXCLUDED)),
        "plane": np.array([*(index + 1 for index in indices), np.nan])[labels],
        "set": np.array([*(result.set_indices[index] + 1 for index in indices), np.nan])[labels],
        "distance": distances,
    }


def build_sheets(result: PlanesResult) -> list[Sheet]:
    """Return the tables of planes, of sets and of angles."""
    sheets = [_create_sheet("Planes", lambda: _list_plane_rows(result))] if result.planes else []
    if len(result.planes) > 1:
        sheets.append(_create_sheet("Sets", lambda: _list_set_rows(result)))
        sheets.append(_create_sheet("Angles", lambda: _list_pair_rows(result)))
    return sheets


def _list_plane_rows(result: PlanesResult) -> Iterable[Record]:
    for plane in result.planes:
        record = _describe_plane(result, plane)
        scalars = ("plane", "set", "rows_used", "rms", "dip", "dip_direction", "strike")
        yield (
            {key: record[key] for key in scalars}
            | {"cone_half_angle": (plane.cone.half_angles or [None])[0]}
            | dict(zip(("length", "width"), plane.extent, strict=True))
            | _label_vector("centre_", result.sample.names, record["centre"])
            | _label_vector("normal_", result.sample.labels, plane.normal)
            | {key: record[key] for key in ("constant", "noise", "tolerance")}
        )


def _list_set_rows(result: PlanesResult) -> Iterable[Record]:
    for record in _describe_sets(result):
        normal = _label_vector("normal_", result.sample.labels, record.pop("normal"))
        yield record | {"planes": " ".join(map(str, record["planes"]))} | normal


def _list_pair_rows(result: PlanesResult) -> Iterable[Record]:
    for pair in result.pairs:
        numbers = {"first_plane": pair.first + 1, "second_plane": pair.second + 1}
        yield numbers | {"degrees": pair.degrees, "gap": pair.gap}


def _label_vector(prefix: str, names: Iterable[str], vector: Iterable[float]) -> Record:
    return {prefix + name: value for name, value in zip(names, vector, strict=True)}


def _create_sheet(title: str, list_rows: Callable[[], Iterable[Record]]) -> Sheet:
    def build_columns() -> dict[str, Any]:
        rows = list(list_rows())
        columns = {key: [row[key] for row in rows] for key in rows[0]}
        return {
            key: cells if isinstance(cells[0], str) else np.array(cells, float)
            for key, cells in columns.items()
        }

    return create_sheet(title, build_columns)


def build_script_context(result: PlanesResult, inputs: ScriptInputs) -> dict[str, Any]:
    """Give the scripts the coordinates and the plane of each assigned point."""
    if not result.planes:
        message = "No plane was found, so there is no fit for a script to repeat."
        raise UnsupportedExportError(message, kind="script")
    for name in result.sample.names:
        inputs.add_variable(name)
    inputs.add_result("plane")
    return {"names": result.sample.labels, "plane_count": len(result.planes)}
