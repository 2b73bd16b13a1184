"""The script tag in Chromium, on a page of another site, which shares no cookies with ours."""

from datetime import timedelta

from django.utils import timezone
from django.utils.formats import date_format
from playwright.sync_api import expect

from articles.models import Article, Reading
from readingsite.crowd import tickets
from readingsite.hosts import tokens
from readingsite.rewards.models import Unit
from tests.campaigns import steps as campaigns
from tests.hosts import steps
from tests.hosts.steps import assertion
from tests.support import make
from tests.support.browser import DESKTOP, look
from tests.support.cast import PASSWORD
from tests.support.journeys import list_rewards, sign_up
from tests.support.timeline import Timeline, credited, soon_credited


def tap(timeline):
    timeline.page.click("#grab")
    timeline.settle()
    timeline.wait(1)


def hand_over(timeline, text):
    timeline.page.evaluate("text => document.getElementById('tag').dataset.assertion = text", text)
    timeline.wait(1)


def test_a_hosts_user_reads_and_opens_a_packet_and_a_coupon_there(blog, timeline):
    page, article = timeline.page, make.article(external_url=f"{blog.url}/tea/")
    packet = make.packet(title="<i>Tea</i> money", article=article, min_read_seconds=8, passphrase="oolong")
    coupon = make.coupon(article=article, min_read_seconds=4, min_spend_fen=3000, valid_days=7)
    requests = timeline.record("request")
    blog.visit(timeline, "/tea/?ch=poster")
    expect(page.locator("#nearest .ring")).to_have_text("0:04")
    timeline.read(4)
    hand_over(timeline, assertion(blog.host, name="Mei", jti="once"))
    box = page.locator("#chip").bounding_box()
    assert 45 < box["height"] < 55 and 780 < box["y"] + box["height"] < 844 and box["x"] > 150
    look(page, "chip")
    list_rewards(page)
    look(page, "list")
    page.click(f"a[data-reward='{packet.public_id}']")
    expect(page.locator(".packet h1")).to_have_text("<i>Tea</i> money")
    expect(page.locator(".packet header p")).to_have_css("color", "rgb(255, 243, 214)")
    expect(page.locator("#grab")).to_be_hidden()
    look(page, "locked")
    timeline.read(5)
    page.fill("#passphrase", "green")
    tap(timeline)
    expect(page.locator("#answer")).to_have_text("That is not the pass-phrase.")
    look(page, "ready")
    page.fill("#passphrase", "Oolong")
    tap(timeline)
    share = Unit.objects.get(reward=packet, reader__nickname="Mei")
    expect(page.locator("#prize")).to_have_text(f"{share.amount_fen / 100:.2f}")
    look(page, "opened")
    with page.context.expect_page() as opened:
        assert page.context.cookies() == []
        page.get_by_text("Added to your wallet").click()
    expect(opened.value.locator("main")).to_contain_text(f"{share.amount_fen / 100:.2f}")
    opened.value.close()

    page.click("#back")
    page.click(f"a[data-reward='{coupon.public_id}']")
    tap(timeline)
    expect(page.locator("#prize")).to_have_text(Unit.objects.get(reward=coupon, reader=share.reader).code)
    look(page, "coupon")
    page.click("#close")
    expect(page.locator("#chip > b")).to_be_visible()

    reading = Reading.objects.get()
    assert (reading.reader, reading.host, reading.client_reported) == (
        share.reader,
        blog.host.public_id,
        False,
    )
    assert reading.channel == share.channel == "poster"
    assert not any("cookie" in each.all_headers() for each in requests)


def test_a_visitor_sees_a_campaign_in_chinese_and_signs_up_with_their_time(blog, new_page, time_machine):
    timeline = Timeline(page := new_page(**DESKTOP, color_scheme="dark"), time_machine, blog.site_url)
    plans = [
        campaigns.plan(any_article=True, min_read_seconds=5, repeat="once", title="茶钱"),
        campaigns.plan(articles=[make.article()], min_read_seconds=60, repeat="once", kind="coupon"),
    ]
    campaign = campaigns.campaign(*plans)
    blog.visit(timeline, lang="zh-CN", campaign=campaign.slug)
    expect(page.locator("#chip")).to_be_visible()
    timeline.read(6)
    list_rewards(page)
    expect(page.locator("a.offer")).to_have_count(2)
    expect(page.locator("#rewards h2")).to_contain_text("阅读")
    expect(page.locator("#campaign")).to_have_attribute("href", blog.site_url + campaign.get_absolute_url())
    look(page, "zh-list")
    page.click("a.offer[data-stage=ready]")
    look(page, "zh-packet")
    page.click("#grab")
    timeline.settle()
    page.clock.run_for(1000)  # The coin spins, and then the page is left.
    page.wait_for_url("**/accounts/signup/**")
    page.fill("[name=username]", "newcomer")
    page.fill("[name=password1]", PASSWORD)
    page.press("[name=password1]", "Enter")
    expect(page.locator("#reward")).to_have_attribute("data-stage", "ready")
    assert credited(reader__username="newcomer")[0] >= 5


