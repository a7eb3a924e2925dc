"""The server's memory and disk over a thousand uploads, and for one very large scan."""

import time
from functools import partial

from .client import RequestError, Session
from .inputs import generate_cloud, generate_xyz_columns, to_csv, to_laz
from .processes import serve_with_empty_store
from .report import (
    Part,
    format_megabytes,
    format_number,
    format_samples,
    format_verdict,
    run_parts,
    time_call,
)
from .usage import measure_directory, measure_memory

CHECKPOINT_COUNT, TAB_COUNT, ROW_COUNT = 5, 20, 2_000
SMALL_STORE = {"ORTHOFIT_STORE_MB": "10", "ORTHOFIT_STORE_HOURS": str(1 / 3600)}
MAX_SCAN_BYTES = 2e9


def is_bounded(sizes, tolerance):
    """Whether `sizes` grows by less than `tolerance` after its second checkpoint."""
    return sizes[-1] - max(sizes[:2]) < tolerance


def measure_series(title, upload_count, removes_each, env):
    memory_sizes, disk_sizes, refusal_count = [], [], 0
    with serve_with_empty_store(**env) as (url, process, directory):
        tabs = [Session(url) for _ in range(TAB_COUNT)]
        for index in range(upload_count):
            tab = tabs[index % TAB_COUNT]
            if removes_each:
                tab.send_changes({"remove": True})
            else:
                tab.state = {}
            try:
                tab.upload("points.csv", to_csv(generate_xyz_columns(ROW_COUNT, index)))
            except RequestError as error:
                if "store is full" not in str(error) and "expired" not in str(error):
                    raise
                refusal_count += 1
                time.sleep(0.05)
            if (index + 1) % (upload_count // CHECKPOINT_COUNT) == 0:
                memory_sizes.append(measure_memory(process))
                disk_sizes.append(measure_directory(directory))
    is_met = is_bounded(memory_sizes, memory_sizes[0] / 10) and is_bounded(disk_sizes, 2**20)
    series = (
        ", ".join(format_number(size / 1e6) for size in sizes)
        for sizes in (memory_sizes, disk_sizes)
    )
    return f"{upload_count:,}, {title}", *series, refusal_count, format_verdict(is_met)


def measure_repeated_uploads(is_quick):
    upload_count = 100 if is_quick else 1_000
    title = f"from {TAB_COUNT} tabs, each removing its last {ROW_COUNT:,}-row file"
    yield measure_series(title, upload_count, True, {})
    title = "each abandoned, in a 10 MB store that keeps them for a second"
    yield measure_series(title, upload_count, False, SMALL_STORE)


def measure_scan(is_quick):
    point_count = 500_000 if is_quick else 10_000_000
    content = to_laz(generate_cloud(point_count))
    for page in ("fit", "planes"):
        with serve_with_empty_store() as (url, process, _):
            session = Session(url, "" if page == "fit" else page)
            seconds = time_call(partial(session.upload, "scan.laz", content))
            peak_bytes = measure_memory(process, peak=True)
        yield (
            f"{point_count:,} points, {format_megabytes(len(content))} of LAZ, on {page}",
            format_samples([seconds]),
            format_megabytes(peak_bytes),
            format_verdict(peak_bytes < MAX_SCAN_BYTES),
        )


PARTS = {
    "repeated": Part(
        "Repeated uploads, at each fifth",
        ("Uploads", "Memory, MB", "Disk, MB", "Refused as full or expired", "Bounded"),
        measure_repeated_uploads,
    ),
    "scan": Part(
        "A scan, from the upload's first byte to the reply, on a cold server",
        ("Scan", "Time", "Sum of all processes' peak memory", "Under 2 GB"),
        measure_scan,
    ),
}

if __name__ == "__main__":
    run_parts(__doc__, PARTS)
