"""The days and articles that a campaign's report looks at."""

from datetime import date, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from readingsite.campaigns.models import Campaign

# A reader returns by reading this many days later.
RETURN_DAYS = (1, 7)


def campaigns() -> QuerySet[Campaign]:
    return Campaign.objects.exclude(status=Campaign.Status.DRAFT)


def last_day(campaign: Campaign) -> date:
    if campaign.ended_at:
        return max(campaign.starts_on, min(campaign.ends_on, timezone.localdate(campaign.ended_at)))
    return campaign.ends_on


def last_day_watched(campaign: Campaign) -> date:
    return last_day(campaign) + timedelta(days=max(RETURN_DAYS))


def article_ids(campaign: Campaign) -> set[int]:
    """Empty means every article. A plan may have been changed since it made a reward."""
    named = [
        *campaign.plans.values_list("any_article", "articles"),
        *campaign.rewards().values_list("any_article", "article"),
        *campaign.rewards().values_list("any_article", "articles"),
    ]
    return set() if any(every for every, _pk in named) else {pk for _every, pk in named if pk}
