import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from uuid import uuid4

import pytest

from benchmarks.processes import find_free_port
from orthofit.classroom import open_repository


def find_postgres_program(name):
    candidates = [shutil.which(name), *sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))]
    program = next(filter(None, candidates), None)
    assert program, f"{name} is missing. Install postgresql, or deselect with -m 'not postgres'."
    return str(program)


@pytest.fixture(scope="session")
def postgres_cluster():
    """A temporary cluster on loopback. PostgreSQL refuses to run as root."""
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as directory:
        if user:
            shutil.chown(directory, user)

        def run_program(name, *arguments):
            command = [find_postgres_program(name), "-D", f"{directory}/data", *arguments]
            subprocess.run(command, user=user, cwd=directory, check=True, stdout=subprocess.DEVNULL)

        port = find_free_port()
        options = f"-p {port} -h 127.0.0.1 -k {directory} -c fsync=off"
        run_program("initdb", "-U", "orthofit", "-A", "trust", "-E", "UTF8", "--no-locale", "-N")
        run_program("pg_ctl", "-w", "-o", options, "-l", f"{directory}/log", "start")
        try:
            yield f"postgresql://orthofit@127.0.0.1:{port}"
        finally:
            run_program("pg_ctl", "-w", "-m", "immediate", "stop")


@pytest.fixture
def postgres_url(postgres_cluster):
    """An empty database."""
    import psycopg

    name = f"test_{uuid4().hex}"
    with psycopg.connect(f"{postgres_cluster}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{postgres_cluster}/{name}"


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.postgres)])
def repository(request, store, monkeypatch):
    if request.param == "postgresql":
        monkeypatch.setenv("ORTHOFIT_DATABASE_URL", request.getfixturevalue("postgres_url"))
    repository = open_repository(store)
    yield repository
    repository.database.engine.dispose()
