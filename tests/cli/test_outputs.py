import csv
import errno
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from orthofit.cli import main
from orthofit.export import script, workbook

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def input_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    points = np.random.default_rng(1).normal(size=(40, 5)) * [9, 5, 3, 1, 0.2]
    np.savetxt("data.csv", points, delimiter=",", header="a,b,c,d,e", comments="")
    Path("new.csv").write_text("a,b\n1,2\n3,\n5,6\n")


def read_rows(name):
    return list(csv.DictReader(Path(name).read_text("utf-8-sig").splitlines()))


@pytest.mark.parametrize(
    ("command", "expected_text"),
    [
        ("fit --columns a b", "A line was fitted"),
        ("fit --dim 1 --errors 1 2 3", "(1, 2 and 3)"),
        ("fit --columns 1-5 --dim 3 --robust --scale", "A 3-D flat was fitted"),
        ("lines --x a --y b --sx 1 --sy 2", "Deming regression"),
        ("regress --response e --method pls", "partial least squares"),
    ],
)
def test_each_command_writes_all_three_files(capsys, command, expected_text):
    name, *options = command.split()
    files = ["--out", "rows.csv", "--report", "report.html", "--script", "fit.R"]
    assert main([name, "data.csv", *options, *files, "--json"]) == 0
    used = json.loads(capsys.readouterr().out)["rows_used"]
    assert sum(row["status"] == "used" for row in read_rows("rows.csv")) == used
    assert expected_text in Path("report.html").read_text("utf-8")
    assert f"nrow = {used}" in Path("fit.R").read_text()


def test_a_script_finds_the_rows_written_with_it(monkeypatch, capsys):
    monkeypatch.setattr(script, "MAX_EMBEDDED_VALUES", 10)
    Path("code").mkdir()
    main(["fit", "data.csv", "--out", "rows.csv", "--script", "code/fit.py", "--json"])
    printed = subprocess.check_output([sys.executable, "code/fit.py"], text=True)
    sse = float(dict(line.split(": ") for line in printed.splitlines()[1:])["sse"])
    assert sse == pytest.approx(json.loads(capsys.readouterr().out)["sse"], rel=1e-12)
    main(["fit", "data.csv", "--script", "alone.py"])
    assert "alone_rows.csv" in capsys.readouterr().err


def test_predictions_say_why_a_row_has_none(capsys):
    command = "regress data.csv --response e --columns a b --predict new.csv --out out.csv"
    assert main(command.split()) == 0
    assert '"b" is missing' in capsys.readouterr().out
    assert [bool(row["predicted_e"]) for row in read_rows("out.csv")] == [True, False, True]


@pytest.mark.parametrize(
    ("options", "expected_text"),
    [
        ("--out ./data.csv", "is an input"),
        ("--columns a b --predict new.csv --out new.csv", "is an input"),
        ("--table Coefficients a.csv --out ./a.csv", "repeats"),
        ("--table Coefficients a.txt", "must end in .csv"),
        ("--out rows.csv --table Nothing a.csv", "has no table"),
        ("--out rows.txt", "must end in .csv or .xlsx"),
        ("--out rows.csv --script nowhere/fit.py", "Cannot write"),
        ("--out old.xlsx --report report.html", "as CSV"),
    ],
)
def test_a_failure_is_one_line_and_changes_no_file(capsys, monkeypatch, options, expected_text):
    monkeypatch.setattr(workbook, "MAX_CELLS", 10)
    Path("old.xlsx").write_text("earlier work")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert main(["regress", "data.csv", "--response", "e", *options.split()]) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert expected_text in message
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_exports_load_only_when_asked_for_and_never_with_dash():
    program = f"""
import sys; sys.path.insert(0, {str(ROOT)!r})
from orthofit.cli import main
assert main(["fit", "data.csv"]) == 0
assert not {{"orthofit.export", "jinja2", "xlsxwriter"}} & sys.modules.keys()
assert main("fit data.csv --out r.xlsx --report r.html --script r.m".split()) == 0
assert not {{"dash", "flask", "pandas"}} & sys.modules.keys()
"""
    process = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert process.returncode == 0, process.stderr


def test_tables_are_written_by_title():
    assert main(["regress", "data.csv", "--response", "e", "--table", "coefficients", "a.csv"]) == 0
    assert {"a", "b", "c", "d"} <= {next(iter(row.values())) for row in read_rows("a.csv")}


@pytest.mark.parametrize("is_piped", [False, True])
def test_standard_input_is_not_overwritten(monkeypatch, is_piped):
    def run_fit(output):
        if is_piped:
            read_end, write_end = os.pipe()
            os.write(write_end, before)
            os.close(write_end)
        with os.fdopen(read_end) if is_piped else Path("data.csv").open() as stdin:
            monkeypatch.setattr(sys, "stdin", stdin)
            return main(["fit", "-", "--out", output])

    before = Path("data.csv").read_bytes()
    assert run_fit("data.csv") == 2
    assert Path("data.csv").read_bytes() == before
    assert run_fit("new.csv") == run_fit("new.csv") == 0
    assert len(read_rows("new.csv")) == 40


@pytest.mark.parametrize("method", ["open", "replace"], ids=["before the fit", "during the fit"])
def test_locked_output_is_named_and_no_file_changes(monkeypatch, capsys, method):
    original = getattr(Path, method)

    def fail_if_locked(path, *arguments, **keywords):
        if any(Path(str(each)).name == "locked.csv" for each in (path, *arguments)):
            raise PermissionError(errno.EACCES, "Permission denied")
        return original(path, *arguments, **keywords)

    Path("locked.csv").write_text("open in Excel")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    options = "--out new.csv --script fit.py --table Coefficients locked.csv"
    with monkeypatch.context() as patch:
        patch.setattr(Path, method, fail_if_locked)
        assert main(f"regress data.csv --response e {options}".split()) == 2
    assert "locked.csv: it is open in another program" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_termination_leaves_no_partial_file():
    program = """
import signal
from orthofit.cli import main
from orthofit.export import exporter
exporter.write_report = lambda *_: signal.raise_signal(signal.SIGTERM)
main(["fit", "data.csv", "--out", "rows.csv", "--report", "report.html"])
"""
    before = set(Path().iterdir())
    process = subprocess.run(
        [sys.executable, "-c", program], env=os.environ | {"PYTHONPATH": str(ROOT)}
    )
    assert process.returncode == 128 + signal.SIGTERM
    assert set(Path().iterdir()) == before


def test_replaced_output_keeps_its_permissions():
    Path("new.csv").chmod(0o600)
    assert main(["fit", "data.csv", "--out", "new.csv"]) == 0
    assert Path("new.csv").stat().st_mode & 0o777 == 0o600
