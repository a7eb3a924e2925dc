"""The scene, coloured by plane with each patch outlined, and the stereonet."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from orthofit.components.blocks import Figure, LegendKey
from orthofit.components.figures.base import (
    Trace,
    build_coordinates,
    draw_path,
    get_colour,
    get_group_colour,
    join_segments,
)
from orthofit.components.figures.frame_3d import Frame3D
from orthofit.components.figures.stereonet import Pole, render_stereonet_svg
from orthofit.core.point_layers import (
    ColourScale,
    Layer,
    build_excluded_layer,
    draw_layer,
    get_hover_values,
    get_marker_size,
    select_drawn_points,
)
from orthofit.core.sample import Rows
from orthofit.data.table import Table
from orthofit.errors import UnsupportedExportError

from .blocks import MAX_LISTED_PLANES, build_open_change, get_plane_colour
from .compute import PlaneReport, PlanesResult
from .settings import PlanesSettings

MAX_OUTLINED_PLANES = 40
MAX_NUMBERED_PLANES = 12
FAR_FRACTION = 0.005  # of the unassigned points may be left undrawn for being far from the rest


def list_scan_columns(table: Table) -> list[str]:
    """Return the columns that hold the scan's own colours, or else its intensity, or none."""
    columns = {column.name.lower(): column for column in table.columns if column.numeric}
    for names in (("red", "green", "blue"), ("r", "g", "b"), ("intensity",), ("scalar_intensity",)):
        if set(names) <= columns.keys() and any(columns[name].varies for name in names):
            return [columns[name].name for name in names]
    return []


