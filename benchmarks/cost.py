"""What a piece of work costs the servers: their CPU time, and the statements that the database counts."""

import os
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from django.db import connection

PARTS = ("web", "SQL", "Redis", "worker")
WRITES = ("insert", "insert_select", "replace", "update", "update_multi", "delete", "delete_multi")

# Nanoseconds under each of PARTS, and counts under "reads", "writes" and "statements".
Cost = Counter[str]


def group_cpu_ns(leader: int) -> int:
    """Of every process in the group, with all its threads, those that have ended too. Linux only."""
    total = 0
    for pid in (int(folder.name) for folder in Path("/proc").glob("[0-9]*")):
        with suppress(OSError):  # It has just ended.
            if os.getpgid(pid) == leader:
                total += time.clock_gettime_ns(~pid << 3 | 2)  # What clock_getcpuclockid(3) gives.
    return total


def statements() -> Cost:
    with connection.cursor() as cursor:
        cursor.execute("SHOW GLOBAL STATUS WHERE Variable_name RLIKE '^(Com_|Questions)'")
        counts = {name: int(value) for name, value in cursor.fetchall()}
    return Cost(
        reads=counts["Com_select"],
        writes=sum(counts[f"Com_{kind}"] for kind in WRITES),
        statements=counts["Questions"] - counts["Com_show_status"],
    )


def cpu_ms(cost: Cost) -> float:
    return sum(cost[part] for part in PARTS) / 1e6


def split(cost: Cost, among: int) -> str:
    parts = ", ".join(f"{part} {cost[part] / among / 1e6:.3f}" for part in PARTS)
    return f"{cpu_ms(cost) / among:.3f} ms ({parts})"


def sql(cost: Cost, among: int) -> str:
    reads, writes, every = (cost[name] / among for name in ("reads", "writes", "statements"))
    return f"{reads:.2f} reads, {writes:.2f} writes, {max(0, every - reads - writes):.2f} other"
