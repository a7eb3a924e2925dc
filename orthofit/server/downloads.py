"""`POST /export`: the view on screen, as a file."""

import io
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote

from flask import Flask, Response, request, send_file

from orthofit.data.offload import HeavyWork, capture_heavy_work, report_heavy_work
from orthofit.data.store.errors import DiskFullError
from orthofit.data.store.uploads import Store
from orthofit.errors import SettingsError, UnsupportedExportError
from orthofit.export import exporter
from orthofit.export.script import LANGUAGES
from orthofit.web.files import NoFileError, TabFiles
from orthofit.web.jobs import run_heavy_request
from orthofit.web.navigation import load_settings
from orthofit.web.progress import track_progress

SHEET_PREFIX = "sheet:"
MAX_INLINE_CELLS = 50_000
SECONDS_PER_CELL = 2e-6
# Underscores, because MATLAB runs only files that are named like variables.
SUFFIXES = {
    "csv": "_rows.csv",
    "xlsx": "_rows.xlsx",
    "dropped": "_dropped.csv",
    "predictions": "_predictions.csv",
    "report": "_report.html",
} | {name: language.suffix for name, language in LANGUAGES.items()}


def install_downloads(server: Flask, store: Store) -> None:
    """Add the export route to `server`."""

    @server.post("/export")
    def export_file() -> Response:
        body = request.get_json(silent=True)
        if not isinstance(body, dict):
            raise SettingsError("An export needs a JSON object with an address and a kind.")
        try:
            file, name, message = _create_export(body, store)
        except (OSError, MemoryError):
            raise DiskFullError("The server has too little disk or memory for that file.") from None
        size = file.seek(0, io.SEEK_END)
        file.seek(0)
        response = send_file(file, "application/octet-stream", True, name)
        response.content_length = size
        response.headers["X-Message"] = quote(message, errors="replace")
        return response


def _create_export(body: Mapping[str, Any], store: Store) -> tuple[IO[bytes], str, str]:
    """Return an open file that vanishes when closed, its name, and a message for the user."""
    try:
        with capture_heavy_work():
            buffer = io.BytesIO()
            return buffer, *_write_export(body, store, buffer)
    except HeavyWork as work:
        seconds = work.seconds
    path = store.create_temporary_file()
    try:
        write = partial(_write_export_to_path, body, store, path)
        name, message = run_heavy_request(write, seconds, body, store)
        # Windows cannot unlink an open file, and deletes it on closing instead.
        flags = os.O_RDONLY | getattr(os, "O_TEMPORARY", 0) | getattr(os, "O_BINARY", 0)
        return os.fdopen(os.open(path, flags), "rb"), name, message
    finally:
        with suppress(OSError):
            path.unlink()


def _write_export_to_path(body: Mapping[str, Any], store: Store, path: Path) -> tuple[str, str]:
    with path.open("wb") as file:
        return _write_export(body, store, file)


def _write_export(body: Mapping[str, Any], store: Store, file: IO[bytes]) -> tuple[str, str]:
    """Write the export into `file`. Return its name and a message for the user."""
    kind = str(body.get("kind"))
    suffix = _get_suffix(kind)
    settings, _ = load_settings(str(body.get("address", "")))  # The page has shown the errors.
    if settings.page == "lessons" and not settings.lesson:
        message = "There is nothing to export here. Start a lesson first."
        raise UnsupportedExportError(message, kind=kind)
    if body.get("camera"):
        settings = settings.with_input({"camera": body["camera"]})
    settings, state = settings.with_resolved_source(), body.get("files")
    files = TabFiles.from_state(store, state if isinstance(state, dict) else {})
    table = files.get_table(settings)
    with track_progress(store, body.get("job")) as progress:
        run = settings.analysis.run(table, settings, progress)
    if kind == "predictions":
        if not files.second:
            raise NoFileError("Choose the file to predict for.")
        run = run.with_prediction(files.read_second)
    exported_table = run.prediction.table if run.prediction else table
    if (cell_count := exported_table.row_count * len(exported_table.columns)) > MAX_INLINE_CELLS:
        report_heavy_work(cell_count * SECONDS_PER_CELL)
    stem = f"orthofit_{settings.view_name}"
    return stem + suffix, _write_run(run, kind, stem, file)


def _write_run(run: exporter.Run, kind: str, stem: str, file: IO[bytes]) -> str:
    if kind.startswith(SHEET_PREFIX):
        return exporter.write_sheet(run, file, kind.removeprefix(SHEET_PREFIX))
    if kind in LANGUAGES:
        return exporter.write_script(run, file, kind, stem + SUFFIXES["csv"])
    if kind == "report":
        return exporter.write_report(run, file)
    if kind == "dropped":
        return exporter.write_unused_lines(run, file)
    return exporter.write_rows(run, file, as_workbook=kind == "xlsx")


def _get_suffix(kind: str) -> str:
    if kind.startswith(SHEET_PREFIX):
        words = re.findall("[a-z0-9]+", kind.removeprefix(SHEET_PREFIX).lower())
        return f"_{'_'.join(words)}.csv"
    if kind not in SUFFIXES:
        requirement = f"one of {', '.join(SUFFIXES)} or {SHEET_PREFIX}TITLE"
        raise SettingsError.from_value("kind", kind, requirement)
    return SUFFIXES[kind]
