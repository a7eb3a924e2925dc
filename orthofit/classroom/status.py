"""The version that each member polls, at one SQL read for a whole class rather than one each."""

import time
from dataclasses import dataclass, replace
from threading import Lock

from cachetools import LRUCache

from orthofit.data.store.uploads import Store

from . import limits, open_repository
from .credentials import hash_token, normalize_code
from .errors import MembershipError
from .records import Member

MAX_CACHED_MEMBERS = 20_000


@dataclass
class _Snapshot:
    """The latest read of one class. Any of its members has the same `state`."""

    member: Member
    read_at: float


class StatusCache:
    """Members' roles, which never change, and each class's state as recently read."""

    def __init__(self, store: Store) -> None:
        self._store, self._lock = store, Lock()
        self._members: LRUCache[tuple[str, str], tuple[str, int | None]]
        self._members = LRUCache(MAX_CACHED_MEMBERS)
        self._snapshots: LRUCache[str, _Snapshot] = LRUCache(limits.MAX_CLASSES)

    def get_version(self, code: str, token: str) -> str:
        """Return `Member.version`, at most `STATUS_MAX_AGE_SECONDS` old.

        Raises
        ------
        MembershipError
            If the class has ended, or `token` does not belong to it.
        """
        key, now = (normalize_code(code), hash_token(token)), time.monotonic()
        with self._lock:
            data_token, student_number = self._members.get(key, ("", None))
            if snapshot := self._snapshots.get(data_token):
                if now - snapshot.read_at < limits.STATUS_MAX_AGE_SECONDS:
                    return replace(snapshot.member, student_number=student_number).version
                snapshot.read_at = now  # so that the others do not repeat this read
        try:
            member = open_repository(self._store).get_member(code, token)
        except MembershipError:
            with self._lock:
                self._snapshots.pop(data_token, None)
            raise
        with self._lock:
            self._members[key] = (member.state.data_token, member.student_number)
            self._snapshots[member.state.data_token] = _Snapshot(member, now)
        return member.version
