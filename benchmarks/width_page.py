"""Every other action in the page, from the gesture to its first chart and to its last."""

import time
from dataclasses import dataclass
from functools import partial
from urllib.parse import parse_qs, urlsplit

from orthofit.lessons.loader import load_lessons

from .apps import TimedTab, open_chromium
from .inputs import generate_survey, generate_wide_columns, generate_xyz_columns, write_table
from .processes import create_temporary_directory, serve_with_empty_store
from .report import Part, format_megabytes, format_samples, format_slow_flag, run_parts
from .usage import measure_memory

HEADERS = ("Action", "First chart", "Every chart, first time", "Again", "Flag")
REPEAT_COUNT = 3
MAX_SERVER_BYTES = 1.5e9
# The page is marked busy from a gesture until its last chart is drawn.
IS_DONE = """((hasBegun) => () => {
    const busy = document.body.hasAttribute("aria-busy");
    return (hasBegun ||= busy) && !busy;
})(false)"""
PAGES = ("planes", "lines", "components", "regression", "lessons", "fit")
LINES = ("x_on_y", "orthogonal", "sma", "deming", "york", "y_on_x")
SWITCHES = ("robust", "cone", "axes", "ols", "scale")
EXPORTS = ("csv", "xlsx", "report", "python")


@dataclass
class ActionTimer:
    """One tab, and the seconds that each named action has taken to its first and last chart."""

    tab: TimedTab
    seconds: dict[str, list[tuple[float, float]]]

    def time_action(self, action, gesture, event="pointerdown"):
        self.tab.wait_for_rest()

        def run_gesture():
            self.tab.page.evaluate("stopwatch.trackFirstChart()")
            gesture()

        last_chart = self.tab.time_gesture(run_gesture, event, until=IS_DONE, timeout=300)
        first_chart = self.tab.page.evaluate("stopwatch.readFirstChartSeconds()") or last_chart
        if errors := self.tab.page.locator("#alerts .error").all_inner_texts():
            action += f" (refused: {errors[0]})"
        self.seconds.setdefault(action, []).append((first_chart, last_chart))

    def time_click(self, action, selector):
        self.time_action(action, partial(self.tab.page.locator(selector).first.click, force=True))

    def time_upload(self, action, path):
        self.time_action(action, partial(self.tab.page.set_input_files, "#file", path), "change")

    def time_option(self, action, control, option):
        self.tab.page.click(f"#{control}")
        self.time_click(action, f'.dash-dropdown-content :text-is("{option}")')

    def time_page(self, page):
        self.time_click(f"Switch to the {page} page", f'nav [data-page="{page}"]')

    def time_export(self, kind):
        """A download paints nothing, so this is timed from outside, until it starts or fails."""
        page = self.tab.page
        page.click("#export summary")
        button = page.locator(f'[data-do="export:{kind}"]').first
        button.hover()
        start = time.perf_counter()
        with page.expect_download(timeout=300_000):
            button.click(force=True)
        self.seconds.setdefault(f"Export {kind}", []).append((time.perf_counter() - start,) * 2)


def time_survey_actions(timer, path):
    timer.time_upload("Upload", path)
    for name in SWITCHES:
        timer.time_click(f"Turn on {name}", f"#{name} label")
        timer.tab.page.click(f"#{name} label")
        timer.tab.wait_until_idle()
    for kind in EXPORTS:
        timer.time_export(kind)
    timer.time_option("Fit each of four groups", "group", "site")
    for page in PAGES:
        timer.time_page(page)
    timer.tab.open_address("lines?data=file&x=x&y=y&sx=0.3&sy=0.4")
    for method in LINES:
        if method == "york":
            timer.tab.open_address("lines?data=file&x=x&y=y&sx=sx&sy=sy&line=sma")
        timer.time_click(f"Line: {method}", f'#line label:has(input[value="{method}"])')


def time_wide_actions(timer, path):
    timer.time_upload("Upload", path)
    timer.time_page("components")
    timer.time_click("Use the correlation matrix", '#matrix label:has(input[value="correlation"])')
    timer.time_page("regression")
    timer.time_click("Choose PLS", '#method label:has(input[value="pls"])')
    timer.time_click("Leave one out", "#loo label")


