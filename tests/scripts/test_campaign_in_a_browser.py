from datetime import time

from django.utils import timezone
from playwright.sync_api import expect

from articles.models import Article
from articles.reading.beats import beat, open_reading
from readingsite.campaigns import minting, steps
from readingsite.campaigns.models import DAY
from readingsite.core.clock import local_time
from tests.campaigns.week import week
from tests.support import make
from tests.support.browser import sign_in
from tests.support.gateway import caches_expire
from tests.support.journeys import unfold


def test_the_page_follows_a_reader_through_the_days(timeline, reader):
    page, first = timeline.page, timezone.localdate() + DAY
    campaign = week(starts_in=1)

    def go_to(day, at):
        timeline.sleep(int((local_time(first + DAY * day, at) - timezone.now()).total_seconds()))

    def read(slug, seconds):
        _, token = open_reading(Article.objects.get(slug=slug), reader_id=reader.pk)
        timeline.sleep(seconds)
        beat(token, form="total", amount=seconds, depth=100)
        timeline.show()

    def marks(selector):
        return page.locator(selector).evaluate_all("all => all.map((each) => each.dataset.mark)")

    go_to(-1, time(23, 58))
    sign_in(page, reader, timeline.url)
    timeline.open(campaign)
    expect(page.locator(".hero .countdown")).to_have_text("Starts in 2:00")

    # The page turns over by itself, and waits for the day's rewards to be made.
    timeline.sleep(120)
    timeline.wait(17)  # Pages spread their asking over 16 seconds.
    expect(page.locator(".hero")).to_contain_text("Day 1 of 7")
    minting.mint_due()
    timeline.sleep(30)
    expect(page.locator("#read-today")).to_have_text("0:00")

    read("part-1", 70)
    expect(page.locator("#read-today")).to_have_text("1:10")
    assert marks(".series li") == ["done", "", ""]
    expect(page.locator("#read-next")).to_have_attribute("href", f"{timeline.url}/articles/part-2/")

    unfold(page)
    expect(page.locator("#run:visible, [data-days-done]:visible")).to_have_text(["Days in a row: 1"])

    go_to(0, time(19, 59))
    timeline.wait(1)
    expect(page.locator(".countdown:visible")).to_have_text("Opens in 0:59")
    go_to(0, time(20, 30))
    make.win(campaign.rewards().get(title="Evening packet"), reader)
    timeline.show()
    unfold(page)
    expect(page.locator(".countdown:visible")).to_have_text("The next one opens in 23:30:00")

    go_to(2, time(9))
    minting.mint_due()
    timeline.show()
    expect(page.locator(".hero")).to_contain_text("Day 3 of 7")
    expect(page.locator("#read-today")).to_have_text("0:00")
    assert marks("[data-day]")[:3] == ["done", "missed", ""]
    unfold(page)
    expect(page.get_by_text("Too few days are left")).to_be_visible()

    steps.end(campaign, by=None)
    caches_expire()
    timeline.show()
    expect(page.locator(".hero")).to_contain_text("has ended")
    expect(page.locator("#wins li b")).to_have_text("¥2.00")
