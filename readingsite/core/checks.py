import re
from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.core.checks import CheckMessage, Error, Tags, Warning, register
from django.db import connections
from redis.connection import parse_url

from readingsite.core import redis
from readingsite.core.db import SQL_FAILURES
from readingsite.core.redis import TLS, RedisDown

RISK_IDS = {"eviction": "readingsite.W003", "persistence": "readingsite.W004", "writes": "readingsite.W005"}
# MariaDB has SKIP LOCKED from 10.6, and MySQL enforces CHECK constraints from 8.0.16.
OLDEST_DATABASES = {"MariaDB": (10, 6), "MySQL": (8, 0, 16)}


@register()
def check_ranges(**kwargs: Any) -> list[CheckMessage]:
    ranges = {
        "BEAT_INTERVAL": (1, 30),
        "CODES_PER_ADDRESS": (1, 1_000_000),
        "CODES_PER_DAY": (1, 100_000_000),
        "DAILY_WINS_PER_READER": (1, 1_000_000_000),
        "MAX_PACKET_TOTAL": (1, 20_000_000),
        "PAGE_CACHE_SECONDS": (0, 60),
        "TRUSTED_PROXIES": (0, 10),
    }
    return [
        Error(f"{name} is {getattr(settings, name)}.", f"Use {low:,} to {high:,}.", id="readingsite.E001")
        for name, (low, high) in ranges.items()
        if getattr(settings, name) is not None and not low <= getattr(settings, name) <= high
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
        risks = redis.health().risks
    except RedisDown as down:
        return [Warning(f"Redis does not answer: {down.cause}", "Check REDIS_URL.", id="readingsite.W002")]
    warnings: list[CheckMessage] = [Warning(text, id=RISK_IDS[name]) for name, text in risks.items()]
    return warnings if "writes" in risks else warnings + _check_scripts()


def _check_scripts() -> list[CheckMessage]:
    try:
        redis.ping()
    except RedisDown as down:
        hint = "Allow EVAL and EVALSHA. Behind Aliyun's proxy, set the parameter script_check_enable to 0."
        return [
            Error(
                f"Redis runs no script, so every beat would fail: {down.cause}", hint, id="readingsite.E003"
            )
        ]
    return []


@register(Tags.database)
def check_database_version(databases: Sequence[str] | None = None, **kwargs: Any) -> list[CheckMessage]:
    """`migrate` runs this, and so does `check --database default`."""
    database: Any = connections["default"]
    if not databases or database.vendor != "mysql":
        return []
    try:
        name, version = database.display_name, database.mysql_version
    except SQL_FAILURES as error:
        return [Error(f"The database does not answer: {error}", "Check DATABASE_URL.", id="readingsite.E004")]
    if version >= OLDEST_DATABASES[name]:
        return []
    found, oldest = (".".join(map(str, numbers)) for numbers in (version, OLDEST_DATABASES[name]))
    hint = f"Upgrade to {oldest} or later: rewards rest on SKIP LOCKED and on CHECK constraints."
    return [Warning(f"{name} {found} is too old.", hint, id="readingsite.W006")]


@register()
def check_redis_settings(**kwargs: Any) -> list[CheckMessage]:
    """Redis is first called by a request, which would be a late place to learn of a typing slip."""
    faults = []
    try:
        parse_url(settings.REDIS_URL)
    except ValueError:
        faults.append("REDIS_URL must look like redis://:password@host:6379/0.")
    if len({address.strip().startswith(TLS) for address in settings.REDIS_SENTINELS}) > 1:
        faults.append(f"Put {TLS} before every address in REDIS_SENTINELS, or before none.")
    for name, prefix in (("REDIS_SENTINELS", TLS), ("REDIS_CLUSTER_NODES", "")):
        if not all(
            re.fullmatch(r"([\w.-]+|\[[\w:]+\])(:\d{1,5})?", a.strip().removeprefix(prefix))
            for a in getattr(settings, name)
        ):
            faults.append(f"{name} must look like host:port,host:port.")
    if settings.REDIS_CLUSTER and settings.REDIS_SENTINELS:
        faults.append("Set REDIS_CLUSTER or REDIS_SENTINELS, not both.")
    if settings.REDIS_TIMEOUT <= 0:
        faults.append("REDIS_TIMEOUT must be more than 0 seconds.")
    return [Error(fault, id="readingsite.E002") for fault in faults]
