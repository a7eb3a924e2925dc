"""Simulated scans with several surfaces."""

from __future__ import annotations  # so that numpy.random loads only when it is used

import numpy as np

from orthofit.data.column import Floats, Indices

from .example import Columns, Example

# Each face is a corner and two sides, in metres: a gabled house with a lean-to roof at one end.
BUILDING_FACES = (
    ((0, 0, 0), (12, 0, 0), (0, 8, 0)),
    ((0, 0, 0), (12, 0, 0), (0, 0, 5)),
    ((0, 8, 0), (12, 0, 0), (0, 0, 5)),
    ((0, 0, 0), (0, 8, 0), (0, 0, 5)),
    ((12, 0, 0), (0, 8, 0), (0, 0, 5)),
    ((0, 0, 5), (12, 0, 0), (0, 4, 2.5)),
    ((0, 8, 5), (12, 0, 0), (0, -4, 2.5)),
    ((12, 1, 3.5), (3, 0, -1.2), (0, 6, 0)),
)
GABLE_FACES = (3, 4)
# The dip and the dip direction of the bedding and of two sets of joints.
DISCONTINUITY_SETS = ((18, 150), (78, 100), (84, 192))


def simulate_building(
    generator: np.random.Generator, point_count: int, noise: float = 0.01, clutter: float = 0.05
) -> tuple[Floats, Indices]:
    """Return (n, 3) points on eight faces, and the (n,) face of each, which is -1 for clutter."""
    faces = np.array(BUILDING_FACES, float)
    areas = np.linalg.norm(np.cross(faces[:, 1], faces[:, 2]), axis=1)
    labels = generator.choice(len(faces), point_count, p=areas / areas.sum())
    u, v = generator.random((2, point_count, 1))
    v[np.isin(labels, GABLE_FACES)] *= 1.5 - np.abs(u[np.isin(labels, GABLE_FACES)] - 0.5)
    points = faces[labels, 0] + u * faces[labels, 1] + v * faces[labels, 2]
    points += generator.normal(0, noise, points.shape)
    is_clutter = generator.random(point_count) < clutter
    points[is_clutter] = generator.uniform((-1, -1, 0), (16, 9, 8), (is_clutter.sum(), 3))
    return points, np.where(is_clutter, -1, labels)


def _simulate_building_scan(generator: np.random.Generator) -> Columns:
    points = simulate_building(generator, 60_000)[0].round(3)
    return dict(zip(("x (m)", "y (m)", "z (m)"), points.T, strict=True))


def _simulate_outcrop(generator: np.random.Generator) -> Columns:
    """Return a stepped cliff whose blocks are bounded by the three sets, with a few bushes."""
    dips, directions = np.radians(DISCONTINUITY_SETS).T
    normals = np.column_stack(
        [np.sin(dips) * np.sin(directions), np.sin(dips) * np.cos(directions), np.cos(dips)]
    )
    # Each edge of a block lies in two of the sets.
    edges = np.linalg.inv(normals).T * [[1.6], [2.2], [2.6]]
    parts = []
    blocks = [(level, step) for level in range(3) for step in range(4 - level)]
    for level, step in blocks:
        corner = np.array([level, 3 - level - step, step]) @ edges
        for index in range(3):
            u, v = generator.random((2, 2_000, 1))
            tilt = generator.normal(0, 0.08, 2)
            waves = generator.normal(0, 7, (2, 6))
            heights = (u - 0.5) * tilt[0] + (v - 0.5) * tilt[1]
            heights += 0.004 * np.sin(u * waves[0] + v * waves[1]).sum(axis=1, keepdims=True)
            parts.append(corner - u * edges[index - 1] - v * edges[index - 2])
            parts[-1] += heights * normals[index] + generator.normal(0, 0.006, (len(u), 3))
    bushes = [part[0] + generator.normal((0, 0, 0.4), 0.25, (600, 3)) for part in parts[::9]]
    points = np.vstack(parts + bushes) + np.array([512_340, 5_204_870, 1_260])
    names = ("easting (m)", "northing (m)", "elevation (m)")
    return dict(zip(names, generator.permutation(points).round(3).T, strict=True))


EXAMPLES = {
    "building": Example(
        "Scan of a building (simulated)",
        "Simulated: eight faces with 1 cm of noise, and 5% of stray points.",
        _simulate_building_scan,
        page="planes",
    ),
    "outcrop": Example(
        "Scan of a rock face (simulated)",
        "Simulated: rough blocks bounded by the bedding and two sets of joints, with bushes.",
        _simulate_outcrop,
        page="planes",
        settings={"colouring": "set"},
    ),
}
