from base64 import b64decode

import numpy as np
import plotly.graph_objects as go
import pytest

from orthofit.core import point_layers
from orthofit.core.sample import select_sample
from orthofit.data.table import Table


def create_sample(point_count, offset=0.0, exclude=()):
    points = np.random.default_rng(0).normal(size=(point_count, 3)) + offset
    table = Table.from_columns("cloud", dict(zip("abc", points.T, strict=True)))
    return select_sample(table, list("abc"), exclude)


def draw_sample(sample, **options):
    drawn = point_layers.select_drawn_points(sample, is_3d=True)
    size = point_layers.get_marker_size(len(drawn))
    return [
        point_layers.draw_layer(
            sample,
            layer,
            sample.points[layer.members],
            size,
            point_layers.get_hover_values(sample, layer.members),
            **options,
        )
        for layer in point_layers.build_plain_layers(sample, drawn)
    ]


def decode_array(array):
    return np.frombuffer(b64decode(array["bdata"]), array["dtype"])


@pytest.mark.parametrize(("is_3d", "low", "high"), [(False, 1_000, 1_201), (True, 50_000, 60_001)])
def test_a_thinned_picture_keeps_the_farthest_and_the_excluded(is_3d, low, high):
    sample = create_sample(200_000, exclude=[7])
    distances = sample.points[:, 2]
    drawn = point_layers.select_drawn_points(sample, distances, is_3d)
    assert low <= len(drawn) <= high and (np.diff(drawn) > 0).all()
    assert {6, *np.argsort(-np.abs(distances))[:100]} <= set(drawn)
    assert len(point_layers.describe_thinning(sample, drawn)) == 1


def test_only_large_clouds_are_dense_and_excluded_points_stay_markers():
    assert "dense" not in draw_sample(create_sample(1_000))[0]["meta"]
    cloud, excluded = draw_sample(create_sample(5_000, exclude=[1]))
    assert cloud["meta"]["dense"] and "dense" not in excluded["meta"]


@pytest.mark.parametrize("offset", [0, 5e6])
def test_a_dense_trace_keeps_the_digits_that_hover_shows(offset):
    sample = create_sample(5_000, offset)
    (trace,) = draw_sample(sample)
    values = decode_array(trace["customdata"]).reshape(5_000, -1)
    assert (values[:, 0] == np.arange(1, 5_001)).all()
    assert np.abs(values[:, -3:] - sample.points).max() < 1e-6


def test_points_take_colours_by_value_or_their_own():
    sample = create_sample(4)
    scale = point_layers.ColourScale(np.array([-9, -1, 0, 1.0]), -1, 1)
    (trace,) = draw_sample(sample, colours=scale)
    assert decode_array(trace["marker"]["color"]).tolist() == [0, 0, 128, 255]
    (trace,) = draw_sample(sample, colours=np.tile([255, 0, 16], (4, 1)), change={"plane": 2})
    assert go.Scatter3d(trace).marker.color == ("#ff0010",) * 4
    assert trace["meta"] == {"change": {"plane": 2}}
