"""What the apps' admins share."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, ClassVar

from django.contrib import messages
from django.contrib.admin.checks import ModelAdminChecks
from django.contrib.admin.options import IncorrectLookupParameters
from django.contrib.admin.utils import unquote
from django.contrib.admin.views import main
from django.contrib.contenttypes.models import ContentType
from django.contrib.contenttypes.views import shortcut
from django.core.exceptions import ObjectDoesNotExist, PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import Model
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils import translation
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from unfold.admin import ModelAdmin
from unfold.views import ChangeList
from unfold.widgets import UnfoldAdminTextInputWidget

from readingsite.adminkit.forms import GuardedForm, mixed, validate_year
from readingsite.core.channels import clean_tag, cover_url, share_link
from readingsite.core.db import lock_row
from readingsite.core.money import FenField
from readingsite.core.outcomes import Text
from readingsite.core.pages import QR_SCALE, qr_code

# What other pages link to, as in "this reader's wins".
LINKED_FILTERS = {f"{name}__id__exact" for name in ("article", "batch", "reader")}
ADMIN_PAGE = re.compile(r"/admin/[a-z0-9/]*")

Fieldsets = list[tuple[Text | None, dict[str, Any]]]


def admin_url(obj: Model, view: str = "change") -> str:
    return reverse(f"admin:{obj._meta.app_label}_{obj._meta.model_name}_{view}", args=[obj.pk])


def _back_or(request: HttpRequest, response: HttpResponse) -> HttpResponse:
    """Save leads back to the admin's page that asked for it with `?then=`."""
    then = request.GET.get("then", "")
    return redirect(then) if "_save" in request.POST and ADMIN_PAGE.fullmatch(then) else response


class OfferedList(ChangeList):
    """Django would filter by any column, and so spell out a hidden one letter by letter."""

    def get_filters(self, request: HttpRequest) -> tuple[Any, ...]:
        filters = super().get_filters(request)
        if filters[2].keys() - LINKED_FILTERS:  # What no filter on the page has taken.
            raise IncorrectLookupParameters
        return filters

    def get_ordering_field(self, field_name: Any) -> Any:
        is_offered = self.sortable_by is None or field_name in self.sortable_by
        return super().get_ordering_field(field_name) if is_offered else None


