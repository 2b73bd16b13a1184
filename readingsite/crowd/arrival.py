"""POST arrivals/: all that is personal about a public page, which calls it once."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any

import orjson
from django.conf import settings
from django.contrib.messages import get_messages
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import CsrfViewMiddleware, get_token
from django.utils import timezone, translation
from django.utils.formats import date_format
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema
from rest_framework.permissions import AllowAny

from articles.reading import parts, visitors
from articles.reading.api import limit_opens
from articles.reading.beats import day_ends_ms, open_reading
from coupons.redeeming import CodeStatus
from readingsite.accounts.menu import menu_of
from readingsite.accounts.models import User
from readingsite.core import clock
from readingsite.core.api import refusals
from readingsite.core.bodies import invalid, parse, refuse_unknown
from readingsite.core.channels import channel_of, clean_tag, remember_channel
from readingsite.core.limits import client_address
from readingsite.core.money import yuan
from readingsite.core.outcomes import Outcome, Refused
from readingsite.core.recent import Recent
from readingsite.crowd import load, reader_cookie, terms, tickets
from readingsite.crowd.base import ARRIVAL_BYTES, CUT_BY_THE_TAG, CrowdView, language_of, sentence
from readingsite.crowd.beat import credit
from readingsite.crowd.caller import Caller
from readingsite.crowd.schema import ArrivalSerializer, ArrivedSerializer
from readingsite.crowd.sql import Personal, look_up
from readingsite.events.reminders import asking
from readingsite.hosts import pages
from readingsite.hosts.script_tag import rewards_script
from readingsite.rewards.offers import offer_to

MOST_REWARDS = 40
PUBLIC_ID = re.compile(r"[a-z0-9]{16}")
SLUG = re.compile(r"[-\w]{1,100}")
FROM_ANY_PAGE = {
    "article": str,
    "open": bool,
    "rewards": list,
    "campaign": str,
    "channel": str,
    "last_beat": dict,
    "ticket": str,
    "first_beat": dict,
}
FIELDS = FROM_ANY_PAGE | {"front_page": bool}
FROM_A_HOST = (
    FROM_ANY_PAGE
    | dict.fromkeys(["host", "url", "title", "assertion", "visitor"], str)
    | {"least_seconds": int}
)
# An answer with a `cure` tells the script tag that trying again is of no use.
CURES = {
    Outcome.WRONG_ORIGIN: _("Nothing is counted on this page until then."),
    Outcome.NOT_FOUND: _(
        "This page's article is not published. Publish it in the admin to count its reading."
    ),
}

# Everyone who has read and won nothing stands the same.
_strangers: Recent[Personal] = Recent(most=2000)


class Arrival:
    """One person on one page."""

    def __init__(
        self,
        caller: Caller,
        language: str,
        article: terms.ArticleTerms | None,
        rewards: list[terms.RewardTerms],
        if_won: Sequence[terms.RewardTerms] = (),
        campaign: str = "",
        front_page: bool = False,
    ) -> None:
        """`if_won` are described only if the person has won them."""
        self.caller, self.language, self.campaign = caller, language, campaign
        self.article, self.rewards, self.if_won = article, rewards, if_won
        self.front_page = front_page
        # Set if opening a reading has had to make one.
        self.new_visitor: int | None = None
        self.person = self._look_up(caller.reader_id)
        account = self.person.account
        if caller.reader_id and not (account and caller.holds(account, self.person.stored_session)):
            self.person = self._look_up(None)

    def _look_up(self, reader_id: int | None) -> Personal:
        rewards = [each.reward for each in self.rewards]
        reward_ids = [each.id for each in rewards] + [each.reward.id for each in self.if_won]
        find = partial(
            look_up,
            reader_id=reader_id,
            session_join=self.caller.session_join,
            visitor=self.caller.visitor,
            reward_ids=reward_ids,
            article_id=self.article.article.id if self.article else None,
            article_length=self.article.article.least_seconds if self.article else None,
            requirements={each.id: each.requirement for each in rewards},
            asking=[each.id for each in rewards if each.ask_questions],
            campaign=self.campaign,
            front_page=self.front_page,
        )
        if reader_id or self.caller.visitor or not self.article:
            return find()
        return _strangers.get((self.article.article.id, len(rewards), *reward_ids), find) or find()

    def open_reading(self, channel: str, ticket: str | None, *, has_time: bool) -> dict[str, Any]:
        assert self.article
        reader_id = self.person.account.id if self.person.account else None
        limit_opens(self.caller.request, reader_id)
        if not (reader_id or self.caller.visitor):
            self.new_visitor = visitors.new_visitor()
        reading, token = open_reading(
            self.article.article,
            reader_id=reader_id,
            visitor=None if reader_id else self.caller.visitor or self.new_visitor,
            channel=channel,
            host=self.caller.host.public_id if self.caller.host else "",
            opened_ms=tickets.came_ms(ticket) if ticket else None,
        )
        opened = {
            "id": str(reading.pk),
            "token": token,
            "opened_at": reading.opened_at.isoformat(),
            "before": self.person.on_article.seconds,
        }
        article_id = self.article.article.id
        return tickets.first_reading(ticket, article_id, opened, has_time=has_time) if ticket else opened

    def describe(self) -> dict[str, Any]:
        now = timezone.now()
        now_ms, won = clock.to_ms(now), [each for each in self.if_won if each.reward.id in self.person.wins]
        return {
            "now": now.isoformat(),
            "day_ends_in_ms": day_ends_ms(now_ms) - now_ms,
            "reader": self._reader(),
            **self._article_read(),
            "rewards": [self._reward(each, now) for each in self.rewards + won],
        }

    def _article_read(self) -> dict[str, Any]:
        read = self.person.on_article
        return {
            "seconds_read": read.seconds,
            "parts_read": parts.to_list(read.mask),
            "percent_read": read.percent,
            "least_seconds": self._length(read),
        }

    def _reader(self) -> dict[str, Any] | None:
        if not (account := self.person.account):
            return None
        may_have_powers = self.person.may_have_powers and not self.caller.bearer_key
        powers = may_have_powers and User.objects.filter(pk=account.id).first()
        reader: dict[str, Any] = {
            "name": account.display_name,
            "menu": menu_of(powers or account, has_powers=bool(powers)),
        }
        if self.front_page:
            reader["seconds_today"] = self.person.seconds_today
            reader["balance"] = None if account.owner_in_doubt else yuan(self.person.balance_fen)
        return reader

    def _reward(self, shown: terms.RewardTerms, now: datetime) -> dict[str, Any]:
        offer = offer_to(self.person, shown.reward, now)
        account = self.person.account
        described = shown.described | {
            "state": offer.state,
            "stage": offer.stage,
            "stage_once_read": offer.stage_once_read,
            "detail": sentence(offer.outcome, self.language) if offer.outcome else "",
            "must_verify": shown.reward.verified_only and not (account and account.is_verified),
            "opens_in_ms": offer.opens_in_ms,
            **offer.progress.described(),
            "win": offer.unit and self._win(offer.unit, shown.reward),
        }
        if offer.tries_left is not None:
            described["tries_left"] = offer.tries_left
        if here := self.person.here.get(shown.reward.id):
            described["here"] = {
                "parts": parts.to_list(here.mask),
                "seconds": here.seconds,
                "least_seconds": self._length(here),
            }
        return described

    def _length(self, read: parts.Coverage) -> int:
        return parts.shortest(read.length, self.article.article.least_seconds if self.article else None) or 0

    def _win(self, unit: Any, reward: Any) -> dict[str, Any]:
        if unit.amount_fen:
            return {"id": str(unit.pk), "amount": yuan(unit.amount_fen)}
        assert self.person.account
        unit.reward, unit.is_held = reward, self.person.account.is_frozen
        status = CodeStatus(unit)
        with translation.override(self.language):
            last_day = status.last_day and date_format(status.last_day)
            words = {"code_state_name": status.name, "last_day_name": last_day}
        code = {"code": status.shown_code, "code_state": status.outcome, "last_day": status.last_day}
        return {"id": str(unit.pk), **code, **words}


class ArrivalView(CrowdView):
    """The serializers only describe it: running them would cost more than the call."""

    permission_classes = [AllowAny]
    body_limit = (ARRIVAL_BYTES, "8 KiB")

    @extend_schema(
        request=ArrivalSerializer,
        responses={
            200: ArrivedSerializer,
            **refusals(Outcome.TOO_MANY, Outcome.WRONG_ORIGIN, Outcome.BAD_ASSERTION),
        },
    )
    def post(self, request: HttpRequest) -> HttpResponse:
        """Who the caller is, their reading time, and how each reward stands for them.

        With `open`, it also opens a reading of the article.
        """
        body, language = _checked(_body(request)), language_of(request.META)
        if "last_beat" in body:
            with suppress(Refused):  # Another page's old token must not spoil this one.
                credit(body["last_beat"])
        if "host" in body:
            return _on_host(request, body, language)
        shown, tag = _shown(body, language), clean_tag(body.get("channel", ""))
        caller = Caller(request)
        caller.identify()
        arrival = Arrival(caller, language, *shown, body.get("campaign", ""), body.get("front_page", False))
        answer = _answer(arrival, body, tag)
        if (marks := arrival.person.reminder_marks) is not None:
            answer["reminders"] = asking.described(marks)
        answer["notices"] = [{"level": each.level_tag, "text": str(each)} for each in get_messages(request)]
        response = _response(answer)
        if arrival.new_visitor:
            visitors.remember_visitor(response, arrival.new_visitor)
        if tag:
            remember_channel(response, tag)
        if not (caller.is_proved or (caller.named and answer["reader"])):
            reader_cookie.renew(request, response, caller.reader_id if answer["reader"] else None)
        if answer["reader"] and settings.CSRF_COOKIE_NAME not in request.COOKIES:
            get_token(request)  # A grab will need it.
            CsrfViewMiddleware(self.post).process_response(request, response)
        return response


def _on_host(request: HttpRequest, body: dict[str, Any], language: str) -> HttpResponse:
    """From the script tag, which names its page by address and has no HTML of ours to draw offers in."""
    caller = Caller(request)
    try:
        caller.identify_on_host(
            body["host"], assertion=body.get("assertion", ""), visitor_token=body.get("visitor", "")
        )
        if "first_beat" in body:  # In a single-page app, these are already the next page's.
            body = body | {"title": "", "least_seconds": 0}
        if caller.host and body.get("url"):
            came_from = request.META.get("HTTP_ORIGIN"), client_address(request)
            slug = pages.slug_at(caller.host, body["url"], body.get("title", ""), *came_from)
            body = body | {"article": slug}
        arrival = Arrival(caller, language, *_shown(body, language))
        answer = _answer(arrival, body, clean_tag(body.get("channel", "")))
    except Refused as refusal:
        refusal.extra |= caller.to_keep
        if cure := CURES.get(refusal.outcome):
            refusal.extra.setdefault("cure", cure)
        raise
    if arrival.new_visitor:
        caller.to_keep["visitor"] = visitors.token_of(arrival.new_visitor)
    article = arrival.article.article if arrival.article else None
    if article and caller.host and body.get("url"):
        pages.note_length(caller.host, body["url"], article, body.get("least_seconds", 0))
    rewards = {each.reward.public_id: each.reward for each in (*arrival.rewards, *arrival.if_won)}
    for offer in answer["rewards"]:
        reward = rewards[offer["id"]]
        offer |= terms.words_for(reward, language, is_here=bool(article and reward.article_id == article.pk))
    answer |= {"article": article and article.slug, "script": rewards_script(language), "notices": []}
    return _response(answer | caller.to_keep)


def _body(request: HttpRequest) -> dict[str, Any]:
    """The type stands in for a CSRF token, which a public page lacks: another site's page cannot send it.

    A host's call ignores cookies, so it may be plain text, which spares the browser a preflight.
    """
    if request.content_type == "application/json":
        return parse(request.read(), cut=CUT_BY_THE_TAG)
    with suppress(Refused):
        if request.content_type == "text/plain" and "host" in (
            body := parse(request.read(), cut=CUT_BY_THE_TAG)
        ):
            return body
    raise Refused(Outcome.NOT_JSON)


def _checked(body: dict[str, Any]) -> dict[str, Any]:
    fields = FROM_A_HOST if "host" in body else FIELDS
    refuse_unknown(body, fields)
    for name, value in body.items():
        if type(value) is not fields[name]:
            raise invalid(name, _("This value is of the wrong type."))
    if len(ids := body.get("rewards", [])) > MOST_REWARDS or any(type(each) is not str for each in ids):
        raise invalid("rewards", _("Give at most 40 rewards' ids."))
    if body.get("least_seconds", 0) < 0:
        raise invalid("least_seconds", _("Give a whole number, 0 or more."))
    if "first_beat" in body and not body.get("open"):
        raise invalid("first_beat", _("Give this only with open."))
    if body.get("open") and "article" not in body and not body.get("url"):
        raise invalid("article", _("Name the article to open a reading of."))
    return body


def _shown(
    body: dict[str, Any], language: str
) -> tuple[terms.ArticleTerms | None, list[terms.RewardTerms], list[terms.RewardTerms]]:
    """The page's article and rewards, and the rewards that only their winners hear of."""
    article, rewards = None, []
    if "article" in body:
        if not SLUG.fullmatch(body["article"]) or not (
            article := terms.of_article(body["article"], language)
        ):
            raise Refused(Outcome.NOT_FOUND)
        rewards = article.rewards
    named = {each for each in body.get("rewards", ()) if PUBLIC_ID.fullmatch(each)}
    if more := named.difference(each.reward.public_id for each in rewards):
        find = terms.of_front_page if body.get("front_page") else terms.of_rewards
        rewards = rewards + find(tuple(sorted(more)), language)
    if_won: list[terms.RewardTerms] = []
    if "campaign" in body and SLUG.fullmatch(body["campaign"]):
        shown, if_won = terms.of_campaign(body["campaign"], language)
        rewards, if_won = rewards + _not_among(shown, rewards), _not_among(if_won, rewards)
    return article, rewards, if_won


def _not_among(more: list[terms.RewardTerms], shown: list[terms.RewardTerms]) -> list[terms.RewardTerms]:
    ids = {each.reward.id for each in shown}
    return [each for each in more if each.reward.id not in ids]


def _answer(arrival: Arrival, body: dict[str, Any], tag: str) -> dict[str, Any]:
    request, answer = arrival.caller.request, arrival.describe()
    answer["reading"], answer["interval"] = None, load.interval.seconds()
    if body.get("open"):
        channel, has_time = tag or channel_of(request), "first_beat" in body
        answer["reading"] = arrival.open_reading(channel, body.get("ticket"), has_time=has_time)
        if has_time:
            credit(body["first_beat"] | {"token": answer["reading"]["token"]})
    return answer


def _response(answer: dict[str, Any]) -> HttpResponse:
    # The standard library takes several times as long over it.
    response = HttpResponse(orjson.dumps(answer, default=str), "application/json")
    response["Cache-Control"] = "no-store"
    return response
