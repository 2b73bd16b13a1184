"""The crowd's statements, which join several apps' tables: one for all that an arrival needs of a person."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from django.core.validators import slug_re
from django.utils import timezone

from articles.reading import spans
from articles.reading.parts import Coverage
from readingsite.accounts.models import Doubt, User
from readingsite.core.clock import midnight
from readingsite.core.outcomes import Outcome, Refused
from readingsite.core.plain_sql import fetch, moment, partial_row
from readingsite.core.recent import Recent
from readingsite.core.redis import RedisDown
from readingsite.events.sql import REMINDER_MARKS
from readingsite.hosts.authentication import UNKNOWN_BEARER, check_bearer
from readingsite.rewards.models import Unit
from readingsite.rewards.offers import Standing
from readingsite.rewards.requirement import UNMEASURED, Requirement
from readingsite.wallet.ledger import BALANCE

ACCOUNT_ROW, TRY_ROW, WALLET_ROW, COLUMNS = -1, -3, -4, 13


def _open_doubts(kinds: Collection[Doubt.Kind]) -> str:
    return f"""
        SELECT 1 FROM accounts_doubt d WHERE d.reader_id = {{reader:d}} AND d.ended_at IS NULL
        AND d.kind IN ({", ".join(f"'{kind}'" for kind in kinds)})
    """


# Each text has a column of its own, since MySQL refuses to mix collations in one.
# The flags are made numbers, or SQLite's driver would turn the ids below them into flags too.
ACCOUNT = f"""
    SELECT -1, is_active + 0, is_frozen + 0, is_staff OR is_superuser,
        is_verified + 0, {{reminders}}, password, password_upgrade, username, nickname, {{session}}, NULL,
        EXISTS ({_open_doubts(Doubt.OF_OWNER)})
    FROM accounts_user {{join}} WHERE id = {{reader:d}}
"""
OF_CAMPAIGN = "s.campaign_id = (SELECT id FROM campaigns_campaign WHERE slug = '{}')"
BEARER = """
    SELECT t.is_revoked OR NOT COALESCE(h.is_active, 1), t.expires_at, t.signed_with,
        u.id, u.password, u.password_upgrade, u.is_active
    FROM hosts_bearertoken t JOIN accounts_user u ON u.id = t.reader_id
    LEFT JOIN hosts_host h ON h.id = t.host_id WHERE t.key = %s
"""
WINS = """
    SELECT -2, reward_id, w.id, w.amount_fen, NULL, NULL, NULL, NULL, NULL, NULL, code, won_on, unit_id
    FROM pool_unit w LEFT JOIN pool_reversal ON unit_id = w.id
    WHERE w.reader_id = {reader:d} AND reward_id IN ({rewards})
"""
# Apart, because few readers need them, and MariaDB pays for each table that a statement names.
CODES = """
    SELECT reward_id, EXISTS (SELECT 1 FROM coupons_redemption WHERE live_unit = pool_unit.id),
        EXISTS (SELECT 1 FROM coupons_unconfirmedcode WHERE unit_id = pool_unit.id),
        {hidden}
    FROM pool_unit WHERE id IN ({units})
"""
HIDDEN = f"EXISTS ({_open_doubts(Doubt.OF_ENTRY)} AND d.raised_at >= pool_unit.won_at)"
WITH_ROLES = (
    "SELECT user_id FROM accounts_user_groups UNION SELECT user_id FROM accounts_user_user_permissions"
)

# Only for the menu. Each page checks for itself.
_with_roles: Recent[set[int]] = Recent(most=1)
TRIES = """
    SELECT -3, reward_id, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, missed, NULL, NULL
    FROM pool_try WHERE reader_id = {reader:d} AND reward_id IN ({rewards})
    UNION ALL SELECT -3, reward_id, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, missed, NULL, NULL
    FROM accounts_predecessor p JOIN pool_try t ON t.reader_id = p.erased_id AND reward_id IN ({rewards})
    WHERE p.reader_id = {reader:d}
