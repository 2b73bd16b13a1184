"""What Redis says of its own health."""

import time
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _
from redis import RedisCluster
from redis.exceptions import OutOfMemoryError, ResponseError

from readingsite.core.redis import Script, client, guarded

PROBE_KEY = "probe"
_probe = Script(__file__, "probe")


@dataclass(frozen=True)
class Health:
    ping_ms: float
    version: str
    used_bytes: int
    risks: dict[str, str]


def ping() -> None:
    """Runs a script that writes, as a beat does: a full or read-only Redis would still answer PING."""
    _probe([PROBE_KEY])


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
    risks = {k: v for node, info in zip(nodes, infos, strict=True) for k, v in _risks(node, info).items()}
    return Health(
        ping_ms=ping_ms,
        version=str(infos[0].get("valkey_version") or infos[0].get("redis_version", "")),
        used_bytes=sum(info.get("used_memory", 0) for info in infos),
        risks=_refused_writes(redis) | risks,
    )


def _refused_writes(redis: Any) -> dict[str, str]:
    try:
        redis.set(PROBE_KEY, 1, px=1)
    except OutOfMemoryError:
        text = _("Redis is full, so reading time is not counted and nothing can be won. Raise maxmemory.")
    except ResponseError as error:
        text = _("Redis refuses writes, so reading time is not counted and nothing can be won: %(error)s")
        text %= {"error": error}
    else:
        return {}
    return {"writes": text}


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
