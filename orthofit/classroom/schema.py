"""The tables of live classes. Increment `SCHEMA_VERSION` with any change to them."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Integer,
    MetaData,
    String,
    Table,
    Text,
)

SCHEMA_VERSION = 1

metadata = MetaData()


def _define_class_key() -> Column[str]:
    return Column("code", ForeignKey("orthofit_classes.code", ondelete="CASCADE"), primary_key=True)


# Its one row is also the lock that serialises the creation of classes.
schema_versions = Table("orthofit_schema", metadata, Column("version", Integer, nullable=False))

# `ClassState` describes the columns. Tokens of teachers and students are stored as hashes.
classes = Table(
    "orthofit_classes",
    metadata,
    Column("code", String(8), primary_key=True),
    Column("teacher_hash", String(64), nullable=False, unique=True),
    Column("data_token", String(32), nullable=False, unique=True),
    Column("seed", Integer, nullable=False),
    Column("expires_at", Double, nullable=False, index=True),
    Column("revision", Integer, nullable=False, default=0),
    Column("data_revision", Integer, nullable=False, default=0),
    Column("write_count", Integer, nullable=False, default=0),
    Column("student_count", Integer, nullable=False, default=0),
    Column("address", Text, nullable=False, default="lessons"),
    Column("is_paced", Boolean, nullable=False, default=True),
    Column("is_joinable", Boolean, nullable=False, default=True),
    Column("is_collecting", Boolean, nullable=False, default=False),
    Column("upload_token", String(100), nullable=False, default=""),
    Column("tallied_activity", String(64), nullable=False, default=""),
    Column("revealed_activities", JSON, nullable=False, default=[]),
    Column("measurements", JSON, nullable=False, default=[]),
)

students = Table(
    "orthofit_students",
    metadata,
    _define_class_key(),
    Column("token_hash", String(64), primary_key=True),
    Column("number", Integer, nullable=False),
)

# A vote, a game attempt or a sample number. The primary key allows each student one per activity.
responses = Table(
    "orthofit_responses",
    metadata,
    _define_class_key(),
    Column("activity", String(64), primary_key=True),
    Column("student_number", Integer, primary_key=True),
    Column("content", JSON, nullable=False),
)

data_rows = Table(
    "orthofit_rows",
    metadata,
    _define_class_key(),
    Column("owner", String(64), primary_key=True),
    Column("row_id", Integer, nullable=False),
    Column("content", JSON, nullable=False),
)

failed_joins = Table(
    "orthofit_failed_joins",
    metadata,
    Column("token_hash", String(64), nullable=False, index=True),
    Column("failed_at", Double, nullable=False, index=True),
)
