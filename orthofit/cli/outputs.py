"""The files that the output flags name: all whole, or none."""

import os
import shutil
import signal
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from orthofit.export import exporter
from orthofit.export.script import LANGUAGES

from .output_options import TABLE_PREFIX, convert_output_error

TERMINATION_SIGNALS = ("SIGTERM", "SIGHUP", "SIGBREAK")


def write_outputs(run: exporter.Run, paths: Mapping[str, Path]) -> str:
    """Write the file of each flag in `paths`, and return any message for the user.

    Raises
    ------
    OutputError
        If any file cannot be written. No file has then changed.
    """
    message = ""
    with ExitStack() as cleanup:
        _install_termination_handlers(cleanup)
        drafts = {}
        for flag, path in paths.items():
            target = path.resolve()
            with _report_os_error(path):
                directory = cleanup.enter_context(TemporaryDirectory(".part", ".", target.parent))
                drafts[target] = Path(directory, "draft")
                with drafts[target].open("wb") as file:
                    message += _write_output(run, flag, file, paths)
        _replace_targets(drafts)
    return message


def _replace_targets(drafts: Mapping[Path, Path]) -> None:
    """Move each draft to its target. If one move fails, undo the earlier ones."""
    with ExitStack() as rollback:
        for count, (target, draft) in enumerate(drafts.items(), 1):
            with _report_os_error(target):
                if not target.exists():
                    rollback.callback(target.unlink, missing_ok=True)
                else:
                    shutil.copymode(target, draft)
                    if count < len(drafts):
                        backup = target.replace(draft.with_name("backup"))
                        rollback.callback(backup.replace, target)
                draft.replace(target)
        rollback.pop_all()


@contextmanager
def _report_os_error(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise convert_output_error(error, path) from None


def _install_termination_handlers(cleanup: ExitStack) -> None:
    """Until `cleanup` closes, turn termination signals into SystemExit, so that it does close."""
    for name in TERMINATION_SIGNALS:
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) not in (signal.SIG_IGN, None):
            with suppress(ValueError):  # Only the main thread can set a handler.
                previous = signal.signal(number, lambda number, frame: sys.exit(128 + number))
                cleanup.callback(signal.signal, number, previous)


def _write_output(run: exporter.Run, flag: str, file: IO[bytes], paths: Mapping[str, Path]) -> str:
    path, rows_path = paths[flag], paths.get("out")
    suffix = path.suffix.lower()
    if flag == "out":
        exporter.write_rows(run, file, as_workbook=suffix == ".xlsx")
        return ""
    if flag == "report":
        return exporter.write_report(run, file)
    if flag == "stereonet":
        return exporter.write_stereonet(run, file)
    if flag.startswith(TABLE_PREFIX):
        return exporter.write_sheet(run, file, flag.removeprefix(TABLE_PREFIX))
    language = next(name for name, each in LANGUAGES.items() if each.suffix.lower() == suffix)
    if rows_path is None or rows_path.suffix.lower() != ".csv" or run.prediction:
        return exporter.write_script(run, file, language, f"{path.stem}_rows.csv")
    csv_name = Path(os.path.relpath(rows_path, path.parent)).as_posix()
    exporter.write_script(run, file, language, csv_name)
    return ""
