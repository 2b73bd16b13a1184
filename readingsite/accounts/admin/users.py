"""The admin's pages for accounts."""

from typing import Any, cast

from allauth.account.models import EmailAddress
from django.contrib import admin, messages
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group
from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.forms import BaseFormSet, ModelForm
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext_lazy as _
from unfold.forms import AdminPasswordChangeForm, UserCreationForm

from readingsite.accounts.admin.access import AccessForm, LabelledChoices, LoggedAccess, RoleFilter
from readingsite.accounts.admin.finding import FindsReaders
from readingsite.accounts.doubts import doubt_staff_access
from readingsite.accounts.models import Action, SignedInRequest, User
from readingsite.accounts.roles import CASHIER, MORE_POWER, admin_permissions, lacks_staff_status, set_frozen
from readingsite.accounts.sign_in import two_factor
from readingsite.accounts.sign_in.support_link import give_link, takes_a_link
from readingsite.adminkit.base import admin_url
from readingsite.adminkit.confirming import ReasonForm, confirmed
from readingsite.core.outcomes import Outcome, Refused, Text
from readingsite.core.text import tidy

WAYS_IN = ["phone", "proved_address", "is_verified", "second_factor"]
HISTORY = ["is_frozen", "signup_address", "signup_channel", "date_joined", "last_login"]


def _may_act_on(request: HttpRequest, account: User | None) -> bool:
    return account is None or cast(User, request.user).may_act_on(account)


class AccountForm(AccessForm):
    def clean_username(self) -> str:
        typed = self.cleaned_data["username"]
        return typed if typed == self.instance.username else tidy(typed)


class NewAccountForm(UserCreationForm):
    def clean_username(self) -> str:
        return tidy(self.cleaned_data["username"])


