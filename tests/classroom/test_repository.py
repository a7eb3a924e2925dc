import secrets
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import func, select, update

from orthofit.classroom import delete_expired_classes, get_sqlite_path, limits, open_repository
from orthofit.classroom.database import Database
from orthofit.classroom.errors import (
    ActivityClosedError,
    ClassLimitError,
    DatabaseError,
    MembershipError,
    RoleError,
    SchemaVersionError,
    UnknownCodeError,
)
from orthofit.classroom.repository import ClassRepository
from orthofit.classroom.schema import SCHEMA_VERSION, metadata, schema_versions

TEACHER_TOKEN = "t" * 32


def generate_token():
    return secrets.token_hex(16)


def start_collecting(repository):
    teacher = repository.start_class(TEACHER_TOKEN)
    repository.set_measurements(teacher, ["confidential name", "b"])
    return repository.get_member(teacher.state.code, TEACHER_TOKEN)


def count_class_rows(repository):
    tables = [table for table in metadata.sorted_tables if "code" in table.c]
    with repository.database.connect() as connection:
        return [connection.scalar(select(func.count()).select_from(table)) for table in tables]


def test_code_gives_no_control_and_tokens_keep_their_role(repository):
    code = repository.start_class(TEACHER_TOKEN).state.code
    assert repository.start_class(TEACHER_TOKEN).state.code == code
    assert repository.join_class(code, TEACHER_TOKEN).is_teacher
    token = generate_token()
    with pytest.raises(MembershipError):
        repository.get_member(code, token)
    repository.join_class(f" {code[:3].lower()}-{code[3:]} ", token)
    student = repository.join_class(code, token)
    assert (student.student_number, student.state.student_count) == (1, 1)
    for method, arguments in [
        (repository.publish_address, ["lines"]),
        (repository.set_measurements, [["a", "b"]]),
        (repository.delete_row, [1]),
        (repository.update_class, []),
        (repository.end_class, []),
    ]:
        with pytest.raises(RoleError):
            method(student, *arguments)


def test_concurrent_writes_from_two_pools_are_all_kept(repository):
    code = start_collecting(repository).state.code
    repositories = [repository, ClassRepository(Database(repository.database.engine))]

    def run_student(index):
        own = repositories[index % 2]
        student = own.join_class(code, generate_token())
        own.save_response(student, "question", 0)
        own.save_response(student, "question", index)
        own.assign_sequence_number(student, "sample")
        own.save_row(student, [index, 0.1])

    with ThreadPoolExecutor(8) as executor:
        list(executor.map(run_student, range(24)))
    assert sorted(repository.list_responses(code, "question").values()) == list(range(24))
    assert sorted(repository.list_responses(code, "sample").values()) == list(range(1, 25))
    assert sorted(row.values for row in repository.list_rows(code)) == [[i, 0.1] for i in range(24)]


def test_reveal_freezes_responses(repository):
    teacher = repository.start_class(TEACHER_TOKEN)
    student = repository.join_class(teacher.state.code, generate_token())
    repository.save_response(student, "question", 1)
    repository.save_response(student, "question", 2, overwrite=False)
    repository.publish_address(teacher, "lessons", "question", is_revealed=True)
    repository.publish_address(teacher, "lines")
    with pytest.raises(ActivityClosedError):
        repository.save_response(student, "question", 3)
    assert repository.get_response(student, "question") == 1


@pytest.mark.parametrize("is_expired", [False, True])
def test_ending_or_expiry_deletes_everything(repository, store, monkeypatch, is_expired):
    teacher = start_collecting(repository)
    student = repository.join_class(teacher.state.code, generate_token())
    repository.save_response(student, "question", 1)
    repository.save_row(student, [1, 2])
    assert count_class_rows(repository) == [1, 1, 1, 1]
    if is_expired:
        expiry_time = time.time() + limits.LIFETIME_SECONDS + 1
        monkeypatch.setattr(time, "time", lambda: expiry_time)
    else:
        repository.end_class(teacher)
    with pytest.raises(MembershipError):
        repository.get_member(teacher.state.code, TEACHER_TOKEN)
    delete_expired_classes(store)
    assert count_class_rows(repository) == [0, 0, 0, 0]
    for path in get_sqlite_path(store).parent.glob("*"):
        assert b"confidential name" not in path.read_bytes()


def test_limits_are_enforced(repository, monkeypatch):
    for name in ("MAX_CLASSES", "MAX_STUDENTS", "MAX_ROWS", "MAX_RESPONSES_PER_STUDENT"):
        monkeypatch.setattr(limits, name, 1)
    teacher = start_collecting(repository)
    student = repository.join_class(teacher.state.code, generate_token())
    for _ in range(2):  # a replacement does not count
        repository.save_row(student, [1, 2])
        repository.save_response(student, "first", 1)
    long_address = "x" * (limits.MAX_ADDRESS_LENGTH + 1)
    operations = {
        "classes": lambda: repository.start_class(generate_token()),
        "students": lambda: repository.join_class(teacher.state.code, generate_token()),
        "rows": lambda: repository.save_row(teacher, [3, 4], "nonce"),
        "answers": lambda: repository.save_response(student, "second", 1),
        "characters": lambda: repository.publish_address(teacher, long_address),
    }
    for resource, operation in operations.items():
        with pytest.raises(ClassLimitError) as raised:
            operation()
        assert raised.value.resource == resource


def test_wrong_codes_block_only_their_sender_and_only_for_a_time(repository, monkeypatch):
    code, token = repository.start_class(TEACHER_TOKEN).state.code, generate_token()
    for _ in range(limits.MAX_FAILED_JOINS):
        with pytest.raises(UnknownCodeError):
            repository.join_class("AAAAAA\0", token)
    with pytest.raises(ClassLimitError):
        repository.join_class(code, token)
    assert repository.join_class(code, generate_token()).student_number == 1
    later = time.time() + limits.FAILED_JOIN_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert repository.join_class(code, token).student_number == 2


def test_locked_class_admits_only_its_members(repository):
    teacher, token = repository.start_class(TEACHER_TOKEN), generate_token()
    repository.join_class(teacher.state.code, token)
    repository.update_class(teacher, is_joinable=False)
    assert repository.join_class(teacher.state.code, token).student_number == 1
    with pytest.raises(ActivityClosedError):
        repository.join_class(teacher.state.code, generate_token())


def test_other_schema_version_is_refused(repository):
    with repository.database.begin() as connection:
        connection.execute(update(schema_versions).values(version=SCHEMA_VERSION + 1))
    with pytest.raises(SchemaVersionError) as raised:
        Database(repository.database.engine)
    assert (raised.value.version, raised.value.expected) == (SCHEMA_VERSION + 1, SCHEMA_VERSION)


@pytest.mark.parametrize("url", ["secret", "mysql://user:secret@127.0.0.1/db", "sqlite://"])
def test_invalid_url_is_refused_without_being_quoted(store, monkeypatch, url):
    monkeypatch.setenv("ORTHOFIT_DATABASE_URL", url)
    with pytest.raises(DatabaseError) as raised:
        open_repository(store)
    assert "secret" not in str(raised.value)
