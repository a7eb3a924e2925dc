"""Short-lived messages between processes, such as a job's progress."""

import json
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from . import filesystem

LIFETIME_SECONDS = 600
MAX_CHARACTERS = 1000
SLOT_COUNT = 16_384  # bounds the disk used; a message overwrites any other in its slot


@dataclass(frozen=True)
class MessageBoard:
    """Texts by key, one in each file of `directory`."""

    directory: Path

    def write(self, key: str, text: str) -> None:
        """Publish `text` under `key`. A failed write is ignored, so that it cannot stop a job."""
        record = [filesystem.hash_name(key), time.time(), text[:MAX_CHARACTERS]]
        with suppress(OSError), filesystem.replace_atomically(self._get_path(key)) as partial:
            partial.write_text(json.dumps(record))

    def read(self, key: str) -> str | None:
        """Return the text under `key`, if it is recent."""
        with suppress(OSError, ValueError, TypeError):
            key_hash, write_time, text = json.loads(self._get_path(key).read_text())
            if (
                key_hash == filesystem.hash_name(key)
                and time.time() - write_time < LIFETIME_SECONDS
            ):
                return str(text)
        return None

    def sweep(self) -> None:
        """Delete the messages that are older than `LIFETIME_SECONDS`."""
        filesystem.delete_old_files(self.directory, LIFETIME_SECONDS)

    def _get_path(self, key: str) -> Path:
        return self.directory / str(int(filesystem.hash_name(key), 16) % SLOT_COUNT)
