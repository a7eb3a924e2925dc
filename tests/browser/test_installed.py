"""The app as users get it: installed outside the checkout, from a wheel or by git URL."""

import json
import subprocess
import sys
import sysconfig
import venv

import pytest

from benchmarks.browser_driver import SCENE
from benchmarks.processes import ROOT, find_free_port, run_process

pytestmark = pytest.mark.installed
SOURCE_DIRECTORIES = ("orthofit", "assets", "components", "fitting")
LIBRARY_SCRIPT = """
import sys
from orthofit.fitting import fit_plane
print(fit_plane([[0, 0, 1], [1, 0, 1], [0, 1, 1]]).normal.round(9) + 0, "dash" in sys.modules)
"""


def run_command(*command, cwd):
    return subprocess.check_output(command, cwd=cwd, text=True)


def install_package(source, directory):
    """Install `source` in a new environment, which takes its dependencies from this one."""
    venv.create(directory, symlinks=True)
    pip = (sys.executable, "-m", "pip", "--python", directory / "bin/python")
    run_command(*pip, "install", "-q", "--no-deps", source, cwd=directory)
    (site_packages,) = directory.glob("lib/*/site-packages")
    (site_packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return directory


def assert_is_complete(environment, *list_command):
    (package,) = environment.glob("lib/*/site-packages/orthofit")
    names = run_command("git", *list_command, *SOURCE_DIRECTORIES, cwd=ROOT).splitlines()
    assert [
        name for name in names if not (package / name.removeprefix("orthofit/")).is_file()
    ] == []
    example = package / "data/datasets/textbook.csv"
    output = run_command(environment / "bin/orthofit", "fit", example, "--json", cwd=environment)
    assert json.loads(output)["sse"] == pytest.approx(15.5142, abs=5e-5)
    output = run_command(environment / "bin/python", "-c", LIBRARY_SCRIPT, cwd=environment)
    assert output.strip() == "[0. 0. 1.] False"


def test_git_url_installs_a_complete_copy(tmp_path):
    environment = install_package(f"git+{ROOT.as_uri()}", tmp_path / "venv")
    assert_is_complete(environment, "ls-tree", "-r", "--name-only", "HEAD")


def test_wheel_runs_the_command_the_notebook_and_the_page(tmp_path, new_tab):
    run_command(sys.executable, "-m", "build", "--outdir", tmp_path, cwd=ROOT)
    environment = install_package(next(tmp_path.glob("*.whl")), tmp_path / "venv")
    assert_is_complete(environment, "ls-files")
    run_command(
        sys.executable, ROOT / "tests/api/run_notebook.py", environment / "bin/python", cwd=tmp_path
    )

    port = find_free_port()
    url = f"http://127.0.0.1:{port}/"
    command = [environment / "bin/orthofit", "--port", str(port), "--no-browser"]
    with run_process(command, url + "health", {"ORTHOFIT_WORKERS": "1"}, cwd=environment):
        tab = new_tab(url).open_address("?example=textbook")
        assert "15.5142" in tab.get_text() and tab.page.evaluate(f"{SCENE}.data.length") > 0
        for kind in ("xlsx", "report", "python"):
            body = {"kind": kind, "address": "?example=textbook"}
            assert tab.page.request.post(url + "export", data=body).ok
        for address in ("lines", "components", "regression", "lessons?lesson=3"):
            assert tab.visit_address(address).page.locator(".js-plotly-plot").count() > 0
            assert tab.get_text("#alerts").strip() == ""
        content = "a;b;c\n1,5;2;3\n2;1;7\n4;4;1\n9;3;3\n".encode("utf-16")  # parsed in the pool
        assert "4 of 4" in tab.visit_address().upload_file("a.csv", content).get_text()
