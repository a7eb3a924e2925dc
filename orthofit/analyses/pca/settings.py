"""Settings of the principal component analysis."""

from typing import Annotated

from orthofit.components.controls import (
    COLUMNS,
    FIT,
    SHOW,
    define_checkbox,
    define_choice,
    define_menu,
    define_slider,
)
from orthofit.core.analysis_settings import (
    GROUP_MENU,
    AnalysisSettings,
    ColumnList,
    ComponentNumber,
    parse_column_menu,
)
from orthofit.core.fields import DisplaySetting, Flag, Setting

_SCORE_AXES = SHOW.add_row("score axes")


def _define_score_axis(label: str, placeholder: str = "") -> Setting:
    return DisplaySetting(define_menu(label, _SCORE_AXES, placeholder), resets_with_table=True)


class DecompositionSettings(AnalysisSettings):
    """The settings on which the components depend."""

    variables: Annotated[
        ColumnList,
        Setting(
            define_menu("Variables", COLUMNS, "All numeric columns", True, parse=parse_column_menu),
            Flag("names, positions or runs (default: every measurement)", "A", name="columns"),
            resets_with_table=True,
        ),
    ] = ()
    scale: Annotated[
        bool,
        Setting(
            define_choice(
                "Matrix",
                FIT,
                {"covariance": "Covariance", "correlation": "Correlation"},
                id="matrix",
                parse=lambda value, context: value == "correlation",
                format=lambda settings: "correlation" if settings.scale else "covariance",
            ),
            Flag("analyse the correlation matrix, not the covariance matrix"),
        ),
    ] = False


class PcaSettings(DecompositionSettings):
    """The number of components kept, and the score plot."""

    keep: Annotated[
        ComponentNumber | None,
        Setting(
            define_slider("Components kept, r", FIT, 1, visible=False),
            Flag("components to keep (default: by parallel analysis)", "R"),
            resets_with_table=True,
        ),
    ] = None
    group: Annotated[
        str,
        Setting(GROUP_MENU, Flag("the column that colours rows", "COLUMN"), resets_with_table=True),
    ] = ""
    pc_x: Annotated[ComponentNumber, _define_score_axis("Across")] = 1
    pc_y: Annotated[ComponentNumber, _define_score_axis("Up")] = 2
    pc_z: Annotated[ComponentNumber | None, _define_score_axis("3-D", "Off")] = None
    arrows: Annotated[bool, DisplaySetting(define_checkbox("Biplot arrows", SHOW))] = True
