"""Steps as data, so that the release and today's code can be asked the same things."""

import csv
import hashlib
import io
from typing import Any

import requests

from tools.servers import Redis, Site

CSRF = "c" * 32
# Wording, this run's address, a count of the last few seconds, and a token that may be written anew.
PASSING = {"detail", "url", "reading_now", "token"}

Step = dict[str, Any]


class Browsers:
    """Everybody's cookies and API tokens, by name. An unknown name is a new visitor."""

    def __init__(self, site: Site, people: dict[str, dict[str, str]]) -> None:
        self.site = site
        self.people = {name: dict(held) for name, held in people.items()}

    def send(self, who: str, method: str, path: str, **options: Any) -> requests.Response:
        held = self.people.setdefault(who, {})
        headers = {"X-CSRFToken": CSRF}
        if "api_token" in held:
            headers["Authorization"] = f"Token {held['api_token']}"
        with requests.Session() as http:
            http.trust_env = False
            options |= {"headers": headers, "cookies": held | {"csrftoken": CSRF}, "allow_redirects": False}
            response = http.request(method, self.site.url + path, timeout=60, **options)
        # From the headers, since a cookie jar would judge their expiry by the real clock.
        for header in response.raw.headers.getlist("Set-Cookie"):
            name, _, value = header.partition(";")[0].partition("=")
            if value == '""':
                held.pop(name, None)
            elif name not in ("csrftoken", "messages"):
                held[name] = value
        return response


def take(step: Step, browsers: Browsers, redis: Redis) -> dict[str, Any]:
    """Runs a command, empties Redis or sends a request, and returns what is worth comparing."""
    if "command" in step:
        done = browsers.site.manage(*step["command"], check=False)
        return {"status": done.returncode} | (
            {"output": done.stdout + done.stderr} if done.returncode else {}
        )
    if "empty_redis" in step:
        redis.client.flushall()
        return {}
    method, path = step["request"].split()
    response = browsers.send(step["who"], method, path, json=step.get("json"), data=step.get("form"))
    return {"status": response.status_code, "body": _body(step, response)}


def _body(step: Step, response: requests.Response) -> Any:
    kind = response.headers.get("Content-Type", "")
    if "json" in kind:
        left_out = PASSING | set(step.get("random", []))
        return {name: value for name, value in response.json().items() if name not in left_out}
    if "csv" in kind:
        return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))
    if "image" in kind:
        return {"sha256": hashlib.sha256(response.content).hexdigest()}
    return {text: text in response.text for text in step.get("shows", [])}
