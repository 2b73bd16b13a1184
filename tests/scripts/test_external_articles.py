"""Time away on another site, in Chromium. The site's own front page plays the other site."""

import pytest

from readingsite.crowd import tickets
from tests.support import make
from tests.support.timeline import credited


@pytest.fixture
def external(live_server):
    return make.article(body="", external_url=f"{live_server.url}/?q=elsewhere", max_away_seconds=300)


def visit(timeline, article, seconds):
    timeline.page.click("#article-link")
    timeline.page.wait_for_url(article.external_url)
    timeline.sleep(seconds)
    timeline.go_back()


def test_time_away_survives_a_reload_on_return(timeline, external):
    timeline.open(external)
    timeline.read(5)
    visit(timeline, external, 90)
    assert timeline.page.evaluate("restored") is False
    assert (credited(client_reported=True), timeline.shown) == ([90], "1:30")


def test_time_away_counts_on_a_page_from_the_back_forward_cache(caching_timeline, external):
    timeline = caching_timeline
    # Playwright cannot move a cached page's clock, so the page moves it on waking, before the script looks.
    timeline.page.add_init_script("""document.addEventListener("resume", () => {
        const now = Date.now;
        Date.now = () => now() + 90_000;
    })""")
    timeline.open(external)
    visit(timeline, external, 90)
    assert timeline.page.evaluate("restored") is True
    assert credited() == [90]


def test_time_away_counts_though_the_site_is_refusing_arrivals(timeline, external, busy_site):
    timeline.open(external)
    visit(timeline, external, 90)
    assert credited() == [90]


def test_time_away_counts_though_the_site_let_nobody_in_until_the_reader_was_back(
    timeline, external, busy_site, monkeypatch
):
    with monkeypatch.context() as stalled:
        stalled.setattr(tickets, "can_wait", lambda environ: True)
        timeline.open(external)
        timeline.page.evaluate("document.getElementById('article-link').onclick()")
        timeline.hide()
        timeline.sleep(90)
    timeline.show()
    timeline.read(11)
    assert credited() == [90]


def test_each_visit_is_capped_and_visits_add_up(timeline, external):
    timeline.open(external)
    visit(timeline, external, 3600)
    visit(timeline, external, 20)
    assert credited() == [320]


def test_reloading_does_not_count_a_visit_twice(timeline, external):
    timeline.open(external)
    visit(timeline, external, 40)
    timeline.sleep(100)
    timeline.open(external)
    assert (credited(), timeline.shown) == ([40], "0:40")


def test_time_away_without_following_the_link_is_not_reading(timeline, external):
    timeline.open(external)
    timeline.hide()
    timeline.sleep(60)
    timeline.show()
    assert credited() == [0]


def test_a_quick_tap_waits_for_the_reading_to_open(timeline, external):
    held = []
    timeline.page.route("**/arrivals/", lambda route: held.append(route), times=1)
    with timeline.page.expect_request("**/arrivals/"):
        timeline.page.goto(timeline.url + external.get_absolute_url())
    timeline.page.click("#article-link")
    held[0].continue_()
    timeline.page.wait_for_url(external.external_url)
    timeline.sleep(45)
    timeline.go_back()
    assert credited() == [45]
