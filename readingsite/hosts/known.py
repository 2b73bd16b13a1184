"""The hosts that are turned on, kept for a moment so that a crowd's calls cost no SQL."""

from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple

from django.conf import settings
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from readingsite.core.db import SQL_FAILURES, refresh_connection_in_a_crowd
from readingsite.core.outcomes import Outcome, Refused, worded
from readingsite.core.recent import Recent
from readingsite.hosts.models import Host

HEARD_EVERY = timedelta(minutes=1)
NO_SUCH_HOST = _("No host with this id is turned on. Copy the tag again from the host's page in the admin.")
NO_HOST_NAMED = _("The tag names no host. Add ?host= and the id to its address, where nothing strips it.")
NOT_ITS_ORIGIN = _("%(origin)s is not one of this host's origins. Add it on the host's page in the admin.")


class KnownHosts(NamedTuple):
    by_id: dict[str, Host]
    origins: frozenset[str]


recent: Recent[KnownHosts] = Recent(most=1)


def _load() -> KnownHosts:
    refresh_connection_in_a_crowd()  # A beat has not done it.
    by_id = {host.public_id: host for host in Host.objects.filter(is_active=True).defer("secret")}
    return KnownHosts(by_id, frozenset(origin for host in by_id.values() for origin in host.origins))


def hosts() -> KnownHosts:
    return recent.get("hosts", _load) or _load()


def kept_hosts() -> KnownHosts | None:
    """None if it would take SQL to say."""
    return recent.fresh("hosts")


def readers_can_verify() -> bool:
    """By a phone, WeChat or a host's word."""
    return bool(settings.SMS_URL or settings.SOCIALACCOUNT_PROVIDERS or hosts().by_id)


def calling_host(request: HttpRequest, public_id: str) -> Host:
    note_heard(host := named_host(request, public_id))
    return host


def named_host(request: HttpRequest, public_id: str) -> Host:
    """The host that a script names. Refuses with `wrong_origin` unless the script's page is the host's."""
    if not (host := hosts().by_id.get(public_id)):
        raise Refused(Outcome.WRONG_ORIGIN, NO_SUCH_HOST if public_id else NO_HOST_NAMED)
    check_origin(request, host)
    return host


def check_origin(request: HttpRequest, host: Host) -> None:
    """An app or a server sends no origin."""
    origin = request.META.get("HTTP_ORIGIN")
    if origin is not None and origin not in host.origins:
        raise Refused(Outcome.WRONG_ORIGIN, worded(NOT_ITS_ORIGIN, origin=origin[:200]))


def note_heard(host: Host) -> None:
    now = timezone.now()
    if host.heard_at is None or now - host.heard_at > HEARD_EVERY:
        host.heard_at = now
        with suppress(*SQL_FAILURES):
            Host.objects.filter(pk=host.pk).update(heard_at=now)
