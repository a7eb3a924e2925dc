"""Settings of the planes analysis."""

from typing import Annotated, Literal

from orthofit.components.controls import SHOW, define_checkbox, define_choice
from orthofit.core.axis_columns import AxisColumns
from orthofit.core.fields import DisplaySetting
from orthofit.core.interval_settings import Intervals, Level
from orthofit.core.plane_selection import PlaneSearchSettings

COLOURINGS = {"plane": "By plane", "set": "By set", "scan": "As scanned"}


class PlanesSettings(PlaneSearchSettings):
    """The coordinates, the cones, and what the scene shows."""

    columns: AxisColumns = ()
    intervals: Intervals = "robust"
    level: Level = 0.95

    colouring: Annotated[
        Literal["plane", "set", "scan"],
        DisplaySetting(define_choice("Colours", SHOW, COLOURINGS), resets_with_table=True),
    ] = "plane"
    outlines: Annotated[bool, DisplaySetting(define_checkbox("Outlines and numbers", SHOW))] = True
    unassigned: Annotated[bool, DisplaySetting(define_checkbox("Points on no plane", SHOW))] = True
