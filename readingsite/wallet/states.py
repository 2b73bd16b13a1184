"""A withdrawal's state machine. Pages ask it what a step would do, and `paying` asks again under lock."""

from collections.abc import Collection, Iterable

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from readingsite.accounts.models import User
from readingsite.wallet.models import Withdrawal

State, Route = Withdrawal.State, Withdrawal.Route
# A step is named by the state it leads to. These two leave the state as it is.
HOLD, RELEASE_HOLD = "hold", "release_hold"
# Money goes out only through a batch, so only a batched row can have been paid or have failed.
SOURCES: dict[str, Collection[Withdrawal.State]] = {
    State.BATCHED: [State.REQUESTED],
    State.PAID: [State.BATCHED],
    State.FAILED: [State.BATCHED],
    State.REJECTED: Withdrawal.OPEN,
    HOLD: Withdrawal.OPEN,
    RELEASE_HOLD: Withdrawal.OPEN,
}
BARRED = Q(is_frozen=True) | Q(is_active=False)
HELD = Q(state__in=Withdrawal.OPEN) & (~Q(hold="") | Q(reader__in=User.objects.filter(BARRED)))


class Obstacle(models.TextChoices):
    SETTLED = "settled", _("already settled")
    BATCHED = "batched", _("already in a batch")
    UNBATCHED = "unbatched", _("not yet in a batch")
    OWN = "own", _("it is your own")
    BARRED = "barred", _("the account is frozen or inactive")
    HELD = "held", _("on hold")
    NOT_HELD = "not_held", _("not on hold")
    NOT_SENT = "not_sent", _("not known to have been in a file")
    SENT = "sent", _("exported, so the bank may have paid it")


# Those that give way to someone who states what the bank did.
DOUBTS = (Obstacle.NOT_SENT, Obstacle.SENT)
Sorted = dict[Obstacle | None, list[Withdrawal]]


def barred_readers(rows: Iterable[Withdrawal]) -> set[int]:
    readers = User.objects.filter(BARRED, pk__in={row.reader_id for row in rows})
    return set(readers.values_list("pk", flat=True))


def why_held(row: Withdrawal, barred: Collection[int]) -> Obstacle | None:
    """Whatever sends money out asks this first, with the row locked."""
    if row.hold:
        return Obstacle.HELD
    return Obstacle.BARRED if row.reader_id in barred else None


def _obstacle(row: Withdrawal, step: str, by: User | None, barred: Collection[int]) -> Obstacle | None:
    if row.state not in Withdrawal.OPEN:
        return Obstacle.SETTLED
    if row.state not in SOURCES[step]:
        return Obstacle.BATCHED if row.state == State.BATCHED else Obstacle.UNBATCHED
    if by and by.pk == row.reader_id:
        return Obstacle.OWN
    if step == HOLD:
        return Obstacle.HELD if row.hold else None
    if step == RELEASE_HOLD:
        return None if row.hold else why_held(row, barred) or Obstacle.NOT_HELD
    if step == State.BATCHED:
        return why_held(row, barred)
    if step != State.PAID:
        return Obstacle.SENT if row.route else None
    # A hold cannot call back a file, so what the bank has paid can always be recorded.
    if row.route:
        return Obstacle.NOT_SENT if row.route == Route.PERHAPS_FILE else None
    return why_held(row, barred) or Obstacle.NOT_SENT


def sort_out(rows: list[Withdrawal], step: str, by: User | None, vouched: Collection[int] = ()) -> Sorted:
    """The rows by what keeps each from the step. Those under None can take it."""
    barred = barred_readers(rows)
    groups: Sorted = {None: []}
    for row in rows:
        obstacle = _obstacle(row, step, by, barred)
        if obstacle in DOUBTS and row.pk in vouched:
            obstacle = None
        groups.setdefault(obstacle, []).append(row)
    return groups
