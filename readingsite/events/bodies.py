"""An event as the feed and the webhooks give it. Who its reader is, is looked up each time."""

from collections.abc import Sequence
from typing import Any

from django.utils import timezone

from readingsite.events.models import TEST_TYPE, Delivery, Event
from readingsite.hosts.models import HostUser

Body = dict[str, Any]


def of_events(events: Sequence[Event]) -> list[Body]:
    known = HostUser.objects.filter(reader__in={event.reader_id for event in events})
    at_hosts = {
        pk: {"host": host, "sub": sub}
        for pk, host, sub in known.values_list("reader", "host__public_id", "subject")
    }
    return [_body(event, at_hosts.get(event.reader_id or 0, {})) for event in events]


def _body(event: Event, at_host: dict[str, str]) -> Body:
    who = {"reader": str(event.reader_id), **at_host} if event.reader_id else {}
    moment = event.happened_at.isoformat()
    return {"id": event.public_id, "type": event.type, "timestamp": moment, "data": event.data | who}


def of_deliveries(deliveries: Sequence[Delivery]) -> list[Body]:
    real = iter(of_events([each.event for each in deliveries if each.event]))
    test = {"type": TEST_TYPE, "timestamp": timezone.now().isoformat(), "data": {}}
    return [next(real) if each.event else {"id": str(each), **test} for each in deliveries]
