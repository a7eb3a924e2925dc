"""The main picture: the points, their flat and their perpendiculars, in 3-D or in 2-D."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from orthofit.components.blocks import Figure, LegendKey
from orthofit.components.figures import solids
from orthofit.components.figures.base import (
    Trace,
    draw_markers,
    draw_path,
    get_colour,
    get_group_colour,
)
from orthofit.components.figures.frame_2d import Frame2D
from orthofit.components.figures.frame_3d import Frame3D
from orthofit.core.point_layers import (
    Layer,
    draw_layer,
    draw_segments,
    get_marker_size,
    select_drawn_points,
)
from orthofit.core.sample import Rows
from orthofit.fitting.arrays import Matrix, Vector
from orthofit.fitting.ellipsoid import compute_ellipsoid_radius
from orthofit.fitting.geometry import Flat

from .error_bars import build_error_paths
from .interval_blocks import format_level
from .layers import build_flat_layers
from .result import FlatResult
from .settings import FlatSettings

ELLIPSOID_COVERAGE = 0.95
MAX_DRAWN_FLATS = 60


@dataclass
class CloudPlot:
    """The picture of a result. `trial` is a player's own flat, to which the segments then run."""

    result: FlatResult
    settings: FlatSettings
    trial: Flat | None = None
    bounds: tuple[Vector, Vector] | None = None  # a box to keep while the points move inside it

    @cached_property
    def drawn(self) -> Rows:
        """The indices of the drawn points."""
        result = self.result
        distances = result.distances if result.whole.fit else None
        return select_drawn_points(result.sample, distances, is_3d=result.pca.p == 3)

    @cached_property
    def layers(self) -> list[Layer]:
        """The drawn points, by their marker."""
        fit = self.result.whole.fit
        target = self.trial or (fit.flat if fit and self.settings.flat else None)
        return build_flat_layers(self.result, self.drawn, target)

    @property
    def exaggeration(self) -> float:
        """The factor on the distances of the drawn points from their flat."""
        is_active = self.result.pca.p == 3 and self.result.whole.fit and not self.trial
        return self.settings.exaggeration if is_active else 1.0

    @property
    def has_error_bars(self) -> bool:
        """Whether the measurement errors are drawn."""
        has_errors = self.result.method.errors.sds is not None
        return has_errors and self.settings.error_bars and self.exaggeration == 1

    @cached_property
    def frame(self) -> Frame3D | Frame2D:
        """The mapping from values to drawn coordinates."""
        pca = self.result.pca
        low, high = self.bounds or self._extent
        standard = (pca.mean, pca.scale) if pca.standardised else None
        frame_type = Frame3D if pca.p == 3 else Frame2D
        return frame_type.from_bounds(low, high, standard, self.settings.equal)

    def list_keys(self) -> list[LegendKey]:
        """Return the legend's entries for everything but the points."""
        result, settings = self.result, self.settings
        has_solids = result.pca.p == 3 and self.exaggeration == 1
        has_fit_solids = has_solids and result.whole.fit is not None
        cone_label = f"{format_level(result.method.level)} confidence cone"
        entries = [
            (
                self.trial and settings.reveal,
                LegendKey("line", "accent", f"the best {result.noun}"),
            ),
            (settings.centre, LegendKey("cross", "ink", "the mean")),
            (self.has_error_bars, LegendKey("line", "faint", "errors, ±1 SD")),
            (
                has_fit_solids and settings.ols and result.ordinary,
                LegendKey("line", "y_on_x", "least squares"),
            ),
            (has_fit_solids and settings.cone, LegendKey("line", "cone", cone_label)),
            (has_solids and settings.axes, LegendKey("line", "faint", "95% ellipsoid")),
        ]
        return [key for is_shown, key in entries if is_shown]

    def build_figure(self) -> Figure:
        """Return the plot or the scene."""
        result, frame = self.result, self.frame
        suffix = " (SDs)" if result.pca.standardised else ""
        titles = [label + suffix for label in result.sample.labels]
        traces = self._draw_points()
        if isinstance(frame, Frame2D):
            lines = [
                frame.draw_line(flat.point, flat.basis[0] * flat.scale, colour)
                for flat, colour, _ in self._list_flats()
            ]
            return frame.build_figure(lines + traces, titles)
        parts = self._draw_flats(frame) + (
            self._draw_overlays(frame) if self.exaggeration == 1 else []
        )
        extent = np.vstack([frame.transform_points(np.array(self._extent)), *(p[1] for p in parts)])
        basis = result.fit.basis if result.whole.fit else result.pca.components[: result.method.dim]
        figure = frame.build_figure(
            [trace for part in parts for trace in part[0]] + traces,
            extent,
            titles,
            frame.transform_points(result.pca.mean),
            solids.orthonormalize_rows(basis * result.pca.scale / frame.size),
        )
        if self.exaggeration != 1:
            label = f"Distances from the {result.noun} × {self.exaggeration:,.7g}"
            font = {"color": get_colour("ink"), "size": 15}
            position = {"xref": "paper", "yref": "paper", "x": 0, "y": 0, "showarrow": False}
            figure["layout"]["annotations"] = [{"text": f"<b>{label}</b>", "font": font} | position]
        return figure

    @cached_property
    def _positions(self) -> list[Matrix]:
        """For each layer, the (m, p) values at which its points are drawn."""
        positions = [self.result.sample.points[layer.members] for layer in self.layers]
        if self.exaggeration != 1:
            for layer, points in zip(self.layers, positions, strict=True):
                if layer.flat:
                    points += (self.exaggeration - 1) * layer.flat.compute_residuals(points)
        return positions

    @cached_property
    def _extent(self) -> tuple[Vector, Vector]:
        columns = np.ascontiguousarray(np.vstack(self._positions).T)
        return columns.min(axis=1), columns.max(axis=1)

    @cached_property
    def _used_indices(self) -> Rows:
        return self.drawn[~(self.result.sample.excluded_mask | self.result.outliers)[self.drawn]]

    def _list_flats(self) -> list[tuple[Flat, str, Rows]]:
        """Return the flats to draw, each with its colour and the points that it must reach."""
        result, used = self.result, self._used_indices
        flats = [(self.trial, "player", used)] if self.trial else []
        if not self.settings.flat or (self.trial and not self.settings.reveal):
            return flats
        if result.groups and result.codes is not None:
            return flats + [
                (part.fit.flat, get_group_colour(code), members)
                for code, part in enumerate(result.groups[:MAX_DRAWN_FLATS])
                if part.fit and len(members := used[result.codes[used] == code])
            ]
        return flats + ([(result.fit.flat, "accent", used)] if result.whole.fit else [])

    def _draw_points(self) -> list[Trace]:
        result, transform = self.result, self.frame.transform_points
        sample, size = result.sample, get_marker_size(len(self.drawn))
        parts = {part.fit.flat: part for part in (result.whole, *result.groups) if part.fit}
        lines, markers = [], []
        if self.has_error_bars:
            paths = build_error_paths(result.method.errors, sample.points, self._used_indices)
            lines.append(draw_path(transform(paths), "faint", 2 if result.pca.p == 3 else 1))
        for layer, values in zip(self.layers, self._positions, strict=True):
            points, positions = sample.points[layer.members], transform(values)
            hover = dict(zip(sample.labels, points.T, strict=True))
            if layer.flat:
                hover["distance to the fit"] = layer.flat.compute_distances(points)
            elif result.whole.fit and not self.trial:
                hover["distance to the fit"] = result.own_distances[layer.members]
            if layer.flat and self.settings.segments:
                ends = layer.flat.project(points)
                if (part := parts.get(layer.flat)) and part.is_weighted and self.exaggeration == 1:
                    ends = part.compute_fitted_points(layer.members, is_true_position=True)
                colour = "mesh" if layer.key.colour == "point" else layer.key.colour
                lines.append(draw_segments(positions, transform(ends), colour))
            markers.append(draw_layer(sample, layer, positions, size, hover))
        if self.settings.centre:
            markers.append(draw_markers(transform(result.pca.mean[None]), "ink", 11, "cross"))
        return lines + markers

    def _draw_flats(self, frame: Frame3D) -> list[solids.Solid]:
        return [
            solids.draw_flat(
                frame.transform_points(flat.project(self.result.sample.points[members])),
                frame.transform_points(flat.point),
                solids.orthonormalize_rows(flat.basis * flat.scale / frame.size),
                colour,
            )
            for flat, colour, members in self._list_flats()
        ]

    def _draw_overlays(self, frame: Frame3D) -> list[solids.Solid]:
        result, settings, pca = self.result, self.settings, self.result.pca
        centre, parts = frame.transform_points(pca.mean), []
        if settings.axes:
            axes = pca.components * pca.spreads[:, None] * pca.scale / frame.size
            semi_axes = np.zeros((3, 3))
            semi_axes[: len(axes)] = compute_ellipsoid_radius(ELLIPSOID_COVERAGE, pca.rank) * axes
            parts.append(solids.draw_ellipsoid(centre, semi_axes))
        if result.whole.fit is None:
            return parts
        if settings.ols and result.ordinary:
            points = result.sample.points[self._used_indices]
            predicted = np.column_stack([points[:, :2], result.ordinary.predict(points)])
            ends = frame.transform_points(predicted)
            basis = np.linalg.svd(ends - centre, full_matrices=False)[2][:2]
            traces, corners = solids.draw_flat(ends, centre, basis, "y_on_x")
            segments = draw_segments(frame.transform_points(points), ends, "y_on_x")
            parts.append(([*traces, segments], corners))
        if settings.cone and (cone := result.whole.cone) and cone.bounded:
            # A direction scales with the drawn axes, and a normal inversely.
            factors = 1 / frame.size if result.method.dim == 1 else frame.size
            factors = factors / factors.max()
            apex, rim = frame.transform_points(result.fit.mean), cone.compute_rim(48) * factors
            parts.append(solids.draw_cone(apex, cone.axis * factors, rim, 0.85))
        return parts
