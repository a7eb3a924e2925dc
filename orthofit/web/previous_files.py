"""The way back to the files that a tab had open before."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from orthofit.components.blocks import Action, Block, Buttons, Fold, Text
from orthofit.data.options import quote_text
from orthofit.errors import ExpiredError

from .files import TabFiles

MAX_LISTED_FILES = 20
MAX_NAME_CHARACTERS = 18  # so that the button fits in the panel


def build_previous_files(files: TabFiles) -> list[Block]:
    """Return a button that reopens the previous file, and a fold that lists all earlier ones."""
    latest = next(_iter_live_files(files), None)
    if latest is None:
        return []
    upload_id, name = latest
    back = Buttons(
        [Action(f"Back to {quote_text(name, MAX_NAME_CHARACTERS)}", {"restore": upload_id})]
    )
    return [back, Fold("earlier-files", "Earlier files", lambda: _list_files(files))]


def _list_files(files: TabFiles) -> list[Block]:
    blocks: list[Block] = []
    for upload_id, name in islice(_iter_live_files(files), MAX_LISTED_FILES):
        actions = [
            Action(label, {gesture: upload_id}, aria_label=f"{label} {name}")
            for label, gesture in (("Open", "restore"), ("Remove", "remove_previous"))
        ]
        blocks += [Text(name, "aside"), Buttons(actions)]
    return blocks


def _iter_live_files(files: TabFiles) -> Iterator[tuple[str, str]]:
    for upload_id in files.previous:
        with suppress(ExpiredError):
            yield upload_id, files.store.get_name(upload_id)
