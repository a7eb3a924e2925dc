"""Field types for the analyses that report intervals."""

from typing import Annotated, Literal

from pydantic import Field

from orthofit.components.controls import FIT, define_choice, define_text_box

from .fields import Flag, Setting

_INTERVALS = FIT.add_fold("Intervals", order=95)

# Declare as `intervals: Intervals = "robust"`.
Intervals = Annotated[
    Literal["robust", "classical"],
    Setting(
        define_choice("Method", _INTERVALS, {"robust": "Robust", "classical": "Classical"}),
        Flag(
            "classical gives the textbook formulas, which assume independent rows with equal "
            "errors (default: robust)",
            "robust|classical",
        ),
    ),
]
# Declare as `level: Level = 0.95`.
Level = Annotated[
    float,
    Field(ge=0.5, le=0.9999),
    Setting(
        define_text_box("Confidence level", _INTERVALS),
        Flag("the confidence level of every interval (default: 0.95)", "P"),
    ),
]
