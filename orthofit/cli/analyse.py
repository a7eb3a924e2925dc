"""Running any analysis as a command, and printing its result as text or JSON."""

import sys
from argparse import Namespace
from io import TextIOWrapper
from typing import Any

import numpy as np
import orjson

from orthofit.components.blocks import Block, Heading, Text
from orthofit.components.formatting import format_count
from orthofit.components.plaintext import render_text, sanitize_line
from orthofit.core.analysis import AnalysisRun
from orthofit.core.row_blocks import tabulate_dropped_rows

from .output_options import get_output_paths
from .reading import create_reader, read_input
from .status import StatusLine

JSON_OPTIONS = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_INDENT_2


def run_command(arguments: Namespace) -> None:
    """Read the file, run the analysis, write the output files and print the result."""
    output_paths, status = get_output_paths(arguments), StatusLine()
    with status.show_task("Reading"):
        table = read_input(arguments)
    with status.show_task("Fitting"):
        run = arguments.analysis.run_command(table, arguments.values, status.report)
        if arguments.predict:
            run = run.with_prediction(create_reader(arguments.predict, arguments))
        # Rendering can fail, and must do so before any file is written.
        output = (_render_json if arguments.json else _render_text)(run, arguments.dropped)
    if output_paths:
        from .outputs import write_outputs

        with status.show_task("Writing"):
            message = write_outputs(run, output_paths)
        if message:
            print("orthofit:", sanitize_line(message), file=sys.stderr)
    if isinstance(sys.stdout, TextIOWrapper):  # a caller may have redirected it to a string
        sys.stdout.reconfigure(encoding="utf-8" if arguments.json else None, errors="replace")
    print(output, flush=True)


def _render_json(run: AnalysisRun[Any, Any], lists_dropped: bool) -> str:
    record = run.to_record()
    if lists_dropped:
        sample = run.result.sample
        dropped = sample.table.list_dropped(sample.required_columns)
        for key, lines in (("dropped", dropped), ("ignored", run.table.skipped_lines)):
            record[key] = [{"line": each.line, "reason": each.reason} for each in lines]
    return orjson.dumps(record, default=np.ndarray.tolist, option=JSON_OPTIONS).decode()


def _render_text(run: AnalysisRun[Any, Any], lists_dropped: bool) -> str:
    sample = run.result.sample
    table = sample.table
    blocks: list[Block] = [Heading(f"{table.name}: {table.description}")]
    blocks.append(Text(f"Columns: {sample.describe_columns()}"))
    blocks += map(Text, sample.list_notes())
    if table.skipped_lines and not lists_dropped:
        skipped = format_count(len(table.skipped_lines), "line")
        blocks.append(Text(f"{skipped} skipped as not data: see --dropped."))
    blocks += run.build_blocks()
    if lists_dropped:
        blocks.append(Heading("Lines not used"))
        blocks += tabulate_dropped_rows(table, sample.required_columns, None)
    return render_text(blocks)
