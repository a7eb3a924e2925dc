"""The blocks and controls that one request puts on the page."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from orthofit.classroom.errors import InsufficientRowsError
from orthofit.classroom.sharing import is_class_token
from orthofit.components.blocks import (
    Action,
    Block,
    Buttons,
    Group,
    Text,
    View,
    build_sheet_buttons,
)
from orthofit.core.analysis import AnalysisRun, Controls, Progress
from orthofit.core.row_blocks import describe_excluded_rows
from orthofit.core.sample import Sample
from orthofit.data.table import Table
from orthofit.errors import ExpiredError, OrthofitError
from orthofit.lessons import cards
from orthofit.lessons.block_tree import filter_actions, move_charts_first, select_cards
from orthofit.lessons.conditions import StepContext
from orthofit.lessons.content import resolve_content
from orthofit.lessons.loader import Step
from orthofit.lessons.navigation import get_current_step
from orthofit.lessons.restrictions import is_action_live, list_live_names
from orthofit.lessons.settings import PageSettings

from . import source_panel
from .files import NoFileError, TabFiles
from .navigation import apply_gesture, open_preview_if_options_lost
from .panel import CONTROLS
from .remedies import get_remedies


@dataclass
class Screen:
    """The contents of the page's slots. A slot that is omitted keeps what it shows.

    Attributes
    ----------
    run : AnalysisRun, optional
        The result on screen, once `fill` has computed it.
    card_options : CardOptions
        A class's additions to the lesson card.
    class_upload_token : str
        The share token of the tab's upload, if a class can see it.
    keeps_messages : bool
        Whether to leave the page's messages as they are if there are no new ones.
    """

    settings: PageSettings
    files: TabFiles
    messages: list[Block] = field(default_factory=list)
    slots: dict[str, list[Block]] = field(default_factory=dict)
    controls: Controls = field(default_factory=dict)
    run: AnalysisRun[Any, Any] | None = None
    card_options: cards.CardOptions = field(default_factory=cards.CardOptions)
    class_upload_token: str = ""
    keeps_messages: bool = False

    def get_table(self) -> Table:
        """Return the table that the settings select."""
        return self.files.get_table(self.settings.with_resolved_source())

    def apply(self, change: Mapping[str, Any]) -> None:
        """Apply one gesture. If it is invalid, keep the settings and add a message."""
        try:
            if "control" in change:
                change = CONTROLS[change["control"]].to_change(change.get("value"), self)
            if change.get("offer_share"):
                self.messages.append(source_panel.build_sharing_offer(self.files))
            else:
                self.settings = apply_gesture(self.settings, change, self.files)
        except OrthofitError as error:
            self._report_gesture_error(error)
        if self.settings.data != "file" and is_class_token(self.settings.shared):
            self.settings = self.settings.with_defaults("shared")  # "Your file" is the tab's again

    def fill(self, progress: Progress) -> None:
        """Run the analysis on screen, and fill the slots and the controls."""
        self.settings = open_preview_if_options_lost(self.settings, self.files)
        self.slots = {name: [] for name in ("lesson", "source", "columns", "preview", "sheets")}
        if self.settings.is_lesson_index:
            self.slots |= {"stage": cards.build_lesson_index(), "summary": []}
        else:
            self._fill_view(progress)
        if "preview" in self.settings.open and self.files.previewed_id:
            with suppress(ExpiredError):  # the view has reported it
                self.slots["preview"], controls = source_panel.build_preview(
                    self.files, self.settings
                )
                self.controls |= controls

    def _report_gesture_error(self, error: OrthofitError) -> None:
        text, actions = str(error), get_remedies(error, self.settings)
        with suppress(OrthofitError):  # a failure of the store must not hide `error`
            if isinstance(error, ExpiredError):
                self.files.discard_candidate()
            elif self.files.candidate:
                text = f'"{self.files.store.get_name(self.files.candidate)}" was not opened. {text}'
                actions += [source_panel.PREVIEW, Action("Dismiss", {})]
        self.messages.append(Text(text, "error", actions))

    def _fill_view(self, progress: Progress) -> None:
        settings = self.settings.with_resolved_source()
        analysis, table, view, sample = settings.analysis, None, None, None
        try:
            table = self.files.get_table(settings)
            run = self._add_prediction(analysis.run(table, settings, progress))
            view, sample, self.run = run.build_view(), run.sample, run
            titles = [sheet.title for sheet in analysis.build_sheets(run.result)]
            self.slots["sheets"] = build_sheet_buttons(titles)
        except InsufficientRowsError as error:
            self.slots |= {"stage": [Group("empty", [Text(str(error))])], "summary": []}
        except NoFileError as error:
            prompt = [Text(str(error)), Buttons([source_panel.CHOOSE])]
            self.slots["empty"] = [Group("empty", prompt)]
        except OrthofitError as error:
            self.messages.append(Text(str(error), "error", self._get_recovery_actions(error)))
            if isinstance(error, ExpiredError):
                self.slots |= {"stage": [], "summary": []}
        self.controls = analysis.list_controls(table, settings)
        if view:
            self.controls |= view.controls
            self.slots |= {"stage": [*view.stage], "columns": [*view.columns]}
            self.slots["summary"] = [*self._describe_exclusions(), *view.summary]
        if analysis.uses_table and (view is None or view.shows_table):
            self._fill_source(table, sample, settings)
        self._fill_lesson(view)

    def _add_prediction(self, run: AnalysisRun[Any, Any]) -> AnalysisRun[Any, Any]:
        if run.analysis.predict and self.files.second:
            try:
                return run.with_prediction(self.files.read_second)
            except OrthofitError as error:
                self.messages.append(Text(str(error), "error", [Action("Dismiss", {"second": ""})]))
        return run

    def _fill_source(
        self, table: Table | None, sample: Sample | None, settings: PageSettings
    ) -> None:
        self.controls |= source_panel.configure_source_controls(settings)
        if is_class_token(settings.shared):
            self.controls["data"] = {"value": None}
        files = replace(self.files, token=self.files.token or self.class_upload_token)
        self.slots["source"] = source_panel.describe_source(table, sample, settings, files)

    def _fill_lesson(self, view: View | None) -> None:
        current = get_current_step(self.settings)
        if current is None:
            return
        lesson, step = current
        context = StepContext(self.run, view.collect_facts()) if self.run and view else None
        content = resolve_content(lesson, step, self.settings, context)
        options = replace(self.card_options, data_actions=self._list_data_actions(view))
        self.slots["lesson"] = cards.build_step_card(lesson, content, self.settings, options)
        if content.question and not self.settings.guess:
            self.slots["summary"] = self._describe_exclusions()
        if view and step.charts:
            self.slots["stage"] = select_cards(self.slots["stage"], step.charts)
            self.slots["summary"] = move_charts_first(self.slots["summary"], step.charts)
        if lesson.restrict_controls:
            self._limit_controls(step)
        for name in list_live_names(step, self.settings):
            if (props := self.controls.get(name)) is not None:
                self.controls[name] = props | {"pinned": True}

    def _list_data_actions(self, view: View | None) -> list[Action]:
        settings, actions = self.settings, []
        if settings.own:
            actions.append(Action("Back to the lesson's data", {"own": False}))
        if not settings.analysis.uses_table or (view and not view.shows_table):
            return actions
        is_class_data = is_class_token(settings.shared)
        shared = "" if is_class_data else settings.shared
        if (self.files.upload or shared) and (is_class_data or settings.data != "file"):
            actions.append(Action("Use my file in this lesson", {"data": "file", "shared": shared}))
        return actions + self.card_options.data_actions

    def _limit_controls(self, step: Step) -> None:
        """Keep only the controls and buttons that `step` uses."""
        names = list_live_names(step, self.settings)
        self.controls = {name: props for name, props in self.controls.items() if name in names}
        if "summary" in self.slots:  # the panel of controls is not shown, but its notes must be
            notes = Group("source-notes", [*self.slots["columns"], *self.slots["source"]])
            self.slots |= {"summary": [*self.slots["summary"], notes], "columns": [], "source": []}
        for name in self.slots.keys() & {"stage", "summary"}:
            self.slots[name] = filter_actions(
                self.slots[name], partial(is_action_live, names=names)
            )

    def _describe_exclusions(self) -> list[Block]:
        return describe_excluded_rows(self.run.sample if self.run else None, self.settings.exclude)

    def _get_recovery_actions(self, error: OrthofitError) -> list[Action]:
        if isinstance(error, ExpiredError):
            actions = [source_panel.CHOOSE]
            if self.files.outdated and self.files.upload:
                actions.insert(0, Action("Show my current file", {"data": "file"}))
            return actions
        actions = get_remedies(error, self.settings)
        if self.settings.exclude:
            actions.append(Action("Restore all points", {"exclude": []}))
        return actions
