import threading

import pytest
from django.db.models import Sum

from articles import audit
from articles.models import ArticleDay, Reading
from articles.reading import beats, flush, store
from articles.reading.tokens import Opened
from readingsite.core.clock import from_ms, now_ms, to_ms
from tests.support import make
from tests.support.crowd import at_once
from tools.servers import wait_until

pytestmark = [pytest.mark.real_servers, pytest.mark.django_db(transaction=True)]


def ten_seconds_each(count):
    articles = [make.article() for _ in range(3)]
    opened_at = from_ms(now_ms() - 60_000)  # Whole milliseconds, as a token holds it.
    Reading.objects.bulk_create(
        Reading(article=articles[n % 3], opened_at=opened_at, day=opened_at.date()) for n in range(count)
    )
    for pk, article_id in Reading.objects.values_list("pk", "article_id"):
        opened = Opened(pk, 0, article_id, to_ms(opened_at))
        store.beat(opened, now_ms=now_ms(), form="total", amount=10, depth=0, saved=store.Saved())


def totals():
    assert list(audit.breaches()) == []
    assert store.count_entries() == 0
    return tuple(ArticleDay.objects.aggregate(a=Sum("readings"), b=Sum("seconds")).values())


def test_four_flushes_at_once_save_each_second_once(monkeypatch):
    monkeypatch.setattr(flush, "BATCH", 20)
    ten_seconds_each(600)
    results = at_once([lambda: flush.flush(everything=True)] * 4)
    assert sum(result.seconds for result in results) == 6000
    assert totals() == (600, 6000)


def test_beats_during_flushes_are_all_saved():
    ten_seconds_each(20)
    rows = Reading.objects.values_list("pk", "article_id", "opened_at")
    tokens = [beats.tokens.sign(Opened(pk, 0, article, to_ms(opened))) for pk, article, opened in rows]
    done = threading.Event()

    def keep_reading():
        try:
            for turn in range(30):
                if turn % 5 == 4:  # Beats can outrun every flush, and never have to start again from SQL.
                    wait_until(lambda: store.count_entries() == 0)
                for token in tokens:
                    beats.beat(token, form="seconds", amount=1)
        finally:
            done.set()

    def keep_flushing():
        while not done.is_set():
            flush.flush(everything=True)

    at_once([keep_reading, keep_flushing, keep_flushing])
    flush.flush(everything=True)
    assert totals() == (20, 800)


def test_a_flush_killed_midway_is_finished_by_the_next(site):
    count = 5 * flush.BATCH
    ten_seconds_each(count)
    process = site.spawn("flush_reading", "--all")
    wait_until(lambda: store.count_entries() < count)
    process.kill()
    process.wait()
    assert store.count_entries() > 0
    site.manage("flush_reading", "--all")
    assert totals() == (count, 10 * count)
