"""Simulated data for regression on components."""

from __future__ import annotations  # so that numpy.random loads only when it is used

import numpy as np

from orthofit.data.table import ColumnDefaults
from orthofit.fitting.simulation import regression_sample

from .example import Columns, Example


def _simulate_spectra(rng: np.random.Generator) -> Columns:
    waves = np.arange(900, 1700, 2)
    peaks = np.exp(
        -0.5 * ((waves - np.c_[[1080, 1200, 1260, 1450]]) / np.c_[[40, 35, 50, 70]]) ** 2
    )
    amounts = rng.normal(1, [0.25, 0.06, 0.15, 0.3], (60, 4))
    spectra = amounts @ peaks + rng.normal(0, 0.004, (60, len(waves)))
    sugar = 12 * amounts[:, 1] + rng.normal(0, 0.08, 60)
    return {"sugar": sugar.round(2)} | {
        f"nm{wave}": column for wave, column in zip(waves, spectra.round(5).T, strict=True)
    }


def _simulate_regression(signal: str, noise: float, n: int) -> Columns:
    x, y = regression_sample(signal=signal, noise=noise, n=n)
    return {f"x{i}": column for i, column in enumerate(x.T, 1)} | {"y": y}


EXAMPLES = {
    "spectra": Example(
        "Spectra (simulated)",
        "Simulated: 60 mixtures at 400 wavelengths, with sugar as a small, overlapped peak.",
        _simulate_spectra,
        defaults=ColumnDefaults(
            columns=("nm1080", "nm1200", "nm1260"),
            variables=tuple(f"nm{wave}" for wave in range(900, 1700, 2)),
            response="sugar",
        ),
        page="regression",
    ),
    "leading": Example(
        "Signal in large PCs (simulated)",
        "Simulated: y follows the three largest components of 18 correlated predictors.",
        lambda _: _simulate_regression("leading", 1, 30),
        page="regression",
    ),
    "smallest": Example(
        "Signal in the smallest PC (simulated)",
        "Simulated: y follows only the smallest component of 18 correlated predictors.",
        lambda _: _simulate_regression("smallest", 0.5, 100),
        page="regression",
    ),
}
