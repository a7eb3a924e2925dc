"""Bias against variance for each number of components, on data with a known truth."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from orthofit.analyses.regression.settings import Method
from orthofit.components.blocks import (
    Action,
    Buttons,
    Chart,
    Figure,
    Heading,
    Legend,
    LegendKey,
    Stats,
    Text,
    View,
)
from orthofit.components.controls import EXPERIMENT, define_choice, define_slider
from orthofit.components.figures.base import (
    build_axis,
    build_figure,
    draw_curve,
    draw_markers,
    draw_reference_line,
)
from orthofit.components.formatting import format_number
from orthofit.core.analysis import Analysis, Progress
from orthofit.core.analysis_settings import AnalysisSettings, Reveal
from orthofit.core.cache import get_or_compute
from orthofit.core.fields import Setting
from orthofit.core.sheet import Sheet, create_sheet
from orthofit.data.table import Table
from orthofit.fitting.arrays import Vector
from orthofit.fitting.simulation import PREDICTORS, BiasVariance, bias_variance

ROW_COUNTS = {"leading": 30, "smallest": 100}
SAMPLE_COUNT = 200
ERROR_TOLERANCE = 0.1


class TradeoffSettings(AnalysisSettings):
    """The true model, and the method whose errors are shown."""

    signal: Annotated[
        Literal["leading", "smallest"],
        Setting(
            define_choice(
                "The response follows",
                EXPERIMENT,
                {"leading": "Large PCs", "smallest": "Smallest PC"},
            )
        ),
    ] = "leading"
    noise: Annotated[
        float, Field(ge=0.05, le=5), Setting(define_slider("Noise SD", EXPERIMENT, 0.05))
    ] = 1.0
    method: Method = "pcr"
    reveal: Reveal = False


@dataclass(frozen=True)
class TradeoffResult:
    """The parts of the expected error, for each method and number of components."""

    errors: BiasVariance
    sample: None = None


def simulate_errors(table: Table, settings: TradeoffSettings, progress: Progress) -> TradeoffResult:
    """Split the expected error of both methods. `table` is not used."""
    arguments = settings.get_values(("signal", "noise", "seed"))
    simulate = partial(
        bias_variance, n=ROW_COUNTS[settings.signal], samples=SAMPLE_COUNT, **arguments
    )
    return TradeoffResult(get_or_compute((bias_variance, *arguments.values()), 0, simulate))


def build_view(result: TradeoffResult, settings: TradeoffSettings) -> View:
    """Return the squared bias against M and, once revealed, the variance and the total."""
    errors, method, row_count = result.errors, settings.method, ROW_COUNTS[settings.signal]
    total = errors.error[method]
    best, counts = int(total.argmin()), np.arange(len(total))
    curves = {"squared bias": ("below", errors.bias2[method])}
    if settings.reveal:
        curves |= {"variance": ("above", errors.variance[method]), "total error": ("ink", total)}

    def draw_curves() -> Figure:
        traces = [
            draw_curve(counts, values, colour, name, 3, mode="lines+markers")
            for name, (colour, values) in curves.items()
        ]
        if settings.reveal:
            traces.append(draw_markers(np.array([[best, total[best]]]), "ink", 20, "circle-open"))
        x_title = f"Number of {method.upper()} components, M"
        return build_figure(
            traces,
            xaxis=build_axis(x_title, dtick=2, range=[-0.5, PREDICTORS + 0.5]),
            yaxis=build_axis("Mean squared error", range=[0, 1.08 * float(total.max())]),
            shapes=[draw_reference_line(errors.irreducible, "y")],
            hovermode="x",
        )

    facts = {
        "p": str(PREDICTORS),
        "n": str(row_count),
        "samples": str(SAMPLE_COUNT),
        "best": str(best),
        "least": format_number(total[best], 3),
        "full": format_number(total[-1], 3),
        "none": format_number(total[0], 3),
        "floor": format_number(errors.irreducible, 3),
        "rising_from": str(_find_rising_start(errors.variance[method])),
    } | {f"{name}_enough": str(_count_sufficient(result, name)) for name in errors.error}
    description = f"The error is least at M = {best}." if settings.reveal else "Bias against M."
    keys = [LegendKey("line", colour, name) for name, (colour, _) in curves.items()]
    stats = [
        ("No components", facts["none"]),
        (f"Best, M = {best}", facts["least"]),
        ("All: least squares", facts["full"]),
        ("Noise alone", facts["floor"]),
    ]
    design = f"Simulated: {SAMPLE_COUNT} samples of {row_count} rows and {PREDICTORS} predictors."
    summary = [
        Heading("Error on new rows"),
        Stats(stats),
        Text(design, "aside"),
        Buttons([Action("Draw again", {"resample": True})]),
    ]
    stage = [
        Chart("tradeoff", description, draw_curves, "fill"),
        Legend([*keys, LegendKey("line dashed", "muted", "noise alone")]),
    ]
    return View(stage, summary, lambda: facts)


def _count_sufficient(result: TradeoffResult, method: str) -> int:
    """Return the smallest M whose error is within `ERROR_TOLERANCE` of the method's least."""
    total = result.errors.error[method]
    return int(np.argmax(total <= (1 + ERROR_TOLERANCE) * total.min()))


