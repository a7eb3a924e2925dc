"""Settings of Beat the fit."""

from typing import Annotated

from pydantic import Field

from orthofit.components.controls import GAME, define_slider
from orthofit.core.analysis_settings import AnalysisSettings, Reveal
from orthofit.core.fields import DisplaySetting


def _define_game_slider(label: str, step: float) -> DisplaySetting:
    return DisplaySetting(define_slider(label, GAME, step, visible=False))


class GameSettings(AnalysisSettings):
    """The player's plane (`tilt`, `turn`) or line in two dimensions (`angle`), and its `shift`."""

    play: Annotated[bool, DisplaySetting(reset_by=("page",), report_value=False)] = False
    reveal: Reveal = False
    tilt: Annotated[float, Field(ge=0, le=90), _define_game_slider("Tilt, degrees", 0.5)] = 0.0
    turn: Annotated[float, Field(ge=0, le=360), _define_game_slider("Turn, degrees", 1)] = 0.0
    angle: Annotated[float, Field(ge=-90, le=90), _define_game_slider("Angle, degrees", 0.5)] = 0.0
    shift: Annotated[float, Field(ge=-2, le=2), _define_game_slider("Shift, SDs", 0.02)] = 0.0
