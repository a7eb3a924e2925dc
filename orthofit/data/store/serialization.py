"""Dataclasses of arrays as one checksummed Arrow file, which can be mapped into memory.

The file is an Arrow IPC stream and then its CRC-32. The stream has one row, with a list column
for each array. Everything else is JSON in the schema's metadata. Fields are found by reflection,
so a new field of Table or Column needs no code here.
"""

import json
import sys
import zlib
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa

from .errors import DamagedTableError

CHECKSUM_BYTES = 4
CRC_RESIDUE = 0x2144DF1C  # the CRC-32 of any bytes that end in their own little-endian CRC-32
CHUNK_BYTES = 1 << 20
TRUSTED_PACKAGE = "orthofit.data."  # the only classes that a file may name
COLLECTIONS = {"tuple": tuple, "list": list, "frozenset": frozenset}


def pack_value(value: Any) -> pa.RecordBatch:
    """Return a record batch that holds `value`, without copying its contiguous arrays."""
    arrays: list[pa.Array] = []
    metadata = {"value": json.dumps(_encode_value(value, arrays))}
    names = [str(index) for index in range(len(arrays))]
    return pa.RecordBatch.from_arrays(list(map(_wrap_in_list, arrays)), names, metadata=metadata)


def compute_file_size(batch: pa.RecordBatch) -> int:
    """Return the number of bytes that `write_batch` would write."""
    sink = pa.MockOutputStream()
    _write_stream(batch, sink)
    return int(sink.size()) + CHECKSUM_BYTES


def write_batch(batch: pa.RecordBatch, path: Path) -> None:
    """Write `batch` and its checksum into the existing file at `path`."""
    with path.open("r+b") as file:
        _write_stream(batch, file)
        file.truncate()
        checksum = _compute_checksum(file)
        file.write(checksum.to_bytes(CHECKSUM_BYTES, "little"))


def read_value(path: Path) -> Any:
    """Return the value in the file at `path`. Its arrays are read-only views of the file.

    Raises
    ------
    DamagedTableError
        If the file is missing, fails its checksum, or names classes or fields that do not exist.
    """
    try:
        with path.open("rb") as file:
            if _compute_checksum(file) != CRC_RESIDUE:
                raise ValueError("checksum mismatch")
        with open_mapped(path) as file:
            batch = pa.ipc.open_stream(file).read_next_batch()
        arrays = [column.values for column in batch.columns]
        return _decode_value(json.loads(batch.schema.metadata[b"value"]), arrays)
    except (OSError, ValueError, TypeError, LookupError, AttributeError, ImportError) as error:
        raise DamagedTableError(f"The stored table cannot be read: {error}.") from error


def open_mapped(path: Path) -> pa.NativeFile:
    """Map a file into memory, except on Windows, which cannot replace or delete a mapped file."""
    return (pa.OSFile if sys.platform == "win32" else pa.memory_map)(str(path))


def release_memory() -> None:
    """Return to the system the memory that Arrow's allocator retains after a large file."""
    pa.default_memory_pool().release_unused()


def _write_stream(batch: pa.RecordBatch, sink: Any) -> None:
    with pa.ipc.new_stream(sink, batch.schema) as writer:
        writer.write_batch(batch)


def _compute_checksum(file: IO[bytes]) -> int:
    """Reads in chunks, since a pass over the mapping would make every column resident."""
    file.seek(0)
    checksum = 0
    for chunk in iter(partial(file.read, CHUNK_BYTES), b""):
        checksum = zlib.crc32(chunk, checksum)
    return checksum


def _wrap_in_list(array: pa.Array) -> pa.Array:
    # From buffers, because `pa.array` imports pandas.
    offsets = pa.py_buffer(np.array([0, len(array)], dtype=np.int64))
    return pa.Array.from_buffers(pa.large_list(array.type), 1, [None, offsets], children=[array])


def _encode_value(value: Any, arrays: list[pa.Array]) -> Any:
    """Return a JSON scalar, or a list of a tag and its contents. Arrays are added to `arrays`."""
    if value is None or isinstance(value, str | int | float):
        return value
    if is_dataclass(value):
        cls: Any = type(value)
        items = {name: _encode_value(getattr(value, name), arrays) for name in _list_fields(cls)}
        return ["dataclass", cls.__module__, cls.__name__, items]
    if isinstance(value, tuple | list | frozenset):
        tag = next(tag for tag, base in COLLECTIONS.items() if isinstance(value, base))
        return [tag, [_encode_value(item, arrays) for item in value]]
    if isinstance(value, Mapping):
        return ["dict", _encode_value(list(value.items()), arrays)]
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        is_broadcast = value.size > 1 and not any(value.strides)
        data = np.ascontiguousarray(value.flat[:1] if is_broadcast else value)
        buffer = pa.py_buffer(data.reshape(-1).view(np.uint8))
        arrays.append(pa.Array.from_buffers(pa.uint8(), buffer.size, [None, buffer]))
        return ["numpy", len(arrays) - 1, value.dtype.str, value.shape, is_broadcast]
    if isinstance(value, pa.Array | pa.ChunkedArray):
        arrays.append(value.combine_chunks() if isinstance(value, pa.ChunkedArray) else value)
        return ["arrow", len(arrays) - 1]
    raise TypeError(f"The store cannot serialize a value of type {type(value).__name__}.")


def _decode_value(node: Any, arrays: list[pa.Array]) -> Any:
    if not isinstance(node, list):
        return node
    match node:
        case ["dataclass", module, name, items]:
            values = {key: _decode_value(item, arrays) for key, item in items.items()}
            return _get_dataclass(module, name)(**values)
        case ["dict", items]:
            return dict(_decode_value(items, arrays))
        case ["numpy", index, dtype, shape, is_broadcast]:
            data = np.frombuffer(arrays[index].buffers()[1] or b"", np.uint8, len(arrays[index]))
            array = data.view(dtype)
            return np.broadcast_to(array, shape) if is_broadcast else array.reshape(shape)
        case ["arrow", index]:
            return arrays[index]
    tag, items = node
    return COLLECTIONS[tag](_decode_value(item, arrays) for item in items)


@cache
def _list_fields(cls: Any) -> list[str]:
    return [field.name for field in fields(cls) if field.init]


@cache
def _get_dataclass(module: str, name: str) -> Any:
    cls = getattr(import_module(module), name) if module.startswith(TRUSTED_PACKAGE) else None
    if not is_dataclass(cls):
        raise TypeError(f"{module}.{name} is not a dataclass of {TRUSTED_PACKAGE}*")
    return cls
