from typing import Any

from django.conf import settings
from django.core.checks import CheckMessage, Error, Warning, register

from readingsite.core import store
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
        risks = store.health().risks
    except RedisDown as down:
        return [Warning(f"Redis does not answer: {down.cause}", "Check REDIS_URL.", id="readingsite.W002")]
    return [Warning(text, id=RISK_IDS[name]) for name, text in risks.items()]
