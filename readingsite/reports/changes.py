"""What has changed since update_reports last finished, so that it looks at no other summary.

A report still compares the marks of the summaries that it shows.
"""

import secrets
from collections.abc import Iterable
from datetime import date
from typing import Any

from django.db import transaction
from django.db.models import Min, Q
from django.utils import timezone

from articles.models import ArticleDay
from readingsite.campaigns.models import Campaign, Minted, Plan
from readingsite.core.clock import midnight
from readingsite.core.db import chunks, exact_key, lock_in_order, retry_deadlocks
from readingsite.core.models import Mark
from readingsite.events import feed
from readingsite.reports import proof_summaries
from readingsite.reports.campaign_summaries import campaigns, last_day_watched
from readingsite.reports.freshness import JOB
from readingsite.reports.funnel import START, counting
from readingsite.reports.models import Subject
from readingsite.reports.reward_summaries import published
from readingsite.reports.uses import Uses
from readingsite.rewards.marks import RewardChanges
from readingsite.rewards.models import RewardQuerySet


def look_at_everything(**signal: object) -> None:
    """Has the next run compare every summary's mark, after a change that leaves none of its own."""
    Mark.put(JOB, {"turn": secrets.token_hex(8)})


class Changes:
    def __init__(self) -> None:
        feed.collect()  # An event with no place would be taken in twice.
        self._before = Mark.of(JOB)
        self._uses = Uses(self._before.get("uses", {}))
        self._is_all = not self._uses.are_known
        self._rewards = RewardChanges(self._before.get("rewards", {}))
        # With `=False`, SQLite would use no index.
        read = list(ArticleDay.objects.filter(is_reported__in=[False]))
        self._revisions = {each.pk: each.revision for each in read}
        self._days, self._articles = {each.day for each in read}, {each.article_id for each in read}
        self._campaigns = list(campaigns())
        self._linked = proof_summaries.linked()
        self._state: dict[str, Any] = {
            "turn": self._before.get("turn"),
            "uses": self._uses.state,
            "rewards": self._rewards.state,
            "campaigns": _campaign_marks(self._campaigns),
            "proofs": proof_summaries.mark_of_all(self._linked),
        }

    def days(self) -> Q:
        return Q() if self._is_all else Q(day__in=self._days)

    def rewards(self) -> RewardQuerySet:
        if self._is_all:
            return published()
        ids = {*self._rewards.retimed, *self._rewards.won, *self._uses.marks}
        if self._days:
            open_then = Q(closed_at=None) | Q(closed_at__gte=midnight(min(self._days)))
            ids.update(published().filter(open_then, counting(self._articles)).values_list("pk", flat=True))
        return published().filter(pk__in=ids)

    def shared_days(self) -> Q:
        if self._is_all:
            return Q()
        start = published().filter(pk__in=self._rewards.retimed).aggregate(first=Min(START))["first"]
        return self.days() | Q(day__gte=timezone.localdate(start)) if start else self.days()

    def campaigns(self) -> list[Campaign]:
        changed = Minted.objects.filter(reward__in={*self._rewards.retimed, *self._rewards.won})
        ids = set(changed.values_list("plan__campaign", flat=True))
        before, after = self._before.get("campaigns", {}), self._state["campaigns"]
        ids.update(int(pk) for pk, _mark in before.items() ^ after.items())
        return [
            each for each in self._campaigns if self._is_all or each.pk in ids or _watches(each, self._days)
        ]

    def subjects(self) -> list[Subject]:
        return self._linked if self._days or self._state != self._before else []

    def take_in(self) -> None:
        """Call it once every summary that they bear on has been saved."""
        if self._days or self._state != self._before:
            if not Mark.replace(JOB, self._before, self._state | {"turn": secrets.token_hex(8)}):
                # Another run has finished meanwhile, and this one may have saved older figures over its.
                look_at_everything()
            for some in chunks(self._revisions):
                self._note_reported(some)

    @retry_deadlocks
    @transaction.atomic
    def _note_reported(self, ids: list[int]) -> None:
        same = [
            each.pk for each in lock_in_order(ArticleDay, ids) if each.revision == self._revisions[each.pk]
        ]
        ArticleDay.objects.filter(pk__in=same).update(is_reported=True)


def _watches(campaign: Campaign, days: Iterable[date]) -> bool:
    return any(campaign.starts_on <= day <= last_day_watched(campaign) for day in days)


def _campaign_marks(listed: list[Campaign]) -> dict[str, str]:
    terms: dict[int, list[object]] = {
        each.pk: [each.starts_on, each.ends_on, each.ended_at, each.revision] for each in listed
    }
    watching = [each.pk for each in listed if last_day_watched(each) >= timezone.localdate()]
    plans = Plan.objects.filter(campaign__in=watching).order_by("pk", "articles__pk")
    for pk, *counted in plans.values_list("campaign", "any_article", "articles"):
        terms[pk].append(counted)
    return {str(pk): exact_key(repr(each))[:12] for pk, each in terms.items()}
