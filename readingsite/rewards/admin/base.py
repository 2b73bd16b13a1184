"""What the red packets' and the coupons' admins share."""

from collections.abc import Sequence
from copy import copy
from functools import partial
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.views.main import ChangeList
from django.db import transaction
from django.db.models import Q, QuerySet
from django.forms import ModelForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import URLPattern, path
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display

from articles.admin.lengths import LengthsForm, confirm_lengths
from articles.models import Article
from readingsite.accounts.models import SignedInRequest
from readingsite.adminkit.base import Fieldsets, admin_url
from readingsite.adminkit.confirming import confirmed
from readingsite.adminkit.repeats import reload_page
from readingsite.core.fingerprints import refuse_if_changed, version_of
from readingsite.core.outcomes import Text
from readingsite.hosts.known import readers_can_verify
from readingsite.rewards import guard, lifecycle, proof, stock
from readingsite.rewards.admin import figures, tasks
from readingsite.rewards.admin import live as admin_live
from readingsite.rewards.admin.objections import ObjectingForm
from readingsite.rewards.admin.publishing import PublishingAdmin
from readingsite.rewards.models import Pause, Reward
from readingsite.rewards.offers import offers
from readingsite.rewards.states import RewardState

Status = Reward.Status
TERMS: Fieldsets = [
    (_("What must be read"), {"fields": tasks.FIELDS, "classes": ["rs-task"]}),
    (_("When and where"), {"fields": ["opens_at", "closes_at", "listed"]}),
    (
        _("Who can get it"),
        {
            "fields": ["verified_only", "wins_per_address", "passphrase", "wechat_only"],
            "classes": ["collapse"],
        },
    ),
    (_("Which reading counts"), {"fields": ["since_publishing", "read_since"], "classes": ["collapse"]}),
]
# unfold shows a state that is missing here by its key, untranslated.
COLOURS = {
    "draft": "",
    "preparing": "info",
    "scheduled": "info",
    "live": "success",
    "paused": "warning",
    "sold_out": "",
    "closed": "",
}


class StateFilter(admin.SimpleListFilter):
    title = _("status")
    parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> Sequence[tuple[str, Text]]:
        return RewardState.choices

    def queryset(self, request: HttpRequest, queryset: QuerySet[Reward]) -> QuerySet[Reward]:
        if not self.value():
            return queryset
        running = Q(status__in=Reward.RUNNING)
        ids = [reward.pk for reward in queryset.filter(running) if reward.state == self.value()]
        return queryset.filter(Q(pk__in=ids) | (~running & Q(status=self.value())))


class PublishForm(ObjectingForm, LengthsForm):
    def articles(self) -> list[Article]:
        return proof.unconfirmed(self.subject.to_read) if self.subject.min_read_percent else []


