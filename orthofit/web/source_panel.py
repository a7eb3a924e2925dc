"""The data panel, which every view of a table shares."""

import time
from contextlib import suppress
from functools import partial

import numpy as np

from orthofit.classroom.sharing import is_class_token
from orthofit.components.blocks import Action, Block, Buttons, DataTable, Fold, Text
from orthofit.components.formatting import format_count
from orthofit.core.analysis import Controls
from orthofit.core.analysis_settings import AnalysisSettings
from orthofit.core.menus import show_controls
from orthofit.core.row_blocks import tabulate_dropped_rows
from orthofit.core.sample import Sample
from orthofit.core.source_settings import CORRELATION_FIELDS, GENERATOR_FIELDS, SourceSettings
from orthofit.data.examples import EXAMPLES
from orthofit.data.generator import compute_feasible_ranges, describe_range
from orthofit.data.store.errors import OptionsLostError
from orthofit.data.table import Table

from .column_editor import build_column_editor
from .files import TabFiles
from .previous_files import build_previous_files
from .reading_controls import configure_reading_controls, list_reading_actions

PREVIEW_ROW_COUNT = 8
PREVIEW_COLUMN_COUNT = 30

CHOOSE = Action("Choose a file…", do="choose")
PREVIEW = Action("Preview and options", {"open": ["preview"]})
FORMATS = (
    "CSV or other text, a workbook, JSON, Parquet or a point cloud. You can also drop a file or "
    "paste cells anywhere."
)


def configure_source_controls(settings: SourceSettings) -> Controls:
    """Return the controls of the source, which must have been resolved."""
    controls: Controls = {"data": {"value": settings.data}}
    if settings.data == "example":
        controls["example"] = {"value": settings.example}
    if settings.data == "generate":
        controls |= show_controls("n_step", *GENERATOR_FIELDS)
        ranges = compute_feasible_ranges((settings.r_xy, settings.r_xz, settings.r_yz))
        for name, (low, high) in zip(CORRELATION_FIELDS, ranges, strict=True):
            hint = "Must " + describe_range(low, high)
            controls[name] = {"hint": hint, "possible": [(low + 1) / 2, (high + 1) / 2]}
    return controls


def describe_source(
    table: Table | None, sample: Sample | None, settings: SourceSettings, files: TabFiles
) -> list[Block]:
    """Return the blocks that name the source, its columns and its unused rows."""
    if settings.data == "generate":
        return [Buttons([Action("New sample", {"resample": True})])]
    if settings.data == "sketch":
        return [Text("Points placed by hand.", "aside")]
    if table is None:
        previous = build_previous_files(files) if settings.data == "file" else []
        return [Buttons([CHOOSE]), Text(FORMATS, "aside"), *previous]
    if settings.data == "example":
        return [Text(EXAMPLES[settings.example].about, "aside"), *_list_unused_rows(sample)]
    blocks: list[Block] = [Text(table.name, "equation"), Text(table.description, "aside")]
    if sample:
        blocks.append(Text(sample.describe_columns(), "aside"))
    notes = (*table.notes, *(sample.list_schema_notes() if sample else ()))
    blocks += [*(Text(note, "note") for note in notes), *_list_unused_rows(sample)]
    if settings.shared:
        is_class = is_class_token(settings.shared)
        audience = "with the class until it ends" if is_class else "with you by link"
        blocks += [Text(f"Shared {audience}.", "aside"), Buttons([CHOOSE])]
        return [*blocks, *build_previous_files(files)]
    actions = [
        *list_reading_actions(table),
        PREVIEW,
        CHOOSE,
        Action("Remove my data", {"remove": True}),
    ]
    if len(table.sheets) > 1:
        actions.insert(0, Action(f"Sheet: {table.options.sheet}", PREVIEW.change))
    audience = "Shared by link" if files.token else "Only this tab can see it"
    expiry = Text(f"{audience}. It is deleted in {format_time_left(files)}.", "aside")
    return [*blocks, Buttons(actions), expiry, *build_previous_files(files)]


def _list_unused_rows(sample: Sample | None) -> list[Block]:
    if sample is None:
        return []
    table, titles = sample.table, []
    if sample.dropped_count:
        titles.append(f"{format_count(sample.dropped_count, 'row')} dropped")
    if table.skipped_lines:
        titles.append(f"{format_count(len(table.skipped_lines), 'line')} skipped")
    build = partial(tabulate_dropped_rows, table, sample.required_columns)
    return [Fold("dropped", ", ".join(titles), build)] if titles else []


def format_time_left(files: TabFiles) -> str:
    """Return the time until the upload expires, in minutes or hours."""
    minutes = round((files.store.get_expiry_time(files.upload) - time.time()) / 60)
    return (
        format_count(round(minutes / 60), "hour")
        if minutes >= 90
        else format_count(minutes, "minute")
    )


def build_sharing_offer(files: TabFiles) -> Text:
    """Return the confirmation that precedes sharing the upload."""
    return Text(
        f'This view shows your file "{files.store.get_name(files.upload)}". If you share it, '
        "anyone who has the link and can reach this server can see and download all of its "
        f"columns for the next {format_time_left(files)}, or until you remove it. They cannot "
        "change or delete it.",
        "note",
        [Action("Share and copy link", {"share": True}), Action("Cancel", {})],
    )


def build_preview(files: TabFiles, settings: AnalysisSettings) -> tuple[list[Block], Controls]:
    """Return the file's columns and first lines, and the controls of the read options."""
    store, table = files.store, None
    if not files.candidate:
        with suppress(OptionsLostError):  # the user is about to choose them again
            table = store.get_table(files.upload)
    blocks: list[Block] = [
        Buttons([Action("Work it out again", {"read": {}}), Action("Done", {"open": []})])
    ]
    if table and settings.data == "file" and not settings.shared:
        blocks += build_column_editor(table, settings)
    if table:
        rows = np.arange(min(table.row_count, PREVIEW_ROW_COUNT))
        columns = table.columns[:PREVIEW_COLUMN_COUNT]
        cells = (column.format_cells(rows) for column in columns)
        body = list(zip(map(str, table.line_numbers[rows]), *cells, strict=True))
        blocks.append(DataTable("The table as read", ["Line", *(c.name for c in columns)], body))
    lines = store.read_preview(files.previewed_id, files.get_chosen_options())
    raw = [(str(number), text.replace("\t", " → ")) for number, text in lines]
    header = ("Line", store.get_name(files.previewed_id))
    blocks.append(DataTable("The file as typed", header, raw, is_textual=True))
    return blocks, {**configure_reading_controls(files.get_effective_options(), table)}
