"""The flush command's time, from starting its process to its exit, and its peak memory."""

import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple

from django.db.models import Sum

from articles.models import ArticleDay, Reading
from articles.reading import store
from benchmarks.baseline.management.commands.flush_visits import KEY
from benchmarks.baseline.models import Visit
from benchmarks.baseline.seed import make_visits
from benchmarks.contenders import BASELINE
from benchmarks.results import Figure, Options, alternate, check, ratios
from tools import seed
from tools.rig import PRODUCT, Rig

SECONDS = 180
MOST_ROUNDS = 3
# What "the same memory" allows for.
MEMORY_SLACK = 1.1


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def run(rig: Rig, options: Options) -> Iterator[Figure]:
    count = 3000 if options.quick else 100_000
    readers = seed.accounts(count)
    ours, row_by_row, grouped = alternate(
        min(options.rounds, MOST_ROUNDS),
        lambda: _product(rig, count, readers),
        lambda: _baseline(rig, count, readers),
        lambda: _baseline(rig, count, readers, "--grouped"),
    )
    seconds = median(cost.seconds for cost in ours)
    for name, theirs, target in (
        (f"Flushing {count:,}, against one UPDATE each", row_by_row, 10),
        ("  against the same, committed 1,000 at a time", grouped, None),
    ):
        ratio, spread = ratios([cost.seconds for cost in theirs], [cost.seconds for cost in ours])
        detail = f"{seconds:.1f} s against {median(cost.seconds for cost in theirs):.1f} s; {spread}"
        yield Figure(name, ratio, "×", detail, at_least=target)
    yield Figure("  peak memory", max(cost.megabytes for cost in ours), " MB", at_most=150)


def at_scale(rig: Rig, options: Options) -> Iterator[Figure]:
    count = 3000 if options.quick else 100_000
    readers = seed.accounts(count)
    before, large, after = (_product(rig, size, readers) for size in (count, 10 * count, count))
    small = Cost((before.seconds + after.seconds) / 2, (before.megabytes + after.megabytes) / 2)
    detail = f"{large.seconds:.1f} s against {before.seconds:.1f} s before it and {after.seconds:.1f} s after"
    name = f"Flushing {10 * count:,}, against {count:,}: time"
    yield Figure(name, large.seconds / small.seconds, "×", detail, at_most=12)
    detail = f"{large.megabytes:.0f} MB against {small.megabytes:.0f} MB"
    yield Figure("  peak memory", large.megabytes / small.megabytes, "×", detail, at_most=MEMORY_SLACK)


def _command(rig: Rig, settings: str, *arguments: str) -> Cost:
    command = [sys.executable, "-m", "benchmarks.peak_memory", *arguments]
    env = rig.site(settings).env
    started = time.perf_counter()
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    seconds = time.perf_counter() - started
    check(done.returncode == 0, f"{arguments[0]} failed:\n{done.stderr}")
    return Cost(seconds, int(done.stdout.split()[-1]) * 1024 / 1e6)


def _product(rig: Rig, count: int, readers: Sequence[int]) -> Cost:
    rig.redis.wipe()
    articles = seed.articles(100)
    for opened in seed.readings(count, readers, articles, age_seconds=SECONDS * count // len(readers)):
        seed.make_live(opened, SECONDS)
    cost = _command(rig, PRODUCT, "flush_reading", "--all")
    saved = Reading.objects.filter(article__in=articles, seconds=SECONDS, depth=seed.DEPTH).count()
    check(saved == count, f"only {saved:,} of {count:,} readings were saved whole")
    days = ArticleDay.objects.filter(article__in=articles).aggregate(n=Sum("readings"), s=Sum("seconds"))
    check(days == {"n": count, "s": count * SECONDS}, f"the daily figures add up to {days}")
    check(not store.count_entries(), "readings were left in Redis")
    return cost


def _baseline(rig: Rig, count: int, readers: Sequence[int], *arguments: str) -> Cost:
    rig.redis.wipe()
    visits = make_visits(count, readers)
    rig.redis.client.hset(KEY, mapping=dict.fromkeys(visits, f"{SECONDS},{seed.DEPTH}"))
    cost = _command(rig, BASELINE, "flush_visits", *arguments)
    saved = Visit.objects.filter(pk__gte=min(visits), seconds=SECONDS).count()
    check(saved == count and not rig.redis.client.exists(KEY), f"the baseline saved {saved:,} of {count:,}")
    return cost
