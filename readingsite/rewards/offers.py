"""How rewards stand for one person, for pages and apps alike. Only a grab decides anything."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db.models import Case, Q, When
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.translation import gettext
from rest_framework import serializers as s

from articles.models import Article
from readingsite.core.api import YuanField
from readingsite.core.clock import MILLISECOND
from readingsite.core.money import price
from readingsite.core.outcomes import Outcome
from readingsite.rewards import questions
from readingsite.rewards.api import ShownTermsSerializer
from readingsite.rewards.models import ASKS_READING, KINDS, Reward, Unit, naming
from readingsite.rewards.requirement import Progress
from readingsite.rewards.states import STAGES, RewardState

MOST_ON_AN_ARTICLE = 20
MOST_ON_THE_FRONT_PAGE = 8
REWARDS_LOOKED_AT = 10
# More than one, since the first may be what the winner has just read.
MOST_OFFERED = 3

_shown_terms = ShownTermsSerializer()  # Made once: building its fields costs more than using them.


@dataclass
class Standing:
    """What one person has won and read, by reward."""

    wins: dict[int, Unit] = field(default_factory=dict)
    progress: dict[int, Progress] = field(default_factory=dict)
    # What each of their tries at its questions missed.
    missed: dict[int, list[str]] = field(default_factory=dict)


@dataclass
class Offer:
    reward: Reward
    now: datetime
    state: RewardState
    unit: Unit | None
    # What a grab would be told, as far as the reward's own state or the reader's win says.
    outcome: Outcome | None
    progress: Progress
    tries_left: int | None  # If it asks questions.

    @property
    def seconds_read(self) -> int:
        return self.progress.seconds_read

    @property
    def seconds_needed(self) -> int:
        return self.progress.seconds_needed

    @property
    def opens_in_ms(self) -> int:
        return max(0, ((self.reward.opens_at or self.now) - self.now) // MILLISECOND)

    @property
    def stage_once_read(self) -> str:
        return STAGES[self.outcome]

    @property
    def stage(self) -> str:
        can_be_won = self.outcome in (None, Outcome.NOT_OPEN, Outcome.PAUSED)
        return STAGES[Outcome.READ_MORE if can_be_won and not self.progress.met else self.outcome]


def offer_to(person: Standing, reward: Any, now: datetime) -> Offer:
    """For a reward from `Reward.objects.for_pages`."""
    state = reward.state_at(now, all_paused=reward.all_paused, any_free=reward.any_free)
    unit: Any = person.wins.get(reward.pk)
    outcome = (Outcome.REVERSED if unit.is_reversed else Outcome.ALREADY_YOURS) if unit else state.refusal
    progress = person.progress.get(reward.pk) or reward.requirement.progress({}, timezone.localdate(now))
    left = questions.tries_left(reward, person.missed.get(reward.pk, ())) if reward.ask_questions else None
    if left == 0 and STAGES[outcome] in ("ready", "paused"):
        outcome = Outcome.NO_TRIES_LEFT
    return Offer(reward, now, state, unit, outcome, progress, left)


def offers(shown: Iterable[Reward]) -> list[Offer]:
    """As a public page shows them: to nobody, and with no query."""
    now = timezone.now()
    return [offer_to(Standing(), each, now) for each in shown]


def rewards_for_reading(article: Article) -> list[Reward]:
    return list(Reward.objects.listed().filter(naming(article) | Q(any_article=True))[:MOST_ON_AN_ARTICLE])


def rewards_for_the_front_page() -> list[Reward]:
    """Streaks come first, so that a reader's own is never crowded out."""
    listed = Reward.objects.listed().filter(any_free=True)
    streaks_first = Case(When(streak_days=0, then=1), default=0)
    return list(listed.order_by(streaks_first, *listed.query.order_by)[:MOST_ON_THE_FRONT_PAGE])


def reward_or_404(request: HttpRequest, model: type[Reward], public_id: str) -> Reward:
    """A draft exists only for staff who may view it."""
    app, kind = model._meta.app_label, model._meta.model_name
    reward = get_object_or_404(Reward.objects.for_pages(), kind=kind, public_id=public_id)
    if reward.status == Reward.Status.DRAFT and not request.user.has_perm(f"{app}.view_{kind}"):
        raise Http404
    return reward


def read_next(reward: Reward) -> list[Article]:
    """Articles that unlock other rewards, and then the newest. Never one that this reward names."""
    own = [each.pk for each in reward.to_read]
    others = Reward.objects.listed().filter(ASKS_READING, any_article=False, any_free=True)
    found: dict[int, Article] = {}
    for other in others.exclude(pk=reward.pk)[:REWARDS_LOOKED_AT]:
        found |= {each.pk: each for each in other.to_read if each.is_published and each.pk not in own}
        if len(found) >= MOST_OFFERED:
            return list(found.values())[:MOST_OFFERED]
    newest = Article.objects.listed().exclude(pk__in=[*own, *found]).defer("body").order_by("-published_at")
    return [*found.values(), *newest[: MOST_OFFERED - len(found)]]


