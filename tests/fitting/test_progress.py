"""Long fits report their progress, and the callback can cancel them."""

import numpy as np
import pytest

from orthofit.fitting import compare_lines, fit_flat
from orthofit.fitting.progress import report_progress, track_progress

RNG = np.random.default_rng(0)
POINTS = RNG.uniform(2, 9, (600, 1)) + RNG.normal(0, 0.2, (600, 2))
FITS = {
    "passing_bablok": lambda: compare_lines(*POINTS.T, methods=["passing_bablok"]),
    "groups": lambda: compare_lines(*POINTS.T, groups=np.arange(600) % 3),
    "scatter": lambda: fit_flat(POINTS, 1, errors=[0.1, 0.05], scatter=True),
}


@pytest.mark.parametrize("name", FITS)
def test_fractions_increase(name):
    fractions = []
    with track_progress(fractions.append):
        FITS[name]()
    assert fractions == sorted(fractions)
    assert len(set(fractions)) > 2
    assert 0 <= fractions[0] < fractions[-1] <= 1


@pytest.mark.parametrize("name", FITS)
def test_callback_cancels_the_fit_and_is_then_removed(name):
    def cancel_fit(fraction):
        if fraction > 0:
            raise InterruptedError

    with pytest.raises(InterruptedError), track_progress(cancel_fit):
        FITS[name]()
    report_progress(1)
