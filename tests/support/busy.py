"""A site past capacity, for a browser: its own rule of whom to refuse, with the queue always full."""

import pytest

from readingsite import wsgi
from readingsite.crowd import load, tickets


@pytest.fixture
def busy_site(monkeypatch):
    seats, served = load.SeatsUnderLoad(wsgi.application.with_sql, 0), wsgi.application.with_sql

    def with_sql(environ, start_response):
        is_arrival = (environ["REQUEST_METHOD"], environ["PATH_INFO"]) == ("POST", seats.arrivals)
        return (seats._refuse if is_arrival and tickets.can_wait(environ) else served)(
            environ, start_response
        )

    monkeypatch.setattr(wsgi.application, "with_sql", with_sql)
