"""Values made on first use and kept in DATA_DIR, so that every process agrees on them."""

import os
import secrets
import socket
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path


def kept(path: Path, make: Callable[[], str]) -> str:
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            draft.write(make())
            draft.flush()
            # A link appears whole, and fails if another process got there first.
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()


def free_port() -> int:
    """A loopback port below the ephemeral range, where no outgoing connection can land on it."""
    for _ in range(100):
        port = 20_000 + secrets.randbelow(12_000)
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port
    raise OSError("No free port on loopback between 20000 and 32000.")


def private_redis_url() -> str:
    return f"redis://:{secrets.token_hex(16)}@127.0.0.1:{free_port()}/0"
