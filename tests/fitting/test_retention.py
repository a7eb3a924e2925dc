import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from orthofit.fitting import parallel_analysis, pca


@pytest.mark.parametrize("shape", [(100, 12), (30, 200), (3000, 12)])
@pytest.mark.parametrize("scale", [False, True])
def test_finds_the_planted_factors(shape, scale):
    rng = np.random.default_rng(0)
    factors = np.repeat(rng.normal(size=(shape[0], 2)), shape[1] // 2, axis=1)
    points = factors + 0.5 * rng.normal(size=shape)
    assert parallel_analysis(pca(points, scale=scale), points).keep == 2


@pytest.mark.parametrize("scale", [False, True])
def test_unrelated_columns_seldom_give_a_component(scale):
    tables = np.random.default_rng(0).normal(size=(60, 30, 4)) * [1, 2, 3, 50]
    assert sum(parallel_analysis(pca(t, scale=scale), t).keep > 0 for t in tables) <= 7


@pytest.mark.parametrize("n", [200, 2000])
def test_thresholds_match_a_direct_simulation(n):
    tables = np.random.default_rng(0).normal(size=(400, n, 4))
    chance = [np.linalg.eigvalsh(np.corrcoef(table.T))[::-1] for table in tables]
    result = pca(tables[0], scale=True)
    thresholds = parallel_analysis(result, tables[0]).thresholds
    assert_allclose(thresholds, np.quantile(chance, 0.95, axis=0), atol=0.5 / n**0.5)
    assert_array_equal(thresholds, parallel_analysis(result, tables[0]).thresholds)
