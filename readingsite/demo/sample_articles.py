"""A few articles, written for the demo."""

from datetime import timedelta
from pathlib import Path
from string import Template

from django.core.files.base import ContentFile
from django.utils import timezone

from articles.models import Article, Image
from readingsite.demo.pictures import hills

TEXTS = Path(__file__).parent / "texts"
# Slug, title, summary and the picture's colours, newest first.
SAMPLES = [
    (
        "welcome",
        "This page knows how long you stay",
        "Sample article. How reading time is counted, and three ways to test it.",
        ("#f2b08a", "#fdeccf", "#6b2a25"),
    ),
    (
        "tea",
        "一只玻璃杯，泡好一杯绿茶",
        "示例文章。水温、茶量、时间，把这三件小事做对就够了。",
        ("#bfdcd2", "#f8f3d8", "#1f4d36"),
    ),
    (
        "margins",
        "Read with a pencil",
        "Sample article. Three marks and one sentence that make a book stay with you.",
        ("#a9c4e0", "#eef2f3", "#1f3555"),
    ),
    (
        "evening-walk",
        "提前一站下车",
        "示例文章。给回家的路出三道题，把走熟的街重新看一遍。",
        ("#6f6aa3", "#f7c9a0", "#2a2140"),
    ),
]


def add_articles() -> None:
    # A month old, to leave room for a history of readings.
    newest = timezone.now() - timedelta(days=31)
    for age, (slug, title, summary, colours) in enumerate(SAMPLES):
        text = (TEXTS / f"{slug}.md").read_text(encoding="utf-8")
        article = Article.objects.create(
            slug=slug,
            title=title,
            summary=summary,
            body=text,
            status=Article.Status.PUBLISHED,
            published_at=newest - timedelta(days=age),
        )
        image = Image.objects.create(article=article, file=ContentFile(hills(*colours), name="hills.jpg"))
        article.body = Template(text).substitute(image=image.file.url)
        article.save()
    Article.objects.create(
        slug="elsewhere",
        title="站外文章也能计时",
        summary="示例文章。公众号等站外文章按离开本页的时长计时；这一篇链接到 Django 的文档。",
        external_url="https://docs.djangoproject.com/zh-hans/5.2/intro/overview/",
        status=Article.Status.PUBLISHED,
        published_at=newest - timedelta(days=len(SAMPLES)),
    )
