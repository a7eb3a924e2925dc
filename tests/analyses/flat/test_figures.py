import base64
import re

import numpy as np
import pytest

from orthofit.analyses.flat.arrows import compute_label_offsets
from orthofit.analyses.flat.compute import FlatMethod, fit_sample
from orthofit.analyses.flat.deviation_map import build_deviation_map
from orthofit.analyses.flat.equations import format_equations
from orthofit.analyses.flat.figures import CloudPlot
from orthofit.analyses.flat.histogram import compute_bulk_range, draw_histogram
from orthofit.analyses.flat.score_plot import ScorePlot
from orthofit.analyses.flat.settings import FlatSettings
from orthofit.core.point_layers import MAX_DENSE_POINTS, find_farthest
from orthofit.core.sample import select_sample
from orthofit.data.generator import generate_table
from orthofit.data.table import Table
from orthofit.fitting import fit_plane


def fit_points(points, dim=2):
    table = Table.from_columns("t", dict(zip("xyz", points.T, strict=True)))
    return fit_sample(select_sample(table, "xyz"), FlatMethod(dim))


def simulate_cloud(seed):
    rng = np.random.default_rng(seed)
    rotation = np.linalg.qr(rng.normal(size=(3, 3)))[0]
    unit, offset = 10.0 ** rng.integers(-6, 7), rng.choice([0, 1e6])
    return (rng.normal(size=(40, 3)) * [3, 2, rng.choice([0.002, 0.4])] @ rotation + offset) * unit


def decode_array(encoded):
    values = np.frombuffer(base64.b64decode(encoded["bdata"]), encoded["dtype"])
    return values.reshape([int(size) for size in encoded.get("shape", "-1").split(",")])


def get_screen_positions(figure, trace):
    """Return a trace's points as the scene's box stretches them."""
    scene = figure["layout"]["scene"]
    stretch = [scene["aspectratio"][k] / np.ptp(scene[f"{k}axis"]["range"]) for k in "xyz"]
    axes = [decode_array(trace[k]) for k in "xyz"]
    return np.column_stack(axes) * stretch


@pytest.mark.parametrize("seed", range(10))
def test_segments_look_perpendicular_and_land_on_the_drawn_plane(seed):
    figure = CloudPlot(fit_points(simulate_cloud(seed)), FlatSettings()).build_figure()
    _, above, below, *_, plane = figure["data"]
    origin, right, _, up = get_screen_positions(figure, plane)
    sides = np.array([right - origin, up - origin])
    starts, ends, _ = (
        np.vstack([get_screen_positions(figure, t) for t in (above, below)])
        .reshape(-1, 3, 3)
        .transpose(1, 0, 2)
    )
    assert (starts - ends) @ sides.T == pytest.approx(0, abs=1e-6)
    within = np.linalg.lstsq(sides.T, (ends - origin).T)[0]
    assert within.min() > 0
    assert within.max() < 1


@pytest.mark.parametrize("seed", range(10))
def test_the_scene_opens_where_the_plane_and_both_its_sides_show(seed):
    result = fit_points(simulate_cloud(seed))
    camera = CloudPlot(result, FlatSettings()).build_figure()["layout"]["scene"]["camera"]
    toward = np.subtract(*(list(camera[part].values()) for part in ("eye", "center")))
    assert 0.2 < abs(toward @ result.fit.normal) / np.linalg.norm(toward) < 0.5


def test_ticks_show_true_values_where_they_are_drawn():
    points = np.random.default_rng(0).normal(size=(40, 3)) + 5_204_870
    cloud = CloudPlot(fit_points(points), FlatSettings())
    axis = cloud.build_figure()["layout"]["scene"]["yaxis"]
    values = np.array([[0, float(label), 0] for label in axis["ticktext"]])
    assert cloud.frame.transform_points(values)[:, 1] == pytest.approx(axis["tickvals"], abs=1e-6)


@pytest.mark.parametrize("seed", range(10))
def test_the_printed_equations_reproduce_the_fit(seed):
    points = simulate_cloud(seed)
    fit, values = fit_plane(points), dict(zip("xyz", points.T, strict=True))
    residuals = []
    for equation in format_equations(fit, "xyz"):
        code = re.sub(r"(?<=\d) (?=[xyz(])", "*", equation.replace("−", "-").replace(",", ""))
        left, right = (eval(side, {}, values) for side in code.split("="))
        residuals.append(left - right)
    assert residuals[0] == pytest.approx(fit.distances, abs=0.05 * fit.rms)
    assert residuals[1] * fit.normal[2] == pytest.approx(fit.distances, abs=0.05 * fit.rms)


