from django.db import transaction

from readingsite.accounts.models import Action, User


@transaction.atomic
def set_frozen(reader: User, frozen: bool, *, by: User, reason: str = "") -> None:
    """A frozen reader can still read, but not grab, claim or withdraw."""
    if User.objects.filter(pk=reader.pk, is_frozen=not frozen).update(is_frozen=frozen):
        Action.log(by, Action.Kind.FREEZE if frozen else Action.Kind.UNFREEZE, reader, reason)
