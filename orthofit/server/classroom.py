"""The routes of live classes: the status that pages poll, and the download of a class's data."""

import io

from flask import Flask, Response, request, send_file
from flask.typing import ResponseReturnValue

from orthofit.classroom import open_repository
from orthofit.classroom.errors import DatabaseError, MeasurementError, MembershipError, RoleError
from orthofit.classroom.limits import POLL_INTERVAL_MS
from orthofit.classroom.sharing import build_table
from orthofit.classroom.status import StatusCache
from orthofit.core.sheet import Sheet
from orthofit.data.store.uploads import Store


def install_classroom_routes(server: Flask, store: Store) -> None:
    """Add the routes. Both take a JSON `code` and `token`, so that no log records a token."""
    status_cache = StatusCache(store)

    @server.post("/class/status")
    def get_class_status() -> ResponseReturnValue:
        """Answer at once, so that a waiting student holds no thread."""
        try:
            version = status_cache.get_version(*_get_credentials())
            return {"version": version, "interval_ms": POLL_INTERVAL_MS}
        except MembershipError:
            return {"version": None}
        except DatabaseError as error:
            return {"error": str(error)}, 503

    @server.post("/class/data")
    def download_class_data() -> Response:
        from orthofit.export.csv_file import write_csv

        member = open_repository(store).get_member(*_get_credentials())
        if not member.is_teacher:
            raise RoleError("Only the teacher can do that.")
        if not member.state.measurements:
            raise MeasurementError("This class has collected no data.")
        table = build_table(member.state, open_repository(store).list_rows(member.state.code))
        file = io.BytesIO()
        write_csv(Sheet(table.name, table.columns), file)
        file.seek(0)
        return send_file(file, "text/csv", True, "class_data.csv")


def _get_credentials() -> tuple[str, str]:
    body = request.get_json(silent=True)
    if not isinstance(body, dict):
        raise MembershipError
    return str(body.get("code")), str(body.get("token"))
