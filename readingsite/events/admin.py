"""Webhooks and their delivery log, for superusers."""

import json
from collections.abc import Sequence
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.forms import ModelForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget, UnfoldAdminTextInputWidget

from readingsite.accounts.models import Action, SignedInRequest
from readingsite.adminkit.base import Admin, ReadOnlyAdmin, admin_url
from readingsite.adminkit.confirming import confirmed
from readingsite.core.encryption import LostSecret
from readingsite.core.outcomes import Outcome, Refused
from readingsite.events import payloads, webhooks
from readingsite.events.feed import EVENT_ID
from readingsite.events.models import TEST_TYPE, Delivery, Event, Webhook

SOON = _("It goes when the work command next runs. Reload this page to see the answer.")


def _is_superuser(request: SignedInRequest) -> bool:
    return request.user.is_superuser and not request.user.is_frozen


def _log_url(webhook: Webhook) -> str:
    return f"{reverse('admin:events_delivery_changelist')}?webhook__id__exact={webhook.pk}"


def _unsent(webhook: Webhook) -> list[str]:
    counts = {state.value: f"{webhook.deliveries.filter(state=state).count():,}" for state in webhooks.UNSENT}
    return [_("Deliveries waiting: %(waiting)s. Given up: %(given_up)s.") % counts]


class WebhookForm(forms.ModelForm):
    events = forms.MultipleChoiceField(
        label=_("Events"),
        choices=lambda: [(each.value, f"{each.value} · {each.label}") for each in Event.Type],
        widget=UnfoldAdminCheckboxSelectMultipleWidget,
    )

    class Meta:
        widgets = {"url": UnfoldAdminTextInputWidget}

    def get_initial_for_field(self, field: forms.Field, field_name: str) -> object:
        stored = super().get_initial_for_field(field, field_name)
        return "" if isinstance(stored, LostSecret) else stored


@admin.register(Webhook)
class WebhookAdmin(Admin):
    form = WebhookForm
    list_display = ["__str__", "health", "unsent"]
    readonly_fields = ["health", "unsent", "shown_secret", "public_id"]
    ordering = ["pk"]
    actions = None
    actions_detail = ["send_test", "resend_all", "rotate"]
    warn_unsaved_form = True

    def has_view_permission(self, request: SignedInRequest, obj: object = None) -> bool:
        return _is_superuser(request)

    has_add_permission = has_change_permission = has_delete_permission = has_view_permission

    def get_fields(self, request: HttpRequest, obj: Webhook | None = None) -> list[str]:
        return ["url", "events", "is_on", *self.readonly_fields] if obj else ["url", "events"]

    @admin.display(description=_("State"))
    def health(self, webhook: Webhook) -> str:
        state = _("Sending") if webhook.is_on else _("Not sending")
        if not webhook.failing_since:
            return str(state)
        since = date_format(timezone.localtime(webhook.failing_since), "SHORT_DATETIME_FORMAT")
        trouble = _("Failing since %(since)s: %(why)s") % {"since": since, "why": webhook.last_failure}
        return format_html('{} <div class="rs-warning rs-bad">{}</div>', state, trouble)

    @admin.display(description=_("Delivery log"))
    def unsent(self, webhook: Webhook) -> str:
        return format_html('<a class="rs-link" href="{}">{}</a>', _log_url(webhook), *_unsent(webhook))

    @admin.display(description=_("Signing secret"))
    def shown_secret(self, webhook: Webhook) -> str:
        if isinstance(webhook.secret, LostSecret):
            return str(_("It was stored under another SECRET_KEY, and cannot be read. Replace it."))
        markup = '<details><summary class="rs-link">{}</summary><code class="rs-code">{}</code></details>'
        return format_html(markup, _("Show the secret"), webhook.secret)

    def save_model(self, request: SignedInRequest, obj: Webhook, form: ModelForm, change: bool) -> None:
        is_new_start = change and obj.is_on and {"url", "is_on"} & set(form.changed_data)
        if is_new_start:
            obj.failing_since, obj.last_failure = None, ""
        super().save_model(request, obj, form, change)
        if is_new_start:
            webhooks.wake(obj)
        if form.has_changed():
            webhooks.log_terms(obj, by=request.user)

    def response_add(
        self, request: HttpRequest, obj: Webhook, post_url_continue: str | None = None
    ) -> HttpResponse:
        """On to its own page, which has the secret."""
        messages.success(request, _("The webhook has been added. Give its secret to the receiver."))
        return redirect(admin_url(obj))

    def get_deleted_objects(self, objs: Sequence[Webhook], request: HttpRequest) -> tuple[Any, ...]:
        """Django would list every delivery."""
        lines = [line for webhook in objs for line in (str(webhook), _unsent(webhook))]
        return lines, {self.opts.verbose_name_plural: len(objs)}, set(), []

    def delete_model(self, request: SignedInRequest, obj: Webhook) -> None:
        Action.log(request.user, Action.Kind.DELETE, obj)
        super().delete_model(request, obj)

    def offers(self, action_name: str, obj: Webhook) -> bool:
        return obj.is_on or action_name == "rotate"

    @confirmed(
        _("Send a test"),
        _("The receiver gets a signed event of the type webhook.test, which is not in the feed."),
        permissions=["change"],
    )
    def send_test(self, request: HttpRequest, webhook: Webhook) -> str:
        webhooks.send_test(webhook)
        messages.success(request, SOON)
        return _log_url(webhook)

    @confirmed(
        _("Retry now"),
        _("Every event that the receiver has not accepted is sent again, under the same id."),
        permissions=["change"],
        figures=_unsent,
    )
    def resend_all(self, request: HttpRequest, webhook: Webhook) -> str:
        webhooks.resend(webhook, webhook.deliveries.filter(state__in=webhooks.UNSENT))
        messages.success(request, SOON)
        return _log_url(webhook)

    @confirmed(
        _("Replace the secret"),
        _(
            "For 24 hours each event is signed with both the new secret and the present one. "
            "Any earlier secret stops working at once."
        ),
        permissions=["change"],
    )
    def rotate(self, request: SignedInRequest, webhook: Webhook) -> None:
        webhooks.rotate_secret(webhook, by=request.user)
        messages.success(request, _("There is a new secret. Give it to the receiver within 24 hours."))


