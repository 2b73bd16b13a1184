import re
from typing import Any

from django.conf import settings
from django.core.checks import CheckMessage, Error, Warning, register
from redis.connection import parse_url

from readingsite.core import redis_health
from readingsite.core.redis import RedisDown

RISK_IDS = {"eviction": "readingsite.W003", "persistence": "readingsite.W004"}


@register()
def check_ranges(**kwargs: Any) -> list[CheckMessage]:
    ranges = {
        "BEAT_INTERVAL": (1, 30),
        "DAILY_WINS_PER_READER": (1, 1_000_000_000),
        "MAX_PACKET_TOTAL": (1, 20_000_000),
        "TRUSTED_PROXIES": (0, 10),
    }
    return [
        Error(f"{name} is {getattr(settings, name)}.", f"Use {low:,} to {high:,}.", id="readingsite.E001")
        for name, (low, high) in ranges.items()
        if not low <= getattr(settings, name) <= high
    ]


@register(deploy=True)
def check_secret_key(**kwargs: Any) -> list[CheckMessage]:
    if not settings.SECRET_KEY_IS_GENERATED:
        return []
    hint = "Set it in the environment: every host needs the same one. The present one is DATA_DIR/secret-key."
    return [Warning("SECRET_KEY is generated.", hint, id="readingsite.W001")]


@register(deploy=True)
def check_redis(**kwargs: Any) -> list[CheckMessage]:
    try:
        risks = redis_health.health().risks
    except RedisDown as down:
        return [Warning(f"Redis does not answer: {down.cause}", "Check REDIS_URL.", id="readingsite.W002")]
    return [Warning(text, id=RISK_IDS[name]) for name, text in risks.items()]


@register()
def check_redis_settings(**kwargs: Any) -> list[CheckMessage]:
    """Redis is first called by a request, which would be a late place to learn of a typing slip."""
    faults = []
    try:
        parse_url(settings.REDIS_URL)
    except ValueError:
        faults.append("REDIS_URL must look like redis://:password@host:6379/0.")
    for name in ("REDIS_SENTINELS", "REDIS_CLUSTER_NODES"):
        if not all(
            re.fullmatch(r"([\w.-]+|\[[\w:]+\])(:\d{1,5})?", a.strip()) for a in getattr(settings, name)
        ):
            faults.append(f"{name} must look like host:port,host:port.")
    if settings.REDIS_CLUSTER and settings.REDIS_SENTINELS:
        faults.append("Set REDIS_CLUSTER or REDIS_SENTINELS, not both.")
    if settings.REDIS_TIMEOUT <= 0:
        faults.append("REDIS_TIMEOUT must be more than 0 seconds.")
    return [Error(fault, id="readingsite.E002") for fault in faults]
