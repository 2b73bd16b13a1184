"""A reader's phone: the requests that the pages and their scripts make, with every answer checked."""

import gzip
import json
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from ipaddress import IPv4Address
from itertools import count
from typing import Any, TypeVar

from benchmarks.results import check
from benchmarks.wrk import CONNECTIONS

T = TypeVar("T")

HEADERS = {
    "User-Agent": "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 "
    "(KHTML, like Gecko) Mobile/15E148 MicroMessenger/8.0.50 NetType/WIFI Language/zh_CN",
    "Accept-Language": "zh-CN,zh-Hans;q=0.9",
    "Accept-Encoding": "gzip, deflate",
    "Sec-Fetch-Site": "same-origin",
}
HTML = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
PARTS = 20
TEXT = "text/plain;charset=UTF-8"
# From the range that is set aside for benchmarks. They appear only in X-Forwarded-For.
ADDRESSES = (str(IPv4Address("198.18.0.0") + number % 2**17) for number in count())


class Phone:
    """Without a name it is a visitor's."""

    def __init__(self, port: int, name: str = "", cookies: dict[str, str] | None = None) -> None:
        self.name, self.address = name, next(ADDRESSES)
        self.link, self.origin = HTTPConnection("127.0.0.1", port, 120), f"http://127.0.0.1:{port}"
        self.cookies = cookies or {}
        self.path = self.token = self.amount = ""
        self.last_beat: dict[str, Any] = {}
        self.given: dict[str, Any] = {}
        # None where the site's script measures no parts.
        self.least_seconds: int | None = None

    def beat_at(self, total: int) -> dict[str, Any]:
        self.last_beat = {"token": self.token, "total": total, "depth": min(100, total)}
        if self.least_seconds is not None:
            read = min(PARTS, PARTS * total // (self.least_seconds or 1))
            self.last_beat |= {"parts": list(range(read)), "clicks": 0}
        return self.last_beat

    def beat(self, total: int) -> None:
        answer = self.post("beat/", self.beat_at(total), TEXT, 200)
        check(answer["seconds"] == total, f"a beat of {total} s was answered {answer}")
        self.token = answer.get("token", self.token)

    def choose(self, packet: str, text: str) -> None:
        """Asks for the questions. The next grab answers each with this choice."""
        asked = self.post(f"red-packets/{packet}/grab/", {}, "application/json", 403)["questions"]
        self.given["answers"] = {q["id"]: c["id"] for q in asked for c in q["choices"] if c["text"] == text}

    def grab(self, packet: str) -> None:
        answer = self.post(f"red-packets/{packet}/grab/", self.given, "application/json", 201, 409)
        check(answer["outcome"] in ("won", "sold_out"), f"a grab was answered {answer}")
        self.amount = answer.get("amount", "")

    def page(self, path: str, *shows: str) -> str:
        self.path = path
        html = self._send("GET", path, None, {"Accept": HTML}, (200,))
        check(all(each in html for each in shows), f"{path} lacks one of {shows}")
        return html

    def post_headers(self, route: str, kind: str) -> dict[str, str]:
        headers = {
            "Accept": "*/*",
            "Content-Type": kind,
            "Origin": self.origin,
            "Referer": self.origin + self.path,
        }
        if route not in ("arrivals/", "beat/"):
            headers["X-CSRFToken"] = self.cookies.get("csrftoken", "undefined")
        return headers

    def with_own(self, headers: dict[str, str]) -> dict[str, str]:
        headers = HEADERS | headers | {"X-Forwarded-For": self.address}
        if self.cookies:
            headers["Cookie"] = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        return headers

    def post(self, route: str, body: Any, kind: str, *statuses: int) -> Any:
        content, headers = json.dumps(body).encode(), self.post_headers(route, kind)
        return json.loads(self._send("POST", f"/api/v1/{route}", content, headers, statuses))

    def _send(
        self, method: str, path: str, body: bytes | None, headers: dict[str, str], statuses: Sequence[int]
    ) -> str:
        self.link.request(method, path, body, self.with_own(headers))
        response = self.link.getresponse()
        content = response.read()
        text = (gzip.decompress(content) if response.headers["Content-Encoding"] else content).decode()
        check(response.status in statuses, f"{method} {path} was answered {response.status}: {text[:300]}")
        for cookie in response.headers.get_all("Set-Cookie", ()):
            name, _, value = cookie.partition(";")[0].partition("=")
            self.cookies[name.strip()] = value
        return text

    def open_article(self, slug: str, rewards: Sequence[str]) -> None:
        self.page(f"/articles/{slug}/", *rewards)
        answer = self._arrive(dict.fromkeys(rewards, "locked"), article=slug, open=True, rewards=[])
        self.token, self.least_seconds = answer["reading"]["token"], answer.get("least_seconds")

    def _arrive(self, stages: dict[str, str], **body: Any) -> Any:
        answer = self.post("arrivals/", body, "application/json", 200)
        name = answer["reader"]["name"] if answer["reader"] else ""
        told = {reward["id"]: reward["stage"] for reward in answer["rewards"]}
        check((name, told) == (self.name, stages), f"{self.name or 'a visitor'} was answered {answer}")
        return answer


def together(phones: Sequence[Phone], act: Callable[[Phone], T]) -> list[T]:
    """As many at once as wrk has connections. Each phone connects, acts and hangs up."""

    def visit(phone: Phone) -> T:
        try:
            return act(phone)
        finally:
            phone.link.close()

    with ThreadPoolExecutor(CONNECTIONS) as crowd:
        return list(crowd.map(visit, phones))