class Admin(ModelAdmin):
    checks_class = ModelAdminChecks  # unfold's own checks query tables that `migrate` has yet to make.
    formfield_overrides: ClassVar[Any] = {FenField: {"widget": UnfoldAdminTextInputWidget}}
    list_per_page = 50

    def get_object(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().get_object(*args, **kwargs)
        except OverflowError:  # SQLite, given a huge number for a key that is a link to a parent.
            return None

    def object_or_404(self, request: HttpRequest, object_id: str) -> Any:
        obj = self.get_object(request, object_id)
        if obj is None:
            raise Http404
        return obj

    def get_form(self, *args: Any, **kwargs: Any) -> Any:
        return mixed(GuardedForm, super().get_form(*args, **kwargs))

    def get_formsets_with_inlines(self, *args: Any, **kwargs: Any) -> Iterator[Any]:
        for formset, inline in super().get_formsets_with_inlines(*args, **kwargs):
            formset.form = mixed(GuardedForm, formset.form)
            yield formset, inline

    def changeform_view(
        self, request: HttpRequest, object_id: str | None = None, *args: Any, **kwargs: Any
    ) -> Any:
        """Two saves take turns, so the second sees the first."""
        if request.method == "POST":
            self.work_ahead(request, object_id)
        if request.method != "POST" or not object_id:
            return super().changeform_view(request, object_id, *args, **kwargs)
        with transaction.atomic():
            if obj := self.get_object(request, unquote(object_id)):
                # Not its parent's row: winners need a reward's, and would queue behind this request.
                lock_row(self.model, obj.pk)
            return super().changeform_view(request, object_id, *args, **kwargs)

    def response_add(
        self, request: HttpRequest, obj: Any, post_url_continue: str | None = None
    ) -> HttpResponse:
        return _back_or(request, super().response_add(request, obj, post_url_continue))

    def response_change(self, request: HttpRequest, obj: Any) -> HttpResponse:
        return _back_or(request, super().response_change(request, obj))

    def work_ahead(self, request: HttpRequest, object_id: str | None) -> None:
        """Lets a field do its slow work, such as shrinking a picture, before the row is locked and read."""
        obj = self.get_object(request, unquote(object_id)) if object_id else None
        if not (
            obj and self.has_change_permission(request, obj)
            if object_id
            else self.has_add_permission(request)
        ):
            return
        shown = [self.get_form(request, obj, change=bool(obj))]
        if request.FILES:
            shown += [formset.form for formset, _inline in self.get_formsets_with_inlines(request, obj)]
        fields = {name: field for form in shown for name, field in form.base_fields.items()}
        for name, value in (*request.POST.items(), *request.FILES.items()):
            if work := getattr(fields.get(name.rpartition("-")[2]), "work_ahead", None):
                work(value)

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        """Only what the fields can hold. Django hands the address's text straight to the widgets."""
        given, initial = super().get_changeform_initial_data(request), {}
        for field in (*self.opts.fields, *self.opts.many_to_many):
            if field.name in given and (form_field := field.formfield()):
                with suppress(ValidationError, OverflowError):
                    value = form_field.clean(given[field.name])
                    validate_year(value)
                    initial[field.name] = value
        return initial

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[main.ChangeList]:
        return OfferedList

    def get_changelist_instance(self, request: HttpRequest) -> ChangeList:
        try:
            changelist = super().get_changelist_instance(request)
            len(changelist.result_list)  # A list that counts nothing has not tried its filters yet.
        except (IncorrectLookupParameters, OverflowError, ValueError) as error:
            if not request.GET:
                raise
            messages.error(request, _("That filter or page is not valid, so the whole list is shown."))
            raise IncorrectLookupParameters from error
        return changelist

    def construct_change_message(self, *args: Any, **kwargs: Any) -> Any:
        """History translates a field's stored label, and the catalogue has it without its capital."""
        message = super().construct_change_message(*args, **kwargs)
        with translation.override(None):
            names = [str(field.verbose_name) for field in (*self.opts.fields, *self.opts.many_to_many)]
        by_label = {capfirst(name): name for name in names}
        for changed in (part["changed"] for part in message if "changed" in part):
            changed["fields"] = [by_label.get(label, label) for label in changed["fields"]]
        return message

    def link_warning(self, obj: Any) -> Text:
        """Why readers cannot follow the object's link yet, if so."""
        return ""

    def offers(self, action_name: str, obj: Any) -> bool:
        """Whether the button makes sense for this object. The function behind it checks again."""
        return True

    def get_actions_detail(self, request: HttpRequest, object_id: str) -> list[Any]:
        actions = super().get_actions_detail(request, object_id)
        obj = self.get_object(request, object_id) if actions else None
        return [each for each in actions if obj and self.offers(each.method.original_function_name, obj)]

    def page(self, request: HttpRequest, template: str, **context: object) -> TemplateResponse:
        return TemplateResponse(request, template, self.admin_site.each_context(request) | context)


class ReadOnlyAdmin(Admin):
    """For records that only the product writes."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False


class SettingsAdmin(Admin):
    """For a table of one row, which need not be stored yet. Its list leads straight to it."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Model | None:
        return (self.model._default_manager.first() or self.model(pk=1)) if object_id == "1" else None

    def changelist_view(self, request: HttpRequest, extra_context: object = None) -> HttpResponse:
        if not self.has_view_or_change_permission(request):
            raise PermissionDenied
        return redirect(admin_url(self.model(pk=1)))


def share_page(admin: Admin, request: HttpRequest, object_id: str) -> HttpResponse:
    obj = admin.object_or_404(request, object_id)
    typed = request.GET.get("ch", "").strip()
    # An article may be read on its publisher's own page.
    link = share_link(getattr(obj, "read_url", obj.get_absolute_url)(), clean_tag(typed))
    return admin.page(
        request,
        "admin/share.html",
        title=_("Share “%(title)s”") % {"title": obj},
        warning=admin.link_warning(obj),
        typed=typed,
        bad_tag=bool(typed and not clean_tag(typed)),
        link=link,
        qr_code=qr_code(link),
        qr_scale=QR_SCALE,
        subject=obj,
        channel=clean_tag(typed),
        cover_url=cover_url(obj),
        back=admin_url(obj),
    )


def view_on_site(request: HttpRequest, content_type_id: str, object_id: str) -> HttpResponse:
    """Django's own tells any staff account where any object is, even a link-only reward."""
    try:
        kind = ContentType.objects.get(pk=content_type_id)
    except (ObjectDoesNotExist, ValueError) as error:
        raise Http404 from error
    if not any(request.user.has_perm(f"{kind.app_label}.{verb}_{kind.model}") for verb in ("view", "change")):
        raise PermissionDenied
    return shortcut(request, content_type_id, object_id)
