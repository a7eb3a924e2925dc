"""Beside the baseline app: uploads, slider updates served, and the bytes of a page load."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from .apps import TimedTab, open_chromium, serve_both
from .client import BaselineSession, Session
from .inputs import generate_xyz_columns, write_table
from .processes import create_temporary_directory
from .report import (
    Comparison,
    Part,
    format_megabytes,
    format_verdict,
    run_parts,
    sample_alternately,
)

MAX_FIRST_LOAD_BYTES = 2_000_000
QUICK_ROW_COUNT = 5_000


def time_upload(tab, path):
    """Return the seconds from choosing the file, in a freshly loaded page, to its painted scene."""
    tab.load_scene()
    choose_file = partial(tab.page.set_input_files, "input[type=file]", path)
    seconds = tab.time_gesture(choose_file, "change", timeout=900)
    tab.page.evaluate("sessionStorage.clear()")
    tab.page.goto("about:blank")  # so that it takes no CPU from the other app's sample
    return seconds


def compare_uploads(row_count, target, repeats, is_quick):
    row_count, repeats = (QUICK_ROW_COUNT, 1) if is_quick else (row_count, repeats)
    with (
        create_temporary_directory() as directory,
        serve_both() as urls,
        open_chromium() as browser,
    ):
        path = write_table(directory / "cloud.csv", generate_xyz_columns(row_count))
        measures = [partial(time_upload, TimedTab(browser, url), path) for url in urls]
        samples = sample_alternately(measures, repeats)
    yield Comparison(f"Upload, {row_count:,} rows", target, *samples)


def measure_update_rate(sessions, rng, seconds=1.5):
    """Each client sends a request as soon as it has read the last reply. No value repeats."""

    def count_updates(session):
        update_count = 0
        while time.perf_counter() < start_time + seconds:
            session.move_slider(rng.uniform(-0.9, 0.9))
            update_count += 1
        return update_count

    with ThreadPoolExecutor(len(sessions)) as threads:
        start_time = time.perf_counter()
        return sum(threads.map(count_updates, sessions)) / (time.perf_counter() - start_time)


def compare_update_rates(is_quick):
    with serve_both() as urls:
        for label, client_count in (("one client", 1), ("a class of 30", 30)):
            measures = [
                partial(
                    measure_update_rate,
                    [cls(url) for _ in range(client_count)],
                    random.Random(client_count),
                )
                for cls, url in zip((Session, BaselineSession), urls, strict=False)
            ]
            rates = [samples[1:] for samples in sample_alternately(measures, 2 if is_quick else 8)]
            yield Comparison(f"Slider updates served to {label}", 4, *rates, unit="a second")


def measure_page_loads(browser, url, encodings):
    """Return the bytes that reach the browser, with headers, on a first load and on a second."""
    tab, sizes = TimedTab(browser, url), []
    network = tab.page.context.new_cdp_session(tab.page)
    network.send("Network.enable")
    tab.page.set_extra_http_headers({"Accept-Encoding": encodings})
    network.on("Network.loadingFinished", lambda event: sizes.append(event["encodedDataLength"]))
    tab.load_scene()
    first_size = sum(sizes)
    tab.page.goto("about:blank")
    tab.load_scene().page.context.close()
    return first_size, sum(sizes) - first_size


def compare_page_loads(is_quick):
    with serve_both() as urls, open_chromium() as browser:
        urls = urls[:1] if is_quick else urls
        loads = [measure_page_loads(browser, url, "gzip, deflate, br") for url in urls]
        gzipped = [measure_page_loads(browser, url, "gzip, deflate")[0] for url in urls]
    first, repeat = zip(*loads, strict=True)
    yield format_sizes("First load, bytes sent", first, MAX_FIRST_LOAD_BYTES)
    yield format_sizes("The same with gzip, as a class on http gets", gzipped, MAX_FIRST_LOAD_BYTES)
    yield format_sizes("Repeat visit, bytes sent (a tenth of the first)", repeat, first[0] / 10)


def format_sizes(work, sizes, max_bytes):
    size, *peer = sizes
    peer_cells = (format_megabytes(peer[0]), f"{peer[0] / size:.3g}×") if peer else ("–", "–")
    target = f"{format_megabytes(max_bytes)} at most"
    return work, format_megabytes(size), *peer_cells, target, format_verdict(size <= max_bytes)


PARTS = {
    "upload": Part("Upload", Comparison.HEADERS, partial(compare_uploads, 100_000, 30, 3)),
    "million": Part("Upload", Comparison.HEADERS, partial(compare_uploads, 1_000_000, 100, 1)),
    "served": Part("Updates served", Comparison.HEADERS, compare_update_rates),
    "bytes": Part("Bytes of a page load", Comparison.HEADERS, compare_page_loads),
}

if __name__ == "__main__":
    run_parts(__doc__, PARTS)
