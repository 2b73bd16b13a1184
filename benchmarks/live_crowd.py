"""One crowd at a real pace. It is open-loop: each call is made when it is due, however slow the site is.

The phones share a pool of connections, as behind nginx. They do little else, since they share the cores.
"""

import asyncio
import json
import random
import re
import time
from collections import defaultdict, deque
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import httptools

from benchmarks.phones import HTML, TEXT, Phone
from benchmarks.results import check, percentile
from benchmarks.versions import Story

FEWEST_CONNECTIONS, MOST_CONNECTIONS = 64, 1000
LATE_SECONDS, GRABBING_SECONDS = 1.0, 2.0
# As in the pages' scripts.
TRIES, LOOK_WITHIN_SECONDS, LONGEST_WAIT_SECONDS = 6, 3.0, 8.0
NEW_VISITOR = re.compile(rb"(?i)set-cookie: *visitor=([^;]+)")


class Pace(NamedTuple):
    """In seconds. The packet opens when the last reader has had time to reach its page."""

    arriving: int
    reading: int
    required: int

    @property
    def opens(self) -> int:
        return self.arriving + self.reading + 2


@dataclass
class Waits:
    """Seconds from when a call was due until it was answered, by its kind. A refusal is tried again."""

    answered: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    refused: list[float] = field(default_factory=list)
    late: dict[str, int] = field(default_factory=lambda: defaultdict(int))

    def p99(self) -> dict[str, float]:
        return {kind: percentile(waits, 99) for kind, waits in self.answered.items()}


class Link(asyncio.Protocol):
    transport: asyncio.Transport
    answer: asyncio.Future[tuple[int, bytes, bytes]] | None = None

    def __init__(self) -> None:
        self.parser, self.body, self.raw = httptools.HttpResponseParser(self), b"", b""

    def connection_made(self, transport: Any) -> None:
        self.transport = transport

    def data_received(self, data: bytes) -> None:
        self.raw = data  # All of a short answer.
        self.parser.feed_data(data)

    def on_body(self, body: bytes) -> None:
        self.body += body

    def on_message_complete(self) -> None:
        self._finish(self.parser.get_status_code())

    def connection_lost(self, error: Exception | None) -> None:
        self._finish(503)

    def _finish(self, status: int) -> None:
        if self.answer and not self.answer.done():
            self.answer.set_result((status, self.body, self.raw))
        self.body = b""


