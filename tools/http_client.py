"""One HTTP connection to a site on loopback, speaking as a browser with a session does."""

import json
from collections.abc import Mapping
from http.client import HTTPConnection
from typing import Any, NamedTuple
from urllib.parse import urlencode

from readingsite.crowd import reader_cookie

CSRF = "c" * 32


class Reply(NamedTuple):
    status: int
    text: str
    location: str = ""

    def json(self) -> Any:
        return json.loads(self.text)


def headers(session: str = "", reader_id: int = 0) -> dict[str, str]:
    """With `reader_id`, they are those of a browser that has made an arrival."""
    cookie = {"Cookie": f"sessionid={session}; csrftoken={CSRF}", "X-CSRFToken": CSRF} if session else {}
    if session and reader_id:
        cookie["Cookie"] += f"; {reader_cookie.NAME}={reader_cookie.value_for(session, reader_id)}"
    return {"Content-Type": "application/json", **cookie}


class Client:
    def __init__(self, port: int, timeout: float = 120, *, extra: Mapping[str, str] | None = None) -> None:
        self.extra = dict(extra or {})  # Headers for every request.
        self.link = HTTPConnection("127.0.0.1", port, timeout)

    def get(self, path: str, session: str = "") -> Reply:
        return self._send("GET", path, session, None)

    def post(self, route: str, session: str = "", /, **body: Any) -> Reply:
        return self._send("POST", f"/api/v1/{route}", session, json.dumps(body).encode())

    def delete(self, route: str, session: str = "") -> Reply:
        return self._send("DELETE", f"/api/v1/{route}", session, None)

    def submit(self, path: str, session: str, fields: Mapping[str, object]) -> Reply:
        kind = {"Content-Type": "application/x-www-form-urlencoded"}
        return self._send("POST", path, session, urlencode(fields, doseq=True).encode(), **kind)

    def _send(self, method: str, path: str, session: str, body: bytes | None, **own: str) -> Reply:
        try:
            self.link.request(method, path, body, headers(session) | self.extra | own)
            response = self.link.getresponse()
            return Reply(
                response.status, response.read().decode(errors="replace"), response.getheader("Location", "")
            )
        except BaseException:
            self.link.close()  # The next request connects again.
            raise
