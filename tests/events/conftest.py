from contextlib import ExitStack

import pytest

from readingsite.demo.receiver import receiving
from readingsite.events.models import Event, Webhook


class Listener:
    """A webhook with a receiver of its own. `answer` gives each event's status."""

    def __init__(self, servers, **fields):
        self.got, self.answer = [], lambda event: 200
        self.webhook = Webhook(**{"events": Event.Type.values} | fields)
        self.webhook.url = servers.enter_context(receiving(self.webhook.secret, self.take))
        self.webhook.save()

    def take(self, event):
        self.got.append(event)
        return self.answer(event)

    @property
    def stored(self):
        return Webhook.objects.get(pk=self.webhook.pk)


@pytest.fixture
def listen(db, settings):
    settings.WEBHOOK_ALLOW_PRIVATE = True
    with ExitStack() as servers:
        yield lambda **fields: Listener(servers, **fields)
