from importlib import import_module

import pytest
from django.apps import apps

from articles.models import Article, SearchEntry
from articles.search import search
from tests.articles.test_writing import ARTICLES
from tests.support import make

pytestmark = pytest.mark.django_db


def found(typed):
    return list(search(typed, Article.objects.order_by("pk")))


def test_search_finds_any_part_of_what_a_reader_sees_however_it_is_typed():
    article = make.article(title="Ｇreen", body="是**重点**内容，喝tea吧 R&D 🐱 well‑made ![山坡](/a.png)")
    make.article(title="Other", body="🍵")
    for typed in (
        "是重点内容",
        "重",
        "点内",
        "GREEN ｔｅａ",
        "喝te",
        "r&d",
        "🐱",
        "well-made",
        "山坡",
        "重\u200b点",
    ):
        assert found(typed) == [article], typed
    for typed in ("重内", "strong", "**", "🐶", "green 无", "%", "_"):
        assert found(typed) == [], typed


def test_the_text_decides_when_the_sieve_lets_an_article_through():
    make.article(body="绿茶 茶叶")
    assert found("绿茶叶") == []


def test_the_sieve_keeps_the_text_of_other_articles_from_being_read():
    make.article(body="红茶")
    SearchEntry.objects.update(text="绿茶".encode())
    assert found("绿茶") == []


def test_search_follows_an_edit():
    article = make.article(body="红茶")
    article.body = "绿茶"
    article.save(update_fields=["body"])
    assert (found("红茶"), found("绿茶")) == ([], [article])


def test_the_migration_makes_older_articles_searchable():
    [article] = Article.objects.bulk_create([Article(pk=1, slug="a", title="A", body="是**重点**")])
    import_module("articles.migrations.0004_exact_slugs_and_search_entries").make_search_entries(apps, None)
    assert found("是重点") == [article]


def test_the_admins_search_tells_one_emoji_from_another(desk):
    cat, _ = make.article(title="🐱"), make.article(title="🍵")
    assert list(desk.get(ARTICLES, {"q": "🐱"}).context["cl"].result_list) == [cat]


def test_a_search_stops_early_and_still_reaches_every_page(client, monkeypatch):
    monkeypatch.setattr("articles.views.PER_PAGE", 1)
    monkeypatch.setattr("articles.search._BATCH", 4)
    oldest, *_ = (make.article(body="绿茶") for _ in range(12))
    assert "1 / 10+<" in client.get("/", {"q": "茶"}).text
    last = client.get("/", {"q": "茶", "page": 12})
    assert "12 / 12<" in last.text
    assert list(last.context["page"]) == [oldest]


def test_the_admins_search_finds_a_page_by_its_address_as_a_browser_shows_it(desk):
    tea = make.article(slug="tea", original_url="https://example.com/绿茶/")
    make.article(slug="other", original_url="https://example.com/other/")
    pasted = "http://example.com/%E7%BB%BF%E8%8C%B6?utm_source=wechat "
    assert list(desk.get("/admin/articles/article/", {"q": pasted}).context["cl"].result_list) == [tea]
