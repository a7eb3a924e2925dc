"""Find planes through the command, the page and the exports."""

import csv
import io
import json
import re
import subprocess
import sys
from html import unescape
from xml.etree import ElementTree

import numpy as np
import plotly.graph_objects as go
import pytest

from orthofit.analyses.planes import ANALYSIS
from orthofit.cli import main
from orthofit.core.plane_selection import MissingPlaneError
from orthofit.data.examples import load_example
from orthofit.data.examples.scans import DISCONTINUITY_SETS, simulate_building
from orthofit.data.table import Table
from orthofit.errors import UnsupportedExportError
from orthofit.export import exporter
from orthofit.fitting.orientation import angle_between, compute_normal
from orthofit.lessons.settings import DEFAULT_SETTINGS
from orthofit.web.callback import handle_request

POINTS = simulate_building(np.random.default_rng(0), 4_000)[0]
ROOF_DIP = np.degrees(np.arctan2(2.5, 4))


def run_analysis(points=POINTS, names="xyz", **values):
    table = Table.from_columns("scan", dict(zip(names, points.T, strict=True)))
    return ANALYSIS.run_command(table, values)


def read_rows(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))


@pytest.fixture
def run_command(tmp_path, capsys):
    path = tmp_path / "scan.csv"
    np.savetxt(path, POINTS[:, [1, 0, 2]], delimiter=",", header="north,east,z", comments="")

    def get_record(command, *flags):
        assert not main([command, str(path), *map(str, flags), "--json"])
        return json.loads(capsys.readouterr().out)

    return get_record


def test_command_reports_orientations_gaps_and_sets(run_command):
    record = run_command("planes", "--columns", "north", "east", "z")
    planes = record["planes"]
    assert sum(plane["rows_used"] for plane in planes) + record["unassigned"] == 4_000
    assert planes[0]["extent"] == pytest.approx([12, 8], rel=0.02)
    roofs = [plane for plane in planes if abs(plane["dip"] - ROOF_DIP) < 0.1]
    assert sorted(round(plane["strike"]) for plane in roofs) == [90, 270]
    assert sorted(round(plane["dip_direction"]) % 360 for plane in roofs) == [0, 180]
    gaps = sorted(pair["gap"] for pair in record["angles"] if pair["gap"])
    assert gaps == pytest.approx([8, 12], abs=0.01) and len(record["angles"]) == 28
    spacings = sorted(each["spacing"] for each in record["sets"] if each["spacing"])
    assert spacings == pytest.approx(gaps, abs=0.01) and len(record["sets"]) == 6
    assert all(p["plane"] in record["sets"][p["set"] - 1]["planes"] for p in planes)


def test_exports_agree_with_the_record(run_command, tmp_path):
    rows, table, net = (tmp_path / name for name in ("rows.csv", "planes.csv", "net.svg"))
    flags = ["--out", rows, "--table", "planes", table, "--stereonet", net, "--exclude", 1]
    record = run_command("planes", *flags, "--report", tmp_path / "report.html")
    rows = read_rows(rows)
    assert (rows[0]["status"], rows[0]["plane"]) == ("left out", "")
    assert sum(row["status"] == "unassigned" for row in rows) == record["unassigned"]
    for plane, line in zip(record["planes"], read_rows(table), strict=True):
        distances = [float(row["distance"]) for row in rows if row["plane"] == line["plane"]]
        assert len(distances) == plane["rows_used"] == int(line["rows_used"])
        assert np.sqrt(np.mean(np.square(distances))) == pytest.approx(float(line["rms"]))
    assert len(ElementTree.parse(net).findall("{*}circle")) == 8


@pytest.mark.parametrize(
    "command",
    [
        ("python", "fit.py", sys.executable),
        pytest.param(("r", "fit.R", "Rscript", "--vanilla"), marks=pytest.mark.interpreters),
        pytest.param(("matlab", "fit.m", "octave", "--quiet"), marks=pytest.mark.interpreters),
    ],
)
@pytest.mark.parametrize("repeat_count", [1, 10], ids=["embedded", "from CSV"])
def test_script_refits_each_plane(command, repeat_count, tmp_path):
    language, name, *interpreter = command
    run = run_analysis(
        np.tile(POINTS[:1_000] * [1, 1, 1000], (repeat_count, 1)), ["x (m)", "y (m)", "z (mm)"]
    )
    with (tmp_path / name).open("wb") as script, (tmp_path / "rows.csv").open("wb") as rows:
        exporter.write_script(run, script, language, "rows.csv")
        exporter.write_rows(run, rows, False)
    output = subprocess.check_output([*interpreter, tmp_path / name], text=True)
    printed = dict(line.split(":") for line in output.splitlines()[1:])
    assert len(printed) == 5 * 8
    for plane in run.to_record()["planes"]:
        for key in ("rows_used", "mean", "normal", "constant", "rms"):
            values = printed[f"plane {plane['plane']}, {key.replace('_', ' ')}"].split()
            np.testing.assert_allclose(np.array(values, float), plane[key], atol=1e-10)


