"""`serve --threads` as seats: a request runs only while it holds one, and each has one SQL connection.

granian has more threads than seats, so that slow work can wait its turn on a thread that nothing else needs.
It also retires idle threads, and a connection that belonged to one would stay open with nobody to use it.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from queue import SimpleQueue
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections

from readingsite.core.sql import refresh_connection

Application = Callable[[dict[str, Any], Any], Iterable[bytes]]


class _Thread(threading.local):
    seats: "Seats | None" = None
    link: Any


_this = _Thread()


class Seats:
    """A WSGI application that runs another, at most `count` requests at a time."""

    def __init__(self, application: Application, count: int) -> None:
        self.application, self.count = application, count
        self.free: SimpleQueue[Any] = SimpleQueue()
        self.door = threading.Lock()
        for _ in range(count):
            link = connections.create_connection(DEFAULT_DB_ALIAS)  # It connects when it is first used.
            link.inc_thread_sharing()
            self.free.put(link)

    def __call__(self, environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        self._take()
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

    def _take(self) -> None:
        with self.door:  # Or newcomers would take each freed seat before a sleeping thread woke.
            _this.link = self.free.get()
        connections[DEFAULT_DB_ALIAS] = _this.link
        _this.seats = self

    def _leave(self) -> None:
        """Django still names the connection on this thread, so no SQL may run before the next _take()."""
        _this.seats = None
        self.free.put(_this.link)

    @contextmanager
    def standing(self) -> Iterator[None]:
        """Gives up this request's seat, and takes one again afterwards: perhaps another connection."""
        self._leave()
        try:
            yield
        finally:
            self._take()
            refresh_connection()


def current() -> Seats | None:
    """None outside a request to `serve`."""
    return _this.seats
