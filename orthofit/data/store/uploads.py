"""Uploads kept on the server for a limited time, under ids that cannot be guessed.

An upload is a directory named after a hash of its id, and that name is also its share token. Files
appear in it by renaming, so threads and processes need no lock to agree on what it holds.
"""

import re
import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import IO, Any

from orthofit.data.limits import check_bytes
from orthofit.data.offload import report_heavy_work
from orthofit.data.options import ReadOptions
from orthofit.data.readers.dispatch import read_file, read_preview
from orthofit.data.table import Table
from orthofit.errors import ExpiredError, TableError

from . import filesystem, legacy, parsing, records, serialization
from .directory import RAW_FILE, TABLE_FILE, StoreDirectory
from .errors import (
    DamagedTableError,
    IncompleteUploadError,
    OptionsLostError,
    RemovalError,
    StoreError,
    convert_write_error,
)
from .records import UploadRecord
from .table_cache import OpenTable, TableCache, get_file_version

AUTOMATIC = ReadOptions()
MAX_INLINE_TABLE_BYTES = 8_000_000
TABLE_SECONDS_PER_BYTE = 6e-9  # to verify a table and fit it
OPTIONS_LOST_NOTE = (
    "The stored table was damaged, and the sheet, header and decimal mark chosen for it were lost. "
    "The file was read again with detected options: check them."
)


