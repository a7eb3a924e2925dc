"""Arrow compute calls with NumPy masks and indices.

Arrays cross by DLPack and `pa.StringBuilder`. `pa.array`, `pa.scalar` and `to_numpy` would import
pandas, which takes longer than a whole command on a small file.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

# Arrow's own allocator reserves a gigabyte at a time, which fails under a memory limit.
pa.set_memory_pool(pa.system_memory_pool())

Strings = Any  # pa.StringArray, or a pa.ChunkedArray of them


def build_strings(cells: Iterable[str | bytes]) -> Strings:
    """Return `cells` as an Arrow array."""
    builder = pa.lib.StringBuilder()
    builder.append_values(cells)
    return builder.finish()


def combine_chunks(array: Any) -> Any:
    """Return `array` as one chunk, without a copy if it is one already."""
    if not isinstance(array, pa.ChunkedArray):
        return array
    if array.num_chunks == 1:
        return array.chunk(0)
    return pa.concat_arrays(array.chunks) if array.num_chunks else pa.nulls(0, array.type)


def to_arrow(values: NDArray[Any]) -> Any:
    """Return a vector of numbers or booleans as an Arrow array. Numbers are not copied."""
    if len(values) == 0:  # Arrow's DLPack import rejects an empty vector.
        return pa.nulls(0, pa.from_numpy_dtype(values.dtype))
    if values.dtype == bool:  # DLPack has no packed booleans.
        return pc.cast(to_arrow(values.view(np.uint8)), pa.bool_())
    return pa.Array.from_dlpack(np.ascontiguousarray(values))


def to_numpy(array: Any) -> NDArray[Any]:
    """Return an Arrow array of numbers or booleans as a read-only vector. Null floats are NaN."""
    if array.type == pa.bool_():
        return to_numpy(pc.cast(array, pa.uint8())).view(np.bool_)
    if array.null_count:
        array = pc.fill_null(array, to_arrow(np.array([np.nan]))[0])
    return np.from_dlpack(combine_chunks(array))


def find_substrings(cells: Strings, substrings: Iterable[str]) -> list[str]:
    """Return those of `substrings` that may occur in `cells`, in any ASCII letter case.

    This searches the shared buffers, far faster than a kernel can, so it may return too many.
    """
    patterns = {text: text.encode().lower() for text in substrings}
    ignores_case = any(pattern.islower() for pattern in patterns.values())
    present: set[str] = set()
    for chunk in getattr(cells, "chunks", [cells]):
        data = bytes(chunk.buffers()[2] or b"")
        data = data.lower() if ignores_case else data
        present.update(text for text, p in patterns.items() if p[:1] in data and p in data)
    return [text for text in patterns if text in present]


def can_contain(cells: Strings, *substrings: str) -> bool:
    """Return whether any of `substrings` may occur in `cells`. See `find_substrings`."""
    return bool(find_substrings(cells, substrings))


def match_cells(cells: Strings, pattern: str) -> NDArray[np.bool_]:
    """Return which cells contain the regular expression `pattern`."""
    return to_numpy(pc.match_substring_regex(cells, pattern))


def count_bytes(cells: Strings) -> NDArray[np.integer]:
    """Return the number of bytes in each cell."""
    return to_numpy(pc.binary_length(cells))


def filter_cells(cells: Strings, mask: NDArray[np.bool_]) -> Strings:
    """Return the cells where `mask` is true."""
    return cells if mask.all() else cells.filter(to_arrow(mask))


def select_cells(cells: Strings, rows: NDArray[np.integer]) -> Strings:
    """Return the cells of `rows`."""
    return cells.take(to_arrow(rows))


def expand_cells(cells: Strings, mask: NDArray[np.bool_]) -> Strings:
    """Invert `filter_cells`, with empty strings where `mask` is false."""
    padded = pa.concat_arrays([build_strings([""]), combine_chunks(cells)])
    return select_cells(padded, np.where(mask, np.cumsum(mask, dtype=np.int32), 0))


def encode_cells(cells: Strings) -> tuple[NDArray[np.integer], list[str]]:
    """Return a code for each cell, -1 if it is empty, and the distinct cells in order."""
    is_filled = count_bytes(cells) > 0
    codes = np.full(len(cells), -1, dtype=np.int32)
    if not is_filled.any():
        return codes, []
    encoded = pc.dictionary_encode(combine_chunks(filter_cells(cells, is_filled)))
    codes[is_filled] = to_numpy(encoded.indices)
    return codes, encoded.dictionary.to_pylist()
