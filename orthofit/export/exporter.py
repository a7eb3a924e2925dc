"""Each kind of file that a run of any analysis can be written as.

Every writer returns a message for the user, which is usually empty.
"""

from typing import IO, Any

from orthofit.components.formatting import format_series
from orthofit.core.analysis import AnalysisRun
from orthofit.core.sheet import Sheet, create_sheet
from orthofit.errors import UnsupportedExportError

from .csv_file import write_csv
from .methods import describe_methods
from .report import render_report
from .rows import build_row_sheets, list_unused_lines
from .script import LANGUAGES, render_script

Run = AnalysisRun[Any, Any]


def build_sheets(run: Run) -> list[Sheet]:
    """Return the rows with their results, if the run has rows, then the analysis's other tables."""
    return [*build_row_sheets(run), *run.analysis.build_sheets(run.result)]


def write_rows(run: Run, file: IO[bytes], as_workbook: bool) -> str:
    """Write the first sheet as CSV, or every sheet as a workbook."""
    if as_workbook:
        from .workbook import write_workbook  # slow to import

        source = run.table.name if run.sample else "Simulated"
        about = create_sheet("About", {"source": [source], "methods": [describe_methods(run)]})
        write_workbook([*build_sheets(run), about], file)
    else:
        write_csv((build_row_sheets(run) or build_sheets(run))[0], file)
    return run.prediction.message if run.prediction else ""


def write_sheet(run: Run, file: IO[bytes], title: str) -> str:
    """Write as CSV the analysis's table called `title`, in any letter case."""
    sheets = run.analysis.build_sheets(run.result)
    for sheet in sheets:
        if sheet.title.casefold() == title.casefold():
            write_csv(sheet, file)
            return ""
    titles = format_series([f'"{sheet.title}"' for sheet in sheets] or ["only its rows"])
    message = f'{run.analysis.title} has no table "{title[:40]}". It has {titles}.'
    raise UnsupportedExportError(message, kind=title)


def write_unused_lines(run: Run, file: IO[bytes]) -> str:
    """Write every dropped row and skipped line, with its reason, as CSV."""
    if run.sample is None:
        raise UnsupportedExportError("A simulation has no dropped rows.", kind="dropped")
    write_csv(list_unused_lines(run.sample), file)
    return ""


def write_script(run: Run, file: IO[bytes], language: str, csv_name: str) -> str:
    """Write a script that repeats the fit. If the data are large, it reads them from `csv_name`."""
    text, reads_csv = render_script(run, language, csv_name)
    file.write(text.encode())
    if not reads_csv:
        return ""
    return (
        f"The data are too many to include, so the {LANGUAGES[language].suffix} script reads "
        f"them from {csv_name}. Export the rows as CSV too, and keep the two files together."
    )


def write_report(run: Run, file: IO[bytes]) -> str:
    """Write the offline HTML report."""
    file.write(render_report(run).encode(errors="replace"))
    return ""


def write_stereonet(run: Run, file: IO[bytes]) -> str:
    """Write the stereonet as SVG."""
    if run.analysis.render_stereonet is None:
        raise UnsupportedExportError(f"{run.analysis.title} has no stereonet.", kind="stereonet")
    file.write(run.analysis.render_stereonet(run.result).encode())
    return ""
