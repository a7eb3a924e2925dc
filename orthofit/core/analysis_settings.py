"""The settings that every analysis has, and field types that several of them share."""

from typing import Annotated, Any, Literal

from pydantic import Field

from orthofit.components.controls import FIT, SHOW, ControlContext, define_checkbox, define_menu

from .fields import DisplaySetting, Flag, Setting
from .sample import abbreviate_columns
from .schema_settings import SchemaSettings
from .source_settings import SourceSettings

MAX_EXCLUDED_ROWS = 300
MAX_COMPONENTS = 1_000

ColumnList = Annotated[tuple[str, ...], Field(max_length=25_000)]
ComponentNumber = Annotated[int, Field(ge=1, le=MAX_COMPONENTS)]

GROUP_MENU = define_menu("Colour by", SHOW, "Nothing", order=70)

Scale = Annotated[
    bool,
    Setting(
        define_checkbox("Standardise variables", FIT, order=60), Flag("standardise the variables")
    ),
]
ShowSegments = Annotated[bool, DisplaySetting(define_checkbox("Projection segments", SHOW))]
ShowFit = Annotated[bool, DisplaySetting(report_value=True)]
Reveal = Annotated[bool, DisplaySetting(reset_by=("play", "page"), report_value=True)]


def parse_column_menu(names: Any, context: ControlContext) -> tuple[str, ...]:
    """Return the selection of a multiple-choice menu, with long runs of columns abbreviated."""
    selection = names if isinstance(names, list) else [names] if names else []
    return abbreviate_columns(context.get_table(), list(map(str, selection)))


class AnalysisSettings(SchemaSettings, SourceSettings):
    """The base of an analysis's settings model."""

    page: Annotated[str, DisplaySetting(report_value="report")] = "fit"
    # Rows counted from 1, in the order in which they were excluded.
    exclude: Annotated[
        tuple[Annotated[int, Field(ge=1, le=10**9)], ...],
        Field(max_length=MAX_EXCLUDED_ROWS),
        Setting(flag=Flag("rows to leave out, counted from 1", "ROW"), resets_with_table=True),
    ] = ()
    equal: Annotated[bool, DisplaySetting()] = False
    open: Annotated[
        tuple[Annotated[str, Field(max_length=30)], ...],
        Field(max_length=20),
        DisplaySetting(reset_by=("page",)),
    ] = ()
    look: Annotated[Literal["reset", "edge", "face"], DisplaySetting()] = "reset"
    camera: Annotated[
        tuple[Annotated[float, Field(ge=-1e3, le=1e3)], ...], Field(max_length=9), DisplaySetting()
    ] = ()
    # The position of the first column that the preview's column editor lists.
    first_column: Annotated[int, Field(ge=1, le=25_000), DisplaySetting(resets_with_table=True)] = 1
    # The choice made at a lesson's question, counted from 1.
    guess: Annotated[int | None, Field(ge=1, le=9), DisplaySetting()] = None
