"""Least squares of y on x, and of x on y."""

from ..moment_fit import fit_moment_line
from .definition import LineMethod

Y_ON_X = LineMethod(
    key="y_on_x",
    title="y on x",
    short_title="y on x",
    advice="Use it to predict y from x, or when x is known exactly.",
    description="least squares of y on x",
    colour="y_on_x",
    dash="dash",
    fit=lambda pairs: fit_moment_line("y_on_x", pairs, 0.0, 1.0, "Student's t"),
    script="is_moment_line = True\nsx = 0\nsy = 1",
)
X_ON_Y = LineMethod(
    key="x_on_y",
    title="x on y",
    short_title="x on y",
    advice="Use it to predict x from y, or when y is known exactly.",
    description="least squares of x on y",
    colour="x_on_y",
    dash="dashdot",
    fit=lambda pairs: fit_moment_line("x_on_y", pairs, 1.0, 0.0, "Student's t, inverted"),
    script="is_moment_line = True\nsx = 1\nsy = 0",
)
