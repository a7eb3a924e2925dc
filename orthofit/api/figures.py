"""The page's figure dicts as plotly Figures that work outside the page."""

import base64
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
import plotly.graph_objects as go

from orthofit.components.assets import ASSET_DIRECTORY
from orthofit.components.blocks import Block, Chart, Fold, Group

_VARIABLE = re.compile(r"var\(--([\w-]+)\)")


def iterate_charts(blocks: Sequence[Block]) -> Iterator[Chart]:
    """Yield the charts among `blocks`, in display order."""
    for block in blocks:
        if isinstance(block, Chart):
            yield block
        elif isinstance(block, Group):
            yield from iterate_charts(block.blocks)
        elif isinstance(block, Fold):
            yield from iterate_charts(block.build())


def to_plotly_figure(chart: Chart) -> go.Figure:
    """Return the figure of `chart`, with the light theme's colours and with NumPy arrays."""
    figure = go.Figure(_resolve_values(chart.build()))
    paper = _load_theme()["paper"]
    figure.update_layout(template="none", paper_bgcolor=paper, plot_bgcolor=paper)
    if figure.layout.dragmode is False:  # the page turns zooming off
        figure.layout.dragmode = None
    return figure


@cache
def _load_theme() -> dict[str, str]:
    """Return the first definition of each CSS variable, which is the light theme's."""
    stylesheet = (ASSET_DIRECTORY / "theme.css").read_text(encoding="utf-8")
    definitions = re.findall(r"--([\w-]+):\s*([^;]+);", stylesheet)
    return dict(reversed(definitions))


def _resolve_values(value: Any) -> Any:
    if isinstance(value, str):
        while (match := _VARIABLE.fullmatch(value)) and match[1] in _load_theme():
            value = _load_theme()[match[1]]
        return value
    if isinstance(value, list | tuple):
        return list(map(_resolve_values, value))
    if not isinstance(value, dict):
        return value
    if "bdata" not in value:
        return {key: _resolve_values(item) for key, item in value.items()}
    array = np.frombuffer(base64.b64decode(value["bdata"]), "<" + value["dtype"])
    return array.reshape([int(size) for size in value.get("shape", "-1").split(",")])
