"""Every request that the crowd made, and what came back."""

import random
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPException
from typing import Any

from tools.http_client import Client
from tools.servers import wait_until

NO_ANSWER = "no_answer"
# After these the caller cannot tell whether it happened.
UNKNOWN = {NO_ANSWER, "unavailable", "500"}


@dataclass(frozen=True)
class Request:
    operation: str
    route: str
    body: dict[str, Any]
    # (account id, session key)
    caller: tuple[int, str] = (0, "")
    # The reward, reading or redemption that it is about.
    subject: str = ""


@dataclass(frozen=True)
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
        return self.status in (200, 201)

    @property
    def may_have_happened(self) -> bool:
        return self.succeeded or self.outcome in UNKNOWN


class Journal:
    def __init__(self, ports: Sequence[int]) -> None:
        self.ports = ports
        self.calls: list[Call] = []

    def send(self, request: Request, port: int | None = None) -> Call:
        client, sent = Client(port or random.choice(self.ports)), time.time()
        try:
            with closing(client.link):
                reply = client.post(request.route, request.caller[1], **request.body)
            status, answer = reply.status, reply.json() if reply.text.startswith("{") else {}
        except (OSError, HTTPException):
            status, answer = 0, {"outcome": NO_ANSWER}
        if status == 500:
            answer = {}
        call = Call(request, sent, time.time(), status, answer)
        self.calls.append(call)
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

    def outcomes(self) -> dict[str, Counter[str]]:
        counts: dict[str, Counter[str]] = {}
        for call in self.calls:
            counts.setdefault(call.request.operation, Counter())[call.outcome] += 1
        return counts
