"""Settings of the line comparison."""

from typing import Annotated, Any, Literal

from pydantic import Field

from orthofit.analyses.game.settings import GameSettings
from orthofit.components.controls import (
    COLUMNS,
    EXPERIMENT,
    FIT,
    SHOW,
    ControlContext,
    Section,
    define_checkbox,
    define_choice,
    define_menu,
    define_slider,
    define_text_box,
)
from orthofit.core.analysis_settings import (
    AnalysisSettings,
    ColumnList,
    ShowFit,
    ShowSegments,
)
from orthofit.core.fields import DisplaySetting, Flag, OneOf, Setting
from orthofit.core.interval_settings import Intervals, Level
from orthofit.fitting.lines import LINE_METHODS

PURPOSES = {"compare": "Compare lines", "agreement": "Compare two methods", "scaling": "Scaling"}
MAX_DECISION_LEVELS = 20
# With `swap`, the controls and `log` refer to the axes on screen, and these fields to the others.
SWAPPED_FIELDS = {"x": "y", "y": "x", "sx": "sy", "sy": "sx", "x2": "y2", "y2": "x2"}

_FOCUS = Section("Line in focus", parent=FIT)
_ERRORS = FIT.add_fold("Error SDs: Deming and York")


def get_axis_field(name: str, settings: Any) -> str:
    """Return the field that the control `name` edits, given whether the axes are swapped."""
    is_swapped = settings.swap and getattr(settings, "view_name", "lines") == "lines"
    return SWAPPED_FIELDS.get(name, name) if is_swapped else name


def _bind_axis(name: str) -> dict[str, Any]:
    def parse_value(value: Any, context: ControlContext) -> dict[str, Any]:
        return {get_axis_field(name, context.settings): value}

    return {"parse": parse_value}


def _define_axis(axis: str) -> Setting:
    flag = Flag(f"the column on the {axis} axis", "COLUMN")
    return Setting(define_menu(axis, COLUMNS, **_bind_axis(axis)), flag, resets_with_table=True)


def _define_duplicate(axis: str) -> Setting:
    menu = define_menu(f"Duplicate of {axis}", _ERRORS, "None", **_bind_axis(f"{axis}2"))
    help_text = f"a second reading of {axis}: the two are averaged, and give its error SD"
    return Setting(menu, Flag(help_text, "COLUMN"), resets_with_table=True)


def _define_error(name: str, label: str, help_text: str, placeholder: str = "") -> Setting:
    """An error is one number for all points, or a column."""
    row = _ERRORS.add_row(name)
    box = define_text_box(label, row, placeholder, **_bind_axis(name))
    menu = define_menu("or a column", row, "None", id=f"{name}_column", **_bind_axis(name))
    flag = Flag(f"{help_text}, a column's name, or #N for column N", "V")
    return Setting((box, menu), flag, resets_with_table=True)


def _is_agreement(settings: "LinesSettings") -> bool:
    return settings.effective_purpose == "agreement"


def _is_scaling(settings: "LinesSettings") -> bool:
    return settings.effective_purpose == "scaling"


class PairSettings(AnalysisSettings):
    """The two columns. The first two of the 3-D page's `columns` are their default."""

    columns: Annotated[ColumnList, Setting(resets_with_table=True)] = ()
    x: Annotated[str, _define_axis("x")] = ""
    y: Annotated[str, _define_axis("y")] = ""


