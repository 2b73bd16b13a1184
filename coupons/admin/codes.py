"""Claimed codes and their redemptions. An unclaimed code is shown to nobody."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path
from django.utils.formats import date_format
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminRadioSelectWidget

from coupons import redeeming, shops, unconfirmed
from coupons.admin.upload import upload_page
from coupons.models import Code, Coupon, Redemption, UnconfirmedCode
from readingsite.accounts.admin.finding import readers_named
from readingsite.accounts.models import SignedInRequest, label_of, name_of
from readingsite.adminkit.base import ReadOnlyAdmin
from readingsite.adminkit.confirming import ReasonForm, confirmed
from readingsite.core.db import exact_key
from readingsite.core.money import price
from readingsite.core.outcomes import Outcome


def _to_release(unit: Code) -> dict[str, tuple[str, QuerySet[Code]]]:
    codes = unconfirmed.waiting()
    return {
        "code": (gettext("This code"), codes.filter(pk=unit.pk)),
        "coupon": (gettext("The unconfirmed codes of this coupon"), codes.filter(reward=unit.reward_id)),
        "all": (gettext("Every unconfirmed code"), codes),
    }


class ReleaseForm(ReasonForm):
    subject: Code
    which = forms.ChoiceField(label=_("Which codes"), initial="code", widget=UnfoldAdminRadioSelectWidget)
    field_order = ["which", "reason"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["which"].choices = [
            (key, f"{name} ({codes.count():,})") for key, (name, codes) in _to_release(self.subject).items()
        ]


class UnconfirmedFilter(admin.SimpleListFilter):
    title = _("to look into")
    parameter_name = "attention"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, str]]:
        return [("unconfirmed", gettext("Unconfirmed"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Code]) -> QuerySet[Code]:
        return queryset.filter(unconfirmed__isnull=False) if self.value() else queryset


class CouponFilter(admin.RelatedFieldListFilter):
    def field_choices(self, field: Any, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[Any]:
        return list(
            Coupon.objects.exclude(status=Coupon.Status.DRAFT).order_by("-pk").values_list("pk", "title")
        )


@admin.register(Code)
class CodeAdmin(ReadOnlyAdmin):
    list_display = ("code", "reward", "holder", "standing", "last_day", "won_at")
    fields = (*list_display, "channel", "address", "reversal_reason")
    list_filter = (("reward", CouponFilter), UnconfirmedFilter)
    change_list_template = "admin/coupons/code_list.html"
    search_fields = ("code",)
    search_help_text = _("A whole code, or a reader's whole name, phone number or payee")
    ordering = ("-pk",)
    show_full_result_count = False
    actions_detail = ("release", "reverse")
    history_includes = ("redemptions",)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(lambda request, pk: upload_page(self, request, pk))
        return [path("import/<int:pk>/", view, name="coupons_code_import"), *super().get_urls()]

    def changelist_view(self, request: HttpRequest, extra_context: object = None) -> HttpResponse:
        return super().changelist_view(request, {"unconfirmed": UnconfirmedCode.objects.count()})

    def get_queryset(self, request: HttpRequest) -> QuerySet[Code]:
        return redeeming.claimed_codes().select_related("reader").order_by(*self.ordering)

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        if term := search_term.replace("\0", "").strip():
            readers = readers_named(request, term)
            queryset = queryset.filter(Q(pk=redeeming.id_of_code(term)) | Q(reader__in=readers))
        return queryset, False

    @admin.display(description=_("reader"))
    def holder(self, unit: Code) -> str:
        return label_of(unit.reader, unit.reader_id)

    @admin.display(description=_("state"))
    def standing(self, unit: Code) -> str:
        return redeeming.CodeStatus(unit).name

    @admin.display(description=_("valid through"))
    def last_day(self, unit: Code) -> str:
        day = redeeming.CodeStatus(unit).last_day
        return date_format(day) if day else "-"

    @admin.display(description=_("reason for reversing"))
    def reversal_reason(self, unit: Code) -> str:
        return unit.reversal.reason if hasattr(unit, "reversal") else "-"

    def offers(self, action_name: str, obj: Code) -> bool:
        if action_name == "release":
            return hasattr(obj, "unconfirmed")
        return redeeming.CodeStatus(obj).outcome not in (Outcome.ALREADY_USED, Outcome.REVERSED)

    @confirmed(
        _("Release the codes"),
        _(
            "The site was restored from a backup, and has forgotten the orders since. "
            "A code whose order its shop has not sent again can then be used a second time."
        ),
        permissions=[shops.ROLL_BACK_ANY],
        form=ReleaseForm,
        icon="play_arrow",
    )
    def release(self, request: SignedInRequest, unit: Code, which: str, reason: str) -> None:
        count = unconfirmed.release(_to_release(unit)[which][1], by=request.user, reason=reason)
        messages.success(request, gettext("Codes released: %(count)s.") % {"count": count})

    @confirmed(
        _("Reverse the win"),
        _("The code can then never be used, and is not handed out again."),
        permissions=["pool.add_reversal"],
        form=ReasonForm,
        icon="undo",
    )
    def reverse(self, request: SignedInRequest, unit: Code, reason: str) -> None:
        redeeming.reverse_win(unit, reason=reason, by=request.user)
        messages.success(request, gettext("The win has been reversed."))


@admin.register(Redemption)
class RedemptionAdmin(ReadOnlyAdmin):
    list_display = (
        "code",
        "coupon",
        "shop",
        "made_by",
        "order_id",
        "total",
        "discount",
        "redeemed_at",
        "rolled_back_at",
    )
    fields = ("public_id", *list_display, "undone_by")
    list_filter = (
        ("unit__reward", CouponFilter),
        "shop",
        "day",
        ("rolled_back_at", admin.EmptyFieldListFilter),
    )
    search_fields = ("order_id",)
    search_help_text = _("A whole code, order, id or reader")
    show_full_result_count = False
    actions_detail = ("roll_back",)

    def has_view_permission(self, request: HttpRequest, obj: Redemption | None = None) -> bool:
        """Django would let in whoever may roll back, and a rolled-back code can be spent."""
        return request.user.has_perm("coupons.view_redemption")

    def has_roll_back_permission(self, request: HttpRequest, object_id: str | None = None) -> bool:
        return any(map(request.user.has_perm, [shops.ROLL_BACK_ANY, "coupons.change_redemption"]))

    def get_queryset(self, request: SignedInRequest) -> QuerySet[Redemption]:
        """Office staff see every shop's, and a shop's own people only theirs."""
        rows = shops.within_reach(request.user) if shops.shop_of(request.user) else Redemption.objects.all()
        return rows.select_related("unit__reward", "shop", "cashier", "rolled_back_by")

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        if term := search_term.replace("\0", "").strip():
            # A shop's people are not told who holds a code.
            readers = readers_named(request, term) if request.user.has_perm("coupons.view_code") else []
            theirs = Code.objects.filter(reader__in=readers)
            queryset = queryset.filter(
                Q(unit__in=[redeeming.id_of_code(term), *theirs.values_list("pk", flat=True)])
                | Q(order_key=exact_key(term))
                | Q(public_id=term)
            )
        return queryset, False

    @admin.display(description=_("code"))
    def code(self, redemption: Redemption) -> str:
        return str(redemption.unit.code)

    @admin.display(description=_("coupon"))
    def coupon(self, redemption: Redemption) -> str:
        return redemption.unit.reward.title

    @admin.display(description=_("cashier"))
    def made_by(self, redemption: Redemption) -> str:
        return name_of(redemption.cashier, redemption.cashier_id) or "-"

    @admin.display(description=_("rolled back by"))
    def undone_by(self, redemption: Redemption) -> str:
        return name_of(redemption.rolled_back_by, redemption.rolled_back_by_id) or "-"

    @admin.display(description=_("order total"), ordering="order_total_fen")
    def total(self, redemption: Redemption) -> str:
        return price(redemption.order_total_fen)

    @admin.display(description=_("discount"), ordering="discount_fen")
    def discount(self, redemption: Redemption) -> str:
        return price(redemption.discount_fen)

    def offers(self, action_name: str, obj: Redemption) -> bool:
        return obj.rolled_back_at is None

    @confirmed(
        _("Roll back"),
        _("The code can then be used for another order. The shop is not told."),
        permissions=["roll_back"],
        icon="undo",
    )
    def roll_back(self, request: SignedInRequest, redemption: Redemption) -> None:
        redeeming.roll_back(redemption, by=request.user)
        messages.success(request, gettext("The redemption has been rolled back."))
