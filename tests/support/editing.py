"""An editor at the admin, and live readings for them to see."""

import pytest
from django.utils import timezone
from redis.connection import AbstractConnection

from articles.reading.beats import beat, open_reading


@pytest.fixture
def desk(client, editor):
    """An editor's client."""
    client.force_login(editor)
    return client


@pytest.fixture
def read(time_machine):
    """read(article, seconds) leaves a live reading of that length."""
    time_machine.move_to(timezone.now(), tick=False)

    def read_for(article, seconds, reader=None):
        reading, token = open_reading(article, reader_id=reader and reader.pk)
        time_machine.shift(seconds)
        beat(token, form="total", amount=seconds, depth=40)
        return reading

    return read_for


@pytest.fixture
def round_trips(monkeypatch):
    """Each write to Redis's socket that is about readings."""
    sent, send = [], AbstractConnection.send_packed_command

    def note(connection, command, *arguments, **options):
        if b"reading:{" in b"".join(command):
            sent.append(command)
        return send(connection, command, *arguments, **options)

    monkeypatch.setattr(AbstractConnection, "send_packed_command", note)
    return sent
