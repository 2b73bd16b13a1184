from collections.abc import Sequence
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.models import Permission
from django.db.models import Count, Q, QuerySet
from django.forms import BaseInlineFormSet, ModelForm
from django.http import HttpRequest
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

from coupons.models import USUAL_UNDO_MINUTES, Cashier, Coupon, Shop
from readingsite.accounts.models import Action, SignedInRequest, User
from readingsite.accounts.roles import CASHIER
from readingsite.adminkit.base import Admin, Fieldsets


def _possible_cashiers() -> QuerySet[User]:
    redeem = Permission.objects.filter(content_type__app_label="coupons", codename="add_redemption")
    ids = {
        *User.objects.filter(groups__permissions__in=redeem).values_list("pk", flat=True),
        *User.objects.filter(user_permissions__in=redeem).values_list("pk", flat=True),
        *Cashier.objects.values_list("pk", flat=True),
    }
    return User.objects.filter(Q(pk__in=ids) | Q(is_superuser=True)).order_by("username")


class ShopForm(forms.ModelForm):
    # Named after the relation, so that a stale form is noticed.
    cashiers = forms.ModelMultipleChoiceField(
        User.objects.none(),
        label=_("Cashiers"),
        required=False,
        widget=UnfoldAdminCheckboxSelectMultipleWidget,
        help_text=_(
            "Accounts with the cashier role. Choosing one moves it here from its shop. "
            "Unticking one takes its cashier role away."
        ),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        placed = Cashier.objects.select_related("account", "shop")
        elsewhere = {each.pk: str(each) for each in placed if each.shop_id != self.instance.pk}
        self.initial["cashiers"] = [each.account for each in placed if each.pk not in elsewhere]
        field: Any = self.fields["cashiers"]
        field.label_from_instance = lambda account: elsewhere.get(account.pk, account.username)
        field.queryset = _possible_cashiers()


@admin.register(Shop)
class ShopAdmin(Admin):
    form = ShopForm
    list_display = ["name", "address", "cashier_count", "undo_minutes", "public_id"]
    readonly_fields = ["public_id", "cashier_names"]
    search_fields = ["name", "address", "public_id"]
    ordering = ["name", "pk"]
    actions = None
    warn_unsaved_form = True

    def get_queryset(self, request: HttpRequest) -> QuerySet[Shop]:
        return super().get_queryset(request).annotate(cashier_count=Count("cashiers"))

    def get_fieldsets(self, request: HttpRequest, obj: Shop | None = None) -> Fieldsets:
        cashiers = "cashier_names" if obj and not self.has_change_permission(request, obj) else "cashiers"
        part: dict[str, Any] = {"fields": ["name", "address", "undo_minutes", cashiers]}
        if obj:
            part["fields"].append("public_id")
        elif not Shop.objects.exists():
            part["description"] = _(
                "This is the first shop. Cashiers who are in no shop will go on sharing their receipts, "
                "and will have %(minutes)s minutes to undo a redemption."
            ) % {"minutes": USUAL_UNDO_MINUTES}
        return [(None, part)]

    @admin.display(description=_("Cashiers"))
    def cashier_count(self, shop: Any) -> int:
        return shop.cashier_count

    @admin.display(description=_("Cashiers"))
    def cashier_names(self, shop: Shop) -> str:
        return ", ".join(sorted(shop.cashiers.values_list("account__username", flat=True))) or "-"

    def save_related(
        self, request: SignedInRequest, form: ModelForm, formsets: list[BaseInlineFormSet], change: bool
    ) -> None:
        super().save_related(request, form, formsets, change)
        shop, accounts = form.instance, list(form.cleaned_data["cashiers"])
        for leaver in shop.cashiers.exclude(account__in=accounts):
            self._dismiss(request, leaver)
        for account in accounts:
            Cashier.objects.update_or_create(account=account, defaults={"shop": shop})
        if form.has_changed():
            detail = f"undo_minutes={shop.undo_minutes}; cashiers={self.cashier_names(shop)}"
            Action.log(request.user, Action.Kind.EDIT, shop, detail)

    def _dismiss(self, request: SignedInRequest, cashier: Cashier) -> None:
        """With the role and no shop, they could go on redeeming at the shared counter."""
        account = cashier.account
        cashier.delete()
        for role in account.groups.filter(name=CASHIER):
            account.groups.remove(role)
            Action.log(request.user, Action.Kind.CHANGE_ACCESS, account, f"−{role}")
        if account.has_perm("coupons.add_redemption"):
            warning = _("%(name)s can still redeem, through another role or permission.")
            messages.warning(request, warning % {"name": account})

    def get_deleted_objects(self, objs: Sequence[Shop], request: HttpRequest) -> tuple[Any, ...]:
        """Django would let a coupon lose its only shop, which makes it good at all of them."""
        in_use = [f"{_('Coupons')}: {coupon}" for coupon in Coupon.objects.filter(shops__in=objs)]
        for shop in objs:
            in_use += [f"{capfirst(_('plan'))}: {plan.with_campaign()}" for plan in shop.plans.all()]
            counts = {_("Cashiers"): shop.cashiers.count(), _("Redemptions"): shop.redemptions.count()}
            in_use += [f"{label}: {count:,}" for label, count in counts.items() if count]
        return [str(shop) for shop in objs], {self.opts.verbose_name_plural: len(objs)}, set(), in_use
