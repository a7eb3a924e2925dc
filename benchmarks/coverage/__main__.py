"""Print how often each 95% interval contains the true value, as Markdown tables.

Run from the project's root: python -m benchmarks.coverage [TOPIC ...] [--samples N]
"""

import argparse
import importlib
import pkgutil
from pathlib import Path


def main() -> None:
    """Print the table of each topic that is named, or of all."""
    modules = pkgutil.iter_modules([str(Path(__file__).parent)])
    topics = [module.name for module in modules if not module.name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=", ".join(topics))
    parser.add_argument("--samples", type=int, help="simulated samples for each cell")
    arguments = parser.parse_args()
    if unknown := set(arguments.topics) - set(topics):
        parser.error(f"unknown topic {min(unknown)}: choose from {', '.join(topics)}")
    for topic in arguments.topics or topics:
        iterate_table = importlib.import_module(f"{__package__}.{topic}").iterate_table
        print(f"\n### {topic}\n")
        for line in iterate_table(arguments.samples) if arguments.samples else iterate_table():
            print(line, flush=True)


if __name__ == "__main__":
    main()
