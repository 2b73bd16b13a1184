"""What each event says, as the feed and the webhooks give it. Who its reader is, is looked up each time.

A win is one statement, so it only marks its row, and `feed` makes the event later. Everything else writes
to the action log in its own transaction, and `record` adds the event to that transaction.
"""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, NamedTuple, cast

from django.apps import apps
from django.utils import timezone

from coupons.models import Redemption
from readingsite.accounts.models import Action
from readingsite.core.money import yuan
from readingsite.events.models import TEST_TYPE, Delivery, Event
from readingsite.hosts.models import HostUser
from readingsite.rewards.models import KINDS, Reversal, Reward, Unit
from readingsite.wallet.models import Withdrawal

Kind, Type = Action.Kind, Event.Type

Body = dict[str, Any]


def _about(reward: Reward) -> dict[str, str]:
    return {"reward": reward.public_id, "kind": KINDS[reward.kind]}


def _worth(code: str | None, amount_fen: int | None) -> dict[str, str]:
    return {"code": code} if code else {"amount": yuan(amount_fen or 0)}


class Entry(NamedTuple):
    """An event of a kind that comes in crowds."""

    row_id: int
    reader_id: int
    happened_at: datetime
    data: dict[str, str]


def due_wins(limit: int) -> list[Entry]:
    due = Unit.objects.filter(event_due__in=[True]).order_by("pk")  # With `=True`, SQLite would use no index.
    rows = list(due.values_list("pk", "reader", "won_at", "reward", "code", "amount_fen")[:limit])
    rewards = Reward.objects.only("public_id", "kind").in_bulk({row[3] for row in rows})
    return [
        Entry(pk, reader_id, cast(datetime, won_at), _about(rewards[reward_id]) | _worth(code, amount_fen))
        for pk, reader_id, won_at, reward_id, code, amount_fen in rows
    ]


def _closing(pk: int) -> Event:
    return Event(data=_about(Reward.objects.get(pk=pk)))


def _reversal(pk: int) -> Event:
    reversal = Reversal.objects.select_related("unit__reward").get(unit=pk)
    unit = reversal.unit
    data = _about(unit.reward) | _worth(unit.code, (unit.amount_fen or 0) - reversal.kept_fen)
    if not unit.code:
        data["kept"] = yuan(reversal.kept_fen)
    return Event(reader_id=unit.reader_id, step=reversal.kept_fen, data=data)


def _redemption(pk: int) -> Event:
    row = Redemption.objects.select_related("unit__reward", "shop").get(pk=pk)
    data = {
        "redemption": row.public_id,
        "code": row.unit.code,
        "shop": row.shop.public_id if row.shop else None,
        "order_id": row.order_id,
        "order_total": yuan(row.order_total_fen),
        "discount": yuan(row.discount_fen),
    }
    return Event(reader_id=row.unit.reader_id, data=_about(row.unit.reward) | data)


def _withdrawal(pk: int) -> Event:
    """Without the payee, or the reason, which staff type and which may name somebody."""
    row = Withdrawal.objects.get(pk=pk)
    return Event(
        reader_id=row.reader_id, data={"withdrawal": row.bill_number, "amount": yuan(row.amount_fen)}
    )


# By the logged action: its event, the model that it must have been done to, and what describes that row.
SOURCES: dict[str, tuple[str, type, Callable[[int], Event]]] = {
    Kind.CLOSE: (Type.CLOSED, Reward, _closing),
    Kind.REVERSE: (Type.REVERSED, Unit, _reversal),
    Kind.REDEEM: (Type.REDEEMED, Redemption, _redemption),
    Kind.ROLL_BACK: (Type.ROLLED_BACK, Redemption, _redemption),
    Kind.PAID: (Type.PAID, Withdrawal, _withdrawal),
    Kind.FAILED: (Type.FAILED, Withdrawal, _withdrawal),
    Kind.RETURNED: (Type.RETURNED, Withdrawal, _withdrawal),
    Kind.REJECTED: (Type.FAILED, Withdrawal, _withdrawal),
}


def record(instance: Action, created: bool, raw: bool, **kwargs: Any) -> None:
    if raw or not created or instance.kind not in SOURCES:
        return
    event_type, model, describe = SOURCES[instance.kind]
    label, _colon, pk = instance.target_key.partition(":")
    if issubclass(apps.get_model(label), model):
        event = describe(int(pk))
        event.type, event.row_id, event.happened_at = event_type, int(pk), instance.done_at
        event.save()


def of_events(events: Sequence[Event]) -> list[Body]:
    known = HostUser.objects.filter(reader__in={event.reader_id for event in events})
    at_hosts = {
        pk: {"host": host, "sub": sub}
        for pk, host, sub in known.values_list("reader", "host__public_id", "subject")
    }
    return [_body(event, at_hosts.get(event.reader_id or 0, {})) for event in events]


def _body(event: Event, at_host: dict[str, str]) -> Body:
    who = {"reader": str(event.reader_id), **at_host} if event.reader_id else {}
    moment = event.happened_at.isoformat()
    return {"id": event.public_id, "type": event.type, "timestamp": moment, "data": event.data | who}


def of_deliveries(deliveries: Sequence[Delivery]) -> list[Body]:
    real = iter(of_events([each.event for each in deliveries if each.event]))
    test = {"type": TEST_TYPE, "timestamp": timezone.now().isoformat(), "data": {}}
    return [next(real) if each.event else {"id": str(each), **test} for each in deliveries]
