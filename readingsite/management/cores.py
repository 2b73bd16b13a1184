"""Keeps a web worker on one core. Its threads take turns anyway, and waking one on another core is dear."""

import os
import random
import socket
import sys
from contextlib import suppress


def keep_to_one_core(claims: str = "readingsite-core") -> None:
    """Takes a core that no other worker holds, if there is one, for this thread and those that it starts."""
    if sys.platform != "linux":
        return
    cores = list(os.sched_getaffinity(0))
    for core in random.sample(cores, len(cores)):  # Containers cannot see each other's claims.
        with socket.socket(socket.AF_UNIX) as claim, suppress(OSError):
            claim.bind(f"\0{claims}-{core}")
            os.sched_setaffinity(0, {core})
            claim.detach()  # It stays open, and the kernel frees the name when the worker ends.
            return
