from copy import copy
from datetime import date
from functools import partial
from typing import Any

from django.contrib import admin, messages
from django.forms import BaseInlineFormSet, ModelForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from unfold.admin import StackedInline
from unfold.decorators import display

from articles.admin.lengths import LengthsForm, confirm_lengths
from articles.models import Article
from coupons.models import Shop
from readingsite.accounts.models import SignedInRequest
from readingsite.adminkit.base import Admin, Fieldsets, admin_url
from readingsite.adminkit.confirming import confirmed
from readingsite.campaigns import budget, steps
from readingsite.campaigns.admin import figures
from readingsite.campaigns.admin.attention import AttentionFilter
from readingsite.campaigns.admin.forms import CampaignForm, CopyForm, PlanForm, PlanFormSet
from readingsite.campaigns.admin.starting import start_page
from readingsite.campaigns.models import MOST_DAYS, MOST_PLANS, Campaign, Plan
from readingsite.campaigns.views import page_context
from readingsite.core.money import price
from readingsite.core.outcomes import Text
from readingsite.hosts.known import readers_can_verify
from readingsite.rewards import guard, proof
from readingsite.rewards.admin import tasks
from readingsite.rewards.admin.objections import ObjectingForm
from readingsite.rewards.admin.publishing import PublishingAdmin, in_yuan

Status = Campaign.Status
COLOURS = {"draft": "", "scheduled": "info", "running": "success", "paused": "warning", "ended": ""}


class PlanInline(tasks.AsksTask, StackedInline):
    """campaigns/admin.css hides the parts that a plan's kind and repeat have no use for."""

    model = Plan
    form = PlanForm
    formset = PlanFormSet
    max_num = MOST_PLANS
    autocomplete_fields = ["articles"]
    formfield_overrides = Admin.formfield_overrides
    readonly_preprocess_fields = in_yuan(Plan)

    def get_fieldsets(self, request: HttpRequest, obj: Campaign | None = None) -> Fieldsets:
        coupon = [
            ("amount_off_fen", "percent_off"),
            ("min_spend_fen", "max_discount_fen"),
            ("valid_until", "valid_days"),
            "description",
            *(["shops"] if Shop.objects.exists() else []),
        ]
        in_use = obj and obj.pk and obj.plans.filter(verified_only=True).exists()
        more = [
            ("verified_only", "wins_per_address") if in_use or readers_can_verify() else "wins_per_address",
            "passphrase",
            ("listed", "wechat_only"),
        ]
        task = [name for name in tasks.FIELDS if name != "article"]
        return [
            (None, {"fields": ["title", "repeat", ("kind", "stock")]}),
            (None, {"fields": ["total_fen"], "classes": ["plan-packet"]}),
            (None, {"fields": coupon, "classes": ["plan-coupon"]}),
            (None, {"fields": task, "classes": ["rs-task"]}),
            (
                _("Time of day, and which days"),
                {"fields": ["at", ("first_day", "last_day")], "classes": ["plan-daily", "collapse"]},
            ),
            (
                _("Shares and greeting"),
                {"fields": ["split", "min_share_fen", "greeting"], "classes": ["plan-packet", "collapse"]},
            ),
            (_("Who can get it"), {"fields": more, "classes": ["collapse"]}),
        ]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "verified_only":
            kwargs["initial"] = guard.default_verified_only()  # A saved plan shows its own.
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def get_extra(self, request: HttpRequest, obj: Campaign | None = None, **kwargs: Any) -> int:
        return 0 if obj and obj.pk else 1

    def has_view_permission(self, request: HttpRequest, obj: Campaign | None = None) -> bool:
        return True  # Whoever may see the campaign.

    def has_change_permission(self, request: HttpRequest, obj: Campaign | None = None) -> bool:
        if obj and obj.pk:
            return request.user.has_perm("campaigns.change_campaign") and not obj.is_over
        return request.user.has_perm("campaigns.add_campaign")

    has_add_permission = has_delete_permission = has_change_permission


class PublishForm(ObjectingForm, LengthsForm):
    def articles(self) -> list[Article]:
        plans = self.subject.plans.filter(min_read_percent__gt=0)
        return proof.unconfirmed([article for plan in plans for article in plan.links["articles"]])


