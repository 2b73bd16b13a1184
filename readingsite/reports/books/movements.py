"""Every change in what the site owes readers, read from the rows that record it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from datetime import datetime
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

from django.db.models import Expression, F, Min, Q, QuerySet, Sum, Value

from readingsite.core.db import chunks, listed, stream
from readingsite.core.plain_sql import moment
from readingsite.rewards.models import Reversal, Unit
from readingsite.wallet.ledger import FIRST_TAKEN_FEN
from readingsite.wallet.models import ForgottenWins, FurtherReversal, GivenUp, Withdrawal
from redpackets.models import Share

WON, FORGOTTEN, PAID, RETURNED = "won", "forgotten", "paid", "returned"
REVERSED, GIVEN_UP = "reversed", "given_up"
SIGNS = {WON: 1, FORGOTTEN: 1, PAID: -1, RETURNED: 1, REVERSED: -1, GIVEN_UP: -1}
READERS_AT_ONCE = 2000
PACKETS_AT_ONCE = 200  # SQLite nests a condition only so deep.


def net_fen(moved: Mapping[str, int]) -> int:
    return sum(SIGNS[kind] * fen for kind, fen in moved.items())


class Movement(NamedTuple):
    at: datetime
    kind: str
    fen: int
    # Both are 0 for a movement of no particular share.
    unit_id: int
    reward_id: int


class Source(NamedTuple):
    kind: str
    rows: QuerySet[Any]
    at: str
    # The way from a row to its share, if it has one.
    share: str | None = None
    fen: Expression | F = F("amount_fen")

    @property
    def reader(self) -> str:
        return f"{self.share or ''}reader"

    def within(self, since: datetime | None, until: datetime | None) -> QuerySet[Any]:
        bounds = {f"{self.at}__gte": since, f"{self.at}__lt": until}
        return self.rows.filter(**{lookup: at for lookup, at in bounds.items() if at})


WINS = Source(WON, Share.objects.filter(state=Unit.State.WON), "won_at", "")
# Asked in the negative, so that the database goes by the index of times and not by that of states.
ONCE_PAID = Withdrawal.objects.exclude(state__in=sorted({*Withdrawal.State} - {*Withdrawal.ONCE_PAID}))
OF_SHARES = Reversal.objects.filter(unit__amount_fen__isnull=False)
# Each has an index of its times. Wins have none, since it would slow every grab.
OTHERS = [
    Source(FORGOTTEN, ForgottenWins.objects.all(), "booked_at"),
    Source(PAID, ONCE_PAID, "settled_at"),
    Source(RETURNED, Withdrawal.objects.filter(returned_at__isnull=False), "returned_at"),
    Source(REVERSED, OF_SHARES, "reversed_at", "unit__", FIRST_TAKEN_FEN),
    Source(REVERSED, FurtherReversal.objects.all(), "reversed_at", "reversal__unit__"),
    Source(GIVEN_UP, GivenUp.objects.all(), "given_up_at"),
]


def wins_after(last_ids: Mapping[int, int]) -> list[Source]:
    """Of each of these packets, the won shares after that id."""
    each = [Q(reward=pk, state=Unit.State.WON, pk__gt=last_id) for pk, last_id in last_ids.items()]
    return [
        WINS._replace(rows=Unit.objects.filter(reduce(or_, each[start : start + PACKETS_AT_ONCE])))
        for start in range(0, len(each), PACKETS_AT_ONCE)
    ]


def first_moment() -> datetime | None:
    firsts = (source.rows.aggregate(first=Min(source.at))["first"] for source in [WINS, *OTHERS])
    return min(filter(None, firsts), default=None)


def sums(sources: list[Source], since: datetime | None, until: datetime | None) -> Counter[str]:
    moved: Counter[str] = Counter()
    for source in sources:
        moved[source.kind] += int(source.within(since, until).aggregate(fen=Sum(source.fen))["fen"] or 0)
    return moved


def readers(
    sources: list[Source], since: datetime | None, until: datetime | None, most: int | None = None
) -> set[int]:
    """Those whose money moved. With `most`, it stops at that many from each source."""
    found = (each.within(since, until).values_list(each.reader, flat=True).distinct() for each in sources)
    return {pk for ids in found for pk in ids[:most] if pk}


def histories(reader_ids: Collection[int]) -> Iterator[dict[int, list[Movement]]]:
    """All the movements of these readers, and perhaps of others, oldest first and some at a time."""
    for ids in chunks(reader_ids, READERS_AT_ONCE):
        # A range is much the quicker to ask for.
        lookup, wanted = (
            ("range", (ids[0], ids[-1])) if ids[-1] - ids[0] < 2 * len(ids) else ("in", listed(ids))
        )
        found: dict[int, list[Movement]] = defaultdict(list)
        for source in [WINS, *OTHERS]:
            of_share = [
                Value(0) if source.share is None else source.share + name for name in ("id", "reward")
            ]
            theirs = source.rows.filter(**{f"{source.reader}__id__{lookup}": wanted})
            for page in stream(theirs.values_list(source.reader, source.at, source.fen, *of_share)):
                for pk, at, fen, unit_id, reward_id in page:
                    found[pk].append(Movement(moment(at), source.kind, int(fen), unit_id, reward_id))
        yield {pk: sorted(history) for pk, history in found.items()}
