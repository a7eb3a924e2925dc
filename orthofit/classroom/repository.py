"""Every read and write of class state, on SQLAlchemy Core.

Each write begins by updating its class's row. That locks the row in PostgreSQL and the file in
SQLite, so the checks that follow hold until the commit. Repeating a write has no further effect.
"""

import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from typing import Any

from sqlalchemy import Connection, Table, bindparam, delete, func, insert, select, update

from . import limits
from .credentials import generate_code, hash_token, normalize_code
from .database import Database
from .errors import (
    ActivityClosedError,
    ClassLimitError,
    MembershipError,
    RoleError,
    UnknownCodeError,
)
from .records import ClassState, DataRow, Member
from .schema import classes, data_rows, failed_joins, responses, schema_versions, students

_STATE_COLUMNS = [classes.c[field.name] for field in fields(ClassState)]
_IS_LIVE = classes.c.expires_at > bindparam("now", callable_=lambda: time.time())
# Built once, because every request in a class runs it.
_MEMBER_QUERY = (
    select(students.c.number, classes.c.teacher_hash, *_STATE_COLUMNS)
    .outerjoin_from(
        classes,
        students,
        (students.c.code == classes.c.code) & (students.c.token_hash == bindparam("token_hash")),
    )
    .where(classes.c.code == bindparam("code"), _IS_LIVE)
)


