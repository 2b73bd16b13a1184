"""Hands one unit to one reader. Redis proposes, and SQL decides."""

import random
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple, Protocol

from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.db import Error
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from articles.reading.spans import SpanTime
from readingsite.accounts.doubts import won_before_doubt
from readingsite.accounts.models import MASK
from readingsite.core import clock, slow_work
from readingsite.core.db import SQL_FAILURES
from readingsite.core.limits import limit_per_minute
from readingsite.core.monitoring import log_outage
from readingsite.core.outcomes import Outcome, Refused, Text, worded
from readingsite.core.plain_sql import fetch
from readingsite.core.recent import Recent
from readingsite.core.redis import RedisDown
from readingsite.rewards import makers, questions, redis, sql
from readingsite.rewards.models import Reward, Unit, fold_passphrase
from readingsite.rewards.redis import Pool
from readingsite.rewards.requirement import Progress, Requirement
from readingsite.rewards.sql import Account, GrabTerms

MISSES_BEFORE_RELOAD = 8
MOST_TRIES = 200
# The last units are held by grabs in flight, which end in milliseconds: wait to see how.
BUSY_WAIT_SECONDS = 2.0
IN_FLIGHT_MS = 2000
CROWD_ANSWERS = {o.value: o for o in (Outcome.CLOSED, Outcome.PAUSED, Outcome.NOT_OPEN, Outcome.SOLD_OUT)}
PASSPHRASES_A_MINUTE = 10
LONGEST_TYPED = 1000

requirements: Recent[Requirement] = Recent(most=2000)


class Prize(NamedTuple):
    outcome: Outcome
    amount_fen: int | None
    code: str | None


class Given(NamedTuple):
    """What the reader sends with a grab."""

    passphrase: str = ""
    # Choices' ids by questions' ids.
    answers: Mapping[str, str] = {}


NOTHING = Given()


class Checked(NamedTuple):
    channel: str  # Of the reading that earned the reward.
    other_rows: list[Any]


class Caller(Protocol):
    """What a grab asks of crowd/caller.py, once Redis has let it through."""

    @property
    def keeps_cookies(self) -> bool: ...

    @property
    def session_join(self) -> str:
        """For the statement that reads their account, if it must read their session too."""

    def verify(self, account: Account | None) -> Account:
        """Refuses unless the caller holds this account, which SQL has just read."""

    def origin(self) -> tuple[str, str | None]:
        """The channel and the address."""


def grab(kind: str, public_id: str, reader_id: int, caller: Caller, given: Given = NOTHING) -> Prize:
    """Returns `won` or `already_yours`, and raises Refused for every other outcome.

    `reader_id` comes from a cookie or a cache. Until the caller is verified, it is trusted only to refuse.
    """
    pool = Pool(kind, public_id)
    verdict = pool.peek(reader_id, now_ms=clock.now_ms())
    if verdict in CROWD_ANSWERS:
        raise Refused(CROWD_ANSWERS[verdict])
    try:
        return _decide(pool, verdict, caller, _published(kind, public_id, reader_id, caller), given)
    except SQL_FAILURES as error:
        log_outage("The database", error)
        raise Refused(Outcome.UNAVAILABLE) from error


def _published(kind: str, public_id: str, reader_id: int, caller: Caller) -> GrabTerms:
    reward = sql.grab_terms(
        kind, public_id, reader_id=reader_id, join=caller.session_join, now=timezone.now()
    )
    # MySQL would match the id in any case, and Redis would not.
    if reward is None or reward.public_id != public_id or reward.status == Reward.Status.DRAFT:
        raise Refused(Outcome.NOT_FOUND)
    if reward.status == Reward.Status.PREPARING:
        raise Refused(Outcome.NOT_OPEN)
    return reward


