"""Longitude and latitude as metres in the plane that touches the WGS 84 ellipsoid."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from orthofit.data.column import Floats

BATCH_ROWS = 200_000  # bounds pymap3d's temporary arrays


@dataclass(frozen=True)
class TangentPlane:
    """A local east, north, up frame whose origin is on the ellipsoid.

    Attributes
    ----------
    longitude, latitude : float
        The origin, in degrees.
    indices, signs : tuple of int
        The column of the longitude, of the latitude and, if there is one, of the height in
        metres; and -1 for each that increases westwards, southwards or downwards.
    minimum_longitude : float
        -180 or 0: the start of the range in which the file writes longitudes.
    """

    longitude: float
    latitude: float
    indices: tuple[int, ...]
    signs: tuple[int, ...]
    minimum_longitude: float = -180.0

    @classmethod
    def from_points(
        cls, values: Floats, indices: tuple[int, ...], signs: tuple[int, ...]
    ) -> "TangentPlane":
        """Return the plane at the spherical mean of (n, p) `values`, wherever that is."""
        sample = values[:: len(values) // 100_000 + 1]
        longitudes, latitudes = (np.radians(sample[:, indices[k]] * signs[k]) for k in (0, 1))
        horizontal = np.mean(np.cos(latitudes) * np.exp(1j * longitudes))
        latitude = np.arctan2(np.sin(latitudes).mean(), abs(horizontal))
        origin = np.degrees([np.angle(horizontal), latitude]).round(6).tolist()
        minimum_longitude = 0.0 if values[:, indices[0]].max() > 180 else -180.0
        return cls(origin[0], origin[1], indices, signs, minimum_longitude)

    def describe_origin(self) -> str:
        """Return the origin as a phrase."""
        return f"longitude {self.longitude:.6f}°, latitude {self.latitude:.6f}°"

    def compute_metres_per_degree(self) -> tuple[float, float]:
        """Return the length of a degree of longitude and of latitude at the origin."""
        from pymap3d import rcurve

        radii = (rcurve.parallel(self.latitude), rcurve.meridian(self.latitude))
        return float(np.radians(radii[0])), float(np.radians(radii[1]))

    def project_points(self, values: Floats) -> Floats:
        """Return (n, p) `values` with degrees and height replaced by east, north and up."""
        import pymap3d

        def project_batch(longitude: Floats, latitude: Floats, height: Floats) -> Floats:
            origin = (self.latitude, self.longitude, 0.0)
            return np.array(pymap3d.geodetic2enu(latitude, longitude, height, *origin))

        return self._map_batches(project_batch, values)

    def restore_points(self, points: Floats) -> Floats:
        """Invert `project_points`. Points without a height are placed on the ellipsoid."""
        import pymap3d

        def restore_batch(east: Floats, north: Floats, up: Floats) -> Floats:
            origin = (self.latitude, self.longitude, 0.0)
            for _ in range(1 if len(self.indices) == 3 else 30):
                latitude, longitude, height = pymap3d.enu2geodetic(east, north, up, *origin)
                if not (np.abs(height) > 1e-6).any():
                    break
                up = up - height
            return np.array([longitude, latitude, height])

        values = self._map_batches(restore_batch, points)
        longitudes = values[:, self.indices[0]]
        longitudes[longitudes < self.minimum_longitude] += 360
        return values

    def _map_batches(
        self, convert: Callable[[Floats, Floats, Floats], Floats], points: Floats
    ) -> Floats:
        output = np.array(points, order="F")
        indices, signs = list(self.indices), np.array(self.signs)[:, None]
        for start in range(0, len(points), BATCH_ROWS):
            batch = output[start : start + BATCH_ROWS].T
            coordinates = np.zeros((3, batch.shape[1]))
            coordinates[: len(indices)] = batch[indices] * signs
            with np.errstate(invalid="ignore"):  # a row without a fit is NaN
                batch[indices] = convert(*coordinates)[: len(indices)] * signs
        return output