class LinesSettings(PairSettings, GameSettings):
    """The purpose, the measurement errors, the line in focus and the layout."""

    purpose: Annotated[
        str,
        OneOf("", *PURPOSES),
        Setting(define_choice("Purpose", FIT, PURPOSES, "menu", order=10)),
    ] = ""
    swap: Annotated[bool, Setting()] = False
    sx: Annotated[
        str, _define_error("sx", "SD of x", "error SD of x: a number, a percentage", "0.5 or 5%")
    ] = ""
    sy: Annotated[
        str, _define_error("sy", "SD of y", "error SD of y: a number, a percentage", "0.5 or 5%")
    ] = ""
    rho: Annotated[
        str, _define_error("rho", "Correlation", "correlation of the errors: a number")
    ] = ""
    x2: Annotated[str, _define_duplicate("x")] = ""
    y2: Annotated[str, _define_duplicate("y")] = ""

    agreement: Annotated[
        bool,
        Setting(
            flag=Flag("compare two methods: add Passing-Bablok and the limits of agreement"),
            reset_by=("purpose",),
        ),
    ] = False
    at: Annotated[
        tuple[Annotated[float, Field(ge=-1e60, le=1e60)], ...],
        Field(max_length=MAX_DECISION_LEVELS),
        Setting(
            define_text_box(
                "Bias at these values of x",
                FIT,
                "1, 2.5, 10",
                order=20,
                visible=lambda settings: _is_agreement(settings) or bool(settings.at),
                parse=lambda text, context: str(text or "").replace(";", " ").split(),
                format=lambda settings: ", ".join(f"{value:.15g}" for value in settings.at),
            ),
            Flag("decision levels: values of x at which to give each line's bias", "V"),
            resets_with_table=True,
            reset_by=("purpose",),
        ),
    ] = ()
    percent: Annotated[
        bool,
        Setting(
            define_checkbox("Differences in percent", FIT, order=21, visible=_is_agreement),
            Flag("give differences, and errors from duplicates, in percent of the mean"),
            reset_by=("purpose",),
        ),
    ] = False

    log: Annotated[
        Literal["", "x", "y", "xy"],
        Setting(
            define_choice(
                "Log axes",
                FIT,
                {"": "Linear", "x": "log x", "y": "log y", "xy": "log x, y"},
                order=22,
                visible=lambda settings: _is_scaling(settings) or bool(settings.log),
            ),
            Flag("fit the base-10 logarithms of these axes", "x|y|xy"),
            resets_with_table=True,
            reset_by=("purpose",),
        ),
    ] = ""
    group: Annotated[
        str,
        Setting(
            define_menu("Groups", FIT, "None", id="line_group", order=23),
            Flag("fit each group, and test for a common slope, elevation and shift", "COLUMN"),
            resets_with_table=True,
        ),
    ] = ""
    test_slope: Annotated[
        str,
        Setting(
            define_text_box(
                "Test against the slope",
                FIT,
                "3/4",
                order=24,
                visible=lambda settings: _is_scaling(settings) or bool(settings.test_slope),
            ),
            Flag("test the major axes against this slope, such as 1 or 3/4", "B"),
            resets_with_table=True,
            reset_by=("purpose",),
        ),
    ] = ""
    intervals: Intervals = "robust"
    level: Level = 0.95

    line: Annotated[
        str,
        OneOf("", *LINE_METHODS),
        DisplaySetting(define_choice("Line in focus", _FOCUS, {}, "radio"), reset_by=("purpose",)),
    ] = ""
    sweep: Annotated[
        float | None,
        Field(ge=0, le=1),
        DisplaySetting(
            define_slider(
                "Sweep the error ratio",
                EXPERIMENT,
                0.01,
                has_box=False,
                format=lambda settings: 0.5 if settings.sweep is None else settings.sweep,
            ),
            reset_by=("line", "purpose"),
        ),
    ] = None
    flat: ShowFit = True
    segments: ShowSegments = True
    band: Annotated[bool, DisplaySetting(define_checkbox("Confidence band", SHOW))] = True
    panels: Annotated[bool, DisplaySetting(reset_by=("purpose",))] = False
    only: Annotated[bool, DisplaySetting()] = False
    # Whether the page is asking for consent to copy a file's values into the address.
    confirm_sketch: Annotated[
        bool, DisplaySetting(resets_with_table=True, reset_by=("page",), report_value=False)
    ] = False
    # The source that a sketch was copied from, and its row count if only a sample was copied.
    sketch_source: Annotated[
        Literal["", "generate", "example", "file"], DisplaySetting(resets_with_table=True)
    ] = ""
    sampled_from: Annotated[int, Field(ge=0, le=10**9), DisplaySetting(resets_with_table=True)] = 0

    @property
    def has_agreement(self) -> bool:
        """Whether x and y are compared as two methods."""
        return self.agreement or self.purpose == "agreement"

    @property
    def effective_purpose(self) -> str:
        """The chosen purpose, or else the one that the other settings imply."""
        if self.has_agreement:
            return "agreement"
        is_scaling = self.log or self.group or self.test_slope
        return self.purpose or ("scaling" if is_scaling else "compare")