def test_a_visitor_taps_the_link_wins_on_our_site_and_goes_back_to_their_time(blog, timeline):
    page, article = timeline.page, make.article(external_url=f"{blog.url}/tea/")
    packet = make.packet(article=article, min_read_seconds=4, passphrase="oolong")
    later = make.coupon(article=article, min_read_seconds=60, opens_at=timezone.now() + timedelta(days=1))
    blog.visit(timeline, "/tea/?ch=poster")
    timeline.read(5)
    list_rewards(page)
    opens = f"Opens: {date_format(timezone.localtime(later.opens_at), 'DATETIME_FORMAT')}"
    expect(page.locator(f"a[data-reward='{later.public_id}']")).to_contain_text(opens)
    page.click(f"a[data-reward='{later.public_id}']")
    expect(page.locator("#reward").get_by_text(opens)).to_be_visible()
    look(page, "opens")
    page.click("#back")
    page.click(f"a[data-reward='{packet.public_id}']")
    page.fill("#passphrase", "oolong")
    look(page, "visitor")
    requests = timeline.record("request")
    page.get_by_role("link", name="Sign in to get it").click()
    sign_up(page, "newcomer")
    expect(page.locator("#passphrase")).to_have_value("oolong")
    assert requests and not any("oolong" in each.url for each in requests)
    assert "passphrase" not in [each["name"] for each in page.context.cookies()]
    look(page, "carried")
    tap(timeline)
    assert packet.units.get(reader__username="newcomer", reader__signup_channel="poster").channel == "poster"
    page.get_by_role("link", name="Back to the article").click()
    page.wait_for_url(f"{blog.url}/tea/?ch=poster")
    page.click("#chip")
    expect(page.locator(f"a[data-reward='{later.public_id}'] .ring")).to_have_text("0:55")


def test_a_reader_goes_from_a_packet_to_the_host_and_brings_their_time_as_told(blog, timeline):
    page = timeline.page
    article = make.article(body="", external_url=f"{blog.url}/tea/", found_by=blog.host.public_id)
    packet = make.packet(article=article, min_read_seconds=6)
    make.coupon(article=article, min_read_seconds=2)
    blog.visit(timeline)
    expect(page.locator("#nearest .emblem")).to_have_class("emblem coupon")
    page.goto(f"{blog.site_url}/accounts/signup/?next={packet.get_absolute_url()}")
    sign_up(page, "newcomer")
    expect(page.get_by_text("tap the reward in that page's corner")).to_be_visible()
    look(page, "read-on-a-host")
    page.get_by_role("link", name="Go and read").click()
    expect(page.locator("#nearest .emblem")).to_have_class("emblem redpacket")
    timeline.settle()
    timeline.read(7)
    page.click("#chip")
    page.get_by_role("link", name="Sign in to get it").click()
    page.wait_for_url(blog.site_url + packet.get_absolute_url())
    expect(page.locator("#reward")).to_have_attribute("data-stage", "ready")


def test_a_visitor_with_a_passphrase_reaches_sign_up_though_the_host_forbids_forms(blog, timeline, new_page):
    page = timeline.page
    make.packet(article=make.article(external_url=f"{blog.url}/tea/"), passphrase="oolong")
    blog.policy += "; form-action 'self'"
    blog.visit(timeline)
    page.click("#chip")
    page.fill("#passphrase", "oolong")
    page.get_by_role("link", name="Sign in to get it").click(no_wait_after=True)
    page.wait_for_url("**/accounts/signup/**")
    assert "form-action" in new_page.faults.pop()


def test_the_corner_tells_a_stranger_what_they_can_win_and_then_how(blog, timeline, settings, tmp_path):
    settings.SMS_URL = (tmp_path / "texts").as_uri()
    page, ours = timeline.page, make.article()
    make.packet(888, 3, any_article=True, min_read_seconds=2, verified_only=True)
    corner = page.locator("#nearest")
    for place, visit in {"ours": lambda: timeline.open(ours), "hosts": lambda: blog.visit(timeline)}.items():
        visit()
        expect(corner).to_contain_text("about ¥2.96")
        expect(corner.locator("small:visible")).to_have_text("Read to get it")
        box = corner.bounding_box()
        assert box["x"] > 0 and box["x"] + box["width"] < page.viewport_size["width"]
        look(page, f"stranger-{place}")
        timeline.read(3)
        expect(corner.locator("b:visible")).to_have_text("Open")
        assert "verif" not in page.locator("#rewards").text_content().lower()
    page.click("#chip")
    expect(page.locator("#grab")).to_be_visible()


