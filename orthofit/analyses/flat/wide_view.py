"""The view of a flat in more than three variables."""

from functools import partial

from orthofit.components.blocks import Block, Buttons, Chart, Group, Text, View
from orthofit.core.point_layers import build_legend, describe_thinning
from orthofit.core.scene_blocks import SCENE_BUTTONS

from .blocks import build_summary
from .group_blocks import tabulate_groups
from .offers import list_offers
from .result import FlatResult
from .score_plot import ScorePlot
from .settings import FlatSettings


def build_wide_view(result: FlatResult, settings: FlatSettings) -> View:
    """Return the scores on the leading components, with the summary of the fit."""
    components = list(range(min(len(result.pca.spreads), 3)))
    plot = ScorePlot(result, components)
    description = f"Each row's scores on the first {len(components)} of the principal components."
    stage: list[Block] = [
        Buttons(SCENE_BUTTONS if len(components) == 3 else ()),
        Group("notes", list_offers(result, settings)),
        Chart("scores", description, partial(plot.draw_biplot, False), "fill"),
        build_legend(plot.layers),
        Text(description, "aside"),
        *describe_thinning(result.sample, plot.drawn),
        Group("tray", tabulate_groups(result)),
    ]
    return View(stage, build_summary(result, settings))
