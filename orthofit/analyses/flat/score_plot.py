"""The rows as scores on principal components."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from orthofit.components.blocks import Figure
from orthofit.components.figures.base import (
    Trace,
    build_axis,
    build_figure,
    draw_markers,
    select_evenly,
)
from orthofit.components.figures.frame_2d import Frame2D
from orthofit.components.figures.frame_3d import Frame3D
from orthofit.components.formatting import format_share
from orthofit.core.point_layers import Layer, draw_layer, get_marker_size, select_drawn_points
from orthofit.core.sample import Rows
from orthofit.fitting.arrays import Matrix

from .arrows import annotate_arrows, draw_arrows
from .layers import build_flat_layers
from .result import FlatResult

MAX_ARROWS = 40
SPECTRUM_ARROWS = 12  # for more variables than MAX_ARROWS


@dataclass
class ScorePlot:
    """The rows as scores on two or three `components`, counted from 0."""

    result: FlatResult
    components: list[int]

    @cached_property
    def drawn(self) -> Rows:
        """The indices of the drawn points."""
        distances = self.result.distances if self.result.whole.fit else None
        return select_drawn_points(self.result.sample, distances, len(self.components) == 3)

    @cached_property
    def layers(self) -> list[Layer]:
        """The drawn points, by their marker."""
        return build_flat_layers(self.result, self.drawn, None)

    @cached_property
    def scores(self) -> Matrix:
        """The (m, 2) or (m, 3) scores of the drawn points."""
        points = self.result.sample.points[self.drawn]
        return self.result.pca.scores(points, max(self.components) + 1)[:, self.components]

    def _select_scores(self, layer: Layer) -> Matrix:
        return self.scores[np.searchsorted(self.drawn, layer.members)]

    def draw_biplot(self, has_arrows: bool) -> Figure:
        """Return the scores, with an arrow for each variable if `has_arrows`."""
        pca, sample = self.result.pca, self.result.sample
        names = [f"PC{k + 1}" for k in self.components]
        titles = [f"PC{k + 1} ({format_share(pca.explained[k])})" for k in self.components]
        # Neighbouring wavelengths point the same way, so the arrows of a spectrum are spread out.
        variables = select_evenly(pca.p, pca.p if pca.p <= MAX_ARROWS else SPECTRUM_ARROWS)
        weights = pca.components[self.components].T[variables]
        length = 0.8 * np.linalg.norm(self.scores, axis=1).max() or 1
        tips = weights * length / (np.linalg.norm(weights, axis=1).max() or 1)
        extent = np.vstack([self.scores, 1.15 * tips]) if has_arrows else self.scores
        frame_type = Frame3D if len(titles) == 3 else Frame2D
        frame = frame_type.from_bounds(extent.min(axis=0), extent.max(axis=0), None, False)
        traces, size = [], get_marker_size(len(self.drawn))
        for layer in self.layers:
            scores = self._select_scores(layer)
            hover = dict(zip(names, scores.T, strict=True))
            traces.append(draw_layer(sample, layer, frame.transform_points(scores), size, hover))
        labels = [sample.labels[index] for index in variables]
        if has_arrows:
            traces += draw_arrows(frame, tips, labels)
        if isinstance(frame, Frame3D):
            centre = frame.transform_points(np.zeros(3))
            extent = frame.transform_points(extent)
            figure = frame.build_figure(traces, extent, titles, centre, np.eye(3)[:2])
        else:
            figure = frame.build_figure(traces, titles)
        if has_arrows:
            figure["layout"]["annotations"] = annotate_arrows(frame, tips, labels, pca.p)
        return figure

    def draw_against_variables(self, columns: list[int]) -> Figure:
        """Return small plots of the first chosen component against each of these variables."""
        column_count = min(len(columns), 4)
        row_count = -(-len(columns) // column_count)
        stride = -(-len(self.drawn) * len(columns) // 2400)
        traces: list[Trace] = []
        layout: dict[str, object] = {}
        for i, column in enumerate(columns, 1):
            suffix = str(i) if i > 1 else ""
            is_first = (i - 1) % column_count == 0
            layout[f"xaxis{suffix}"] = build_axis(
                self.result.sample.names[column][:20], nticks=4, automargin=False
            )
            layout[f"yaxis{suffix}"] = build_axis(
                f"PC{self.components[0] + 1}" if is_first else "",
                nticks=4,
                showticklabels=is_first,
                automargin=False,
            )
            for layer in self.layers[:10]:
                pairs = np.column_stack(
                    [
                        self.result.sample.points[layer.members, column],
                        self._select_scores(layer)[:, 0],
                    ]
                )
                axes = {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"}
                traces.append(
                    draw_markers(pairs[::stride], layer.key.colour, 5, layer.key.shape, **axes)
                )
        grid = {
            "rows": row_count,
            "columns": column_count,
            "pattern": "independent",
            "xgap": 0.1,
            "ygap": 0.45,
        }
        return build_figure(traces, grid=grid, **layout)