def test_fit_of_one_plane_uses_exactly_its_points(run_command):
    plane = run_command("planes", "--tolerance", 0.02)["planes"][2]
    fit = run_command("fit", "--plane", 3, "--tolerance", 0.02)
    assert (fit["rows_used"], fit["rows_dropped"]) == (plane["rows_used"], 0)
    assert fit["normal"] == pytest.approx(plane["normal"], abs=1e-12)
    settings = DEFAULT_SETTINGS.with_input({"data": "example", "plane": 9})
    with pytest.raises(MissingPlaneError) as caught:
        settings.analysis.run(load_example("building"), settings)
    assert (caught.value.plane_count, caught.value.suggestion) == (8, {"plane": None})


def test_click_on_a_row_gives_a_link_to_that_plane(store):
    page = handle_request({"address": "planes", "changes": []}, store)
    text = json.dumps(page, default=str).replace('\\"', '"')
    changes = [json.loads(unescape(each)) for each in re.findall('data-change="([^"]*)"', text)]
    change = next(change for change in changes if change.get("plane") == 2)
    opened = handle_request({"address": page["address"], "changes": [change]}, store)
    reloaded = handle_request({"address": opened["address"], "changes": []}, store)
    planes = ANALYSIS.run_command(load_example("building"), {}).result.planes
    assert "plane=2" in opened["address"] and "planes" not in opened["address"]
    assert f"{planes[1].fit.n:,} of" in json.dumps(reloaded, default=str)


def test_rock_face_has_its_three_sets():
    run = ANALYSIS.run_command(load_example("outcrop"), {})
    record = run.to_record()
    assert [len(each["planes"]) for each in record["sets"]] == [9, 9, 9]
    table, fold = run.build_view().stage[-1].blocks
    numbers = [action.change["plane"] for action in (*table.actions, *fold.build()[0].actions)]
    assert numbers == list(range(1, 28))
    for attitude in DISCONTINUITY_SETS:
        normal = compute_normal(*attitude)
        assert min(angle_between(normal, each["normal"]) for each in record["sets"]) < 2


@pytest.mark.parametrize("colouring", ["plane", "set", "scan"])
@pytest.mark.parametrize("names", [["x", "y", "z"], ["age", "mass", "cost"]])
def test_figures_are_valid_and_angles_need_coordinates(colouring, names):
    points = np.column_stack([POINTS, np.arange(4_000) % 256])
    run = run_analysis(points, [*names, "intensity"], colouring=colouring, columns=names)
    view, has_compass = run.build_view(), names[0] == "x"
    charts = [block for block in (*view.stage, *view.summary) if hasattr(block, "size")]
    assert [chart.id for chart in charts] == ["cloud", "stereonet"][: 1 + has_compass]
    scene, *_ = [go.Figure(chart.build()) for chart in charts]
    opened = [trace.meta["change"]["plane"] for trace in scene.data[:8]]
    assert opened == list(range(1, 9))
    assert (run.to_record()["planes"][0]["dip"] is not None) == has_compass


def test_scan_colours_are_scaled_to_eight_bits():
    points = np.column_stack([POINTS, np.tile([[65_535, 0, 0], [0, 257, 0]], (2_000, 1))])
    run = run_analysis(points, ["x", "y", "z", "red", "green", "blue"], colouring="scan")
    chart = next(block for block in run.build_view().stage if hasattr(block, "size"))
    assert set(chart.build()["data"][0]["marker"]["color"]) == {"#ff0000", "#000100"}


def test_blob_is_a_result_with_no_planes():
    run = run_analysis(np.random.default_rng(0).normal(size=(300, 3)))
    record = run.to_record()
    assert (record["planes"], record["sets"], record["unassigned"]) == ([], [], 300)
    exporter.write_report(run, io.BytesIO())
    exporter.write_rows(run, io.BytesIO(), True)
    with pytest.raises(UnsupportedExportError):
        exporter.write_stereonet(run, io.BytesIO())
