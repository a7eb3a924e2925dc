import numpy as np
import pytest

from orthofit.fitting import compute_ellipsoid_radius, ellipsoid_share, pca
from orthofit.fitting.errors import ParameterError


def test_radius_matches_the_chi_square_table():
    assert compute_ellipsoid_radius(0.95, 3) ** 2 == pytest.approx(7.815, abs=5e-4)
    with pytest.raises(ParameterError):
        compute_ellipsoid_radius(95, 3)


@pytest.mark.parametrize("rank", [2, 3])
def test_a_normal_cloud_fills_its_ellipsoid(rank):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(20_000, rank)) @ rng.normal(size=(rank, 3))
    share = ellipsoid_share(pca(points), points, compute_ellipsoid_radius(0.9, rank))
    assert share == pytest.approx(0.9, abs=0.005)
