"""50,000 streaks fall at risk at once, under a `work` that is also flushing and sending e-mail."""

import time
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import cycle, islice

from allauth.account.models import EmailAddress
from django.test import override_settings
from django.utils import timezone

from articles.models import Article
from articles.reading import store
from articles.reading.flush import IDLE_SECONDS, JOB
from articles.reading.models import ReaderDay
from articles.reading.tokens import Opened
from benchmarks.cost import group_cpu_ns
from benchmarks.results import Figure, Options, check
from readingsite.campaigns import steps
from readingsite.campaigns.models import DAY, Campaign, Plan
from readingsite.core import clock
from readingsite.core.models import Job
from readingsite.events.models import NEVER, Delivery, Event, Reminder, Subscription, Webhook
from readingsite.rewards.models import Reward
from tools import seed
from tools.rig import Rig

SECONDS, DAYS_READ = 30, 3
READINGS_A_SECOND = 200
MOST_SECONDS = 300


def run(rig: Rig, options: Options) -> Iterator[Figure]:
    count = 2000 if options.quick else 50_000
    ahead = (20 - datetime.now(UTC).hour + 11) % 24 - 11
    zone = f"Etc/GMT{-ahead:+d}"  # Where it is now past 20:00.
    with override_settings(TIME_ZONE=zone):
        yield from _measure(rig, count, zone)


def _measure(rig: Rig, count: int, zone: str) -> Iterator[Figure]:
    article, readers = seed.articles(1)[0], seed.accounts(count + count // 10)
    campaign = _streak_week(article, readers)
    addresses = (EmailAddress(user_id=pk, email=f"{pk}@example.com", verified=True) for pk in readers)
    EmailAddress.objects.bulk_create(addresses, seed.BATCH)
    passing = seed.accounts(1000)
    left = iter(list(seed.readings(30_000, passing, [article], age_seconds=2 * IDLE_SECONDS)))
    # A tenth more have read enough today, which only Redis knows, and are still reading.
    staying = list(seed.readings(count // 10, readers[count:], [article], age_seconds=SECONDS))
    for opened in staying:
        seed.make_live(opened, SECONDS)
    crowd = zip(left, cycle(staying))
    # It is off, so each reminder gets its delivery and none is posted.
    webhook = Webhook.objects.create(url="http://127.0.0.1/", events=[Event.Type.REMINDER], is_on=False)
    site, asked = rig.site(), Subscription.objects.filter(campaign=campaign)
    site.env |= {"TIME_ZONE": zone, "EMAIL_URL": "dummymail://"}
    Job.objects.filter(name=JOB).delete()
    work = site.spawn("work", "--loop", "--verbosity=0")
    try:
        quiet = _flush_gaps(crowd, until=lambda gaps: len(gaps) >= 2)
        started, cpu_ns = time.monotonic(), group_cpu_ns(work.pid)
        sql_ns = group_cpu_ns(rig.database.pid)
        asked.update(streak_checked_on=NEVER)
        done: list[float] = []

        def has_finished(gaps: list[float]) -> bool:
            if not done and not asked.filter(streak_checked_on=NEVER).exists():
                cpu = (group_cpu_ns(work.pid) - cpu_ns, group_cpu_ns(rig.database.pid) - sql_ns)
                done.extend([time.monotonic() - started, cpu[0] / 1e9, cpu[1] / 1e9, len(gaps)])
            return bool(done) and len(gaps) > done[3]

        busy = _flush_gaps(crowd, until=has_finished)
    finally:
        work.terminate()
        work.wait()
    made, events = Reminder.objects.filter(campaign=campaign).count(), webhook.deliveries.count()
    check(made == events == count, f"{count:,} were due, and gave {made:,} reminders and {events:,} events")
    webhook.delete()
    Delivery.objects.filter(way__isnull=False).delete()
    steps.end(campaign, by=None)
    detail = (
        f"CPU: {done[1]:.1f} s of `work`, which was also flushing and e-mailing, and {done[2]:.1f} s of SQL"
    )
    yield Figure(f"Making {count:,} reminders that fall due at once", done[0], " s", detail, at_most=60)
    detail = f"{max(busy):.1f} s against {max(quiet):.1f} s before they fell due"
    yield Figure("  longest wait for a flush meanwhile", max(busy) / max(quiet), "×", detail, at_most=1.2)


def _streak_week(article: Article, readers: Sequence[int]) -> Campaign:
    """Each reader is three days into it, has asked, and counts as looked at for today."""
    today = timezone.localdate()
    campaign = Campaign.objects.create(
        slug=f"streak-{article.slug}",
        title="A sample",
        starts_on=today,
        ends_on=today + 6 * DAY,
        budget_fen=1000,
    )
    terms = {"any_article": True, "min_read_seconds": SECONDS, "streak_days": 7, "wins_per_address": 0}
    plan = Plan(title="A sample", repeat=Plan.Repeat.ONCE, stock=10, total_fen=1000, **terms)
    plan.links = {"articles": [], "shops": []}
    steps.add_plans(campaign, [plan])
    steps.publish(campaign, by=None)
    days = [today - timedelta(days=back) for back in range(1, DAYS_READ + 1)]
    Reward.objects.filter(pk=campaign.rewards().get().pk).update(read_since=clock.midnight(days[-1]))
    read = {"article": article, "seconds": SECONDS, "cursor_ms": 0}
    ReaderDay.objects.bulk_create(
        (ReaderDay(reader_id=pk, day=day, **read) for pk in readers for day in days), seed.BATCH
    )
    asked = {"campaign": campaign, "language": "en", "streak_checked_on": today}
    Subscription.objects.bulk_create((Subscription(reader_id=pk, **asked) for pk in readers), seed.BATCH)
    return campaign


def _flush_gaps(
    crowd: Iterator[tuple[Opened, Opened]], *, until: Callable[[list[float]], bool]
) -> list[float]:
    """The seconds from each flush's end to the next one's, while readers keep leaving."""
    gaps: list[float] = []
    finished, deadline = (
        Job.objects.filter(name=JOB).values_list("finished_at", flat=True),
        time.monotonic() + MOST_SECONDS,
    )
    last = finished.first()
    while not until(gaps):
        check(time.monotonic() < deadline, "`work` did not finish")
        idle_ms = clock.now_ms() - IDLE_SECONDS * 1000
        for leaving, staying in islice(crowd, READINGS_A_SECOND // 2):
            seed.make_live(staying, SECONDS)
            store.beat(leaving, now_ms=idle_ms, form="total", amount=1, depth=0, saved=store.Saved())
        time.sleep(0.5)
        if (latest := finished.first()) and latest != last:
            gaps += [(latest - last).total_seconds()] if last else []
            last = latest
    return gaps
