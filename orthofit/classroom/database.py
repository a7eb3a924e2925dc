"""Connections and transactions. Everything that differs between SQLite and PostgreSQL is here."""

import logging
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, insert, make_url, select
from sqlalchemy.exc import ArgumentError, SQLAlchemyError

from .errors import DatabaseError, SchemaVersionError
from .schema import SCHEMA_VERSION, metadata, schema_versions

TIMEOUT_SECONDS = 15
POOL_SIZE = 8
WAL_RETRY_SECONDS = 0.02
SCHEMA_LOCKS = {"sqlite": "BEGIN IMMEDIATE", "postgresql": "SELECT pg_advisory_xact_lock(80508050)"}

_open_lock = Lock()


class Database:
    """A connection pool for a database whose schema has been created and checked."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self._is_sqlite = engine.dialect.name == "sqlite"
        # SQLite's writers poll for its one lock, so the threads of a process queue here instead.
        self._write_lock: AbstractContextManager[Any] = Lock() if self._is_sqlite else nullcontext()
        self._ensure_schema()

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """Yield a connection for reading, or raise DatabaseError."""
        try:
            with self.engine.connect() as connection:
                yield connection
        except SQLAlchemyError as error:
            # The driver's message can name hosts and users, so it goes only to the log.
            logging.getLogger("orthofit").error("Class database: %s", getattr(error, "orig", error))
            raise DatabaseError(
                "The database of classes cannot be reached. Try again; the server's log says why."
            ) from error

    @contextmanager
    def begin(self) -> Iterator[Connection]:
        """Yield a connection in a transaction, which commits unless the block raises."""
        with self._write_lock, self.connect() as connection, connection.begin():
            yield connection

    def purge_log(self) -> None:
        """Remove the copies of deleted rows from SQLite's write-ahead log."""
        if self._is_sqlite:
            with self._write_lock, self.connect() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def _ensure_schema(self) -> None:
        with self.begin() as connection:
            connection.exec_driver_sql(SCHEMA_LOCKS[self.engine.dialect.name])
            schema_versions.create(connection, checkfirst=True)
            version = connection.scalar(select(schema_versions.c.version))
            if version is None:
                metadata.create_all(connection)
                connection.execute(insert(schema_versions).values(version=SCHEMA_VERSION))
            elif version != SCHEMA_VERSION:
                raise SchemaVersionError(
                    f"The database of classes has schema version {version}, and this release of "
                    f"Orthofit needs version {SCHEMA_VERSION}. Run the same release on every "
                    "server, or set ORTHOFIT_DATABASE_URL to an empty database.",
                    version=version,
                    expected=SCHEMA_VERSION,
                )


def open_database(location: str | Path) -> Database:
    """Return this process's pool for `location`: a database URL, or a SQLite file.

    Raises
    ------
    DatabaseError
        If the URL is invalid, its driver is missing, or the database cannot be used.
    """
    with _open_lock:
        return _create_database(location, os.getpid())


@lru_cache(maxsize=16)
def _create_database(location: str | Path, process_id: int) -> Database:
    """`process_id` is in the cache key because a forked worker must not share connections."""
    if isinstance(location, Path):
        try:
            location.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            message = f"The store cannot hold classes ({error.strerror}). Check ORTHOFIT_STORE."
            raise DatabaseError(message) from error
        url = URL.create("sqlite", database=str(location))
    else:
        url = _parse_url(location)
    engine = _create_engine(url)
    try:
        return Database(engine)
    except DatabaseError:
        engine.dispose()
        raise


def _parse_url(text: str) -> URL:
    message = (
        "ORTHOFIT_DATABASE_URL must have the form postgresql://USER:PASSWORD@HOST/DATABASE "
        "or sqlite:///PATH."
    )
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        raise DatabaseError(message) from None
    if url.drivername in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    is_in_memory = url.get_backend_name() == "sqlite" and url.database in (None, "", ":memory:")
    if url.get_backend_name() not in SCHEMA_LOCKS or is_in_memory:
        raise DatabaseError(message)
    return url


def _create_engine(url: URL) -> Engine:
    options: dict[str, Any] = {
        "pool_size": POOL_SIZE,
        "max_overflow": 0,
        "pool_timeout": TIMEOUT_SECONDS,
        "hide_parameters": True,
    }
    if url.get_backend_name() == "sqlite":
        engine = create_engine(url, connect_args={"timeout": TIMEOUT_SECONDS}, **options)
        event.listen(engine, "connect", _configure_sqlite)
        return engine
    try:
        return create_engine(
            url, pool_pre_ping=True, connect_args={"connect_timeout": 5}, **options
        )
    except (ImportError, ArgumentError):
        raise DatabaseError(
            "ORTHOFIT_DATABASE_URL needs the PostgreSQL driver. Install orthofit[postgres]."
        ) from None


def _configure_sqlite(connection: sqlite3.Connection, record: Any) -> None:
    # SQLite ignores the busy timeout when two processes switch a new file to WAL at once.
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            break
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_BUSY" or time.monotonic() > deadline:
                raise
            time.sleep(WAL_RETRY_SECONDS)
    for pragma in ("foreign_keys = ON", "secure_delete = ON", "synchronous = NORMAL"):
        connection.execute(f"PRAGMA {pragma}")
