"""Which rewards' wins have been paid, redeemed or taken back, as the feed of events tells it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db.models import Count, Max, Q

from coupons.models import Redemption
from readingsite.core.db import chunks, exact_key, one_snapshot
from readingsite.core.models import Restore
from readingsite.events.models import Event, Feed
from readingsite.reports.funnel import paid_fen_of, shares_of
from readingsite.rewards.models import Unit
from readingsite.wallet.models import Withdrawal

Type = Event.Type
USES = (Type.REVERSED, Type.REDEEMED, Type.ROLLED_BACK, Type.PAID, Type.RETURNED)


class Uses:
    """Those that update_reports has yet to take in. `before` is an earlier one's `state`."""

    def __init__(self, before: Mapping[str, Any]) -> None:
        self.marks: dict[int, str] = {}
        self._mark_of_all = None
        with one_snapshot():
            feed = Feed.objects.first() or Feed()
            # What a restore carries over has no events.
            restore = Restore.objects.values_list("restored_at", "resumed_at", "unread_statements").last()
            self.state = {"place": feed.last_place, "restore": exact_key(repr(restore))[:16]}
            self.are_known = before.get("restore") == self.state["restore"] and (
                feed.pruned_through <= before["place"] <= feed.last_place
            )
            if self.are_known:
                self._read(before["place"])
            else:
                count, last = (
                    Event.objects.filter(type__in=USES).aggregate(n=Count("pk"), m=Max("pk")).values()
                )
                self._mark_of_all = f"{self.state['restore']}:{feed.pruned_through}:{count}:{last}"

    def mark(self, reward_id: int) -> str | None:
        """It differs after each further use. None if there is none to take in."""
        return self._mark_of_all or self.marks.get(reward_id)

    def _read(self, place: int) -> None:
        # In the negative, so that the database goes by the index of places.
        events = Event.objects.exclude(type__in=sorted({*Type} - {*USES}))
        rows: dict[str, dict[int, list[int]]] = {kind: defaultdict(list) for kind in USES}
        for new in (Q(place=None), Q(place__gt=place)):
            for pk, kind, row_id in events.filter(new).values_list("pk", "type", "row_id"):
                rows[kind][row_id].append(pk)
        found: dict[int, set[int]] = defaultdict(set)
        for reward_id, event_ids in (*_of_codes(rows), *_of_reversals(rows), *_of_payments(rows)):
            found[reward_id].update(event_ids)
        self.marks = {pk: f"{max(ids)}:{len(ids)}" for pk, ids in found.items()}


# Events' ids, by their type and then by the row that they are about.
Rows = Mapping[str, Mapping[int, list[int]]]
Touched = Iterator[tuple[int, Collection[int]]]


def _of_codes(rows: Rows) -> Touched:
    for events in (rows[Type.REDEEMED], rows[Type.ROLLED_BACK]):
        for some in chunks(events):
            for pk, reward_id in Redemption.objects.filter(pk__in=some).values_list("pk", "unit__reward"):
                yield reward_id, events[pk]


def _of_reversals(rows: Rows) -> Touched:
    """What its holder was paid may now cover other shares."""
    events = rows[Type.REVERSED]
    for some in chunks(events):
        of_shares: dict[int, list[int]] = defaultdict(list)
        units = Unit.objects.filter(pk__in=some).values_list("pk", "reward", "reader", "amount_fen")
        for pk, reward_id, reader_id, fen in units:
            yield reward_id, events[pk]
            if fen:
                of_shares[reader_id] += events[pk]
        for share in shares_of(list(paid_fen_of(list(of_shares)))):
            yield share.reward_id, of_shares[share.reader_id]


def _of_payments(rows: Rows) -> Touched:
    """Payments cover a reader's shares in the order won, so only those at the edge have changed."""
    moved_fen: dict[str, Counter[int]] = defaultdict(Counter)
    by_reader: dict[int, list[int]] = defaultdict(list)
    for kind in (Type.PAID, Type.RETURNED):
        for some in chunks(rows[kind]):
            bills = Withdrawal.objects.filter(pk__in=some).values_list("pk", "reader", "amount_fen")
            for pk, reader_id, fen in bills:
                moved_fen[kind][reader_id] += fen
                by_reader[reader_id] += rows[kind][pk]
    for some in chunks(by_reader):
        paid_fen = paid_fen_of(some)
        for reader_id, shares in groupby(shares_of(some), itemgetter(0)):
            least = paid_fen[reader_id] - moved_fen[Type.PAID][reader_id]
            most = paid_fen[reader_id] + moved_fen[Type.RETURNED][reader_id]
            for share in shares:
                if share.earlier_fen < most and share.earlier_fen + share.fen > least:
                    yield share.reward_id, by_reader[reader_id]
