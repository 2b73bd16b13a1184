from collections.abc import Iterable
from functools import partial
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.views.main import ChangeList
from django.core.exceptions import PermissionDenied
from django.db import router
from django.db.models import Field, OuterRef, ProtectedError, QuerySet, RestrictedError, Subquery, Sum
from django.db.models.deletion import Collector
from django.forms import ModelForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import URLPattern, path, reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action, display

from articles import markdown, questions
from articles.admin.forms import ArticleForm, ContentAdmin, rewards_in_need, warn_of_losses
from articles.admin.images import ImageInline
from articles.admin.lengths import LengthsForm, confirm_lengths
from articles.admin.upload_page import unfinished_imports, upload_page
from articles.models import Article, ArticleDay, Image, Reading
from articles.reading import store
from articles.reading.admin import REDIS_DOWN, UNKNOWN, ReadingAdmin
from readingsite.adminkit.base import share_page
from readingsite.adminkit.confirming import confirmed
from readingsite.core import clock
from readingsite.core.outcomes import Outcome, Refused, Text
from readingsite.core.redis import RedisDown

admin.site.register(Reading, ReadingAdmin)


def _sum_of_days(column: str) -> Subquery:
    days = ArticleDay.objects.filter(article=OuterRef("pk")).values("article")
    return Subquery(days.annotate(total=Sum(column)).values("total"))