class Store(StoreDirectory):
    """Raw files, the options chosen to read them, and their tables.

    Every method that takes an `upload_id`, except the two that remove, raises ExpiredError if no
    live upload has that id.
    """

    def __reduce__(self) -> tuple[Any, ...]:
        """Unpickle to one instance for each process, so that its tables stay open."""
        return _open_store, (self.directory, self.capacity, self.lifetime)

    def add(self, stream: IO[bytes], name: str, size: int) -> str:
        """Store `stream`, which must hold `size` bytes, and return the id of the upload.

        Raises
        ------
        TableError
            If `size` is 0 or over the limit, the stream ends early, or the store cannot take it.
        """
        check_bytes(size)
        if size <= 0:
            raise TableError("The file is empty. Choose one with a table of numbers in it.")
        with (
            self._create_upload(name, size) as (upload_id, directory),
            filesystem.replace_atomically(directory / RAW_FILE, size) as partial,
            partial.open("r+b") as file,
        ):
            self._check_capacity()
            shutil.copyfileobj(stream, file, serialization.CHUNK_BYTES)
            if file.tell() != size:
                raise IncompleteUploadError.from_sizes(size, file.tell())
        return upload_id

    def add_table(self, table: Table) -> str:
        """Store a table that has no raw file, and return the id of the upload."""
        with self._create_upload(table.name, 0) as (upload_id, directory):
            self._save_table(directory, table, table.options)
        return upload_id

    def parse(
        self,
        upload_id: str,
        options: ReadOptions = AUTOMATIC,
        validate: Callable[[Table], None] = lambda table: None,
    ) -> Table:
        """Read an upload, and store its table and `options`.

        If reading fails or `validate` raises, the earlier table and options stay.
        """
        directory = self._get_directory(upload_id)
        record = self._get_record(directory, upload_id)
        try:
            with self._read_raw(directory, record, options) as table:
                validate(table)
                self._save_table(directory, table, options)
                del table
        except (TableError, OSError) as error:
            self._get_record(directory)  # It may have failed because it was removed meanwhile.
            if isinstance(error, OSError):
                raise convert_write_error(error) from error
            raise
        serialization.release_memory()
        return self.get_table(upload_id)

    def get_table(self, upload_id: str, default_options: ReadOptions | None = None) -> Table:
        """Return the table of the last successful `parse`, rebuilding it if it is damaged.

        `default_options` apply if the stored options are lost too. Without any, the rebuilt table
        has `OPTIONS_LOST_NOTE` among its notes.
        """
        return self._open_table(self._get_directory(upload_id), default_options)

    def get_shared_table(self, token: str) -> Table:
        """Return the table that a share token stands for."""
        return self._open_table(self._get_shared_directory(token), None)

    def get_options(self, upload_id: str) -> ReadOptions | None:
        """Return the options of the last successful `parse`, or None if there are none."""
        return records.read_options(self._get_directory(upload_id))

    def read_preview(
        self, upload_id: str, options: ReadOptions = AUTOMATIC
    ) -> list[tuple[int, str]]:
        """Return the first numbered lines of the raw file."""
        name, path = self.get_name(upload_id), self._get_directory(upload_id) / RAW_FILE
        if not path.exists():
            return []
        if not parsing.is_binary(path):
            return read_preview(path, name, options)
        with parsing.acquire_parser(path, self._root / "parse.lock"):
            return read_preview(path, name, options)

    def get_name(self, upload_id: str) -> str:
        """Return the file's name as it was given."""
        return self._get_record(self._get_directory(upload_id), upload_id).name

    def get_expiry_time(self, upload_id: str) -> float:
        """Return when the upload will be deleted, in seconds since the epoch."""
        return self._get_record(self._get_directory(upload_id), upload_id).expires

    def remove(self, upload_id: str) -> None:
        """Delete the upload with this id, if there is one, or raise RemovalError."""
        try:
            filesystem.delete_directory(self._get_directory(upload_id))
        except OSError as error:
            raise RemovalError(
                f"Your data could not be removed, and are still on the server ({error.strerror}). "
                "Try again, or tell whoever runs the server."
            ) from error

    def remove_unread(self, upload_id: str) -> None:
        """Delete the upload unless it has a table, which another tab may be using."""
        if not (self._get_directory(upload_id) / TABLE_FILE).exists():
            self.remove(upload_id)

    def share(self, upload_id: str) -> str:
        """Return a token that stands for the upload but does not reveal its id."""
        self.get_name(upload_id)
        return self._get_directory(upload_id).name

    def resolve_token(self, token: str) -> str:
        """Return the id behind a token. It must not be sent to the token's holder."""
        if upload_id := self._get_record(self._get_shared_directory(token)).id:
            return upload_id
        raise ExpiredError

    def evict_deleted(self) -> bool:
        """Close the tables that any process has deleted. Return whether this one had used any."""
        return self._tables.evict_deleted()

    @cached_property
    def _tables(self) -> TableCache:
        return TableCache()

    def _get_shared_directory(self, token: str) -> Path:
        if not isinstance(token, str) or not re.fullmatch("[0-9a-f]{40}", token):
            raise ExpiredError
        return self._uploads / token

    @contextmanager
    def _create_upload(self, name: str, size: int) -> Iterator[tuple[str, Path]]:
        """Yield a new upload's id and directory, which is deleted if the block fails."""
        upload_id = secrets.token_urlsafe(24)
        directory = self._get_directory(upload_id)
        try:
            self._create_directories()  # in case the temporary files were cleared since the start
            directory.mkdir(mode=0o700)
            record = UploadRecord(upload_id, name[:255], time.time() + self.lifetime, size)
            records.write_record(directory, record)
            yield upload_id, directory
        except BaseException as error:
            with suppress(OSError):
                filesystem.delete_directory(directory)
            if isinstance(error, OSError):
                raise convert_write_error(error) from error
            raise

    @contextmanager
    def _read_raw(
        self, directory: Path, record: UploadRecord, options: ReadOptions
    ) -> Iterator[Table]:
        """Yield the raw file's table. The parser stays reserved until the block ends."""
        path = directory / RAW_FILE
        version = get_file_version(path)
        if version is None or record.size not in (0, version[-1]):
            raise ExpiredError("The server's copy of this file is damaged. Upload the file again.")
        with parsing.acquire_parser(path, self._root / "parse.lock"):
            yield read_file(path, record.name, options)

    def _save_table(self, directory: Path, table: Table, options: ReadOptions | None) -> None:
        batch, path = serialization.pack_value((table, options)), directory / TABLE_FILE
        with filesystem.replace_atomically(path, serialization.compute_file_size(batch)) as partial:
            self._check_capacity(replaced=path)
            serialization.write_batch(batch, partial)
            if options:
                records.write_options(directory, options)

    def _open_table(self, directory: Path, default_options: ReadOptions | None) -> Table:
        path = directory / TABLE_FILE
        version, entry = get_file_version(path), self._tables.get(directory)
        if entry and version and entry.version == version and time.time() < entry.expires:
            return entry.table
        record = self._get_record(directory)
        if version and version[-1] > MAX_INLINE_TABLE_BYTES:
            report_heavy_work(version[-1] * TABLE_SECONDS_PER_BYTE)
        try:
            table, options = serialization.read_value(path)
        except DamagedTableError:
            table = self._rebuild_table(directory, record, default_options)
            version = get_file_version(path)
        else:
            if options and records.read_options(directory) is None:
                with suppress(OSError):
                    records.write_options(directory, options)
        self._tables.put(directory, OpenTable(table, version, record.expires))
        return table

    def _rebuild_table(
        self, directory: Path, record: UploadRecord, default_options: ReadOptions | None
    ) -> Table:
        """Parse the raw file again, for a table that is damaged, missing or of version 0.1."""
        path = directory / TABLE_FILE
        options = (
            records.read_options(directory) or legacy.read_legacy_options(path) or default_options
        )
        try:
            with self._read_raw(directory, record, options or AUTOMATIC) as table:
                if options is None:
                    table = replace(table, notes=(OPTIONS_LOST_NOTE, *table.notes))
                with suppress(OSError, StoreError):  # A full or read-only store still serves it.
                    self._save_table(directory, table, options)
                return table
        except TableError as error:
            if legacy_table := legacy.read_legacy_table(path):
                return legacy_table
            if options is None and not isinstance(error, ExpiredError):
                raise OptionsLostError(
                    "The stored table was damaged, and the options chosen for it were lost. "
                    f"{error}"
                ) from error
            raise


@cache
def _open_store(directory: Path, capacity: int, lifetime: float) -> Store:
    return Store(directory, capacity, lifetime)
