"""Which of a campaign's rewards an arrival describes."""

from datetime import date
from typing import NamedTuple

from django.utils import timezone

from readingsite.campaigns.models import Minted, Plan
from readingsite.core.recent import Recent
from readingsite.reader import terms


class CampaignTerms(NamedTuple):
    # Today's, and those that last the whole campaign.
    shown: list[terms.RewardTerms]
    # Earlier days', and link-only ones, which only their winners may hear of.
    if_won: list[terms.RewardTerms]


# By public id: whether it is listed, and its day if its plan is daily.
Made = dict[str, tuple[bool, date | None]]
_made: Recent[Made] = Recent(most=20_000, weigh=lambda made: 1 + len(made))


def _load(slug: str) -> Made:
    minted = Minted.objects.filter(plan__campaign__slug=slug).order_by("day", "plan")
    rows = minted.values_list("reward__public_id", "reward__listed", "plan__repeat", "day")
    return {pk: (listed, day if repeat == Plan.Repeat.DAILY else None) for pk, listed, repeat, day in rows}


def of_campaign(slug: str, language: str) -> CampaignTerms:
    made, today, found = (
        _made.get(slug, lambda: _load(slug)) or {},
        timezone.localdate(),
        CampaignTerms([], []),
    )
    by_id = {each.reward.public_id: each for each in terms.of_rewards(tuple(made), language)}
    for public_id, (listed, day) in made.items():
        if each := by_id.get(public_id):
            dated = each._replace(described=each.described | {"day": day})
            (found.shown if listed and day in (None, today) else found.if_won).append(dated)
    return found
