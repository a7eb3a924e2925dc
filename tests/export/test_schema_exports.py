"""Exports of a fit whose coordinates were converted."""

import csv
import io
import runpy
from html import unescape

import numpy as np
import pytest

from orthofit.analyses.flat import ANALYSIS
from orthofit.data.table import Table
from orthofit.export import script
from orthofit.export.exporter import write_rows
from orthofit.export.methods import describe_methods
from orthofit.export.report import render_report

EAST, NORTH, NOISE = np.random.default_rng(9).uniform(0, 1, (3, 30))
COLUMNS = {
    "Lat": -41 + NORTH / 1e3,
    "Lon": 172 + EAST / 1e3,
    "Elev (ft)": np.append(900 + 80 * EAST[:-1] + NOISE[:-1] / 10, -9999),
}


@pytest.fixture(scope="module")
def run():
    return ANALYSIS.run_command(Table.from_columns("t", COLUMNS), {})


def export_csv(run):
    file = io.BytesIO()
    write_rows(run, file, False)
    return file.getvalue()


def test_rows_have_positions_in_the_files_own_terms(run):
    *rows, last = csv.DictReader(io.StringIO(export_csv(run).decode("utf-8-sig")))
    assert (last["Elev (ft)"], last["status"]) == ("-9999", "dropped")
    for name, tolerance in {"Lat": 1e-6, "Lon": 1e-6, "Elev (ft)": 0.1}.items():
        fitted = [float(row[f"fitted_{name}"]) for row in rows]
        np.testing.assert_allclose(fitted, COLUMNS[name][:-1], rtol=0, atol=tolerance)


@pytest.mark.parametrize("max_embedded_values", [0, 1000])
def test_script_fits_the_converted_points(run, tmp_path, monkeypatch, max_embedded_values):
    monkeypatch.setattr(script, "MAX_EMBEDDED_VALUES", max_embedded_values)
    text, _ = script.render_script(run, "python", "rows.csv")
    (tmp_path / "rows.csv").write_bytes(export_csv(run))
    (tmp_path / "fit.py").write_text(text, encoding="utf-8")
    data = runpy.run_path(str(tmp_path / "fit.py"))["data"]
    np.testing.assert_array_equal(data, run.sample.points)


def test_report_methods_and_scripts_carry_the_schema(run):
    summary, notes = run.sample.describe_columns(), run.sample.list_schema_notes()
    assert len(notes) == 3
    assert all(note in describe_methods(run) for note in notes)
    assert summary in unescape(render_report(run))
    for language in script.LANGUAGES:
        assert summary in script.render_script(run, language, "rows.csv")[0]