@admin.register(Campaign)
class CampaignAdmin(PublishingAdmin):
    form = CampaignForm
    inlines = [PlanInline]
    fieldsets = [
        (None, {"fields": ["title", ("starts_on", "ends_on"), "budget_fen"]}),
        (_("Rules, cover and link"), {"fields": ["rules", "cover", "slug"], "classes": ["collapse"]}),
    ]
    list_display = ["title", "state", "starts_on", "ends_on", "most", "limit"]
    list_filter = [AttentionFilter]
    search_fields = ["title", "slug"]
    ordering = ["-starts_on", "-pk"]
    panel_template = "admin/campaigns/panel.html"
    actions_detail = ["publish", "pause", "resume", "end", "copy", "share"]
    OFFERED = {
        "publish": [Status.DRAFT],
        "pause": [Status.PUBLISHED],
        "resume": [Status.PAUSED],
        "end": [Status.PUBLISHED, Status.PAUSED],
    }

    class Media:
        css = {"all": ["campaigns/admin.css"]}

    @display(description=_("status"), label=COLOURS)
    def state(self, campaign: Campaign) -> tuple[str, Text]:
        return campaign.state.value, campaign.state.label

    @display(description=_("The most it can cost"))
    def most(self, campaign: Campaign) -> str:
        return price(budget.committed_fen(campaign))

    @display(description=_("Budget"), ordering="budget_fen")
    def limit(self, campaign: Campaign) -> str:
        return price(campaign.budget_fen)

    # The form

    def panel(self, obj: Campaign) -> dict[str, Any]:
        return figures.panel(obj)

    def terms_of(self, obj: Campaign) -> list[Plan]:
        return list(obj.plans.all())

    def readers_page(self, form: ModelForm, rows: list[ModelForm]) -> tuple[str, dict[str, Any]]:
        shown = copy(form.instance)
        shown.status, shown.title = Status.PUBLISHED, shown.title or _("Campaign")
        # With a key that no row has, a new one's relations are empty.
        shown.pk, shown.slug = shown.pk or 0, shown.slug or "draft"
        shown.cover = form.initial.get("cover") or ""  # A new one is not stored yet.
        shown.starts_on = shown.starts_on or form.initial["starts_on"]
        shown.ends_on = shown.ends_on or form.initial["ends_on"]
        if not 0 <= (shown.ends_on - shown.starts_on).days < MOST_DAYS:
            shown.ends_on = shown.starts_on
        plans = []
        for row in rows:
            is_dropped = "DELETE" in row.fields and row["DELETE"].data
            if not is_dropped and (row.instance.pk or (row.is_bound and row.has_changed())):
                plans.append(plan := copy(row.instance))
                plan.campaign, plan.stock, plan.total_fen = shown, plan.stock or 1, plan.total_fen or 0
                if not plan.pk:
                    vars(plan).setdefault("links", {"articles": [], "shops": []})
        return "campaigns/page.html", page_context(shown, plans)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(partial(start_page, self))
        return [path("start/", view, name="campaigns_campaign_start"), *super().get_urls()]

    def lock(self, obj: Campaign) -> Campaign:
        return budget.lock(obj)

    def get_readonly_fields(self, request: HttpRequest, obj: Campaign | None = None) -> list[str]:
        if obj is None or obj.status == Campaign.Status.DRAFT:
            return []
        saved = Campaign.objects.get(pk=obj.pk)  # A form that comes back has written its days on `obj`.
        if saved.is_over:
            return ["slug", "starts_on", "ends_on", "budget_fen"]
        return ["slug", "starts_on"] if saved.starts_on <= timezone.localdate() else ["slug"]

    def get_prepopulated_fields(self, request: HttpRequest, obj: Campaign | None = None) -> Any:
        return {} if obj else {"slug": ["title"]}

    def save_model(self, request: HttpRequest, obj: Campaign, form: ModelForm, change: bool) -> None:
        obj.revision += 1
        obj.save()

    def save_related(
        self, request: SignedInRequest, form: ModelForm, formsets: list[BaseInlineFormSet], change: bool
    ) -> None:
        (plans,) = formsets
        edits = [f"{row.instance} ({' '.join(row.changed_data)})" for row in plans if row.has_changed()]
        super().save_related(request, form, formsets, change)
        steps.record_change(form.instance, form.changed_data + edits, by=request.user)

    def response_change(self, request: HttpRequest, obj: Campaign) -> HttpResponse:
        response = super().response_change(request, obj)
        return redirect(admin_url(obj)) if "_save" in request.POST else response

    # The buttons

    def offers(self, action_name: str, obj: Campaign) -> bool:
        is_offered = super().offers(action_name, obj) and not (action_name in self.OFFERED and obj.is_over)
        return is_offered and not (action_name == "publish" and any(figures.faults(obj)))

    @confirmed(
        _("Publish"),
        _("It is published as last saved. After that you can change only the rewards not yet made."),
        permissions=["change"],
        icon="rocket_launch",
        form=PublishForm,
        figures=figures.publishing,
    )
    def publish(self, request: SignedInRequest, campaign: Campaign, **lengths: int) -> None:
        confirm_lengths(self, request, lengths)
        steps.publish(campaign, by=request.user)
        messages.success(request, _("It is published."))

    @confirmed(
        _("Pause"),
        _("Nobody can win its rewards until you resume it. A day spent wholly paused gets no reward."),
        permissions=["change"],
        icon="pause",
        figures=figures.pausing,
    )
    def pause(self, request: SignedInRequest, campaign: Campaign) -> None:
        steps.pause(campaign, by=request.user)

    @confirmed(
        _("Resume"),
        _("Readers can win its rewards again, but for any that were paused one by one."),
        permissions=["change"],
        icon="play_arrow",
        figures=figures.resuming,
    )
    def resume(self, request: SignedInRequest, campaign: Campaign) -> None:
        steps.resume(campaign, by=request.user)

    @confirmed(
        _("End early"),
        _("Winners keep what they have, and the rest is returned. It cannot open again."),
        permissions=["change"],
        icon="block",
        figures=figures.ending,
    )
    def end(self, request: SignedInRequest, campaign: Campaign) -> None:
        steps.end(campaign, by=request.user)
        messages.success(request, _("The campaign has ended."))

    @confirmed(
        _("Duplicate"),
        _("Makes a draft with the same plans. Every date moves with the first day."),
        permissions=["create"],
        form=CopyForm,
        icon="content_copy",
        figures=figures.copying,
    )
    def copy(self, request: SignedInRequest, campaign: Campaign, slug: str, starts_on: date) -> str:
        draft = steps.copy(campaign, slug=slug, starts_on=starts_on, by=request.user)
        messages.success(request, _("This is the copy."))
        return admin_url(draft)
