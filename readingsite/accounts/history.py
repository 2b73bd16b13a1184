"""Finds what the action log says about one thing, and puts it in words."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import Any

from django.apps import apps
from django.contrib.admin.utils import get_fields_from_path
from django.core.exceptions import ValidationError
from django.db.models import Field, Model, QuerySet
from django.utils import timezone
from django.utils.formats import localize
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from readingsite.accounts.models import Action
from readingsite.core.money import price

# Between the parts of an edit's detail. Each part is `field=value`, a field's name, or other text.
SEPARATOR = re.compile(r"(; |, )")
# A row that was edited on its parent's form, such as a plan, and its changed fields.
INLINE = re.compile(r"(?P<row>.*) \((?P<names>[a-z_]+(?: [a-z_]+)*)\)")


def _keys(model: Any, ids: Iterable[Any]) -> list[str]:
    """A row is logged under whichever class held it: a reward or a coupon, a unit or a code."""
    root = [model, *model._meta.get_parent_list()][-1]._meta.concrete_model
    labels = [each._meta.label_lower for each in apps.get_models() if issubclass(each, root)]
    return [f"{label}:{pk}" for pk in ids if pk is not None for label in labels]


def actions_on(obj: Model, related: Iterable[str] = ()) -> QuerySet[Action]:
    """Newest first. `related` are lookup paths to a few other rows whose entries count too."""
    model = type(obj)
    keys = _keys(model, [obj.pk])
    for path in related:
        ids = model._base_manager.filter(pk=obj.pk).values_list(path, flat=True)
        keys += _keys(get_fields_from_path(model, path)[-1].related_model, ids)
    return Action.objects.filter(target_key__in=keys).order_by("-pk")


def actor_in_words(action: Action) -> str:
    return action.actor_name or _("The system")


def detail_in_words(action: Action) -> str:
    """An edit is stored under its fields' names, so that each viewer can get it in their own language."""
    if action.kind != Action.Kind.EDIT:
        return action.detail
    try:
        model = apps.get_model(action.target_key.partition(":")[0])
    except (LookupError, ValueError):
        return action.detail
    return "".join(_part_in_words(part, model) for part in SEPARATOR.split(action.detail))


def _fields(model: type[Model]) -> dict[str, "Field[Any, Any]"]:
    return {field.name: field for field in (*model._meta.fields, *model._meta.many_to_many)}


def _part_in_words(part: str, model: type[Model]) -> str:
    if inline := INLINE.fullmatch(part):
        names = inline["names"].split()
        for fields in (_fields(each.related_model) for each in model._meta.related_objects):
            if fields.keys() >= set(names):
                return f"{inline['row']} ({', '.join(str(fields[name].verbose_name) for name in names)})"
    name, equals, value = part.partition("=")
    field = _fields(model).get(name)
    label = field.verbose_name if field else {"cashiers": _("cashiers")}.get(name)
    if label is None:
        return part
    if not equals:
        return str(capfirst(label))
    if field and not field.is_relation:
        with suppress(ValidationError):
            value = _value_in_words(field, value)
    return _("%(name)s: %(value)s") % {"name": capfirst(label), "value": value}


def _value_in_words(field: "Field[Any, Any]", stored: str) -> str:
    if stored in ("", "None"):
        return "–"
    value = field.to_python(stored)
    if isinstance(value, bool):
        return _("Yes") if value else _("No")
    if field.name.endswith("_fen"):
        return price(value)
    if isinstance(value, datetime) and timezone.is_aware(value):
        value = timezone.localtime(value)
    return str(dict(field.flatchoices).get(value) or localize(value))
