"""allauth's password pages, made to survive a second tap."""

from contextlib import suppress
from datetime import timedelta
from typing import Any

from allauth.account import forms, views
from allauth.account.adapter import get_adapter
from allauth.account.utils import perform_login
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db import IntegrityError
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.translation import gettext as _

from readingsite.accounts.models import NAME_TAKEN, User
from readingsite.accounts.sign_in.fresh_proof import for_its_owner, recent_proofs
from readingsite.accounts.sign_in.phone import stored_form
from readingsite.accounts.sign_in.ways import entrance
from readingsite.core.outcomes import Refused

# Any older, and a taken name is somebody else's, whose limit on wrong passwords must not be spent.
REPEAT_WITHIN = timedelta(minutes=10)


class NameOrNumberForm(forms.LoginForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if settings.SMS_URL:
            field = self.fields["login"]
            field.label = field.widget.attrs["placeholder"] = _("Username or phone number")

    def user_credentials(self) -> dict[str, Any]:
        """A phone number stands for its account's name, which a reader who came by phone never chose."""
        credentials = super().user_credentials()
        typed = self.cleaned_data["login"]
        if (phone := stored_form(typed)) and not User.objects.named(typed):
            owner = User.objects.filter(phone=phone).first()
            # A stranger's number also gets one limit on wrong passwords, under what cannot be a name.
            credentials["username"] = owner.username if owner else f"phone:{phone}"
        return credentials


class SignUp(views.SignupView):
    def form_valid(self, form: BaseForm) -> HttpResponse:
        try:
            return super().form_valid(form)
        except Refused as refusal:
            form.add_error(None, str(refusal))
            return self.form_invalid(form)
        except IntegrityError:
            if not User.objects.named(form.cleaned_data["username"]):
                raise
            form.add_error("username", NAME_TAKEN)
            return self.form_invalid(form)

    def form_invalid(self, form: Any) -> HttpResponse:
        """The name and password of an account just made are a repeat, and sign in."""
        name, password = form.data.get("username", ""), form.cleaned_data.get("password1")
        since = timezone.now() - REPEAT_WITHIN
        if password and any(user.date_joined > since for user in User.objects.named(name)):
            with suppress(ValidationError):  # Too many wrong passwords.
                if user := get_adapter().authenticate(self.request, username=name, password=password):
                    return perform_login(self.request, user, redirect_url=self.get_success_url())
        return super().form_invalid(form)


class ChangePassword(views.PasswordChangeView):
    def get_form(self, form_class: Any = None) -> Any:
        """A code to the phone stands in for the old password. Staff must have given their app's too."""
        form = super().get_form(form_class)
        needed = {"code", "mfa"} if form.user.has_any_power() else {"code"}
        if needed <= recent_proofs(self.request):
            form.fields.pop("oldpassword", None)
        return form

    def form_invalid(self, form: Any) -> HttpResponse:
        repeat = set(form.errors) == {"oldpassword"} and form.user.check_password(
            form.cleaned_data["password1"]
        )
        if not repeat:
            return super().form_invalid(form)
        messages.success(self.request, _("That is already your password."))
        return redirect(self.get_success_url())


login = entrance(views.LoginView.as_view(form_class=NameOrNumberForm))
signup = entrance(SignUp.as_view())
password_change = ChangePassword.as_view()


def password_set(request: HttpRequest) -> HttpResponse:
    """A first password would itself be proof, so an old session cannot set one."""
    has_one = request.user.is_authenticated and request.user.has_usable_password()
    return (views.password_set if has_one else for_its_owner(views.password_set))(request)
