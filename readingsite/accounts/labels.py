"""Roles and permissions in the viewer's language. The database names them in English."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.models import Group, Permission
from django.utils.text import capfirst
from django.utils.translation import gettext, gettext_lazy, gettext_noop

from readingsite.accounts.roles import ROLES

# Django's words. Having them in our catalogue lets the Chinese call a group a role, as the menu does.
gettext_noop("group")
gettext_noop("groups")
gettext_noop("Groups")
gettext_noop(
    "The groups this user belongs to. A user will get all permissions granted to each of their groups."
)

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
    def field_choices(self, *args: Any, **kwargs: Any) -> list[tuple[str, str]]:
        return [(key, role_label(name)) for key, name in super().field_choices(*args, **kwargs)]


class LabelledChoices(admin.ModelAdmin):
    def formfield_for_manytomany(self, db_field: Any, request: Any, **kwargs: Any) -> Any:
        field: Any = super().formfield_for_manytomany(db_field, request, **kwargs)
        if db_field.related_model is Group:
            field.label_from_instance = lambda group: role_label(group.name)
        elif db_field.related_model is Permission:
            field.queryset = field.queryset.select_related("content_type")
            field.label_from_instance = permission_label
        return field
