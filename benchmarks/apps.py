"""Starting Orthofit and the baseline, and opening their pages with the stopwatch in them."""

import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from .browser_driver import Tab, launch_chromium
from .processes import ROOT, find_free_port, run_process, serve_with_empty_store

BASELINE = ROOT.parent / "shared" / "baseline_app.py"
# The baseline's server would log each request, which Orthofit's does not.
RUN_WITHOUT_LOG = (
    "import logging, runpy, sys; logging.getLogger('werkzeug').setLevel(logging.ERROR); "
    "del sys.argv[0]; runpy.run_path(sys.argv[0], run_name='__main__')"
)
REST_SECONDS = 0.7  # without drawing or changing, after which a page is at rest
STOPWATCH = Path(__file__).with_name("stopwatch.mjs")


@contextmanager
def serve_both(point_count=50):
    """Yield the address of Orthofit's page, and of the baseline's if it exists."""
    with ExitStack() as stack:
        urls = [stack.enter_context(serve_with_empty_store())[0] + f"?n={point_count}"]
        if BASELINE.exists():
            port = find_free_port()
            urls.append(f"http://127.0.0.1:{port}/")
            arguments = [str(BASELINE), str(port), str(point_count)]
            command = [sys.executable, "-c", RUN_WITHOUT_LOG, *arguments]
            stack.enter_context(run_process(command, urls[1]))
        yield urls


@contextmanager
def open_chromium():
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


class TimedTab(Tab):
    """A page with an empty cache and the stopwatch."""

    def __init__(self, browser, url):
        context = browser.new_context(viewport={"width": 1366, "height": 768})
        # An init script is a classic script, so a function gives the module its own scope.
        context.add_init_script(f"(() => {{{STOPWATCH.read_text()}}})()")
        super().__init__(context.new_page(), url)

    def time_first_scene(self):
        """Load the page, and return the seconds from navigation to its painted 3-D scene."""
        self.page.goto(self.url, wait_until="commit")
        self.page.wait_for_function("() => window.stopwatch?.isDrawn()")
        return self.page.evaluate("stopwatch.waitForFrame()") / 1000

    def load_scene(self):
        """Load the page, and wait until its 3-D scene is at rest."""
        self.time_first_scene()
        return self.wait_for_rest()

    def wait_for_rest(self):
        self.page.evaluate(f"stopwatch.waitForRest({REST_SECONDS})")
        return self

    def time_gesture(self, gesture, event, until="undefined", timeout=60):
        """Return the seconds from the `event` of `gesture()` to its painted result.

        The result is a new scene, or else that the JavaScript function `until` returns true.
        """
        self.page.evaluate(f"stopwatch.startMeasurement({event!r}, {until})")
        gesture()
        return self.page.evaluate(f"stopwatch.readSeconds({timeout})")
