"""The main journeys in stock Firefox, through its own Marionette protocol."""

import shutil
import subprocess

import pytest
from marionette_driver import By, Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from benchmarks.browser_driver import IDLE, SCENE
from benchmarks.processes import find_free_port

pytestmark = pytest.mark.firefox

GLPLOT = f"{SCENE}._fullLayout.scene._scene.glplot"
COUNT_GREEN_PIXELS = f"""() => {{
    const scene = {GLPLOT}, {{gl, canvas}} = scene;
    const pixels = new Uint8Array(4 * canvas.width * canvas.height);
    scene.redraw();
    gl.readPixels(0, 0, canvas.width, canvas.height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    return pixels.filter((red, i) => i % 4 === 0 && pixels[i + 1] > red + 100).length;
}}"""
TABLE = "east,north,height\n" + "".join(f"{i},{i * i % 7},{i**3 % 11}\n" for i in range(23))


class FirefoxTab:
    def __init__(self, driver, url, downloads):
        self.driver, self.url, self.downloads = driver, url, downloads

    def evaluate_function(self, function):
        return self.driver.execute_script(f"return ({function})()", sandbox=None)

    def wait_until(self, condition):
        return Wait(self.driver, timeout=60, interval=0.05).until(lambda _: condition())

    def wait_until_idle(self):
        self.wait_until(lambda: self.evaluate_function(IDLE))
        return self

    def open_address(self, address=""):
        self.driver.navigate(self.url + address)
        return self.wait_until_idle()

    def find_element(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def click_element(self, selector):
        self.find_element(selector).click()
        return self.wait_until_idle()

    def get_text(self, selector="#summary"):
        return self.find_element(selector).text

    def download_export(self, action, pattern):
        self.click_element("#export > summary").click_element(f'#export [data-do="{action}"]')
        if action.startswith("image"):
            self.click_element("#notice button")
        (path,) = self.wait_until(
            lambda: [path for path in self.downloads.glob(pattern) if path.stat().st_size]
        )
        return path


@pytest.fixture(scope="module")
def display():
    """A virtual screen, since headless Firefox has no WebGL."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1400x900x24", "-nolisten", "tcp"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
        yield
        server.terminate()


@pytest.fixture(scope="module")
def firefox(url, display, tmp_path_factory):
    directory = tmp_path_factory.mktemp("firefox")
    binary = shutil.which("firefox-esr") or shutil.which("firefox")
    assert binary, "Firefox is not installed"
    # Marionette's profile already turns off updates, telemetry and other background requests.
    preferences = {
        "browser.download.dir": str(directory),
        "browser.download.folderList": 2,
        "browser.download.alwaysOpenPanel": False,
        "network.captive-portal-service.enabled": False,
        "network.connectivity-service.enabled": False,
        "webgl.force-enabled": True,
    }
    driver = Marionette(
        bin=binary,
        port=find_free_port(),
        prefs=preferences,
        gecko_log=str(directory / "gecko.log"),
    )
    try:
        driver.start_session({"strictFileInteractability": False})
        driver.set_window_rect(width=1366, height=850)
        yield FirefoxTab(driver, url, directory)
    finally:
        driver.cleanup()
        driver.instance.profile = None  # deletes it now, rather than at interpreter exit


def test_generate_rotate_upload_and_export(firefox, tmp_path):
    before = firefox.open_address().get_text()
    assert "50 of 50" in before
    assert firefox.evaluate_function(COUNT_GREEN_PIXELS) > 500
    firefox.find_element("#r_xz [role=slider]").send_keys(Keys.ARROW_LEFT)
    assert firefox.wait_until_idle().get_text() != before
    assert firefox.driver.get_url().endswith("r_xz=0.69")

    read_eye = f"() => [...{GLPLOT}.camera.eye]"
    opening, cloud = firefox.evaluate_function(read_eye), firefox.find_element("#cloud")
    mouse = firefox.driver.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
    mouse.pointer_move(-250, -200, origin=cloud).pointer_down()
    mouse.pointer_move(-130, -170, duration=200, origin=cloud).pointer_up().perform()
    firefox.wait_until(
        lambda: firefox.evaluate_function(read_eye) != pytest.approx(opening, abs=0.2)
    )

    (tmp_path / "survey.csv").write_text(TABLE)
    firefox.find_element("#file").send_keys(str(tmp_path / "survey.csv"))
    firefox.wait_until(lambda: "23 of 23" in firefox.get_text())
    rows = firefox.wait_until_idle().download_export("export:csv", "*_rows.csv")
    assert len(rows.read_text("utf-8-sig").splitlines()) == 24
    assert firefox.download_export("image:png", "*.png").read_bytes().startswith(b"\x89PNG")
    firefox.driver.navigate(firefox.download_export("export:report", "*.html").as_uri())
    firefox.wait_until(lambda: firefox.evaluate_function("() => !document.body.ariaBusy"))
    assert firefox.evaluate_function(COUNT_GREEN_PIXELS) > 200


def test_a_lesson(firefox):
    firefox.open_address("lessons?lesson=3")
    for _ in range(12):
        if "step=4" in firefox.driver.get_url():
            break
        firefox.click_element('#lesson [data-do="next"]')
    assert "Cast shadows on a line" in firefox.get_text("#lesson")
    assert firefox.find_element("#stage .js-plotly-plot").is_displayed()
    assert firefox.get_text("#alerts") == ""
