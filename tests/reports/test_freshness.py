import pytest
import time_machine
from django.core.management import call_command

from readingsite.reports import freshness
from readingsite.reports.reading_report import article_report, site_report
from readingsite.reports.reward_report import reward_report, rewards_report
from readingsite.reports.updating import update_reports
from tests.reports.scene import MARCH, at, figures, open_from, read, read_on
from tests.support import make
from tests.support.crowd import at_once


@pytest.fixture
def large_site(monkeypatch):
    """Two readings are all that a page may summarise."""
    monkeypatch.setattr(freshness, "ROWS_ON_OPENING", freshness.ROWS_A_SUMMARY + 2)


def test_opening_a_report_takes_in_a_small_change(db):
    article = make.article()
    reading = read(article, 1, 10)
    assert figures(article_report(article, MARCH))["Total time"] == "0:10"
    read_on(reading, 25)
    for report in (site_report(MARCH), article_report(article, MARCH)):
        assert (figures(report)["Total time"], report.behind) == ("0:25", None)


def test_a_large_change_waits_for_the_command_and_the_page_says_so(admin_client, large_site, capsys):
    article = make.article()
    reward = open_from(make.packet(article=article), 1)
    for _ in range(3):
        read(article, 1, 10)
    url = f"/admin/reports/articles/?start={MARCH.start}&end={MARCH.end}"
    assert "These figures are incomplete." in admin_client.get(url).text
    assert reward_report(reward, MARCH).behind
    with time_machine.travel(at(2, 9)):
        call_command("update_reports")
    assert capsys.readouterr().out == "Summarised 1 days and 1 rewards.\n"
    assert 'id="behind"' not in admin_client.get(url).text
    assert not rewards_report(MARCH).behind

    read(article, 1, 10)
    assert "Last brought up to date at 2025-03-02 09:00." in admin_client.get(url).text
    assert figures(site_report(MARCH))["Readings"] == "3"
    assert "days-incomplete.csv" in admin_client.get(f"{url}&export=days.csv")["Content-Disposition"]


def test_a_second_run_has_nothing_to_do(db, capsys):
    article = make.article()
    open_from(make.packet(article=article), 1)
    make.coupon()
    read(article, 1, 10)
    call_command("update_reports", verbosity=0)
    call_command("update_reports")
    assert capsys.readouterr().out == "Summarised 0 days and 0 rewards.\n"


def test_fresh_reports_read_no_readings(db, django_assert_max_num_queries):
    article = make.article()
    reward = open_from(make.packet(article=article), 1)
    read(article, 1, 10)
    call_command("update_reports", verbosity=0)
    with django_assert_max_num_queries(40) as queries:
        (
            site_report(MARCH),
            article_report(article, MARCH),
            rewards_report(MARCH),
            reward_report(reward, MARCH),
        )
    assert not [query for query in queries if "articles_reading" in query["sql"]]


@pytest.mark.real_servers
def test_updates_at_once_leave_one_right_summary(transactional_db):
    article = make.article()
    reward = open_from(make.packet(article=article), 1)
    for day in range(1, 6):
        read(article, day, 60)
    at_once([update_reports] * 6)
    assert update_reports() == (0, 0)
    assert figures(site_report(MARCH))["Readings"] == figures(reward_report(reward, MARCH))["Read"] == "5"
