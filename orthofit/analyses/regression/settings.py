"""Settings of the regression on components."""

from typing import Annotated, Literal

from pydantic import Field

from orthofit.components.controls import (
    COLUMNS,
    FIT,
    Section,
    define_checkbox,
    define_choice,
    define_menu,
    define_slider,
    define_text_box,
)
from orthofit.core.analysis_settings import (
    MAX_COMPONENTS,
    AnalysisSettings,
    ColumnList,
    Scale,
    parse_column_menu,
)
from orthofit.core.fields import Flag, Setting
from orthofit.core.interval_settings import Level
from orthofit.core.source_settings import Seed

DEFAULT_FOLD_COUNT = 10
NO_REPLICATES = "none"

_VALIDATION = Section("Cross-validation", order=60)
_FOLDS = _VALIDATION.add_row("folds")

Method = Annotated[
    Literal["pcr", "pls"],
    Setting(
        define_choice("Method", FIT, {"pcr": "PCR", "pls": "PLS"}), Flag("default: pcr", "pcr|pls")
    ),
]


def _has_folds(settings: "ValidationSettings") -> bool:
    return settings.folds != "loo"


def _is_shuffled(settings: "ValidationSettings") -> bool:
    return _has_folds(settings) and not settings.consecutive


class ValidationSettings(AnalysisSettings):
    """The settings on which the cross-validation of every method depends."""

    response: Annotated[
        str,
        Setting(
            define_menu("Response", COLUMNS),
            Flag("the column to predict", "Y", required=True),
            resets_with_table=True,
        ),
    ] = ""
    predictors: Annotated[
        ColumnList,
        Setting(
            define_menu("Predictors", COLUMNS, "All other columns", True, parse=parse_column_menu),
            Flag("predictors (default: all others but ids)", "A", name="columns"),
            resets_with_table=True,
        ),
    ] = ()
    scale: Scale = False
    folds: Annotated[
        Annotated[int, Field(ge=2, le=1_000)] | Literal["loo"],
        Setting(
            (
                define_checkbox(
                    "Leave one out",
                    _VALIDATION,
                    id="loo",
                    parse=lambda checked, context: "loo" if checked else DEFAULT_FOLD_COUNT,
                    format=lambda settings: settings.folds == "loo",
                ),
                define_text_box("Folds", _FOLDS, visible=_has_folds),
            ),
            Flag(f"default: {DEFAULT_FOLD_COUNT}", "K|loo"),
        ),
    ] = DEFAULT_FOLD_COUNT
    fold_seed: Annotated[
        Seed,
        Setting(
            define_text_box("Seed", _FOLDS, visible=_is_shuffled),
            Flag("shuffles the folds (default: 0)", name="seed"),
        ),
    ] = 0
    consecutive: Annotated[
        bool,
        Setting(
            define_checkbox("Consecutive folds, for ordered rows", _VALIDATION, visible=_has_folds),
            Flag("folds are runs of neighbouring rows, for data ordered in time or space"),
        ),
    ] = False
    replicates: Annotated[
        str,
        Setting(
            define_menu("Keep replicates together by", _VALIDATION, "Automatic"),
            Flag(
                "rows with one value of this column share a fold; none turns this off "
                "(default: a sample identifier, or a shared response and similar predictors)",
                "COLUMN",
            ),
            resets_with_table=True,
        ),
    ] = ""


class RegressionSettings(ValidationSettings):
    """The choice of one model among those that were cross-validated."""

    method: Method = "pcr"
    m: Annotated[
        int | None,
        Field(ge=0, le=MAX_COMPONENTS),
        Setting(
            define_slider("Components, M", FIT, 1, visible=False),
            Flag("default: the least cross-validated error", "M", name="components"),
            resets_with_table=True,
            reset_by=("method",),
        ),
    ] = None
    level: Level = 0.95  # of the intervals of predictions