@dataclass(frozen=True, eq=False)
class ScenePlot:
    """The points of a result in a layer for each plane."""

    result: PlanesResult
    settings: PlanesSettings

    @cached_property
    def drawn(self) -> Rows:
        """The points that are drawn, as indices into the sample."""
        result = self.result
        drawn = select_drawn_points(result.sample, is_3d=True)
        if not result.planes:
            return drawn
        is_assigned = result.labels[drawn] >= 0
        if not self.settings.unassigned:
            return drawn[is_assigned]
        # A few returns through a window would shrink the room to a corner of the picture.
        columns = np.ascontiguousarray(result.sample.points[drawn].T)
        low, high = np.quantile(columns[:, ::7], [FAR_FRACTION, 1 - FAR_FRACTION], axis=1)
        margin = 0.15 * (high - low).max()
        is_near = (columns >= (low - margin)[:, None]) & (columns <= (high + margin)[:, None])
        return drawn[is_assigned | is_near.all(axis=0) | result.sample.excluded_mask[drawn]]

    @cached_property
    def layers(self) -> list[tuple[Layer, PlaneReport | None]]:
        """The layers, each with the plane that a click on it opens."""
        result, drawn = self.result, self.drawn
        labels = result.labels[drawn]
        layers: list[tuple[Layer, PlaneReport | None]] = []
        for index, plane in enumerate(result.planes[:MAX_LISTED_PLANES]):
            colour = get_plane_colour(result, index, self.settings.colouring)
            key = LegendKey("circle", colour, f"plane {plane.number}")
            layers.append((Layer(key, drawn[labels == index]), plane))
        is_unassigned = (labels < 0) & ~result.sample.excluded_mask[drawn]
        others = [
            Layer(
                LegendKey("circle", "mesh", "smaller planes"), drawn[labels >= MAX_LISTED_PLANES]
            ),
            Layer(LegendKey("circle", "faint", "on no plane"), drawn[is_unassigned]),
            *build_excluded_layer(result.sample, drawn),
        ]
        return layers + [(layer, None) for layer in others if len(layer.members)]

    def build_figure(self) -> Figure:
        """Return the scene, on equal axes."""
        sample = self.result.sample
        columns = np.ascontiguousarray(sample.points[self.drawn].T)
        bounds = np.array([columns.min(axis=1), columns.max(axis=1)])
        frame = Frame3D.from_bounds(bounds[0], bounds[1], None, True)
        traces = [
            self._draw_points(frame, *layer) for layer in self.layers if len(layer[0].members)
        ]
        if self.settings.outlines and self.result.planes:
            traces += self._draw_outlines(frame)
        # With the vertical as its axis, the opening camera takes a three-quarter view.
        extent = frame.transform_points(bounds)
        return frame.build_figure(traces, extent, list(sample.labels), np.zeros(3), np.eye(3)[2:])

    def _draw_points(self, frame: Frame3D, layer: Layer, plane: PlaneReport | None) -> Trace:
        sample, size = self.result.sample, get_marker_size(len(self.drawn))
        points, hover_values = sample.points[layer.members], get_hover_values(sample, layer.members)
        if plane:
            hover_values[f"distance to plane {plane.number}"] = plane.fit.compute_distances(points)
        colours = (
            self._get_scan_colours(layer.members) if self.settings.colouring == "scan" else None
        )
        change = build_open_change(plane) if plane else None
        trace = draw_layer(
            sample, layer, frame.transform_points(points), size, hover_values, colours, change
        )
        if not plane and layer.key.shape == "circle":
            del trace["meta"]["click"]  # Excluding a point that is on no plane changes nothing.
        return trace

    def _get_scan_colours(self, members: Rows) -> ColourScale | Rows | None:
        table, rows = self.result.sample.table, self.result.sample.rows[members]
        columns = [table.get_column(name) for name in list_scan_columns(table)]
        if len(columns) == 1:
            return ColourScale(columns[0].values[rows], *columns[0].bounds, ("ink", "well"))
        if not columns:
            return None
        # Channels run to 1, 255 or 65,535, and no format says reliably which.
        largest = max(column.bounds[1] for column in columns)
        factor = 255 / next((limit for limit in (1, 255, 65_535) if largest <= limit), largest)
        channels = np.column_stack([column.values[rows] for column in columns])
        return np.nan_to_num(factor * channels).clip(0, 255).astype(np.uint8)

    def _draw_outlines(self, frame: Frame3D) -> list[Trace]:
        planes = self.result.planes
        segments = np.vstack([plane.outline for plane in planes[:MAX_OUTLINED_PLANES]])
        path = frame.transform_points(join_segments(segments[:, 0], segments[:, 1]))
        numbered = planes[:MAX_NUMBERED_PLANES]
        centres = frame.transform_points(np.array([plane.fit.mean for plane in numbered]))
        numbers = build_coordinates(centres) | {
            "mode": "text",
            "text": [str(plane.number) for plane in numbered],
            "textfont": {"color": get_colour("ink"), "size": 15},
            "hoverinfo": "skip",
        }
        return [draw_path(path, "ink", 2.5), numbers]


def list_poles(result: PlanesResult, colouring: str = "set") -> list[Pole]:
    """Return each plane, and the mean of each set of several. There are none without a compass."""
    frame = result.sample.frame
    if frame is None:
        return []
    poles = [
        Pole(
            frame @ plane.normal,
            get_plane_colour(result, index, colouring),
            f"Plane {plane.number}",
            plane.cone.compute_rim(36) @ frame.T if _has_visible_cone(plane) else None,
            change=build_open_change(plane),
        )
        for index, plane in enumerate(result.planes)
    ]
    return poles + [
        Pole(
            frame @ plane_set.normal,
            get_group_colour(index) if colouring == "set" else "ink",
            f"Mean of set {index + 1}",
            is_mean=True,
        )
        for index, plane_set in enumerate(result.sets)
        if len(plane_set.members) > 1
    ]


def render_stereonet(result: PlanesResult) -> str:
    """Return the stereonet as SVG, coloured by set, or raise UnsupportedExportError."""
    if poles := list_poles(result):
        return render_stereonet_svg(poles)
    cause = "the columns are not east, north and up" if result.planes else "no plane was found"
    raise UnsupportedExportError(f"There is no stereonet, since {cause}.", kind="stereonet")


def _has_visible_cone(plane: PlaneReport) -> bool:
    return plane.cone.half_angles is not None and plane.cone.half_angles[0] > 0
