from django.db import transaction
from django.utils.translation import gettext as _

from readingsite.accounts.access import MORE_POWER
from readingsite.accounts.models import Action, User
from readingsite.core.outcomes import Outcome, Refused


@transaction.atomic
def set_frozen(reader: User, frozen: bool, *, by: User | None, reason: str = "") -> None:
    """A frozen account can still read, but not grab, claim, withdraw or use any permission."""
    if by == reader:
        raise Refused(Outcome.FORBIDDEN, _("You cannot freeze or unfreeze your own account."))
    if by and not by.may_act_on(reader):
        raise Refused(Outcome.FORBIDDEN, MORE_POWER)
    if User.objects.filter(pk=reader.pk, is_frozen=not frozen).update(is_frozen=frozen):
        Action.log(by, Action.Kind.FREEZE if frozen else Action.Kind.UNFREEZE, reader, reason)
