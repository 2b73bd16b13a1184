from functools import partial
from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Model
from django.db.models.signals import post_delete, post_save, pre_save


def delete_unused_files(model: Any, field: str) -> None:
    """A file that is replaced, cleared or loses its row will be deleted, unless another row has it."""
    stored = f"_stored_{field}"

    def delete(name: str) -> None:
        if name and not model.objects.filter(**{field: name}).exists():
            default_storage.delete(name)

    def before_save(instance: Model, **kwargs: Any) -> None:
        names = model.objects.filter(pk=instance.pk).values_list(field, flat=True)
        setattr(instance, stored, instance.pk and names.first())

    def after_save(instance: Model, **kwargs: Any) -> None:
        if (name := getattr(instance, stored)) and name != getattr(instance, field).name:
            transaction.on_commit(partial(delete, name))

    def after_delete(instance: Model, **kwargs: Any) -> None:
        transaction.on_commit(partial(delete, getattr(instance, field).name))

    pre_save.connect(before_save, model, weak=False)
    post_save.connect(after_save, model, weak=False)
    post_delete.connect(after_delete, model, weak=False)
