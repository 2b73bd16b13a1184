from datetime import timedelta

import pytest
import time_machine
from django.core.management import CommandError, call_command

from articles.models import ArticleDay, Reading
from articles.reading.beats import beat, open_reading
from articles.reading.flush import flush
from readingsite.reports import day_summaries, pruning
from readingsite.reports.pruning import prune
from readingsite.reports.reading_report import article_report, site_report
from readingsite.reports.reward_report import reward_report, rewards_report
from tests.reports.scene import MARCH, at, close, everything, figures, march, open_from, pay, read, rows, win
from tests.support import make


@pytest.fixture(autouse=True)
def the_twentieth(db):
    with time_machine.travel(at(20)) as clock:
        yield clock


@pytest.fixture
def campaign(reader, other_reader):
    article = make.article()
    reward = open_from(make.packet(split="equal", article=article, min_read_seconds=60), 10)
    for day in (9, 10, 12, 13, 15):
        read(article, day, 25, reader, channel="poster", depth=day)
        read(article, day, 3 * day, other_reader)
        read(article, day, 70, visitor=day)
    read(make.article(), 10, 5, reader)
    win(reward, reader, 12, "poster")
    close(reward, 16)
    return article, reward


def all_reports(article, reward):
    reports = (
        site_report(MARCH),
        article_report(article, MARCH),
        rewards_report(MARCH),
        reward_report(reward, MARCH),
    )
    return [everything(report) for report in reports]


def days_left():
    return sorted({day.day for day in Reading.objects.values_list("day", flat=True)})


def test_old_readings_go_and_every_figure_stays(campaign, capsys):
    before, daily = all_reports(*campaign), list(ArticleDay.objects.values_list("pk", "readings", "seconds"))
    call_command("prune_readings", "--days=7")
    assert capsys.readouterr().out == "Deleted 10 readings from before 2025-03-13.\n"
    assert days_left() == [13, 15]
    call_command("update_reports")
    assert all_reports(*campaign) == before
    assert list(ArticleDay.objects.values_list("pk", "readings", "seconds")) == daily
    call_command("audit_rewards")


def test_what_no_report_had_seen_is_summarised_first_and_later_payments_still_count(campaign, reader):
    article, reward = campaign
    prune(keep_days=7)
    pay(reader, 200)
    read(article, 15, 100, visitor=99)
    assert figures(site_report(MARCH))["Readings"] == "17"
    shown = figures(reward_report(reward, MARCH))
    assert [shown[step] for step in ("Read", "Qualified", "Won", "Paid")] == ["6", "6", "1", "1"]


def test_a_dry_run_changes_nothing(campaign, capsys):
    call_command("prune_readings", "--days=7", "--dry-run")
    assert capsys.readouterr().out == "Would delete 10 readings from before 2025-03-13.\n"
    assert Reading.objects.count() == 16
    assert not ArticleDay.objects.filter(pruned=True)


def test_too_few_days_are_refused_and_very_many_delete_nothing(campaign):
    with pytest.raises(CommandError, match="at least 7"):
        call_command("prune_readings", "--days=6")
    call_command("prune_readings", "--days=999999999")
    assert Reading.objects.count() == 16


@pytest.mark.parametrize("chunks", [1, 2, 4])
def test_a_run_that_dies_loses_nothing_and_the_next_one_finishes(campaign, monkeypatch, chunks):
    monkeypatch.setattr(pruning, "CHUNK", 2)
    before, countdown = all_reports(*campaign), iter(range(chunks - 1))
    with pytest.raises(StopIteration):
        prune(keep_days=7, progress=lambda deleted: next(countdown))
    assert 6 < Reading.objects.count() < 16
    assert all_reports(*campaign) == before
    call_command("audit_rewards")
    prune(keep_days=7)
    assert (days_left(), all_reports(*campaign)) == ([13, 15], before)


def test_a_running_reward_keeps_its_articles_readings(campaign, other_reader, capsys, the_twentieth):
    article, _ = campaign
    running = make.coupon(article=article, min_read_seconds=177)
    call_command("prune_readings", "--days=7")
    assert "Deleted 1 readings from before 2025-03-13. Kept 9 that a reward" in capsys.readouterr().out
    assert make.win(running, other_reader).code
    close(running, 20, hour=13)
    assert prune(keep_days=7).readings == 0
    the_twentieth.shift(timedelta(days=3))
    assert prune(keep_days=7).readings == 15
    assert rows(site_report(MARCH), "days")[march(10)][:2] == [4, 3]


def test_a_reward_published_meanwhile_stops_the_deleting(campaign):
    prune(keep_days=7, progress=lambda deleted: make.coupon(article=campaign[0], min_read_seconds=60))
    assert Reading.objects.filter(article=campaign[0]).count() == 12


def test_unsaved_time_keeps_its_day(the_twentieth, capsys):
    article = make.article()
    read(article, 4, 10)
    the_twentieth.move_to(at(5))
    _, token = open_reading(article, visitor=1)
    the_twentieth.shift(20)
    beat(token, form="total", amount=20)
    flush(checkpoint_ms=0)
    the_twentieth.shift(20)
    beat(token, form="total", amount=40)
    the_twentieth.move_to(at(20))
    call_command("prune_readings", "--days=7")
    assert "run flush_reading" in capsys.readouterr().out
    assert days_left() == [5]
    flush()
    prune(keep_days=7)
    assert (days_left(), figures(site_report(MARCH))["Total time"]) == ([], "0:50")


def test_nothing_is_deleted_while_redis_is_down(campaign, redis_down):
    with redis_down(), pytest.raises(CommandError, match="nothing was deleted"):
        call_command("prune_readings", "--days=7")
    assert Reading.objects.count() == 16


def test_a_slow_update_cannot_overwrite_final_figures(monkeypatch):
    article, save = make.article(), day_summaries._save
    read(article, 1, 10)

    def overtaken(*arguments):
        monkeypatch.undo()
        read(article, 1, 20)
        prune(keep_days=7)
        save(*arguments)

    monkeypatch.setattr(day_summaries, "_save", overtaken)
    day_summaries.update_day(march(1))
    assert figures(article_report(article, MARCH))["Total time"] == "0:30"
