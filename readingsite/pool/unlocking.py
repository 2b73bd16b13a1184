"""Holds a reader's time, and what they typed, against what a reward asks."""

from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import date, datetime

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from articles.reading.spans import Span, SpanTime
from readingsite.core.limits import limit_per_minute
from readingsite.core.outcomes import Outcome, Refused
from readingsite.core.recent import Recent
from readingsite.core.redis import RedisDown
from readingsite.pool.models import Reward, fold_passphrase
from readingsite.pool.requirement import Headway, Requirement

TRIES_A_MINUTE = 10
LONGEST_TYPED = 1000

requirements: Recent[Requirement] = Recent(most=2000)


def _span(asked: Requirement) -> Span:
    return Span(
        tuple(asked.articles), asked.since, "day" if asked.streak_days else "article" if asked.each else None
    )


def _day(now: datetime) -> date:
    return now.astimezone(timezone.get_default_timezone()).date()


def headways(
    asked: Mapping[int, Requirement],
    article_ids: Collection[int],
    *,
    reader_id: int | None,
    visitor: int | None,
) -> tuple[dict[int, Headway], Counter[int]]:
    """Under the same keys, and from the same statement all the time read on each of `article_ids`.

    While Redis is down, only saved reading time counts.
    """
    spans = {key: _span(each) for key, each in asked.items()}
    ever = [Span(tuple(article_ids), None, "article")] if article_ids else []
    read, today = (
        SpanTime([*spans.values(), *ever], reader_id=reader_id, visitor=visitor),
        _day(timezone.now()),
    )
    with suppress(RedisDown):
        read.add_live()
    by_article: Counter[int] = Counter()
    for (article_id, _when), seconds in read.seconds[ever[0]].items() if ever else ():
        by_article[article_id] += seconds
    return {key: each.headway(read.seconds[spans[key]], today) for key, each in asked.items()}, by_article


def check_reading(reward: Reward, reader_id: int, now: datetime) -> None:
    """Refuses with `read_more`, or raises RedisDown."""
    asked = requirements.get(reward.public_id, lambda: Reward.objects.get(pk=reward.pk).requirement)
    assert asked
    span = _span(asked)
    for _look in range(2):  # A flush between reading SQL and reading Redis hides time from one look.
        read = SpanTime([span], reader_id=reader_id)
        if asked.is_met(read.seconds[span]):
            return
        read.add_live()
        if asked.is_met(read.seconds[span]):
            return
    headway = asked.headway(read.seconds[span], _day(now))
    done_today = None if headway.needed_today else _("Today is done. Come back tomorrow.")
    raise Refused(Outcome.READ_MORE, done_today, **headway._asdict())


def check_passphrase(reward: Reward, reader_id: int, typed: str) -> None:
    # Counted first: past the limit a right guess must look like a wrong one.
    limit_per_minute(f"passphrase:{reward.pk}:{reader_id}", TRIES_A_MINUTE)
    if fold_passphrase(typed[:LONGEST_TYPED]) != fold_passphrase(reward.passphrase):
        raise Refused(Outcome.WRONG_PASSPHRASE)
