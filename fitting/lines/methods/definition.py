"""Everything that the library, the page and the exports need to know about a line method."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from ..pairs import ErrorModel, Pairs
from ..result import Line


@dataclass(frozen=True)
class LineMethod:
    """One way to fit a line.

    Attributes
    ----------
    key : str
        Its name in `Comparison.lines`, JSON and links.
    title, short_title : str
        Its name in headings, and in tables and legends.
    advice : str
        A sentence that says when to use it.
    description : str
        Completes "Lines were fitted by" in the methods paragraph.
    colour, dash : str
        A colour variable of the theme, and a plotly dash style.
    fit : callable
        Returns the line with its intervals. Data that it cannot fit give an undetermined line.
    script : str
        The fit in the exported scripts, in the Python subset of `analyses/lines/translation.py`.
        `analyses/lines/templates/lines.txt` lists the variables that it reads and sets.
    error_model : str, optional
        The error model that it needs. None means that it ignores the errors.
    needs_agreement : bool
        Whether it is fitted only when two methods are compared.
    is_overlaid : bool
        Whether it is drawn when another line is in focus.
    seconds_per_row : float
        Its approximate run time.
    """

    key: str
    title: str
    short_title: str
    advice: str
    description: str
    colour: str
    dash: Literal["solid", "dash", "dashdot", "longdash", "dot"]
    fit: Callable[[Pairs], Line]
    script: str
    error_model: ErrorModel | None = None
    needs_agreement: bool = False
    is_overlaid: bool = True
    seconds_per_row: float = 3e-8
