"""What a step will do to a reward, in figures, for the editor who is about to confirm it."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.forms import model_to_dict
from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from readingsite.adminkit.forms import in_words
from readingsite.core.clock import end_of
from readingsite.core.money import price
from readingsite.rewards import guard, proof
from readingsite.rewards.models import Pause, Reward
from readingsite.rewards.stock import tally


def _is_too_short_for_its_streak(reward: Reward) -> bool:
    if not (reward.streak_days and reward.closes_at):
        return False
    return reward.closes_at <= end_of(timezone.localdate() + timedelta(days=reward.streak_days - 2))


def publishing(reward: Any) -> Iterator[str]:
    untold = ["id", "reward_ptr", "stock", *guard.TERMS, *reward.EDITABLE_ONCE_PUBLISHED]
    terms = model_to_dict(reward, exclude=untold)
    terms["closes_at"] = reward.closes_at
    terms["since_publishing"] &= bool(reward.asks_reading and not reward.read_since)
    if terms.get("min_share_fen") == 1:
        del terms["min_share_fen"]
    # The kind's own fields say what it is worth, so they come first.
    fields = sorted(map(reward._meta.get_field, terms), key=lambda field: field.model is Reward)
    count = _("Shares: %(count)s") if reward.kind == "redpacket" else _("Number of codes: %(count)s")
    stock = reward.units.count() or reward.stock
    yield count % {"count": f"{stock:,}"}
    for field in fields:
        if value := terms[field.name]:
            words = {"field": capfirst(field.verbose_name), "value": in_words(field, value)}
            yield _("%(field)s: %(value)s") % words
    yield from guard.in_words(
        verified_only=reward.verified_only, wins_per_address=reward.wins_per_address, stock=stock
    )
    if reward.ask_questions:
        yield proof.guessers_sentence(reward.article, reward.ask_questions)
    if not reward.opens_at:
        yield _("It opens at once.")
    if reward.kind == "redpacket" and not reward.closes_at:
        yield _("It closes %(hours)s hours after it opens.") % {"hours": reward.default_hours}
    if _is_too_short_for_its_streak(reward):
        yield _("It closes too soon for a reader who starts their streak today to finish it.")
    if reward.lacks_articles:
        yield _("The article that unlocks it is not published yet.")
    if reward.asks_reading and not (reward.read_since or reward.since_publishing):
        yield _("All earlier reading counts, so some readers may have unlocked it already.")
    if reward.kind == "redpacket" and (warning := reward.small_shares_warning()):
        yield warning
    yield from all_paused()


def all_paused() -> Iterator[str]:
    if Pause.objects.exists():
        yield _("Every reward is paused. Nobody can win anything.")


def closing(reward: Reward) -> Iterator[str]:
    units = tally(reward)
    if reward.kind == "redpacket":
        line = _("Shares to be returned, as of now: %(free)s, worth %(money)s. Already won: %(won)s.")
    else:
        line = _("Codes to be returned, as of now: %(free)s. Already won: %(won)s.")
    yield line % {"free": f"{units.free:,}", "money": price(units.free_fen), "won": f"{units.won:,}"}
