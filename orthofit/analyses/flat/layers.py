"""The drawn points of a flat, by group or by side."""

import numpy as np

from orthofit.components.blocks import LegendKey
from orthofit.components.figures.base import get_group_colour
from orthofit.core.point_layers import SYMBOLS, Layer, build_excluded_layer
from orthofit.core.sample import Rows
from orthofit.fitting.arrays import Mask
from orthofit.fitting.geometry import Flat

from .result import FlatResult


def build_flat_layers(result: FlatResult, drawn: Rows, flat: Flat | None) -> list[Layer]:
    """Sort the `drawn` points by group, or else by their side of `flat`."""
    sample, outliers = result.sample, result.outliers
    is_used = ~(sample.excluded_mask | outliers)

    def create_layer(shape: str, colour: str, label: str, mask: Mask, target: Flat | None) -> Layer:
        key = LegendKey(shape, colour, f"{np.count_nonzero(mask):,} {label}")
        return Layer(key, drawn[mask[drawn]], target)

    if result.codes is not None:
        targets = [part.fit.flat if part.fit else None for part in result.groups] if flat else []
        layers = [
            create_layer(
                SYMBOLS[code % len(SYMBOLS)],
                get_group_colour(code),
                level,
                is_used & (result.codes == code),
                targets[code] if targets else flat,
            )
            for code, level in enumerate(result.levels)
        ]
    elif flat is None or flat.normal is None:
        layers = [create_layer("circle", "point", "points", is_used, flat)]
    else:
        is_best = flat is result.fit.flat
        distances = result.distances if is_best else flat.compute_distances(sample.points)
        noun = result.noun
        layers = [
            create_layer("circle", "above", f"above the {noun}", is_used & (distances > 0), flat),
            create_layer("diamond", "below", f"below the {noun}", is_used & (distances < 0), flat),
            create_layer("circle", "point", f"on the {noun}", is_used & (distances == 0), flat),
        ]
    layers.append(create_layer("cross", "outlier", "set aside as outliers", outliers, None))
    return [layer for layer in layers if len(layer.members)] + build_excluded_layer(sample, drawn)
