"""Directions as angles in degrees, with x east, y north and z up, and trial flats."""

import math

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Vector, as_floats, as_vector, normalize_vector
from .errors import ParameterError
from .flat import FlatFit
from .geometry import Flat, compute_orthogonal_complement, orient_upward

_ROUNDING = 1e-12  # entries of a unit vector up to this are rounding error


def dip(normal: ArrayLike) -> tuple[float, float | None]:
    """Return a plane's dip, 0 to 90, and the bearing it dips toward (None if horizontal).

    >>> dip([1, 0, 1])
    (45.0, 90.0)
    """
    east, north, up = orient_upward(normalize_vector(normal, 3), _ROUNDING)
    return math.degrees(math.atan2(math.hypot(east, north), abs(up))), _compute_bearing(east, north)


def compute_strike(dip_direction: float | None) -> float | None:
    """Return the strike by the right-hand rule: the plane dips to the right of this bearing.

    >>> compute_strike(70.0), compute_strike(None)
    (340.0, None)
    """
    return None if dip_direction is None else (dip_direction + 270) % 360


def plunge(direction: ArrayLike) -> tuple[float, float | None]:
    """Return a line's plunge, 0 to 90, and the bearing of its lower end (None if vertical).

    A horizontal line takes the bearing of its northern end, or else its eastern one.

    >>> plunge([1, 0, 1])
    (45.0, 270.0)
    """
    east, north, up = orient_upward(normalize_vector(direction, 3) * [1, 1, -1], _ROUNDING)
    return math.degrees(math.atan2(abs(up), math.hypot(east, north))), _compute_bearing(east, north)


def angle_between(u: ArrayLike, v: ArrayLike) -> float:
    """Return the angle, 0 to 90, between two lines, or between two planes given their normals.

    >>> round(angle_between([1, 0, 0], [-1, 1, 0]), 9)
    45.0
    """
    first = normalize_vector(u)
    second = normalize_vector(v, len(first))
    # The diagonals of the rhombus keep tiny angles, which an arc cosine rounds to 0.
    short, long = sorted([math.hypot(*(first - second)), math.hypot(*(first + second))])
    return math.degrees(2 * math.atan2(short, long))


def compute_normal(dip: float, dip_direction: float) -> Vector:
    """Return the (3,) unit normal of the plane with this dip and dip direction.

    >>> compute_normal(90, 90).round(9).tolist()
    [1.0, 0.0, 0.0]
    """
    tilt, bearing = np.radians(as_vector([dip, dip_direction], "dip and dip_direction"))
    return np.array([np.sin(tilt) * np.sin(bearing), np.sin(tilt) * np.cos(bearing), np.cos(tilt)])


def compute_direction(plunge: float, trend: float) -> Vector:
    """Return the (3,) unit vector down the line with this plunge and trend."""
    return compute_normal(90 + plunge, trend)


def create_trial_flat(fit: FlatFit, vector: ArrayLike, shift: ArrayLike = 0.0) -> Flat:
    """Return another flat of the same dimension, to be scored by `fit.compute_sse`.

    `vector` (p,) is its normal if the fit has one, and else its direction. `shift` moves it
    from the mean: a (p,) step, or a distance along the normal or, for a line, along its most
    upward perpendicular. Both are in working units.
    """
    axis = normalize_vector(vector, fit.pca.p)
    if fit.normal is not None:
        basis, normal, side = compute_orthogonal_complement(axis), axis, axis
    elif fit.dim == 1:
        basis, normal, side = axis[None], None, _find_upward_perpendicular(axis)
    else:
        message = f"fit must be a line or a hyperplane, not a flat with dim={fit.dim}."
        raise ParameterError(message, parameter="fit", value=fit.dim)
    step = as_floats(shift, "shift")
    if step.ndim == 0:
        step = as_vector(step[None], "shift") * side
    point = fit.mean + as_vector(step, "shift", fit.pca.p) * fit.pca.scale
    return Flat(point, basis, fit.pca.scale, normal, fit.flat.tolerance)


def _find_upward_perpendicular(axis: Vector) -> Vector:
    """Return the unit perpendicular nearest the last variable, or the one before if along it."""
    others = compute_orthogonal_complement(axis)
    is_vertical = np.abs(axis[:-1]).max() <= _ROUNDING
    return normalize_vector(others[:, -2 if is_vertical else -1] @ others)


def _compute_bearing(east: float, north: float) -> float | None:
    if math.hypot(east, north) <= _ROUNDING:
        return None
    # Adding 360 first rounds a tiny negative angle to 0 rather than to 360.
    return (math.degrees(math.atan2(east if abs(east) > _ROUNDING else 0, north)) + 360) % 360
