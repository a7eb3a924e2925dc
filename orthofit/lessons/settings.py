"""The settings of the whole page: the position in a lesson, and the fields of every view."""

from collections.abc import Iterable
from typing import Annotated, Any, Self

from pydantic import Field, create_model

from orthofit.core.analysis import Analysis
from orthofit.core.analysis_settings import AnalysisSettings
from orthofit.core.fields import DisplaySetting, OneOf, SettingField
from orthofit.core.settings import Settings
from orthofit.core.source import resolve_source

from .views import PAGE_VIEWS, VIEWS

PAGE_TITLES = {page: view.title for page, view in PAGE_VIEWS.items()} | {"lessons": "Lessons"}


class PageSettings(AnalysisSettings):
    """What is on screen. An address, a link and a lesson step are all spellings of it.

    At run time every instance is of `PAGE_MODEL`, which adds the fields of each view.
    """

    page: Annotated[str, OneOf(*PAGE_TITLES), DisplaySetting()] = "fit"
    lesson: Annotated[int, Field(ge=0, le=99), DisplaySetting()] = 0
    step: Annotated[int, Field(ge=1, le=99), DisplaySetting()] = 1
    # The guesses made at this lesson's other steps, in order, with 0 for none.
    answers: Annotated[
        tuple[Annotated[int, Field(ge=0, le=9)], ...], Field(max_length=99), DisplaySetting()
    ] = ()
    # Whether the student has replaced the lesson's data.
    own: Annotated[bool, DisplaySetting()] = False
    view: Annotated[str, OneOf(*VIEWS), DisplaySetting()] = "fit"

    @property
    def view_name(self) -> str:
        """The view on screen: a page's own, or the one under a lesson's step."""
        return self.view if self.page == "lessons" else self.page

    @property
    def analysis(self) -> Analysis[Any, Any]:
        """The analysis of the view on screen."""
        return VIEWS[self.view_name]

    @property
    def is_lesson_index(self) -> bool:
        """Whether the list of lessons is on screen."""
        return self.page == "lessons" and not self.lesson

    def with_resolved_source(self) -> Self:
        """Return the settings with the view's default data, if the user has chosen none."""
        settings = self if self.data else self.with_updates(**self.analysis.default_source)
        return resolve_source(settings, self.analysis.default_example)


def combine_models(models: Iterable[type[Settings]]) -> type[PageSettings]:
    """Return `PageSettings` with the fields of `models`. Fields of one name share one value.

    Raises
    ------
    TypeError
        If two fields of one name differ in type, default or reset rule.
    """
    fields: dict[str, SettingField] = {}
    for model in models:
        for name, field in model.get_fields().items():
            if _get_signature(fields.setdefault(name, field)) != _get_signature(field):
                raise TypeError(f"{model.__name__}.{name} conflicts with an earlier declaration")
    definitions: dict[str, Any] = {
        name: (field.info.annotation, field.info)
        for name, field in fields.items()
        if name not in PageSettings.model_fields
    }
    return create_model("PAGE_MODEL", __base__=PageSettings, __module__=__name__, **definitions)


def _get_signature(field: SettingField) -> tuple[Any, ...]:
    return field.info.annotation, field.info.default, field.setting.resets_with_table


PAGE_MODEL = combine_models(view.settings_model for view in VIEWS.values())
DEFAULT_SETTINGS = PAGE_MODEL.get_defaults()
