"""Settings of the flat analysis."""

from typing import Annotated, Any, Literal

from pydantic import Field

from orthofit.analyses.game.settings import GameSettings
from orthofit.components.controls import (
    FIT,
    SHOW,
    ControlContext,
    define_checkbox,
    define_choice,
    define_menu,
    define_text_box,
)
from orthofit.core.analysis_settings import GROUP_MENU, Scale, ShowFit, ShowSegments
from orthofit.core.axis_columns import AxisColumns
from orthofit.core.fields import DisplaySetting, Flag, Setting
from orthofit.core.interval_settings import Intervals, Level
from orthofit.core.plane_selection import PlaneSelectionSettings

AXIS_ERROR_FIELDS = ("error_x", "error_y", "error_z")

_ERRORS = SHOW.add_fold("Measurement errors")
_ERROR_ROW = _ERRORS.add_row("errors", order=10)
_FLATNESS = SHOW.add_fold("Flatness", order=85)


def _define_error_box(axis: str) -> Setting:
    control = define_text_box(f"SD of {axis}", _ERROR_ROW)
    return Setting(control, resets_with_table=True, reset_by=("columns",))


def _split_list(text: Any, context: ControlContext) -> list[str]:
    return [item.strip() for item in str(text or "").split(",")]


def _has_errors(settings: "FlatSettings") -> bool:
    return bool(settings.errors or any(settings.axis_errors))


class FlatSettings(GameSettings, PlaneSelectionSettings):
    """The columns, the kind of flat, its errors, and the overlays of the scene."""

    columns: AxisColumns = ()
    fit: Annotated[
        Literal["plane", "line"],
        Setting(define_choice("Shape", FIT, {"plane": "Plane", "line": "Line"})),
    ] = "plane"
    dim: Annotated[
        int | None,
        Setting(
            flag=Flag("1 for a line, 2 for a plane (default: one less than the columns)", "R"),
            resets_with_table=True,
            reset_by=("fit", "columns"),
        ),
    ] = None
    scale: Scale = False
    robust: Annotated[
        bool, Setting(define_checkbox("Resist outliers", FIT, order=61), Flag("resist outliers"))
    ] = False
    group: Annotated[
        str,
        Setting(
            GROUP_MENU, Flag("also fit each group on its own", "COLUMN"), resets_with_table=True
        ),
    ] = ""
    each: Annotated[
        bool,
        Setting(
            define_checkbox(
                "Fit each group on its own",
                SHOW,
                order=71,
                visible=lambda settings: bool(settings.group),
            )
        ),
    ] = True
    errors: Annotated[
        tuple[str, ...],
        Field(max_length=25_000),
        Setting(
            flag=Flag(
                "each variable's error SD: a number (0 is exact), a percentage, a column, or #N "
                "for column N",
                "SD",
            ),
            resets_with_table=True,
            reset_by=(*AXIS_ERROR_FIELDS, "columns"),
        ),
    ] = ()
    error_x: Annotated[str, _define_error_box("x")] = ""
    error_y: Annotated[str, _define_error_box("y")] = ""
    error_z: Annotated[str, _define_error_box("z")] = ""
    error_correlations: Annotated[
        tuple[str, ...],
        Field(max_length=200),
        Setting(
            define_text_box(
                "Correlations of the errors",
                _ERRORS,
                "xy, xz, yz",
                visible=_has_errors,
                parse=_split_list,
                format=lambda settings: ", ".join(settings.error_correlations),
            ),
            Flag("a number or a column for each pair of errors, in the order 1-2, 1-3, 2-3", "R"),
            resets_with_table=True,
            reset_by=("columns",),
        ),
    ] = ()
    weights: Annotated[
        str,
        Setting(
            define_menu("Weights", _ERRORS, "Equal"),
            Flag("a column that multiplies each row's log-likelihood", "C"),
            resets_with_table=True,
        ),
    ] = ""
    scatter: Annotated[
        bool,
        Setting(
            define_checkbox("Estimate intrinsic scatter", _ERRORS),
            Flag("also estimate the intrinsic scatter, by maximum likelihood"),
            resets_with_table=True,
            reset_by=("fit",),
        ),
    ] = False
    intervals: Intervals = "robust"
    level: Level = 0.95

    flat: ShowFit = True
    centre: Annotated[bool, DisplaySetting()] = False
    segments: ShowSegments = True
    axes: Annotated[bool, DisplaySetting(define_checkbox("Principal axes and ellipsoid", SHOW))] = (
        False
    )
    ols: Annotated[
        bool,
        DisplaySetting(
            define_checkbox(
                "Ordinary least-squares plane",
                SHOW,
                visible=lambda settings: settings.fit == "plane",
            )
        ),
    ] = False
    cone: Annotated[bool, DisplaySetting(define_checkbox("Confidence cone", SHOW))] = False
    error_bars: Annotated[
        bool, DisplaySetting(define_checkbox("Error bars", _ERRORS, visible=_has_errors))
    ] = True
    deviation_map: Annotated[
        bool, DisplaySetting(define_checkbox("Deviation map, face-on", _FLATNESS, visible=False))
    ] = False
    exaggeration: Annotated[
        float,
        Field(ge=1, le=1e6),
        DisplaySetting(
            define_text_box("Exaggerate distances, times", _FLATNESS, visible=False),
            resets_with_table=True,
        ),
    ] = 1.0

    @property
    def axis_errors(self) -> tuple[str, ...]:
        """The entries of the page's three error boxes."""
        return self.error_x.strip(), self.error_y.strip(), self.error_z.strip()
