"""A live class of simulated students on loopback: `python -m benchmarks.classroom`.

Each student has a connection of their own, polls as the page does, and on a change fetches the
whole step with its figures. Drawing in a browser is not included.
"""

import argparse
import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from threading import Event

import numpy as np

from orthofit.classroom.limits import MAX_STUDENTS, POLL_INTERVAL_MS

from .classroom_client import ClassTab, HttpTransport
from .processes import create_temporary_directory, find_free_port, run_orthofit

WAIT_TIMEOUT_SECONDS = 60
VOTING_SECONDS = 4
CHOICES = ("Cloud A", "Cloud B", "Cloud C")
STEPS = {
    "3-D scene (lesson 1, step 3)": {"lesson": 1, "step": 3},
    "Three panels (lesson 2, step 4)": {"lesson": 2, "step": 4},
    "Cross-validation (lesson 5, step 3)": {"lesson": 5, "step": 3},
    "Everyone's intervals (lesson 7, step 5)": {"lesson": 7, "step": 5},
    "Question (lesson 3, step 1)": {"lesson": 3, "step": 1},
}


class SimulatedStudent:
    """Polls until stopped, and repeats a gesture until the server has answered it."""

    def __init__(self, url, code):
        self.tab = ClassTab(HttpTransport(url)).join_class(code)
        self.tab.send_gesture("draw_sample")
        self.arrival_times = {}  # by address
        self.vote_time = self.choice = None
        self.error_count = 0

    def run(self, stop_event):
        delay = random.random() * POLL_INTERVAL_MS / 1000
        while not stop_event.wait(delay):
            delay = POLL_INTERVAL_MS / 1000
            try:
                if self.tab.poll_status():
                    self.arrival_times.setdefault(self.tab.reply["address"], time.monotonic())
                if self.vote_time and time.monotonic() >= self.vote_time:
                    self.tab.press_button(self.choice)
                    self.vote_time = None
            except ConnectionError:
                self.error_count += 1


def wait_until(predicate, teacher):
    """Keep the projector polling until `predicate()` is true."""
    deadline = time.monotonic() + WAIT_TIMEOUT_SECONDS
    while not predicate():
        if time.monotonic() > deadline:
            raise TimeoutError(f"The class did not catch up in {WAIT_TIMEOUT_SECONDS} s")
        time.sleep(POLL_INTERVAL_MS / 1000)
        with suppress(ConnectionError):
            teacher.poll_status()


def measure_step_change(teacher, students, change):
    """Return the seconds from the teacher's gesture until each student has the step."""
    start_time = time.monotonic()
    address = teacher.send_changes(change).reply["address"]
    address = address.partition("&class_seed")[0]

    def find_arrival(student):
        arrivals = student.arrival_times.copy().items()
        return next((at for each, at in arrivals if each.partition("&class_seed")[0] == address), 0)

    wait_until(lambda: all(map(find_arrival, students)), teacher)
    return np.array([find_arrival(student) for student in students]) - start_time


def count_lost_votes(teacher, students, restart_server):
    """Restart the server in the middle of a vote. Return the votes cast before that, and lost."""
    for student in students:
        student.choice = random.choice(CHOICES)
        student.vote_time = time.monotonic() + random.uniform(0, VOTING_SECONDS)
    time.sleep(VOTING_SECONDS / 2)
    early_count = sum(student.vote_time is None for student in students)
    restart_server()
    wait_until(lambda: not any(student.vote_time for student in students), teacher)
    expected = [sum(student.choice == choice for student in students) for choice in CHOICES]
    counted = teacher.press_button("Reveal").get_vote_counts()
    return early_count, int(np.abs(np.subtract(expected, counted)).sum())


def run_benchmark(student_count):
    """Yield the lines of a Markdown report."""
    with create_temporary_directory() as directory, ExitStack() as server:
        port, env = find_free_port(), {"ORTHOFIT_STORE": str(directory), "ORTHOFIT_WORKERS": "2"}

        def restart_server():
            server.close()
            return server.enter_context(run_orthofit(port, env))[0]

        url, stop_event = restart_server(), Event()
        teacher = ClassTab(HttpTransport(url), "lessons").start_class()
        students = [SimulatedStudent(url, teacher.code) for _ in range(student_count)]
        with ThreadPoolExecutor(student_count) as executor:
            futures = [executor.submit(student.run, stop_event) for student in students]
            try:
                yield f"| Step change, {student_count} students | Median | 95th percentile | Last |"
                yield "|---|---|---|---|"
                for title, change in STEPS.items():
                    seconds = measure_step_change(teacher, students, change)
                    cells = (f"{value:.2f} s" for value in np.percentile(seconds, [50, 95, 100]))
                    yield f"| {title} | {' | '.join(cells)} |"
                error_count = sum(student.error_count for student in students)
                early_count, lost_count = count_lost_votes(teacher, students, restart_server)
            finally:
                stop_event.set()
        for future in futures:
            future.result()
    yield ""
    yield (
        f"Failed requests before the restart: {error_count}. Votes cast before the restart: "
        f"{early_count} of {student_count}. Votes lost or miscounted: {lost_count}."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=200, help=f"1 to {MAX_STUDENTS}")
    student_count = parser.parse_args().students
    if not 1 <= student_count <= MAX_STUDENTS:
        parser.error(f"--students must be from 1 to {MAX_STUDENTS}")
    for line in run_benchmark(student_count):
        print(line, flush=True)


if __name__ == "__main__":
    main()