class Crowd:
    def __init__(self, port: int, story: Story, pace: Pace, began: float, *, obeys_interval: bool) -> None:
        """`began` is by time.monotonic(), and may be still to come."""
        self.port, self.story, self.pace, self.began = port, story, pace, began
        self.obeys_interval, self.usual_interval = obeys_interval, 10
        self.waits = Waits()
        # Of the article. None for the release, whose scripts do less.
        self.least_seconds: int | None = None
        self.idle: deque[Link] = deque()
        self.room = asyncio.Semaphore(MOST_CONNECTIONS)
        self.loop = asyncio.get_running_loop()

    async def run(self, phones: list[Phone], *, gives_up: bool) -> bool:
        """False if it gave up, as it may once too many calls are late for the crowd to count as held."""
        self.idle.extend([await self._connect() for _ in range(FEWEST_CONNECTIONS)])
        dice = random.Random(len(phones))
        visits = [asyncio.create_task(self._visit(phone, random.Random(dice.random()))) for phone in phones]
        everyone = asyncio.gather(*visits)
        while not everyone.done():
            await asyncio.wait([everyone], timeout=1)
            # Nobody makes more than two arrivals, but for the few who win.
            if gives_up and self.waits.late["arrival"] > 2 * len(phones) / 100:
                everyone.cancel()
                await asyncio.gather(everyone, *visits, return_exceptions=True)
                return False
        everyone.result()
        return True

    async def recovery_seconds(self, visitors: list[Phone]) -> float:
        """From the last grab's due time until ten newcomers in a row are served in time."""
        in_a_row = 0
        for phone in visitors:
            due = time.monotonic()
            status, *_ = await self._send(self._arrival(phone, rewards=[self.story.packet]))
            in_a_row = in_a_row + 1 if status == 200 and time.monotonic() - due < LATE_SECONDS else 0
            if in_a_row == 10:
                return time.monotonic() - self.began - self.pace.opens - GRABBING_SECONDS
            await asyncio.sleep(0.1)
        return float("inf")

    def close(self) -> None:
        for link in self.idle:
            link.transport.close()

    async def _visit(self, phone: Phone, dice: random.Random) -> None:
        await self._page(
            phone, f"/articles/{self.story.slug}/", self.began + dice.random() * self.pace.arriving
        )
        await self._read(phone, dice)
        if phone.name:
            await self._grab(phone, dice)

    async def _read(self, phone: Phone, dice: random.Random) -> None:
        came = due = time.monotonic()
        left = came + self.pace.reading
        ticket: dict[str, str] = {}
        while True:
            opening = self._arrival(phone, article=self.story.slug, open=True, rewards=[], **ticket)
            answer = await self._call("arrival", opening, due, since=came)
            if "reading" in answer and time.monotonic() < left:
                break
            phone.cookies |= answer.get("cookies", {})
            ticket = ticket or {name: answer[name] for name in ["ticket"] if name in answer}
            due = time.monotonic() + answer.get("interval", 10) * dice.uniform(0.2, 0.8)
            if due >= left:
                if ticket:
                    await self._leave_unopened(phone, ticket, left, since=came)
                return
        check((answer["reader"] or {}).get("name", "") == phone.name, f"{phone.name} was answered {answer}")
        phone.token = answer["reading"]["token"]
        phone.least_seconds = self.least_seconds = answer.get("least_seconds")
        total, interval = int(time.monotonic() - came), self.usual_interval
        while total < self.pace.reading:
            interval = answer.get("interval", interval) if self.obeys_interval else interval
            # There is also a beat when the reward falls due, and one when the page is left.
            total = min(
                total + interval, self.pace.required if total < self.pace.required else self.pace.reading
            )
            beat = self._post(phone, "beat/", phone.beat_at(total), TEXT)
            answer = await self._call("beat", beat, came + total)

    async def _leave_unopened(
        self, phone: Phone, ticket: dict[str, str], due: float, *, since: float
    ) -> None:
        phone.least_seconds = self.least_seconds
        beat, phone.last_beat = phone.beat_at(self.pace.reading), {}
        opening = self._arrival(phone, article=self.story.slug, open=True, first_beat=beat, **ticket)
        await self._call("arrival", opening, due, since=since)

    async def _grab(self, phone: Phone, dice: random.Random) -> None:
        packet = self.story.packet
        await self._page(phone, f"/red-packets/{packet}/", time.monotonic())
        last_beat = {"last_beat": phone.last_beat} if phone.last_beat else {}
        asking, due = self._arrival(phone, rewards=[packet], **last_beat), time.monotonic()
        answer = await self._call("arrival", asking, due)
        over: asyncio.Future[None] = self.loop.create_future()
        retrying = self._retry("arrival", asking, answer, due, dice, over)
        if "ticket" in answer:  # The page shows its coin, and goes on asking until a tap finds it sold out.
            await asyncio.gather(retrying, self._tap(phone, dice, over))
        elif any(each["stage"] in ("waiting", "ready") for each in (await retrying).get("rewards", ())):
            await self._tap(phone, dice, over)

    async def _tap(self, phone: Phone, dice: random.Random, over: asyncio.Future[None]) -> None:
        packet = self.story.packet
        due = max(time.monotonic(), self.began + self.pace.opens + dice.random() * GRABBING_SECONDS)
        answer = await self._insist("grab", self._post(phone, f"red-packets/{packet}/grab/", {}), due, dice)
        check(answer.get("outcome") in ("won", "sold_out"), f"a grab was answered {answer}")
        phone.amount, wait = answer.get("amount", ""), dice.random() * LOOK_WITHIN_SECONDS
        if self.least_seconds is not None:
            wait += min(LONGEST_WAIT_SECONDS, 5 * (time.monotonic() - due))
        if phone.amount:
            await self._insist("arrival", self._arrival(phone, rewards=[packet]), time.monotonic(), dice)
        else:
            over.set_result(None)
        await self._page(phone, phone.path, time.monotonic() + wait)

    async def _insist(self, kind: str, request: bytes, due: float, dice: random.Random) -> dict[str, Any]:
        return await self._retry(kind, request, await self._call(kind, request, due), due, dice)

    async def _retry(
        self,
        kind: str,
        request: bytes,
        answer: dict[str, Any],
        since: float,
        dice: random.Random,
        over: asyncio.Future[None] | None = None,
    ) -> dict[str, Any]:
        tries = 1
        while answer.get("outcome") == "unavailable" and tries < TRIES:
            if "interval" in answer:
                wait = answer["interval"] * dice.uniform(0.2, 0.8)
            else:
                wait, tries = (1 + dice.random()) * (1 if kind == "grab" else 2**tries), tries + 1
            due = time.monotonic() + wait
            if over and (await asyncio.wait([over], timeout=wait))[0]:
                break
            answer = await self._call(kind, request, due, since=since)
        return answer

    async def _page(self, phone: Phone, path: str, due: float) -> None:
        phone.path = path
        await self._call("page", self._request(phone, "GET", path, {"Accept": HTML}), due)

    async def _call(self, kind: str, request: bytes, due: float, *, since: float = 0) -> dict[str, Any]:
        if (early := due - time.monotonic()) > 0:
            await asyncio.sleep(early + 0.001)  # Timers are in whole milliseconds.
        status, body, raw = await self._send(request)
        now = time.monotonic()
        if status == 503:
            self.waits.refused.append(now - due)
            refusal = json.loads(body) if body.startswith(b"{") else {"outcome": "unavailable"}
            named = NEW_VISITOR.search(raw)
            return refusal | {"cookies": {"visitor": named[1].decode()} if named else {}}
        check(status in (200, 201, 409), f"a {kind} was answered {status}: {body[:300]!r}")
        self.waits.answered[kind].append(wait := now - (since or due))
        self.waits.late[kind] += wait >= LATE_SECONDS
        return {} if kind == "page" else json.loads(body)

    async def _send(self, request: bytes) -> tuple[int, bytes, bytes]:
        async with self.room:
            while self.idle and self.idle[0].transport.is_closing():
                self.idle.popleft()
            link = self.idle.popleft() if self.idle else await self._connect()
            link.answer = self.loop.create_future()
            link.transport.write(request)
            try:
                return await link.answer
            finally:
                self.idle.append(link)

    async def _connect(self) -> Link:
        return (await self.loop.create_connection(Link, "127.0.0.1", self.port))[1]

    def _arrival(self, phone: Phone, **body: Any) -> bytes:
        return self._post(phone, "arrivals/", body)

    def _post(self, phone: Phone, route: str, body: dict[str, Any], kind: str = "application/json") -> bytes:
        content = json.dumps(body)
        headers = phone.post_headers(route, kind) | {"Content-Length": str(len(content))}
        return self._request(phone, "POST", f"/api/v1/{route}", headers, content)

    def _request(
        self, phone: Phone, method: str, path: str, headers: dict[str, str], body: str = ""
    ) -> bytes:
        lines = "".join([f"{name}: {value}\r\n" for name, value in phone.with_own(headers).items()])
        return f"{method} {path} HTTP/1.1\r\nHost: 127.0.0.1:{self.port}\r\n{lines}\r\n{body}".encode()
