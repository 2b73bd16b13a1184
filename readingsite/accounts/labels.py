"""Roles and permissions in the viewer's language. The database names them in English."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.models import Group, Permission
from django.utils.text import capfirst
from django.utils.translation import gettext, gettext_lazy
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

from readingsite.accounts.roles import ROLES

APPS_WITHOUT_PAGES = ["account", "admin", "authtoken", "contenttypes", "mfa", "sessions", "socialaccount"]
VERBS = {
    "add": gettext_lazy("Can add %(name)s"),
    "change": gettext_lazy("Can change %(name)s"),
    "delete": gettext_lazy("Can delete %(name)s"),
    "view": gettext_lazy("Can view %(name)s"),
}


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
    def field_choices(self, *args: Any, **kwargs: Any) -> list[tuple[str, Any]]:
        return [(key, role_label(str(name))) for key, name in super().field_choices(*args, **kwargs)]


class LabelledChoices(admin.ModelAdmin):
    def formfield_for_manytomany(self, db_field: Any, request: Any = None, **kwargs: Any) -> Any:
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
