"""What the apps' admins share."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ClassVar

from django import forms
from django.contrib import messages
from django.contrib.admin.checks import ModelAdminChecks
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from unfold.admin import ModelAdmin
from unfold.decorators import action
from unfold.forms import BaseDialogForm
from unfold.widgets import UnfoldAdminTextInputWidget

from readingsite.core.channels import clean_tag, share_link
from readingsite.core.money import FenField
from readingsite.core.outcomes import Refused
from readingsite.core.pages import qr_code


def admin_url(obj: Any, view: str = "change") -> str:
    return reverse(f"admin:{obj._meta.app_label}_{obj._meta.model_name}_{view}", args=[obj.pk])


def go_to(request: HttpRequest, url: str) -> HttpResponse:
    if "HX-Request" in request.headers:
        return HttpResponse(headers={"HX-Redirect": url})
    return HttpResponseRedirect(url)


def confirmed(
    title: Any,
    explanation: Any,
    *,
    permissions: list[str],
    form: type[forms.Form] = BaseDialogForm,
    icon: str | None = None,
) -> Callable[[Callable[..., str | None]], Any]:
    """A button on an object's page that asks first, so that only a POST changes anything.

    The method gets (request, obj, **the form's values), and may return a URL to go to.
    """

    def decorate(method: Callable[..., str | None]) -> Any:
        dialog = {"title": title, "description": explanation, "form_class": form, "form_submit_text": title}

        @action(description=title, permissions=permissions, dialog=dialog, icon=icon)
        @wraps(method)
        def view(admin: "Admin", request: HttpRequest, form: forms.Form, object_id: str) -> HttpResponse:
            obj = admin.object_or_404(request, object_id)
            values = {name: value for name, value in form.cleaned_data.items() if not name.startswith("_")}
            url = None
            try:
                url = method(admin, request, obj, **values)
            except Refused as refusal:
                messages.error(request, str(refusal))
            except ValidationError as error:
                messages.error(request, " ".join(error.messages))
            return go_to(request, url or admin_url(obj))

        return view

    return decorate


class Admin(ModelAdmin):
    checks_class = ModelAdminChecks  # unfold's own checks query tables that `migrate` has yet to make.
    formfield_overrides: ClassVar[Any] = {FenField: {"widget": UnfoldAdminTextInputWidget}}
    list_per_page = 50

    def object_or_404(self, request: HttpRequest, object_id: str) -> Any:
        obj = self.get_object(request, object_id)
        if obj is None:
            raise Http404
        return obj

    def offers(self, action_name: str, obj: Any) -> bool:
        """Whether the button makes sense for this object. The function behind it checks again."""
        return True

    def get_actions_detail(self, request: HttpRequest, object_id: str) -> list[Any]:
        actions = super().get_actions_detail(request, object_id)
        obj = self.get_object(request, object_id) if actions else None
        return [each for each in actions if obj and self.offers(each.method.original_function_name, obj)]

    def page(self, request: HttpRequest, template: str, **context: Any) -> TemplateResponse:
        return TemplateResponse(request, template, self.admin_site.each_context(request) | context)


class ReadOnlyAdmin(Admin):
    """For records that only the product writes."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


def share_page(admin: Admin, request: HttpRequest, object_id: str) -> HttpResponse:
    obj = admin.object_or_404(request, object_id)
    typed = request.GET.get("ch", "").strip()
    link = share_link(obj.get_absolute_url(), clean_tag(typed))
    return admin.page(
        request,
        "admin/share.html",
        title=_("Share “%(title)s”") % {"title": obj},
        typed=typed,
        bad_tag=bool(typed and not clean_tag(typed)),
        link=link,
        qr_code=qr_code(link),
        back=admin_url(obj),
    )
