from datetime import timedelta
from io import StringIO
from unittest.mock import Mock

import pytest
from django.contrib.sessions.models import Session
from django.core.management import CommandError, call_command
from django.utils import timezone

from articles.models import Reading
from readingsite.core.models import Job
from tests.support import make
from tests.support.reading import Tab, run
from tools.servers import wait_until

JOBS = {"flush_reading", "settle_rewards", "update_reports"}


def finished_jobs():
    return set(Job.objects.values_list("name", flat=True))


def test_one_run_flushes_settles_summarises_and_clears_old_sessions(api, reader, clock):
    tab, packet = Tab(api(reader), make.article()), make.packet()
    Session.objects.create(session_key="old", expire_date=timezone.now())
    clock.shift(30)
    tab.beat(total=30)
    clock.shift(timedelta(days=2))
    assert "Summarised 1 days and 1 rewards" in run("work")
    packet.refresh_from_db()
    assert (Reading.objects.get().seconds, packet.status) == (30, "closed")
    assert not Session.objects.filter(session_key="old").exists()
    assert Session.objects.count() == 1


def test_a_part_that_crashes_is_named_and_the_rest_still_run(db, monkeypatch):
    monkeypatch.setattr("articles.management.commands.flush_reading.flush", Mock(side_effect=KeyError("x")))
    errors = StringIO()
    with pytest.raises(CommandError, match=r"Failed: flush_reading\."):
        call_command("work", stdout=StringIO(), stderr=errors)
    assert "KeyError" in errors.getvalue()
    assert finished_jobs() >= JOBS - {"flush_reading"}


def test_without_redis_it_exits_1_having_done_what_needs_only_sql(site, redis_down):
    with redis_down():
        done = site.manage("work", check=False)
    assert done.returncode == 1
    assert "flush_reading: Redis failed" in done.stderr
    assert "update_reports" in finished_jobs()


def test_the_loop_runs_every_part_and_ends_cleanly_on_sigterm(site):
    worker = site.spawn("work", "--loop")
    try:
        wait_until(lambda: finished_jobs() >= JOBS)
    finally:
        worker.terminate()
    assert worker.wait(60) == 0
