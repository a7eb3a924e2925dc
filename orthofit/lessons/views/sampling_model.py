"""Numbered samples from one hidden line. A sample depends only on the seeds and its number."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from orthofit.fitting.arrays import Mask, Matrix, Vector
from orthofit.fitting.lines import compare_lines

MIN_SAMPLE_SIZE = 5
MAX_SAMPLE_SIZE = 200
TRUE_SLOPE_RANGE = (0.7, 1.4)


class SampleFit(NamedTuple):
    """One sample's line, and the 95% interval of its slope."""

    slope: float
    intercept: float
    low: float
    high: float


@dataclass(frozen=True)
class Experiment:
    """Samples of `size` points on y = slope·x, with errors of SD `noise` in both x and y."""

    seeds: tuple[int, int]
    size: int
    noise: float
    method: str

    @cached_property
    def true_slope(self) -> float:
        """The hidden slope."""
        return round(np.random.default_rng([*self.seeds, 0]).uniform(*TRUE_SLOPE_RANGE), 2)

    def draw_sample(self, number: int) -> Matrix:
        """Return the (size, 2) points of sample `number`. A larger size adds to the same points."""
        normals = np.random.default_rng([*self.seeds, number]).standard_normal((self.size, 3))
        return normals[:, :1] * [1, self.true_slope] + self.noise * normals[:, 1:]

    def fit_sample(self, number: int) -> SampleFit:
        """Return the fit that the Compare lines page gives for sample `number`."""
        return _fit_sample(self, number)


@lru_cache(maxsize=8_192)  # Every student's page asks for the same fits.
def _fit_sample(experiment: Experiment, number: int) -> SampleFit:
    x, y = experiment.draw_sample(number).T
    line = compare_lines(x, y, methods=[experiment.method]).lines[experiment.method]
    low, high = line.slope_ci or (-math.inf, math.inf)
    return SampleFit(line.slope or 0.0, line.intercept or 0.0, low, high)


@dataclass(frozen=True, eq=False)
class SamplingResult:
    """The samples with these `numbers`. `own_number` is the viewer's, or 0 if there is none."""

    experiment: Experiment
    numbers: list[int]
    own_number: int
    sample: None = None

    @cached_property
    def fits(self) -> Matrix:
        """The (m, 4) fields of each sample's `SampleFit`."""
        return np.array([self.experiment.fit_sample(each) for each in self.numbers]).reshape(-1, 4)

    @property
    def slopes(self) -> Vector:
        """The (m,) fitted slopes."""
        return self.fits[:, 0]

    @property
    def intervals(self) -> Matrix:
        """The (m, 2) limits of the slopes' intervals, infinite where unbounded."""
        return self.fits[:, 2:]

    @property
    def caught_mask(self) -> Mask:
        """The (m,) flags of the intervals that contain the true slope."""
        low, high = self.intervals.T
        return (low <= self.experiment.true_slope) & (self.experiment.true_slope <= high)

    @property
    def median_width(self) -> float:
        """The median width of the intervals. There must be at least one."""
        return float(np.median(np.diff(self.intervals)))

    def with_size(self, size: int) -> "SamplingResult":
        """Return the result for the first `size` points of each sample."""
        return replace(self, experiment=replace(self.experiment, size=size))