@dataclass(frozen=True)
class ClassRepository:
    """The classes in one database. Methods raise subclasses of ClassError."""

    database: Database

    def start_class(self, token: str) -> Member:
        """Create a class whose teacher holds `token`, or return the one that it already has."""
        teacher_hash = hash_token(token)
        with self.database.begin() as connection:
            connection.execute(update(schema_versions).values(version=schema_versions.c.version))
            connection.execute(delete(classes).where(~_IS_LIVE))
            query = select(classes.c.teacher_hash, classes.c.code)
            codes = {row.teacher_hash: row.code for row in connection.execute(query)}
            code = codes.get(teacher_hash)
            if code is None:
                _check_limit(len(codes), limits.MAX_CLASSES, "classes", "This server")
                code = next(each for each in iter(generate_code, "") if each not in codes.values())
                values = {
                    "code": code,
                    "teacher_hash": teacher_hash,
                    "data_token": secrets.token_hex(16),
                    "seed": 1 + secrets.randbelow(10**9),
                    "expires_at": time.time() + limits.LIFETIME_SECONDS,
                }
                connection.execute(insert(classes).values(values))
        return self.get_member(code, token)

    def join_class(self, typed_code: str, token: str) -> Member:
        """Add the holder of `token` as a student. A member who joins again keeps their role."""
        code, token_hash = normalize_code(typed_code), hash_token(token)
        self._check_failed_joins(token_hash)
        try:
            with self._lock_class(code) as (connection, state):
                if _find_member(connection, code, token_hash) is None:
                    if not state.is_joinable:
                        raise ActivityClosedError("This class is locked. Ask your teacher.")
                    _check_limit(state.student_count, limits.MAX_STUDENTS, "students")
                    number = state.student_count + 1
                    values = {"code": code, "token_hash": token_hash, "number": number}
                    connection.execute(insert(students).values(values))
                    _update_class(connection, code, student_count=number)
        except MembershipError:
            self._record_failed_join(token_hash)
            raise UnknownCodeError("No class has that code. Check it, and type it again.") from None
        return self.get_member(code, token)

    def get_member(self, code: str, token: str) -> Member:
        """Authenticate `token`. The error does not reveal whether the class exists."""
        with self.database.connect() as connection:
            member = _find_member(connection, normalize_code(code), hash_token(token))
        if member is None:
            raise MembershipError
        return member

    def find_class(self, data_token: str) -> ClassState | None:
        """Return the class whose data `data_token` opens."""
        query = select(*_STATE_COLUMNS).where(classes.c.data_token == data_token, _IS_LIVE)
        with self.database.connect() as connection:
            row = connection.execute(query).first()
        return ClassState(*row) if row else None

    def update_class(self, teacher: Member, **values: Any) -> None:
        """Set fields of `ClassState`, and make every student's page refresh."""
        with self._lock_as_teacher(teacher) as (connection, state):
            _update_class(connection, state.code, **values)

    def publish_address(
        self, teacher: Member, address: str, activity: str = "", is_revealed: bool = False
    ) -> None:
        """Move the class to `address`, and open or close the `activity` shown there."""
        _check_limit(len(address) - 1, limits.MAX_ADDRESS_LENGTH, "characters", "A class's address")
        with self._lock_as_teacher(teacher) as (connection, state):
            revealed = [each for each in state.revealed_activities if each != activity]
            if activity and is_revealed:
                revealed = [*revealed[1 - limits.MAX_RESPONSES_PER_STUDENT :], activity]
            _update_class(connection, state.code, address=address, revealed_activities=revealed)

    def end_class(self, teacher: Member) -> None:
        """Delete the class with its students, responses and rows."""
        with self._lock_as_teacher(teacher) as (connection, state):
            connection.execute(delete(classes).where(classes.c.code == state.code))
        self.database.purge_log()

    def delete_expired(self) -> None:
        """Delete expired classes and old records of wrong codes."""
        with self.database.begin() as connection:
            deleted_count = connection.execute(delete(classes).where(~_IS_LIVE)).rowcount
            cutoff = time.time() - limits.FAILED_JOIN_SECONDS
            connection.execute(delete(failed_joins).where(failed_joins.c.failed_at < cutoff))
        if deleted_count:
            self.database.purge_log()

    def save_response(
        self, student: Member, activity: str, content: Any, overwrite: bool = True
    ) -> None:
        """Store a student's one response to `activity`, unless its answer has been revealed."""
        with self._lock_class(student.state.code) as (connection, state):
            if activity in state.revealed_activities:
                raise ActivityClosedError("Too late: the answer has been revealed.")
            _write_response(connection, student, activity, content, overwrite)

    def assign_sequence_number(self, student: Member, activity: str) -> None:
        """Store as the student's response their position, from 1, among those who responded."""
        with self._lock_class(student.state.code) as (connection, state):
            number = _count_rows(connection, responses, code=state.code, activity=activity) + 1
            _write_response(connection, student, activity, number, overwrite=False)

    def get_response(self, student: Member, activity: str) -> Any:
        """Return the student's response to `activity`, or None."""
        query = select(responses.c.content).filter_by(
            code=student.state.code, activity=activity, student_number=student.student_number
        )
        with self.database.connect() as connection:
            return connection.scalar(query)

    def count_responses(self, code: str, activity: str) -> int:
        """Return how many students have responded to `activity`."""
        with self.database.connect() as connection:
            return _count_rows(connection, responses, code=code, activity=activity)

    def list_responses(self, code: str, activity: str) -> dict[int, Any]:
        """Return the responses to `activity` by student number."""
        query = select(responses.c.student_number, responses.c.content)
        with self.database.connect() as connection:
            rows = connection.execute(query.filter_by(code=code, activity=activity))
            return {row.student_number: row.content for row in rows}

    def set_measurements(self, teacher: Member, names: Sequence[str]) -> None:
        """Start collecting rows with these column `names`. Other names discard the rows."""
        with self._lock_as_teacher(teacher) as (connection, state):
            if list(names) != state.measurements:
                _delete_rows(connection, state)
            _update_class(
                connection, state.code, measurements=list(names), is_collecting=bool(names)
            )

    def save_row(self, member: Member, values: Sequence[float], nonce: str = "") -> None:
        """Store a student's one row, or add the teacher's row that `nonce` identifies."""
        owner = f"teacher-{nonce}" if member.is_teacher else member.row_owner
        with self._lock_class(member.state.code) as (connection, state):
            is_open = state.is_collecting or member.is_teacher
            if not is_open or state.measurements != member.state.measurements:
                raise ActivityClosedError("The class is no longer collecting these measurements.")
            key = {"code": state.code, "owner": owner}
            replacement = update(data_rows).filter_by(**key).values(content=list(values))
            if not connection.execute(replacement).rowcount:
                row_count = _count_rows(connection, data_rows, code=state.code)
                _check_limit(row_count, limits.MAX_ROWS, "rows")
                row = key | {"row_id": state.write_count, "content": list(values)}
                connection.execute(insert(data_rows).values(row))
            _update_class(connection, state.code, data_revision=state.data_revision + 1)

    def delete_row(self, teacher: Member, row_id: int) -> None:
        """Delete one row of the class's data."""
        with self._lock_as_teacher(teacher) as (connection, state):
            _delete_rows(connection, state, row_id=row_id)

    def get_row(self, student: Member) -> list[float] | None:
        """Return the values of the student's row, if there is one."""
        key = {"code": student.state.code, "owner": student.row_owner}
        with self.database.connect() as connection:
            return connection.scalar(select(data_rows.c.content).filter_by(**key))

    def list_rows(self, code: str) -> list[DataRow]:
        """Return the class's data in order of arrival."""
        query = select(data_rows.c.row_id, data_rows.c.owner, data_rows.c.content)
        with self.database.connect() as connection:
            rows = connection.execute(query.filter_by(code=code).order_by(data_rows.c.row_id))
            return [DataRow(*row) for row in rows]

    @contextmanager
    def _lock_class(self, code: str) -> Iterator[tuple[Connection, ClassState]]:
        is_class = (classes.c.code == code) & _IS_LIVE
        with self.database.begin() as connection:
            lock = update(classes).where(is_class).values(write_count=classes.c.write_count + 1)
            if not connection.execute(lock).rowcount:
                raise MembershipError
            row = connection.execute(select(*_STATE_COLUMNS).filter_by(code=code)).one()
            yield connection, ClassState(*row)

    @contextmanager
    def _lock_as_teacher(self, member: Member) -> Iterator[tuple[Connection, ClassState]]:
        if not member.is_teacher:
            raise RoleError("Only the teacher can do that.")
        with self._lock_class(member.state.code) as (connection, state):
            expires_at = time.time() + limits.LIFETIME_SECONDS
            _update_class(
                connection, state.code, revision=state.revision + 1, expires_at=expires_at
            )
            yield connection, state

    def _check_failed_joins(self, token_hash: str) -> None:
        """The count is by token, never by IP address, which a proxy or a campus shares."""
        is_recent = failed_joins.c.failed_at > time.time() - limits.FAILED_JOIN_SECONDS
        query = select(func.count()).where(failed_joins.c.token_hash == token_hash, is_recent)
        with self.database.connect() as connection:
            if connection.execute(query).scalar_one() >= limits.MAX_FAILED_JOINS:
                minutes = limits.FAILED_JOIN_SECONDS // 60
                raise ClassLimitError(
                    f"Too many wrong codes. Wait {minutes} minutes, then try again.",
                    resource="wrong codes",
                    limit=limits.MAX_FAILED_JOINS,
                )

    def _record_failed_join(self, token_hash: str) -> None:
        failed_at = failed_joins.c.failed_at
        newest_first = select(failed_at).order_by(failed_at.desc())
        cutoff = newest_first.offset(limits.MAX_FAILED_JOIN_RECORDS).limit(1).scalar_subquery()
        with self.database.begin() as connection:
            connection.execute(
                insert(failed_joins).values(token_hash=token_hash, failed_at=time.time())
            )
            connection.execute(delete(failed_joins).where(failed_at <= cutoff))


