from django.contrib import admin
from django.forms import ModelForm
from django.utils.translation import gettext_lazy as _

from readingsite.accounts.models import Action, SignedInRequest
from readingsite.adminkit.base import SettingsAdmin
from readingsite.core.money import price
from readingsite.wallet.fraud import review
from readingsite.wallet.models import ApprovalRules


class ApprovalRulesAdmin(SettingsAdmin):
    fields = ["enabled", "reader_daily_fen", "site_daily_fen", "shared_address_waits", "approved_today"]
    readonly_fields = ["approved_today"]

    def save_model(
        self, request: SignedInRequest, rules: ApprovalRules, form: ModelForm, change: bool
    ) -> None:
        rules.save()
        if form.changed_data:
            values = ", ".join(f"{name}={getattr(rules, name)}" for name in form.changed_data)
            Action.log(request.user, Action.Kind.EDIT, rules, values)

    @admin.display(description=_("approved by the rules today"))
    def approved_today(self, rules: ApprovalRules) -> str:
        return price(review.approved_today_fen())
