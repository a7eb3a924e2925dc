"""The stereonet's projection, against the formula r = √2 sin(θ / 2)."""

from xml.etree import ElementTree

import numpy as np
import plotly.graph_objects as go
import pytest

from orthofit.components.figures.stereonet import (
    SVG_RADIUS,
    Pole,
    build_stereonet,
    compute_great_circle,
    project_directions,
    project_rim,
    render_stereonet_svg,
)
from orthofit.fitting.orientation import compute_normal


def compute_position(degrees_from_nadir, bearing):
    radius = np.sqrt(2) * np.sin(np.radians(degrees_from_nadir) / 2)
    return radius * np.array([np.sin(np.radians(bearing)), np.cos(np.radians(bearing))])


@pytest.mark.parametrize("sign", [1, -1])
def test_pole_is_opposite_the_dip_and_great_circle_bows_toward_it(sign):
    normal = sign * compute_normal(30, 120)
    assert project_directions(normal[None])[0] == pytest.approx(compute_position(30, 300))
    circle = compute_great_circle(normal)
    assert np.linalg.norm(circle - compute_position(60, 120), axis=1).min() < 0.03
    assert sorted(np.degrees(np.arctan2(*circle[[0, -1]].T)) % 360) == pytest.approx([30, 210])


def test_cone_across_the_horizontal_is_not_joined_across_the_net():
    angles = np.linspace(0.1, 6.3, 36)
    rim = np.column_stack([np.full(36, 0.99), 0.14 * np.cos(angles), 0.14 * np.sin(angles)])
    assert np.nanmax(np.linalg.norm(np.diff(project_rim(rim), axis=0), axis=1)) < 0.1


def test_figure_and_svg_are_valid_and_keep_labels_as_text():
    poles = [
        Pole(compute_normal(30, 120), "group1", "<b>&\x01", change={"plane": 1}),
        Pole(compute_normal(0, 0), "group2", "mean", is_mean=True),
    ]
    assert go.Figure(build_stereonet(poles)).data[-2].meta == {"changes": [{"plane": 1}]}
    document = render_stereonet_svg(poles)
    (circle,) = ElementTree.fromstring(document).findall("{*}circle")
    position = np.array([float(circle.get("cx")), -float(circle.get("cy"))]) / SVG_RADIUS
    assert position == pytest.approx(compute_position(30, 300), abs=1e-4)
    assert circle[0].text == "<b>&" and "nan" not in document
