"""Which of a campaign's rewards an arrival describes."""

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


# Whether each reward is shown, by its public id.
_made: Recent[dict[str, bool]] = Recent(most=20_000, weigh=lambda made: 1 + len(made))


def of_campaign(slug: str, language: str) -> CampaignTerms:
    today = timezone.localdate()

    def load() -> dict[str, bool]:
        minted = Minted.objects.filter(plan__campaign__slug=slug).order_by("day", "plan")
        rows = minted.values_list("reward__public_id", "reward__listed", "plan__repeat", "day")
        return {
            pk: listed and (repeat == Plan.Repeat.ONCE or day == today) for pk, listed, repeat, day in rows
        }

    is_shown, found = _made.get((slug, today), load) or {}, CampaignTerms([], [])
    by_id = {each.reward.public_id: each for each in terms.of_rewards(tuple(is_shown), language)}
    for public_id, shown in is_shown.items():
        if public_id in by_id:
            (found.shown if shown else found.if_won).append(by_id[public_id])
    return found
