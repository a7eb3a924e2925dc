"""A class on the default server: 100 students, each moving a slider twice a second."""

import random
import re
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.client import HTTPException
from itertools import count

import numpy as np

from .client import RequestError, Session
from .inputs import generate_wide_columns, generate_xyz_columns, to_csv
from .processes import serve_with_empty_store
from .report import Part, format_megabytes, format_number, format_verdict, run_parts
from .usage import measure_memory

HEADERS = (
    *("Beside the class", "Moves", "Errors", "Another's data", "Median", "95th percentile"),
    *("Slowest", "Long jobs", "Peak memory", "Target", "Result"),
)
STUDENT_COUNT = 100
MOVE_INTERVAL_SECONDS = 0.5
START_DELAY_SECONDS = 5  # from the last student's arrival to the first move
DURATION_SECONDS, QUICK_DURATION_SECONDS = 30, 8


class Student(Session):
    """Each has a different row count. Half generate their points; half upload and tilt a plane."""

    def __init__(self, url, index):
        self.row_count, self.rng = 30 + index, random.Random(index)
        super().__init__(url, f"?n={self.row_count}&seed={1000 + index}")
        self.names = [f"{axis}_of_{index}_" for axis in "abc"] if index % 2 else []
        if self.names:
            content = to_csv(generate_xyz_columns(self.row_count, index, self.names))
            self.upload(f"{self.names[0]}.csv", content, {"play": True, "reveal": True})
        self.latencies, self.errors, self.foreign_reply_count = [], [], 0

    def move(self):
        """Move a slider, and check that the reply holds this student's data."""
        control, low, high = ("tilt", 1, 90) if self.names else ("r_xz", -0.9, 0.9)
        value = round(self.rng.uniform(low, high), 2)
        reply = self.move_slider(value, control)
        options = reply["controls"].get("column_0", {}).get("options", ())
        points_used = re.search(r"Points used\D+(\d+)", reply["slots"]["summary"])
        self.foreign_reply_count += not (
            points_used
            and int(points_used[1]) == self.row_count
            and reply["controls"][control]["value"] == value
            and {option["value"] for option in options} - set("xyz") == set(self.names)
        )

    def run(self, start_time, seconds):
        """As in the page, moves made during a request merge. Each counts from its own time."""
        offset = self.rng.uniform(0, MOVE_INTERVAL_SECONDS)
        move_times = list(start_time + np.arange(offset, seconds, MOVE_INTERVAL_SECONDS))
        while move_times:
            time.sleep(max(0, move_times[0] - time.perf_counter()))
            send_time = max(move_times[0], time.perf_counter())
            try:
                self.move()
            except (RequestError, OSError, HTTPException) as error:
                self.errors.append(repr(error))
                self.http.close()
            while move_times and move_times[0] <= send_time:
                self.latencies.append(time.perf_counter() - move_times.pop(0))


def prepare_upload(url):
    """Return a job that uploads and opens 5,000,000 rows, and then removes them."""
    session, content = Session(url), to_csv(generate_xyz_columns(5_000_000))

    def upload_and_remove(_):
        session.upload("huge.csv", content)
        session.send_changes({"remove": True})

    return upload_and_remove


def prepare_validation(url):
    """Return a job that runs a 100-fold cross-validation with the seed that it receives."""
    session = Session(url)
    session.upload("wide.csv", to_csv(generate_wide_columns(2_000, 200)))
    change = {"page": "regression", "response": "response", "folds": 100}
    return lambda seed: session.send_changes(change | {"fold_seed": seed})


def time_repeated_job(job, start_time, end_time):
    """Run `job` without pause, and return the seconds that each run took."""
    time.sleep(max(0, start_time - time.perf_counter()))
    times = [time.perf_counter()]
    for run_index in count():
        job(run_index)
        times.append(time.perf_counter())
        if times[-1] > end_time:
            break
    return np.diff(times)


def measure_class(title, job_factories, target_seconds, is_quick):
    seconds = QUICK_DURATION_SECONDS if is_quick else DURATION_SECONDS
    with (
        serve_with_empty_store() as (url, process, _),
        ThreadPoolExecutor(STUDENT_COUNT + len(job_factories)) as threads,
    ):
        jobs = [prepare(url) for prepare in job_factories]
        time.sleep(1)  # Every HTTP process must be listening, or the first gets all connections.
        students = [Student(url, index) for index in range(STUDENT_COUNT)]
        start_time = time.perf_counter() + START_DELAY_SECONDS
        moves = [threads.submit(student.run, start_time, seconds) for student in students]
        end_time, durations = start_time + seconds, defaultdict(list)
        runs = [threads.submit(time_repeated_job, job, start_time, end_time) for job in jobs]
        for prepare, future in zip(job_factories, runs, strict=True):
            durations[prepare.__name__.removeprefix("prepare_")].extend(future.result())
        for future in moves:
            future.result()
        peak_bytes = measure_memory(process, peak=True)
    latencies = np.concatenate([student.latencies for student in students])
    errors = Counter(error for student in students for error in student.errors)
    foreign_count = sum(student.foreign_reply_count for student in students)
    percentiles = np.percentile(latencies, [50, 95, 100])
    job_summaries = [
        f"{name}: {len(values)} × {format_number(np.median(values))} s"
        for name, values in durations.items()
    ]
    yield (
        *(title, f"{len(latencies):,}", dict(errors) or 0, foreign_count),
        *(f"{format_number(1000 * latency)} ms" for latency in percentiles),
        "; ".join(job_summaries) or "–",
        format_megabytes(peak_bytes),
        f"{1000 * target_seconds:.0f} ms",
        format_verdict(percentiles[1] < target_seconds and not errors and not foreign_count),
    )


SCENARIOS = {
    "alone": ("Nothing", [], 0.1),
    "busy": (
        "5,000,000-row uploads and long cross-validations",
        [prepare_upload, prepare_validation],
        0.25,
    ),
    "queue": ("20 long cross-validations at once", [prepare_validation] * 20, 0.25),
}
PARTS = {
    name: Part(f"{STUDENT_COUNT} students: {name}", HEADERS, partial(measure_class, *scenario))
    for name, scenario in SCENARIOS.items()
}

if __name__ == "__main__":
    run_parts(__doc__, PARTS)
