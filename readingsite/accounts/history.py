"""Finds what the action log says about one thing."""

from collections.abc import Iterable
from typing import Any

from django.apps import apps
from django.contrib.admin.utils import get_fields_from_path
from django.db.models import Model, QuerySet

from readingsite.accounts.models import Action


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
