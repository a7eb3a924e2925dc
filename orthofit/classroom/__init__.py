"""The state of live classes. SQLAlchemy is imported only when a class is first used."""

import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING

from orthofit.data.store.uploads import Store

from .errors import DatabaseError

if TYPE_CHECKING:
    from .repository import ClassRepository

DATABASE_URL_VARIABLE = "ORTHOFIT_DATABASE_URL"


def get_sqlite_path(store: Store) -> Path:
    """Return the path of the default database."""
    return store.directory / "classes" / "classes.sqlite3"


def open_repository(store: Store) -> "ClassRepository":
    """Return the classes at ORTHOFIT_DATABASE_URL, or else those in `store`.

    Raises
    ------
    DatabaseError
        If the database is unreachable or has another schema version.
    """
    from .database import open_database
    from .repository import ClassRepository

    location = os.environ.get(DATABASE_URL_VARIABLE) or get_sqlite_path(store)
    return ClassRepository(open_database(location))


def delete_expired_classes(store: Store) -> None:
    """Delete expired classes, if there is a database. A failure is logged, not raised."""
    if os.environ.get(DATABASE_URL_VARIABLE) or get_sqlite_path(store).exists():
        try:
            open_repository(store).delete_expired()
        except DatabaseError as error:
            logging.getLogger("orthofit").warning("Expired classes were not deleted. %s", error)
