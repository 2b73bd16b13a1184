"""The cached pages, through readingsite.wsgi as a server calls it."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from werkzeug.test import Client

from articles.models import Article
from readingsite import wsgi
from readingsite.accounts.models import User
from readingsite.rewards import lifecycle
from tests.support import make
from tests.support.remote import Caller
from tools.servers import wait_until

ZH = {"Accept-Language": "zh-CN,zh;q=0.9"}


@pytest.fixture
def browser_of(db, api, clock):
    """browser_of(user) has that user's cookies."""

    def open_browser(user=None):
        client = Client(wsgi.application)
        for name, cookie in api(user).cookies.items():
            client.set_cookie(name, cookie.value)
        return client

    return open_browser


@pytest.fixture
def scene(db):
    article = make.article(slug="绿茶")
    packet, coupon = make.packet(article=article, min_read_seconds=30), make.coupon(article=article)
    urls = ["/", "/rewards/", *(each.get_absolute_url() for each in (article, packet, coupon))]
    return article, packet, coupon, urls


@pytest.mark.parametrize("headers", [{}, ZH])
def test_a_winner_who_comes_first_leaves_nothing_of_theirs_for_the_next(browser_of, scene, clock, headers):
    _, _, coupon, urls = scene
    winner = User.objects.create_superuser("particular-name")
    code = make.win(coupon, winner).code
    for url in urls:
        first = browser_of(winner).get(f"{url}?ch=private-tag", headers=headers)
        clock.shift(2)
        assert first.text == browser_of().get(url, headers=headers).text
        assert first.headers["Cache-Control"].startswith("public")
        assert "Set-Cookie" not in first.headers and "Content-Security-Policy" in first.headers
        assert not [each for each in ("particular-name", code, "private-tag", "csrf") if each in first.text]


def test_a_kept_page_costs_no_sql_whatever_wechat_adds_to_its_address(browser_of, scene, reader):
    client = browser_of(reader)
    for url in scene[3]:
        first = client.get(url)
        with CaptureQueriesContext(connection) as queries:
            assert client.get(f"{url}?ch=x&from=timeline&isappinstalled=0").text == first.text
            assert client.get(url, headers={"If-None-Match": f"W/{first.headers['ETag']}"}).status_code == 304
            assert client.head(url).data == b""
        assert len(queries) == 0


def test_each_language_has_its_own_page_by_header_or_by_choice(browser_of):
    client = browser_of()
    assert '<html lang="en"' in client.get("/").text
    assert '<html lang="zh-hans"' in client.get("/", headers=ZH).text
    client.set_cookie("django_language", "en")
    chosen = client.get("/", headers=ZH)
    assert '<html lang="en"' in chosen.text
    assert chosen.headers["Vary"] == "Accept-Language, Cookie"


def test_paging_is_kept_apart_and_a_search_is_not_kept(browser_of):
    client, oldest = browser_of(), make.article(title="Oldest")
    for _ in range(20):
        make.article()
    assert [oldest.title in client.get(url).text for url in ("/", "/?page=2", "/?q=oldest")] == [
        False,
        True,
        True,
    ]
    assert "private" in client.get("/?q=oldest").headers["Cache-Control"]


def test_a_preview_never_enters_the_cache(browser_of, editor):
    for draft in (make.article(status="draft"), make.packet(publish=False)):
        preview = browser_of(editor).get(draft.get_absolute_url())
        assert (preview.status_code, "private" in preview.headers["Cache-Control"]) == (200, True)
        assert browser_of().get(draft.get_absolute_url()).status_code == 404


def test_a_wrong_host_is_refused_though_the_page_is_kept(browser_of):
    assert browser_of().get("/").status_code == 200
    assert browser_of().get("/", headers={"Host": "elsewhere.example"}).status_code == 400


def test_an_edit_a_pause_a_closing_and_unpublishing_each_show_in_two_seconds(browser_of, scene, clock):
    (article, packet, _, _), client = scene, browser_of()
    articles = Article.objects.filter(pk=article.pk)

    def seen():
        told = client.post("/api/v1/arrivals/", json={"rewards": [packet.public_id]}).text
        return told + "".join(client.get(each.get_absolute_url()).text for each in (article, packet))

    for change, words in [
        (lambda: articles.update(body="Rewritten"), ["Rewritten"]),
        (lambda: lifecycle.pause(packet, by=None), ['"state":"paused"', "This is paused"]),
        (lambda: lifecycle.close(packet, by=None), ['"state":"closed"', 'data-stage="over"']),
        (lambda: articles.update(status="draft"), ["There is nothing at this address"]),
    ]:
        seen()
        change()
        assert not [each for each in words if each in seen()]
        clock.shift(2)
        assert [each for each in words if each in seen()] == words


@pytest.mark.parametrize(("who", "reads"), [("visitor", 0), ("reader", 1), ("returning reader", 2)])
def test_an_arrival_is_one_write_and_at_most_two_reads(
    browser_of, scene, reader, other_reader, redis_server, who, reads
):
    body = {"article": scene[0].slug, "open": True}
    browser_of(other_reader).post("/api/v1/arrivals/", json=body)
    client = browser_of(None if who == "visitor" else reader)
    if who == "returning reader":
        redis_server.wipe()  # Their session has long left the cache.
    with CaptureQueriesContext(connection) as queries:
        assert bool(client.post("/api/v1/arrivals/", json=body).json["reader"]) == (who != "visitor")
    assert [query["sql"].split()[0] for query in queries] == ["SELECT"] * reads + ["INSERT"]


def test_every_worker_shows_an_edit_and_keeps_the_article_while_mysql_is_down(new_site, database_server):
    article, sites = make.article(), [new_site(), new_site()]
    http, urls = Caller(sites).http, [each.url + article.get_absolute_url() for each in sites]
    assert all(article.title in http.get(url).text for url in urls)
    Article.objects.update(body="Rewritten")
    wait_until(lambda: all("Rewritten" in http.get(url).text for url in urls), "the edit to show")
    database_server.stop()

    def still_open():
        assert all("Rewritten" in http.get(url).text for url in urls)
        return all("The database failed" in each.log() for each in sites)

    wait_until(still_open, "each worker to try the database")
    assert still_open()