class AttentionFilter(admin.SimpleListFilter):
    title = _("needs attention")
    parameter_name = "attention"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, Text]]:
        return [("twins", _("Same name as another account")), ("no_staff", _("A role but no staff status"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> QuerySet[User]:
        if self.value() == "twins":
            shared = User.objects.values("username_key").annotate(n=Count("username_key")).filter(n__gt=1)
            return queryset.filter(username_key__in=shared.values("username_key"))
        if self.value() == "no_staff":
            holders = Group.objects.exclude(name=CASHIER).values("user")
            return queryset.filter(Q(pk__in=holders) | Q(is_superuser=True), is_staff=False)
        return queryset


class UserAdmin(LabelledChoices, LoggedAccess, auth_admin.UserAdmin, FindsReaders):  # type: ignore[misc]
    reader_field = "pk"
    form = AccountForm
    add_form = NewAccountForm
    change_password_form = AdminPasswordChangeForm
    list_display = ["account", "is_staff", "is_frozen", "signup_address", "date_joined"]
    list_filter = [
        "is_frozen",
        "is_verified",
        "is_staff",
        "is_active",
        ("groups", RoleFilter),
        AttentionFilter,
    ]
    search_fields = ["username", "nickname", "=signup_address", "=email"]
    readonly_fields = ["password_state", "password_link", "twins", "no_staff", *WAYS_IN, *HISTORY]
    actions_detail = ["freeze", "unfreeze", "one_time_link", "reset_two_factor"]

    def get_fieldsets(self, request: HttpRequest, obj: User | None = None) -> Any:
        if obj is None:
            return super().get_fieldsets(request)
        password = "password_link" if self.has_change_permission(request, obj) else "password_state"
        notes = ["twins"] * bool(self.twins(obj)) + ["no_staff"] * lacks_staff_status(obj)
        return [
            (None, {"fields": ["username", *notes, "nickname", password]}),
            (_("Ways in"), {"fields": WAYS_IN}),
            (_("History"), {"fields": HISTORY}),
            (
                _("Access"),
                {"fields": ["is_active", "is_staff", "is_superuser", "groups", "user_permissions"]},
            ),
        ]

    @admin.display(description=_("password"))
    def password_state(self, user: User) -> Text:
        return _("Has a password.") if user.has_usable_password() else _("No password set.")

    @admin.display(description=_("password"))
    def password_link(self, user: User) -> str:
        url = reverse("admin:auth_user_password_change", args=[user.pk])
        return format_html(
            '{} <a class="rs-link" href="{}">{}</a>', self.password_state(user), url, _("Reset password")
        )

    @admin.display(description=_("E-mail address"))
    def proved_address(self, user: User) -> str:
        return str(EmailAddress.objects.get_verified(user) or "-")

    @admin.display(description=_("Two-factor sign-in"), boolean=True)
    def second_factor(self, user: User) -> bool:
        return bool(two_factor.app_of(user))

    @admin.display(description=_("Same name as another account"))
    def twins(self, user: User) -> str:
        others = User.objects.filter(username_key=user.username_key or "").exclude(pk=user.pk)
        return format_html_join(
            ", ", '<a class="rs-link" href="{}">{}</a>', ((admin_url(o), o) for o in others)
        )

    @admin.display(description=_("A role but no staff status"))
    def no_staff(self, user: User) -> Text:
        return _(
            "This account cannot open the admin until “Staff status” is ticked. It can still use the API."
        )

    @admin.display(description=_("account"), ordering="username")
    def account(self, user: User) -> str:
        return user.label

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest) -> bool:
        # Filtering the list by a token's first letters would spell it out.
        return not lookup.startswith("auth_token") and super().lookup_allowed(lookup, value, request)

    def has_change_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return super().has_change_permission(request, obj) and _may_act_on(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        """An account goes only by erasure. Deleting its row would leave its name and payees behind."""
        return False

    def save_model(self, request: HttpRequest, obj: User, form: ModelForm, change: bool) -> None:
        # Only what was edited, so that a freeze made a moment ago stands.
        columns = {field.name for field in User._meta.concrete_fields}
        obj.save(update_fields=columns.intersection(form.changed_data) if change else None)

    def save_related(
        self, request: HttpRequest, form: ModelForm, formsets: list[BaseFormSet], change: bool
    ) -> None:
        user = form.instance
        had_a_role = bool(admin_permissions(user))
        form.save_m2m()
        if (
            not had_a_role
            and not user.is_staff
            and "is_staff" not in form.changed_data
            and admin_permissions(user)
        ):
            user.is_staff = True
            user.save(update_fields=["is_staff"])
            messages.info(request, _("Staff status was turned on too, since this role works in the admin."))
        super().save_related(request, form, formsets, change)

    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> HttpResponse:
        if request.method != "POST":
            return super().user_change_password(request, id, form_url)
        with transaction.atomic():
            by, before = cast(User, request.user), self.get_object(request, id)
            response = super().user_change_password(request, id, form_url)
            if before and not User.objects.filter(pk=before.pk, password=before.password).exists():
                Action.log(by, Action.Kind.RESET_PASSWORD, before)
                doubt_staff_access(before, by=by)
        return response

    def offers(self, action_name: str, obj: User) -> bool:
        if action_name == "one_time_link":
            return takes_a_link(obj)
        if action_name == "reset_two_factor":
            return self.second_factor(obj)
        return obj.is_frozen == (action_name == "unfreeze")

    def get_actions_detail(self, request: HttpRequest, object_id: str) -> list[Any]:
        user = self.get_object(request, object_id)
        allowed = user and user != request.user and _may_act_on(request, user)
        return super().get_actions_detail(request, object_id) if allowed else []

    @confirmed(
        _("Freeze"),
        _("The account can still read, but cannot win, withdraw or use any staff role."),
        permissions=["accounts.freeze_user"],
        form=ReasonForm,
        icon="ac_unit",
    )
    def freeze(self, request: SignedInRequest, reader: User, reason: str) -> None:
        set_frozen(reader, True, by=request.user, reason=reason)
        messages.success(request, _("The account is frozen."))

    @confirmed(
        _("Unfreeze"), _("The reader can win and withdraw again."), permissions=["accounts.freeze_user"]
    )
    def unfreeze(self, request: SignedInRequest, reader: User) -> None:
        set_frozen(reader, False, by=request.user)
        messages.success(request, _("The account is no longer frozen."))

    @confirmed(
        _("Give a one-time link"),
        _(
            "Whoever opens the link within 24 hours can set this account's password. "
            "Its withdrawals then wait for finance. "
            "Write down how you know that the person asking owns it."
        ),
        permissions=["accounts.give_link"],
        form=ReasonForm,
        icon="link",
    )
    def one_time_link(self, request: SignedInRequest, reader: User, reason: str) -> None:
        link = give_link(reader, by=request.user, reason=reason)
        advice = _("Send this link to the reader. It is shown only now, and any earlier one no longer works.")
        messages.success(
            request, format_html('{} <code class="rs-code" id="new-link">{}</code>', advice, link)
        )

    @confirmed(
        _("Reset two-factor sign-in"),
        _("Their app and recovery codes stop working. Whoever has their password can then set up another."),
        permissions=["accounts.change_user"],
        form=ReasonForm,
        icon="phonelink_erase",
    )
    def reset_two_factor(self, request: SignedInRequest, user: User, reason: str) -> None:
        if not request.user.may_act_on(user):
            raise Refused(Outcome.FORBIDDEN, MORE_POWER)
        if user == request.user:
            raise Refused(Outcome.FORBIDDEN)
        two_factor.reset(user, by=request.user, reason=reason)
        doubt_staff_access(user, by=request.user)
        messages.success(request, _("They can now sign in with their password and set up another app."))