def _find_rising_start(variance: Vector) -> int:
    """Return the smallest M from which every further component increases `variance`."""
    return int(np.flatnonzero(np.diff(variance, prepend=np.inf) <= 0)[-1])


def _is_last_component_needed(result: TradeoffResult, settings: TradeoffSettings) -> bool:
    total = result.errors.error["pcr"]
    is_flat = total[:-1].min() >= (1 - ERROR_TOLERANCE) * total[0]
    return is_flat and _count_sufficient(result, "pcr") == PREDICTORS


CONDITIONS: dict[str, Callable[[TradeoffResult, TradeoffSettings], Any]] = {
    "is_dropping_best": lambda result, settings: (
        result.errors.error[settings.method].argmin() < PREDICTORS
    ),
    "is_keeping_best": lambda result, settings: result.errors.error[settings.method].argmin() > 0,
    "is_variance_rising": lambda result, settings: (
        _find_rising_start(result.errors.variance[settings.method]) < PREDICTORS
    ),
    "is_last_component_needed": _is_last_component_needed,
    "is_pls_simpler": lambda result, settings: (
        _count_sufficient(result, "pls") < _count_sufficient(result, "pcr")
    ),
}


def build_sheets(result: TradeoffResult) -> list[Sheet]:
    """Return the parts of the error for each M."""
    errors = result.errors
    parts = {"squared_bias": errors.bias2, "variance": errors.variance, "error": errors.error}
    columns = {f"{k}_{name}": part[k] for k in errors.error for name, part in parts.items()}
    noise = np.full(PREDICTORS + 1, errors.irreducible)
    return [create_sheet("Errors", {"M": np.arange(PREDICTORS + 1), **columns, "noise": noise})]


def describe_methods(result: TradeoffResult, settings: TradeoffSettings) -> Iterator[str]:
    """Yield the sentences of the methods paragraph."""
    signal = "three leading components" if settings.signal == "leading" else "smallest component"
    yield (
        f"{SAMPLE_COUNT} samples of {ROW_COUNTS[settings.signal]} rows and {PREDICTORS} correlated "
        f"normal predictors were simulated (seed {settings.seed}), with the response along the "
        f"{signal} and noise of SD {settings.noise:g}. {settings.method.upper()} was fitted to "
        "each sample, unscaled, with every number of components. The expected squared error on "
        "new rows was split into squared bias, variance and noise."
    )


ANALYSIS = Analysis(
    title="Bias and variance",
    report_title="Bias and variance",
    settings_model=TradeoffSettings,
    compute=simulate_errors,
    build_view=build_view,
    describe_methods=describe_methods,
    build_sheets=build_sheets,
    uses_table=False,
)
