"""Issuing and revoking API tokens."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpResponse, HttpResponseRedirect
from django.urls import path
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminTextInputWidget

from readingsite.accounts.models import Action, ApiToken, User
from readingsite.core.admin_tools import ReadOnlyAdmin


class IssueForm(forms.Form):
    username = forms.CharField(
        label=_("Account"),
        help_text=_(
            "The token can do all that this account can. Give a shop an account with the cashier role."
        ),
        widget=UnfoldAdminTextInputWidget,
    )

    def __init__(self, data: Any, *, by: User) -> None:
        super().__init__(data)
        self.by = by

    def clean_username(self) -> User:
        user = User.objects.filter(username=self.cleaned_data["username"], is_active=True).first()
        if user is None:
            raise forms.ValidationError(_("No active account has this username."))
        if not self.by.has_perms(user.get_all_permissions()):
            raise forms.ValidationError(_("This account can do things that you cannot."))
        if ApiToken.objects.filter(user=user).exists():
            raise forms.ValidationError(_("This account has a token. Revoke that one first."))
        return user


class ApiTokenAdmin(ReadOnlyAdmin):
    """A token is shown once. It is also its row's key, so the usual pages, which print keys, are left out."""

    def get_urls(self) -> list[Any]:
        return [path("", self.admin_site.admin_view(self.tokens), name="accounts_apitoken_changelist")]

    def tokens(self, request: Any) -> HttpResponse:
        verb = "view" if request.method != "POST" else "delete" if "revoke" in request.POST else "add"
        if not request.user.has_perms(["accounts.view_apitoken", f"accounts.{verb}_apitoken"]):
            raise PermissionDenied
        if verb == "delete":
            self.revoke(request)
            return HttpResponseRedirect(request.path)
        form = IssueForm(request.POST if verb == "add" else None, by=request.user)
        key = None
        if form.is_valid():
            with transaction.atomic():
                key = ApiToken.objects.create(user=form.cleaned_data["username"]).key
                Action.log(request.user, Action.Kind.ISSUE_TOKEN, form.cleaned_data["username"])
        rows = ApiToken.objects.order_by("-created").values("user__username", "created")
        page = Paginator(rows, 100).get_page(request.GET.get("page"))
        return self.page(request, "admin/tokens.html", title=_("API tokens"), form=form, key=key, page=page)

    @transaction.atomic
    def revoke(self, request: Any) -> None:
        for token in ApiToken.objects.filter(user__username=request.POST["revoke"]):
            Action.log(request.user, Action.Kind.REVOKE_TOKEN, token.user)
            token.delete()
            messages.success(request, _("The token has been revoked."))