class RewardAdmin(tasks.AsksTask, PublishingAdmin):
    list_filter = [StateFilter, "listed"]
    list_before_template = "admin/rewards/list_tools.html"
    panel_template = "admin/rewards/panel.html"
    search_fields = ["title", "public_id"]
    ordering = ["-pk"]
    autocomplete_fields = ["article", "articles"]
    actions_detail = ["publish", "pause", "resume", "close", "duplicate", "share"]
    OFFERED = {
        "publish": (Status.DRAFT,),
        "pause": (Status.LIVE,),
        "resume": (Status.PAUSED,),
        "close": Reward.RUNNING,
    }

    # The list

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).with_state()

    def get_changelist_instance(self, request: HttpRequest) -> ChangeList:
        changelist = super().get_changelist_instance(request)
        admin_live.add_tallies(changelist.result_list)
        changelist.all_paused = Pause.objects.exists()
        return changelist

    @display(description=_("status"), label=COLOURS, ordering="status")
    def state(self, reward: Reward) -> tuple[str, Text]:
        state = reward.state
        return state.value, state.label

    @display(description=_("Won"))
    def won(self, reward: Any) -> str:
        return f"{reward.tally.won:,} / {reward.stock:,}"

    # The form

    def panel(self, obj: Reward) -> dict[str, Any]:
        return admin_live.panel(obj)

    def terms_of(self, obj: Reward) -> list[Reward]:
        return [obj]

    def readers_page(self, form: ModelForm, rows: list[ModelForm]) -> tuple[str, dict[str, Any]]:
        reward = copy(form.instance)
        vars(reward).pop("requirement", None)
        reward.kind, reward.status = self.opts.model_name, Status.LIVE
        reward.title = reward.title or capfirst(self.opts.verbose_name)
        reward.stock, reward.any_free, reward.all_paused = reward.stock or 1, True, False
        reward.id = reward.pk = reward.pk or 0  # With a key that no row has, a new one's relations are empty.
        if form.is_bound:
            reward.to_read = (
                [reward.article] if reward.article else list(form.cleaned_data.get("articles", ()))
            )
        if is_packet := reward.kind == "redpacket":
            reward.total_fen = reward.total_fen or 0
        elif not reward.amount_off_fen:
            reward.percent_off = reward.percent_off or 0
        shown = offers([reward])
        context = {"offer": shown[0], "offers": shown, "packet" if is_packet else "coupon": reward}
        return "rewards/page.html", context

    def get_fieldsets(self, request: HttpRequest, obj: Reward | None = None) -> Fieldsets:
        # Where no reader can verify, a reward for verified accounts could never be won.
        unused = set() if (obj and obj.verified_only) or readers_can_verify() else {"verified_only"}
        if obj and (obj.status != Status.DRAFT or not self.has_change_permission(request, obj)):
            unused |= {name for name, value in tasks.stored_terms(obj).items() if not value} | {
                *tasks.IMPLIED
            }
        return [
            (title, part | {"fields": [name for name in part["fields"] if name not in unused]})
            for title, part in super().get_fieldsets(request, obj)
        ]

    def get_readonly_fields(self, request: HttpRequest, obj: Reward | None = None) -> list[str]:
        if obj is None or obj.status == Status.DRAFT:
            return []
        editable = set(obj.EDITABLE_ONCE_PUBLISHED) - (
            {"closes_at"} if obj.status == Status.CLOSED else set()
        )
        return [name for _title, part in self.fieldsets for name in part["fields"] if name not in editable]

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        usual = {"since_publishing": True, "verified_only": guard.default_verified_only()}
        return usual | super().get_changeform_initial_data(request)

    def save_model(self, request: Any, obj: Reward, form: Any, change: bool) -> None:
        if not change:
            obj.save()
            return
        # A form opened before publishing still sends the terms. Refuse those, rather than drop them.
        stale = [name for name in self.get_readonly_fields(request, obj) if name in request.POST]
        fields = (
            [name for name in form.fields if name != "task"] if form.is_draft else form.changed_data + stale
        )
        if "articles" in form.fields:
            fields.append("has_articles")
        lifecycle.save_edits(obj, fields, by=request.user)

    def get_urls(self) -> list[URLPattern]:
        name = f"{self.opts.app_label}_{self.opts.model_name}_live"
        return [path("<int:pk>/live/", self.live, name=name), *super().get_urls()]

    def live(self, request: HttpRequest, pk: int) -> HttpResponse:
        if not self.admin_site.has_permission(request) or not self.has_view_permission(request):
            return reload_page(request)
        reward = self.object_or_404(request, str(pk))
        if request.GET.get("was") == Status.PREPARING != reward.status:
            return HttpResponse(headers={"HX-Refresh": "true"})  # It has new buttons.
        return render(request, "admin/rewards/figures.html", admin_live.panel(reward))

    # Deleting

    def get_deleted_objects(self, objs: QuerySet[Reward], request: HttpRequest) -> tuple[Any, ...]:
        """Django would load and list every uploaded code."""
        return [str(reward) for reward in objs], {self.opts.verbose_name_plural: len(objs)}, set(), []

    def lock(self, obj: Reward) -> Reward:
        return stock.lock(obj)

    def delete_draft(self, obj: Reward) -> None:
        while ids := list(obj.units.values_list("pk", flat=True)[: stock.CHUNK]):
            obj.units.filter(pk__in=ids).delete()
        obj.delete()

    # The buttons

    def offers(self, action_name: str, obj: Reward) -> bool:
        if not super().offers(action_name, obj):
            return False
        if action_name == "publish":
            return not obj.why_not_ready()
        return action_name != "resume" or not obj.campaign_is_paused()

    def check_draft(self, reward: Any) -> None:
        """Raises ValidationError for terms that the form would refuse. A copy has not been through it."""

    @confirmed(
        _("Publish"),
        _("It is published as last saved. After that its value and its conditions cannot change."),
        permissions=["change"],
        icon="rocket_launch",
        form=PublishForm,
        figures=figures.publishing,
    )
    def publish(self, request: SignedInRequest, reward: Reward, **lengths: int) -> None:
        with transaction.atomic():
            agreed = version_of(reward)
            stock.lock(reward)
            refuse_if_changed(agreed, self.object_or_404(request, str(reward.pk)))
            self.check_draft(reward)
            confirm_lengths(self, request, lengths)
            lifecycle.begin_publishing(reward, by=request.user)
        stock.run_in_background(partial(stock.restock, reward), units=reward.stock)
        messages.success(request, _("It is published."))

    @confirmed(_("Pause"), _("Nobody can get it until you resume it."), permissions=["change"], icon="pause")
    def pause(self, request: SignedInRequest, reward: Reward) -> None:
        lifecycle.pause(reward, by=request.user)

    @confirmed(
        _("Resume"),
        _("Readers can get it again."),
        permissions=["change"],
        icon="play_arrow",
        figures=lambda reward: figures.all_paused(),
    )
    def resume(self, request: SignedInRequest, reward: Reward) -> None:
        lifecycle.resume(reward, by=request.user)

    @confirmed(
        _("Close early"),
        _("Winners keep what they have, and the rest is returned. It cannot open again."),
        permissions=["change"],
        icon="block",
        figures=figures.closing,
    )
    def close(self, request: SignedInRequest, reward: Reward) -> None:
        lifecycle.begin_closing(reward, by=request.user)
        stock.run_in_background(partial(lifecycle.finish_closing, reward), units=reward.stock)
        messages.success(request, _("It is closed."))

    @confirmed(
        _("Duplicate"),
        _("Makes a draft with the same terms, without the opening and closing times."),
        permissions=["create"],
        icon="content_copy",
    )
    def duplicate(self, request: HttpRequest, reward: Reward) -> str:
        messages.success(request, _("This is the copy."))
        return admin_url(lifecycle.duplicate(reward))
