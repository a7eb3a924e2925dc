"""Beat the fit: the player's own plane or line, scored against the best."""

from dataclasses import dataclass

import numpy as np

from orthofit.components.figures.base import MAX_ASPECT_RATIO
from orthofit.fitting.flat import FlatFit
from orthofit.fitting.geometry import Flat
from orthofit.fitting.orientation import compute_direction, compute_normal, create_trial_flat

from .settings import GameSettings


@dataclass(frozen=True)
class Attempt:
    """A player's flat, with its sum of squared distances and the least possible one."""

    flat: Flat
    sse: float
    best: float


def score_attempt(fit: FlatFit, settings: GameSettings) -> Attempt:
    """Build the flat that the sliders describe. `shift` is in SDs of the cloud, that way."""
    if fit.pca.p == 2:
        vector = np.array([-np.sin(np.radians(settings.angle)), np.cos(np.radians(settings.angle))])
    else:
        vector = (compute_normal if fit.dim == 2 else compute_direction)(
            settings.tilt, settings.turn
        )
    # Where mixed units make a needle, the axes are stretched, and the angles are those on screen.
    sd = fit.pca.sd / fit.pca.scale
    if not settings.equal and sd.min() > 0 and sd.max() > MAX_ASPECT_RATIO * np.sort(sd)[-2]:
        vector = vector * sd if fit.normal is None else vector / sd
    through_mean = create_trial_flat(fit, vector)
    spread = (fit.compute_sse(through_mean) / fit.n) ** 0.5
    flat = create_trial_flat(fit, vector, settings.shift * spread)
    return Attempt(flat, fit.compute_sse(flat), fit.sse)
