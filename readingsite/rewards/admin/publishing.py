"""What the admins of rewards and campaigns share: a draft, its buttons, its figures, a preview and a link."""

from collections.abc import Callable, Collection
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import Model
from django.forms import BaseInlineFormSet, ModelForm
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import URLPattern, path, reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST
from unfold.decorators import action

from readingsite.accounts.sign_in.ways import ways_in_context
from readingsite.adminkit.base import Admin, admin_url, share_page
from readingsite.core.money import FenField, price
from readingsite.core.outcomes import Refused
from readingsite.core.pages import site_context
from readingsite.rewards.admin.objections import Objection, objections
from readingsite.rewards.admin.tasks import TaskForm

DRAFT = "draft"


def in_yuan(model: type[Model]) -> dict[str, Callable[[str], str]]:
    """For amounts that are shown but cannot be edited."""
    names = [field.name for field in model._meta.fields if isinstance(field, FenField)]
    return dict.fromkeys(names, lambda shown: price(int(shown)) if shown.isdigit() else shown)


class PublishingAdmin(Admin):
    """For a model whose `status` is "draft" until it is published."""

    actions = None
    change_form_outer_before_template = "admin/rewards/above_form.html"
    change_form_outer_after_template = "admin/rewards/preview.html"
    panel_template: str
    actions_detail_hide_default = True  # The bar is full, so the panel has those links.
    warn_unsaved_form = True
    # The statuses in which each button is shown. The rest always are.
    OFFERED: dict[str, Collection[str]] = {}

    def panel(self, obj: Any) -> dict[str, Any]:
        """The context of the figures above the form."""
        raise NotImplementedError

    def terms_of(self, obj: Any) -> Collection[Any]:
        """The rewards or plans that publishing it would fix."""
        raise NotImplementedError

    def readers_page(self, form: ModelForm, rows: list[ModelForm]) -> tuple[str, dict[str, Any]]:
        """The readers' template and its context, as if this form and its inline rows were published.

        They may have errors, and nothing may be saved.
        """
        raise NotImplementedError

    def lock(self, obj: Any) -> Any:
        """The object as it is now, under the lock that publishing takes."""
        raise NotImplementedError

    @property
    def readonly_preprocess_fields(self) -> dict[str, Callable[[str], str]]:
        return in_yuan(self.model)

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return super().changeform_view(request, *args, **kwargs)
        except Refused as refusal:
            messages.error(request, _("Nothing was saved. %(reason)s") % {"reason": refusal})
            return redirect(request.get_full_path())

    def render_change_form(
        self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        if obj := context.get("original"):
            # As saved: a form with errors has written on its own copy.
            saved = self.object_or_404(request, str(obj.pk))
            context |= self.panel(saved)
            if saved.status == DRAFT:
                context["objections"] = self.objections(request, saved)
        if not obj or obj.status == DRAFT:
            formsets = [each.formset for each in context["inline_admin_formsets"]]
            url = reverse(f"admin:{self.opts.app_label}_{self.opts.model_name}_preview")
            context["preview"] = self._preview(request, context["adminform"].form, formsets)
            context["preview"]["url"] = f"{url}?draft={obj.pk}" if obj else url
        return super().render_change_form(request, context, *args, **kwargs)

    def objections(self, request: HttpRequest, draft: Any) -> list[Objection]:
        return list(objections(request, self.terms_of(draft), back=admin_url(draft)))

    def get_urls(self) -> list[URLPattern]:
        name = f"{self.opts.app_label}_{self.opts.model_name}_preview"
        view = self.admin_site.admin_view(require_POST(self.preview))
        return [path("preview/", view, name=name), *super().get_urls()]

    def preview(self, request: HttpRequest) -> HttpResponse:
        """What readers would see of the form as it is typed."""
        is_saved = "draft" in request.GET
        if not (self.has_change_permission if is_saved else self.has_add_permission)(request):
            raise PermissionDenied
        obj = self.object_or_404(request, request.GET["draft"]) if is_saved else None
        if obj and obj.status != DRAFT:
            raise Http404
        form = self.get_form(request, obj, change=is_saved)(request.POST, instance=obj)
        form.full_clean()
        formsets, _inlines = self._create_formsets(request, form.instance, change=is_saved)
        return JsonResponse(self._preview(request, form, formsets))

    def _preview(
        self, request: HttpRequest, form: ModelForm, formsets: list[BaseInlineFormSet]
    ) -> dict[str, Any]:
        rows = [row for formset in formsets for row in formset.forms[: formset.max_num]]
        for row in rows:
            if row.is_bound:
                row.is_valid()
        template, context = self.readers_page(form, rows)
        visitor = site_context() | ways_in_context(request) | {"menu": ["visitor"], "readers_page": template}
        asking = [each for each in (form, *rows) if isinstance(each, TaskForm)]
        return {
            "page": render_to_string(
                "admin/rewards/preview_page.html", visitor | context | {"is_preview": True}
            ),
            "advice": {each.add_prefix(""): each.advise()._asdict() for each in asking},
        }

    def response_add(
        self, request: HttpRequest, obj: Model, post_url_continue: str | None = None
    ) -> HttpResponse:
        if "_save" not in request.POST:
            return super().response_add(request, obj, post_url_continue)
        messages.success(request, _("The draft is saved."))
        return redirect(admin_url(obj))  # Where its Publish button is.

    def has_create_permission(self, request: HttpRequest, object_id: str | None = None) -> bool:
        """unfold passes an id, which has_add_permission does not take."""
        return self.has_add_permission(request)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_delete_permission(request) and (obj is None or obj.status == DRAFT)

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        if self.lock(obj).status != DRAFT:
            raise PermissionDenied
        self.delete_draft(obj)

    def delete_draft(self, obj: Any) -> None:
        obj.delete()

    def offers(self, action_name: str, obj: Any) -> bool:
        return action_name not in self.OFFERED or obj.status in self.OFFERED[action_name]

    def link_warning(self, obj: Any) -> str:
        draft = _("This is a draft. The link and the QR code will not work for readers until you publish it.")
        return str(draft) if obj.status == DRAFT else ""

    @action(description=_("Share"), permissions=["view"], icon="qr_code")
    def share(self, request: HttpRequest, object_id: str) -> HttpResponse:
        return share_page(self, request, object_id)
