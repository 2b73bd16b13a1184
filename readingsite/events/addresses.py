"""Where a webhook may go."""

import re
import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from typing import NamedTuple
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils.encoding import iri_to_uri
from django.utils.translation import gettext as _

PORTS = {"http": 80, "https": 443}
HOST = re.compile(r"[a-z0-9_.:-]{1,253}")
NAT64 = IPv6Network("64:ff9b::/96")


class PrivateAddress(OSError):
    pass


class Target(NamedTuple):
    scheme: str
    host: str
    port: int
    path: str


def target_of(url: str) -> Target:
    """Or ValueError."""
    parts = urlsplit(url)
    host = (parts.hostname or "").encode("idna").decode()
    if parts.scheme not in PORTS or not HOST.fullmatch(host) or " " in url or not url.isprintable():
        raise ValueError(url)
    path = iri_to_uri((parts.path or "/") + (f"?{parts.query}" if parts.query else ""))
    return Target(parts.scheme, host, parts.port or PORTS[parts.scheme], path)


def is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        if address.is_site_local:
            return False
        # These forms carry an IPv4 address, which is where the request would end up.
        translated = IPv4Address(address.packed[-4:]) if address in NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return address.is_global and not (address.is_multicast or address.is_reserved)


def resolve(host: str, *, flags: int = 0) -> list[str]:
    """The host's addresses, all checked. Connect to these, since a second look-up could give others."""
    found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM, flags=flags)
    addresses = [str(each[4][0]) for each in found]
    for address in addresses:
        if not (settings.WEBHOOK_ALLOW_PRIVATE or is_public(address)):
            raise PrivateAddress(f"{address} is not public, and WEBHOOK_ALLOW_PRIVATE is off")
    return addresses


def validate_url(url: str) -> None:
    """What can be told without DNS. A name is checked whenever it is connected to."""
    try:
        host = target_of(url).host
    except ValueError:
        raise ValidationError(_("Give a whole address, such as https://example.com/hooks/reading.")) from None
    if "@" in urlsplit(url).netloc:
        raise ValidationError(
            _("Leave the name and password out. The receiver checks the signature instead.")
        )
    is_local = f".{host}".rstrip(".").endswith(".localhost")
    try:
        with suppress(socket.gaierror):
            resolve("127.0.0.1" if is_local else host, flags=socket.AI_NUMERICHOST)
    except PrivateAddress:
        reason = _("This address is not on the public internet. To allow it, set WEBHOOK_ALLOW_PRIVATE=true.")
        raise ValidationError(reason) from None
