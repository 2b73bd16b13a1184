from django.db.models import Q
from django.utils import timezone

from readingsite.core.models import Job
from readingsite.reports.day_summaries import stale_site_days
from readingsite.reports.freshness import JOB
from readingsite.reports.reward_summaries import published, stale_rewards


def update_reports() -> tuple[int, int]:
    """Refreshes all that is stale, and returns how many days and rewards were. Safe to kill or overlap."""
    started = timezone.now()
    days, rewards = list(stale_site_days(Q())), list(stale_rewards(published()))
    for part in days + rewards:
        part.update()
    Job.record(JOB, complete_until=started)
    return len(days), len(rewards)
