"""One step of a correlation slider, from the key press to the painted scene."""

from functools import partial

from .apps import TimedTab, open_chromium, serve_both
from .report import Comparison, Part, run_parts, sample_alternately


def time_step(tab):
    """Each step is to a value that is new to the server, so no reply comes from a cache."""
    return tab.time_gesture(partial(tab.page.keyboard.press, "ArrowLeft"), "keydown")


def time_steps(tab, count):
    """Return the seconds of `count` steps, each pressed as soon as the last is painted."""
    seconds = [time_step(tab) for _ in range(count)]
    tab.wait_for_rest()
    return seconds


def compare_slider(point_count, target, is_quick):
    step_count, series_count = (3, 1) if is_quick else (9, 2)
    work = f"Slider, {point_count:,} points"
    with serve_both(point_count) as urls, open_chromium() as browser:
        tabs = [TimedTab(browser, url).load_scene() for url in urls]
        for tab in tabs:
            tab.page.focus('#r_xz [role="slider"]')
            time_steps(tab, 1)
        samples = sample_alternately([partial(time_steps, tab, 1) for tab in tabs], step_count)
        from_rest = [[series[0] for series in app_samples] for app_samples in samples]
        yield Comparison(f"{work}, from rest", target, *from_rest)
        measures = [partial(time_steps, tab, 1 + step_count) for tab in tabs]
        in_succession = [
            [seconds for series in app_samples for seconds in series[1:]]
            for app_samples in sample_alternately(measures, series_count)
        ]
        yield Comparison(f"{work}, in quick succession", target, *in_succession)


PARTS = {
    name: Part(
        f"Slider, {count:,} points", Comparison.HEADERS, partial(compare_slider, count, target)
    )
    for name, count, target in (("small", 50, 2.5), ("large", 10_000, 8))
}

if __name__ == "__main__":
    run_parts(__doc__, PARTS)
