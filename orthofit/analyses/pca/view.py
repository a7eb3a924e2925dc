"""Components: principal components of any number of columns."""

from functools import partial

import numpy as np

from orthofit.analyses.flat.point_table import tabulate_farthest_rows
from orthofit.analyses.flat.score_plot import ScorePlot
from orthofit.components.blocks import (
    Action,
    Block,
    Buttons,
    Chart,
    Group,
    Legend,
    LegendKey,
    Text,
    View,
    build_card,
)
from orthofit.components.figures.base import get_group_colour
from orthofit.components.formatting import format_percent
from orthofit.core.analysis import Controls
from orthofit.core.menus import (
    configure_group_menu,
    get_or_default,
    list_numeric_columns,
)
from orthofit.core.point_layers import build_legend, describe_thinning
from orthofit.core.scene_blocks import SCENE_BUTTONS
from orthofit.data.table import Table
from orthofit.fitting.arrays import Matrix

from .blocks import build_summary, tabulate_weights
from .compute import ALL_VARIABLES, PcaResult, get_max_kept, resolve_variables
from .figures import (
    MAX_CURVES,
    MAX_HEAT_MAP_SIZE,
    MAX_PANELS,
    draw_heat_map,
    draw_scree_chart,
    draw_weight_curves,
)
from .settings import PcaSettings

MAX_TABULATED_VARIABLES = 25


def configure_controls(table: Table | None, settings: PcaSettings) -> Controls:
    controls: Controls = {}
    if table:
        selected = get_or_default(lambda: resolve_variables(table, settings), [])
        controls["variables"] = {"options": list_numeric_columns(table), "value": selected}
        controls |= configure_group_menu(table, settings.group)
    return controls


def build_view(result: PcaResult, settings: PcaSettings) -> View:
    decomposition = result.pca
    count = len(decomposition.spreads)
    axis_components = [
        min(k, count) - 1 for k in (settings.pc_x, settings.pc_y, settings.pc_z)[:count] if k
    ]
    plot = ScorePlot(result.flat, axis_components)
    matrix = "Correlation" if decomposition.standardised else "Covariance"
    limit_note = []
    if decomposition.p > MAX_HEAT_MAP_SIZE:
        text = f"{MAX_HEAT_MAP_SIZE} evenly spaced variables of {decomposition.p:,}."
        limit_note.append(Text(text, "aside"))
    shares = ", ".join(
        f"PC{k} {format_percent(v)}" for k, v in enumerate(decomposition.explained[:5], 1)
    )
    size = "large" if 12 < decomposition.p <= 20 else "medium"  # room to name every variable
    cards = [
        _build_scores_card(plot, settings),
        build_card(
            "Scree chart",
            Chart(
                "scree",
                f"Shares of the variance: {shares}",
                partial(draw_scree_chart, result),
                size,
            ),
            Legend(
                [
                    LegendKey("square", "accent", "kept"),
                    LegendKey("line", "ink", "cumulative"),
                    LegendKey("line dashed", "below", "chance (parallel analysis)"),
                ]
            ),
        ),
        build_card(
            f"{matrix} matrix",
            Chart(
                "matrix-map", _describe_strongest_pair(result), partial(draw_heat_map, result), size
            ),
            *limit_note,
        ),
        _build_weights_card(
            result, "Eigenvectors", "weights that make each component", decomposition.components.T
        ),
        _build_weights_card(
            result, "Loadings", "correlations of variables with components", decomposition.loadings
        ),
        _build_variables_card(plot),
    ]
    if result.flat.whole.fit:
        rows = tabulate_farthest_rows(result.flat, 10, values=decomposition.p <= 8)
        cards.append(build_card(f"Rows farthest from the {result.flat.noun}", *rows, wide=True))
    numbers = [{"value": k, "label": f"PC{k}"} for k in range(1, min(count, 50) + 1)]
    controls: Controls = {
        name: {"options": numbers, "value": k + 1 if k >= 0 else None}
        for name, k in zip(("pc_x", "pc_y", "pc_z")[:count], [*axis_components, -1], strict=False)
    }
    if get_max_kept(decomposition) > 1:
        controls["keep"] = {"max": get_max_kept(decomposition), "value": result.flat.method.dim}
    select_all = Buttons([Action("All numeric", {"variables": ALL_VARIABLES})])
    return View(
        [Group("cards", cards)],
        build_summary(result),
        lambda: _collect_facts(result),
        controls,
        [select_all],
    )


