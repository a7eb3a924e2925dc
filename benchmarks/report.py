"""Taking samples, and printing them as Markdown tables."""

import argparse
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np

INSTANT_SECONDS = 0.3  # the target for an action on a small table


def time_call(function):
    """Return the seconds that `function()` takes."""
    start_time = time.perf_counter()
    function()
    return time.perf_counter() - start_time


def sample_alternately(measures, repeats):
    """Return `repeats` samples of each measure, interleaved so that drift affects all alike."""
    rounds = [[measure() for measure in measures] for _ in range(repeats)]
    return [list(samples) for samples in zip(*rounds, strict=True)]


def format_number(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def format_samples(samples, unit=""):
    """Return the median, the quartiles and the count. With no `unit`, the samples are seconds."""
    scale, unit = (1, unit) if unit else (1, "s") if median(samples) >= 1 else (1000, "ms")
    low, middle, high = (format_number(scale * q) for q in np.percentile(samples, [25, 50, 75]))
    quartiles = f" ({low}–{high}, n = {len(samples)})" if len(samples) > 1 else ""
    return f"{middle} {unit}{quartiles}"


def format_megabytes(size):
    return f"{format_number(size / 1e6)} MB"


def format_verdict(is_met):
    return "met" if is_met else "**missed**"


def format_slow_flag(samples):
    """Return a flag if the median of `samples` exceeds `INSTANT_SECONDS`."""
    return f"**over {1000 * INSTANT_SECONDS:.0f} ms**" if median(samples) > INSTANT_SECONDS else ""


def print_table(title, headers, rows):
    """Print each row as soon as it is measured."""
    print(f"\n## {title}\n\n| {' | '.join(headers)} |\n|{'---|' * len(headers)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


@dataclass(frozen=True)
class Part:
    """One table of a benchmark. `measure(is_quick)` yields its rows."""

    title: str
    headers: Sequence[str]
    measure: Callable[[bool], Iterable[Iterable[object]]]


def run_parts(description, parts):
    """Print the tables of the `parts` that the command line names, by default all."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("names", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--quick", action="store_true", help="small inputs and few repeats")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(parts):
        parser.error(f"{min(unknown)} is not one of {', '.join(parts)}")
    if arguments.quick:
        print("\nQuick mode: the inputs are reduced, so the targets do not apply.")
    for part in map(parts.get, arguments.names or parts):
        print_table(part.title, part.headers, part.measure(arguments.quick))


@dataclass(frozen=True)
class Comparison:
    """A row that compares Orthofit with a peer. Samples are seconds, or rates if `unit` is set."""

    HEADERS = ("Work", "Orthofit", "Peer", "Ratio", "Target", "Result")
    NO_PEER = ("not run: ../shared/baseline_app.py is absent", "–")

    work: str
    target: float
    samples: list[float]
    peer_samples: list[float] | None = None
    unit: str = ""

    def __iter__(self):
        yield from (self.work, format_samples(self.samples, self.unit))
        if not self.peer_samples:
            yield from (*self.NO_PEER, f"{self.target:g}×", "unknown")
            return
        ratio = (median(self.peer_samples) / median(self.samples)) ** (-1 if self.unit else 1)
        yield from (format_samples(self.peer_samples, self.unit), f"{format_number(ratio)}×")
        yield from (f"{self.target:g}×", format_verdict(ratio >= self.target))
