"""Codes that a shop may have used in the time that a restore has forgotten. No new order can use one."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from coupons.models import Code, Coupon, UnconfirmedCode
from readingsite.accounts.models import Action, User
from readingsite.core.db import chunks, retry_deadlocks
from readingsite.core.models import Restore
from readingsite.core.outcomes import Outcome, Refused

CHUNK = 2000


def mark(restore: Restore) -> None:
    """Used ones too: a shop may have rolled one back, and used it again."""
    held = Code.objects.filter(won_at__lte=restore.restored_at, reversal=None)
    rows = (UnconfirmedCode(unit_id=pk) for pk in held.values_list("pk", flat=True))
    UnconfirmedCode.objects.bulk_create(rows, batch_size=CHUNK, ignore_conflicts=True)


def waiting() -> QuerySet[Code]:
    return Code.objects.filter(unconfirmed__isnull=False)


@retry_deadlocks
@transaction.atomic
def release(codes: QuerySet[Code], *, by: User, reason: str) -> int:
    """Lets them be used again, but for `by`'s own. Returns how many."""
    Restore.refuse_until_resumed()
    released = 0
    codes = codes.filter(unconfirmed__isnull=False).exclude(reader=by)
    for coupon in Coupon.objects.filter(pk__in=list(codes.values_list("reward", flat=True).distinct())):
        ids = list(codes.filter(reward=coupon).values_list("pk", flat=True))
        for some in chunks(ids, CHUNK):
            UnconfirmedCode.objects.filter(pk__in=some).delete()
        target = Code.objects.get(pk=ids[0]) if len(ids) == 1 else coupon
        Action.log(by, Action.Kind.RELEASE_CODES, target, f"{len(ids)}: {reason}")
        released += len(ids)
    if not released:
        raise Refused(Outcome.WRONG_STATE, _("They have been released already, or are your own."))
    return released
