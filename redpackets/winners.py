"""Who won what, at a cost that does not grow with the packet."""

from typing import NamedTuple

from django.core.cache import cache
from django.db.models import QuerySet

from readingsite.pool.models import Unit
from readingsite.pool.tally import CACHE_SECONDS, EXACT_UP_TO, Tally, tally
from redpackets.models import RedPacket

PER_PAGE = 20
KEPT_SECONDS = 3600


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
    """This reads every share. For a large packet one request does at a time, and the rest reuse it."""
    if packet.stock <= EXACT_UP_TO:
        return _work_out(packet, closed, None)
    key = f"standing:{packet.public_id}"
    last = cache.get(key)
    if cache.add(f"{key}:turn", 1, CACHE_SECONDS) or last is None:
        last = _work_out(packet, closed, last)
        cache.set(key, last, KEPT_SECONDS)
    return last


def _work_out(packet: RedPacket, closed: bool, last: Standing | None) -> Standing:
    figures = tally(packet)
    if not closed and figures.won < packet.stock:
        return Standing(figures, None)
    if last and last.luckiest_id and last.tally.won == figures.won:
        return Standing(figures, last.luckiest_id)
    luckiest = packet.luckiest()
    return Standing(figures, luckiest.pk if luckiest else None)


def winner(unit_id: int | None) -> Unit | None:
    return _shares().filter(pk=unit_id).first() if unit_id else None