@admin.register(Delivery)
class DeliveryAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "event_type", "state", "tries", "answer", "tried_at", "due_at"]
    list_filter = ["state", "webhook", "way"]
    list_select_related = ["event", "webhook"]
    fields = readonly_fields = ["webhook", "way", "state", "tries", "answer", "tried_at", "due_at", "body"]
    search_fields = ["event__place"]
    search_help_text = _("An event's id")
    show_full_result_count = False
    ordering = ["-pk"]
    actions = None
    actions_detail = ["resend"]

    def has_view_permission(self, request: SignedInRequest, obj: object = None) -> bool:
        return _is_superuser(request)

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet, search_term: str
    ) -> tuple[QuerySet, bool]:
        if not search_term:
            return queryset, False
        match = EVENT_ID.fullmatch(search_term.strip())
        return queryset.filter(event=int(match[1])) if match else queryset.none(), False

    @admin.display(description=_("Event"))
    def event_type(self, delivery: Delivery) -> str:
        return delivery.event.type if delivery.event else TEST_TYPE

    @admin.display(description=_("What is sent"))
    def body(self, delivery: Delivery) -> str:
        text = json.dumps(payloads.of_deliveries([delivery])[0], indent=2, ensure_ascii=False)
        return format_html('<code class="rs-code" style="white-space: pre-wrap">{}</code>', text)

    def offers(self, action_name: str, obj: Delivery) -> bool:
        return bool(obj.webhook and obj.webhook.is_on)  # A reader is never sent one twice.

    @confirmed(
        _("Send again"), _("The receiver gets this event again, under the same id."), permissions=["view"]
    )
    def resend(self, request: HttpRequest, delivery: Delivery) -> None:
        if not delivery.webhook:
            raise Refused(Outcome.WRONG_STATE)
        webhooks.resend(delivery.webhook, Delivery.objects.filter(pk=delivery.pk))
        messages.success(request, SOON)
