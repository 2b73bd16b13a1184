"""The Redis that `demo` and the tests start for themselves: on loopback, behind a password."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry


def find_program() -> str | None:
    return shutil.which("redis-server") or shutil.which("valkey-server")


def launch(
    url: str, folder: Path, program: str | None, config: Sequence[str] = (), **options: Any
) -> subprocess.Popen:
    """Starts `program`, or fakeredis for None, in a process group of its own: Ctrl-C must not reach it."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if program:
        address = urlsplit(url)
        lines = ["bind 127.0.0.1", f"port {address.port}", f"requirepass {address.password}"]
        # In a file, because any user can read a command line.
        (folder / "redis.conf").write_text("\n".join([*lines, "appendonly yes", 'save ""', *config, ""]))
        command = [program, str(folder / "redis.conf")]
    else:
        command = [sys.executable, "-P", str(Path(__file__).with_name("fake_redis.py")), str(folder)]
    with (folder / "server.log").open("w") as log:
        return subprocess.Popen(
            command,
            cwd=folder,
            env=os.environ | {"REDIS_URL": url},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            **options,
        )


def connect(url: str, timeout: float = 10) -> Redis:
    return Redis.from_url(url, protocol=2, socket_timeout=timeout, retry=Retry(NoBackoff(), 0))


def answers(url: str) -> bool:
    try:
        with connect(url, timeout=1) as redis:
            return bool(redis.ping())
    except RedisError:
        return False


def shut_down(url: str) -> None:
    with suppress(RedisError), connect(url) as redis:
        redis.shutdown()
