"""Simulated pairs of measurements."""

from __future__ import annotations  # so that numpy.random loads only when it is used

import numpy as np

from orthofit.data.table import ColumnDefaults

from .example import Columns, Example


def _simulate_assays(rng: np.random.Generator) -> Columns:
    truth = rng.uniform(2, 20, 24)
    sds = rng.uniform(0.3, 1.5, (2, 24)).round(2)
    a, b = (np.array([truth, 0.5 + 1.1 * truth]) + sds * rng.standard_normal((2, 24))).round(2)
    return {"method_a": a, "method_b": b, "sd_a": sds[0], "sd_b": sds[1]}


def _simulate_glucose(rng: np.random.Generator) -> Columns:
    truth = np.exp(rng.uniform(np.log(2.5), np.log(22), 60))
    lab, meter = (np.outer([1, 1.06], truth) * rng.normal(1, [[0.03], [0.04]], (2, 60))).round(2)
    return {"laboratory": lab, "meter": meter}


def _simulate_metabolism(rng: np.random.Generator) -> Columns:
    classes = {"mammals": (1.3, 5.3, -1.7), "birds": (1.0, 3.8, -1.4), "reptiles": (0.7, 4.5, -2.7)}
    low, high, intercept = np.repeat(list(classes.values()), 25, axis=0).T
    log_mass = rng.uniform(low, high)
    mass = 10 ** rng.normal(log_mass, 0.12)
    rate = 10 ** rng.normal(intercept + 0.75 * log_mass, 0.09)
    labels = [name for name in classes for _ in range(25)]
    return {"mass_g": np.round(mass, 1), "metabolic_rate_W": np.round(rate, 4), "class": labels}


EXAMPLES = {
    "assays": Example(
        "Two assays (simulated)",
        "Simulated: method_b = 0.5 + 1.1 method_a, with an error SD for every reading.",
        _simulate_assays,
        defaults=ColumnDefaults(columns=("method_a", "method_b"), errors=("sd_a", "sd_b")),
        page="lines",
        settings={"purpose": ""},
    ),
    "glucose": Example(
        "Glucose meter (simulated)",
        "Simulated, in mmol/L: the meter reads 6% high, and the errors are 3% and 4% of the value.",
        _simulate_glucose,
        defaults=ColumnDefaults(columns=("laboratory", "meter")),
        page="lines",
        settings={"purpose": "agreement", "at": (3.9, 7, 11.1), "percent": True},
    ),
    "metabolism": Example(
        "Metabolism (simulated)",
        "Simulated: metabolic rate grows as mass to the power 3/4, at three elevations.",
        _simulate_metabolism,
        defaults=ColumnDefaults(columns=("mass_g", "metabolic_rate_W")),
        page="lines",
        settings={"purpose": "scaling", "log": "xy", "group": "class", "test_slope": "3/4"},
    ),
}
