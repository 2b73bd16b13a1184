"""Who won what, at a cost that does not grow with the packet."""

from functools import partial
from typing import NamedTuple

from django.db.models import QuerySet

from readingsite.pool.models import Unit
from readingsite.pool.tally import EXACT_UP_TO, Tally, exact_tally, shared
from redpackets.models import RedPacket

PER_PAGE = 20


def _shares() -> QuerySet[Unit]:
    return Unit.objects.select_related("reader", "reversal")


def page_of_winners(packet: RedPacket, *, before: int | None) -> tuple[list[Unit], int | None]:
    """Latest first, and the next page's `before`. Shares go out in id order, which is indexed."""
    won = packet.units.filter(state=Unit.State.WON).order_by("-pk")
    ids = list((won.filter(pk__lt=before) if before else won).values_list("pk", flat=True)[: PER_PAGE + 1])
    page = _shares().filter(pk__in=ids[:PER_PAGE]).order_by("-won_at", "-pk")
    return list(page), ids[PER_PAGE - 1] if len(ids) > PER_PAGE else None


class Standing(NamedTuple):
    tally: Tally
    luckiest_id: int | None


def standing(packet: RedPacket, *, closed: bool) -> Standing:
    """This reads every share, so a large packet's crowd shares the result."""
    if packet.stock <= EXACT_UP_TO:
        return _work_out(packet, closed, None)
    return shared(f"standing:{packet.public_id}", partial(_work_out, packet, closed))


def _work_out(packet: RedPacket, closed: bool, last: Standing | None) -> Standing:
    figures = exact_tally(packet)
    if not closed and figures.won < packet.stock:
        return Standing(figures, None)
    if last and last.luckiest_id and last.tally.won == figures.won:
        return Standing(figures, last.luckiest_id)
    luckiest = packet.luckiest()
    return Standing(figures, luckiest.pk if luckiest else None)


def winner(unit_id: int | None) -> Unit | None:
    return _shares().filter(pk=unit_id).first() if unit_id else None
