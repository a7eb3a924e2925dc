"""Driving the page in a browser, for the tests and the benchmarks."""

import shutil

CHROMIUM_FLAGS = [
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
]
LAPTOP, PROJECTOR, PHONE = (1366, 768), (1024, 768), (390, 844)
SCENE = "document.querySelector('#cloud .js-plotly-plot')"
CALLBACK_PATH = "_dash-update-component"
IDLE = "() => document.body.dataset.view && !document.body.hasAttribute('aria-busy')"


def launch_chromium(playwright, *flags):
    """Start the Chromium on PATH, or else Playwright's own."""
    paths = (shutil.which(name) for name in ("chromium", "chromium-browser", "google-chrome"))
    return playwright.chromium.launch(
        executable_path=next(filter(None, paths), None), args=[*CHROMIUM_FLAGS, *flags]
    )


def import_module(name):
    """Return a JavaScript expression for the page's own instance of the ES module `name`."""
    return f"""(await import(document.querySelector('script[src$="/{name}.mjs"]').src))"""


class Tab:
    """A page of the app. Each action waits until its result is drawn, and returns the tab."""

    def __init__(self, page, url):
        self.page, self.url, self.errors = page, url, []
        page.set_default_timeout(45_000)
        page.on("pageerror", lambda error: self.errors.append(error.stack or str(error)))
        page.on("console", self._record_policy_error)

    def _record_policy_error(self, message):
        if "Content Security" in message.text:
            self.errors.append(message.text)

    def wait_until_idle(self):
        """Wait until no request is pending and the charts in view are drawn."""
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        self.page.wait_for_function(IDLE, polling=25)
        return self

    def expect_reply(self):
        """Return a context that waits for a request, which Dash's boxes and menus send late."""
        return self.page.expect_request(lambda request: request.url.endswith(CALLBACK_PATH))

    def open_address(self, address=""):
        """Load the page at `address`."""
        self.page.goto(self.url + address)
        return self.wait_until_idle()

    def visit_address(self, address=""):
        """Go to `address` as the Forward button would, which is far cheaper than loading it."""
        self.page.evaluate(
            """(url) => {
                history.pushState({upload: ""}, "", url);
                dispatchEvent(new PopStateEvent("popstate"));
            }""",
            self.url + address,
        )
        return self.wait_until_idle()

    def set_size(self, size, should_wait=True):
        """Resize the window to `size`, which is (width, height)."""
        viewport = {"width": size[0], "height": size[1]}
        if viewport == self.page.viewport_size:
            return self
        self.page.set_viewport_size(viewport)
        self.page.wait_for_function(f"() => innerWidth === {size[0]} && innerHeight === {size[1]}")
        if should_wait:
            self.wait_until_idle()
            self.page.evaluate(f"async () => {import_module('charts')}.redrawCharts()")
        return self

    def send_change(self, change):
        """Send `change` as a control or a button would."""
        module = import_module("connection")
        self.page.evaluate(f"async (change) => {module}.sendChange(change)", change)
        return self.wait_until_idle()

    def get_state(self):
        """Return the `address` and `files` that the tab sends with each request."""
        return self.page.evaluate(f"async () => {import_module('connection')}.getState()")

    def press_button(self, name):
        self.page.get_by_role("button", name=name, exact=True).first.click()
        return self.wait_until_idle()

    def click_text(self, text, within="body"):
        matches = self.page.locator(within).get_by_text(text, exact=True)
        matches.locator("visible=true").first.click(force=True)
        return self.wait_until_idle()

    def press_key(self, key, selector=None):
        if selector:
            self.page.focus(selector)
        self.page.keyboard.press(key)
        return self.wait_until_idle()

    def type_text(self, control, text):
        """Enter a new `text` in the box of `control`."""
        with self.expect_reply():
            self.page.locator(f'[data-field="{control}"] input').first.fill(text)
            self.page.keyboard.press("Enter")
        return self.wait_until_idle()

    def pick_option(self, control, option):
        """Choose a new `option` in the menu `control`."""
        self.page.click(f"#{control}")
        with self.expect_reply():
            self.page.locator(".dash-dropdown-content").get_by_text(option, exact=True).click()
        return self.wait_until_idle()

    def upload_file(self, name, content):
        data = content.encode() if isinstance(content, str) else content
        self.page.set_input_files("#file", {"name": name, "mimeType": "", "buffer": data})
        return self.wait_until_idle()

    def drag_element(self, selector, dx, dy, start=(0.5, 0.5), steps=5):
        """Drag by (`dx`, `dy`) pixels from `start`, given as fractions of the element's size."""
        box = self.page.locator(selector).bounding_box()
        x, y = box["x"] + start[0] * box["width"], box["y"] + start[1] * box["height"]
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        self.page.mouse.move(x + dx, y + dy, steps=steps)
        self.page.mouse.up()
        return self.wait_until_idle()

    def get_text(self, selector="#summary"):
        return self.page.inner_text(selector)

    def get_centre(self, selector):
        """Return the window coordinates of an element's centre."""
        box = self.page.locator(selector).bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def download_export(self, action, figure=None):
        """Press `action` in the Export menu, then the `figure` if it asks, and return the file."""
        self.page.click("#export > summary")
        with self.page.expect_download() as download:
            self.page.click(f'#export [data-do="{action}"]')
            if figure:
                self.press_button(figure)
        return download.value

    def get_camera_eye(self):
        """Return the camera's position, once it has stopped moving."""
        return self.page.evaluate(
            f"""async () => {{
                const scene = {SCENE}._fullLayout.scene._scene;
                const waitForFrame = (done) => setTimeout(() => requestAnimationFrame(done), 100);
                for (let previous; ; ) {{
                    await new Promise(waitForFrame);
                    const eye = Object.values(scene.getCamera().eye);
                    if (String(eye) === previous) return eye;
                    previous = String(eye);
                }}
            }}"""
        )
