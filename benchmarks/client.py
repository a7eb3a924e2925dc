"""The page's requests without a browser. The client is light, as it shares the server's cores."""

import secrets
import time
from http.client import HTTPConnection
from urllib.parse import urlsplit

import orjson

TIMEOUT_SECONDS = 300
MAX_IDLE_SECONDS = 20  # The server closes a connection that has been idle for 30 s.


class RequestError(Exception):
    """The server answered with an error."""


class Connection:
    """A persistent connection to a Dash server."""

    def __init__(self, url):
        self.http = HTTPConnection(urlsplit(url).netloc, timeout=TIMEOUT_SECONDS)
        self.last_use_time = time.monotonic()

    def post(self, path, body, headers):
        """Return the JSON response, or raise RequestError."""
        if time.monotonic() - self.last_use_time > MAX_IDLE_SECONDS:
            self.http.close()
        self.http.request("POST", path, body, headers)
        response = self.http.getresponse()
        content, self.last_use_time = response.read(), time.monotonic()
        if response.status != 200:
            raise RequestError(f"{response.status} {content[:200].decode()}")
        return orjson.loads(content)

    def call_callback(self, body):
        """Return the outputs of a Dash callback."""
        headers = {"Content-Type": "application/json"}
        return self.post("/_dash-update-component", orjson.dumps(body), headers)["response"]


class Session(Connection):
    """One tab of Orthofit. Like the page, it sends back the address and files of the last reply."""

    def __init__(self, url, address=""):
        super().__init__(url)
        self.state, self.request_count = {"address": address}, 0

    def send_changes(self, *changes, job=None):
        """Return the reply to these gestures, or raise RequestError if it shows a message."""
        self.request_count += 1
        job = job or secrets.token_hex(8)
        request = self.state | {"job": job, "changes": changes}
        reply = self.call_callback(
            {
                "output": "reply.data",
                "outputs": {"id": "reply", "property": "data"},
                "inputs": [{"id": "request", "property": "data", "value": request}],
                "changedPropIds": ["request.data"],
            }
        )["reply"]["data"]
        if message := reply.get("failure") or reply["slots"]["message"]:
            raise RequestError(message)
        if reply["job"] != job:
            raise RequestError("The reply is to another request.")
        self.state = {"address": reply["address"], "files": reply["files"]}
        return reply

    def move_slider(self, value, control="r_xz"):
        """Return the reply to one move of a slider."""
        return self.send_changes({"control": control, "value": value})

    def upload(self, name, content, *changes):
        """Upload a file and open it, with any further gestures in the same request."""
        upload_id = self.post("/upload", content, {"X-File-Name": name})["id"]
        return self.send_changes({"offer": upload_id}, *changes)


class BaselineSession(Connection):
    """One tab of the baseline app."""

    OUTPUTS = (("cloud", "figure"), ("variance", "figure"), ("summary", "children"))

    def move_slider(self, value):
        """Return the outputs for one move of the slider."""
        return self.call_callback(
            {
                "output": f"..{'...'.join(map('.'.join, self.OUTPUTS))}..",
                "outputs": [{"id": name, "property": prop} for name, prop in self.OUTPUTS],
                "inputs": [
                    {"id": "r_xz", "property": "value", "value": value},
                    {"id": "table", "property": "data"},
                ],
                "changedPropIds": ["r_xz.value"],
            }
        )
