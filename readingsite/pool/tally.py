"""How much of a reward is where, from SQL."""

from dataclasses import dataclass

from django.core.cache import cache
from django.db.models import Count, Sum

from readingsite.pool.models import Reward, Unit

EXACT_UP_TO = 5000
CACHE_SECONDS = 2


@dataclass(frozen=True)
class Tally:
    free: int = 0
    won: int = 0
    returned: int = 0
    withdrawn: int = 0
    free_fen: int = 0
    won_fen: int = 0
    returned_fen: int = 0
    withdrawn_fen: int = 0


def tallies(reward_ids: list[int]) -> dict[int, Tally]:
    groups = Unit.objects.filter(reward_id__in=reward_ids).values_list("reward_id", "state")
    figures: dict[int, dict[str, int]] = {pk: {} for pk in reward_ids}
    for pk, state, count, fen in groups.annotate(Count("pk"), fen=Sum("amount_fen", default=0)):
        figures[pk] |= {state: count, f"{state}_fen": int(fen)}
    return {pk: Tally(**values) for pk, values in figures.items()}


def tally(reward: Reward) -> Tally:
    """For pages that a crowd opens: a large reward's figures may be two seconds old."""
    key = f"tally:{reward.public_id}:{reward.status}:{reward.stock}"
    large = reward.stock > EXACT_UP_TO
    if large and (cached := cache.get(key)):
        return cached
    figures = tallies([reward.pk])[reward.pk]
    if large:
        cache.set(key, figures, CACHE_SECONDS)
    return figures
