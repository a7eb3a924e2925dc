import numpy as np
import pytest

from orthofit.data.examples import EXAMPLES, load_example
from orthofit.data.generator import (
    compute_feasible_range,
    describe_range,
    generate_table,
    get_max_deviation,
)
from orthofit.errors import TableError
from orthofit.fitting import dip, fit_plane


def generate_points(n, correlations, seed=5, **more):
    return generate_table(n, seed, correlations, **more).select("xyz").points


def test_a_large_sample_has_the_moments_asked_for():
    points = generate_points(400_000, (0.2, 0.7, -0.3), means=(1, -2, 3), sds=(1, 2, 0.5))
    assert np.corrcoef(points.T)[[0, 0, 1], [1, 2, 2]] == pytest.approx([0.2, 0.7, -0.3], abs=0.01)
    assert points.mean(axis=0) == pytest.approx([1, -2, 3], abs=0.01)
    assert points.std(axis=0) == pytest.approx([1, 2, 0.5], rel=0.01)


def test_points_move_continuously_even_where_eigenvalues_cross():
    clouds = np.array([generate_points(50, (r, 0, 0)) for r in np.linspace(-1, 1, 201)])
    assert np.abs(np.diff(clouds, axis=0)).max() < 0.35
    assert np.abs(np.diff(clouds[20:-20], axis=0)).max() < 0.05
    assert np.abs(clouds).max() <= get_max_deviation(50, 5) + 1e-12


def test_more_points_extend_the_same_cloud():
    assert generate_points(80, (0.2, 0.7, 0))[:50] == pytest.approx(
        generate_points(50, (0.2, 0.7, 0)), abs=1e-14
    )


@pytest.mark.parametrize("sign", [1, -1])
def test_a_perfect_correlation_is_exact(sign):
    x, y, _ = generate_points(30, (sign, 0.3, 0.3 * sign)).T
    assert y == pytest.approx(sign * x, abs=1e-14)
    assert fit_plane(generate_points(30, (sign, 0.3, 0.3 * sign))).exact


def test_impossible_correlations_are_refused_with_the_range():
    with pytest.raises(TableError, match=r"with these two, r_yz must lie between 0\.62 and 1\."):
        generate_points(10, (0.9, 0.9, -0.9))
    assert describe_range(*compute_feasible_range(1, -0.3)) == "be −0.3"


def test_the_feasible_range_is_where_the_matrix_is_positive_semidefinite():
    for a, b, c in np.random.default_rng(0).uniform(-1, 1, (300, 3)):
        low, high = compute_feasible_range(a, b)
        smallest = np.linalg.eigvalsh([[1, a, b], [a, 1, c], [b, c, 1]])[0]
        assert (low <= c <= high) == (smallest >= 0)


def test_the_rock_face_has_the_orientation_that_its_caption_gives():
    table = load_example("rock")
    assert dip(fit_plane(table.select(table.get_default_columns()).points).normal) == pytest.approx(
        (68, 125), abs=0.5
    )


def test_simulated_examples_say_so():
    for example in EXAMPLES.values():
        assert bool(example.simulate) == ("simulated" in example.title)