def time_upload_only(timer, path):
    timer.time_upload("Upload", path)


def time_sketch_drag(timer, _):
    page = timer.tab.open_address("lines?data=sketch").page
    x, y = page.evaluate(
        """() => {
            const plot = document.querySelector("[data-sketch]").firstChild;
            const {xaxis, yaxis} = plot._fullLayout;
            const box = plot.querySelector(".nsewdrag").getBoundingClientRect();
            const [x, y] = plot.layout.meta.sketch[3];
            return [box.left + xaxis.l2p(x), box.top + yaxis.l2p(y)];
        }"""
    )
    page.mouse.move(x, y)
    page.mouse.down()
    for step in (1, 2, 3):
        timer.time_action("Drag a point", partial(page.mouse.move, x + 10 * step, y), "pointermove")
    page.mouse.up()


def time_lesson_steps(number, timer):
    page = timer.tab.open_address(f"lessons?lesson={number}").page
    next_button = page.locator('#lesson [data-do="next"]')
    while (label := next_button.inner_text()) != "Finish":
        step = parse_qs(urlsplit(page.url).query).get("step", ["1"])[0]
        timer.time_action(
            f"Lesson {number}: {label} from step {step}",
            partial(page.keyboard.press, "PageDown"),
            "keydown",
        )


def measure_actions(script, file, is_large, is_quick):
    """Yield a row for each action of `script`. Each round has new data, so no result is cached."""
    seconds = {}
    with (
        create_temporary_directory() as directory,
        serve_with_empty_store() as (url, process, _),
        open_chromium() as browser,
    ):
        for seed in range(1 if is_quick or is_large or not file else REPEAT_COUNT):
            path = file and write_table(directory / file[0], file[1](seed))
            tab = TimedTab(browser, url).load_scene()
            script(ActionTimer(tab, seconds), path)
            tab.page.context.close()
        peak_bytes = measure_memory(process, peak=True)
    for action, rounds in seconds.items():
        first_chart, (first, *later) = zip(*rounds, strict=True)
        timings = format_samples(first_chart), format_samples([first])
        flag = "" if is_large else format_slow_flag(later or [first])
        yield action, *timings, format_samples(later) if later else "–", flag
    if is_large:
        flag = "**over 1.5 GB**" if peak_bytes > MAX_SERVER_BYTES else ""
        yield "The server's peak memory", "–", format_megabytes(peak_bytes), "–", flag


def time_all_lessons(timer, _):
    for number in range(1, len(load_lessons()) + 1):
        time_lesson_steps(number, timer)


def define_part(title, script, name=None, generate=None, *sizes, is_large=False):
    file = name and (name, partial(generate, *sizes))
    return Part(f"Page: {title}", HEADERS, partial(measure_actions, script, file, is_large))


SURVEY = time_survey_actions, "a.csv", generate_survey
WIDE = time_wide_actions, "a.csv", generate_wide_columns
WORKBOOK = time_upload_only, "a.xlsx", generate_survey
XYZ = time_upload_only, "a.csv", generate_xyz_columns
PARTS = {
    "small": define_part("180 rows", *SURVEY, 180),
    "large": define_part("300,000 rows", *SURVEY, 300_000, is_large=True),
    "wide-small": define_part("80 × 25", *WIDE, 80, 24),
    "wide-large": define_part("150 × 3,000", *WIDE, 150, 2_999, is_large=True),
    "book-small": define_part("workbook, 180 rows", *WORKBOOK, 180),
    "book-large": define_part("workbook, 70,000 rows", *WORKBOOK, 70_000, is_large=True),
    "huge": define_part("5,000,000 rows", *XYZ, 5_000_000, is_large=True),
    "sketch": define_part("sketch", time_sketch_drag),
    "lessons": define_part("lessons", time_all_lessons),
}

if __name__ == "__main__":
    run_parts(__doc__, PARTS)
