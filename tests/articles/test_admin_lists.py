import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils.html import strip_tags

from articles.models import Reading
from articles.reading import store
from articles.reading.flush import flush
from tests.support import make

ARTICLES, READINGS = "/admin/articles/article/", "/admin/articles/reading/"


def column(response, name):
    cells = re.findall(rf'<td class="field-{name} [^>]*>\s*(.*?)\s*</td>', response.text)
    return [strip_tags(cell) for cell in cells]


def test_both_lists_show_live_beside_saved(desk, read, reader):
    article = make.article()
    read(article, 65)
    flush(everything=True)
    read(article, 7, reader)
    articles, readings = desk.get(ARTICLES), desk.get(READINGS)
    assert [column(articles, name) for name in ("reading_now", "live", "saved")] == [
        ["1"],
        ["1:12"],
        ["1:05"],
    ]
    assert column(readings, "live") == ["0:07", "1:05"]
    assert column(readings, "saved") == ["0:00", "1:05"]
    assert column(readings, "scrolled") == ["40%", "40%"]
    assert column(readings, "state") == ["In progress", "Ended"]


@pytest.mark.parametrize("url", [ARTICLES, READINGS])
def test_a_list_takes_one_round_trip_and_no_query_per_row(desk, read, round_trips, url):
    def cost():
        round_trips.clear()
        with CaptureQueriesContext(connection) as queries:
            rows = len(column(desk.get(url), "live"))
        return rows, len(round_trips), len(queries)

    first, *others = make.readers(30)
    read(make.article(), 1, first)
    _, _, queries = cost()
    for reader in others:
        read(make.article(), 1, reader)
    assert cost() == (30, 1, queries)


def test_the_lists_never_count_or_join_readings(desk, read):
    read(make.article(), 1)
    with CaptureQueriesContext(connection) as queries:
        desk.get(ARTICLES)
        desk.get(READINGS)
    (query,) = [query["sql"] for query in queries if "articles_reading" in query["sql"]]
    assert not re.search("COUNT|JOIN", query)
    assert query.endswith("LIMIT 50")


def test_readings_can_be_narrowed_to_an_article_or_a_reader(desk, read, reader):
    article = make.article()
    read(article, 1)
    read(make.article(), 2, reader)
    assert column(desk.get(READINGS, {"article__id__exact": article.pk}), "live") == ["0:01"]
    assert column(desk.get(READINGS, {"q": reader.username}), "live") == ["0:02"]


@pytest.mark.parametrize("url", [ARTICLES, READINGS])
def test_with_redis_down_a_list_says_so_and_shows_what_is_saved(desk, read, redis_down, url):
    read(make.article(), 9)
    flush(checkpoint_ms=0)
    with redis_down():
        response = desk.get(url)
    assert "Redis is down" in response.text
    assert (column(response, "live"), column(response, "saved")) == (["unknown"], ["0:09"])


def test_flush_now_saves_everything_and_ends_no_live_reading(desk, read):
    read(make.article(), 12)
    response = desk.post(f"{READINGS}flush/", {"next": ARTICLES}, follow=True)
    assert response.redirect_chain == [(ARTICLES, 302)]
    assert "Seconds saved: 12." in response.text
    assert (Reading.objects.get().seconds, store.count_entries()) == (12, 1)


def test_flush_now_needs_a_post_and_the_permission(desk, api, finance, read):
    read(make.article(), 12)
    assert desk.get(f"{READINGS}flush/").status_code == 405
    assert api(finance).post(f"{READINGS}flush/").status_code == 403
    assert Reading.objects.get().seconds == 0


def test_flush_now_says_when_redis_is_down(desk, redis_down):
    with redis_down():
        response = desk.post(f"{READINGS}flush/", {"next": "//example.com/"}, follow=True)
    assert response.redirect_chain == [("/admin/", 302)]
    assert "the flush could not finish" in response.text