@admin.register(Article)
class ArticleAdmin(ContentAdmin):
    form = ArticleForm
    list_display = ["title", "state", "published_at", "reading_now", "live", "saved", "readings"]
    list_filter = ["status", "listed"]
    list_before_template = "admin/articles/list_tools.html"
    search_fields = ["title", "slug", "external_url", "original_url"]
    ordering = ["-pk"]
    prepopulated_fields = {"slug": ["title"]}
    readonly_fields = ["preview_button"]
    fieldsets = [
        (None, {"fields": ["title", "slug", "summary", "cover", "body", "preview_button"]}),
        (_("Proof of reading"), {"fields": ["bank"]}),
        (_("Publishing"), {"fields": ["status", "published_at", "listed"]}),
        (_("On another site"), {"fields": ["external_url", "max_away_seconds", "original_url"]}),
    ]
    inlines = [ImageInline]
    actions_detail = ["publish", "unpublish", "confirm_length", "share"]
    warn_unsaved_form = True

    def formfield_for_dbfield(self, db_field: Field, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name in ("external_url", "original_url"):
            kwargs["assume_scheme"] = "https"
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def save_model(self, request: HttpRequest, obj: Article, form: ModelForm, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if form.cleaned_data["bank"] != form.initial["bank"]:
            questions.save_bank(obj, bank := questions.from_text(form.cleaned_data["bank"]))
            if bank:
                messages.info(request, questions.guessers_in_words(bank))

    @display(description=_("Questions"))
    def bank(self, article: Article) -> str:
        """For staff who may only look."""
        return questions.to_text(questions.bank_of(article))

    def get_queryset(self, request: HttpRequest) -> QuerySet[Article]:
        sums = {"saved_seconds": _sum_of_days("seconds"), "saved_readings": _sum_of_days("readings")}
        return super().get_queryset(request).defer("body").annotate(**sums)

    def get_changelist_instance(self, request: HttpRequest) -> ChangeList:
        changelist = super().get_changelist_instance(request)
        try:
            live = store.live_figures(now_ms=clock.now_ms())
        except RedisDown:
            live = None
            messages.error(request, REDIS_DOWN)
        for article in changelist.result_list:
            article.live = live
        for run in unfinished_imports():
            messages.warning(request, run)
        return changelist

    @display(description=_("status"), label={"draft": "", "published": "success", "scheduled": "warning"})
    def state(self, article: Article) -> tuple[str, Text]:
        if article.status == Article.Status.PUBLISHED and not article.is_published:
            return "scheduled", _("Scheduled")
        return article.status, article.get_status_display()

    @display(description=_("Readers now"))
    def reading_now(self, article: Any) -> Any:
        return f"{article.live.reading_now[article.pk]:,}" if article.live else UNKNOWN

    @display(description=_("Live time"))
    def live(self, article: Any) -> Any:
        if article.live is None:
            return UNKNOWN
        return clock.duration((article.saved_seconds or 0) + article.live.unsaved_seconds[article.pk])

    @display(description=_("Saved time"), ordering="saved_seconds")
    def saved(self, article: Any) -> str:
        url = reverse("article_report", args=[article.pk])
        return format_html(
            '<a class="rs-link" href="{}">{}</a>', url, clock.duration(article.saved_seconds or 0)
        )

    @display(description=_("Saved readings"), ordering="saved_readings")
    def readings(self, article: Any) -> str:
        url = f"{reverse('admin:articles_reading_changelist')}?article__id__exact={article.pk}"
        return format_html('<a class="rs-link" href="{}">{}</a>', url, f"{article.saved_readings or 0:,}")

    @display(description=_("Preview"))
    def preview_button(self, article: Article) -> str:
        return format_html(
            '<button type="button" class="rs-button rs-quiet" id="preview" data-url="{}">{}</button>',
            reverse("admin:articles_article_preview"),
            _("Preview without saving"),
        )

    class Media:
        js = ["articles/preview.js"]

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.preview)
        upload = self.admin_site.admin_view(partial(upload_page, self))
        return [
            path("preview/", view, name="articles_article_preview"),
            path("import/", upload, name="articles_article_import"),
            *super().get_urls(),
        ]

    def preview(self, request: HttpRequest) -> HttpResponse:
        if not self.has_view_or_change_permission(request):
            raise PermissionDenied
        article = Article(**{name: request.POST.get(name, "") for name in ("title", "summary", "body")})
        warn_of_losses(request, article.body)
        context = {"article": article, "body": markdown.render(article.body), "preview": True}
        return render(request, "articles/article.html", context)

    def offers(self, action_name: str, obj: Article) -> bool:
        offered = {"publish": not obj.is_published, "unpublish": obj.status == Article.Status.PUBLISHED}
        offered["confirm_length"] = bool(obj.external_url and (obj.reported_seconds or obj.least_seconds))
        return offered.get(action_name, True)

    @confirmed(
        _("Publish now"), _("Readers will see the article as it was last saved."), permissions=["change"]
    )
    def publish(self, request: HttpRequest, article: Article) -> None:
        now = timezone.now()
        article.status, article.published_at = Article.Status.PUBLISHED, min(article.published_at or now, now)
        self._save_status(request, article, _("The article is published."))

    @confirmed(
        _("Unpublish"),
        _("The article becomes a draft. Its readings stay."),
        permissions=["change"],
        figures=rewards_in_need,
    )
    def unpublish(self, request: HttpRequest, article: Article) -> None:
        article.status = Article.Status.DRAFT
        self._save_status(request, article, _("The article is a draft again."))

    @confirmed(
        _("Confirm its length"),
        _("A share of its text is believed only with the time to match. What has been read stays read."),
        permissions=["change"],
        form=LengthsForm,
    )
    def confirm_length(self, request: HttpRequest, article: Article, **lengths: int) -> None:
        if not article.external_url:
            raise Refused(Outcome.WRONG_STATE)
        confirm_lengths(self, request, lengths)
        messages.success(request, _("Its length is confirmed."))

    def _save_status(self, request: HttpRequest, article: Article, message: Text) -> None:
        article.save(update_fields=["status", "published_at", "updated_at"])
        self.log_change(request, article, str(message))
        messages.success(request, message)

    def link_warning(self, obj: Article) -> Text:
        if obj.status == Article.Status.DRAFT:
            return _(
                "This is a draft. The link and the QR code will not work for readers until you publish it."
            )
        early = _("The link and the QR code will not work for readers until its publication time.")
        return "" if obj.is_published else early

    @action(description=_("Share"), permissions=["view"], icon="qr_code")
    def share(self, request: HttpRequest, object_id: str) -> HttpResponse:
        return share_page(self, request, object_id)

    def get_deleted_objects(
        self, objs: Iterable[Article], request: HttpRequest
    ) -> tuple[Any, Any, set[str], list[str]]:
        """Counts the readings. Django would load and list each one, and ask for leave to delete it."""
        articles = list(objs)
        in_the_way: set[Any] = set()
        try:
            Collector(router.db_for_write(Article)).collect(articles)
        except (ProtectedError, RestrictedError) as error:
            in_the_way = error.args[1]
        counts = {Article._meta.verbose_name_plural: len(articles)} | {
            model._meta.verbose_name_plural: model.objects.filter(article__in=articles).count()
            for model in (Reading, Image)
        }
        protected = [f"{each._meta.verbose_name}: {each}" for each in in_the_way]
        return [str(article) for article in articles], counts, set(), protected
