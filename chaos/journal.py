"""Every request that the crowd made, and what came back."""

import random
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from http.client import HTTPException
from typing import Any

from tools.http_client import Client, Reply, headers
from tools.servers import wait_until

NO_ANSWER = "no_answer"
# After these the caller cannot tell whether it happened.
UNKNOWN = {NO_ANSWER, "unavailable", "500"}


@dataclass(frozen=True)
class Request:
    operation: str
    # Of the API. One that begins with a slash is a page, which is loaded, or sent `body` as its form.
    route: str
    body: dict[str, Any]
    # (account id, session key)
    caller: tuple[int, str] = (0, "")
    # The reward, reading or redemption that it is about.
    subject: str = ""
    # A bearer token, in place of the session.
    token: str = ""
    # The caller's, as a proxy on this machine would report it.
    address: str = ""
    method: str = "POST"
    # For the checks: what the caller meant by it.
    note: str = ""


@dataclass(frozen=True, eq=False)
class Call:
    request: Request
    sent: float
    answered: float
    status: int
    answer: dict[str, Any]

    @property
    def outcome(self) -> str:
        return self.answer.get("outcome") or ("ok" if self.succeeded else str(self.status))

    @property
    def succeeded(self) -> bool:
        return self.status in (200, 201, 204)

    @property
    def may_have_happened(self) -> bool:
        return self.succeeded or self.outcome in UNKNOWN


def _exchange(request: Request, port: int) -> Reply:
    extra = {"Authorization": request.token and f"Bearer {request.token}", "X-Forwarded-For": request.address}
    reader_id, session = request.caller
    if reader_id % 2:  # Half of the readers have the cookie that an arrival gives.
        extra["Cookie"] = headers(session, reader_id).get("Cookie", "")
    client = Client(port, extra={name: value for name, value in extra.items() if value})
    with closing(client.link):
        if request.method == "DELETE":
            return client.delete(request.route, session)
        if not request.route.startswith("/"):
            return client.post(request.route, session, **request.body)
        if request.body:
            return client.submit(request.route, session, request.body)
        return client.get(request.route, session)


def _answer_in(reply: Reply) -> dict[str, Any]:
    if reply.text.startswith("{"):
        return reply.json()
    if reply.status == 200:
        return {"page": reply}
    return {"outcome": "unavailable"} if reply.status == 503 else {"location": reply.location}


class Journal:
    def __init__(self, ports: Sequence[int]) -> None:
        self.ports = ports
        self.calls: list[Call] = []

    def send(self, request: Request, port: int | None = None) -> Call:
        sent = time.time()
        try:
            reply = _exchange(request, port or random.choice(self.ports))
            status, answer = reply.status, _answer_in(reply)
        except (OSError, HTTPException):
            status, answer = 0, {"outcome": NO_ANSWER}
        if status == 500:
            answer = {}
        call = Call(request, sent, time.time(), status, answer)
        # The caller gets the page. Keeping them all would fill the memory.
        self.calls.append(replace(call, answer={}) if "page" in answer else call)
        return call

    def race(self, first: Request, second: Request) -> list[Call]:
        """Both at once, on different web servers."""
        with ThreadPoolExecutor() as threads:
            return list(threads.map(self.send, (first, second), self.ports))

    def insist(self, request: Request, port: int | None = None) -> Call:
        def known() -> Call | None:
            call = self.send(request, port)
            return None if call.outcome in UNKNOWN else call

        return wait_until(known, f"an answer from {request.route}")

    def of(self, *operations: str) -> list[Call]:
        return [call for call in self.calls if call.request.operation in operations]

    def answered_since(self, first: int) -> set[tuple[str, int]]:
        """The operations and statuses from this place in `calls` on."""
        return {(call.request.operation, call.status) for call in self.calls[first:]}

    def outcomes(self) -> dict[str, Counter[str]]:
        counts: dict[str, Counter[str]] = {}
        for call in self.calls:
            counts.setdefault(call.request.operation, Counter())[call.outcome] += 1
        return counts
