import pytest
from scipy import stats

from orthofit.fitting.quantiles import compute_f2_limit, compute_t_quantile


@pytest.mark.parametrize("level", [0.5, 0.95, 0.9999])
@pytest.mark.parametrize("df", [1, 2, 5, 191, 1_000_000])
def test_quantiles_match_scipy(level, df):
    assert compute_t_quantile(level, df) == pytest.approx(stats.t.ppf((1 + level) / 2, df), 1e-6)
    assert compute_f2_limit(level, df) == pytest.approx(2 * stats.f.ppf(level, 2, df) / df, 1e-6)
