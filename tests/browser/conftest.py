import pytest
from playwright.sync_api import sync_playwright

from benchmarks.browser_driver import LAPTOP, Tab, launch_chromium
from benchmarks.processes import run_orthofit

RESET_PAGE = """() => {
    sessionStorage.clear();
    localStorage.clear();
    document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "Escape", bubbles: true}));
    document.querySelector('[data-do="look:reset"]')?.click();
    document.activeElement?.blur();
    for (const fold of document.querySelectorAll("details.section")) fold.open = false;
    for (const panel of document.querySelectorAll("html, #controls, #stage, #results")) {
        panel.scrollTop = 0;
    }
}"""


@pytest.fixture(scope="session")
def url():
    with run_orthofit() as (address, _):
        yield address


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as instance:
        yield instance


@pytest.fixture(scope="session")
def browser(playwright):
    # Compositing the page through emulated graphics would cost more than the tests themselves.
    return launch_chromium(playwright, "--disable-gpu-compositing")


@pytest.fixture
def new_tab(browser, url):
    """Open tabs that share nothing, as separate browsers would. A script error fails the test."""
    tabs = []

    def open_tab(address=url, size=LAPTOP, **options):
        context = browser.new_context(viewport={"width": size[0], "height": size[1]}, **options)
        tabs.append(Tab(context.new_page(), address))
        return tabs[-1]

    yield open_tab
    for tab in tabs:
        tab.page.context.close()
    assert [error for tab in tabs for error in tab.errors] == []


@pytest.fixture(scope="session")
def shared_tab(browser, url):
    tab = Tab(browser.new_page(reduced_motion="reduce"), url)
    return tab.set_size(LAPTOP, should_wait=False).open_address()


@pytest.fixture
def tab(shared_tab):
    """A page that is already loaded, and shared between tests. Start with `visit_address`."""
    page = shared_tab.page
    shared_tab.errors.clear()
    yield shared_tab
    errors = list(shared_tab.errors)
    page.mouse.up()
    page.emulate_media(color_scheme="light", reduced_motion="reduce")
    page.evaluate(RESET_PAGE)
    shared_tab.set_size(LAPTOP)
    assert errors == []
