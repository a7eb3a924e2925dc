"""A 2-D plot with equal axes, and straight lines right across it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from orthofit.components.blocks import Figure
from orthofit.fitting.arrays import Matrix, Vector

from .base import MAX_ASPECT_RATIO, Trace, build_axis, build_figure, draw_path


@dataclass(frozen=True)
class Frame2D:
    """Maps values to the coordinates in which they are drawn, and sets the axis ranges."""

    middle: Vector  # (2,) as drawn
    half: Vector  # (2,) as drawn
    zero: Vector  # (2,) the value drawn as 0
    step: Vector  # (2,) the change in value drawn as 1
    stretched: bool

    @classmethod
    def from_bounds(
        cls,
        low: Vector,
        high: Vector,
        standard: tuple[Vector, Vector] | None = None,
        equal: bool = False,
    ) -> "Frame2D":
        """Fit a plot to these bounds. `standard` is a (mean, SD) in whose units to draw."""
        zero, step = standard or (np.zeros(2), np.ones(2))
        half = (high / 2 - low / 2) / step
        stretched = bool(not equal and half.max() > MAX_ASPECT_RATIO * half.min() > 0)
        half = 1.12 * (half if stretched else np.maximum(half, 0.3 * half.max() or 1))
        return cls((low / 2 + high / 2 - zero) / step, half, zero, step, stretched)

    def transform_points(self, points: Matrix) -> Matrix:
        """Return (m, 2) `points` in drawn coordinates."""
        return (points - self.zero) / self.step

    def draw_line(
        self, point: Vector, direction: Vector, colour: str, width: float = 3, **options: Any
    ) -> Trace:
        """Return the line through a point, long enough to leave the plot at any size."""
        along = direction / self.step
        along = 12 * along / np.abs(along / self.half).max()
        return draw_path(
            self.transform_points(point) + np.array([-along, along]), colour, width, **options
        )

    def build_figure(
        self, traces: list[Trace], titles: list[str], small: bool = False, **layout: Any
    ) -> Figure:
        """Return the plot. A `small` one keeps to its bounds, and spends little on margins."""
        x, y = np.column_stack([self.middle - self.half, self.middle + self.half]).tolist()
        equal: Trace = {} if self.stretched else {"scaleanchor": "x", "scaleratio": 1}
        x_axis, y_axis = build_axis(titles[0], range=x), build_axis(titles[1], range=y) | equal
        if small:
            layout["margin"] = {"l": 40, "r": 4, "t": 4, "b": 36}
            for axis in (x_axis, y_axis):
                axis |= {"constrain": "domain", "nticks": 5}
            x_axis["title"]["standoff"] = 2
        return build_figure(traces, xaxis=x_axis, yaxis=y_axis, **layout)
