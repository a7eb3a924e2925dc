"""Nothing is clipped or scrolls sideways, and axe finds nothing serious."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from benchmarks.browser_driver import LAPTOP, PHONE, PROJECTOR, import_module
from orthofit.data.examples import EXAMPLES
from orthofit.lessons.loader import load_lessons
from orthofit.lessons.settings import DEFAULT_SETTINGS, PAGE_TITLES
from orthofit.web.address import format_address
from orthofit.web.changes import apply_change

ON_EXAMPLE = DEFAULT_SETTINGS.with_updates(data="example", example="textbook")
ADDRESSES = [
    *("" if page == "fit" else page for page in PAGE_TITLES),
    *(format_address(apply_change(ON_EXAMPLE, {"example": name})) for name in EXAMPLES),
    "components?example=hitters",
    "lines?example=penguins&group=species",
]
FIND_CLIPPING = """() => {
    const faults = [];
    const describe = (node) => `#${node.closest("[id]")?.id} "${node.textContent.slice(0, 40)}"`;
    const isShown = (node) => node.checkVisibility({visibilityProperty: true});
    const isOutside = (inner, outer, sides) => sides.some(
        ([low, high]) => inner[low] < outer[low] - 2 || inner[high] > outer[high] + 2);
    const [across, down] = [["left", "right"], ["top", "bottom"]];
    if (document.documentElement.scrollWidth > innerWidth) faults.push("the page is too wide");
    for (const node of document.querySelectorAll("#page :not(.chart *, input, select)")) {
        const isTooWide = node.clientWidth > 1 && node.scrollWidth > node.clientWidth + 1;
        if (isTooWide && isShown(node) && getComputedStyle(node).overflowX !== "visible") {
            if (!node.closest(".dash-dropdown")) faults.push(`${describe(node)} overflows`);
        }
    }
    for (const text of document.querySelectorAll(".chart :is(text, .scene-labels span)")) {
        const box = text.getBoundingClientRect();
        const chart = text.closest(".chart").getBoundingClientRect();
        const isInPlot = text.closest(".overplot, .hoverlayer");
        if (box.width && isShown(text) && !isInPlot && isOutside(box, chart, [across, down])) {
            faults.push(`${describe(text)} is clipped`);
        }
    }
    return faults;
}"""


def open_all_folds(tab):
    tab.page.evaluate("document.querySelectorAll('details.section').forEach(d => d.open = true)")
    keys = tab.page.eval_on_selector_all("[data-fold]", "all => all.map(d => d.dataset.fold)")
    return tab.send_change({"open": keys}) if keys else tab


def find_clipping(tab):
    tab.wait_until_idle().wait_until_idle()  # tables reflow in the frame after a resize
    draw_all = f"{import_module('charts')}.drawCharts(undefined, {{includesOffscreen: true}})"
    return tab.page.evaluate(f"async () => (await {draw_all}, ({FIND_CLIPPING})())")


@pytest.mark.parametrize("address", ADDRESSES)
def test_every_page_and_example_fits_at_three_sizes(tab, address):
    open_all_folds(tab.visit_address(address))
    assert tab.page.locator("#alerts .error").all_inner_texts() == []
    assert all(tab.page.eval_on_selector_all(".chart", "all => all.map(c => c.ariaLabel)"))
    faults = {size: find_clipping(tab.set_size(size, False)) for size in (LAPTOP, PROJECTOR, PHONE)}
    assert faults == {size: [] for size in faults}


@pytest.mark.parametrize("number", range(1, len(load_lessons()) + 1))
def test_every_lesson_step_is_drawn_and_fits(tab, number):
    for index, step in enumerate(load_lessons()[number - 1].steps, 1):
        tab.visit_address(
            f"lessons?lesson={number}&step={index}" + ("&guess=1" if step.question else "")
        )
        assert tab.page.locator("#alerts .error").all_inner_texts() == []
        assert tab.page.locator("#stage .js-plotly-plot").count() > 0
        assert tab.page.evaluate(FIND_CLIPPING) == [], step.title


def test_a_wide_table_stacks_its_rows_with_their_headers(tab):
    open_all_folds(tab.set_size(PHONE, False).visit_address("components?example=hitters"))
    table = tab.page.locator('[data-layout="stacked"]').first
    headers = table.locator("thead th").all_text_contents()
    cells = table.locator("tbody tr").first.locator("td")
    assert cells.evaluate_all("all => all.map(cell => cell.dataset.label)") == headers[1:]


@pytest.mark.parametrize(
    ("address", "size", "scheme"),
    [
        ("?open=basis&open=points", LAPTOP, "light"),
        ("?example=joints&group=surface&play=1&exclude=2", PHONE, "dark"),
        ("lines?example=assays", PHONE, "light"),
        ("components?example=penguins", LAPTOP, "dark"),
        ("regression", LAPTOP, "light"),
        ("lessons", PHONE, "dark"),
        ("lessons?lesson=6", LAPTOP, "dark"),
        ("?data=file", LAPTOP, "light"),
    ],
)
def test_axe_finds_nothing_serious(tab, address, size, scheme):
    tab.page.emulate_media(color_scheme=scheme)
    tab.set_size(size, False).visit_address(address)
    if address == "?data=file":
        tab.upload_file("a.csv", "a,b\n1,2\n2,1\n4,4\n").send_change({"open": ["preview"]})
        assert tab.page.evaluate(FIND_CLIPPING) == []
    tab.page.evaluate("document.querySelectorAll('details.section').forEach(d => d.open = true)")
    context = {
        "exclude": [[".chart > div"]]
    }  # one image to assistive technology, and slow to check
    violations = Axe().run(tab.page, context).response["violations"]
    serious = [item for item in violations if item["impact"] in ("serious", "critical")]
    assert [(item["id"], item["nodes"][0]["html"]) for item in serious] == []
