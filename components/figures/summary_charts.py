"""The small chart of variance shares beside the scene."""

from orthofit.components.blocks import Figure
from orthofit.components.formatting import format_share
from orthofit.fitting.arrays import Vector

from .base import build_figure, draw_bars, get_colour

HIDDEN_AXIS = {"visible": False, "fixedrange": True}


def draw_variance_bars(explained: Vector, kept_count: int) -> Figure:
    """Return each component's share of the variance, with the left-over ones in grey."""
    positions, shares = list(range(len(explained))), explained.tolist()
    trace = draw_bars(
        positions,
        explained,
        ["accent" if i < kept_count else "left" for i in positions],
        text=[f"<b>{format_share(share)}</b>" for share in shares],
        textposition="outside",
        textfont={"color": get_colour("ink"), "size": 14},
        cliponaxis=False,
        hoverinfo="skip",
    )
    names = [f"PC{i + 1}<br>{'kept' if i < kept_count else 'left over'}" for i in positions]
    return build_figure(
        [trace],
        xaxis={"tickvals": positions, "ticktext": names, "fixedrange": True},
        yaxis=HIDDEN_AXIS | {"range": [0, shares[0] * 1.22]},
        margin={"l": 0, "r": 0, "t": 2, "b": 38},
        bargap=0.18,
        barcornerradius=4,
    )
