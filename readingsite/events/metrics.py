from collections.abc import Iterator

from django.db.models import Count, Min
from django.utils import timezone
from prometheus_client import Metric
from prometheus_client.core import GaugeMetricFamily

from readingsite.events.models import Delivery, Webhook

MEANINGS = {
    "on": "1 unless the webhook has been turned off.",
    "failing_seconds": "For how long its receiver has accepted nothing.",
    "waiting": "Its deliveries that are yet to be accepted.",
    "overdue_seconds": "For how long the first of those has been due.",
    "given_up": "Its deliveries that have used all their tries.",
}


def webhook_figures() -> Iterator[Metric]:
    gauges = [
        GaugeMetricFamily(f"readingsite_webhook_{name}", meaning, labels=["webhook"])
        for name, meaning in MEANINGS.items()
    ]
    now = timezone.now()
    for webhook in Webhook.objects.all():
        waiting = webhook.deliveries.filter(state=Delivery.State.WAITING).aggregate(
            count=Count("pk"), first=Min("due_at")
        )
        values = [
            webhook.is_on,
            (now - (webhook.failing_since or now)).total_seconds(),
            waiting["count"],
            max(0, (now - (waiting["first"] or now)).total_seconds()),
            webhook.deliveries.filter(state=Delivery.State.GIVEN_UP).count(),
        ]
        for gauge, value in zip(gauges, values, strict=True):
            gauge.add_metric([webhook.public_id], value)
    yield from gauges
