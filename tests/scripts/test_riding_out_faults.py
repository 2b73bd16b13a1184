"""The page's script when the network or the server fails it, in Chromium."""

import pytest
from playwright.sync_api import expect

from articles.models import Reading
from articles.reading import store, tokens
from articles.reading.flush import flush
from readingsite.core import clock
from readingsite.crowd import tickets
from tests.support import make
from tests.support.browser import look, sign_in
from tests.support.cast import PASSWORD
from tests.support.timeline import credited, soon_credited
from tools.servers import wait_until


def test_time_read_offline_arrives_once_back(timeline, article):
    timeline.open(article)
    timeline.read(10)
    timeline.context.set_offline(True)
    timeline.read(40)
    assert credited() == [10]
    timeline.context.set_offline(False)
    timeline.read(10)
    assert sum(credited()) >= 50
    timeline.leave()
    assert soon_credited([60])


def test_time_read_while_redis_is_down_arrives_even_if_the_reader_has_stopped(timeline, article, redis_down):
    timeline.open(article)
    answers = timeline.record("response")
    with redis_down():
        timeline.wait(70)
    assert {answer.status for answer in answers} == {503}
    timeline.wait(10)
    assert credited() == [60]


def test_an_open_page_heals_a_wiped_redis(timeline, article, redis_server):
    timeline.open(article)
    timeline.read(20)
    redis_server.wipe()
    timeline.read(10)
    assert credited() == [30]


def test_a_failed_opening_is_tried_again_and_its_time_is_paid_as_the_clock_allows(timeline, article):
    timeline.page.route("**/arrivals/", lambda route: route.fulfill(status=502, body="<h1>Bad gateway</h1>"))
    timeline.open(article)
    timeline.wait(15)
    assert credited() == []
    timeline.page.unroute("**/arrivals/")
    timeline.wait(85)
    assert credited() == [60]


def test_a_busy_sites_first_ticket_is_shown_until_the_reading_opens(timeline, article):
    tickets = []

    def refuse_twice(route):
        tickets.append(route.request.post_data_json.get("ticket"))
        if len(tickets) > 2:
            return route.continue_()
        route.fulfill(
            status=503, json={"outcome": "unavailable", "ticket": f"no. {len(tickets)}", "interval": 2}
        )

    timeline.page.route("**/arrivals/", refuse_twice)
    timeline.open(article)
    timeline.wait(4)
    assert tickets == [None, "no. 1", "no. 1"]
    timeline.page.evaluate("document.dispatchEvent(new Event('reading:forget'))")
    timeline.wait(1)
    assert tickets[3:] == [None]


def test_a_reader_who_is_refused_until_they_leave_loses_nothing(timeline, article, busy_site):
    timeline.open(article)
    timeline.read(25)
    assert credited() == []
    timeline.hide()
    assert soon_credited([25])
    timeline.sleep(60)
    timeline.show()
    timeline.read(7)
    assert timeline.shown == "0:32"
    timeline.leave()
    assert soon_credited([32])


@pytest.mark.parametrize("fault", ["no network", "lost answer"])
def test_a_refused_readers_time_counts_once_whatever_becomes_of_the_parting_call(
    timeline, article, busy_site, fault
):
    def spoil(route):
        if fault == "lost answer":
            route.fetch()
        route.abort()

    timeline.open(article)
    timeline.read(25)
    timeline.page.route("**/arrivals/", spoil, times=1)
    timeline.hide()
    timeline.sleep(30)
    timeline.show()
    timeline.read(11)
    timeline.hide()
    assert (sum(credited()), timeline.shown) == (36, "0:36")


def test_a_reader_who_is_refused_throughout_reads_and_wins(timeline, article, reader, busy_site):
    packet, page = make.packet(article=article, min_read_seconds=20), timeline.page
    sign_in(page, reader, timeline.url)
    for seconds, stage in [(5, "locked"), (20, "yours")]:
        timeline.open(article)
        timeline.read(seconds)
        page.click(f"a[href='{packet.get_absolute_url()}']:visible")
        expect(page.locator("#loading")).to_contain_text("The site is busy")
        wait_until(lambda: sum(credited()) >= seconds)  # noqa: B023
        look(page, "busy packet")
        page.click("#grab")
        timeline.settle()
        timeline.wait(1)
        expect(page.locator("#reward")).to_have_attribute("data-stage", stage)
        look(page, f"busy packet {stage}")


def test_a_page_stops_asking_a_busy_site_once_a_tap_finds_nothing_left(
    timeline, reader, other_reader, busy_site
):
    packet, page = make.packet(100, 1), timeline.page
    sign_in(page, reader, timeline.url)
    timeline.open(packet)
    make.win(packet, other_reader)
    page.click("#grab")
    timeline.settle()
    timeline.wait(1)
    expect(page.locator("#reward")).to_have_attribute("data-stage", "over")
    asked = timeline.record("request")
    timeline.wait_ms(60_000)
    assert not asked and page.locator("#loading").is_hidden()


def test_a_rewards_page_asks_a_busy_site_until_it_is_answered(timeline, busy_site, monkeypatch):
    timeline.open(make.packet())
    asked = timeline.record("request")
    for _ in range(8):
        timeline.wait_ms(8000)
    assert len(asked) >= 8  # More than it would ask a site that says nothing.
    monkeypatch.setattr(tickets, "can_wait", lambda environ: False)
    timeline.wait_ms(8000)
    assert timeline.page.get_attribute("html", "data-menu") == "visitor"


def test_an_expired_token_leads_to_a_new_reading(timeline, article):
    timeline.open(article)
    timeline.read(13)
    timeline.hide()
    assert soon_credited([13])
    timeline.sleep(25 * 3600)
    timeline.show()
    timeline.read(10)
    assert (credited(), timeline.shown) == ([13, 10], "0:23")


def test_an_article_deleted_under_the_reader_is_not_asked_for_again_and_again(timeline, article):
    timeline.open(article)
    flush(everything=True)
    article.delete()
    asked = timeline.record("request")
    timeline.read(40)
    assert [request.url.split("/")[-2] for request in asked] == ["beat", "arrivals"]


def test_a_visitor_who_signs_in_in_another_tab_goes_on_with_the_new_token(timeline, article, reader):
    timeline.open(article)
    timeline.read(10)
    tab = timeline.context.new_page()
    tab.goto(timeline.url + "/accounts/login/")
    tab.fill("[name=login]", reader.username)
    tab.fill("[name=password]", PASSWORD)
    tab.click("main button.button")
    tab.wait_for_url(timeline.url + "/")
    tab.close()
    asked = timeline.record("request")
    timeline.read(20)
    sent = [request.post_data_json["token"] for request in asked]
    assert [tokens.verify(token, now_ms=clock.now_ms()).reader_id for token in sent] == [0, reader.pk]
    assert credited(reader=reader) == [30]
    assert store.count_entries() == Reading.objects.count() == 1
