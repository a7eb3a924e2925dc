"""A tab in a live class, without a browser: the requests that assets/classroom.mjs makes."""

import http.client
import re
import secrets
from html import unescape
from urllib.parse import urlsplit

import orjson

TIMEOUT_SECONDS = 30


class HttpTransport:
    """One keep-alive connection to the server at `url`."""

    def __init__(self, url):
        parts = urlsplit(url)
        self.root = parts.path
        self.connection = http.client.HTTPConnection(parts.netloc, timeout=TIMEOUT_SECONDS)

    def post_json(self, path, body):
        """Return the JSON response, or raise OSError."""
        headers = {"Content-Type": "application/json"}
        is_reused = self.connection.sock is not None
        try:
            self.connection.request("POST", self.root + path, orjson.dumps(body), headers)
            response = self.connection.getresponse()
            content = response.read()
        except (OSError, http.client.HTTPException) as error:
            self.connection.close()
            if is_reused and isinstance(error, ConnectionError):
                return self.post_json(path, body)  # as a browser does if an idle one was closed
            raise ConnectionError(error) from error
        if response.status != 200:
            raise ConnectionError(f"{path} returned status {response.status}")
        return orjson.loads(content)

    def __call__(self, request):
        body = {
            "output": "reply.data",
            "outputs": {"id": "reply", "property": "data"},
            "changedPropIds": ["request.data"],
            "inputs": [{"id": "request", "property": "data", "value": request}],
        }
        return self.post_json("_dash-update-component", body)["response"]["reply"]["data"]


class ClassTab:
    """The state of one tab. `transport` takes the callback's request and returns its reply."""

    def __init__(self, transport, address=""):
        self.transport, self.token = transport, secrets.token_hex(16)
        self.reply = {"address": address, "files": None, "classroom": None}

    @property
    def code(self):
        return self.reply["classroom"]["code"]

    def send_changes(self, *changes):
        state = {key: self.reply[key] for key in ("address", "files", "classroom")}
        reply = self.transport(state | {"changes": list(changes)})
        if "failure" in reply:
            raise RuntimeError(reply["failure"])
        self.reply = reply
        return self

    def send_gesture(self, action, **arguments):
        return self.send_changes({"classroom": {"action": action, **arguments}})

    def start_class(self):
        return self.send_gesture("start", token=self.token)

    def join_class(self, code):
        return self.send_gesture("join", token=self.token, values=[code])

    def refresh_page(self):
        return self.send_gesture("refresh")

    def poll_status(self):
        """Refresh the page if the class has changed, and return whether it had."""
        status = self.transport.post_json("class/status", {"code": self.code, "token": self.token})
        has_changed = status["version"] != self.reply["classroom"]["version"]
        if has_changed:
            self.refresh_page()
        return has_changed

    def list_buttons(self):
        """Return the change of each button by its label."""
        pattern = '<button[^>]* data-change="([^"]*)"[^>]*>([^<]*)<'
        matches = re.findall(pattern, "".join(self.reply["slots"].values()))
        return {unescape(label): orjson.loads(unescape(change)) for change, label in matches}

    def press_button(self, label):
        return self.send_changes(self.list_buttons()[label])

    def get_text(self, slot):
        return " ".join(unescape(re.sub("<[^>]+>", " ", self.reply["slots"].get(slot, ""))).split())

    def get_count(self, element_id):
        html = "".join(self.reply["slots"].values())
        return int(re.search(rf'id="{element_id}"[^>]*>(\d+)<', html)[1])

    def get_vote_counts(self):
        """Return the count on each bar. There are none while the bars are hidden."""
        return list(map(int, re.findall(r"<b>(\d+)</b>", self.reply["slots"]["lesson"])))
