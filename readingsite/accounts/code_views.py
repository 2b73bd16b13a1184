"""One screen that sends a code and takes it: to sign in or up by phone, or to add a phone or an address."""

from typing import Any

from allauth.account.decorators import reauthentication_required
from allauth.account.internal.flows.email_verification import verify_email
from allauth.account.internal.flows.login import record_authentication
from allauth.account.mixins import NextRedirectMixin, RedirectAuthenticatedUserMixin
from allauth.account.models import EmailAddress
from allauth.account.utils import perform_login
from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.generic import FormView

from readingsite.accounts import codes, phones
from readingsite.accounts.password_views import entrance
from readingsite.accounts.ways_in import View, only_with
from readingsite.core.folding import fold
from readingsite.core.outcomes import Outcome, Refused

SENT_BEFORE = _("A code was sent a moment ago. Type that one, or wait a minute to get another.")


class CodeForm(forms.Form):
    code = forms.CharField(
        label=_("Six-digit code"),
        required=False,
        max_length=20,
        widget=forms.TextInput({"inputmode": "numeric", "autocomplete": "one-time-code"}),
    )

    @property
    def recipient(self) -> Any:
        return next(field for field in self if field.name != "code")


class PhoneForm(CodeForm):
    phone = forms.CharField(
        label=_("Phone number"), max_length=40, widget=forms.TelInput({"autocomplete": "tel"})
    )

    def clean_phone(self) -> str:
        return phones.clean_phone(self.cleaned_data["phone"])


class TypedEmailField(forms.EmailField):
    """Takes the full-width @ and full stop of a Chinese keyboard, which a browser's own field refuses."""

    widget = forms.TextInput({"inputmode": "email", "autocomplete": "email", "autocapitalize": "none"})

    def to_python(self, value: Any) -> str:
        return fold(value or "").replace("。", ".")


class AddressForm(CodeForm):
    email = TypedEmailField(label=_("E-mail address"), max_length=254)


class CodeScreen(NextRedirectMixin, FormView):
    request: Any

    def proved(self, recipient: str) -> HttpResponse:
        raise NotImplementedError

    def form_valid(self, form: CodeForm) -> HttpResponse:
        recipient, code = form.cleaned_data[form.recipient.name], form.cleaned_data["code"]
        try:
            if code and "send" not in self.request.POST:
                codes.use(recipient, code, by=self.request.META.get("CSRF_COOKIE", ""))
                return self.proved(recipient)
            notice = Outcome.CODE_SENT.detail if codes.send(self.request, recipient) else SENT_BEFORE
        except Refused as refusal:
            form.add_error("code" if refusal.outcome is Outcome.WRONG_CODE else None, str(refusal))
            # As on any form, a slip in typing is a 200.
            status = refusal.outcome.status if refusal.outcome.status >= 429 else 200
            return self.render_to_response(self.get_context_data(form=form), status=status)
        waiting = type(form)(initial={form.recipient.name: form.recipient.value()})
        waiting.fields["code"].widget.attrs["autofocus"] = True
        return self.render_to_response(self.get_context_data(form=waiting, notice=notice))

    def get_default_success_url(self) -> str:
        return self.request.path


class PhoneSignIn(RedirectAuthenticatedUserMixin, CodeScreen):
    template_name = "account/phone_sign_in.html"
    form_class = PhoneForm

    def proved(self, recipient: str) -> HttpResponse:
        user = phones.account_for(self.request, recipient)
        record_authentication(self.request, user, "code")
        return perform_login(self.request, user, redirect_url=self.get_success_url())

    def get_default_success_url(self) -> str:
        return "/"


class ChangePhone(CodeScreen):
    template_name = "account/phone_change.html"
    form_class = PhoneForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(present=phones.masked(self.request.user.phone), **kwargs)

    def proved(self, recipient: str) -> HttpResponse:
        phones.set_phone(self.request.user, recipient)
        messages.success(self.request, _("You can now sign in with this number."))
        return redirect(self.get_success_url())


class ChangeAddress(CodeScreen):
    template_name = "account/email_change.html"
    form_class = AddressForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(
            present=EmailAddress.objects.get_verified(self.request.user), **kwargs
        )

    def proved(self, recipient: str) -> HttpResponse:
        user = self.request.user
        if EmailAddress.objects.filter(email=recipient, verified=True).exclude(user=user).exists():
            raise Refused(Outcome.WRONG_STATE, _("This address belongs to another account."))
        known = EmailAddress.objects.filter(user=user, email=recipient).first()
        verify_email(self.request, known or EmailAddress(user=user, email=recipient))
        return redirect(self.get_success_url())


def _for_its_owner(view: View) -> View:
    """Whoever sets a number or an address can sign in with it, so an old session is not enough."""
    return never_cache(login_required(reauthentication_required(view, app="ways_in")))


phone_sign_in = only_with("SMS_URL", entrance(PhoneSignIn.as_view()))
change_phone = only_with("SMS_URL", _for_its_owner(ChangePhone.as_view()))
change_address = only_with("EMAIL_URL", _for_its_owner(ChangeAddress.as_view()))
