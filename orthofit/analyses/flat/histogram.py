"""The histogram of distances, on a range that a few far points cannot stretch."""

import math

import numpy as np

from orthofit.components.blocks import Block, Chart, Figure, Heading, Text
from orthofit.components.figures.base import build_figure, draw_bars
from orthofit.components.figures.summary_charts import HIDDEN_AXIS
from orthofit.components.formatting import count_decimals, format_count, format_fixed, format_number
from orthofit.fitting.arrays import Vector

from .result import FlatResult

BIN_COUNT = 12
FENCE_WIDTH = 1.5  # beyond the first and last decile, in units of the range between them
QUANTILE_SAMPLE_SIZE = 20_000


def compute_bulk_range(distances: Vector) -> tuple[float, float]:
    """Return the range of the (n,) `distances` without those far from the rest."""
    sample = np.sort(distances[:: len(distances) // QUANTILE_SAMPLE_SIZE + 1])
    first, last = sample[len(sample) // 10], sample[-1 - len(sample) // 10]
    margin = FENCE_WIDTH * (last - first)
    is_inside = (distances >= first - margin) & (distances <= last + margin)
    bulk = distances[is_inside] if margin else distances
    return float(bulk.min()), float(bulk.max())


def build_histogram_blocks(result: FlatResult) -> list[Block]:
    """Return the histogram with its heading, or nothing if all distances are equal."""
    distances, is_signed = result.fit.distances, result.fit.normal is not None
    low, high = compute_bulk_range(distances)
    if not low < high:
        return []
    description = f"Histogram of the distances, whose RMS is {format_number(result.fit.rms)}"
    blocks: list[Block] = [
        Heading(f"{'Signed distance' if is_signed else 'Distance'} to the {result.noun}"),
        Chart(
            "distances",
            description,
            lambda: draw_histogram(distances, low, high, is_signed),
            "tiny",
        ),
    ]
    if len(far := distances[(distances < low) | (distances > high)]):
        farthest = format_number(float(far[np.abs(far).argmax()]), 3)
        note = f"Not shown: {format_count(len(far), 'point')} beyond this range, up to {farthest}."
        blocks.append(Text(note, "aside"))
    return blocks


def draw_histogram(distances: Vector, low: float, high: float, is_signed: bool) -> Figure:
    """Return the histogram of the distances from `low` to `high`. No bin straddles zero."""
    width = (high - low) / (BIN_COUNT - 1)
    start = math.floor(low / width) * width
    counts = np.histogram(distances, BIN_COUNT, (min(start, low), start + BIN_COUNT * width))[0]
    positions = np.arange(BIN_COUNT) + 0.5
    colours = ["below" if start + position * width < 0 else "above" for position in positions]
    zero = -start / width
    ticks = [1, zero, BIN_COUNT - 1] if 3 <= zero <= BIN_COUNT - 3 else [1, BIN_COUNT - 1]
    decimals = count_decimals(width * BIN_COUNT) + 1
    labels = [
        "0" if tick == zero else format_fixed(start + tick * width, decimals) for tick in ticks
    ]
    hover = "%{y:,d} points<extra></extra>"
    return build_figure(
        [draw_bars(positions, counts, colours if is_signed else "point", hovertemplate=hover)],
        xaxis={"tickvals": ticks, "ticktext": labels, "range": [0, BIN_COUNT], "fixedrange": True},
        yaxis=HIDDEN_AXIS,
        margin={"l": 0, "r": 0, "t": 2, "b": 22},
        bargap=0.1,
    )
