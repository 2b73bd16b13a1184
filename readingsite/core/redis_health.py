"""What Redis says of its own health."""

import time
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _
from redis import RedisCluster
from redis.exceptions import ResponseError

from readingsite.core.redis import client, guarded


@dataclass(frozen=True)
class Health:
    ping_ms: float
    version: str
    used_bytes: int
    risks: dict[str, str]


@guarded
def ping() -> None:
    client().ping()


@guarded
def health() -> Health:
    redis = client()
    nodes = [redis]
    if isinstance(redis, RedisCluster):
        nodes = [redis.get_redis_connection(node) for node in redis.get_primaries()]
    started = time.perf_counter()
    nodes[0].ping()
    ping_ms = (time.perf_counter() - started) * 1000
    infos = [_ask(node.info) for node in nodes]
    return Health(
        ping_ms=ping_ms,
        version=str(infos[0].get("valkey_version") or infos[0].get("redis_version", "")),
        used_bytes=sum(info.get("used_memory", 0) for info in infos),
        risks={k: v for node, info in zip(nodes, infos, strict=True) for k, v in _risks(node, info).items()},
    )


def _ask(command: Any, *args: str) -> dict[str, Any]:
    """A managed Redis may refuse CONFIG. What it will not tell is not held against it."""
    try:
        return command(*args)
    except ResponseError:
        return {}


def _risks(node: Any, info: dict[str, Any]) -> dict[str, str]:
    risks = {}
    if info.get("maxmemory_policy", "noeviction") != "noeviction":
        risks["eviction"] = _(
            "Redis may evict keys, which would lose unsaved reading time. Set maxmemory-policy to noeviction."
        )
    if info.get("aof_enabled") == 0 and _ask(node.config_get, "save").get("save") == "":
        risks["persistence"] = _(
            "Redis has no persistence, so a restart would lose unsaved reading time. Set appendonly to yes."
        )
    return risks