def _decide(pool: Pool, verdict: str, caller: Caller, reward: GrabTerms, given: Given) -> Prize:
    reader = caller.verify(reward.account)
    try:
        if verdict == "missing":
            _rebuild(reward)
            verdict = pool.peek(reader.id, now_ms=clock.now_ms())
            if verdict == "sold_out":
                raise Refused(Outcome.SOLD_OUT)
        if verdict == "yours" and (prize := _own_prize(pool, reward, reader)):
            return prize
        _check_terms(reward, reader)
        quiz = [sql.quiz_select(reward, reader.id)] if reward.ask_questions else []
        channel, address = caller.origin()
        places = [sql.places_select(reward.pk, address)] if reward.wins_per_address and address else []
        earned_by, rows = check_reading(reward, reader.id, reward.read_at, quiz + places)
        if reward.passphrase:
            _check_passphrase(reward, reader.id, given.passphrase)
        if quiz:
            _next_place(reward.wins_today)  # Nobody should spend a try on what they cannot have.
            questions.check_answers(reward, reader.id, given.answers, sql.quiz_in(rows))
        if not (channel := earned_by or channel) and not caller.keeps_cookies:
            channel = sql.last_channel(reader.id)
        return _win(pool, reward, reader, channel or reader.signup_channel, address, sql.places_in(rows))
    except Refused as refusal:
        # Redis may not know that this reader has won, and a winner is never shown a refusal.
        if refusal.outcome is not Outcome.UNAVAILABLE and (prize := _own_prize(pool, reward, reader)):
            return prize
        raise


def _rebuild(reward: Reward, *, replace: bool = False) -> None:
    try:
        with slow_work.REBUILDS.turn():
            redis.load(reward, replace=replace)
    except Refused:
        _refuse_if_closed(reward)
        raise


def _refuse_if_closed(reward: Reward) -> None:
    """Closing empties the pool and then builds it again, which must not look like selling out or a fault."""
    if Reward.objects.filter(pk=reward.pk, status=Reward.Status.CLOSED).exists():
        raise Refused(Outcome.CLOSED)


def _own_prize(pool: Pool, reward: Reward, reader: Account) -> Prize | None:
    wins = Unit.objects.filter(reward=reward, reader=reader.id)
    unit = wins.values_list("pk", "amount_fen", "code").first()
    if unit is None:
        return None
    unit_id, amount_fen, code = unit
    with suppress(RedisDown):
        pool.mark_gone(reader.id, unit_id, holder_id=reader.id)
    is_hidden = code and wins.filter(won_before_doubt()).exists()
    return Prize(Outcome.ALREADY_YOURS, amount_fen, MASK if is_hidden else code)


def _check_terms(reward: GrabTerms, reader: Account) -> None:
    if outcome := reward.state_at(reward.read_at, all_paused=reward.all_paused).refusal:
        redis.announce(reward)  # Redis let this through, so it is stale.
        raise Refused(outcome)
    if reader.is_frozen:
        raise Refused(Outcome.FROZEN)
    if reward.may_be_maker and makers.is_maker(reward.pk, reader.id):
        raise Refused(Outcome.OWN_REWARD)
    if sql.won_before(reward, reader.id):
        raise Refused(Outcome.WON_BEFORE)
    if reward.wechat_only and not SocialAccount.objects.filter(user=reader.id, provider="weixin").exists():
        raise Refused(Outcome.WECHAT_ONLY)
    if reward.verified_only and not reader.is_verified:
        raise Refused(Outcome.VERIFY_FIRST)


def _requirement_of(reward: Reward) -> Requirement:
    """A set of articles is in another table, so it is kept for a moment."""
    if reward.article_id:
        return reward.requirement
    asked = requirements.get(reward.public_id, lambda: Reward.objects.get(pk=reward.pk).requirement)
    assert asked
    return asked


def check_reading(reward: Reward, reader_id: int, now: datetime, also: Sequence[str] = ()) -> Checked:
    """Refuses with `read_more`, or raises RedisDown. The SELECTs in `also` ride along on its statement."""
    if not reward.asks_reading:
        return Checked("", [row for select in also for row in fetch(select)])
    asked = _requirement_of(reward)
    span = asked.span
    assert span
    other_rows: list[Any] = []
    for riders in (also, ()):  # A flush between reading SQL and reading Redis hides time from one look.
        read = SpanTime([span], reader_id=reader_id, also=riders, channels=True)
        other_rows += read.other_rows
        seconds, measures = read.seconds[span], read.daily_coverage(span)
        if not (is_met := asked.is_met(seconds, measures)):
            read.add_live()
        if is_met or asked.is_met(seconds, measures):
            # If that reading has none, the reader came by the link of an earlier one.
            tags = (
                tag
                for tag, before in read.looking_back(span)
                if tag and not (asked.min_seconds and asked.is_met(before, measures))
            )
            return Checked(next(tags, ""), other_rows)
        if not read.was_overtaken():
            break
    progress = asked.progress(seconds, timezone.localdate(now, timezone.get_default_timezone()), measures)
    raise Refused(Outcome.READ_MORE, _what_is_left(progress), **progress.described())


