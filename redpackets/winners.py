"""Who won what, at a cost that does not grow with the packet."""

from django.core.cache import cache
from django.db.models import QuerySet

from readingsite.pool.models import Unit
from redpackets.models import RedPacket

PER_PAGE = 20
LUCKIEST_SECONDS = 3600


def _shares() -> QuerySet[Unit]:
    return Unit.objects.select_related("reader", "reversal")


def page_of_winners(packet: RedPacket, *, before: int | None) -> tuple[list[Unit], int | None]:
    """Latest first, and the next page's `before`. Shares go out in id order, which is indexed."""
    won = packet.units.filter(state=Unit.State.WON).order_by("-pk")
    ids = list((won.filter(pk__lt=before) if before else won).values_list("pk", flat=True)[: PER_PAGE + 1])
    page = _shares().filter(pk__in=ids[:PER_PAGE]).order_by("-won_at", "-pk")
    return list(page), ids[PER_PAGE - 1] if len(ids) > PER_PAGE else None


def luckiest(packet: RedPacket, *, won: int) -> Unit | None:
    """Finding it sorts every share, so the answer is kept until another is won."""
    key = f"luckiest:{packet.public_id}:{won}"
    unit_id = cache.get_or_set(key, lambda: getattr(packet.luckiest(), "pk", 0), LUCKIEST_SECONDS)
    return _shares().filter(pk=unit_id).first() if unit_id else None
