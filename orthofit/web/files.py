"""One browser tab's uploads. The tab holds the ids, and sends them with each request."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from orthofit.classroom.sharing import is_class_token, load_class_table
from orthofit.core.source import load_built_in_table
from orthofit.data.offload import report_heavy_work
from orthofit.data.options import ReadOptions
from orthofit.data.store.errors import OptionsLostError
from orthofit.data.store.records import create_read_options
from orthofit.data.store.uploads import OPTIONS_LOST_NOTE, Store
from orthofit.data.table import Table
from orthofit.errors import ExpiredError, OrthofitError, SettingsError, TableError
from orthofit.lessons.settings import PageSettings

from .eviction import evict_deleted_data

MAX_LISTED_IDS = 1000
MAX_INLINE_SECONDS = 0.04  # an analysis whose estimate is above this runs in the pool
MAX_INLINE_GENERATED_POINTS = 200_000
SECONDS_PER_GENERATED_POINT = 3e-7

_ID_FIELDS = ("upload", "candidate", "second", "token", "reviewed")
_ID_LIST_FIELDS = ("previous", "previous_seconds", "shared_uploads")


class NoFileError(TableError):
    """The settings ask for the user's file, and this tab has none."""


class SingleRowError(TableError):
    """The file has too few rows to replace the one in use."""


