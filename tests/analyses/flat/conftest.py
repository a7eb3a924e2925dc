import numpy as np
import pytest

from orthofit.analyses.flat import ANALYSIS
from orthofit.data.table import Table


@pytest.fixture(scope="session")
def survey():
    """Two traces on planes that dip 45° east and 45° north, with errors and weights.

    The first has correlated residuals, and the second has one outlier, in row 131.
    """
    rng = np.random.default_rng(0)
    t = np.linspace(0, 1, 120)
    noise = np.convolve(rng.normal(0, 0.06, 124), np.ones(5), "valid")
    x, y = (
        np.append(40 * t, rng.uniform(0, 40, 40)),
        np.append(8 * np.sin(9 * t), rng.normal(0, 8, 40)),
    )
    z = np.append(noise - x[:120], rng.normal(0, 0.1, 40) - y[120:])
    z[130] += 5
    columns = {"x": x + 500, "y": y, "z": z}
    columns |= {f"{name}_err": rng.uniform(0.02, 0.08, 160) for name in "xyz"}
    columns |= {"w": rng.uniform(0.5, 2, 160), "bed": ["a"] * 120 + ["b"] * 40}
    return Table.from_columns("survey", columns | {"id": [f"P{i}" for i in range(160)]})


@pytest.fixture
def run_fit(survey):
    return lambda table=survey, **values: ANALYSIS.run_command(table, values)
