from typing import Any

from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount, SocialApp, SocialToken
from django import forms
from django.contrib import admin, messages
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from rest_framework.authtoken.models import TokenProxy
from unfold.forms import AdminPasswordChangeForm, BaseDialogForm, UserChangeForm, UserCreationForm
from unfold.widgets import UnfoldAdminTextInputWidget

from readingsite.accounts.freezing import set_frozen
from readingsite.accounts.labels import LabelledChoices, RoleFilter, role_label
from readingsite.accounts.models import Action, ApiToken, User
from readingsite.accounts.token_admin import ApiTokenAdmin
from readingsite.core.admin_tools import Admin, ReadOnlyAdmin, confirmed

admin.site.unregister([Group, EmailAddress, SocialAccount, SocialApp, SocialToken, TokenProxy])


class ReasonForm(BaseDialogForm):
    reason = forms.CharField(label=_("Reason"), max_length=200, widget=UnfoldAdminTextInputWidget)


@admin.register(User)
class UserAdmin(LabelledChoices, auth_admin.UserAdmin, Admin):
    form = UserChangeForm
    add_form = UserCreationForm
    change_password_form = AdminPasswordChangeForm
    list_display = ["username", "nickname", "is_staff", "is_frozen", "signup_address", "date_joined"]
    list_filter = ["is_frozen", "is_staff", "is_active", ("groups", RoleFilter)]
    search_fields = ["username", "nickname", "=signup_address"]
    readonly_fields = ["is_frozen", "signup_address", "signup_channel", "date_joined", "last_login"]
    fieldsets = [
        (None, {"fields": ["username", "nickname", "password"]}),
        (_("History"), {"fields": tuple(readonly_fields)}),
        (_("Access"), {"fields": ["is_active", "is_staff", "is_superuser", "groups", "user_permissions"]}),
    ]
    actions_detail = ["freeze", "unfreeze"]

    def offers(self, action_name: str, obj: User) -> bool:
        return obj.is_frozen == (action_name == "unfreeze")

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        # Only what was edited, so that a freeze made a moment ago stands.
        columns = {field.name for field in User._meta.concrete_fields}
        obj.save(update_fields=columns.intersection(form.changed_data) if change else None)

    @confirmed(
        _("Freeze"),
        _("The reader can still read, but cannot win or withdraw."),
        permissions=["accounts.freeze_user"],
        form=ReasonForm,
        icon="ac_unit",
    )
    def freeze(self, request: Any, reader: User, reason: str) -> None:
        set_frozen(reader, True, by=request.user, reason=reason)
        messages.success(request, _("The account is frozen."))

    @confirmed(
        _("Unfreeze"), _("The reader can win and withdraw again."), permissions=["accounts.freeze_user"]
    )
    def unfreeze(self, request: Any, reader: User) -> None:
        set_frozen(reader, False, by=request.user)
        messages.success(request, _("The account is no longer frozen."))


@admin.register(Group)
class GroupAdmin(LabelledChoices, auth_admin.GroupAdmin, Admin):
    list_display = ["role"]

    @admin.display(description=_("role"), ordering="name")
    def role(self, group: Group) -> str:
        return role_label(group.name)


@admin.register(Action)
class ActionAdmin(ReadOnlyAdmin):
    list_display = fields = ["done_at", "who", "kind", "target", "detail"]
    list_filter = ["kind"]
    search_fields = ["actor_name", "target", "detail"]

    @admin.display(description=_("who"))
    def who(self, action: Action) -> Any:
        return action.actor_name or _("(a command)")


admin.site.register(ApiToken, ApiTokenAdmin)
