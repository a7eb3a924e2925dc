"""The settings that select a table: the generator, an example, a file or a sketch."""

from bisect import bisect_left
from typing import Annotated, Any, Literal

from pydantic import Field

from orthofit.components.controls import (
    DATA,
    Control,
    ControlContext,
    Section,
    define_choice,
    define_slider,
    define_text_box,
)
from orthofit.data.examples import EXAMPLES
from orthofit.errors import SettingsError

from .fields import OneOf, Setting
from .settings import Settings

MAX_GENERATED_POINTS = 1_000_000
MAX_SKETCH_POINTS = 200
MAX_SEED = 2**32 - 1

# Stops of the points slider. More than half of its length goes to 10–200.
POINT_COUNT_STOPS = (
    *range(3, 30),
    *range(30, 100, 5),
    *range(100, 200, 10),
    *(200, 250, 300, 400),
    *(
        count
        for power in (2, 3, 4, 5)
        for factor in (5, 7, 10, 15, 20, 30)
        if (count := factor * 10**power) < MAX_GENERATED_POINTS
    ),
    MAX_GENERATED_POINTS,
)

Correlation = Annotated[float, Field(ge=-1, le=1)]
Location = Annotated[float, Field(ge=-1e12, le=1e12)]
Spread = Annotated[float, Field(ge=1e-12, le=1e12)]
Seed = Annotated[int, Field(ge=0, le=MAX_SEED)]

_POINT_COUNT = Section("", "boxed", DATA)
_MOMENTS = DATA.add_fold("Means, spreads, seed")


def _parse_point_count(index: Any, context: ControlContext) -> int:
    if index not in range(len(POINT_COUNT_STOPS)):
        raise SettingsError.from_value("n_step", index, "the index of a stop of the slider")
    return POINT_COUNT_STOPS[int(index)]


def _define_source(*controls: Control) -> Setting:
    """The table itself is in every cache key, so the settings that select it are not."""
    return Setting(controls, affects_result=False)


def _define_correlation(first: str, second: str) -> Setting:
    label = f"Correlation {first}, {second}"
    return _define_source(define_slider(label, DATA, 0.01, visible=False))


def _define_moment(moment: str, axis: str) -> Setting:
    row = _MOMENTS.add_row(moment)
    return _define_source(define_text_box(f"{moment} {axis}", row, visible=False))


class SourceSettings(Settings):
    """Where the data come from. With no choice, each page opens on data that suit it."""

    data: Annotated[
        Literal["", "generate", "example", "file", "sketch"],
        _define_source(
            define_choice(
                "Source",
                DATA,
                {"generate": "Generate", "example": "Example", "file": "Your file"},
                visible=False,
            )
        ),
    ] = ""
    example: Annotated[
        str,
        OneOf("", *EXAMPLES),
        _define_source(
            define_choice(
                "Example",
                DATA,
                {key: example.title for key, example in EXAMPLES.items()},
                "menu",
                visible=False,
            )
        ),
    ] = ""
    shared: Annotated[str, Field(max_length=100), _define_source()] = ""
    points: Annotated[
        tuple[Location, ...], Field(max_length=2 * MAX_SKETCH_POINTS), _define_source()
    ] = ()
    n: Annotated[
        int,
        Field(ge=3, le=MAX_GENERATED_POINTS),
        _define_source(
            Control(
                "slider",
                "Points",
                _POINT_COUNT,
                {
                    "min": 0,
                    "max": len(POINT_COUNT_STOPS) - 1,
                    "step": 1,
                    "allow_direct_input": False,
                },
                id="n_step",
                visible=False,
                parse=_parse_point_count,
                format=lambda settings: bisect_left(POINT_COUNT_STOPS, settings.n),
            ),
            define_text_box("Number of points", _POINT_COUNT, visible=False),
        ),
    ] = 50
    seed: Annotated[
        Seed, _define_source(define_text_box("Seed", _MOMENTS, visible=False, order=90))
    ] = 5
    r_xy: Annotated[Correlation, _define_correlation("x", "y")] = 0.2
    r_xz: Annotated[Correlation, _define_correlation("x", "z")] = 0.7
    r_yz: Annotated[Correlation, _define_correlation("y", "z")] = 0.0
    mean_x: Annotated[Location, _define_moment("Mean", "x")] = 0.0
    mean_y: Annotated[Location, _define_moment("Mean", "y")] = 0.0
    mean_z: Annotated[Location, _define_moment("Mean", "z")] = 0.0
    sd_x: Annotated[Spread, _define_moment("SD", "x")] = 1.0
    sd_y: Annotated[Spread, _define_moment("SD", "y")] = 1.0
    sd_z: Annotated[Spread, _define_moment("SD", "z")] = 1.0


SOURCE_FIELDS = ("data", "example", "shared", "points")
GENERATOR_FIELDS = tuple(name for name in SourceSettings.model_fields if name not in SOURCE_FIELDS)
CORRELATION_FIELDS = ("r_xy", "r_xz", "r_yz")
