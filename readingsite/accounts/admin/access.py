"""What the admins of accounts and roles share.

Nobody gives more than they have, changes are logged, and roles and permissions are in the viewer's language.
"""

import textwrap
from typing import Any, cast

from django import forms
from django.contrib import admin
from django.contrib.auth.models import Group, Permission
from django.db import transaction
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.utils.text import capfirst
from django.utils.translation import gettext, gettext_lazy
from django.utils.translation import gettext as _
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

from readingsite.accounts.models import Action, User, permission_names
from readingsite.accounts.roles import ROLES
from readingsite.core.outcomes import Text

SWITCHES = ("is_active", "is_staff", "is_superuser")
LISTS = ("groups", "user_permissions", "permissions")
DETAIL_LENGTH = 300

APPS_WITHOUT_PAGES = ["account", "admin", "authtoken", "contenttypes", "mfa", "sessions", "socialaccount"]
VERBS = {
    "add": gettext_lazy("Can add %(name)s"),
    "change": gettext_lazy("Can change %(name)s"),
    "delete": gettext_lazy("Can delete %(name)s"),
    "view": gettext_lazy("Can view %(name)s"),
}


class AccessForm(forms.ModelForm):
    by: User

    def clean(self) -> Any:
        values = self.cleaned_data
        given = {name: values[name] for name in LISTS if name in values}
        if "groups" in given:
            given["groups"] = Permission.objects.filter(group__in=given["groups"])
        beyond = [name for name, each in given.items() if not self.by.has_perms(permission_names(each))]
        if values.get("is_superuser") and not self.by.is_superuser:
            beyond.append("is_superuser")
        for name in beyond:
            self.add_error(name, _("You cannot give a permission that you do not have."))
        return super().clean()


def _access_of(obj: User | Group | None) -> set[str]:
    """In words that read the same in any language, as the log's details do."""
    if obj is None:
        return set()
    if not isinstance(obj, User):
        return permission_names(obj.permissions.all())
    switches = {name.removeprefix("is_") for name in SWITCHES if getattr(obj, name)}
    roles = {f"role:{name}" for name in obj.groups.values_list("name", flat=True)}
    return switches | roles | permission_names(obj.user_permissions.all())


class LoggedAccess(admin.ModelAdmin):
    def get_form(
        self, request: HttpRequest, obj: Model | None = None, change: bool = False, **kwargs: Any
    ) -> Any:
        form: Any = super().get_form(request, obj, change=change, **kwargs)
        form.by = request.user  # The class is made anew for each request.
        return form

    def save_form(self, request: HttpRequest, form: Any, change: bool) -> Any:
        stored = self.model.objects.filter(pk=form.instance.pk).first()
        form.name_before, form.access_before = str(stored or form.instance), _access_of(stored)
        return super().save_form(request, form, change)

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        obj = form.instance
        if form.name_before != str(obj):
            Action.log(cast(User, request.user), Action.Kind.RENAME, obj, f"{form.name_before} → {obj}")
        before, after = form.access_before, _access_of(obj)
        changes = [f"+{each}" for each in sorted(after - before)] + [
            f"−{each}" for each in sorted(before - after)
        ]
        for detail in textwrap.wrap(" ".join(changes), DETAIL_LENGTH, break_on_hyphens=False):
            Action.log(cast(User, request.user), Action.Kind.CHANGE_ACCESS, obj, detail)

    def delete_model(self, request: HttpRequest, obj: Group) -> None:
        self.delete_queryset(request, self.model.objects.filter(pk=obj.pk))

    @transaction.atomic
    def delete_queryset(self, request: HttpRequest, queryset: QuerySet) -> None:
        for obj in queryset:
            Action.log(cast(User, request.user), Action.Kind.DELETE, obj)
        super().delete_queryset(request, queryset)


def role_label(name: str) -> str:
    return gettext(name) if name in ROLES else name


def permission_label(permission: Permission) -> str:
    kind, (verb, _, rest) = permission.content_type, permission.codename.partition("_")
    model = kind.model_class()
    if model is None:
        return str(permission)
    is_standard = verb in VERBS and rest == kind.model
    text = VERBS[verb] % {"name": kind.name} if is_standard else gettext(permission.name)
    return f"{capfirst(model._meta.app_config.verbose_name)} | {text}"


class RoleFilter(admin.RelatedFieldListFilter):
    def field_choices(self, *args: Any, **kwargs: Any) -> list[tuple[str, Text]]:
        return [(key, role_label(str(name))) for key, name in super().field_choices(*args, **kwargs)]


class LabelledChoices(admin.ModelAdmin):
    def formfield_for_manytomany(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        # Django's two-pane picker is only half translated.
        kwargs["widget"] = UnfoldAdminCheckboxSelectMultipleWidget()
        field: Any = super().formfield_for_manytomany(db_field, request, **kwargs)
        if db_field.related_model is Group:
            field.label_from_instance = lambda group: role_label(group.name)
        elif db_field.related_model is Permission:
            useful = field.queryset.exclude(content_type__app_label__in=APPS_WITHOUT_PAGES)
            field.queryset = useful.select_related("content_type")
            field.label_from_instance = permission_label
        return field