"""
WALLET = f"SELECT -4, NULL, NULL, {BALANCE}, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL"


@dataclass
class Personal(Standing):
    account: User | None = None  # With only the columns above.
    stored_session: str | None = None
    may_have_powers: bool = False
    reminder_marks: int | None = None  # If a campaign was named.
    # These two are looked up only for the front page.
    balance_fen: int = 0
    seconds_today: int = 0
    on_article: Coverage = field(default_factory=Coverage)
    # By reward: as much of `on_article` as counts towards the share that it asks for.
    here: dict[int, Coverage] = field(default_factory=dict)


def look_up(
    *,
    reader_id: int | None,
    session_join: str,
    visitor: int | None,
    reward_ids: Collection[int],
    article_id: int | None,
    article_length: int | None,
    requirements: Mapping[int, Requirement],
    asking: Collection[int] = (),
    campaign: str = "",
    front_page: bool = False,
) -> Personal:
    """While Redis is down, only saved reading time counts. `asking` are the rewards with questions."""
    # All the time on named articles is the usual span. Those share one part of the statement.
    named, own = {article_id} if article_id else set(), {}
    with_parts = bool(article_id)
    for pk, each in requirements.items():
        if span := each.span:
            if span.by == "article" and not span.since:
                named.update(span.articles)
                with_parts |= span.with_parts
            else:
                own[pk] = span
    length = article_length if len(named) == 1 else None
    ever = [spans.ever(named, with_parts=with_parts, length=length)] if named else []
    reminders = "NULL"
    if reader_id and campaign and slug_re.match(campaign):  # Only a slug is safe to put in the statement.
        reminders = REMINDER_MARKS.format(reader=reader_id, subject=OF_CAMPAIGN.format(campaign))
    session = {"session": "session_data" if session_join else "NULL", "join": session_join}
    also = [ACCOUNT.format(reader=reader_id, reminders=reminders, **session)] if reader_id else []
    if reader_id and reward_ids:
        also.append(WINS.format(reader=reader_id, rewards=",".join(f"{pk:d}" for pk in reward_ids)))
    if reader_id and asking:
        also.append(TRIES.format(reader=reader_id, rewards=",".join(f"{pk:d}" for pk in asking)))
    all_today = []
    if reader_id and front_page:
        also.append(WALLET.format(reader=reader_id))
        all_today = [spans.Span((), midnight(timezone.localdate()), None)]
    read = spans.SpanTime(
        [*ever, *own.values(), *all_today],
        reader_id=reader_id,
        visitor=visitor,
        also=also,
        columns=COLUMNS,
        here=article_id,
    )
    with suppress(RedisDown):
        read.add_live()
    found = Personal(on_article=read.coverage(ever[0])[article_id]) if article_id else Personal()
    for row in read.other_rows:
        if row[0] == ACCOUNT_ROW and reader_id:
            found.account, found.stored_session = _account(reader_id, row), row[10]
            found.may_have_powers = bool(row[3]) or _has_role(reader_id)
            found.reminder_marks = None if row[5] is None else int(row[5])
        elif row[0] == WALLET_ROW:
            found.balance_fen, found.seconds_today = int(row[3]), read.seconds[all_today[0]].total()
        elif row[0] == TRY_ROW:
            found.missed.setdefault(int(row[1]), []).append(row[10])
        else:
            found.wins[int(row[1])] = _win(reader_id, row)
    if codes := ",".join(f"{unit.pk:d}" for unit in found.wins.values() if not unit.amount_fen):
        hidden = HIDDEN.format(reader=reader_id) if found.account and found.account.owner_in_doubt else 0
        for reward_id, *marks in fetch(CODES.format(hidden=hidden, units=codes)):
            names = ("is_used", "is_unconfirmed", "is_hidden")
            vars(found.wins[reward_id]).update(zip(names, map(bool, marks), strict=True))
    shared = read.seconds[ever[0]] if ever else {}
    today = timezone.localdate(timezone=timezone.get_default_timezone()) if own else date.max
    for pk, each in requirements.items():
        seconds = read.seconds[own[pk]] if pk in own else shared if each.articles else {}
        measures = read.daily_coverage(own.get(pk) or ever[0]) if each.min_percent else UNMEASURED
        found.progress[pk] = each.progress(seconds, today, measures)
        if each.min_percent and article_id and each.counts(article_id):
            found.here[pk] = each.coverage_of(article_id, measures, today)
    return found


def _has_role(pk: int) -> bool:
    return pk in (_with_roles.get(None, lambda: {each for (each,) in fetch(WITH_ROLES)}) or ())


def _account(pk: int, row: Any) -> User:
    texts = dict(zip(("password", "password_upgrade", "username", "nickname"), row[6:10], strict=True))
    flags = {"is_active": bool(row[1]), "is_frozen": bool(row[2]), "is_verified": bool(row[4])}
    return partial_row(User, id=pk, owner_in_doubt=bool(row[12]), **flags, **texts)


def _win(reader_id: int | None, row: Any) -> Unit:
    amount_fen, won_on = row[3] and int(row[3]), row[11] and date.fromisoformat(str(row[11]))
    ids = {"id": int(row[2]), "reward_id": int(row[1]), "reader_id": reader_id}
    return partial_row(
        Unit, amount_fen=amount_fen, code=row[10], won_on=won_on, is_reversed=bool(row[12]), **ids
    )


def bearer_of(key: str) -> int:
    """The reader whose bearer token has this hash. Refuses unless it is still good."""
    for is_revoked, expires_at, signed_with, pk, password, upgrade, is_active in fetch(BEARER, [key]):
        reader = partial_row(User, id=pk, password=password, password_upgrade=upgrade, is_active=is_active)
        check_bearer(reader, is_revoked=is_revoked, signed_with=signed_with, expires_at=moment(expires_at))
        return pk
    raise Refused(Outcome.SIGN_IN, UNKNOWN_BEARER)
