"""Readers' pages. None of them opens a reading: the article page's script does."""

from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.decorators import method_decorator
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.http import require_safe
from django.views.generic import DetailView

from articles import markdown
from articles.models import Article, Reading
from articles.reading import live_time
from articles.reading.history import history
from articles.reading.visitors import visitor_of
from articles.search import search

PER_PAGE = 20


class SearchForm(forms.Form):
    q = forms.CharField(required=False, max_length=100)


def _own_readings(request: HttpRequest) -> QuerySet[Reading]:
    return live_time.readings_of(reader_id=request.user.pk, visitor=visitor_of(request))


@require_safe
def article_list(request: HttpRequest) -> HttpResponse:
    form = SearchForm(request.GET)
    articles = Article.objects.published().defer("body").order_by("-published_at", "-pk")
    if not form.is_valid():
        return render(request, "articles/list.html", {"form": form}, status=400)
    number = request.GET.get("page", "")[:9]
    # A search looks only a few pages past this one.
    most = PER_PAGE * (9 + (int(number) if number.isdecimal() else 1))
    page = Paginator(search(form.cleaned_data["q"], articles, most), PER_PAGE).get_page(number)
    more = bool(form.cleaned_data["q"]) and page.paginator.count == most
    return render(request, "articles/list.html", {"form": form, "page": page, "more_pages": more})


# Not no-store, which would keep the page out of the back-forward cache.
@method_decorator(cache_control(private=True, no_cache=True), name="dispatch")
class ArticleView(DetailView):
    template_name = "articles/article.html"
    context_object_name = "article"

    def get_queryset(self) -> QuerySet[Article]:
        if self.request.user.has_perm("articles.view_article"):
            return Article.objects.all()
        return Article.objects.published()

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        article = self.object
        return super().get_context_data(
            body=markdown.render(article.body),
            preview=not article.is_published,
            seconds_before=history(_own_readings(self.request).filter(article=article)).seconds,
            **kwargs,
        )


@require_safe
@never_cache
def my_reading(request: HttpRequest) -> HttpResponse:
    mine = history(_own_readings(request))
    page = Paginator(mine.articles, PER_PAGE).get_page(request.GET.get("page"))
    articles = Article.objects.defer("body").in_bulk([read.article_id for read in page])
    rows = [(articles[read.article_id], read) for read in page if read.article_id in articles]
    return render(request, "articles/my_reading.html", {"history": mine, "page": page, "rows": rows})
