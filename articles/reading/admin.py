"""The list of readings, which must stay quick at millions of rows, and "flush now"."""

from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.views.main import ChangeList
from django.core.exceptions import PermissionDenied
from django.db.models import Prefetch, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import URLPattern, path, reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST
from unfold.paginator import InfinitePaginator

from articles.models import Article, Reading
from articles.reading import store
from articles.reading.flush import flush
from readingsite.accounts.admin.finding import SEARCH_HELP, readers_named
from readingsite.adminkit.base import ReadOnlyAdmin
from readingsite.core.clock import duration
from readingsite.core.outcomes import Text
from readingsite.core.redis import RedisDown

UNKNOWN = _("unknown")
REDIS_DOWN = _("Redis is down, so live figures are unknown. Saved figures are still shown.")


class ReadingAdmin(ReadOnlyAdmin):
    list_display = ["id", "article", "who", "opened_at", "live", "saved", "scrolled", "channel", "state"]
    list_display_links = None
    list_before_template = "admin/articles/list_tools.html"
    fields = ["article", "who", "opened_at", "seconds", "depth", "channel", "client_reported"]
    search_fields = ["reader"]
    search_help_text = SEARCH_HELP
    # No count, join or sort that an index does not give.
    paginator = InfinitePaginator
    show_full_result_count = False
    list_select_related = ()
    sortable_by = ()

    def get_queryset(self, request: HttpRequest) -> QuerySet[Reading]:
        titles = Prefetch("article", Article.objects.only("title"))
        return super().get_queryset(request).prefetch_related(titles, "reader")

    def get_search_results(self, request: HttpRequest, rows: QuerySet, term: str) -> tuple[QuerySet, bool]:
        return rows.filter(reader__in=readers_named(request, term)) if term.strip() else rows, False

    def get_ordering(self, request: HttpRequest) -> list[str]:
        return ["-day", "-pk"] if "article__id__exact" in request.GET else ["-pk"]

    def get_changelist_instance(self, request: HttpRequest) -> ChangeList:
        changelist = super().get_changelist_instance(request)
        try:
            live = store.find((reading.pk, reading.reader_id) for reading in changelist.result_list)
        except RedisDown:
            live = None
            messages.error(request, REDIS_DOWN)
        for reading in changelist.result_list:
            reading.is_known = live is not None
            reading.entry = live[reading.pk].entry if live and reading.pk in live else None
        return changelist

    @admin.display(description=_("reader"))
    def who(self, reading: Reading) -> Text:
        return reading.reader.label if reading.reader else _("(a visitor)")

    @admin.display(description=_("Live time"))
    def live(self, reading: Any) -> Text:
        if not reading.is_known:
            return UNKNOWN
        return duration(max(reading.seconds, reading.entry.seconds if reading.entry else 0))

    @admin.display(description=_("Saved time"))
    def saved(self, reading: Reading) -> str:
        return duration(reading.seconds)

    @admin.display(description=_("scroll depth"))
    def scrolled(self, reading: Any) -> Text:
        if reading.client_reported:
            return _("client-reported")
        return f"{max(reading.depth, reading.entry.depth if reading.entry else 0)}%"

    @admin.display(description=_("status"))
    def state(self, reading: Any) -> Text:
        if not reading.is_known:
            return UNKNOWN
        return _("In progress") if reading.entry else _("Ended")

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(require_POST(flush_now))
        return [path("flush/", view, name="articles_reading_flush"), *super().get_urls()]


def flush_now(request: HttpRequest) -> HttpResponse:
    if not request.user.has_perm("articles.flush_reading"):
        raise PermissionDenied
    try:
        done = flush(checkpoint_ms=0)
    except RedisDown:
        messages.error(request, _("Redis is down, so the flush could not finish."))
    else:
        summary = _("Flushed. Readings: %(readings)s. Seconds saved: %(seconds)s. Set aside: %(set_aside)s.")
        messages.success(request, summary % vars(done))
    back = request.POST.get("next", "")
    return HttpResponseRedirect(
        back if url_has_allowed_host_and_scheme(back, None) else reverse("admin:index")
    )