def _build_scores_card(plot: ScorePlot, settings: PcaSettings) -> Group:
    is_3d = len(plot.components) == 3
    names = ", ".join(f"PC{k + 1}" for k in plot.components)
    share = format_percent(plot.result.pca.explained[sorted(set(plot.components))].sum())
    description = f"Each row's scores on {names}, which hold {share} of the variance."
    arrows = ""
    if settings.arrows:
        arrows = " Arrows are the variables' eigenvector weights, on one common scale."
    return build_card(
        "Scores",
        Buttons(SCENE_BUTTONS if is_3d else ()),
        Chart("scores", description, partial(plot.draw_biplot, settings.arrows), "large"),
        build_legend(plot.layers),
        Text(description + arrows, "aside"),
        *describe_thinning(plot.result.sample, plot.drawn),
        wide=True,
    )


def _build_weights_card(result: PcaResult, name: str, meaning: str, values: Matrix) -> Group:
    title = f"{name}: {meaning}"
    if result.pca.p <= MAX_TABULATED_VARIABLES:
        return build_card(title, *tabulate_weights(result, name, values))
    largest = result.sample.names[int(np.nanargmax(np.abs(values[:, 0])))]
    keys = [
        LegendKey("line", get_group_colour(k), f"PC{k + 1}")
        for k in range(min(result.pca.rank, MAX_CURVES))
    ]
    description = f"{title}, as curves. For PC1 the largest is at {largest}."
    return build_card(
        title,
        Chart(name.lower(), description, partial(draw_weight_curves, result, values, name[:-1])),
        Legend(keys),
    )


def _build_variables_card(plot: ScorePlot) -> Group:
    result, k = plot.result, plot.components[0]
    strength = np.nan_to_num(np.abs(result.pca.loadings[:, k]))
    columns = sorted(np.argsort(-strength, kind="stable")[:MAX_PANELS].tolist())
    closest = result.sample.names[int(strength.argmax())]
    description = f"PC{k + 1} follows {closest} most closely."
    if len(columns) < result.pca.p:
        description += f" These are the {len(columns)} variables most correlated with it."
    size = "medium" if len(columns) <= 4 else "large"
    blocks: list[Block] = [
        Chart("against", description, partial(plot.draw_against_variables, columns), size),
        Text(description, "aside"),
    ]
    return build_card(f"PC{k + 1} against each variable", *blocks, wide=True)


def _describe_strongest_pair(result: PcaResult) -> str:
    names = result.sample.names[:MAX_HEAT_MAP_SIZE]
    matrix = np.triu(np.nan_to_num(result.pca.compute_correlation(range(len(names)))), 1)
    i, j = np.unravel_index(np.abs(matrix).argmax(), matrix.shape)
    return f"Heat map. {names[i]} and {names[j]} have a correlation of {matrix[i, j]:.2f}."


def _collect_facts(result: PcaResult) -> dict[str, str]:
    decomposition, names = result.pca, result.sample.names
    weights = np.abs(decomposition.components[0])
    return {
        f"pc{k}": format_percent(share) for k, share in enumerate(decomposition.explained[:3], 1)
    } | {
        "p": f"{decomposition.p:,}",
        "widest": names[int(decomposition.sd.argmax())],
        "top_weight": f"{weights.max():.2f}",
        "least_weight": f"{weights.min():.2f}",
    }