def _find_member(connection: Connection, code: str, token_hash: str) -> Member | None:
    row = connection.execute(_MEMBER_QUERY, {"code": code, "token_hash": token_hash}).first()
    if row is None or (row.number is None and row.teacher_hash != token_hash):
        return None
    return Member(ClassState(*row[2:]), row.number)


def _update_class(connection: Connection, code: str, **values: Any) -> None:
    connection.execute(update(classes).filter_by(code=code).values(values))


def _write_response(
    connection: Connection, student: Member, activity: str, content: Any, overwrite: bool
) -> None:
    if student.is_teacher:
        raise RoleError("Only students can do that.")
    author = {"code": student.state.code, "student_number": student.student_number}
    key = author | {"activity": activity}
    if not _count_rows(connection, responses, **key):
        response_count = _count_rows(connection, responses, **author)
        _check_limit(response_count, limits.MAX_RESPONSES_PER_STUDENT, "answers", "A student")
        connection.execute(insert(responses).values(key | {"content": content}))
    elif overwrite:
        connection.execute(update(responses).filter_by(**key).values(content=content))


def _delete_rows(connection: Connection, state: ClassState, **key: Any) -> None:
    connection.execute(delete(data_rows).filter_by(code=state.code, **key))
    _update_class(connection, state.code, data_revision=state.data_revision + 1)


def _count_rows(connection: Connection, table: Table, **key: Any) -> int:
    return connection.execute(select(func.count()).select_from(table).filter_by(**key)).scalar_one()


def _check_limit(count: int, limit: int, resource: str, holder: str = "A class") -> None:
    if count >= limit:
        message = f"{holder} can have at most {limit:,} {resource}."
        raise ClassLimitError(message, resource=resource, limit=limit)
