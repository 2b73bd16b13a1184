"""Rewards of every kind in one query, for lists."""

from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from readingsite.pool.models import Pause, Reward, Unit


def rewards() -> QuerySet[Any]:
    """With all that the pages read."""
    kinds = [link.name for link in Reward._meta.related_objects if link.parent_link]
    free = Unit.objects.filter(reward=OuterRef("pk"), state=Unit.State.FREE)
    return (
        Reward.objects.select_related("article", *kinds)
        .defer("article__body")
        .annotate(any_free=Exists(free), all_paused=Exists(Pause.objects.all()))
        .order_by("-any_free", "-pk")
    )


def listed() -> QuerySet[Any]:
    unexpired = Q(closes_at=None) | Q(closes_at__gt=timezone.now())
    return rewards().filter(unexpired, listed=True, status__in=Reward.RUNNING)
