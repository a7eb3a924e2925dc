"""Run benchmarks, each in its own process, and print their Markdown tables."""

import argparse
import os
import subprocess
import sys
import time

from .processes import ROOT

QUICK = "--quick"
# Each name's module with its arguments, and the further arguments of its quick mode.
BENCHMARKS = {
    "slider": ("slider", QUICK),
    "upload": ("traffic upload", QUICK),
    "served": ("traffic served", QUICK),
    "bytes": ("traffic bytes", QUICK),
    "pca": ("fits pca", QUICK),
    "validation": ("fits validation", QUICK),
    "flat": ("flat_speed", QUICK),
    "planes": ("planes", QUICK),
    "lines": ("lines", QUICK),
    "dataframes": ("dataframes", ""),
    "reader": ("reader", ""),
    "schema": ("schema", ""),
    "load-students": ("load_test", QUICK),
    "load-classroom": ("classroom", ""),
    "load-uploads": ("uploads repeated", QUICK),
    "load-scan": ("uploads scan", QUICK),
    "width-page": ("width_page", QUICK),
    "width-library": ("width_library", QUICK),
    "width-commands": ("width_commands commands", QUICK),
    "width-start": ("width_commands start", QUICK),
    "width-read": ("width_commands read", QUICK),
    "million": ("traffic million", QUICK),
}
OPT_IN = ("million",)  # The baseline app takes minutes on it.
GROUPS = {
    "all": [name for name in BENCHMARKS if name not in OPT_IN],
    "targets": ["slider", "upload", "served", "bytes", "pca", "validation"],
}


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    choices = f"{', '.join([*GROUPS, *BENCHMARKS])}, or the start of a name (default: all)"
    parser.add_argument("names", nargs="*", default=["all"], metavar="NAME", help=choices)
    parser.add_argument(QUICK, action="store_true", help="small inputs and few repeats")
    arguments = parser.parse_args()
    selected = []
    for prefix in arguments.names:
        matches = GROUPS.get(prefix) or [name for name in BENCHMARKS if name.startswith(prefix)]
        if not matches:
            parser.error(f"{prefix} is not one of {choices}")
        selected += matches
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed copy is compiled once.
    failed = [name for name in dict.fromkeys(selected) if not run_benchmark(name, arguments.quick)]
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


def run_benchmark(name, is_quick):
    """Run one benchmark, and return whether it exited normally."""
    command, quick_arguments = BENCHMARKS[name]
    words = f"benchmarks.{command} {quick_arguments if is_quick else ''}".split()
    print(f"\n# {name}: `python -m {' '.join(words)}`", flush=True)
    start_time = time.monotonic()
    exit_status = subprocess.call([sys.executable, "-m", *words], cwd=ROOT)
    print(f"\n{name} took {time.monotonic() - start_time:.0f} s.", flush=True)
    return exit_status == 0


if __name__ == "__main__":
    main()