def test_where_only_the_host_verifies_a_visitor_is_sent_to_its_sign_in(blog, timeline):
    make.packet(article=make.article(external_url=f"{blog.url}/tea/"), verified_only=True)
    blog.visit(timeline, **{"member-sign-in": "/members/"})
    timeline.page.click("#chip")
    expect(timeline.page.get_by_text("You need an account on this site.")).to_be_visible()
    timeline.page.get_by_role("link", name="Sign in to get it").click()
    timeline.page.wait_for_url(f"{blog.url}/members/")


def test_it_follows_a_single_page_app_and_its_users(blog, timeline):
    page = timeline.page
    make.packet(article=make.article(original_url=f"{blog.url}/rice/"), min_read_seconds=60)
    loaded = []
    page.on("request", lambda request: "/embed/" in request.url and loaded.append(request.url))
    blog.visit(timeline, assertion=assertion(blog.host, "mei"), body="article")
    timeline.read(3)
    assert not loaded and page.locator("readingsite-rewards").count() == 0

    page.evaluate("history.pushState(0, '', '/rice/')")  # The canonical link is left as it was.
    timeline.wait(2)
    expect(page.locator("#nearest .ring")).to_have_text("1:00")
    timeline.read(2)
    hand_over(timeline, assertion(blog.host, "lan"))
    timeline.read(1)
    page.evaluate("history.pushState(0, '', '/'); document.querySelector('article').remove()")
    timeline.read(4)
    assert page.locator("readingsite-rewards").count() == 0
    assert soon_credited([4, 3, 2])  # A page keeps the second in which it is left.
    who = Reading.objects.order_by("pk").values_list("article__listed", "reader__host_user__subject")
    assert list(who) == [(False, "mei"), (True, "mei"), (True, "lan")]
    assert Article.objects.count() == 2


def test_a_busy_site_loses_no_time_and_gives_each_page_its_own(blog, timeline, busy_site):
    tea, rice = (make.article(original_url=f"{blog.url}/{name}/") for name in ("tea", "rice"))
    blog.visit(timeline, assertion=assertion(blog.host, "mei"))
    timeline.read(12)
    timeline.page.evaluate("history.pushState(0, '', '/rice/')")
    timeline.wait(2)
    timeline.read(5)
    timeline.leave()
    assert soon_credited([13, 5])
    who = Reading.objects.order_by("pk").values_list("article", "reader__host_user__subject")
    assert list(who) == [(tea.pk, "mei"), (rice.pk, "mei")]


def test_a_new_visitor_who_leaves_a_busy_site_finds_their_time_later(blog, timeline, busy_site, monkeypatch):
    make.article(original_url=f"{blog.url}/tea/")
    blog.visit(timeline)
    timeline.read(12)
    timeline.leave()
    assert soon_credited([12])
    monkeypatch.setattr(tickets, "can_wait", lambda environ: False)
    blog.visit(timeline)
    assert timeline.page.evaluate("$readingsite.answer.seconds_read") == 12


def test_refusals_are_printed_with_their_cure_and_leave_the_page_alone(blog, timeline):
    page, said = timeline.page, []
    page.on("console", lambda message: message.text.startswith("readingsite:") and said.append(message.text))
    blog.visit(timeline, host=steps.host(name="Elsewhere").public_id)
    before, requests = page.content(), timeline.record("request")
    timeline.read(12)
    assert (page.content(), requests, credited()) == (before, [], [])
    assert (
        len(said) == 1
        and "wrong_origin" in said[0]
        and f"{blog.url} is not" in said[0]
        and "Add it" in said[0]
    )

    make.packet(any_article=True, min_read_seconds=1)
    page.add_init_script("Object.defineProperty(window, 'localStorage', { get() { throw Error('off') } })")
    blog.visit(timeline, assertion=assertion(blog.host, seconds=-1))
    assert "bad_assertion: The assertion has expired. Make a new one" in said[-1]
    expect(page.locator("#chip")).to_be_visible()
    timeline.read(2)
    hand_over(timeline, assertion(blog.host))
    assert Reading.objects.get().reader
    tokens.revoke(host=blog.host)
    list_rewards(page)
    page.click("a.offer")
    tap(timeline)
    assert "revoked_token" in said[-1] and "new assertion" in said[-1]
    assert not Unit.objects.exclude(reader=None).exists()

    page.route("**/arrivals/", lambda route: route.abort())
    blog.visit(timeline)
    assert "no_answer" in said[-1] and page.locator("readingsite-rewards").count() == 0
    page.unroute("**/arrivals/")
    timeline.read(9)
    expect(page.locator("#chip")).to_be_visible()
