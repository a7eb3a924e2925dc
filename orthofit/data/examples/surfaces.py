"""Simulated surveys of planes and lines in space."""

from __future__ import annotations  # so that numpy.random loads only when it is used

import numpy as np
from numpy.typing import NDArray

from .example import Columns, Example


def _simulate_patch(
    rng: np.random.Generator,
    n: int,
    dip: float,
    dip_direction: float,
    size: tuple[float, float, float],
) -> NDArray[np.float64]:
    """Return (n, 3) points on a rectangle: `size` is its length, its height and its roughness."""
    d, t = np.radians([dip, dip_direction])
    strike = np.array([np.cos(t), -np.sin(t), 0])
    down = np.array([np.sin(t) * np.cos(d), np.cos(t) * np.cos(d), -np.sin(d)])
    local = np.column_stack([rng.uniform(-0.5, 0.5, (n, 2)), rng.standard_normal(n)]) * size
    return local @ np.array([strike, down, np.cross(down, strike)])


def _to_survey_columns(points: NDArray[np.float64]) -> Columns:
    mapped = (points + np.array([512_340, 5_204_870, 1_260])).round(3)
    return dict(zip(("easting", "northing", "elevation"), mapped.T, strict=True))


def _simulate_rock_face(rng: np.random.Generator) -> Columns:
    return _to_survey_columns(_simulate_patch(rng, 400, 68, 125, (12, 7, 0.15)))


def _simulate_cluttered_face(rng: np.random.Generator) -> Columns:
    bush = rng.normal([3.5, -1, -2], 0.7, (60, 3))
    return _to_survey_columns(np.vstack([_simulate_patch(rng, 180, 68, 125, (12, 7, 0.08)), bush]))


def _simulate_joints(rng: np.random.Generator) -> Columns:
    sets = {"bedding": (15, 40), "joint A": (80, 130), "joint B": (70, 215)}
    points = np.vstack(
        [_simulate_patch(rng, 45, *angles, (8, 6, 0.12)) for angles in sets.values()]
    )
    return _to_survey_columns(points) | {"surface": [name for name in sets for _ in range(45)]}


def _simulate_flight(rng: np.random.Generator) -> Columns:
    path = np.outer(np.linspace(0, 60, 60), [0.8, 0.5, 0.33]) + rng.normal(0, 1.8, (60, 3))
    return dict(zip(("east_m", "north_m", "height_m"), path.round(2).T, strict=True))


def _simulate_galaxies(rng: np.random.Generator) -> Columns:
    count = 150
    brightness, dispersion = rng.normal([3.2, 2.25], [0.25, 0.18], (count, 2)).T
    normal = np.array([0.8, -1.2, 1]) / np.hypot.reduce([0.8, 1.2, 1])
    points = np.column_stack([brightness, dispersion, 1.2 * dispersion - 0.8 * brightness + 0.2])
    sds = rng.uniform(0.01, 0.06, (count, 3)).round(3)
    points += np.outer(rng.normal(0, 0.04, count), normal) + rng.normal(0, sds)
    names = ["log_I", "log_V", "log_R"]
    names += [f"{name}_err" for name in names]
    return dict(zip(names, np.hstack([points.round(3), sds]).T, strict=True))


EXAMPLES = {
    "rock": Example(
        "Rock face (simulated)",
        "Simulated: a face dipping 68° toward 125°, in map coordinates, in metres.",
        _simulate_rock_face,
    ),
    "bush": Example(
        "Rock face with a bush (simulated)",
        'Simulated: a face dipping 68° toward 125° behind a bush. Try "Resist outliers".',
        _simulate_cluttered_face,
    ),
    "joints": Example(
        "Three rock surfaces (simulated)",
        'Simulated: bedding and two joints. Colour by "surface" to fit each one.',
        _simulate_joints,
        settings={"group": "surface"},
    ),
    "galaxies": Example(
        "Galaxies with errors (simulated)",
        "Simulated: brightness I, velocity dispersion V and radius R, each with its own error. "
        "The true slopes are −0.8 and 1.2, and the intrinsic scatter is 0.04.",
        _simulate_galaxies,
        settings={
            "error_x": "log_I_err",
            "error_y": "log_V_err",
            "error_z": "log_R_err",
            "scatter": True,
        },
    ),
    "flight": Example(
        "Flight path (simulated)",
        'Simulated: noisy positions along a straight climb. Try fitting a "Line".',
        _simulate_flight,
        settings={"fit": "line"},
    ),
}