def described(reward: Reward) -> dict[str, Any]:
    """The part of an offer that is the same for everyone."""
    worth = worth_each = render_to_string("rewards/summary.html", {"reward": reward}).strip()
    if reward.kind != "coupon":
        worth = gettext("Red packet of %(total)s") % {"total": price(reward.specific.total_fen)}
    return _shown_terms.to_representation(reward) | {
        "kind": KINDS[reward.kind],
        "worth": worth,
        "worth_each": worth_each,
        "url": reward.get_absolute_url(),
        "article": reward.article.slug if reward.article and reward.article.is_published else None,
        "articles": list(filter(None, reward.requirement.articles.values())) if reward.has_articles else [],
        "read_since": reward.read_since and reward.read_since.isoformat(),
        **({"closes_at": reward.closes_at and reward.closes_at.isoformat()} if reward.streak_days else {}),
    }


class OfferWinSerializer(s.Serializer):
    id = s.CharField()
    amount = YuanField(required=False)
    code = s.CharField(required=False)
    code_state = s.CharField(required=False, help_text="`usable`, or what the counter would refuse it with.")
    code_state_name = s.CharField(required=False)
    last_day = s.DateField(required=False, allow_null=True)
    last_day_name = s.CharField(required=False, allow_null=True)


class ProgressSerializer(s.Serializer):
    article = s.CharField(required=False, allow_null=True, help_text="In a series. Null while unpublished.")
    day = s.DateField(required=False, help_text="In a streak. The last is the site's today.")
    seconds_read = s.IntegerField()
    seconds_needed = s.IntegerField()
    percent_read = s.IntegerField(required=False, help_text="With `min_read_percent`.")
    percent_needed = s.IntegerField(required=False)


class HereSerializer(s.Serializer):
    parts = s.ListField(child=s.IntegerField())
    seconds = s.IntegerField()
    least_seconds = s.IntegerField(help_text="The least time that is believed for the whole text.")


class CampaignLinkSerializer(s.Serializer):
    title = s.CharField()
    url = s.CharField(help_text="The path of its page.")


class OfferSerializer(ShownTermsSerializer):
    kind = s.CharField(help_text="`red-packet` or `coupon`.")
    worth = s.CharField(help_text="In words, in the caller's language.")
    worth_each = s.CharField(
        help_text="What one winner gets, in words: `¥0.20 each`, `about ¥0.20`, `¥5.00 off`."
    )
    url = s.CharField(help_text="The path of its page.")
    article = s.CharField(allow_null=True, help_text="The slug of what must be read.")
    articles = s.ListField(child=s.CharField(), help_text="In place of `article`: the published ones.")
    read_since = s.DateTimeField(allow_null=True)
    closes_at = s.DateTimeField(required=False, allow_null=True, help_text="With `streak_days`.")
    must_verify = s.BooleanField(help_text="It is for verified accounts, and this caller has none.")
    state = s.CharField(help_text="`preparing`, `scheduled`, `live`, `paused`, `sold_out` or `closed`.")
    stage = s.CharField(
        help_text="For this caller: `locked`, `waiting`, `paused`, `ready`, `yours`, `reversed` or `over`."
    )
    stage_once_read = s.CharField(help_text="The stage once enough has been read.")
    detail = s.CharField(allow_blank=True, help_text="What a grab would be told, apart from the reading.")
    opens_in_ms = s.IntegerField()
    seconds_read = s.IntegerField()
    seconds_needed = s.IntegerField()
    needed_today = s.IntegerField(help_text="What today's reading can take off `seconds_needed`.")
    percent_read = s.IntegerField(
        required=False,
        help_text="With `min_read_percent`: of the article read furthest (today, in a streak), "
        "or in a series of the one read least.",
    )
    percent_needed = s.IntegerField(required=False)
    tries_left = s.IntegerField(required=False, help_text="With `ask_questions`.")
    here = HereSerializer(
        required=False, help_text="With `min_read_percent`: what counts so far of the arrival's article."
    )
    days_in_a_row = s.IntegerField()
    progress = ProgressSerializer(many=True, help_text="Empty but for a series or a streak.")
    day = s.DateField(required=False, allow_null=True, help_text="With `campaign`: a daily reward's day.")
    requirement = s.CharField(
        required=False, allow_blank=True, help_text="With `host`: what to read, in words."
    )
    blurb = s.CharField(required=False, allow_blank=True, help_text="With `host`: its greeting or its terms.")
    campaign = CampaignLinkSerializer(required=False, help_text="With `host`: the campaign that made it.")
    win = OfferWinSerializer(allow_null=True)
