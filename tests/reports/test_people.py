"""Readings are fetched by an index or by a scan, and a page at a time. No figure may depend on which."""

import random
from collections import Counter
from datetime import time

import pytest
import time_machine
from django.db import connection
from django.test.utils import CaptureQueriesContext

from articles.models import Reading
from readingsite.accounts.models import User
from readingsite.campaigns.minting import mint_due
from readingsite.campaigns.models import Campaign
from readingsite.core import db as core_db
from readingsite.reports import funnel, models, people
from readingsite.reports.changes import look_at_everything
from readingsite.reports.freshness import Failures
from readingsite.reports.links import make_link
from readingsite.reports.updating import update_reports, update_what_can_be
from tests.campaigns.steps import campaign, plan
from tests.reports.scene import at, close, first, open_from, read, win
from tests.support import make

pytestmark = pytest.mark.mysql

# What tells a summary's rows apart, and their figures.
FIGURES = {
    models.ArticleSummary: ("day article_id", "readers readings_by_seconds attention"),
    models.SiteSummary: ("day", "readers readings_by_depth seconds_by_channel seconds_by_host"),
    models.RewardDay: ("reward_id day channel", "read qualified seconds"),
    models.SharedDay: ("day", "ceded"),
    models.CampaignDay: ("day", "by_channel cohorts streaks"),
    models.ProofDay: ("day", "change"),
}


def five_days(seed):
    """Every kind of reader and of requirement. The summaries are updated each day."""
    dice, articles, readers = random.Random(seed), [make.article() for _ in range(3)], make.readers(6)
    with time_machine.travel(at(10, 1), tick=False) as clock:
        terms = {"articles": articles[:2], "min_read_seconds": 40}
        week = campaign(
            plan(at=time(20), **terms),
            plan(repeat="once", streak_days=2, min_read_percent=dice.choice([0, 50]), **terms),
            plan(repeat="once", each=True, **terms),
        )
        packet = open_from(make.packet(article=articles[2], min_read_seconds=60), 10, 9)
        open_from(make.packet(any_article=True, min_read_percent=80), 11)
        make_link(week, by=None)
        for day in range(9, 14):
            clock.move_to(at(max(day, 10), 23))
            mint_due()
            for _ in range(20):
                who = dice.choice([{}, *[{"visitor": dice.randint(1, 4)}] * 3])
                reader, seconds = dice.choice([None] * 3 + readers), dice.choice([0, 10, 40, 70])
                how = {
                    "overlap_seconds": dice.choice([0, 0, 0, seconds]),
                    "parts": dice.choice([None, first(5), first(20)]),
                    "channel": dice.choice(["", "poster", "wechat"]),
                    "host": dice.choice(["", "", "blog"]),
                    "client_reported": dice.random() < 0.2,
                    "depth": dice.choice([10, 100]),
                }
                read(dice.choice(articles), day, seconds, reader, dice.randint(0, 22), **who, **how)
            if 10 <= day <= 12:
                win(packet, readers[day - 10], day, "poster")
                win(week.rewards().latest("pk"), dice.choice(readers), day)
            if day == 12:
                close(packet, 12, 15)
                Campaign.objects.update(ended_at=at(12, 15))
            update_reports()


def figures():
    def in_order(row):
        return [sorted(value) if isinstance(value, list) else value for value in row]

    return {
        model: [
            in_order(row)
            for row in model.objects.order_by(*keys.split()).values_list(*f"{keys} {rest}".split())
        ]
        for model, (keys, rest) in FIGURES.items()
    }


def scan_in_small_pages(monkeypatch):
    monkeypatch.setattr(people, "LEAST_TO_SCAN_FOR", 0)
    monkeypatch.setattr(core_db, "ROWS_A_PAGE", 3)


def test_a_scan_gives_the_figures_that_the_indexes_gave_day_by_day(db, monkeypatch):
    five_days(seed=1)
    before = figures()
    assert all(before.values())
    for model in (*FIGURES, models.RewardSummary, models.Proof):
        model.objects.all().delete()
    look_at_everything()
    scan_in_small_pages(monkeypatch)
    with time_machine.travel(at(14)), CaptureQueriesContext(connection) as queries:
        update_reports()
    assert figures() == before
    assert not [each for each in queries if '"visitor" IN' in each["sql"].replace("`", '"')]


def test_nobody_is_split_between_two_lists(db, monkeypatch):
    article, (ann, bob) = make.article(), make.readers(2)
    for hour in range(7, 0, -1):
        read(article, 1, hour, ann, hour)
    read(article, 1, 8, bob, visitor=ann.pk), read(article, 1, 9, visitor=ann.pk)
    read(article, 1, 10), read(article, 1, 11)
    scan_in_small_pages(monkeypatch)
    lists = list(people.by_person(Reading.objects.all(), ["seconds"]))
    assert [[seconds for _who, seconds in rows] for rows in lists] == [
        [9],
        [1, 2, 3, 4, 5, 6, 7, 8],
        [10, 11],
    ]
    assert len({who for rows in lists for who, _seconds in rows}) == 5


def test_a_failure_in_the_middle_of_a_scan_leaves_the_connection_usable(transactional_db, monkeypatch):
    reward = open_from(make.packet(article=make.article()), 1)
    for visitor in range(1, 20):
        read(reward.article, 2, 10, visitor=visitor)
    scan_in_small_pages(monkeypatch)
    monkeypatch.setattr(funnel._Funnel, "add", lambda *args: 1 / 0)
    update_what_can_be(failures := Failures())
    assert [cause.split(":")[0] for cause in failures.causes.values()] == ["ZeroDivisionError"]
    assert not User.objects.exists()


def test_a_reward_spends_no_time_on_those_who_read_only_before_it_opened(db, reader, monkeypatch):
    article, handed = make.article(), Counter()
    early, late = (open_from(make.packet(article=article), day) for day in (1, 5))
    read(article, 2, 10, visitor=1), read(article, 2, 20, reader), read(article, 6, 30, reader)
    monkeypatch.setattr(
        funnel._Funnel, "add", lambda self, rows, _: handed.update({self.reward.pk: len(rows)})
    )
    update_reports()
    assert handed == {early.pk: 3, late.pk: 2}
