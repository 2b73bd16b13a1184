"""`serve --threads` as seats: a request uses SQL only while it holds one, and each has one SQL connection.

granian has more threads than seats, so that slow work can wait its turn on a thread that nothing else needs.
It also retires idle threads, and a connection that belonged to one would stay open with nobody to use it.
"""

import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper

from readingsite.core.db import refresh_connection
from readingsite.core.slow_work import this_thread

# How often a request that waits asks again whether it should.
LOOK_SECONDS = 0.25


class Seats:
    """A WSGI application that runs another, at most `count` requests at a time, in the order they came."""

    def __init__(self, application: WSGIApplication, count: int) -> None:
        self.application, self.count = application, count
        # They connect when first used. The last one freed goes first, so a calm site opens few.
        self.free = [connections.create_connection(DEFAULT_DB_ALIAS) for _ in range(count)]
        for link in self.free:
            link.inc_thread_sharing()
        self.waiting: deque[SimpleQueue[BaseDatabaseWrapper]] = deque()
        self.in_lanes: set[int] = set()
        self.changing, self.held = threading.Lock(), threading.local()
        self.taken_at = 0.0  # Of any seat.

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if instead := self._take(environ):
            return instead(environ, start_response)
        streaming = False
        try:
            body: Any = self.application(environ, start_response)
            if isinstance(body, list):
                return body
            if streaming := getattr(body, "streaming", True):
                stream = self._stream(body)
                next(stream)  # From here on, closing or dropping it frees the seat.
                return stream
            with closing(body):
                return list(body)
        finally:
            if not streaming:
                self._leave()

    def _stream(self, body: Any) -> Iterator[bytes]:
        """A download may read SQL as it goes. granian sends it from the thread that began it."""
        try:
            with closing(body):
                yield b""
                yield from body
        finally:
            self._leave()

    def instead_of_waiting(self, environ: WSGIEnvironment, *, is_new: bool) -> WSGIApplication | None:
        """What answers this request, if it is not to wait for a seat."""
        return None

    def _take(self, environ: WSGIEnvironment | None = None) -> WSGIApplication | None:
        turn: SimpleQueue[BaseDatabaseWrapper] | None = None
        with self.changing:
            if self.free:
                link = self.free.pop()
            else:
                if environ and (instead := self.instead_of_waiting(environ, is_new=True)):
                    return instead
                self.waiting.append(turn := SimpleQueue())
        while turn:
            with suppress(Empty):
                link = turn.get(timeout=LOOK_SECONDS)
                break
            with self.changing:
                if environ and turn.empty() and (instead := self.instead_of_waiting(environ, is_new=False)):
                    self.waiting.remove(turn)
                    return instead
        self.taken_at = time.monotonic()
        connections[DEFAULT_DB_ALIAS] = self.held.link = link
        this_thread.seats = self
        return None

    def _leave(self) -> None:
        """Django still names the connection on this thread, so no SQL may run before the next _take()."""
        this_thread.seats = None
        with self.changing:
            if self.waiting:
                self.waiting.popleft().put(self.held.link)
            else:
                self.free.append(self.held.link)

    @contextmanager
    def standing(self) -> Iterator[None]:
        """Gives up this request's seat, and takes one again afterwards: perhaps another connection."""
        self.in_lanes.add(me := threading.get_ident())
        self._leave()
        try:
            yield
        finally:
            self.in_lanes.remove(me)
            self._take()
            refresh_connection()