@dataclass
class TabFiles:
    """The uploads of one tab. Replacing a file deletes nothing: a duplicate tab may be using it.

    Attributes
    ----------
    upload : str
        The id of the file in use.
    candidate : str
        The id of a newer file that could not be read yet.
    second : str
        The id of the file to predict for.
    token : str
        The share token of `upload`, once it has been shared.
    reviewed : str
        The id of the upload whose lost read options the user has been told about.
    outdated : bool
        The tab has gone back to a view of a file that no longer exists.
    previous, previous_seconds : list of str
        Earlier values of `upload` and of `second`, newest first.
    shared_uploads : list of str
        The ids in `previous` that have been shared.
    choices : dict
        By id, the read options of an attempt that failed. Those that worked are in the store.
    """

    store: Store
    upload: str = ""
    candidate: str = ""
    second: str = ""
    token: str = ""
    reviewed: str = ""
    outdated: bool = False
    previous: list[str] = field(default_factory=list)
    previous_seconds: list[str] = field(default_factory=list)
    shared_uploads: list[str] = field(default_factory=list)
    choices: dict[str, dict[str, Any]] = field(default_factory=dict)

    @classmethod
    def from_state(cls, store: Store, state: Mapping[str, Any]) -> "TabFiles":
        """Restore `to_state()`. If `outdated` is the id of an earlier upload, switch to it."""
        values: dict[str, Any] = {name: str(state.get(name) or "") for name in _ID_FIELDS}
        for name in _ID_LIST_FIELDS:
            values[name] = [str(each) for each in state.get(name, ())][:MAX_LISTED_IDS]
        # In a tab that version 0.1 opened, these uploads must stay removable.
        values["shared_uploads"] += [str(each) for each in state.get("lent", ())][:MAX_LISTED_IDS]
        outdated = state.get("outdated")
        files = cls(
            store, **values, outdated=bool(outdated), choices=dict(state.get("choices", {}))
        )
        if outdated in files.previous:
            with suppress(ExpiredError):
                files.restore(str(outdated))
        return files

    def to_state(self) -> dict[str, Any]:
        """Return the JSON that the tab must keep."""
        ids = (self.upload, self.candidate)
        choices = {key: value for key, value in self.choices.items() if key in ids}
        state = {name: value for name, value in vars(self).items() if name != "store"}
        return state | {"choices": choices}

    @property
    def previewed_id(self) -> str:
        """The upload that the preview and its options apply to."""
        return self.candidate or self.upload

    def list_upload_ids(self) -> list[str]:
        """Return the id of every upload that this tab has made and not removed."""
        ids = (self.upload, self.candidate, self.second, *self.previous, *self.previous_seconds)
        return list(dict.fromkeys(filter(None, (*ids, *self.shared_uploads))))

    def get_table(self, settings: PageSettings) -> Table:
        """Return the table that `settings` select, and report its analysis if that is heavy.

        Raises
        ------
        NoFileError, ExpiredError
            If they select a file that this tab does not have, or that is gone.
        """
        if settings.data == "generate" and settings.n > MAX_INLINE_GENERATED_POINTS:
            report_heavy_work(settings.n * SECONDS_PER_GENERATED_POINT)
        table = self._load_table(settings)
        analysis, seconds = settings.analysis, 0.0
        with suppress(OrthofitError):  # The analysis itself will report it.
            own_settings = analysis.settings_model.from_settings(settings)
            seconds = analysis.estimate_seconds(table, own_settings)
        if seconds > MAX_INLINE_SECONDS:
            report_heavy_work(seconds)
        return table

    def get_chosen_options(self) -> ReadOptions:
        """Return the user's options for the previewed file."""
        if self.previewed_id in self.choices:
            return create_read_options(self.choices[self.previewed_id])
        return self.store.get_options(self.previewed_id) or ReadOptions()

    def get_effective_options(self) -> ReadOptions:
        """Return the user's options, with the rest as the reader detected them."""
        detected = ReadOptions()
        if not self.candidate:
            with suppress(OptionsLostError):
                detected = self._load_upload().options
        return replace(detected, **_get_explicit_values(self.get_chosen_options()))

    def has_lost_options(self) -> bool:
        """Whether the file in use was damaged, and the options to read it could not be restored."""
        try:
            return OPTIONS_LOST_NOTE in self._load_upload().notes
        except OrthofitError as error:
            return isinstance(error, OptionsLostError)

    def add_candidate(self, upload_id: str) -> None:
        """Make a new upload the previewed file."""
        if upload_id != self.candidate:
            self.discard_candidate()
        self.candidate = upload_id

    def discard_candidate(self) -> None:
        """Delete the file that could not be read, unless a duplicate tab has read it since."""
        if self.candidate:
            self.store.remove_unread(self.candidate)
        self.candidate = ""

    def read(self, change: Mapping[str, Any]) -> None:
        """Read the previewed file with these further options. Only a usable table is adopted.

        An empty `change`, or one of sheet, first resets the other options.
        """
        is_reset = not change or "sheet" in change
        values = {} if is_reset else _get_explicit_values(self.get_chosen_options())
        values = {name: value for name, value in (values | dict(change)).items() if value != ""}
        if values.get("header") is not None:
            values["header"] = _parse_header_line(values["header"])
        options = create_read_options({k: v for k, v in values.items() if v is not None})
        self.choices[self.previewed_id] = _get_explicit_values(options)
        self.store.parse(self.previewed_id, options, _check_row_count)
        del self.choices[self.previewed_id]
        if self.candidate:
            self._select_upload(self.candidate)
        self.candidate = self.reviewed = ""

    def restore(self, upload_id: str) -> None:
        """Go back to one of the `previous` uploads, or raise ExpiredError."""
        if upload_id not in (self.upload, *self.previous):
            raise ExpiredError
        token = self.store.share(upload_id)
        self._select_upload(upload_id)
        self.token = token if upload_id in self.shared_uploads else ""

    def set_second(self, upload_id: str) -> None:
        """Choose the file to predict for. An empty id chooses none, and deletes nothing."""
        if self.second and self.second != upload_id:
            self.previous_seconds.insert(0, self.second)
        self.second = upload_id

    def read_second(self, options: ReadOptions) -> Table:
        """Return the table of the file to predict for. It is parsed again only for new options."""
        if self.store.get_options(self.second) == options:
            return self.store.get_table(self.second)
        return self.store.parse(self.second, options)

    def remove(self, upload_ids: list[str] | None = None) -> None:
        """Delete these uploads of the tab, by default all, and the results made from them.

        Raises
        ------
        RemovalError
            If one cannot be deleted. The tab then keeps its id, so that the user can try again.
        """
        try:
            # The file in use goes last, so that its button is still there after a failure.
            for upload_id in reversed(self.list_upload_ids()):
                if upload_ids is None or upload_id in upload_ids:
                    self.store.remove(upload_id)
                    self._drop_id(upload_id)
        finally:
            evict_deleted_data(self.store)

    def _load_table(self, settings: PageSettings) -> Table:
        if settings.data != "file":
            return load_built_in_table(settings)
        if is_class_token(settings.shared):
            return load_class_table(self.store, settings.shared)
        if settings.shared:
            try:
                return self.store.get_shared_table(settings.shared)
            except ExpiredError:
                raise ExpiredError(
                    "The shared data have expired or were removed. Ask for a new link."
                ) from None
        if self.outdated:
            raise ExpiredError("The file that this view showed has expired or was removed.")
        if not self.upload:
            raise NoFileError("No file is open in this tab. Choose one, or drop it anywhere.")
        return self._load_upload()

    def _load_upload(self) -> Table:
        choices = self.choices.get(self.upload)
        options = None if choices is None else create_read_options(choices)
        return self.store.get_table(self.upload, options)

    def _select_upload(self, upload_id: str) -> None:
        if self.token and self.upload not in self.shared_uploads:
            self.shared_uploads.insert(0, self.upload)
        ids = dict.fromkeys([self.upload, *self.previous])
        self.previous = [each for each in ids if each and each != upload_id]
        self.upload, self.token, self.outdated = upload_id, "", False

    def _drop_id(self, upload_id: str) -> None:
        if upload_id == self.upload:
            self.token = ""
        for name in _ID_FIELDS:
            if getattr(self, name) == upload_id:
                setattr(self, name, "")
        for name in _ID_LIST_FIELDS:
            setattr(self, name, [each for each in getattr(self, name) if each != upload_id])


def _get_explicit_values(options: ReadOptions) -> dict[str, Any]:
    defaults = asdict(ReadOptions())
    return {name: value for name, value in asdict(options).items() if value != defaults[name]}


def _parse_header_line(value: Any) -> int:
    text = str(value).removesuffix(".0")
    if not re.fullmatch("[0-9]{1,9}", text):
        raise SettingsError.from_value("header", text, "a line number, or 0 for none")
    return int(text)


def _check_row_count(table: Table) -> None:
    if table.row_count < 2:
        raise SingleRowError("It has only one row of numbers, and a fit needs at least two.")