def test_a_large_cloud_is_drawn_from_a_stable_sample_with_the_farthest_points():
    results = [
        fit_points(generate_table(200_000, 1, (r, 0.7, 0)).select("xyz").points)
        for r in (0.2, 0.21)
    ]
    first, second = (CloudPlot(result, FlatSettings()).drawn for result in results)
    assert len(first) <= MAX_DENSE_POINTS
    assert len(np.intersect1d(first, second)) > 0.97 * len(first)
    assert set(np.argsort(-np.abs(results[0].fit.distances))[:100]) <= set(first)


@pytest.mark.parametrize("n", [3, 100, 101, 40_000])
def test_farthest_agrees_with_a_full_sort(n):
    distances = np.random.default_rng(n).normal(size=n).round(1)
    expected = np.sort(np.abs(distances))[::-1][:100]
    assert np.abs(distances[find_farthest(distances, 100)]).tolist() == expected.tolist()


def test_exaggeration_multiplies_distances_and_is_labelled():
    result = fit_points(simulate_cloud(1))
    plot = CloudPlot(result, FlatSettings(exaggeration=10, segments=False))
    figure = plot.build_figure()
    above = next(trace for trace in figure["data"] if trace.get("mode") == "markers")
    drawn = np.column_stack([decode_array(above[axis]) for axis in "xyz"])
    distances = result.fit.compute_distances(drawn * plot.frame.size + plot.frame.origin)
    expected = 10 * result.distances[result.distances > 0]
    assert distances == pytest.approx(expected, abs=1e-3 * expected.max())
    assert "10" in figure["layout"]["annotations"][0]["text"]


@pytest.mark.parametrize("far_distance", [0, 3, 300])
def test_one_far_point_does_not_flatten_the_histogram(far_distance):
    distances = np.append(np.random.default_rng(0).normal(0, 0.01, 999), far_distance)
    distances -= distances.mean()
    figure = draw_histogram(distances, *compute_bulk_range(distances), True)
    counts = decode_array(figure["data"][0]["y"])
    assert counts.sum() == (999 if far_distance else 1000)
    assert counts.max() < 330


@pytest.mark.parametrize("n", [1_000, 30_000])
@pytest.mark.parametrize("is_wall", [False, True])
def test_the_deviation_map_shows_a_bump_where_it_is(n, is_wall):
    right, up = np.random.default_rng(0).uniform(-1, 1, (2, n)) * [[3], [2]]
    bump = 0.01 * np.exp(-4 * ((right - 1.5) ** 2 + (up - 1) ** 2))
    # The wall's normal points north, so a viewer on that side has west on the right.
    columns = [-right, bump - 0.1 * up, up] if is_wall else [right, up, bump]
    result = fit_points(np.column_stack(columns))
    (trace,) = build_deviation_map(result)[0].build()["data"]
    if trace["type"] == "heatmap":
        cells = np.argwhere(decode_array(trace["z"]) > 0.005).mean(axis=0)
        centre = trace["x0"] + trace["dx"] * cells[1], trace["y0"] + trace["dy"] * cells[0]
    else:
        centre = [decode_array(trace[axis])[result.distances > 0.005].mean() for axis in "xy"]
    assert centre == pytest.approx([1.5, 1], abs=0.3)


def test_arrow_labels_stay_apart_and_inside():
    rng = np.random.default_rng(0)
    anchors = rng.normal([110, 10], 12, (20, 2))
    centres = anchors + compute_label_offsets(anchors, np.sign(anchors), ["ten_letter"] * 20)
    gaps = np.abs(centres[:, None] - centres)[np.triu_indices(20, 1)]
    assert (gaps >= [66, 14]).any(axis=1).all()
    assert (np.abs(centres) <= [150 - 33, 140]).all()


@pytest.mark.parametrize(("p", "arrow_count", "note_count"), [(19, 19, 0), (100, 12, 1)])
def test_a_biplot_has_every_arrow_or_states_the_cut(p, arrow_count, note_count):
    columns = {f"v{i}": v for i, v in enumerate(np.random.default_rng(0).normal(size=(p, 30)))}
    result = fit_sample(select_sample(Table.from_columns("t", columns), columns), FlatMethod(1))
    annotations = ScorePlot(result, [0, 1]).draw_biplot(True)["layout"]["annotations"]
    assert ["ax" in each for each in annotations] == [True] * arrow_count + [False] * note_count
