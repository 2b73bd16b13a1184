from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta
from functools import partial
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action, display
from unfold.forms import BaseDialogForm
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget, UnfoldAdminIntegerFieldWidget

from coupons.admin import added_shops
from coupons.models import MOST_CODES, Coupon, Shop, contradictions
from readingsite.accounts.models import SignedInRequest
from readingsite.adminkit.base import Fieldsets
from readingsite.adminkit.confirming import confirmed
from readingsite.core.outcomes import Text
from readingsite.rewards import stock
from readingsite.rewards.admin.base import TERMS, RewardAdmin
from readingsite.rewards.admin.forms import RewardForm
from readingsite.rewards.models import Reward
from readingsite.rewards.stock import exact_tally

SHOPS = (_("Shops"), {"fields": ["shops"]})
CLOSES_TOO_LATE = _("It must close by the time that its codes expire.")


def _closes_after(last_day: date, closes_at: datetime) -> bool:
    return timezone.localdate(closes_at - timedelta(microseconds=1)) > last_day


def _contradictions(terms: dict[str, Any]) -> Iterator[tuple[str, Text]]:
    """Each field at fault, and why."""
    yield from contradictions(terms)
    last_day, closes_at = terms.get("valid_until"), terms.get("closes_at")
    if last_day and closes_at and _closes_after(last_day, closes_at):
        yield "closes_at", CLOSES_TOO_LATE


class CouponForm(RewardForm):
    EMPTY_MEANS_ZERO = ("min_spend_fen", "stock")

    class Meta:
        widgets = {"shops": UnfoldAdminCheckboxSelectMultipleWidget}
        help_texts = {
            "stock": _(
                "How many codes to generate. For a partner's codes, leave it empty, save, and upload them."
            ),
            "percent_off": _("In place of an amount: 15 takes 15% off the order."),
            "closes_at": _("Empty means that it can be claimed for as long as its codes are valid."),
        }

    def clean(self) -> dict[str, Any]:
        values = super().clean()
        if values.get("source") == Coupon.Source.PARTNER:
            values["stock"] = self.instance.units.count() if self.instance.pk else 0
        for name, reason in list(_contradictions(values)):
            self.add_error(name, reason)
        return values

    def clean_closes_at(self) -> datetime | None:
        closes_at, last_day = self.cleaned_data["closes_at"], self.instance.valid_until
        if self.is_draft or not last_day:
            return closes_at
        if not closes_at or _closes_after(last_day, closes_at):
            raise ValidationError(CLOSES_TOO_LATE)
        return closes_at


class StockForm(BaseDialogForm):
    new_stock = forms.IntegerField(
        label=_("New stock, counting the codes already claimed"),
        min_value=0,
        max_value=MOST_CODES,
        widget=UnfoldAdminIntegerFieldWidget,
    )


def _stock_figures(coupon: Coupon) -> Iterator[str]:
    units = exact_tally(coupon)
    counts = {"stock": f"{coupon.stock:,}", "won": f"{units.won:,}", "free": f"{units.free:,}"}
    yield _("The stock is %(stock)s: %(won)s claimed and %(free)s unclaimed.") % counts
    yield (
        _("Each one fewer withdraws an unclaimed code. The lowest, %(won)s, withdraws all %(free)s.") % counts
    )


@admin.register(Coupon)
class CouponAdmin(RewardAdmin):
    form = CouponForm
    list_display = ["title", "state", "worth", "won", "left", "closes_at"]
    fieldsets = [
        (None, {"fields": ["title", "description", "source", "stock"]}),
        (_("Discount"), {"fields": ["amount_off_fen", "percent_off", "max_discount_fen", "min_spend_fen"]}),
        (_("Validity"), {"fields": ["valid_until", "valid_days"]}),
        SHOPS,
        *TERMS,
    ]
    actions_detail = ["upload_codes", "change_stock", "add_shops", *RewardAdmin.actions_detail]
    OFFERED = RewardAdmin.OFFERED | {"change_stock": Coupon.RUNNING}

    def get_fieldsets(self, request: HttpRequest, obj: Reward | None = None) -> Fieldsets:
        any_shop = Shop.objects.exists()
        return [part for part in super().get_fieldsets(request, obj) if any_shop or part != SHOPS]

    @display(description=_("Discount"))
    def worth(self, coupon: Coupon) -> str:
        return render_to_string("rewards/worth.html", {"coupon": coupon})

    @display(description=_("Codes left"))
    def left(self, coupon: Any) -> str:
        return f"{coupon.tally.free:,}"

    def offers(self, action_name: str, obj: Any) -> bool:
        if action_name == "upload_codes":
            return obj.source == Coupon.Source.PARTNER and obj.status != Coupon.Status.CLOSED
        if action_name == "add_shops":
            return added_shops.addable(obj).exists()
        return super().offers(action_name, obj)

    def check_draft(self, reward: Any) -> None:
        # Publishing brings a late closing time forward.
        for name, reason in _contradictions(forms.model_to_dict(reward, exclude=["closes_at"])):
            words = {"field": capfirst(reward._meta.get_field(name).verbose_name), "reason": reason}
            raise ValidationError(_("It is not published. Correct “%(field)s” first. %(reason)s") % words)

    @action(description=_("Upload codes"), permissions=["change"], icon="upload")
    def upload_codes(self, request: HttpRequest, object_id: str) -> HttpResponse:
        return redirect("admin:coupons_code_import", self.object_or_404(request, object_id).pk)

    @confirmed(
        _("Change stock"),
        _("A lower number withdraws unclaimed codes. A higher one brings those back, and then adds codes."),
        permissions=["change"],
        form=StockForm,
        icon="inventory_2",
        figures=_stock_figures,
    )
    def change_stock(self, request: SignedInRequest, coupon: Coupon, new_stock: int) -> None:
        if coupon.source == Coupon.Source.PARTNER and new_stock > coupon.units.count():
            raise ValidationError(_("A partner's codes cannot be generated. Upload them instead."))
        change = {"old": f"{coupon.stock:,}", "new": f"{new_stock:,}"}
        stock.set_stock(coupon, new_stock, by=request.user)
        stock.run_in_background(partial(stock.restock, coupon), units=max(new_stock, coupon.stock))
        messages.success(request, _("The stock is changed from %(old)s to %(new)s.") % change)

    @confirmed(
        _("Add shops"),
        _("Its codes, claimed or not, become good at these shops too. A shop cannot be taken off again."),
        permissions=["change"],
        form=added_shops.AddShopsForm,
        icon="add_business",
        figures=added_shops.figures,
    )
    def add_shops(self, request: SignedInRequest, coupon: Coupon, shops: Iterable[Shop]) -> None:
        added_shops.add(coupon, shops, by=request.user)
        messages.success(request, next(added_shops.figures(coupon)))