def _what_is_left(progress: Progress) -> Text | None:
    if progress.is_done_for_today:
        return _("Today is done. Come back tomorrow.")
    return _("Read more of the text to unlock this.") if progress.percent_needed else None


def _check_passphrase(reward: Reward, reader_id: int, typed: str) -> None:
    # Counted first: past the limit a right guess must look like a wrong one.
    limit_per_minute(f"passphrase:{reward.pk}:{reader_id}", PASSPHRASES_A_MINUTE)
    if fold_passphrase(typed[:LONGEST_TYPED]) != fold_passphrase(reward.passphrase):
        raise Refused(Outcome.WRONG_PASSPHRASE)


def _next_place(wins_today: int) -> int:
    if wins_today >= settings.DAILY_WINS_PER_READER:
        detail = _("You have reached today's limit of %(limit)s wins. Come back tomorrow.")
        raise Refused(Outcome.DAILY_LIMIT, worded(detail, limit=settings.DAILY_WINS_PER_READER))
    return wins_today + 1


def _free_place_at(address: str | None, reward: Reward, taken: set[int]) -> int | None:
    """Any free one, so that neighbours who grab together seldom want the same. The unique key decides."""
    if not (reward.wins_per_address and address):
        return None
    free = set(range(1, reward.wins_per_address + 1)) - taken
    if not free:
        raise Refused(Outcome.ADDRESS_LIMIT)
    return random.choice(list(free))


def _win(
    pool: Pool, reward: GrabTerms, reader: Account, channel: str, address: str | None, taken: set[int]
) -> Prize:
    """`taken` are the places that earlier wins at this address have."""
    misses, wins_today, now = 0, reward.wins_today, reward.read_at
    for _try in range(MOST_TRIES):
        place = _next_place(wins_today)
        place_at_address = _free_place_at(address, reward, taken)
        unit_id = _hold(pool, reward, reader)
        try:
            won, amount_fen = sql.take(
                unit_id,
                reward.pk,
                reader_id=reader.id,
                now=now,
                place=place,
                channel=channel,
                address=address,
                place_at_address=place_at_address,
                is_share=reward.kind == "redpacket",
            )
            unit = (
                sql.UnitRow("won", reader.id, amount_fen, None)
                if amount_fen
                else sql.unit(unit_id, reward.pk)
            )
        except Error:
            # So that a sick database never drains the pool. Had it committed, SQL will say so next time.
            with suppress(RedisDown):
                pool.put_back(reader.id, unit_id)
            raise
        if unit and unit.reader_id == reader.id:
            with suppress(RedisDown):
                pool.mark_gone(reader.id, unit_id, holder_id=reader.id)
            if not won and (prize := _own_prize(pool, reward, reader)):  # Its code may be hidden by now.
                return prize
            return Prize(Outcome.WON if won else Outcome.ALREADY_YOURS, unit.amount_fen, unit.code)
        if unit and unit.state == Unit.State.FREE:
            # A unique key refused: the reader has another unit, or a place was taken in the same instant.
            pool.put_back(reader.id, unit_id)
            if prize := _own_prize(pool, reward, reader):
                return prize
            wins_today = Unit.objects.filter(reader=reader.id, won_on=timezone.localdate(now)).count()
            if place_at_address and address:
                taken = sql.places_in(fetch(sql.places_select(reward.pk, address)))
            continue
        pool.mark_gone(reader.id, unit_id, holder_id=unit.reader_id if unit else None)
        if unit and unit.state == Unit.State.RETURNED:
            raise Refused(Outcome.CLOSED)
        misses += 1
        if misses % MISSES_BEFORE_RELOAD == 0:
            _rebuild(reward, replace=True)
    raise Refused(Outcome.UNAVAILABLE)


def _hold(pool: Pool, reward: Reward, reader: Account) -> int:
    deadline = time.monotonic() + BUSY_WAIT_SECONDS
    while time.monotonic() < deadline:
        verdict, number = pool.take(reader.id, now_ms=clock.now_ms())
        if verdict == "held":
            return number
        if verdict == "sold_out":
            _refuse_if_closed(reward)
            raise Refused(Outcome.SOLD_OUT)
        if verdict == "missing":
            _rebuild(reward)
        elif number < IN_FLIGHT_MS:
            time.sleep(0.01)
        else:
            break
    _refuse_if_closed(reward)
    raise Refused(Outcome.UNAVAILABLE)
