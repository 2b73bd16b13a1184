"""The page on which a campaign starts from what it is for. It ends in an ordinary draft."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminIntegerFieldWidget, UnfoldAdminTextInputWidget

from articles.models import Article
from readingsite.adminkit.base import Admin, admin_url
from readingsite.adminkit.forms import Bounded
from readingsite.campaigns import purposes, steps
from readingsite.campaigns.admin.forms import free_slug
from readingsite.campaigns.models import DAY, MOST_DAYS, Campaign
from readingsite.campaigns.purposes import Brief, Purpose
from readingsite.core.money import YuanFormField
from readingsite.rewards.admin.tasks import OneArticle
from readingsite.rewards.models import Reward

ABOUT = {
    Purpose.HABIT: _("A red packet each day, for three minutes of reading anything."),
    Purpose.STREAK: _("A red packet each day, and a bonus for reading on most of the days in a row."),
    Purpose.SPONSORED: _("An equal share for each reader who reads one article to the end."),
}


class StartForm(Bounded, forms.Form):
    article = forms.ModelChoiceField(Article.objects.all(), label=_("Article"))
    budget_fen = YuanFormField(
        label=_("Budget (¥)"), help_text=_("It will never cost more."), widget=UnfoldAdminTextInputWidget
    )
    days = forms.IntegerField(
        label=_("Days"),
        help_text=_("From today. You can move them in the draft."),
        initial=7,
        min_value=1,
        max_value=MOST_DAYS,
        widget=UnfoldAdminIntegerFieldWidget,
    )
    readers = forms.IntegerField(
        label=_("Expected readers"), min_value=1, max_value=10**8, widget=UnfoldAdminIntegerFieldWidget
    )

    def __init__(self, admin: Admin, purpose: Purpose, data: QueryDict | None) -> None:
        super().__init__(data)
        self.purpose = purpose
        if purpose == Purpose.SPONSORED:
            article: Any = self.fields["article"]
            article.widget = OneArticle(Reward._meta.get_field("article"), admin.admin_site)
            article.widget.choices = article.choices
        else:
            del self.fields["article"]
            self.fields["readers"].help_text = _("On an ordinary day. A guess will do.")

    def clean_days(self) -> int:
        if self.purpose == Purpose.STREAK and self.cleaned_data["days"] < 2:
            raise forms.ValidationError(_("A streak needs at least two days."))
        return self.cleaned_data["days"]

    def clean(self) -> None:
        if not self.errors:
            self.brief = Brief(self.purpose, **self.cleaned_data)
            self.plans = purposes.plans_for(self.brief)


@transaction.atomic
def _save(form: StartForm) -> Campaign:
    brief, today = form.brief, timezone.localdate()
    draft = Campaign.objects.create(
        title=purposes.title_for(brief),
        slug=free_slug(today),
        starts_on=today,
        ends_on=today + DAY * (brief.days - 1),
        budget_fen=brief.budget_fen,
    )
    steps.add_plans(draft, form.plans)
    return draft


def start_page(admin: Admin, request: HttpRequest) -> HttpResponse:
    if not admin.has_add_permission(request):
        raise PermissionDenied
    chosen, form = request.GET.get("for"), None
    if chosen in Purpose.values:
        form = StartForm(admin, Purpose(chosen), request.POST if request.method == "POST" else None)
    if form and form.is_valid():
        draft = _save(form)
        admin.log_addition(request, draft, [{"added": {}}])
        messages.success(request, _("The draft is ready. Check it, change what you like, and publish it."))
        for caveat in purposes.caveats(form.brief, form.plans):
            messages.warning(request, caveat)
        return redirect(admin_url(draft))
    context = {"purposes": ABOUT, "chosen": chosen, "form": form}
    return admin.page(request, "admin/campaigns/start.html", title=_("What is it for?"), **context)
