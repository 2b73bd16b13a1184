import os
import pty
import select
import termios
from datetime import UTC, date, datetime

import pytest
from django.core.management import CommandError
from django.db import OperationalError, connection

from articles import audit
from articles.models import ArticleDay, Reading
from articles.reading import beats, flush, store
from readingsite.core.clock import now_ms
from readingsite.core.models import Job
from tests.support import make
from tests.support.reading import Tab, run

pytestmark = pytest.mark.django_db


@pytest.fixture
def article(clock):
    return make.article()


@pytest.fixture
def tab(api, reader, article, clock):
    """Read for 30 s, to 40% of the way down."""
    tab = Tab(api(reader), article)
    clock.shift(30)
    tab.beat(total=30, depth=40)
    return tab


def read_by_many(article, count, clock):
    tokens = [beats.open_reading(article)[1] for _ in range(count)]
    clock.shift(10)
    for token in tokens:
        beats.beat(token, form="total", amount=10)


def figures():
    assert list(audit.breaches()) == []
    return list(ArticleDay.objects.values_list("readings", "seconds"))


def test_an_idle_reading_is_saved_and_ended_with_one_summary_line(tab, clock):
    clock.shift(59)
    assert run("flush_reading").startswith("Saved 0 readings")
    clock.shift(1)
    output = run("flush_reading")
    assert output.startswith("Saved 1 readings, 30 seconds; 1 ended, 0 set aside") and output.count("\n") == 1
    assert Reading.objects.values_list("seconds", "depth").get() == (30, 40)
    assert (figures(), store.count_entries()) == ([(1, 30)], 0)


def test_a_long_reading_is_checkpointed_and_goes_on(tab, clock):
    clock.shift(300)
    tab.beat(total=330)
    run("flush_reading")
    assert tab.state() == {"seconds": 330, "saved_seconds": 330, "finished": False}
    clock.shift(10)
    tab.beat(total=340)
    assert store.live_figures(now_ms=now_ms()).unsaved_seconds.total() == 10
    run("flush_reading", "--idle", "0")
    assert figures() == [(1, 340)]


def test_a_beat_after_the_end_resumes_the_reading(tab, clock):
    run("flush_reading", "--all")
    clock.shift(5)
    assert tab.beat(seconds=5) == 35
    run("flush_reading", "--all")
    assert (figures(), Reading.objects.get().depth) == ([(1, 35)], 40)


def test_a_dry_run_changes_nothing(tab):
    assert run("flush_reading", "--all", "--dry-run").startswith("Would save 1 readings, 30 seconds")
    assert (figures(), store.count_entries(), Job.objects.count()) == ([], 1, 0)


def test_many_batches_are_all_saved(article, clock, monkeypatch):
    monkeypatch.setattr(flush, "BATCH", 7)
    monkeypatch.setattr(store, "PAGE", 2)
    monkeypatch.setattr(store, "SHARDS", 2)
    read_by_many(article, 150, clock)
    run("flush_reading", "--all")
    assert (figures(), store.count_entries()) == ([(150, 1500)], 0)


@pytest.mark.parametrize(
    "damage", [b"\xff nonsense", b"{a},0,999999,0,0,1,0,1", b"{a},0,5,0,300,1,0,1", None]
)
def test_one_bad_entry_among_100_is_set_aside(article, clock, redis_server, damage):
    read_by_many(article, 99, clock)
    other = make.article()
    reading, _ = beats.open_reading(other)
    if damage:
        key = f"reading:{{r{store.shard_of(reading.pk, None)}}}:entries"
        redis_server.client.hset(key, reading.pk, damage.replace(b"{a}", b"%d" % other.pk))
    else:
        other.delete()
    output = run("flush_reading", "--all")
    assert f"Set aside reading {reading.pk}" in output
    assert "Saved 99 readings, 990 seconds; 99 ended, 1 set aside" in output
    assert (99, 990) in figures()
    assert store.live_figures(now_ms=now_ms()).set_aside == 1
    assert run("flush_reading", "--all").startswith("Saved 0 readings, 0 seconds; 0 ended, 0 set aside")


def test_a_beat_between_the_read_and_the_drop_is_saved_by_the_next_flush(tab, monkeypatch):
    release = store.release
    with monkeypatch.context() as patch:
        patch.setattr(store, "release", lambda *a, **k: tab.beat() and release(*a, **k))
        run("flush_reading", "--all")
    assert tab.state() == {"seconds": 31, "saved_seconds": 30, "finished": False}
    run("flush_reading", "--all")
    assert figures() == [(1, 31)]


def test_a_crash_after_the_commit_adds_nothing_on_replay(tab, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(store, "release", lambda *a, **k: 1 / 0)
        run("flush_reading", "--all")
    assert "1 readings, 0 seconds; 1 ended" in run("flush_reading", "--all")
    assert figures() == [(1, 30)]


def test_a_database_error_fails_the_command_and_loses_nothing(tab):
    def refuse_the_days(execute, sql, *rest):
        if "articleday" in sql:
            raise OperationalError("disk full")
        return execute(sql, *rest)

    with connection.execute_wrapper(refuse_the_days), pytest.raises(CommandError, match="disk full"):
        run("flush_reading", "--all")
    assert tab.state() == {"seconds": 30, "saved_seconds": 0, "finished": False}
    run("flush_reading", "--all")
    assert figures() == [(1, 30)]


def test_with_redis_down_the_command_fails(redis_down):
    with redis_down(), pytest.raises(CommandError, match="Redis failed"):
        run("flush_reading")


def test_two_days_without_cron_lose_nothing(tab, clock, redis_server):
    run("flush_reading")
    clock.shift(2 * 86_400)
    keys = redis_server.client.keys("reading:*:entries") + redis_server.client.keys("reading:*:unsaved")
    assert [redis_server.client.ttl(key) for key in keys] == [-1, -1]
    assert Job.objects.get().lag_seconds == 2 * 86_400
    run("flush_reading")
    assert (figures(), Job.objects.get().lag_seconds) == ([(1, 30)], 0)


def test_a_reading_at_0730_in_shanghai_counts_on_that_day(api, article, clock):
    clock.move_to(datetime(2031, 3, 1, 23, 30, tzinfo=UTC))
    Tab(api(), article).beat()
    run("flush_reading", "--all")
    assert ArticleDay.objects.get().day == date(2031, 3, 2)


def test_a_reading_that_redis_lost_is_still_counted(tab, clock, redis_server):
    redis_server.client.flushall()
    clock.shift(400)
    run("flush_reading")
    assert figures() == [(1, 0)]


def test_a_deleted_readers_time_is_still_saved(tab, reader):
    reader.delete()
    run("flush_reading", "--all")
    assert figures() == [(1, 30)]


def test_a_terminal_sees_progress(tab, monkeypatch):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    os.set_blocking(screen, False)
    with os.fdopen(terminal, "w") as stderr, os.fdopen(screen, "rb") as shown:
        monkeypatch.setattr("sys.stderr", stderr)
        run("flush_reading", "--all")
        assert select.select([shown], [], [], 5)[0] and b"0/1" in shown.read()


def test_an_entry_that_the_walk_meets_twice_counts_once(tab, article, monkeypatch):
    walk = store.walk
    monkeypatch.setattr(store, "walk", lambda shard: [*walk(shard)] * 2)
    assert "Saved 1 readings, 30 seconds; 1 ended" in run("flush_reading", "--all")
    assert figures() == [(1, 30)]
