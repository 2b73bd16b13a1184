from urllib.parse import urlsplit

from django import template
from django.db.models import QuerySet
from django.urls import Resolver404, resolve
from django.utils.http import urlencode

from readingsite.rewards.models import Reward
from readingsite.rewards.offers import Offer, offers, rewards_for_the_front_page
from readingsite.rewards.states import STAGES

register = template.Library()


def _rewards_at(address: str | None) -> QuerySet[Reward]:
    """The published reward whose page this is, if any."""
    try:
        page = resolve(urlsplit(address or "").path)
    except (Resolver404, ValueError):
        return Reward.objects.none()
    if not (public_id := page.kwargs.get("public_id")):
        return Reward.objects.none()
    published = Reward.objects.exclude(status=Reward.Status.DRAFT)
    return published.filter(kind=page.url_name, public_id=public_id)


@register.filter
def is_a_rewards_page(address: str | None) -> bool:
    return _rewards_at(address).exists()


@register.filter
def is_for_verified_accounts(address: str | None) -> bool:
    return _rewards_at(address).filter(verified_only=True).exists()


@register.simple_tag
def front_page_offers() -> list[Offer]:
    return offers(rewards_for_the_front_page())


@register.simple_tag
def stages_by_outcome() -> str:
    """As a query string, for grab.js."""
    return urlencode({outcome.value: stage for outcome, stage in STAGES.items() if outcome})
