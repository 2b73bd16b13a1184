"""What `serve` and `demo` check before they listen."""

import socket
from argparse import ArgumentTypeError
from collections.abc import Callable

from django.core.management.base import CommandError


def between(low: int, high: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not text.isdecimal() or not low <= int(text) <= high:
            raise ArgumentTypeError(f"{text!r} is not a whole number from {low} to {high}")
        return int(text)

    return number


def free_address(host: str, port: int) -> str:
    """The host as an IP address. granian shares a port with another granian, so it would not complain."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        socket.create_server((str(address[0]), port), family=family).close()
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise CommandError(
            f"Cannot listen on {host}:{port}: {cause}. Choose another address or port."
        ) from error
    return str(address[0])
