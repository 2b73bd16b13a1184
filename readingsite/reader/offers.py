"""How rewards stand for one person, for the pages. Only a grab decides anything."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Exists, OuterRef
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.utils import timezone

from articles.reading.history import history
from articles.reading.live_time import readings_of
from articles.reading.visitors import visitor_of
from readingsite.core.clock import MILLISECOND
from readingsite.core.outcomes import Outcome
from readingsite.pool import listing
from readingsite.pool.models import Reversal, Reward, Unit


@dataclass
class Offer:
    reward: Reward
    now: datetime
    unit: Unit | None
    seconds_read: int
    # What a grab would be told, as far as the reward's own state or the reader's win says.
    outcome: Outcome | None

    @property
    def seconds_needed(self) -> int:
        return max(0, self.reward.min_read_seconds - self.seconds_read)

    @property
    def opens_in_ms(self) -> int:
        return max(0, ((self.reward.opens_at or self.now) - self.now) // MILLISECOND)

    @property
    def stage(self) -> str:
        """Which face the page shows. rewards.css and the scripts use the same words."""
        if self.unit:
            return "reversed" if self.outcome is Outcome.REVERSED else "yours"
        if self.outcome in (Outcome.CLOSED, Outcome.SOLD_OUT):
            return "over"
        if self.seconds_needed:
            return "locked"
        return "waiting" if self.opens_in_ms else "ready"


def offers(shown: Iterable[Reward], *, reader_id: int | None, visitor: int | None) -> list[Offer]:
    """The same few queries for any number. While Redis is down, only saved reading time counts."""
    shown, now = list(shown), timezone.now()
    own: dict[int, Unit] = {}
    if reader_id and shown:
        units = Unit.objects.filter(reward__in=shown, reader_id=reader_id)
        reversal = Exists(Reversal.objects.filter(unit=OuterRef("pk")))
        own = {unit.reward_id: unit for unit in units.annotate(is_reversed=reversal)}
    seconds: dict[int | None, int] = {}
    if articles := {each.article_id for each in shown if each.min_read_seconds and each.pk not in own}:
        readings = readings_of(reader_id=reader_id, visitor=visitor).filter(article__in=articles)
        seconds = {read.article_id: read.seconds for read in history(readings).articles}
    return [
        Offer(each, now, own.get(each.pk), seconds.get(each.article_id, 0), _outcome(each, own, now))
        for each in shown
    ]


def _outcome(reward: Any, own: dict[int, Any], now: datetime) -> Outcome | None:
    if unit := own.get(reward.pk):
        return Outcome.REVERSED if unit.is_reversed else Outcome.ALREADY_YOURS
    shut_out = reward.shut_out(now, all_paused=reward.all_paused)
    if reward.status in Reward.RUNNING and not reward.any_free and shut_out is not Outcome.CLOSED:
        return Outcome.SOLD_OUT
    return shut_out


def offers_for(request: HttpRequest, rewards: Iterable[Reward]) -> list[Offer]:
    return offers(rewards, reader_id=request.user.pk, visitor=visitor_of(request))


def offer_or_404(request: HttpRequest, model: type[Reward], public_id: str) -> Offer:
    """A draft exists only for staff who may view it."""
    app, kind = model._meta.app_label, model._meta.model_name
    reward = get_object_or_404(listing.rewards(), kind=kind, public_id=public_id)
    if reward.status == Reward.Status.DRAFT and not request.user.has_perm(f"{app}.view_{kind}"):
        raise Http404
    return offers_for(request, [reward])[0]
