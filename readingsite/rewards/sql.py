"""A winner's statements, and minting. Written out, as building them cost more than running them."""

import json
from collections.abc import Iterable
from datetime import datetime
from typing import TYPE_CHECKING, Any, NamedTuple

from django.db import IntegrityError, connection
from django.utils import timezone

from articles.questions import Question
from articles.reading.span_sql import BY_READER
from readingsite.accounts.models import Action
from readingsite.core.db import retry_deadlocks
from readingsite.core.plain_sql import fetch, moment, partial_row, run, stored_time
from readingsite.rewards.guard import address_key
from readingsite.rewards.models import Reward


class Account(NamedTuple):
    """The columns of a reader's row that a grab needs."""

    id: int
    password: str
    password_upgrade: str
    is_active: bool
    is_frozen: bool
    is_verified: bool
    signup_channel: str
    session: str | None  # As stored, if it was joined.


TERMS = (
    "id",
    "kind",
    "public_id",
    "status",
    "opens_at",
    "closes_at",
    "article_id",
    "min_read_seconds",
    "min_read_percent",
    "ask_questions",
    "wechat_only",
    "verified_only",
    "wins_per_address",
    "read_since",
    "streak_days",
    "passphrase",
)
MAKING = ", ".join(f"'{kind.value}'" for kind in Action.MAKING)
GRAB_TERMS = f"""
    SELECT {", ".join(f"r.{name}" for name in TERMS)},
        EXISTS (SELECT 1 FROM pool_pause) AS all_paused,
        (SELECT COUNT(*) FROM pool_unit WHERE reader_id = {{reader:d}} AND won_on = '{{day}}') AS wins_today,
        (u.is_staff OR EXISTS (SELECT 1 FROM accounts_action WHERE actor_id = u.id AND kind IN ({MAKING})))
            AS may_be_maker,
        EXISTS (SELECT 1 FROM accounts_predecessor WHERE reader_id = u.id) AS has_erased,
        {", ".join(f"u.{name}" for name in Account._fields[:-1])}, {{session}}
    FROM pool_reward r LEFT JOIN accounts_user u ON u.id = {{reader:d}} {{join}}
    WHERE public_id = %s AND kind = %s
"""
# Apart, because few readers need it, and MariaDB pays for each table that a statement names.
WON_BEFORE = """
    SELECT 1 FROM accounts_predecessor p JOIN pool_unit w ON w.reader_id = p.erased_id AND w.reward_id = %s
    WHERE p.reader_id = %s
"""
TAKE = """
    UPDATE pool_unit
    SET state = 'won', reader_id = %s, won_at = %s, won_on = %s, place_in_day = %s,
        channel = %s, address = %s, place_at_address = %s, address_key = %s, event_due = TRUE {}
    WHERE id = %s AND reward_id = %s AND state = 'free'
"""
# MySQL has no UPDATE … RETURNING, but its answer carries this one number, which spares a winner a statement.
TAKE_AND_TELL = {"mysql": TAKE.format(", amount_fen = LAST_INSERT_ID(amount_fen)"), "sqlite": TAKE.format("")}
UNIT = "SELECT state, reader_id, amount_fen, code FROM pool_unit WHERE id = %s AND reward_id = %s"
# In the shape of SpanTime's `also`. By the address too, since a new SECRET_KEY changes the keys.
PLACES = """
    SELECT -3, place_at_address, 0, 0, 0, 0, NULL, NULL, NULL, NULL FROM pool_unit WHERE address_key = '{key}'
    UNION ALL SELECT -3, place_at_address, 0, 0, 0, 0, NULL, NULL, NULL, NULL FROM pool_unit
    WHERE address = '{address}' AND reward_id = {reward:d}
"""
# The bank and a reader's tries, in the shape of SpanTime's `also`.
QUIZ = """
    SELECT -1, 0, 0, 0, 0, 0, questions, NULL, NULL, NULL FROM articles_questionbank
    WHERE article_id = {article:d}
    UNION ALL SELECT -2, id, reader_id, place, is_right + 0, 0, NULL, answers, missed, NULL FROM pool_try
    WHERE reward_id = {reward:d} AND reader_id = {reader:d}
"""
ERASED_TRIES = """
    UNION ALL SELECT -2, t.id, t.reader_id, place, is_right + 0, 0, NULL, answers, missed, NULL
    FROM accounts_predecessor p JOIN pool_try t ON t.reward_id = {reward:d} AND t.reader_id = p.erased_id
    WHERE p.reader_id = {reader:d}
"""
ADD_TRY = """
    INSERT INTO pool_try (reward_id, reader_id, place, is_right, answers, missed, tried_at)
    VALUES (%s, %s, %s, %s, %s, %s, %s)
"""
LAST_CHANNELS = "SELECT channel FROM {} WHERE reader_id = %s ORDER BY id DESC LIMIT 20"
INSERT_FREE = """
    INSERT INTO pool_unit (reward_id, state, channel, amount_fen, code, code_key)
    VALUES (%s, %s, %s, %s, %s, %s)
"""


