"""A script in Python, R or MATLAB that repeats a fit from the data, with no help from Orthofit.

Each script first gets `data`, a matrix of numbers: the variables, then labels as the codes
1, 2, … in order of first appearance, then flags. Names are only printed or put in comments,
so that no column's name can change what a script does.
"""

import textwrap
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from orthofit.core.analysis import AnalysisRun
from orthofit.core.sample import Sample
from orthofit.core.script_inputs import ScriptInputs
from orthofit.errors import UnsupportedExportError

from .methods import SOFTWARE
from .rows import build_result_columns
from .templating import render_template

MAX_EMBEDDED_VALUES = 30_000
LINE_WIDTH = 96


@dataclass(frozen=True)
class Language:
    """The syntax of a script's literals."""

    suffix: str
    first_index: int
    quote: Callable[[str], str]
    continuation: str = ""  # ends a line that is continued
    comment_encoding: str = "utf-8"

    def format_string(self, text: str) -> str:
        """Return `text` as a string literal."""
        return self.quote(_replace_unprintable(text))

    def format_list(self, items: Iterable[str | float]) -> str:
        """Return the items of a list literal, wrapped to `LINE_WIDTH`."""
        lines = [""]
        for item in items:
            literal = (
                self.format_string(item) if isinstance(item, str) else repr(item).removesuffix(".0")
            )
            if lines[-1] and len(lines[-1]) + len(literal) > LINE_WIDTH - 16:
                lines.append("")
            lines[-1] += f"{literal}, "
        return f"{self.continuation}\n    ".join(map(str.rstrip, lines)).removesuffix(",")


def _quote_r_string(text: str) -> str:
    # Escapes, because R reads a script in the encoding of the user's locale.
    escaped = (c if c.isascii() and c not in '"\\' else f"\\U{{{ord(c):x}}}" for c in text)
    return f'"{"".join(escaped)}"'


LANGUAGES = {
    "python": Language(".py", 0, repr),
    "r": Language(".R", 1, _quote_r_string, comment_encoding="ascii"),
    "matlab": Language(".m", 1, lambda text: "'" + text.replace("'", "''") + "'", " ..."),
}


def render_script(run: AnalysisRun[Any, Any], language: str, csv_name: str) -> tuple[str, bool]:
    """Return the script, and whether it reads the CSV export `csv_name` instead of embedding it."""
    script = run.analysis.script
    if script is None or run.analysis.build_row_columns is None or run.sample is None:
        raise UnsupportedExportError(
            "This view fits no table, so it has no script. Export its numbers or its report.",
            kind=language,
        )
    syntax, inputs = LANGUAGES[language], ScriptInputs(run.sample, build_result_columns(run))
    context = script.build_context(run.result, inputs)
    row_mask = inputs.row_mask
    row_count = int(row_mask.sum())
    reads_csv = row_count * len(inputs.values) > MAX_EMBEDDED_VALUES
    rows = [] if reads_csv else np.column_stack([v[row_mask] for v in inputs.values]).tolist()
    text = render_template(
        f"{language}.jinja",
        script.template_directory,
        software=SOFTWARE,
        schema_lines=_format_schema_comment(run.sample, syntax),
        text=syntax.format_string,
        listed=syntax.format_list,
        at=lambda *indices: syntax.format_list(index + syntax.first_index for index in indices),
        rows=rows,
        n=row_count,
        csv_name=csv_name,
        width=inputs.get_result_index(list(inputs.row_columns)[-1]) + 1,
        status=inputs.get_result_index("status"),
        statuses=inputs.statuses,
        **inputs.export_indices,
        **context,
    )
    return text, reads_csv


def _format_schema_comment(sample: Sample, syntax: Language) -> list[str]:
    """Return the lines of a comment that says what the columns are and how they were converted."""
    texts = [f"Columns: {sample.describe_columns()}.", *sample.list_schema_notes()]
    texts += sample.selection_notes
    if sample.converted_names:
        texts.append("The data below are the converted values.")
    encoding = syntax.comment_encoding
    encoded = (_replace_unprintable(text).encode(encoding, "backslashreplace") for text in texts)
    return [line for text in encoded for line in textwrap.wrap(text.decode(), LINE_WIDTH - 2)]


def _replace_unprintable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
