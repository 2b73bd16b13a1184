"""What gives way when a worker of `serve` is busy: beats thin out, then arrivals are refused, and grabs last.

A beat is never refused for load. That would cost about as much as crediting it, and a page that is being
left cannot send its last one again. Nor is an arrival refused if that would lose the time of its ticket.
"""

import math
import threading
import time
from collections.abc import Callable, Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings
from django.urls import reverse

from readingsite.core.api import answer
from readingsite.core.outcomes import Outcome
from readingsite.core.slow_work import WAITING_THREADS
from readingsite.crowd import tickets
from readingsite.crowd.base import language_of, send, sentence
from readingsite.crowd.seats import Seats

Attempt = Callable[[WSGIEnvironment, StartResponse], list[bytes] | None]

# Redis counts a reading as present for at least this long after a beat, so "readers now" stays true.
LONGEST_INTERVAL = 30
# A worker is busy once it has a beat or an arrival in hand for this share of the time, and has many of them.
BUSY_SHARE, BUSY_CALLS_A_SECOND = 0.15, 50
# A longer interval stands for this long, unless the worker gets busier.
STANDS_SECONDS = 10
# Past capacity: a worker has had more in hand than its seats for this long, and now has this many more.
FULL_SECONDS, QUEUE_LENGTH = 1.0, 16
# For a while after that, arrivals also give way whenever a grab has come this recently.
RUSH_SECONDS, GRABS = 0.005, ("/grab/", "/claim/")
# Refused pages are told to come back at this rate, or refusing them again would take all of a worker's time.
RETURNS_A_SECOND = 600
# Even after this, a ticket that was nearly due is still good.
LONGEST_RETURN_SECONDS = 70
# A lock in SQL can hold every seat. They are stalled once all have been held for this long.
STALL_SECONDS = 0.5


class Interval:
    """The seconds until a page's next beat. Beats carry totals, so fewer of them lose nothing."""

    def __init__(self) -> None:
        self.since = self.stands_until = self.busy_seconds = 0.0
        self.calls = self.stretched = 0

    def seconds(self) -> int:
        return self.stretched if time.monotonic() < self.stands_until else settings.BEAT_INTERVAL

    def note(self, began: float, ended: float) -> None:
        """Of one beat or arrival. Threads may lose each other's counts, which are only a gauge."""
        self.calls += 1
        self.busy_seconds += ended - began
        if (span := ended - self.since) < 1:
            return
        stretch = self.busy_seconds / span / BUSY_SHARE if self.calls >= BUSY_CALLS_A_SECOND * span else 0
        self.since, self.busy_seconds, self.calls = ended, 0.0, 0
        wanted = min(round(settings.BEAT_INTERVAL * stretch), LONGEST_INTERVAL)
        if wanted >= self.seconds():
            self.stretched, self.stands_until = wanted, ended + STANDS_SECONDS


interval = Interval()


class Capacity:
    """Whether a worker is past it. granian's own queue cannot be seen, and is first come, first served.

    Quick refusals keep that queue short for grabs.
    """

    def __init__(self, seats: Seats) -> None:
        self.seats = seats
        self.threads: set[int] = set()  # Of the requests that have been let in.
        self.calm_at = time.monotonic()
        self.full_at = self.grabbed_at = self.booked_until = -math.inf

    def excess(self) -> int:
        """The requests in hand beyond the seats. Slow work that waits for its turn costs nothing."""
        return len(self.threads) - len(self.seats.in_lanes) - self.seats.count

    def is_past(self, now: float) -> bool:
        # Requests reach the threads in bursts, so a lull does not end it.
        has_lasted = now - self.calm_at > FULL_SECONDS or now - self.full_at < FULL_SECONDS
        is_full = has_lasted and self.excess() >= QUEUE_LENGTH
        # Late grabs wait for nothing, so few are in hand however many queue.
        is_rush = now - self.grabbed_at < RUSH_SECONDS and now - self.full_at < STANDS_SECONDS
        if is_full:
            self.full_at = now
        return is_full or is_rush

    def return_seconds(self, now: float) -> float:
        """When one more refused page should come back: after those that were refused before it."""
        last = max(self.booked_until, now) + 1 / RETURNS_A_SECOND
        self.booked_until = min(last, now + LONGEST_RETURN_SECONDS)
        return self.booked_until - now


class SeatsUnderLoad(Seats):
    def __init__(self, application: WSGIApplication, count: int, without_seat: Attempt | None = None) -> None:
        """`without_seat` goes first, and may answer. Waiting for a seat would cost a beat a third more."""
        super().__init__(application, count)
        self.spare, self.without_seat, self.capacity = Seats(application, 1), without_seat, Capacity(self)
        self.beats, self.arrivals = reverse("beat"), reverse("arrive")

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        began, path, capacity = time.monotonic(), environ["PATH_INFO"], self.capacity
        if capacity.excess() <= 0:
            capacity.calm_at = began
        if path.endswith(GRABS):
            capacity.grabbed_at = began
        elif self._is_arrival(environ) and capacity.is_past(began) and tickets.can_wait(environ):
            return self._refuse(environ, start_response)
        capacity.threads.add(me := threading.get_ident())
        try:
            body = self.without_seat and self.without_seat(environ, start_response)
            return body or super().__call__(environ, start_response)
        finally:
            capacity.threads.remove(me)
            if path == self.beats or path == self.arrivals:
                interval.note(began, time.monotonic())

    def _is_arrival(self, environ: WSGIEnvironment) -> bool:
        """Not its preflight, whose refusal no page could read."""
        return environ["PATH_INFO"] == self.arrivals and environ["REQUEST_METHOD"] == "POST"

    def instead_of_waiting(self, environ: WSGIEnvironment, *, is_new: bool) -> WSGIApplication | None:
        if time.monotonic() - self.taken_at > STALL_SECONDS:
            if environ["PATH_INFO"] == self.beats:  # They need no lock.
                return self.spare
            if len(self.waiting) + len(self.in_lanes) + is_new > WAITING_THREADS:  # The rest are for beats.
                return self._refuse
        return None

    def _refuse(self, environ: WSGIEnvironment, start_response: StartResponse) -> list[bytes]:
        """With no seat, and so with no SQL to draw a page or to know a host's origin."""
        detail, path = sentence(Outcome.UNAVAILABLE, language_of(environ)), environ["PATH_INFO"]
        if path == self.arrivals:
            # A page comes back after about half of it.
            seconds = max(interval.seconds(), round(2 * self.capacity.return_seconds(time.monotonic())))
            response = tickets.refusal(environ, detail, seconds)
        else:
            response = answer(Outcome.UNAVAILABLE, detail=detail)
        response["Access-Control-Allow-Origin"] = "*"
        if not path.startswith("/api/"):
            response.content, response["Content-Type"] = detail, "text/plain; charset=utf-8"
        return send(response, start_response, {})