if TYPE_CHECKING:

    class GrabTerms(Reward):
        """A reward's terms, and what else a grab must know, as they were at `read_at`."""

        all_paused: bool
        wins_today: int
        may_be_maker: bool
        has_erased: bool  # An earlier account with the same sign-in.
        account: Account | None
        read_at: datetime

else:
    GrabTerms = Reward


class UnitRow(NamedTuple):
    state: str
    reader_id: int | None
    amount_fen: int | None
    code: str | None


class Taken(NamedTuple):
    won: bool
    amount_fen: int | None = None  # If the database has told it.


class TryRow(NamedTuple):
    id: int
    reader_id: int
    place: int
    is_right: bool
    answers: str
    missed: str


class Quiz(NamedTuple):
    bank: list[Question]
    tries: list[TryRow]


def _day(now: datetime) -> str:
    return now.astimezone(timezone.get_default_timezone()).date().isoformat()


def grab_terms(kind: str, public_id: str, *, reader_id: int, join: str, now: datetime) -> GrabTerms | None:
    select = GRAB_TERMS.format(
        reader=reader_id, day=_day(now), session="session_data" if join else "NULL", join=join
    )
    for row in fetch(select, [public_id, kind]):
        values = dict(
            zip((*TERMS, "all_paused", "wins_today", "may_be_maker", "has_erased"), row, strict=False)
        )
        account = Account._make(row[len(values) :])
        values["account"] = account if account.id else None
        values |= {
            name: moment(values[name]) for name in ("opens_at", "closes_at", "read_since") if values[name]
        }
        return partial_row(GrabTerms, read_at=now, **values)
    return None


def won_before(reward: GrabTerms, reader_id: int) -> bool:
    """With an account that they have erased."""
    return reward.has_erased and bool(fetch(WON_BEFORE, [reward.pk, reader_id]))


@retry_deadlocks
def take(
    unit_id: int,
    reward_id: int,
    *,
    reader_id: int,
    now: datetime,
    place: int,
    channel: str,
    address: str | None,
    place_at_address: int | None = None,
    is_share: bool = False,
) -> Taken:
    """In autocommit, on a row that no other winner touches. It is won only if free, and if the keys allow."""
    values: list[Any] = [reader_id, stored_time(now), _day(now), place, channel, address, place_at_address]
    values.append(address_key(reward_id, address) if address and place_at_address else None)
    try:
        done = run(TAKE_AND_TELL[connection.vendor], [*values, unit_id, reward_id])
    except IntegrityError:
        return Taken(False)
    won = done.rowcount == 1
    return Taken(won, done.lastrowid if won and is_share and connection.vendor == "mysql" else None)


def quiz_select(reward: GrabTerms, reader_id: int) -> str:
    select = QUIZ + ERASED_TRIES if reward.has_erased else QUIZ
    return select.format(article=reward.article_id, reward=reward.pk, reader=reader_id)


def quiz_in(rows: Iterable[Any]) -> Quiz:
    quiz = Quiz([], [])
    for row in rows:
        if row[0] == -1:
            quiz.bank.extend(json.loads(row[6]))
        elif row[0] == -2:
            quiz.tries.append(TryRow(int(row[1]), int(row[2]), int(row[3]), bool(row[4]), row[7], row[8]))
    return quiz


@retry_deadlocks
def add_try(reward_id: int, reader_id: int, *, place: int, answers: str, missed: str, now: datetime) -> bool:
    """In autocommit. It is a right one if nothing was `missed`. False if its place has been taken."""
    try:
        run(ADD_TRY, [reward_id, reader_id, place, not missed, answers, missed, stored_time(now)])
    except IntegrityError:
        return False
    return True


def places_select(reward_id: int, address: str) -> str:
    """For a reward that caps the wins from one address."""
    if address.strip("0123456789abcdef.:"):
        raise ValueError(f"{address!r} is not a network address.")
    return PLACES.format(key=address_key(reward_id, address), address=address, reward=reward_id)


def places_in(rows: Iterable[Any]) -> set[int]:
    return {int(row[1]) for row in rows if row[0] == -3 and row[1]}


def last_channel(reader_id: int) -> str:
    """In place of the channel's cookie, for a caller with a bearer token: the link that they last came by."""
    rows = fetch(LAST_CHANNELS.format(BY_READER[connection.vendor]), [reader_id])
    return next((tag for (tag,) in rows if tag), "")


def unit(unit_id: int, reward_id: int) -> UnitRow | None:
    return next(map(UnitRow._make, fetch(UNIT, [unit_id, reward_id])), None)


def insert_free(reward_id: int, units: list[tuple[int | None, str | None, str | None]]) -> None:
    """Each is (amount_fen, code, code_key). bulk_create would hold the transaction several times as long."""
    with connection.cursor() as cursor:
        cursor.executemany(INSERT_FREE.strip(), [(reward_id, "free", "", *unit) for unit in units])
