from datetime import timedelta
from functools import partial
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action, display
from unfold.forms import BaseDialogForm
from unfold.widgets import UnfoldAdminIntegerFieldWidget

from coupons import code_admin  # noqa: F401  Registers codes and redemptions.
from coupons.models import MOST_CODES, Coupon
from readingsite.core.admin_tools import confirmed
from readingsite.pool import background, stock
from readingsite.pool.admin_base import TERMS, RewardAdmin
from readingsite.pool.admin_form import RewardForm


class CouponForm(RewardForm):
    EMPTY_MEANS_ZERO = (*RewardForm.EMPTY_MEANS_ZERO, "min_spend_fen", "stock")

    class Meta:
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
        return values

    def clean_closes_at(self) -> Any:
        closes_at, last_day = self.cleaned_data["closes_at"], self.instance.valid_until
        if self.is_draft or not last_day:
            return closes_at
        if not closes_at or timezone.localdate(closes_at - timedelta(microseconds=1)) > last_day:
            raise ValidationError(_("It must close by the time that its codes expire."))
        return closes_at


class StockForm(BaseDialogForm):
    new_stock = forms.IntegerField(
        label=_("New stock, counting the codes already claimed"),
        min_value=0,
        max_value=MOST_CODES,
        widget=UnfoldAdminIntegerFieldWidget,
    )


@admin.register(Coupon)
class CouponAdmin(RewardAdmin):
    form = CouponForm
    list_display = ["title", "state", "worth", "won", "left", "closes_at"]
    fieldsets = [
        (None, {"fields": ["title", "description", "source", "stock"]}),
        (_("Discount"), {"fields": ["amount_off_fen", "percent_off", "max_discount_fen", "min_spend_fen"]}),
        (_("Validity"), {"fields": ["valid_until", "valid_days"]}),
        *TERMS,
    ]
    actions_detail = ["upload_codes", "change_stock", *RewardAdmin.actions_detail]
    OFFERED = RewardAdmin.OFFERED | {"change_stock": Coupon.RUNNING}

    @display(description=_("Discount"))
    def worth(self, coupon: Coupon) -> str:
        return render_to_string("rewards/worth.html", {"coupon": coupon})

    @display(description=_("Codes left"))
    def left(self, coupon: Any) -> str:
        return f"{coupon.tally.free:,}"

    def offers(self, action_name: str, obj: Any) -> bool:
        if action_name == "upload_codes":
            return obj.source == Coupon.Source.PARTNER and obj.status != Coupon.Status.CLOSED
        return super().offers(action_name, obj)

    @action(description=_("Upload codes"), permissions=["change"], icon="upload")
    def upload_codes(self, request: HttpRequest, object_id: str) -> HttpResponse:
        return redirect("admin:coupons_code_import", self.object_or_404(request, object_id).pk)

    @confirmed(
        _("Change stock"),
        _("A higher number adds codes. A lower one withdraws codes that nobody has claimed."),
        permissions=["change"],
        form=StockForm,
        icon="inventory_2",
    )
    def change_stock(self, request: Any, coupon: Coupon, new_stock: int) -> None:
        if coupon.source == Coupon.Source.PARTNER and new_stock > coupon.stock:
            raise ValidationError(_("A partner's codes cannot be generated. Upload them instead."))
        stock.set_stock(coupon, new_stock, by=request.user)
        background.run(partial(stock.restock, coupon), units=max(new_stock, coupon.stock))
        messages.success(request, _("The stock is changed."))
