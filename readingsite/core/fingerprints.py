"""Short marks that tell whether a value has changed, without giving it away."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django.db.models import Model, QuerySet
from django.forms import model_to_dict
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_lazy as _

from readingsite.core.outcomes import Outcome, Refused

CHANGED_MEANWHILE = _(
    "Someone changed this after you were asked, so nothing was done. Check it and confirm again."
)


def _plain(value: Any) -> Any:
    """The same for a stored value as for that value back from a browser."""
    if isinstance(value, Mapping):
        return sorted((name, _plain(each)) for name, each in value.items())
    if isinstance(value, list | QuerySet):
        return sorted(_plain(each) for each in value)
    if isinstance(value, Model):
        return str(value.pk)
    if isinstance(value, datetime):
        return str(int(value.replace(microsecond=0).timestamp()))
    return "" if value is None else str(value).replace("\r\n", "\n").strip()


def fingerprint(value: object) -> str:
    return salted_hmac("fingerprint", repr(_plain(value)), algorithm="sha256").hexdigest()[:16]


def version_of(obj: Model) -> str:
    """Changes when somebody edits the object. Signing in is no edit."""
    return fingerprint(model_to_dict(obj, exclude=["last_login"]))


def refuse_if_changed(seen: str, locked: Model) -> None:
    """For a step that must not follow an unseen edit. `seen` is the version from before the lock."""
    if version_of(locked) != seen:
        raise Refused(Outcome.WRONG_STATE, CHANGED_MEANWHILE)
