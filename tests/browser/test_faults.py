"""What the page shows when the server or the network fails, and that it then carries on."""

import resource
import shutil
from functools import partial

import numpy as np

from benchmarks.browser_driver import SCENE
from benchmarks.processes import find_free_port, run_orthofit
from orthofit.data.limits import MAX_BYTES

# A write past this size fails just as on a full disk.
limit_file_size = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (200_000, 200_000))


def create_csv(row_count):
    """Return a table with 21 bytes in each row."""
    points = np.random.default_rng(row_count).uniform(1, 9, (row_count, 3))
    return "a,b,c\n" + "".join(f"{a:.4f},{b:.4f},{c:.4f}\n" for a, b, c in points)


def capture_view(tab):
    return tab.get_text(), tab.page.evaluate(f"JSON.stringify({SCENE}.data)")


def wait_for_error(tab, text):
    tab.page.locator("#alerts .error", has_text=text).wait_for()


def open_valid_file(tab, row_count):
    tab.upload_file(f"{row_count}.csv", create_csv(row_count))
    assert f"{row_count} of {row_count}" in tab.get_text()
    assert tab.get_text("#alerts") == ""
    return capture_view(tab)


def test_failures_of_the_store_keep_the_picture(new_tab, tmp_path, capfd):
    directory = tmp_path / "store"
    env = {"ORTHOFIT_STORE": str(directory), "PYTHONDONTWRITEBYTECODE": "1"}
    with run_orthofit(env=env, preexec_fn=limit_file_size) as (url, _):
        tab = new_tab(url).open_address()
        before = open_valid_file(tab, 30)
        for row_count in (150_000, 9_000):  # too large itself; only its table is too large
            wait_for_error(tab.upload_file("large.csv", create_csv(row_count)), "disk is full")
            assert capture_view(tab) == before
            tab.press_key("Escape")

        with (tmp_path / "huge.csv").open("wb") as sparse_file:
            sparse_file.truncate(MAX_BYTES + 10**7)
        tab.page.set_input_files("#file", tmp_path / "huge.csv")
        wait_for_error(tab, "the limit is")
        assert capture_view(tab) == before

        open_valid_file(tab, 40)
        assert "30 of 30" in tab.press_button('Back to "30.csv"').get_text()
        assert len(list(directory.rglob("raw"))) == 2

        shutil.rmtree(directory)
        wait_for_error(tab.send_change({"fit": "line"}), "expired or was removed")
        open_valid_file(tab, 50)
    assert "Traceback" not in capfd.readouterr().err


def test_interrupted_upload_and_restart(new_tab, tmp_path):
    port, env = find_free_port(), {"ORTHOFIT_STORE": str(tmp_path / "store")}
    (tmp_path / "slow.csv").write_text(create_csv(1000) * 500)
    with run_orthofit(port, env) as (url, _):
        tab = new_tab(url).open_address()
        before = open_valid_file(tab, 30)
        network = tab.page.context.new_cdp_session(tab.page)
        network.send("Network.enable")
        speed = {"offline": False, "latency": 0, "downloadThroughput": -1}
        network.send("Network.emulateNetworkConditions", speed | {"uploadThroughput": 500_000})
        tab.page.set_input_files("#file", tmp_path / "slow.csv")
        tab.page.locator("#progress", has_text="Uploading slow.csv").wait_for()
    network.send("Network.emulateNetworkConditions", speed | {"uploadThroughput": -1})
    wait_for_error(tab, "upload was interrupted")
    assert tab.page.is_hidden("#progress")

    tab.page.click('#fit label:has(input[value="line"])')
    wait_for_error(tab, "cannot be reached")
    assert capture_view(tab) == before
    with run_orthofit(port, env):  # The gesture that got no answer is sent again.
        assert "Best-fit line" in tab.wait_until_idle().page.text_content("#summary")
        assert "30 of 30" in tab.get_text()
        assert tab.get_text("#alerts") == ""
        assert not list(tmp_path.rglob("partial-*"))
